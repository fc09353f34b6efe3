// Finds the partitions that a statement means.
import { ErrorCode, invalid, semanticError, unsupported } from '../../core/errors.js';
import { at } from '../../core/lists.js';
import { compareValues, type Value } from '../../core/data/values.js';
import type { Partition, Table } from '../../spi/catalog.js';
import type { Comparison, PartitionCondition, PartitionFilter } from '../../spi/table-definition.js';
import type { Holder } from './layouts.js';
import { comparableValues, DEFAULT_PARTITION, partitionName, partitionText } from './partition-values.js';
import { touched } from './statistics.js';
import { nameOf, type NativeStore } from './store.js';

/** The values of a PARTITION clause, in their columns' types. */
export type PartitionKey = ReadonlyMap<string, Value>;

const PARTITION_SPEC_MISMATCH = 10098;

export function partitionIndex(table: Table, column: string): number {
  const index = table.partitionColumns.findIndex(({ name }) => name === column);
  if (index >= 0) return index;
  const problem = `Non-Partition column appears in the partition specification: ${column} of ${nameOf(table)}`;
  throw semanticError(PARTITION_SPEC_MISMATCH, problem);
}

/** The text of each value of a key that names exactly one partition. */
export function keyTexts(table: Table, key: PartitionKey): string[] {
  for (const column of key.keys()) partitionIndex(table, column);
  return table.partitionColumns.map(({ name, type }) => {
    const value = key.get(name);
    if (value === undefined) throw invalid(`The partition spec of ${nameOf(table)} needs a value for ${name}`);
    return partitionText(value, type);
  });
}

export function newPartition(table: Table, values: readonly string[]): Partition {
  const { columns, storage, buckets } = table;
  const name = partitionName(values, table.partitionColumns);
  const location = table.view ? '' : `${table.location}/${name}`;
  return { name, values, location, columns, storage, buckets, createdAt: Date.now(), properties: touched(new Map()) };
}

export const findPartition = (table: Table, values: readonly string[], store: NativeStore): Partition | undefined =>
  store.catalog.partition(table, partitionName(values, table.partitionColumns));

/** Where the rows with these partition values go: the table itself, or a partition that may be new. */
export const holderFor = (table: Table, values: readonly string[], store: NativeStore): Holder =>
  values.length === 0 ? table : (findPartition(table, values, store) ?? newPartition(table, values));

export const allHolders = (table: Table, { catalog }: NativeStore): Holder[] =>
  table.partitionColumns.length > 0 ? catalog.partitions(table) : [table];

const HOLDS: Readonly<Record<Comparison, (order: number) => boolean>> = {
  '=': (order) => order === 0,
  '!=': (order) => order !== 0,
  '<': (order) => order < 0,
  '<=': (order) => order <= 0,
  '>': (order) => order > 0,
  '>=': (order) => order >= 0,
};

function conditionTest(table: Table, condition: PartitionCondition): (values: readonly Value[]) => boolean {
  const { column, operator, value, transform } = condition;
  if (transform !== 'identity') throw unsupported(`The partition transform ${transform} on a native table`);
  const index = partitionIndex(table, column);
  if (value === null || partitionText(value, at(table.partitionColumns, index).type) === DEFAULT_PARTITION) {
    if (operator !== '=' && operator !== '!=') throw invalid(`Only = and != can be used with ${DEFAULT_PARTITION}`);
    return (values) => (values[index] === null) === (operator === '=');
  }
  return (values) => {
    const own = at(values, index);
    return own !== null && HOLDS[operator](compareValues(own, value));
  };
}

export function partitionTest(table: Table, filter: PartitionFilter): (partition: Partition) => boolean {
  const tests = filter.map((condition) => conditionTest(table, condition));
  return (partition) => {
    const values = comparableValues(partition.values, table.partitionColumns);
    return tests.every((test) => test(values));
  };
}

export const matchingPartitions = (table: Table, filter: PartitionFilter, { catalog }: NativeStore): Partition[] =>
  catalog.partitions(table).filter(partitionTest(table, filter));

export const filterOf = (key: PartitionKey): PartitionFilter =>
  [...key].map(([column, value]) => ({ column, transform: 'identity', operator: '=', value }));

/** Like `matchingPartitions`, but there must be some. */
export function requirePartitions(table: Table, filter: PartitionFilter, store: NativeStore): Partition[] {
  const partitions = matchingPartitions(table, filter, store);
  if (partitions.length > 0) return partitions;
  const conditions = filter.map(({ column, operator, value }) => {
    const { type } = at(table.partitionColumns, partitionIndex(table, column));
    return `${column} ${operator} ${partitionText(value, type)}`;
  });
  throw semanticError(
    ErrorCode.partitionNotFound,
    `Partition not found (${conditions.join(', ')}) in ${nameOf(table)}`,
  );
}

/** With no conditions, all of the table. */
export const selectHolders = (table: Table, filter: PartitionFilter, store: NativeStore): Holder[] =>
  filter.length > 0 ? requirePartitions(table, filter, store) : allHolders(table, store);
