import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import type {
  DuckDBDataChunk,
  DuckDBMaterializedResult,
  DuckDBResult,
  DuckDBScalarFunction,
  JS,
} from '@duckdb/node-api';
import { JSDuckDBValueConverter } from '@duckdb/node-api';
import { executionError, HiveError, messageOf, nestedTooDeeply } from '../../core/errors.js';
import type { Settings } from '../../core/settings/settings.js';
import { withoutEscapes } from '../../core/data/stray-bytes.js';
import { sql, type Sql } from '../../functions/sql.js';
import type { ExecutionContext } from '../../spi/engine.js';
import type { FileLayout } from '../../spi/scan.js';
import type { PooledConnection } from './connection-pool.js';
import type { HostCalls, HostScope } from './host-calls/host-calls.js';
import { checkLambdaDepth } from './lambda-depth.js';
import { checkSqlSize } from './sql-size.js';

const INTERRUPT_EVERY_MS = 10;
const QUICK_MS = 10;
// A guess at how much of a statement's time goes to decoding, when all its files need that.
const DECODING_SHARE = 0.7;
// One reason for all, since making an error costs more than the rest of closing.
const CLOSED = new Error('The connection to the engine is closed');
const MEMORY_ADVICE = 'Raise skep.engine.memory.limit, or run fewer statements at once.';
const TOO_DEEP = /^[\w :]*Max expression depth limit/;

type NextChunk = () => Promise<DuckDBDataChunk | undefined>;

/** DuckDB's messages quote the engine's SQL, which means nothing to the user. */
function engineError(error: unknown, locations: ReadonlyMap<string, string>): HiveError {
  const message = [...locations]
    .reduce((text, [local, location]) => text.replaceAll(local, () => location), withoutEscapes(messageOf(error)))
    .replace(/\s*\nLINE \d+:[^]*$/, '')
    .replace(/(Out of Memory Error: [^]*?)\s*Possible solutions:[^]*$/, `$1. ${MEMORY_ADVICE}`)
    .replace(/\s*Possible solutions:[^]*$/, '')
    .replace(/^(Invalid Input Error: |Attempting to execute an unsuccessful.*\nError: )+/, '');
  return error instanceof HiveError
    ? new HiveError(message, error.sqlState, error.code, { cause: error })
    : executionError(message, error);
}

/** One statement's connection to the engine; an open stream would make a shared one fail. */
export class Connection {
  readonly settings: Settings;
  /** The location that users know each file by, by the path that the engine reads. */
  readonly locations = new Map<string, string>();
  /** Of the files that were decoded for the engine so far. */
  decodedBytes = 0;
  /** The layouts of the files in which strings were found that are not UTF-8. */
  readonly layoutsWithStrayBytes = new Set<FileLayout>();
  /** Whether the statement makes strings of binary values. */
  convertsBinary = false;
  /** Whether all Parquet files are read as those are whose strings are not UTF-8. */
  readsParquetAsBytes = false;
  /** Made on demand, since most statements need none and a signal is slow to make. */
  private closing: { readonly controller: AbortController; readonly signal: AbortSignal } | undefined;
  private readonly cleanups: (() => Promise<void> | void)[] = [];
  private pending: Promise<unknown> = Promise.resolve();
  private closed: Promise<void> | undefined;
  private hostScope: HostScope | undefined;
  private isStreaming = false;
  private isReusable = true;
  private isMeasured = false;

  /** `registered` names the JavaScript functions that the engine instance already has. */
  constructor(
    private readonly pooled: PooledConnection,
    private readonly giveBack: (isReusable: boolean) => void,
    private readonly registered: Set<string>,
    private readonly hostCalls: () => Promise<HostCalls>,
    /** For files of the engine's own. It is emptied when the server starts. */
    readonly scratchDirectory: string,
    private readonly context: ExecutionContext,
  ) {
    this.settings = context.settings;
  }

  /** Aborts when the statement is cancelled or the connection closes. */
  get signal(): AbortSignal {
    if (!this.closing) {
      const controller = new AbortController();
      this.closing = { controller, signal: AbortSignal.any([this.context.signal, controller.signal]) };
      if (this.closed) controller.abort(CLOSED);
    }
    return this.closing.signal;
  }

  get mayHaveStrayBytes(): boolean {
    return this.convertsBinary || this.layoutsWithStrayBytes.size > 0;
  }

  throwIfAborted(): void {
    if (this.isStopped) this.signal.throwIfAborted();
  }

  warn(message: string): void {
    this.context.log?.('WARN', message);
  }

  /** Starts a query, and gives the function that fetches its next chunk. */
  async stream(statement: Sql): Promise<NextChunk> {
    const text = await this.admit(statement);
    const result = await this.interruptibly(async () => {
      const select = (this.pooled.select ??= await this.pooled.raw.prepare('FROM query($1)'));
      select.bindVarchar(1, text);
      const started = await select.stream();
      this.isStreaming = true;
      select.clearBindings();
      this.onClose(() => this.endStream(started));
      return started;
    });
    const fetch = async () => {
      const chunk = await this.interruptibly(() => result.fetchChunk());
      this.isStreaming = !!chunk && chunk.rowCount > 0;
      return chunk && this.isStreaming ? chunk : undefined;
    };
    let following: Promise<DuckDBDataChunk | undefined> | undefined;
    return async () => {
      const chunk = await (following ?? fetch());
      // The engine fetches one while the caller copies another. A failure waits for the next call.
      following = chunk ? fetch() : Promise.resolve(undefined);
      following.catch(() => undefined);
      return chunk;
    };
  }

  /** As `stream`, but it runs the query to its end first. */
  async chunks(statement: Sql): Promise<NextChunk> {
    const began = performance.now();
    const result = await this.run(statement);
    // Taking a chunk copies it. What was made in a moment is small enough to copy on this thread.
    const isSmall = performance.now() - began < QUICK_MS;
    const { chunkCount } = result;
    let taken = 0;
    return async () => {
      this.throwIfAborted();
      if (taken++ >= chunkCount) return void result.closeSync();
      return isSmall
        ? result.getChunk(taken - 1)
        : ((await this.interruptibly(() => result.fetchChunk())) ?? undefined);
    };
  }

  /** Runs any statement to its end. The result lasts until the connection closes. */
  async run(statement: Sql): Promise<DuckDBMaterializedResult> {
    const text = await this.admit(statement);
    return this.interruptibly(async () => {
      const result = await this.pooled.raw.run(text);
      this.onClose(() => result.closeSync());
      return result;
    });
  }

  async rows(statement: Sql): Promise<JS[][]> {
    const [next, rows]: [NextChunk, JS[][]] = [await this.chunks(statement), []];
    for (let chunk; (chunk = await next());) rows.push(...chunk.convertRows(JSDuckDBValueConverter));
    return rows;
  }

  /** Gives the engine a JavaScript function, unless it has it already. */
  provide(name: string, create: () => DuckDBScalarFunction): void {
    if (!this.registered.has(name)) this.pooled.raw.registerScalarFunction(create());
    this.registered.add(name);
  }

  /** Changes a setting of the engine's for the rest of this statement. */
  async set(assignment: Sql): Promise<void> {
    this.isReusable = false;
    await this.run(sql`SET SESSION ${assignment}`);
  }

  /** Offers a gauge for a plan that reads this many bytes. Decoding them comes first, then the engine's own work. */
  reportProgress(planBytes: number): void {
    this.context.watchProgress?.(() => {
      const decoded = DECODING_SHARE * Math.min(this.decodedBytes / (planBytes || 1), 1);
      const percentage = this.closed || !this.isMeasured ? 0 : Math.max(this.pooled.raw.progress.percentage, 0);
      return decoded + ((1 - decoded) * percentage) / 100;
    });
  }

  /** From here on the engine works on the plan itself, and no longer looks at its files. */
  measureProgress(): void {
    this.isMeasured = true;
  }

  /** Runs one engine call, and interrupts it when the statement is cancelled. */
  async interruptibly<T>(work: () => Promise<T>): Promise<T> {
    this.throwIfAborted();
    // An interrupt that arrives before the query starts is lost, so it is repeated.
    const timer = setInterval(() => this.isStopped && this.interrupt(), INTERRUPT_EVERY_MS);
    try {
      const running = work();
      this.pending = running.catch(() => undefined);
      return await running;
    } catch (error) {
      this.isReusable = false;
      this.throwIfAborted();
      throw TOO_DEEP.test(messageOf(error)) ? nestedTooDeeply() : engineError(error, this.locations);
    } finally {
      clearInterval(timer);
    }
  }

  /** A path for a file that is removed when the connection closes. */
  scratchFile(): string {
    const file = path.join(this.scratchDirectory, randomUUID());
    this.onClose(() => rm(file, { force: true }));
    return file;
  }

  /** Cleanups run in reverse order, once the engine has stopped working for this connection. */
  onClose(cleanup: () => Promise<void> | void): void {
    this.cleanups.unshift(cleanup);
  }

  close(): Promise<void> {
    this.closing?.controller.abort(CLOSED);
    return (this.closed ??= this.pending.then(async () => {
      const failures: unknown[] = [];
      for (const cleanup of this.cleanups)
        await Promise.resolve()
          .then(cleanup)
          .catch((error: unknown) => failures.push(error));
      this.hostScope?.close();
      this.giveBack(this.isReusable);
      if (failures.length > 0) throw failures[0];
    }));
  }

  /**
   * A stream's tasks run on between calls. Closing it would wait for them on this thread, which they may need for a
   * host function; a fetch that fails ends them on another.
   */
  private async endStream(result: DuckDBResult): Promise<void> {
    while (this.isStreaming) {
      this.interrupt();
      const chunk = await result.fetchChunk().catch(() => null);
      this.isStreaming = !!chunk?.rowCount;
    }
    result.closeSync();
  }

  private get isStopped(): boolean {
    return this.closed !== undefined || this.context.signal.aborted;
  }

  private interrupt(): void {
    this.isReusable = false;
    this.pooled.raw.interrupt();
  }

  /** The text of a statement that the engine can plan, once it has the functions that the statement calls. */
  private async admit(statement: Sql): Promise<string> {
    checkSqlSize(statement);
    checkLambdaDepth(statement);
    for (const host of statement.traits.hosts) {
      const hostCalls = await this.hostCalls();
      this.throwIfAborted();
      (this.hostScope ??= hostCalls.open(this.pooled.raw, this.signal)).add(host);
    }
    return statement.text;
  }
}

export async function connected<T>(
  connect: () => Promise<Connection>,
  work: (connection: Connection) => Promise<T>,
): Promise<T> {
  const connection = await connect();
  try {
    return await work(connection);
  } finally {
    await connection.close();
  }
}
