// What the aggregates share about their arguments.
import * as types from '../../../core/types.js';
import { DOUBLE } from '../../../core/types.js';
import type { Expr } from '../../../spi/expr.js';
import type { AggregateContext, Arguments, CallSite } from '../../definition.js';
import { castTo, type Matcher } from '../../parameters.js';
import { share, sql, typed, type Operand, type Sql } from '../../sql.js';

/** Integers and decimals as they are; any other number, text or timestamp as a double. */
export const summable: Matcher = {
  expects: 'a number',
  match(type) {
    if (types.isInteger(type) || type.kind === 'decimal') return type;
    return types.isFloating(type) || types.isText(type) || ['void', 'timestamp'].includes(type.kind)
      ? DOUBLE
      : undefined;
  },
};

export const measurement = castTo(DOUBLE, 'a number', (type) => types.isNumeric(type) || type.kind === 'timestamp');

/** The value of an argument that must be a constant integer. */
export function constantCount(argument: Expr, meaning: string, least: number, site: CallSite): number {
  const count = argument.kind === 'literal' && argument.value !== null ? Number(argument.value) : NaN;
  return count >= least ? count : site.fail(`${meaning} must be a constant of at least ${least}`, argument);
}

/** An argument that is meant to be the same in every row, for use outside the engine's aggregate. */
export const setting = (argument: Operand, { native }: AggregateContext): Sql =>
  argument.constant === undefined ? native('any_value', argument) : argument;

/** The values that are not NULL, as they came; NULL when there are none. */
export const gathered = (value: Sql, { nativeWhere }: AggregateContext): Sql =>
  nativeWhere(sql`${value} IS NOT NULL`, 'list', value);

/** Like `gathered`, but sorted. */
export const gatheredInOrder = (value: Sql, { nativeWhere }: AggregateContext, direction = sql`ASC`): Sql =>
  nativeWhere(sql`${value} IS NOT NULL`, 'list', sql`${value} ORDER BY ${value} ${direction}`);

/** `bind` for several of the engine's aggregates at once, since none may stand inside another's lambda. */
export const bindAll = (results: readonly Sql[], build: (results: Arguments<Sql>) => Sql): Sql =>
  share(
    results.map((result) => typed(result, types.VOID)),
    build,
  );
