// A large statement is compiled and run in a worker thread, where it holds up no other client. The catalog and the
// handlers stay on the main thread. The engine cannot be shared between threads, so the statement gets one of its own.
import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { executionError, messageOf, systemCodeOf } from '../../core/errors.js';
import { sumOf } from '../../core/lists.js';
import { Bridge } from '../../core/runtime/bridge/bridge.js';
import { wireEnds, type WireEnd } from '../../core/runtime/bridge/wire.js';
import { WorkerPool } from '../../core/runtime/worker-pool.js';
import type { ExecutionEngine } from '../../spi/engine.js';
import type { Command, StatementContext } from '../command.js';
import type { StatementSource } from '../compile.js';
import { COPIER, type Assignment, type Compiled, type Guest } from './protocol.js';

const MAX_THREADS = 8;
/** Large statements tend to come in runs, and a new thread must first load and warm up the compiler. */
const KEPT_IDLE_MS = 10_000;

const pool = new WorkerPool<WireEnd, undefined>(path.join(import.meta.dirname, 'worker.js'), MAX_THREADS, {
  idleMs: KEPT_IDLE_MS,
});

const lossOf = (error: unknown) =>
  executionError(
    systemCodeOf(error) === 'ERR_WORKER_OUT_OF_MEMORY'
      ? 'The statement is too large: compiling it took all the memory that Node allows a thread'
      : messageOf(error),
  );

/** Calls `end` once the command has run and its rows are closed, or when it is aborted before it runs. */
function ending(command: Command, signal: AbortSignal, end: () => Promise<void>): Command {
  const giveUp = () => void end();
  if (signal.aborted) giveUp();
  signal.addEventListener('abort', giveUp);
  return {
    columns: command.columns,
    async run() {
      signal.removeEventListener('abort', giveUp);
      const { rows, modifiedRows } = await command.run().catch(async (error: unknown) => {
        await end();
        throw error;
      });
      let closed: Promise<void> | undefined;
      if (rows) return { rows: { next: () => rows.next(), close: () => (closed ??= rows.close().finally(end)) } };
      await end();
      return { modifiedRows };
    },
  };
}

export class StatementThreads {
  /** For each statement that has a thread or waits for one: settles when it has let go. */
  private readonly stays = new Set<Promise<unknown>>();
  private readonly engineBytes = new Map<string, number>();

  constructor(
    private readonly engine: ExecutionEngine,
    private readonly scratchDirectory: string,
  ) {}

  async compile(source: StatementSource, context: StatementContext): Promise<Compiled> {
    const { signal } = context;
    const scratchDirectory = path.join(this.scratchDirectory, `thread-${randomUUID()}`);
    const { guest, end } = await this.enter(scratchDirectory, signal);
    const compiling = guest.compile(this.assignmentOf(source, context, scratchDirectory));
    try {
      const compiled = await unlessAborted(compiling, signal);
      if (!('statement' in compiled)) return ending(compiled, signal, end);
      await end();
      return compiled;
    } catch (error) {
      // The thread learns of an abort only between two steps.
      void compiling.then(end, end);
      throw error;
    }
  }

  /** Call once the statements are closed. */
  async close(): Promise<void> {
    await Promise.all(this.stays);
  }

  /** Waits for a thread. `end` is safe to repeat, and never fails. */
  private enter(directory: string, signal: AbortSignal): Promise<{ guest: Guest; end: () => Promise<void> }> {
    return new Promise((resolve, reject) => {
      const [near, far] = wireEnds();
      const welcome = (guest: Guest) => {
        let closing: Promise<void> | undefined;
        const end = () => {
          closing ??= guest.close();
          return stay;
        };
        resolve({ guest, end });
      };
      const bridge = new Bridge(near, 'main', COPIER, welcome);
      const left = pool.run(far, signal, [far.port]).then(() => new Error('The statement has ended'), lossOf);
      const stay = left.then(async (reason) => {
        reject(signal.aborted ? (signal.reason as Error) : reason);
        bridge.close(reason);
        this.engineBytes.delete(directory);
        this.engine.forgetChangedFiles?.();
        // What cannot be removed now goes when the server next starts.
        await rm(directory, { recursive: true, force: true }).catch(() => undefined);
        this.stays.delete(stay);
      });
      this.stays.add(stay);
    });
  }

  private assignmentOf(source: StatementSource, context: StatementContext, scratchDirectory: string): Assignment {
    return {
      source,
      context,
      copy: context.session.copy(),
      scratchDirectory,
      report: async (activity, bytes) => {
        context.activity.mirror(activity);
        const others = sumOf([...this.engineBytes], ([directory, each]) => (directory === scratchDirectory ? 0 : each));
        this.engineBytes.set(scratchDirectory, bytes);
        return others + ((await this.engine.memoryInUse?.()) ?? 0);
      },
    };
  }
}

function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const giveUp = () => reject(signal.reason as Error);
    if (signal.aborted) giveUp();
    signal.addEventListener('abort', giveUp);
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', giveUp));
  });
}
