// What a registry entry is. A function is declared once, and lowered per engine.
import type { Position } from '../core/errors.js';
import type { Settings } from '../core/settings/settings.js';
import type { Field, HiveType } from '../core/data/types.js';
import type { Expr } from '../spi/expr.js';
import type { Parameters } from './parameters.js';
import type { Operand, Sql } from './sql.js';

/** What a statement knows about its session. */
export interface QueryEnvironment {
  readonly settings: Settings;
  readonly database: string;
  readonly user: string;
  /** Milliseconds since 1970; one value for the whole statement. */
  readonly startedAt: number;
  /** The local path of a location; throws unless statements may read it. */
  readonly readablePath: (location: string) => string;
}

export interface CallSite extends QueryEnvironment {
  /** The name as written, in lower case. */
  readonly name: string;
  readonly position: Position | undefined;
  /** Resolves a call to another scalar function. */
  readonly call: (name: string, ...args: Expr[]) => Expr;
  /** Converts as CAST does; `expr` itself when it has the type already. */
  readonly cast: (expr: Expr, type: HiveType) => Expr;
  /** Such an argument must not be repeated. */
  readonly isVolatile: (expr: Expr) => boolean;
  /** Rejects the call. Naming the argument makes it Hive's "Argument type mismatch". */
  readonly fail: (reason: string, argument?: Expr) => never;
}

/** The arguments of a call. Those that the parameters require can be destructured with no check. */
export type Arguments<T> = readonly [T, T, T, T, T, T, ...T[]];

export interface LoweringContext {
  readonly returns: HiveType;
  readonly settings: Settings;
}

/** Values that are not NULL, in sorted order. */
export interface Ranked {
  readonly count: Sql;
  /** Positions count from 0. */
  readonly at: (position: Sql) => Sql;
}

/**
 * A running result. `resultsOf` gets a whole partition's values, and gives a list with the result after each.
 * `width` is about how many numbers a result has.
 */
export type Accumulate = (value: Sql, width: number, resultsOf: (values: Sql) => Sql) => Sql;

export interface AggregateContext extends LoweringContext {
  readonly distinct: boolean;
  readonly ignoreNulls: boolean;
  /** A list of the values that are not NULL, as they came; NULL when there are none. Of distinct ones, the first of each. */
  readonly gather: (value: Sql, options?: { readonly distinct?: boolean }) => Sql;
  /** Present where it is cheaper than to sort what `gather` gives. */
  readonly rank?: ((value: Sql, descending: boolean) => Ranked) | undefined;
  /** Present where a frame starts with its partition. */
  readonly accumulate?: Accumulate | undefined;
  /**
   * One of the engine's own aggregate or window functions, with the call's DISTINCT and OVER clauses added.
   * A lowering may combine several.
   */
  readonly native: (name: string, ...args: Sql[]) => Sql;
}

export interface TableContext {
  readonly settings: Settings;
  readonly columns: readonly HiveType[];
}

export const afterFirst = (position: number): boolean => position > 0;

interface Entry {
  /** The first is the one that plans use. */
  readonly names: readonly [string, ...string[]];
  /** The parameters as the reference shows them, such as `str, pos[, len]`. */
  readonly usage: string;
  readonly description: string;
  /** Used by the compiler or a storage handler, and unknown to users. */
  readonly internal?: boolean;
  /** Checks the arguments and converts each to the type that its parameter picks. */
  readonly takes: Parameters;
  /** The positions, from 0, whose value decides the result's type or the plan. A constant there is computed first. */
  readonly isConstantAt?: (position: number) => boolean;
  /** For a text function: it takes a string's bytes as they are. The others get U+FFFD for bytes that are not UTF-8. */
  readonly readsBytes?: boolean;
  /** Replaces the converted arguments by the ones that the lowerings get. */
  readonly rewrite?: (args: readonly Expr[]) => readonly Expr[];
}

interface Typed<Context> extends Entry {
  readonly returns: HiveType | ((args: Arguments<Expr>, site: CallSite) => HiveType);
  /** Must give exactly the engine type of `returns`. */
  readonly duckdb: (args: Arguments<Operand>, context: Context) => Sql;
  /** The same for Spark, which refuses the call if this is absent or gives undefined. */
  readonly spark?: (args: Arguments<Operand>, context: Context) => Sql | undefined;
}

export interface ScalarFunction extends Typed<LoweringContext> {
  readonly kind: 'scalar';
  /** May differ between two calls with equal arguments, or fail on purpose; never folded, moved or repeated. */
  readonly volatile?: boolean;
}

/** A scalar function that is another expression in disguise, so that every engine has it for free. */
export interface DerivedFunction extends Entry {
  readonly kind: 'derived';
  readonly expand: (args: Arguments<Expr>, site: CallSite) => Expr;
}

/** An aggregate also works with OVER; a window function works only with it. */
export interface AggregateFunction extends Typed<AggregateContext> {
  readonly kind: 'aggregate' | 'window';
  /** Unlike most aggregates, it heeds the rows in which all its arguments are NULL. */
  readonly countsNulls?: boolean;
  /** Its result depends on the order of the rows, so it is given the one that a subquery put them in. */
  readonly followsInputOrder?: boolean;
  /**
   * The internal aggregate that stands in when the call has a WITHIN GROUP clause. After the call's own arguments it
   * takes three per sort key: the key, and whether it is descending and has NULL first, as constants.
   */
  readonly withinGroup?: AggregateFunction;
}

export interface TableFunction extends Entry {
  readonly kind: 'table';
  readonly columns: (args: Arguments<Expr>, site: CallSite) => readonly Field[];
  /** The rows made of one input row, as a list of what `tableRow` gives. */
  readonly duckdb: (args: Arguments<Operand>, context: TableContext) => Sql;
  /** The same for Spark, as structs whose fields may have any names. */
  readonly spark?: (args: Arguments<Operand>, context: TableContext) => Sql | undefined;
}

export type FunctionDefinition = ScalarFunction | DerivedFunction | AggregateFunction | TableFunction;

/** Functions under the headings that the reference gives them. */
export type Families = Readonly<Record<string, readonly FunctionDefinition[]>>;

type Spec<T> = Omit<T, 'kind'>;

export const scalarFunction = (spec: Spec<ScalarFunction>): ScalarFunction => ({ kind: 'scalar', ...spec });
export const derivedFunction = (spec: Spec<DerivedFunction>): DerivedFunction => ({ kind: 'derived', ...spec });
export const tableFunction = (spec: Spec<TableFunction>): TableFunction => ({ kind: 'table', ...spec });
export const windowFunction = (spec: Spec<AggregateFunction>): AggregateFunction => ({ kind: 'window', ...spec });
export const aggregateFunction = (spec: Spec<AggregateFunction>): AggregateFunction => ({ kind: 'aggregate', ...spec });

type Lowering<Context> = Typed<Context>['duckdb'];

/** One lowering for both engines, where they spell a function alike and mean the same by it. */
export const portable = <Context>(lowering: Lowering<Context>): Record<'duckdb' | 'spark', Lowering<Context>> => ({
  duckdb: lowering,
  spark: lowering,
});

/** For a list whose length the function's parameters have checked. */
export const asArguments = <T>(args: readonly T[]): Arguments<T> => args as Arguments<T>;
