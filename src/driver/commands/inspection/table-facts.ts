// What the statements that show a table have in common.
import type { QualifiedName } from '../../../compiler/syntax/query.js';
import type { PartitionSpec } from '../../../compiler/syntax/statements.js';
import type { Field } from '../../../core/data/types.js';
import { byName, compareText, compareValues, type Value } from '../../../core/data/values.js';
import { ErrorCode, semanticError } from '../../../core/errors.js';
import { at, mapConcurrently } from '../../../core/lists.js';
import { Pacer } from '../../../core/runtime/pacer.js';
import { redactProperties } from '../../../core/settings/redaction.js';
import { allColumns, isTable, visibleName } from '../../../spi/catalog.js';
import type { Column, Partition, Properties, Relation, Table } from '../../../spi/catalog.js';
import { DEFAULT_PARTITION, filterOf, type PartitionKey } from '../../../spi/partition-values.js';
import type { PartitionListing, TableDescription } from '../../../spi/table-definition.js';
import { evaluateConstant } from '../../analysis/analysis.js';
import { openTable, requireRelation } from '../../analysis/lookup.js';
import type { StatementContext } from '../../command.js';

export function tableType(relation: Relation): string {
  switch (relation.kind) {
    case 'view':
      return 'VIRTUAL_VIEW';
    case 'index':
      return 'INDEX_TABLE';
    case 'table':
      return relation.isExternal ? 'EXTERNAL_TABLE' : 'MANAGED_TABLE';
  }
}

/** Hive's storage descriptor, which even a view has. */
export type Descriptor = Pick<Table, 'columns' | 'location' | 'storage' | 'buckets' | 'skew' | 'createdAt'>;

export const descriptorOf = (relation: Relation, partition?: Partition): Descriptor =>
  partition ?? (isTable(relation) ? relation : { ...relation, location: '' });

export const viewText = (relation: Relation): string | undefined =>
  isTable(relation) ? undefined : relation.query.text;

/** Properties as they are shown: in order, and without their secrets. */
export const sortedEntries = (properties: Properties): [string, string][] =>
  [...redactProperties(properties)].sort(([a], [b]) => compareText(a, b));

/** A database's tables and views as the session sees them: its temporary tables hide others. */
export async function visibleTables(database: string, { catalog, session }: StatementContext): Promise<Relation[]> {
  const temporary = await mapConcurrently([...session.temporaryTables.values()], (name) => catalog.relation(name));
  const own = temporary.flatMap((table) => (table && visibleName(table).database === database ? table : []));
  return [
    ...new Map([...(await catalog.relations(database)), ...own].map((table) => [table.name, table])).values(),
  ].sort(byName);
}

export interface TableFacts extends TableDescription {
  readonly table: Relation;
  /** In the order of `SELECT *`. */
  readonly columns: readonly Column[];
}

export async function factsOf(table: Relation, context: StatementContext, part?: string): Promise<TableFacts> {
  if (!isTable(table)) {
    const nothing = { serde: 'null', inputFormat: 'null', outputFormat: 'null', partitionTransforms: [] };
    return { ...nothing, table, columns: allColumns(table), properties: table.properties };
  }
  const handle = await openTable(table, context, { part });
  return { ...handle.describe(), table: { ...table, constraints: handle.table.constraints }, columns: handle.columns };
}

/** Throws now when there is no such table; reads its files later. */
export async function factsLater(name: QualifiedName, context: StatementContext): Promise<() => Promise<TableFacts>> {
  const table = await requireRelation({ ...name, part: undefined }, context);
  return () => factsOf(table, context, name.part);
}

async function conditionsOf(
  spec: PartitionSpec,
  columns: readonly Field[],
  context: StatementContext,
): Promise<PartitionKey> {
  const wanted = new Map<string, Value>();
  for (const { column, value: node } of spec) {
    const field = columns.find(({ name }) => name === column);
    if (!field) throw semanticError(10098, `Non-Partition column appears in the partition specification: ${column}`);
    const isDefault = node?.kind === 'literal' && node.value === DEFAULT_PARTITION;
    if (node) wanted.set(column, isDefault ? null : await evaluateConstant(node, field.type, context));
  }
  return wanted;
}

/** The partitions that have the values of a PARTITION clause. */
export async function matchingPartitions(
  table: Relation,
  spec: PartitionSpec,
  context: StatementContext,
): Promise<PartitionListing> {
  // A format that partitions by other means than columns tells its fields only with its listing.
  const known =
    table.partitionColumns.length > 0 ? await conditionsOf(spec, table.partitionColumns, context) : undefined;
  const listing = await context.catalog.listPartitions(table, known ? filterOf(known) : [], context);
  if (!listing) throw semanticError(10241, `Table ${table.name} is not a partitioned table`);
  const key = known ?? (await conditionsOf(spec, listing.columns, context));
  const isWanted = (value: Value, i: number) => {
    const wanted = key.get(at(listing.columns, i).name);
    return (
      wanted === undefined ||
      (value === null || wanted === null ? value === wanted : compareValues(value, wanted) === 0)
    );
  };
  return {
    ...listing,
    partitions: await new Pacer(context.signal).filter(listing.partitions, ({ values }) => values.every(isWanted)),
  };
}

/** The catalog's entry of the one partition that a clause names; undefined when there is no clause. */
export async function namedPartition(
  table: Relation,
  spec: PartitionSpec,
  context: StatementContext,
): Promise<Partition | undefined> {
  if (spec.length === 0) return undefined;
  const { columns, partitions } = await matchingPartitions(table, spec, context);
  const [named] = spec.length === columns.length ? partitions : [];
  // Where a handler tracks partitions itself, the catalog has none, and each is described as its table is.
  if (named) return context.catalog.partition(table, named.name);
  const shown = spec.map(({ column, value }) => `${column}=${value?.kind === 'literal' ? String(value.value) : '?'}`);
  throw semanticError(ErrorCode.partitionNotFound, `Partition not found {${shown.join(', ')}}`);
}
