// What a command gets and what it gives back.
import type { CatalogService } from '../catalog/catalog-service.js';
import type { Workload } from '../compiler/workload.js';
import { streamOfRows, type BatchStream } from '../core/data/column-batch.js';
import { STRING, type Field } from '../core/data/types.js';
import type { Value } from '../core/data/values.js';
import type { FileStore } from '../fs/file-store.js';
import type { PathGuard } from '../fs/path-guard.js';
import type { QueryEnvironment } from '../functions/definition.js';
import type { ExecutionContext, ExecutionEngine } from '../spi/engine.js';
import type { PlanRunner } from '../spi/row-changes.js';
import type { HandlerRegistry } from '../storage/registry.js';
import type { Activity } from './execution/activity.js';
import type { SessionState } from './session-state.js';
import type { StatementThreads } from './threads/statement-threads.js';

/** The parts of the server that statements work with. */
export interface Services {
  /** For a statement it is the user's. Otherwise it is one that changes nothing. */
  readonly catalog: CatalogService;
  /** To learn what a format can do. Its tables are reached through the catalog. */
  readonly handlers: HandlerRegistry;
  readonly engine: ExecutionEngine;
  readonly threads: StatementThreads;
  readonly guard: PathGuard;
  readonly fileStore: FileStore;
  /** The warehouse's location. */
  readonly warehouse: string;
}

export type PlanBuilder = Pick<PlanRunner, 'call' | 'cast' | 'newColumn'>;

export interface StatementContext extends Services, QueryEnvironment, ExecutionContext {
  readonly session: SessionState;
  readonly workload: Workload;
  /** For handlers, which call it and so need it on their own thread. Its columns follow the one with this id. */
  readonly planBuilder: (lastColumnId?: number) => PlanBuilder;
  /** Adds a line to the operation log, which Beeline shows. */
  readonly log: (level: 'INFO' | 'WARN', message: string) => void;
  /** Throws if the statement was cancelled. From here on it cannot be, so a client is never told of a false rollback. */
  readonly beginCommit: () => void;
  /** Each plan that is prepared is a step of it. A statement that runs several announces them, for the progress bar. */
  readonly activity: Activity;
  /** Cancels the other statements with this query id or tag, as far as the user may; returns how many. */
  readonly cancelQuery: (idOrTag: string) => number;
}

export interface Outcome {
  readonly rows?: BatchStream;
  readonly modifiedRows?: number | undefined;
}

/** A compiled statement. Compiling changes nothing, and reports what it can of what is wrong. */
export interface Command {
  /** Absent when the statement gives no result set. */
  readonly columns?: readonly Field[] | undefined;
  /** Finishes before the client gets its reply, and never queues: it only touches the session or the catalog. */
  readonly immediate?: boolean;
  /** Likely to end at once, so it need not wait behind other statements. */
  readonly isLight?: boolean;
  run(): Promise<Outcome>;
  /** The lines of EXPLAIN. With `analyze` it does the reading, but changes nothing. */
  explain?(analyze: boolean): Promise<string[]>;
}

export type Compiler<Statement> = (statement: Statement, context: StatementContext) => Command | Promise<Command>;

export type Compilers<Statement extends { kind: string }> = {
  readonly [Kind in Statement['kind']]: Compiler<Extract<Statement, { kind: Kind }>>;
};

export type Row = readonly Value[];

/** A command with no result set. */
export const action = (work: () => Promise<void> | void): Command => ({
  async run() {
    await work();
    return {};
  },
});

/** A command that makes its own rows. A bare name is a string column. */
export function listing(
  columns: readonly (string | Field)[],
  rows: () => Promise<readonly Row[]> | readonly Row[],
): Command {
  const fields = columns.map((column) => (typeof column === 'string' ? { name: column, type: STRING } : column));
  const types = fields.map(({ type }) => type);
  return { columns: fields, run: async () => ({ rows: streamOfRows(types, await rows()) }) };
}

export const oneColumn = (lines: readonly string[]): Row[] => lines.map((line) => [line]);

/** Hive's `tez` stands for the embedded engine. */
export const onThisMachine = (context: StatementContext): StatementContext => ({
  ...context,
  settings: context.settings.with('hive.execution.engine', 'tez'),
});
