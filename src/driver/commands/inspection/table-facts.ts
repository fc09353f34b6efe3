// What the statements that show a table have in common.
import type { QualifiedName } from '../../../compiler/syntax/query.js';
import type { PartitionSpec } from '../../../compiler/syntax/statements.js';
import { ErrorCode, semanticError } from '../../../core/errors.js';
import { at } from '../../../core/lists.js';
import { redactProperties } from '../../../core/settings/redaction.js';
import { compareText, compareValues, type Value } from '../../../core/data/values.js';
import {
  allColumns,
  visibleName,
  type Column,
  type Partition,
  type Properties,
  type Table,
} from '../../../spi/catalog.js';
import type { PartitionListing, TableDescription } from '../../../spi/table-definition.js';
import { DEFAULT_PARTITION } from '../../../storage/native/partition-values.js';
import { evaluateConstant } from '../../analysis/analysis.js';
import type { StatementContext } from '../../command.js';
import { openTable, requireTable } from '../../analysis/lookup.js';

export const tableType = (table: Table): string =>
  table.view ? 'VIRTUAL_VIEW' : `${table.index ? 'INDEX' : table.kind.toUpperCase()}_TABLE`;

/** Properties as they are shown: in order, and without their secrets. */
export const sortedEntries = (properties: Properties): [string, string][] =>
  [...redactProperties(properties)].sort(([a], [b]) => compareText(a, b));

/** A database's tables and views as the session sees them: its temporary tables hide others. */
export function visibleTables(database: string, { catalog, session }: StatementContext): Table[] {
  const temporary = [...session.temporaryTables.values()].flatMap((name) => catalog.table(name) ?? []);
  const all = [...catalog.tables(database), ...temporary.filter((table) => visibleName(table).database === database)];
  return [...new Map(all.map((table) => [table.name, table])).values()].sort((a, b) => compareText(a.name, b.name));
}

export interface TableFacts extends TableDescription {
  readonly table: Table;
  /** In the order of `SELECT *`. */
  readonly columns: readonly Column[];
}

export async function factsOf(table: Table, context: StatementContext, part?: string): Promise<TableFacts> {
  if (table.view) {
    const nothing = { serde: 'null', inputFormat: 'null', outputFormat: 'null', partitionTransforms: [] };
    return { ...nothing, table, columns: allColumns(table), properties: table.properties };
  }
  const handle = await openTable(table, context, { part });
  return { ...handle.describe(), table: { ...table, constraints: handle.table.constraints }, columns: handle.columns };
}

/** Throws now when there is no such table; reads its files later. */
export function factsLater(name: QualifiedName, context: StatementContext): () => Promise<TableFacts> {
  const table = requireTable({ ...name, part: undefined }, context);
  return () => factsOf(table, context, name.part);
}

/** The partitions that have the values of a PARTITION clause. */
export async function matchingPartitions(
  table: Table,
  spec: PartitionSpec,
  context: StatementContext,
): Promise<PartitionListing> {
  const listing = await context.handlers.named(table.handler).listPartitions?.(table, context);
  if (!listing) throw semanticError(10241, `Table ${table.name} is not a partitioned table`);
  let { partitions } = listing;
  for (const { column, value: node } of spec) {
    const index = listing.columns.findIndex(({ name }) => name === column);
    if (index < 0) throw semanticError(10098, `Non-Partition column appears in the partition specification: ${column}`);
    if (!node) continue;
    const isDefault = node.kind === 'literal' && node.value === DEFAULT_PARTITION;
    const wanted = isDefault ? null : await evaluateConstant(node, at(listing.columns, index).type, context);
    const isWanted = (value: Value) =>
      value === null || wanted === null ? value === wanted : compareValues(value, wanted) === 0;
    partitions = partitions.filter(({ values }) => isWanted(at(values, index)));
  }
  return { ...listing, partitions };
}

/** The catalog's entry of the one partition that a clause names; undefined when there is no clause. */
export async function namedPartition(
  table: Table,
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
