// DESCRIBE, in the layout that clients parse.
import type { StatementOf } from '../../../compiler/syntax/statements.js';
import { typeName } from '../../../core/types.js';
import type { Table } from '../../../spi/catalog.js';
import type { TableDescription } from '../../../spi/table-definition.js';
import { listing, type Command, type Row, type StatementContext } from '../../command.js';
import { openTable, requireTable } from '../../lookup.js';

const pad = (text: string) => text.padEnd(20);
const section = (title: string): Row[] => [[''], [`# ${title}`]];
const fact = (label: string, value: string): Row => [pad(`${label}:`), pad(value)];

/** As Java prints a date: `Fri Dec 25 05:04:11 UTC 2026`. */
const javaDate = (millis: number) =>
  new Date(millis).toUTCString().replace(/(\w+), (\d+) (\w+) (\d+) (\S+) GMT/, '$1 $3 $2 $5 UTC $4');

const details = (table: Table, description: TableDescription): Row[] => [
  ...section('Detailed Table Information'),
  fact('Database', table.database),
  fact('OwnerType', 'USER'),
  fact('Owner', table.owner),
  fact('CreateTime', javaDate(table.createdAt)),
  fact('LastAccessTime', 'UNKNOWN'),
  fact('Retention', '0'),
  fact('Location', table.location),
  fact('Table Type', `${table.kind.toUpperCase()}_TABLE`),
  ['Table Parameters:'],
  ...[...description.properties].sort(([a], [b]) => (a < b ? -1 : 1)).map(([key, value]) => ['', pad(key), pad(value)]),
  ...section('Storage Information'),
  fact('SerDe Library', description.serde),
  fact('InputFormat', description.inputFormat),
  fact('OutputFormat', description.outputFormat),
  fact('Compressed', 'No'),
  fact('Sort Columns', '[]'),
];

export function describeTable(
  { table: name, formatted }: StatementOf<'describe-table'>,
  context: StatementContext,
): Command {
  const table = requireTable(name, context);
  return listing(['col_name', 'data_type', 'comment'], async () => {
    const handle = await openTable(table, context);
    const description = handle.describe();
    const transforms = description.partitionTransforms.map(({ column, transform }) => [column, transform]);
    const showsTransforms = transforms.length > 0 && (formatted || !context.session.strictDescribe);
    return [
      ...handle.columns.map((column) => [column.name, typeName(column.type), column.comment ?? '']),
      ...(showsTransforms
        ? [...section('Partition Transform Information'), ['# col_name', 'transform_type'], ...transforms]
        : []),
      ...(formatted ? details(table, description) : []),
    ];
  });
}
