// What passes between the main thread and the thread of a large statement.
import type { Statement } from '../../compiler/syntax/statements.js';
import { HiveError, systemCodeOf } from '../../core/errors.js';
import type { Copier } from '../../core/runtime/bridge/bridge.js';
import { Settings } from '../../core/settings/settings.js';
import { ConflictError } from '../../spi/row-changes.js';
import type { Command, StatementContext } from '../command.js';
import type { StatementSource } from '../compile.js';
import type { ActivityReport } from '../execution/activity.js';
import type { SessionCopy } from '../session-state.js';

/** The parts of its context that a thread makes for itself. */
type Own = 'session' | 'engine' | 'activity' | 'watchProgress' | 'workload';

export interface Assignment {
  readonly source: StatementSource;
  readonly context: Omit<StatementContext, Own>;
  readonly copy: SessionCopy;
  /** For its engine. */
  readonly scratchDirectory: string;
  /** Tells how far the statement is and how many bytes its engine takes. Gives the bytes that the other engines take. */
  readonly report: (activity: ActivityReport, engineBytes: number) => Promise<number>;
}

/** A statement that has no query to plan is only parsed. */
export type Compiled = Command | { readonly statement: Statement };

export interface Guest {
  readonly compile: (assignment: Assignment) => Promise<Compiled>;
  /** Call once, when nothing runs any more. */
  readonly close: () => Promise<void>;
}

type Packed =
  | { readonly changed: ReadonlyMap<string, string> }
  | (Pick<HiveError, 'message' | 'sqlState' | 'code'> & { readonly isConflict: boolean })
  | { readonly error: Error; readonly systemCode: unknown };

function pack(value: object): Packed | undefined {
  if (value instanceof Settings) return { changed: value.changed };
  if (value instanceof HiveError)
    return {
      message: value.message,
      sqlState: value.sqlState,
      code: value.code,
      isConflict: value instanceof ConflictError,
    };
  if (!(value instanceof Error)) return undefined;
  // Its cause may be anything.
  const error = Object.assign(value instanceof RangeError ? new RangeError(value.message) : new Error(value.message), {
    stack: value.stack,
  });
  return { error, systemCode: systemCodeOf(value) };
}

function unpack(packed: Packed): object {
  if ('changed' in packed) return new Settings(packed.changed);
  if ('error' in packed) return Object.assign(packed.error, { code: packed.systemCode });
  const error = new HiveError(packed.message, packed.sqlState, packed.code);
  return packed.isConflict ? new ConflictError(error) : error;
}

export const COPIER: Copier = { pack, unpack };
