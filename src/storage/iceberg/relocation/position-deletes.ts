// The locations in the rows of position delete files. The engine reads and writes many files in one plan.
import { randomUUID } from 'node:crypto';
import { readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import { at, groupBy, mapConcurrently, sumOf } from '../../../core/lists.js';
import { INT, STRING } from '../../../core/data/types.js';
import type { Table } from '../../../spi/catalog.js';
import type { Plan } from '../../../spi/plan.js';
import type { Relocation } from '../../../spi/relocation.js';
import type { PlanRunner } from '../../../spi/row-changes.js';
import { UNKNOWN_AMOUNTS, type Split } from '../../../spi/scan.js';
import type { TableHandle } from '../../../spi/storage-handler.js';
import { DELETED_PATH, DELETED_POSITION, type Container } from '../../../spi/versioned-files.js';
import type { StorageContext } from '../../context.js';
import { countOf, listedSplit, scanSplits, select } from '../../plans.js';
import { compressionOf } from '../properties.js';
import { containerNamed } from '../scan/splits.js';
import type { DeleteFile } from './inventory.js';
import { cannotRelocate, MISSING, notOwned, type TableFiles } from './table-files.js';

const FILES_PER_PLAN = 128;
const FIELDS = [DELETED_PATH, DELETED_POSITION].map((field) => ({ ...field, required: true }));
const FILE_NUMBER = { name: '$file', type: INT };
const [FROM, TO] = [
  { name: 'from', type: STRING },
  { name: 'to', type: STRING },
];

type StoredFile = Pick<Split, 'path' | 'location' | 'bytes'> & { readonly container: Container };

export interface ScannedFile extends StoredFile {
  readonly rows: number;
  /** The locations in its rows, as they are stored. */
  readonly targets: readonly string[];
}

const batchesOf = <File extends StoredFile>(files: readonly File[]): File[][] =>
  [...groupBy(files, (file) => file.container).values()].flatMap((group) =>
    Array.from({ length: Math.ceil(group.length / FILES_PER_PLAN) }, (_, i) =>
      group.slice(i * FILES_PER_PLAN, (i + 1) * FILES_PER_PLAN),
    ),
  );

/** Only names the scans, since the table cannot be opened before it is relocated. */
const emptyHandle = (table: Table): TableHandle => ({
  table,
  columns: [],
  describe: () => ({
    partitionTransforms: [],
    serde: '',
    inputFormat: '',
    outputFormat: '',
    properties: table.properties,
  }),
  pushdown: () => 'unsupported',
  planScan: () => Promise.resolve({ splits: [], kept: UNKNOWN_AMOUNTS, total: UNKNOWN_AMOUNTS }),
});

export class PositionDeletes {
  constructor(
    private readonly table: Table,
    private readonly files: TableFiles,
    private readonly relocation: Relocation,
    private readonly context: Pick<StorageContext, 'fileStore' | 'guard' | 'scratchDirectory'>,
    private readonly runner: PlanRunner,
  ) {}

  /** Fails on a damaged file even if only earlier versions need it: left stale, it would bring deleted rows back. */
  async scan(deletes: readonly DeleteFile[]): Promise<ScannedFile[]> {
    const { fileStore, guard } = this.context;
    const stored = await mapConcurrently(deletes, ({ location, format, isNeeded }) =>
      this.files.tryReading(location, isNeeded, async () => {
        const status = await fileStore.stat(location);
        if (!status && isNeeded) throw new Error(MISSING);
        return (
          status && { path: guard.readable(location), location, bytes: status.bytes, container: containerNamed(format) }
        );
      }),
    );
    const scanned: ScannedFile[] = [];
    for (const batch of batchesOf(stored.filter((file) => file !== undefined)))
      scanned.push(...(await this.scanNamingFailure(batch)));
    const foreign = scanned.find((file) => this.isStale(file) && !this.relocation.owns(file.location));
    if (foreign) throw cannotRelocate(foreign.location, notOwned());
    return scanned;
  }

  async rewrite(scanned: readonly ScannedFile[]): Promise<void> {
    for (const batch of batchesOf(scanned.filter((file) => this.isStale(file)))) {
      const directory = path.join(this.context.scratchDirectory, `relocation-${randomUUID()}`);
      try {
        await this.rewriteBatch(batch, directory);
      } finally {
        await rm(directory, { recursive: true, force: true });
      }
    }
  }

  private isStale({ targets }: ScannedFile): boolean {
    return targets.some((target) => this.relocation.move(target) !== target);
  }

  /** The files' rows, with each file's place in the batch. */
  private rowsOf(batch: readonly StoredFile[]) {
    const layout = { format: 'by-id', container: at(batch, 0).container, fields: FIELDS } as const;
    const splits = batch.map(({ path, location, bytes }, i) => ({
      path,
      location,
      bytes,
      layout,
      constants: new Map([[FILE_NUMBER.name, i]]),
    }));
    return scanSplits(emptyHandle(this.table), splits, [FILE_NUMBER, ...FIELDS], this.runner);
  }

  /** The engine's errors don't always name the file, so a batch that fails is read again file by file. */
  private async scanNamingFailure(batch: readonly StoredFile[]): Promise<ScannedFile[]> {
    try {
      return await this.scanBatch(batch);
    } catch (error) {
      this.runner.signal.throwIfAborted();
      if (batch.length === 1) throw cannotRelocate(at(batch, 0).location, error);
      return (await mapConcurrently(batch, (file) => this.scanNamingFailure([file]), 1)).flat();
    }
  }

  private async scanBatch(batch: readonly StoredFile[]): Promise<ScannedFile[]> {
    const rows = this.rowsOf(batch);
    const keys = [rows.column(FILE_NUMBER), rows.column(DELETED_PATH)];
    const counts = await this.runner.values({
      kind: 'aggregate',
      input: rows.plan,
      keys,
      calls: [countOf([], this.runner)],
    });
    if (counts.some(([, target]) => target === null)) throw new Error('a row names no data file');
    const byFile = groupBy(counts, ([number]) => Number(number));
    return batch.map((file, i) => {
      const own = byFile.get(i) ?? [];
      return {
        ...file,
        targets: own.map(([, target]) => String(target)),
        rows: sumOf(own, ([, , count]) => Number(count)),
      };
    });
  }

  private async rewriteBatch(batch: readonly ScannedFile[], directory: string): Promise<void> {
    const { runner, relocation } = this;
    const pairs = [...new Set(batch.flatMap((file) => file.targets))].map((target) => [
      target,
      relocation.move(target),
    ]);
    const moves = scanSplits(
      emptyHandle(this.table),
      [listedSplit(this.table.location, [FROM, TO], pairs)],
      [FROM, TO],
      runner,
    );
    const rows = this.rowsOf(batch);
    const on = runner.call('=', rows.column(DELETED_PATH), moves.column(FROM));
    const joined: Plan = { kind: 'join', type: 'left', left: rows.plan, right: moves.plan, on };
    // A file that two manifests spell differently comes up twice, and has the new locations the second time.
    const target = runner.call('coalesce', moves.column(TO), rows.column(DELETED_PATH));
    const { plan, columns } = select(joined, [target, rows.column(DELETED_POSITION), rows.column(FILE_NUMBER)], runner);
    const format = at(batch, 0).container;
    const written = await runner.write(plan, {
      directory,
      output: { format, compression: compressionOf({}, format), fieldIds: FIELDS },
      columns: FIELDS.map(({ name }, i) => ({ name, expr: at(columns, i) })),
      partitionBy: columns.slice(FIELDS.length),
      sortBy: columns.slice(0, FIELDS.length).map((expr) => ({ expr, descending: false, nullsFirst: true })),
    });
    await mapConcurrently(batch, ({ location, rows }, i) =>
      this.files.replace(location, () => {
        const file = written.find(({ partition }) => Number(partition[0]) === i);
        if (file?.rows !== rows) throw new Error(`${file?.rows ?? 0} of its ${rows} rows were written`);
        return readFile(file.path);
      }),
    );
  }
}
