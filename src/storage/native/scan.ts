import { at, mapConcurrently } from '../../core/lists.js';
import { mapTests, NEVER, type Predicate } from '../../core/filters/predicate.js';
import { constantSummary, mightMatch } from '../../core/filters/pruner.js';
import type { Field } from '../../core/data/types.js';
import type { Value } from '../../core/data/values.js';
import type { FileStore } from '../../fs/file-store.js';
import { joinPath, locationOf, pathOf } from '../../fs/location.js';
import type { Table } from '../../spi/catalog.js';
import type { HiveLayout, ScanPlan, ScanRequest, Split } from '../../spi/scan.js';
import { isPartition, layoutOf, type Holder } from './layouts.js';
import { DEFAULT_PARTITION, partitionValues } from './partition-values.js';
import type { Snapshot } from './snapshots.js';
import { addAmounts, listedAmounts, recordedAmounts } from './statistics.js';

/** A table's partitions and files at one moment. */
export interface TableVersion {
  readonly holders: readonly Holder[];
  readonly snapshot: Snapshot;
}

const valuesOf = ({ partitionColumns }: Table, holder: Holder) =>
  isPartition(holder) ? partitionValues(holder.values, partitionColumns) : [];

function mightHoldMatches(values: readonly Value[], columns: readonly Field[], predicate: Predicate): boolean {
  const valueOf = (column: string) => values[columns.findIndex(({ name }) => name === column)];
  // In Hive IS NOT NULL rules out the default partition, although a text column shows that partition's name.
  const applied = values.includes(DEFAULT_PARTITION)
    ? mapTests(predicate, (test) =>
        test.kind === 'not-null' && valueOf(test.column) === DEFAULT_PARTITION ? NEVER : test,
      )
    : predicate;
  return mightMatch(applied, (column) => {
    const value = valueOf(column);
    return value === undefined ? undefined : constantSummary(value);
  });
}

async function prune(table: Table, holders: readonly Holder[], request: ScanRequest) {
  const { partitionColumns } = table;
  const candidates = holders
    .map((holder) => ({ holder, values: valuesOf(table, holder) }))
    .filter(({ values }) => mightHoldMatches(values, partitionColumns, request.predicate));
  if (partitionColumns.length === 0) return candidates;
  const passes = await request.selectPartitions(
    partitionColumns,
    candidates.map(({ values }) => values),
  );
  return candidates.filter((_, i) => passes[i]);
}

export async function planScan(
  table: Table,
  version: TableVersion,
  request: ScanRequest,
  fileStore: FileStore,
): Promise<ScanPlan> {
  const selected = await prune(table, version.holders, request);
  // The catalog gives partitions with equal layouts the same storage object.
  const layouts = new Map<unknown, Promise<HiveLayout>>();
  const parts = await mapConcurrently(selected, async ({ holder, values }) => {
    request.signal.throwIfAborted();
    const shared = layouts.get(holder.storage) ?? layoutOf(table, holder, fileStore);
    layouts.set(holder.storage, shared);
    const layout = await shared;
    const directory = pathOf(holder.location);
    const { link, files } = await version.snapshot.list(directory);
    const constants = new Map(table.partitionColumns.map(({ name }, i) => [name, at(values, i)]));
    const splits = files.map(({ name, ...file }): Split => {
      const location = locationOf(joinPath(directory, name));
      return { path: joinPath(link, name), location, ...file, layout, constants };
    });
    return { splits, amounts: listedAmounts(files, holder.properties) };
  });
  const kept = addAmounts(parts.map(({ amounts }) => amounts));
  const read = new Set(selected.map(({ holder }) => holder));
  const skipped = version.holders.filter((holder) => !read.has(holder));
  const total = addAmounts([kept, ...skipped.map(({ properties }) => recordedAmounts(properties))]);
  return { splits: parts.flatMap(({ splits }) => splits), kept, total };
}
