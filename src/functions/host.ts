// Functions that the engine lacks, written in JavaScript. `engine/duckdb/host-calls` evaluates them.
import { keyword, sql, Sql, text } from './sql.js';

/** A value's bytes within those of its column. It costs less to make than a Uint8Array. */
export interface ByteRange {
  readonly view: DataView;
  readonly start: number;
  readonly end: number;
}

/** The bytes of a column's results so far. `reserve` gives the buffer, with room for that many more after `length`. */
export interface ByteOutput {
  length: number;
  reserve(count: number): Buffer;
  copy(source: DataView, from: number, length: number): void;
}

interface Results {
  text: string;
  integer: number;
  bigint: bigint;
  double: number;
  boolean: boolean;
  binary: Uint8Array;
}

interface Arguments extends Results {
  /** A string's bytes as a file has them, those that are not UTF-8 too. */
  textBytes: ByteRange;
  binaryBytes: ByteRange;
}

export type ResultType = keyof Results;
export type ArgumentType = keyof Arguments;
export type HostResult = Results[ResultType] | null;
export type HostArgument = Arguments[ArgumentType];

/** Not called when an argument is NULL; the result is NULL then. Throwing fails the statement. */
type Run<Takes extends readonly ArgumentType[], Result> = (
  ...args: { -readonly [I in keyof Takes]: Arguments[Takes[I]] }
) => Result;

export type HostDefinition<Takes extends readonly ArgumentType[], Returns extends ResultType> = {
  readonly name: string;
  readonly takes: Takes;
  readonly returns: Returns;
} & (
  | {
      /** Any thread may run it, so it can keep nothing but caches. */
      readonly run: Run<Takes, Results[Returns] | null>;
      /**
       * For one whose time can outgrow its input, and which then needs a thread that can be stopped: the bytes that a
       * row's arguments may have and still be sure to be quick. It gets the arguments that are the same in all rows.
       */
      readonly quickUpTo?: (...constants: { -readonly [I in keyof Takes]: Arguments[Takes[I]] | undefined }) => number;
    }
  | {
      /** Makes a statement's own function, for one that keeps state. The main thread gives it every row, so it must be quick. */
      readonly start: () => Run<Takes, Results[Returns] | null>;
    }
  | {
      /**
       * Makes a batch's function, which appends each result's bytes, or appends none and gives NULL: making a string can
       * cost more than the work.
       */
      readonly write: (output: ByteOutput) => Run<Takes, null | void>;
      readonly returns: 'text' | 'binary';
    }
);

export type HostFunction = HostDefinition<readonly ArgumentType[], ResultType>;

export type HostCall<Takes extends readonly ArgumentType[]> = (...args: { readonly [I in keyof Takes]: Sql }) => Sql;

export const HOST_ENGINE_TYPES = {
  text: 'VARCHAR',
  integer: 'INTEGER',
  bigint: 'BIGINT',
  double: 'DOUBLE',
  boolean: 'BOOLEAN',
  binary: 'BLOB',
  textBytes: 'VARCHAR',
  binaryBytes: 'BLOB',
} as const satisfies Record<ArgumentType, string>;

/** The engine's names for the steps of a call. */
export const HOST_STEPS = {
  submit: (type: ResultType) => `skep_submit_${type}`,
  result: (type: ResultType) => `skep_${type}_result`,
};

export const NEVER_QUICK = (): number => 0;

const defined = new Map<string, HostFunction>();

/** Of the modules that this thread has loaded. */
export const hostFunctionNamed = (name: string): HostFunction | undefined => defined.get(name);

/**
 * Defines a function when its module loads, and gives the way to call it from SQL. It costs more than the engine's own
 * expressions, so it is the last resort.
 */
export function hostFunction<const Takes extends readonly ArgumentType[], Returns extends ResultType>(
  definition: HostDefinition<Takes, Returns>,
): HostCall<Takes> {
  const { name, takes, returns } = definition;
  if (defined.has(name)) throw new Error(`The host function ${name} is defined twice`);
  // The engine gives each argument the type that `takes` names.
  const host = definition as unknown as HostFunction;
  defined.set(name, host);
  // Impure, so that an enclosing `try` cannot swallow its errors.
  const result = new Sql(HOST_STEPS.result(returns), { impure: true, hosts: [host] });
  return (...args) => {
    const typed = takes.map((type, i) => sql`CAST(${args[i] ?? sql`NULL`} AS ${keyword(HOST_ENGINE_TYPES[type])})`);
    const submit = keyword(HOST_STEPS.submit(returns));
    return sql`${result}(${submit}(current_connection_id(), ${text(name)}, ${typed}))`;
  };
}
