// Decides where a batch is evaluated: in worker threads, unless handing it over would take longer than the work.
import path from 'node:path';
import { at, sumOf } from '../../../core/lists.js';
import { WorkerPool } from '../../../core/runtime/worker-pool.js';
import type { ArgumentType, HostArgument, HostFunction } from '../../../functions/host.js';
import { PARALLEL_TASKS } from '../transcoding/worker-pool.js';
import { rangesOf, type EngineColumn } from '../vector-memory.js';
import { valuesOf, type ArgumentColumn, type Arguments } from './arguments.js';
import { checkBatchLength, evaluate, type Evaluator, type Results } from './evaluate.js';

export interface HostTask {
  readonly name: string;
  readonly args: Arguments;
}

/** About what it costs to give a batch to a worker and to wait for it, which is more where no core is to spare. */
const HAND_OVER_MS = PARALLEL_TASKS > 2 ? 1.5 : 2.5;
/** After this much, the main thread evaluates no more until its event loop has had a turn. */
const TURN_BUDGET_MS = 8;
/** A batch that was expected to be quick and takes this long goes to a worker after all. */
const GIVE_UP_MS = 20;
/**
 * A function's first batches are slow for reasons that pass: V8 has not optimized it, or a time zone is not loaded. So
 * it has this long before it is judged, which is about half of what starting a worker costs.
 */
const WARM_UP_MS = 60;
const MAX_RISE = 1.5;
const MAX_BYTES_IN_PLACE = 512 * 1024;
const ROWS_PER_CLOCK_READING = 32;
const MAX_BYTES_PER_TASK = 4 * 1024 * 1024;
/** A row costs about as much as this many bytes more. */
const ROW_BYTES = 16;

// The spare threads keep a short statement from waiting behind a long one.
const pool = new WorkerPool<HostTask, Results>(path.join(import.meta.dirname, 'worker.js'), PARALLEL_TASKS + 2, {
  terminatesAfterMs: 50,
});

const timings = new WeakMap<HostFunction, { readonly totalMillis: number; readonly millisPerByte: number }>();
let spentThisTurn = 0;

/** The estimate falls at once and rises slowly, since cold code or a garbage collection makes single batches slow. */
function recordTime(host: HostFunction, millis: number, { bytes }: Batch): void {
  const { totalMillis = 0, millisPerByte: before = Infinity } = timings.get(host) ?? {};
  timings.set(host, { totalMillis: totalMillis + millis, millisPerByte: Math.min(millis / bytes, before * MAX_RISE) });
}

function expectedMillisOf(host: HostFunction, { bytes }: Batch): number {
  const timing = timings.get(host);
  return timing && timing.totalMillis >= WARM_UP_MS ? timing.millisPerByte * bytes : 0;
}

function spend(millis: number): void {
  if (spentThisTurn === 0) setImmediate(() => (spentThisTurn = 0));
  spentThisTurn += millis;
}

/** Node takes one function's calls back to back. A ticket makes the engine call another, which ends the turn. */
export const needsTurn = (): boolean => spentThisTurn > TURN_BUDGET_MS / 2;

/** One call of a host function by the engine. Its columns can be read only until that call returns. */
export class Batch {
  private readonly constants: readonly boolean[];
  readonly bytes: number;

  constructor(
    private readonly takes: readonly ArgumentType[],
    private readonly columns: readonly EngineColumn[],
    readonly rowCount: number,
  ) {
    this.constants = columns.map((column) => column.isConstant);
    this.bytes = rowCount * ROW_BYTES + sumOf(columns, ({ bytes }) => bytes);
  }

  get longestRow(): number {
    let longest = 0;
    for (const size of this.sizes()) longest = Math.max(longest, size);
    return longest - ROW_BYTES;
  }

  /** Undefined for each argument that varies. */
  constantValues(): (HostArgument | undefined)[] {
    return this.columns.map((column, i) =>
      this.constants[i] ? valuesOf(this.read(column, i, 0, 1), at(this.takes, i))[0] : undefined,
    );
  }

  /** For this thread. */
  whole(): Arguments {
    const columns = this.columns.map((column, i) => {
      if (!this.constants[i] && this.takes[i] === 'text') return { ...column.readDistinct(), isConstant: false };
      const isBytes = !this.constants[i] && (this.takes[i] === 'textBytes' || this.takes[i] === 'binaryBytes');
      const ranges = isBytes ? column.byteRanges() : undefined;
      return ranges ? { ...ranges, isConstant: false } : this.read(column, i, 0, this.rowCount);
    });
    return { rowCount: this.rowCount, columns };
  }

  /** In parts of about this many bytes. */
  split(bytes: number): Arguments[] {
    return rangesOf(this.sizes(), bytes).map(([start, end]) => ({
      rowCount: end - start,
      columns: this.columns.map((column, i) => this.read(column, i, start, end)),
    }));
  }

  private sizes(): Float64Array {
    const sizes = new Float64Array(this.rowCount).fill(ROW_BYTES);
    for (const column of this.columns) column.addSizes(sizes);
    return sizes;
  }

  private read(column: EngineColumn, index: number, start: number, end: number): ArgumentColumn {
    const isConstant = this.constants[index] ?? false;
    return { ...(isConstant ? column.read(0, 1) : column.read(start, end)), isConstant };
  }
}

/** Evaluates the batches of one statement. */
export class Scheduler {
  private readonly stateful = new Map<HostFunction, Evaluator>();
  /** A statement has at most one task under way for each core, so that its backlog delays no other statement. */
  private readonly waiting: (() => void)[] = [];
  private running = 0;

  constructor(private readonly signal: AbortSignal) {}

  /** The results, in parts. */
  evaluate(host: HostFunction, batch: Batch): readonly Results[] | Promise<readonly Results[]> {
    this.signal.throwIfAborted();
    const expectedMillis = expectedMillisOf(host, batch);
    const results = this.inPlace(host, batch, expectedMillis);
    return results ? [results] : this.inWorkers(host, batch, expectedMillis);
  }

  private inPlace(host: HostFunction, batch: Batch, expectedMillis: number): Results | undefined {
    if ('start' in host) {
      const evaluator = this.stateful.get(host) ?? { ...host, run: host.start(), keepsState: true };
      this.stateful.set(host, evaluator);
      return evaluate(evaluator, batch.whole());
    }
    // A few rows are always tried: the estimate is that of other arguments.
    const isSlow = batch.rowCount > ROWS_PER_CLOCK_READING && expectedMillis > HAND_OVER_MS;
    if (isSlow || batch.bytes > MAX_BYTES_IN_PLACE || spentThisTurn > TURN_BUDGET_MS) return undefined;
    const quickUpTo = 'run' in host ? host.quickUpTo : undefined;
    if (quickUpTo && batch.longestRow >= quickUpTo(...batch.constantValues())) return undefined;
    const started = performance.now();
    const isLate = () => performance.now() - started > GIVE_UP_MS;
    const results = evaluate(host, batch.whole(), ROWS_PER_CLOCK_READING, isLate);
    const millis = performance.now() - started;
    // A pause of the whole thread, as for a garbage collection, should not send the next batches to workers.
    spend(Math.min(millis, HAND_OVER_MS));
    if (batch.rowCount > ROWS_PER_CLOCK_READING) recordTime(host, millis, batch);
    return results;
  }

  private async inWorkers(host: HostFunction, batch: Batch, expectedMillis: number): Promise<Results[]> {
    // The engine may have fewer threads at work than there are cores, as on a file of one row group.
    const idleCores = Math.max(PARALLEL_TASKS - this.running - this.waiting.length, 1);
    const partCount = Math.max(Math.min(idleCores, Math.floor(expectedMillis / HAND_OVER_MS)), 1);
    const parts = batch.split(Math.min(batch.bytes / partCount, MAX_BYTES_PER_TASK));
    let length = 0;
    const results = await Promise.all(
      parts.map((args) =>
        this.withCore(async () => {
          checkBatchLength(length);
          const strings = args.columns.flatMap((column) =>
            'offsets' in column ? (column.bytes.buffer as ArrayBuffer) : [],
          );
          const result = await pool.run({ name: host.name, args }, this.signal, strings);
          checkBatchLength((length += result.column.bytes.length));
          return result;
        }),
      ),
    );
    const millis = sumOf(results, (part) => part.millis);
    recordTime(host, millis, batch);
    return results;
  }

  private async withCore<T>(work: () => Promise<T>): Promise<T> {
    if (this.running < PARALLEL_TASKS) this.running++;
    else await new Promise<void>((resolve) => this.waiting.push(resolve));
    try {
      return await work();
    } finally {
      const next = this.waiting.shift();
      if (next) next();
      else this.running--;
    }
  }
}
