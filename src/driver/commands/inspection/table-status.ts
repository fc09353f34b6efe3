import type { PartitionSpec, StatementOf } from '../../../compiler/syntax/statements.js';
import { typeName } from '../../../core/data/types.js';
import { allOf, type Predicate } from '../../../core/filters/predicate.js';
import { at, sumOf } from '../../../core/lists.js';
import { nameMatcher } from '../../../core/names.js';
import { isWithin, pathOf } from '../../../fs/location.js';
import { type Column, isTable, type Partition, type Relation, type Table } from '../../../spi/catalog.js';
import { partitionValues } from '../../../spi/partition-values.js';
import { wholeTable } from '../../../spi/scan.js';
import { openTable, requireDatabase } from '../../analysis/lookup.js';
import { listing, oneColumn, type Command, type StatementContext } from '../../command.js';
import { asJson, columnDocuments } from './json.js';
import { descriptorOf, factsOf, namedPartition, visibleTables } from './table-facts.js';

const THRIFT_NAMES: Readonly<Record<string, string>> = {
  boolean: 'bool',
  tinyint: 'byte',
  smallint: 'i16',
  int: 'i32',
  bigint: 'i64',
  array: 'list',
};

function thriftStruct(name: string, columns: readonly Column[]): string {
  const thriftType = ({ type }: Column) =>
    typeName(type).replace(/\b[a-z]+\b(?!:)/g, (word) => THRIFT_NAMES[word] ?? word);
  return `struct ${name} { ${columns.map((column) => `${thriftType(column)} ${column.name}`).join(', ')}}`;
}

/** It passes at least the partition. */
const onlyIn = ({ partitionColumns }: Table, partition: Partition | undefined): Predicate =>
  allOf(
    partitionValues(partition?.values ?? [], partitionColumns).map((value, i): Predicate => {
      const { name: column, type } = at(partitionColumns, i);
      return value === null
        ? { kind: 'is-null', column, type }
        : { kind: 'compare', column, type, operator: '=', value };
    }),
  );

async function fileFacts(table: Table, partition: Partition | undefined, context: StatementContext) {
  const scan = await (
    await openTable(table, context)
  ).planScan({ ...wholeTable(context.signal), predicate: onlyIn(table, partition) });
  scan.release?.();
  const sizes = scan.splits
    .filter(({ location }) => !partition || isWithin(pathOf(location), pathOf(partition.location)))
    .map(({ bytes }) => bytes)
    .sort((a, b) => a - b);
  return {
    totalNumberFiles: sizes.length,
    totalFileSize: sumOf(sizes, Number),
    maxFileSize: sizes.at(-1) ?? 0,
    minFileSize: sizes[0] ?? 0,
  };
}

async function statusOf(table: Relation, spec: PartitionSpec, context: StatementContext) {
  const partition = await namedPartition(table, spec, context);
  const { inputFormat, outputFormat } = partition?.storage ?? (await factsOf(table, context));
  const files = !isTable(table) || table.location === '' ? {} : await fileFacts(table, partition, context);
  const partitioned = table.partitionColumns.length > 0;
  return { table, location: descriptorOf(table, partition).location, inputFormat, outputFormat, partitioned, files };
}

type Status = Awaited<ReturnType<typeof statusOf>>;

const linesOf = ({ table, location, inputFormat, outputFormat, partitioned, files }: Status) => [
  `tableName:${table.name}`,
  `owner:${table.owner}`,
  `location:${location || 'null'}`,
  `inputformat:${inputFormat}`,
  `outputformat:${outputFormat}`,
  `columns:${thriftStruct('columns', table.columns)}`,
  `partitioned:${partitioned}`,
  `partitionColumns:${partitioned ? thriftStruct('partition_columns', table.partitionColumns) : ''}`,
  ...Object.entries(files).map((fact) => fact.join(':')),
  '',
];

const documentOf = ({ table, location, inputFormat, outputFormat, partitioned, files }: Status) => ({
  ...{ tableName: table.name, ownerType: table.ownerType ?? 'USER', owner: table.owner },
  ...(!isTable(table) ? {} : { location, inputFormat, outputFormat }),
  columns: columnDocuments(table.columns),
  partitioned,
  partitionColumns: partitioned ? columnDocuments(table.partitionColumns) : undefined,
  ...files,
});

/** SHOW TABLE EXTENDED. */
export async function showTableStatus(
  { database, pattern, partition }: StatementOf<'show-table-status'>,
  context: StatementContext,
): Promise<Command> {
  const { name } = await requireDatabase(database ?? context.database, context);
  const matches = nameMatcher(pattern);
  const statuses = async () => {
    const found: Status[] = [];
    for (const table of (await visibleTables(name, context)).filter((each) => matches(each.name)))
      found.push(await statusOf(table, partition, context));
    return found;
  };
  return (
    asJson(context, async () => ({ tables: (await statuses()).map(documentOf) })) ??
    listing(['tab_name'], async () => oneColumn((await statuses()).flatMap(linesOf)))
  );
}
