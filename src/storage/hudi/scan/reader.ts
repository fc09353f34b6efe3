import { unsupported } from '../../../core/errors.js';
import { sumOf } from '../../../core/lists.js';
import { isAlways, type Predicate } from '../../../core/filters/predicate.js';
import { mightMatch } from '../../../core/filters/pruner.js';
import { sameType } from '../../../core/data/types.js';
import { joinPath } from '../../../fs/location.js';
import type { Amounts, ScanPlan, ScanRequest } from '../../../spi/scan.js';
import type { OpenOptions, TableHandle } from '../../../spi/storage-handler.js';
import type { HudiTable } from '../table.js';
import { splitOf } from './layouts.js';
import { readSnapshot, type Slice, type Snapshot } from './snapshot.js';
import { isReadOptimized, TableView } from './view.js';
import { readIndex, ZIndex } from './zindex.js';

/** The paths of the files of each scan that is running. */
const scans = new Set<ReadonlySet<string>>();

export const isBeingRead = (table: HudiTable, { path }: { readonly path: string }): boolean =>
  [...scans].some((paths) => paths.has(joinPath(table.root, path)));

const amountsOf = (slices: readonly Slice[]): Amounts => ({
  files: slices.length,
  rows: slices.some(({ rows }) => rows === undefined) ? undefined : sumOf(slices, ({ rows }) => rows ?? 0),
  bytes: sumOf(slices, ({ bytes }) => bytes),
});

/** One statement's reading of one version of a table. */
export class TableReader {
  readonly view: TableView;
  private listed: Promise<Snapshot> | undefined;
  private indexed: Promise<ZIndex> | undefined;

  constructor(
    readonly table: HudiTable,
    readonly owner: TableHandle,
    readonly readRows: OpenOptions['readRows'],
  ) {
    this.view = new TableView(table);
  }

  snapshot(): Promise<Snapshot> {
    return (this.listed ??= readSnapshot(this.table));
  }

  /** The index only saves work, so one that is damaged, or that a commit has just replaced, counts as empty. */
  index(): Promise<ZIndex> {
    const { table, owner, readRows } = this;
    if (!readRows) return Promise.resolve(ZIndex.EMPTY);
    return (this.indexed ??= readIndex(table, owner, readRows).catch(() => ZIndex.EMPTY));
  }

  /** Those that may have rows that pass, going by their statistics. */
  async skipping(slices: readonly Slice[], predicate: Predicate): Promise<readonly Slice[]> {
    if (isAlways(predicate) || slices.length === 0 || !this.table.options.flag('skips')) return slices;
    const index = await this.index();
    const comparable = new Map(
      this.view.columns
        .filter(({ name, type }) => this.table.columnsNamed([name]).some((stored) => sameType(stored.type, type)))
        .filter((column) => !this.view.isInPaths(column))
        .map((column) => [column.name, column]),
    );
    return slices.filter((slice) =>
      mightMatch(predicate, (name) => {
        const column = comparable.get(name);
        return column && index.summaryOf(slice, column);
      }),
    );
  }

  async planScan(request: ScanRequest): Promise<ScanPlan> {
    const { table, view } = this;
    const { slices, logs } = await this.snapshot();
    const selected = await this.selectPartitions(
      new Set([...slices, ...logs].map(({ partition }) => partition)),
      request,
    );
    const log = logs.find(({ partition }) => selected.has(partition));
    if (log && !isReadOptimized(table.entry)) {
      throw unsupported(
        `A snapshot read of the merge-on-read table ${table.name}, which needs the log file ${log.path},`,
        "Compact the table, or set its property 'hoodie.query.as.ro.table' to 'true' to read the base files alone.",
      );
    }
    const candidates = slices.filter(({ partition, rows }) => selected.has(partition) && rows !== 0);
    const kept = await this.skipping(candidates, request.predicate);
    const splits = kept.map((slice) => splitOf(table, slice, view.layout, view.constantsOf(slice.partition)));
    const paths = new Set(splits.map(({ path }) => path));
    scans.add(paths);
    return { splits, kept: amountsOf(kept), total: amountsOf(slices), release: () => void scans.delete(paths) };
  }

  private async selectPartitions(all: ReadonlySet<string>, request: ScanRequest): Promise<Set<string>> {
    const possible = [...all]
      .map((path) => ({ path, ...this.view.factsOf(path) }))
      .filter(({ summaryOf }) => mightMatch(request.predicate, summaryOf));
    const known = possible.flatMap(({ path, values }) => (values?.length ? { path, values } : []));
    const passes = await request.selectPartitions(
      this.view.partitionColumns,
      known.map(({ values }) => values),
    );
    const selected = new Set(possible.map(({ path }) => path));
    for (const [i, { path }] of known.entries()) if (!passes[i]) selected.delete(path);
    return selected;
  }
}
