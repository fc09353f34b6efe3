// Hands a stream of rows to worker threads, which encode it and write the files. Rows go out in lots, several at once.
// A lot has parts of one or more files, and a file may have parts in many lots.
import { randomBytes, randomUUID } from 'node:crypto';
import path from 'node:path';
import type { ColumnStatistics } from '../../../core/data/column-statistics.js';
import { withoutEscapes } from '../../../core/data/stray-bytes.js';
import type { Field } from '../../../core/data/types.js';
import type { Value } from '../../../core/data/values.js';
import { executionError, messageOf } from '../../../core/errors.js';
import { at } from '../../../core/lists.js';
import { makeRoomForBuffers } from '../../../core/runtime/heap-room.js';
import { SYNC_BYTES } from '../../../formats/encoder.js';
import { MIN_PART_BYTES, partBytesOf, type Writing } from '../../../formats/encoders.js';
import type { WrittenFile } from '../../../spi/write.js';
import { bytesIn, SharedBatches, type RawBatch } from './raw-batches.js';
import type { FileEnd, PartTask } from './tasks.js';
import { PARALLEL_TASKS, runInWorker } from './worker-pool.js';

/** The rows of one write that workers may hold. Encoding takes about as much memory again. */
const MAX_BYTES_UNDER_WAY = 256 << 20;
/** A file costs as much time as this many bytes of rows, so that many small ones are shared out too. */
const FILE_COST_BYTES = 64 << 10;

interface File {
  readonly path: string;
  readonly partition: readonly Value[];
  rows: number;
  /** As far as the parts are written. */
  bytes: number;
  /** Of the rows that are not written yet, before encoding. */
  pendingBytes: number;
  /** Where the last part that was handed out ends. */
  end?: FileEnd;
  readonly summaries: unknown[];
  statistics: readonly ColumnStatistics[];
}

interface Part {
  readonly file: File;
  rows: number;
  bytes: number;
}

class Lot {
  readonly rows = new SharedBatches();
  readonly parts: Part[] = [];
  /** Called once the lot, and each before it, is written. */
  readonly cleanups: (() => void)[] = [];
  /** Of its first batch. The lot before it has them. */
  skippedRows = 0;
  bytes = 0;
}

/** The next `rows` rows of a batch. With a `partition`, they start a new one. */
export interface Run {
  readonly rows: number;
  readonly partition?: readonly Value[] | undefined;
}

export interface FileSpec {
  readonly directory: string;
  readonly extension: string;
  readonly writing: Writing;
  readonly columns: readonly Field[];
  readonly targetFileBytes: number | undefined;
}

export class EncodedFiles {
  readonly lotBytes: number;
  private readonly files: File[] = [];
  private readonly namePrefix = randomUUID();
  private readonly sync = randomBytes(SYNC_BYTES);
  private readonly stopping = new AbortController();
  private readonly signal: AbortSignal;
  /** Oldest first. Each gives the step that records its outcome, since those must be taken in order. */
  private readonly underWay: Promise<() => void>[] = [];
  private lot = new Lot();
  /** The file that may get more rows. */
  private current: File | undefined;

  constructor(
    private readonly spec: FileSpec,
    signal: AbortSignal,
  ) {
    this.lotBytes = partBytesOf(spec.writing);
    this.signal = AbortSignal.any([signal, this.stopping.signal]);
  }

  get paths(): string[] {
    return this.files.map((file) => file.path);
  }

  /** Rows from here on go to a new file. */
  start(partition: readonly Value[]): Part {
    const name = path.join(this.spec.directory, `${this.namePrefix}-${this.files.length}${this.spec.extension}`);
    this.current = { path: name, partition, rows: 0, bytes: 0, pendingBytes: 0, summaries: [], statistics: [] };
    this.files.push(this.current);
    this.lot.bytes += FILE_COST_BYTES;
    return this.partOf(this.current);
  }

  /** Waits while the workers are behind. */
  async add(batch: RawBatch, runs: readonly Run[]): Promise<void> {
    const bytes = bytesIn(batch);
    if (this.lot.bytes >= MIN_PART_BYTES / 2) makeRoomForBuffers();
    if (this.lot.rows.batches.length > 0 && this.lot.bytes + bytes > this.lotBytes) await this.handOut();
    if (await this.isFull()) this.current = undefined;
    let taken = 0;
    for (const { rows, partition } of runs) {
      // A lot that ends with a file costs it nothing, and small ones keep all the workers busy.
      if (partition && this.lot.bytes >= MIN_PART_BYTES) {
        this.current = undefined;
        await this.handOut();
      }
      const { lot } = this;
      if (taken === 0 || lot.rows.batches.length === 0) lot.rows.add(batch);
      if (lot.parts.length === 0) lot.skippedRows = taken;
      const part =
        partition || !this.current
          ? this.start(partition ?? this.files.at(-1)?.partition ?? [])
          : this.partOf(this.current);
      const share = Math.ceil((bytes * rows) / batch.rowCount);
      taken += rows;
      lot.bytes += share;
      part.rows += rows;
      part.bytes += share;
      part.file.rows += rows;
      part.file.pendingBytes += share;
    }
  }

  /** Calls `cleanup` once all the rows so far are written. */
  afterwards(cleanup: () => void): void {
    this.lot.cleanups.push(cleanup);
  }

  async finish(): Promise<WrittenFile[]> {
    this.current = undefined;
    await this.handOut();
    await this.settle(0);
    // A file of one part was finished with it. Any other's trailer needs all their summaries.
    for (const file of this.files.filter(({ end }) => end)) {
      await this.settle(PARALLEL_TASKS - 1);
      this.run(
        new Lot(),
        [{ file, rows: 0, bytes: 0 }],
        [{ path: file.path, rows: 0, after: file.end, finishing: file.summaries }],
      );
    }
    await this.settle(0);
    return this.files.map(({ path, rows, bytes, partition, statistics }) => ({
      path,
      rows,
      bytes,
      partition,
      statistics,
    }));
  }

  /** When it resolves, no worker reads the rows or writes the files any more. */
  async stop(): Promise<void> {
    this.stopping.abort();
    await Promise.allSettled(this.underWay);
  }

  private partOf(file: File): Part {
    const { parts } = this.lot;
    if (parts.at(-1)?.file !== file) parts.push({ file, rows: 0, bytes: 0 });
    return at(parts, parts.length - 1);
  }

  /** Whether the current file has its target size. That is known only of rows that are written. */
  private async isFull(): Promise<boolean> {
    const [{ current }, { targetFileBytes = Infinity }] = [this, this.spec];
    if (!current || current.bytes + current.pendingBytes < targetFileBytes) return false;
    // A small remainder is not measured, since that would end the file in ever smaller parts.
    if (current.pendingBytes < Math.min(this.lotBytes / 2, targetFileBytes)) return current.bytes >= targetFileBytes;
    await this.handOut();
    await this.settle(0);
    return current.bytes >= targetFileBytes;
  }

  private async handOut(): Promise<void> {
    const { lot } = this;
    if (lot.parts.length === 0) return;
    await this.settle(Math.min(PARALLEL_TASKS, Math.ceil(MAX_BYTES_UNDER_WAY / this.lotBytes)) - 1);
    const tasks = lot.parts.map(({ file, rows }): PartTask => {
      const after = file.end;
      if (!after && file !== this.current) return { path: file.path, rows, finishing: [] };
      file.end = new BigInt64Array(new SharedArrayBuffer(8)).fill(-1n);
      return { path: file.path, rows, after, end: file.end };
    });
    this.lot = new Lot();
    this.run(lot, lot.parts, tasks);
  }

  /** The pool starts tasks in order, so the part that a worker waits for is always under way. */
  private run(lot: Lot, parts: readonly Part[], tasks: readonly PartTask[]): void {
    const { writing, columns } = this.spec;
    const task = {
      kind: 'encode',
      writing,
      columns,
      sync: this.sync,
      batches: lot.rows.batches,
      skippedRows: lot.skippedRows,
      parts: tasks,
    } as const;
    const outcome = runInWorker(task, this.signal).then((results) => () => {
      for (const [i, { fileBytes, summaries, statistics }] of results.entries()) {
        const { file, bytes } = at(parts, i);
        file.summaries.push(...summaries);
        [file.bytes, file.pendingBytes, file.statistics] = [fileBytes, file.pendingBytes - bytes, statistics];
      }
      lot.rows.release();
      for (const cleanup of lot.cleanups) cleanup();
    });
    // Later parts of the file would wait for ever.
    outcome.catch((error: unknown) => this.stopping.abort(executionError(withoutEscapes(messageOf(error)), error)));
    this.underWay.push(outcome);
  }

  /** Waits until no more than `count` lots are under way. */
  private async settle(count: number): Promise<void> {
    while (this.underWay.length > count) {
      const record = await at(this.underWay, 0).catch(() => undefined);
      this.signal.throwIfAborted();
      record?.();
      void this.underWay.shift();
    }
  }
}
