// ALTER INDEX … REBUILD. Each partition of an index is one sorted file. A rebuild reads the table's files that the
// partition does not cover, adds the entries that it has for the others, and commits a new file with its records.
import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { BIGINT, STRING } from '../../core/data/types.js';
import { at, mapConcurrently } from '../../core/lists.js';
import { flush } from '../../fs/durable.js';
import type { IndexTable, Table } from '../../spi/catalog.js';
import { literal, type ColumnRef } from '../../spi/expr.js';
import { type IndexRebuild, isPartition, type TableOrPartition } from '../../spi/native-tables.js';
import { keep, outputOf, type Plan } from '../../spi/plan.js';
import type { PlanRunner } from '../../spi/row-changes.js';
import { BLOCK_OFFSET, type Split } from '../../spi/scan.js';
import type { PartitionFilter } from '../../spi/table-definition.js';
import type { WriteTarget } from '../../spi/write.js';
import { writtenFileName } from '../native/data-files.js';
import { install } from '../native/install.js';
import { effectiveStorage } from '../native/layouts.js';
import { partFor, selectParts } from '../native/partition-lookup.js';
import type { NativeStore } from '../native/store.js';
import { followPartitions, keyColumnsOf, withColumnsOf } from './definitions.js';
import { aggregateCall, BUCKET_NAME, OFFSETS, scanOfSplits, withSplits } from './plans.js';
import { buildOf, stamper } from './stamps.js';

/** A partition of the table, beside what the index has for it. */
interface Survey {
  readonly files: readonly Split[];
  /** The files that the index has no entries for, or stale ones. */
  readonly uncovered: readonly Split[];
  readonly indexFiles: readonly Split[];
  readonly isCurrent: boolean;
}

const valuesOf = (part: TableOrPartition) => (isPartition(part) ? part.values : []);
const partitionNameOf = (part: TableOrPartition): string => (isPartition(part) ? part.name : '');

export class Rebuild {
  private readonly stampOf: (split: Split) => string;

  private constructor(
    private readonly base: Table,
    private readonly index: IndexTable,
    private readonly store: NativeStore,
    private readonly runner: PlanRunner,
  ) {
    this.stampOf = stamper(index, runner.settings);
  }

  /** Brings the index's columns and its list of partitions up to date, and finds those within `filter` that are stale. */
  static async begin(
    table: Table,
    index: IndexTable,
    filter: PartitionFilter,
    store: NativeStore,
    runner: PlanRunner,
  ): Promise<IndexRebuild> {
    const base = await store.catalog.current(table);
    const reshaped = await withColumnsOf(base, index, store);
    const parts = await selectParts(base, filter, store);
    await followPartitions(reshaped, base, filter, store);
    const rebuild = new Rebuild(base, reshaped, store, runner);
    const areCurrent = await mapConcurrently(parts, (part) => rebuild.surveyed(part, ({ isCurrent }) => isCurrent));
    const stale = new Map(parts.filter((_, i) => !areCurrent[i]).map((part) => [partitionNameOf(part), part]));
    return { stale: [...stale.keys()], redo: (name) => rebuild.redo(stale.get(name) ?? base) };
  }

  private redo(part: TableOrPartition): Promise<{ read: number; files: number }> {
    return this.surveyed(part, async (survey) => {
      await this.write(part, this.entries(survey), survey.files);
      return { read: survey.uncovered.length, files: survey.files.length };
    });
  }

  private async surveyed<T>(part: TableOrPartition, work: (survey: Survey) => Promise<T> | T): Promise<T> {
    const { base, index, store } = this;
    const { signal } = this.runner;
    const own = await partFor(index, valuesOf(part), store);
    return withSplits({ table: base, parts: [part] }, store, signal, (files) =>
      withSplits({ table: index, parts: [own] }, store, signal, async (listed) => {
        const records = store.catalog.indexStamps.in(index, partitionNameOf(part));
        const build = records[0]?.build ?? '';
        const indexFiles = listed.filter((file) => buildOf(file) === build);
        const isIntact = build === '' || indexFiles.length > 0;
        const stamps = new Map(isIntact ? records.map(({ location, stamp }) => [location, stamp]) : []);
        const uncovered = files.filter((file) => stamps.get(file.location) !== this.stampOf(file));
        const exists = !isPartition(own) || (await store.catalog.partition(index, own.name)) !== undefined;
        const hasExtras = records.length > files.length || listed.length > indexFiles.length;
        return work({ files, uncovered, indexFiles, isCurrent: exists && !hasExtras && uncovered.length === 0 });
      }),
    );
  }

  private newColumns(): ColumnRef[] {
    return this.index.columns.map(({ name, type }) => this.runner.newColumn(name, type));
  }

  private entriesFrom(files: readonly Split[]): Plan {
    const { call, newColumn } = this.runner;
    const keys = keyColumnsOf(this.index).map(({ name, type }) => newColumn(name, type));
    const [file, offset] = [newColumn('input__file__name', STRING), newColumn(BLOCK_OFFSET, BIGINT)];
    const scan = scanOfSplits(this.base, files, [...keys, offset]);
    const input: Plan = { ...scan, columns: [...scan.columns, { column: file, virtual: 'file-name' }] };
    const distinct: Plan = { kind: 'aggregate', input, keys: [...keys, file, offset], calls: [] };
    const offsets = newColumn('offsets', OFFSETS.type);
    const calls = [aggregateCall('collect_list', offsets, offset)];
    const sorted = { column: newColumn(OFFSETS.name, OFFSETS.type), expr: call('sort_array', offsets) };
    return {
      kind: 'project',
      input: { kind: 'aggregate', input: distinct, keys: [...keys, file], calls },
      assignments: [...[...keys, file].map(keep), sorted],
    };
  }

  /** The rows of the partition as it is to be. */
  private entries({ files, uncovered, indexFiles }: Survey): Plan {
    const reread = new Set(uncovered);
    const covered = files.filter((file) => !reread.has(file)).map(({ location }) => literal(location, STRING));
    const inputs = [this.entriesFrom(uncovered)];
    if (covered.length > 0) {
      const columns = this.newColumns();
      const file = at(columns, this.index.columns.length - 2);
      const condition = this.runner.call('in', file, ...covered);
      inputs.push({ kind: 'filter', input: scanOfSplits(this.index, indexFiles, columns), condition });
    }
    return inputs.length === 1
      ? at(inputs, 0)
      : { kind: 'set-operation', operator: 'union', all: true, inputs, columns: this.newColumns() };
  }

  private async targetFor(entries: Plan): Promise<Omit<WriteTarget, 'directory'>> {
    const { index, store } = this;
    const columns = outputOf(entries).map((expr, i) => ({ name: at(index.columns, i).name, expr }));
    const sortBy = [...index.index.columns, BUCKET_NAME.name].flatMap((key) =>
      columns.filter(({ name }) => name === key).map(({ expr }) => ({ expr, descending: false, nullsFirst: true })),
    );
    const output = { format: 'hive', storage: await effectiveStorage(index, index, store.fileStore) } as const;
    return { output, columns, sortBy, partitionBy: [] };
  }

  private async write(part: TableOrPartition, entries: Plan, files: readonly Split[]): Promise<void> {
    const { base, index, store, runner } = this;
    const { catalog } = store;
    const transaction = store.begin();
    try {
      const directory = await store.stage(index, transaction);
      const written = await runner.write(entries, { ...(await this.targetFor(entries)), directory });
      // A lookup could not tell that one of several had gone missing.
      if (written.length > 1) throw new Error('The engine wrote the entries of a partition as several files');
      for (const file of written) await flush(file.path);
      const staged = written.map((file) => ({ ...file, name: randomUUID() + path.extname(writtenFileName(file, 0)) }));
      const [build = ''] = staged.map(({ name, bytes }) => buildOf({ location: name, bytes }));
      const records = files.map((file) => ({ location: file.location, stamp: this.stampOf(file), build }));
      await store.commit(index, transaction, async (current) => {
        runner.signal.throwIfAborted();
        if (isPartition(part) && !(await catalog.partition(base, part.name))) return undefined;
        const delivery = { part: await partFor(current, valuesOf(part), store), files: staged, overwrite: true };
        const change = await install(current, [delivery], transaction, store);
        // Records of a file that is not there count for nothing, so they need not be part of the commit.
        catalog.indexStamps.put(index, partitionNameOf(part), records);
        return change;
      });
    } finally {
      await store.close(transaction);
    }
  }
}
