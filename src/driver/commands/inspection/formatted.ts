// The sections of DESCRIBE FORMATTED, in the layout that clients parse.
import { fullName } from '../../../core/names.js';
import { visibleName, constraintsOf, isTable } from '../../../spi/catalog.js';
import type { Constraint, Partition, Properties, Relation } from '../../../spi/catalog.js';
import type { Row } from '../../command.js';
import { descriptorOf, sortedEntries, tableType, type TableFacts, viewText } from './table-facts.js';

const pad = (text: string) => text.padEnd(20);
const fact = (label: string, value: string): Row => [pad(`${label}:`), pad(value)];
export const bracketed = (items: readonly string[]): string => `[${items.join(', ')}]`;
export const section = (title: string): Row[] => [[''], [`# ${title}`]];

/** As Java prints a date: `Wed Jan 31 13:05:00 UTC 2024`. */
const javaDate = (millis: number) =>
  new Date(millis).toUTCString().replace(/(\w+), (\d+) (\w+) (\d+) (\S+) GMT/, '$1 $3 $2 $5 UTC $4');

const parameters = (title: string, properties: Properties | undefined): Row[] =>
  properties?.size
    ? [[`${title}:`], ...sortedEntries(properties).map(([key, value]) => ['', pad(key), pad(value)])]
    : [];

const tableDetails = ({ table, properties }: TableFacts): Row[] => [
  ...section('Detailed Table Information'),
  fact('Database', visibleName(table).database),
  fact('OwnerType', table.ownerType ?? 'USER'),
  fact('Owner', table.owner),
  fact('CreateTime', javaDate(table.createdAt)),
  fact('LastAccessTime', 'UNKNOWN'),
  fact('Retention', '0'),
  ...(isTable(table) ? [fact('Location', table.location)] : []),
  fact('Table Type', tableType(table)),
  ...parameters('Table Parameters', properties),
];

const partitionDetails = (table: Relation, partition: Partition): Row[] => [
  ...section('Detailed Partition Information'),
  fact('Partition Value', bracketed(partition.values)),
  fact('Database', visibleName(table).database),
  fact('Table', table.name),
  fact('CreateTime', javaDate(partition.createdAt)),
  fact('LastAccessTime', 'UNKNOWN'),
  fact('Location', partition.location),
  ...parameters('Partition Parameters', partition.properties),
];

function storageDetails(facts: TableFacts, partition: Partition | undefined): Row[] {
  const { table } = facts;
  const { storage, buckets } = descriptorOf(table, partition);
  const { skew } = descriptorOf(table);
  const { serde, inputFormat, outputFormat } = storage ?? facts;
  const order = buckets?.sortedBy.map(({ column, descending }) => `Order(col:${column}, order:${descending ? 0 : 1})`);
  return [
    ...section('Storage Information'),
    fact('SerDe Library', serde),
    fact('InputFormat', inputFormat),
    fact('OutputFormat', outputFormat),
    fact('Compressed', 'No'),
    ...(storage || !isTable(table)
      ? [fact('Num Buckets', String(buckets?.count ?? -1)), fact('Bucket Columns', bracketed(buckets?.columns ?? []))]
      : []),
    fact('Sort Columns', bracketed(order ?? [])),
    ...(skew
      ? [fact('Skewed Columns', bracketed(skew.columns)), fact('Skewed Values', bracketed(skew.values.map(bracketed)))]
      : []),
    ...parameters('Storage Desc Params', storage?.properties),
  ];
}

const CONSTRAINT_TITLES: Readonly<Record<Constraint['kind'], string>> = {
  'primary-key': 'Primary Key',
  'foreign-key': 'Foreign Keys',
  unique: 'Unique Constraints',
  'not-null': 'Not Null Constraints',
  default: 'Default Constraints',
  check: 'Check Constraints',
};

function constraintRows({ kind, name, columns, expression, references }: Constraint): Row[] {
  const named = (column: string) => pad(`Column Name:${column}`);
  const details = (columns.length > 0 ? columns : ['null']).map((column, i) => {
    const sequence = pad(`Key Sequence:${i + 1}`);
    if (references)
      return [`Parent Column Name:${fullName(references)}.${references.columns[i]}`, named(column), sequence];
    if (expression !== undefined)
      return [named(column), pad(`${kind === 'check' ? 'Check' : 'Default'} Value:${expression}`)];
    return kind === 'unique' ? [named(column), sequence] : fact('Column Name', column);
  });
  return [fact('Constraint Name', name), ...details, ...(kind === 'primary-key' ? [] : [['']])];
}

function constraintDetails(table: Relation): Row[] {
  const sections = Object.entries(CONSTRAINT_TITLES).flatMap(([kind, title]) => {
    const rows = constraintsOf(table)
      .filter((constraint) => constraint.kind === kind)
      .flatMap(constraintRows);
    return rows.length > 0 ? [...section(title), fact('Table', fullName(visibleName(table))), ...rows] : [];
  });
  return sections.length > 0 ? [...section('Constraints'), ...sections] : [];
}

export function formattedDetails(facts: TableFacts, partition: Partition | undefined): Row[] {
  const { table } = facts;
  const text = viewText(table);
  return [
    ...(partition ? partitionDetails(table, partition) : tableDetails(facts)),
    ...storageDetails(facts, partition),
    ...(text !== undefined
      ? [...section('View Information'), fact('Original Query', text), fact('Expanded Query', text)]
      : []),
    ...constraintDetails(table),
  ];
}
