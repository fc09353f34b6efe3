// Finds the partitions that a statement means, among those that the metastore keeps.
import { byName, compareValues, type Value } from '../core/data/values.js';
import { ddlError, ErrorCode, type HiveError, invalid, semanticError, unsupported } from '../core/errors.js';
import { allOf, ALWAYS, type Predicate } from '../core/filters/predicate.js';
import { at, collect, mapPages } from '../core/lists.js';
import { Pacer } from '../core/runtime/pacer.js';
import { isTable, nameOf, type Partition, type Relation } from '../spi/catalog.js';
import type { Pages } from '../spi/metastore.js';
import {
  comparableValues,
  DEFAULT_PARTITION,
  keyTexts,
  partitionIndex,
  partitionName,
  partitionText,
} from '../spi/partition-values.js';
import { touched } from '../spi/statistics.js';
import type {
  Comparison,
  PartitionAddition,
  PartitionCondition,
  PartitionFilter,
  PartitionListing,
  TableChange,
} from '../spi/table-definition.js';
import type { Catalog } from './catalog.js';

export const partitionExists = (relation: Relation, { name }: Pick<Partition, 'name'>): HiveError =>
  ddlError(`AlreadyExistsException(message:Partition already exists: ${name} of ${nameOf(relation)})`);

export function requirePartitioned(relation: Relation): void {
  if (relation.partitionColumns.length === 0) throw invalid(`Table ${nameOf(relation)} is not a partitioned table`);
}

export function newPartition(relation: Relation, values: readonly string[], location: string): Partition {
  const { storage, buckets } = isTable(relation) ? relation : { storage: undefined, buckets: undefined };
  const name = partitionName(values, relation.partitionColumns);
  const { columns } = relation;
  return { name, values, location, columns, storage, buckets, createdAt: Date.now(), properties: touched(new Map()) };
}

const HOLDS: Readonly<Record<Comparison, (order: number) => boolean>> = {
  '=': (order) => order === 0,
  '!=': (order) => order !== 0,
  '<': (order) => order < 0,
  '<=': (order) => order <= 0,
  '>': (order) => order > 0,
  '>=': (order) => order >= 0,
};

/** The test gets a partition's values, and the texts that they are read from. */
function conditionTest(
  relation: Relation,
  condition: PartitionCondition,
): (values: readonly Value[], texts: readonly string[]) => boolean {
  const { column, operator, value, transform } = condition;
  if (transform !== 'identity') throw unsupported(`The partition transform ${transform} on a native table`);
  const index = partitionIndex(relation, column);
  if (value === null || partitionText(value, at(relation.partitionColumns, index).type) === DEFAULT_PARTITION) {
    if (operator !== '=' && operator !== '!=') throw invalid(`Only = and != can be used with ${DEFAULT_PARTITION}`);
    // Text that is no value is NULL too, but its partition is not the default one.
    const names = [DEFAULT_PARTITION, condition.defaultName];
    return (values, texts) => (values[index] === null && names.includes(texts[index])) === (operator === '=');
  }
  return (values) => {
    const own = at(values, index);
    return own !== null && HOLDS[operator](compareValues(own, value));
  };
}

export function partitionTest(
  relation: Relation,
  filter: PartitionFilter,
): (partition: Pick<Partition, 'values'>) => boolean {
  const tests = filter.map((condition) => conditionTest(relation, condition));
  return (partition) => {
    const values = comparableValues(partition.values, relation.partitionColumns);
    return tests.every((test) => test(values, partition.values));
  };
}

/** It passes at least the partitions that the filter does. */
function predicateFor(relation: Relation, filter: PartitionFilter): Predicate {
  const tests = filter.map(({ column, operator, value }): Predicate => {
    const { type } = at(relation.partitionColumns, partitionIndex(relation, column));
    if (operator === '!=') return ALWAYS;
    const isDefault = value === null || partitionText(value, type) === DEFAULT_PARTITION;
    return isDefault ? { kind: 'is-null', column, type } : { kind: 'compare', column, type, operator, value };
  });
  return allOf(tests);
}

/** In no particular order. */
export function partitionPages(relation: Relation, filter: PartitionFilter, catalog: Catalog): Pages<Partition> {
  const passes = partitionTest(relation, filter);
  return mapPages(catalog.partitions(relation, predicateFor(relation, filter)), (page) => page.filter(passes));
}

export async function matchingPartitions(
  relation: Relation,
  filter: PartitionFilter,
  catalog: Catalog,
): Promise<Partition[]> {
  return new Pacer().sort(await collect(partitionPages(relation, filter, catalog)), byName);
}

/** Like `matchingPartitions`, but there must be some. */
export async function requirePartitions(
  relation: Relation,
  filter: PartitionFilter,
  catalog: Catalog,
): Promise<Partition[]> {
  const partitions = await matchingPartitions(relation, filter, catalog);
  if (partitions.length > 0) return partitions;
  const conditions = filter.map(({ column, operator, value }) => {
    const { type } = at(relation.partitionColumns, partitionIndex(relation, column));
    return `${column} ${operator} ${partitionText(value, type)}`;
  });
  throw semanticError(
    ErrorCode.partitionNotFound,
    `Partition not found (${conditions.join(', ')}) in ${nameOf(relation)}`,
  );
}

/** What DROP PARTITION names, by name. */
export async function partitionsToDrop(
  relation: Relation,
  { filters, ifExists }: Extract<TableChange, { kind: 'drop-partitions' }>,
  catalog: Catalog,
): Promise<Map<string, Partition>> {
  requirePartitioned(relation);
  const [found, pacer] = [new Map<string, Partition>(), new Pacer()];
  const lists = await pacer.mapConcurrently(
    filters,
    (filter) => (ifExists ? matchingPartitions : requirePartitions)(relation, filter, catalog),
    1,
  );
  for (const list of lists) await pacer.forEach(list, (partition) => found.set(partition.name, partition));
  return found;
}

/** Those that ADD PARTITION names and the relation lacks, each with the texts of its values. */
export async function partitionsToAdd(
  relation: Relation,
  additions: readonly PartitionAddition[],
  ifNotExists: boolean,
  catalog: Catalog,
): Promise<{ readonly name: string; readonly values: string[]; readonly location: string | undefined }[]> {
  requirePartitioned(relation);
  const names = new Set<string>();
  const lacking = async ({ key, location }: PartitionAddition) => {
    const values = keyTexts(relation, key);
    const name = partitionName(values, relation.partitionColumns);
    const isNew = names.size < names.add(name).size && !(await catalog.partition(relation, name));
    if (!isNew && !ifNotExists) throw partitionExists(relation, { name });
    return isNew ? [{ name, values, location }] : [];
  };
  return (await new Pacer().mapConcurrently(additions, lacking, 1)).flat();
}

/** Undefined when the relation is not partitioned. */
export async function listPartitions(
  relation: Relation,
  filter: PartitionFilter,
  catalog: Catalog,
): Promise<PartitionListing | undefined> {
  const columns = relation.partitionColumns;
  if (columns.length === 0) return undefined;
  const listed = mapPages(partitionPages(relation, filter, catalog), (page) =>
    page.map(({ name, values }) => ({ name, values: comparableValues(values, columns) })),
  );
  return { columns, partitions: await new Pacer().sort(await collect(listed), byName) };
}
