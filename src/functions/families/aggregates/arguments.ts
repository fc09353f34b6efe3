// What the aggregates share about their arguments.
import * as types from '../../../core/data/types.js';
import { DOUBLE } from '../../../core/data/types.js';
import type { Expr } from '../../../spi/expr.js';
import {
  asArguments,
  type AggregateContext,
  type AggregateFunction,
  type Arguments,
  type CallSite,
} from '../../definition.js';
import { floorDiv, floorMod, microsOf, nanosOf } from '../../duckdb/timestamps.js';
import type { Matcher } from '../../parameters.js';
import * as spark from '../../spark/index.js';
import { share, sql, typed, type Operand, type Sql } from '../../sql.js';

/** A number as a double, or a timestamp as it is, for `inSeconds` to convert. */
export const measurement: Matcher = {
  expects: 'a number',
  match: (type) =>
    type.kind === 'timestamp' ? type : types.isNumeric(type) || type.kind === 'void' ? DOUBLE : undefined,
};

/** Like `measurement`, but integers, decimals and text stay as they are. */
export const summable: Matcher = {
  ...measurement,
  match: (type) =>
    types.isInteger(type) || type.kind === 'decimal' || types.isText(type) ? type : measurement.match(type),
};

function secondsOf(time: Operand): Operand {
  const micros = sql`epoch_us(${microsOf(time)})`;
  const fraction = sql`(${floorMod(micros, 1e6)} * 1000 + ${nanosOf(time)}) / 1e9`;
  return typed(sql`(${floorDiv(micros, 1e6)} + ${fraction})`, DOUBLE);
}

/** Hands a function its timestamps as seconds since 1970. Unlike CAST, an aggregate takes them to be in UTC. */
export const inSeconds = (definition: AggregateFunction): AggregateFunction => ({
  ...definition,
  duckdb: (args, context) =>
    definition.duckdb(
      asArguments(args.map((each) => (each.type.kind === 'timestamp' ? secondsOf(each) : each))),
      context,
    ),
});

/** The same for Spark, and text as the number that it spells. */
export function sparkNumber(value: Operand, { settings }: AggregateContext): Sql {
  if (types.isText(value.type)) return spark.lowerCast(value, DOUBLE, settings);
  return value.type.kind === 'timestamp' ? spark.epochSeconds(value) : value;
}

/** The value of an argument that must be a constant integer. */
export function constantCount(argument: Expr, meaning: string, least: number, site: CallSite): number {
  const count = argument.kind === 'literal' && argument.value !== null ? Number(argument.value) : NaN;
  return count >= least ? count : site.fail(`${meaning} must be a constant of at least ${least}`, argument);
}

/** An argument that is meant to be the same in every row, for use outside the engine's aggregate. */
export const setting = (argument: Operand, { native }: AggregateContext): Sql =>
  argument.constant === undefined ? native('any_value', argument) : argument;

/** `bind` for several of the engine's aggregates at once, since none may stand inside another's lambda. */
export const bindAll = (results: readonly Sql[], build: (results: Arguments<Sql>) => Sql): Sql =>
  share(
    results.map((result) => typed(result, types.VOID)),
    build,
  );
