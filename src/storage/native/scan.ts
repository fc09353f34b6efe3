import { vanished } from '../../catalog/catalog.js';
import { sameType, type Field } from '../../core/data/types.js';
import { byName, type Value } from '../../core/data/values.js';
import { mapTests, NEVER, type Predicate } from '../../core/filters/predicate.js';
import { constantSummary, mightMatch } from '../../core/filters/pruner.js';
import { at, sumOf } from '../../core/lists.js';
import { Pacer } from '../../core/runtime/pacer.js';
import { pathOf } from '../../fs/location.js';
import type { Column, Partition, Table } from '../../spi/catalog.js';
import type { PartitionTotals } from '../../spi/metastore.js';
import { isPartition, type TableOrPartition } from '../../spi/native-tables.js';
import { DEFAULT_PARTITION, partitionValues } from '../../spi/partition-values.js';
import type { Amounts, HiveLayout, ScanPlan, ScanRequest, Split } from '../../spi/scan.js';
import { addAmounts, listedAmounts, recordedAmounts } from '../../spi/statistics.js';
import { layoutOf } from './layouts.js';
import type { Snapshot } from './snapshot.js';
import { sourceFiles } from './sources.js';
import type { NativeStore } from './store.js';

/** Under a LIMIT, this many partitions are tried first, and each try takes this many times more. */
const FIRST_TRY = 4;
const GROWTH = 8;
/** The engine tests partitions in batches that grow to this size. */
const MAX_BATCH = 4096;

const valuesOf = ({ partitionColumns }: Table, part: TableOrPartition) =>
  isPartition(part) ? partitionValues(part.values, partitionColumns) : [];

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

/** Totals without the part of them that `read` records. */
function otherAmounts(totals: PartitionTotals, read: readonly Amounts[]): Amounts {
  const rest = (unit: keyof Amounts) => {
    const unknown = totals[unit].unknown - read.filter((each) => each[unit] === undefined).length;
    return unknown > 0 ? undefined : Math.max(0, totals[unit].sum - sumOf(read, (each) => each[unit] ?? 0));
  };
  return { files: rest('files'), rows: rest('rows'), bytes: rest('bytes') };
}

interface Listed {
  readonly name: string;
  readonly splits: readonly Split[];
  readonly amounts: Amounts;
  readonly recorded: Amounts;
}

/** One scan of a snapshot. Its cost follows the partitions that it keeps. */
export class NativeScan {
  /** The metastore gives partitions with equal layouts the same storage object. */
  private readonly layouts = new Map<unknown, Promise<HiveLayout>>();
  private readonly pacer: Pacer;

  constructor(
    private readonly table: Table,
    private readonly snapshot: Snapshot,
    private readonly request: ScanRequest,
    private readonly store: NativeStore,
  ) {
    this.pacer = new Pacer(request.signal);
  }

  /** With `parts`, it reads those in place of the whole table. */
  async plan(parts?: readonly TableOrPartition[]): Promise<ScanPlan> {
    const { table, store } = this;
    const isPruned = !parts && table.partitionColumns.length > 0;
    const listed = isPruned
      ? await this.listPartitions()
      : await this.list(parts ?? [await store.catalog.current(table)]);
    const splits: Split[] = [];
    await this.pacer.forEach(listed, (each) => each.splits.forEach((split) => splits.push(split)));
    const kept = addAmounts(listed.map(({ amounts }) => amounts));
    if (!isPruned) return { splits, kept, total: kept };
    const totals = await store.catalog.storeOf(table.database).partitionTotals(table);
    return {
      splits,
      kept,
      total: addAmounts([
        kept,
        otherAmounts(
          totals,
          listed.map(({ recorded }) => recorded),
        ),
      ]),
    };
  }

  private async listPartitions(): Promise<Listed[]> {
    const { isEnough } = this.request;
    const chosen: Partition[] = [];
    let [listed, next]: [Listed[], number] = [[], FIRST_TRY];
    for await (const batch of this.selected()) {
      for (const partition of batch) chosen.push(partition);
      // A try that fails is wasted, so it takes only a small share of what would be read anyway.
      for (; isEnough && chosen.length >= next * GROWTH; next *= GROWTH) {
        const more = await this.list(chosen.slice(listed.length, next));
        listed = listed.concat(more);
        if (await isEnough(more.flatMap(({ splits }) => splits))) return listed;
      }
    }
    return this.pacer.sort(listed.concat(await this.list(chosen.slice(listed.length))), byName);
  }

  private async *selected(): AsyncGenerator<Partition[]> {
    const { table, request, store } = this;
    const columns = table.partitionColumns;
    const select = async (partitions: Partition[]) => {
      const passes = await request.selectPartitions(
        columns,
        partitions.map((each) => valuesOf(table, each)),
      );
      return partitions.filter((_, i) => passes[i]).sort(byName);
    };
    const isWanted = (partition: Partition) => mightHoldMatches(valuesOf(table, partition), columns, request.predicate);
    let [batch, size]: [Partition[], number] = [[], FIRST_TRY * GROWTH];
    for await (const page of this.snapshot.partitions(
      () => store.catalog.partitions(table, request.predicate),
      isWanted,
    )) {
      request.signal.throwIfAborted();
      batch = batch.concat(page);
      if (batch.length < size) continue;
      yield await select(batch);
      [batch, size] = [[], Math.min(size * GROWTH, MAX_BATCH)];
    }
    yield await select(batch);
  }

  private async list(parts: readonly TableOrPartition[]): Promise<Listed[]> {
    const { table, snapshot, store, layouts } = this;
    const directories = await this.pacer.map(parts, ({ location }) => pathOf(location));
    await snapshot.pin(directories);
    await store.undoFailedCommits(false);
    // What was dropped or moved before it was pinned would look empty.
    const current = await store.catalog.current(table);
    const isAsPlanned = (a: Column, i: number) => sameType(a.type, at(current.partitionColumns, i).type);
    if (!table.partitionColumns.every(isAsPlanned)) throw vanished(table);
    await store.catalog.foreignTables.checkPartitions(directories);
    const listPinned = async (directory: string) => {
      if (!snapshot.pinned.has(directory)) await snapshot.pin([directory]);
      return snapshot.list(directory);
    };
    return this.pacer.mapConcurrently(parts, async (part) => {
      const shared = layouts.get(part.storage) ?? layoutOf(table, part, store.fileStore, this.request.isFetched);
      layouts.set(part.storage, shared);
      const [layout, values] = [await shared, valuesOf(table, part)];
      const files = await sourceFiles(table, part, store, listPinned);
      const constants = new Map(table.partitionColumns.map(({ name }, i) => [name, at(values, i)]));
      const splits = files.map((file): Split => ({ ...file, layout, constants }));
      const { name, properties } = part;
      return { name, splits, amounts: listedAmounts(files, properties), recorded: recordedAmounts(properties) };
    });
  }
}
