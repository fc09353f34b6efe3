import { powerOfTen } from '../../../core/data/decimals.js';
import * as types from '../../../core/data/types.js';
import { BIGINT, DOUBLE, MAX_DECIMAL_PRECISION, type DecimalType, type HiveType } from '../../../core/data/types.js';
import { aggregateFunction, portable, type AggregateContext } from '../../definition.js';
import { lowerCast } from '../../duckdb/cast.js';
import { decimalArithmetic, fromUnscaled, unscaledOf, decimalCount } from '../../duckdb/decimals.js';
import { wrapTo } from '../../duckdb/integers.js';
import { engineType, literalOperand, nativeCast } from '../../duckdb/types.js';
import { anyType, signature } from '../../parameters.js';
import * as spark from '../../spark/index.js';
import { bind, join, mapList, share, sql, text, typed, type Operand, type Sql } from '../../sql.js';
import { transform } from '../collections/lists.js';
import { nullsFirstKey } from '../collections/ordering.js';
import { bindAll, inSeconds, sparkNumber, summable } from './arguments.js';

const SUM_HEADROOM = 10;

const sumType = ({ precision, scale }: DecimalType) =>
  types.decimal(Math.min(precision + SUM_HEADROOM, MAX_DECIMAL_PRECISION), scale);

/** Values of up to this many digits cannot overflow the engine's sum, which fails where Hive gives NULL. */
const SAFE_DIGITS = MAX_DECIMAL_PRECISION - SUM_HEADROOM;

/** NULL when the sum overflows its type. */
function decimalSum(value: Operand, from: DecimalType, type: DecimalType, context: AggregateContext): Sql {
  const { native, gather, distinct } = context;
  if (from.precision <= SAFE_DIGITS) return sql`TRY_CAST(${native('sum', value)} AS ${engineType(type)})`;
  // Only the rare values that are too large take the slow way, as 128-bit integers.
  const limit = literalOperand(powerOfTen(SAFE_DIGITS), from);
  const safeSum = native('sum', sql`CASE WHEN abs(${value}) <= ${limit} THEN ${value} END`);
  const large = sql`CASE WHEN abs(${value}) > ${limit} THEN ${unscaledOf(value)} END`;
  // They are summed as two halves, so that no order of the rows overflows on the way to a total that fits.
  const split = 10n ** 19n;
  const halves = [(digits: Sql) => sql`${digits} // ${split}`, (digits: Sql) => sql`${digits} % ${split}`];
  const sums = halves.map((half) =>
    distinct ? bind(gather(large), (all) => sql`list_sum(${transform(all, half)})`) : native('sum', half(large)),
  );
  return bindAll([safeSum, ...sums], ([safe, high, low]) => {
    const digits = sql`try(${high} * ${split} + ${low} + coalesce(${unscaledOf(typed(safe, type))}, 0))`;
    return sql`CASE WHEN ${high} IS NULL THEN ${safe} ELSE ${fromUnscaled(digits, type)} END`;
  });
}

/** Text that is no number is left out. DISTINCT compares the texts, so '2' and '2.0' both count. */
function ofNumbersIn(name: 'sum' | 'avg', value: Operand, context: AggregateContext): Sql {
  const { native, gather, distinct, settings } = context;
  const number = (each: Operand) => lowerCast(each, DOUBLE, settings);
  if (!distinct) return native(name, number(value));
  return sql`list_aggregate(${mapList(gather(value), value.type, number)}, ${text(name)})`;
}

/** The numbers that the distinct texts spell, as their sum and their count. */
function sparkDistinctNumbers(value: Operand, context: AggregateContext): [sum: Sql, count: Sql] {
  const texts = context.native('collect_set', value);
  const numbers = sql`array_compact(${spark.mapList(texts, value.type, (each) => sparkNumber(each, context))})`;
  return [sql`aggregate(${numbers}, 0D, (total, next) -> total + next)`, sql`size(${numbers})`];
}

function sparkSum(value: Operand, context: AggregateContext): Sql {
  const { native, distinct } = context;
  if (!types.isText(value.type)) return native('sum', sparkNumber(value, context));
  const total = distinct ? sparkDistinctNumbers(value, context)[0] : native('sum', sparkNumber(value, context));
  return sql`CASE WHEN ${native('count', value)} > 0 THEN coalesce(${total}, 0) END`;
}

const sum = inSeconds(
  aggregateFunction({
    names: ['sum'],
    usage: 'a',
    description: 'The sum; NULL when there are no values.',
    takes: [summable],
    returns: ([{ type }]) => (type.kind === 'decimal' ? sumType(type) : types.isInteger(type) ? BIGINT : DOUBLE),
    duckdb([value], context) {
      const { returns, native } = context;
      if (value.type.kind === 'decimal' && returns.kind === 'decimal')
        return decimalSum(value, value.type, returns, context);
      if (types.isText(value.type)) {
        return sql`CASE WHEN ${native('count', value)} > 0 THEN coalesce(${ofNumbersIn('sum', value, context)}, 0) END`;
      }
      return returns.kind === 'bigint' ? wrapTo(native('sum', value), 'bigint') : native('sum', value);
    },
    spark: ([value], context) => sparkSum(value, context),
  }),
);

export function meanType(type: HiveType): HiveType {
  if (type.kind !== 'decimal') return DOUBLE;
  const whole = type.precision - type.scale;
  const scale = Math.min(type.scale + 4, MAX_DECIMAL_PRECISION - whole);
  return types.decimal(whole + scale, scale);
}

export function mean(value: Operand, context: AggregateContext): Sql {
  const { returns, native } = context;
  if (types.isText(value.type)) return ofNumbersIn('avg', value, context);
  if (returns.kind !== 'decimal' || value.type.kind !== 'decimal') return native('avg', value);
  const total = typed(decimalSum(value, value.type, sumType(value.type), context), sumType(value.type));
  return share([total, decimalCount(native('count', value))], ([dividend, count]) =>
    decimalArithmetic('/', dividend, count, returns),
  );
}

export function sparkMean(value: Operand, context: AggregateContext): Sql {
  const { returns, native, distinct } = context;
  if (value.type.kind === 'decimal' && returns.kind === 'decimal')
    return spark.decimalMean(value, value.type, returns, native);
  if (distinct && types.isText(value.type)) return join(sparkDistinctNumbers(value, context), ' / ');
  return native('avg', sparkNumber(value, context));
}

const isComplete = (args: readonly Sql[]) =>
  join(
    args.map((value) => sql`${value} IS NOT NULL`),
    ' AND ',
  );

export const aggregates = [
  aggregateFunction({
    names: ['count'],
    usage: '* | a, ...',
    description: 'The number of rows, or of those in which no argument is NULL.',
    takes: signature([], { rest: anyType }),
    returns: BIGINT,
    duckdb(args, { native }) {
      if (args.length < 2) return native('count', args.at(0) ?? sql`*`);
      return native('count', sql`CASE WHEN ${isComplete(args)} THEN row(${args}) END`);
    },
    spark(args, { native }) {
      if (args.length < 2) return native('count', args.at(0) ?? sql`1`);
      return native('count', sql`CASE WHEN ${isComplete(args)} THEN struct(${args}) END`);
    },
  }),
  aggregateFunction({
    names: ['approx_distinct'],
    usage: 'a',
    description: 'The number of distinct values that are not NULL. Hive estimates it; Skep counts.',
    takes: [anyType],
    returns: BIGINT,
    ...portable<AggregateContext>(([value], { native, distinct }) =>
      native('count', distinct ? value : sql`DISTINCT ${value}`),
    ),
  }),
  sum,
  aggregateFunction({
    ...sum,
    names: ['$sum0'],
    description: 'The sum; 0 when there are no values.',
    duckdb: (args, context) => sql`CASE WHEN ${context.native('count', args[0])} = 0
      THEN ${nativeCast(sql`0`, context.returns)} ELSE ${sum.duckdb(args, context)} END`,
    spark: ([value], context) => sql`CASE WHEN ${context.native('count', value)} = 0
      THEN ${spark.nativeCast(sql`0`, context.returns)} ELSE ${sparkSum(value, context)} END`,
  }),
  inSeconds(
    aggregateFunction({
      names: ['avg'],
      usage: 'a',
      description: 'The mean; of decimals, a decimal with four more digits of scale.',
      takes: [summable],
      returns: ([{ type }]) => meanType(type),
      duckdb: ([value], context) => mean(value, context),
      spark: ([value], context) => sparkMean(value, context),
    }),
  ),
  aggregateFunction({
    names: ['min'],
    usage: 'a',
    description: 'The least value. Inside an array or a struct, NULL counts as greatest.',
    takes: [anyType],
    returns: ([value]) => value.type,
    duckdb: ([value], { native }) => native('min', value),
    spark: ([value], { native }) =>
      spark.ordersAlike(value.type) ? native('min', value) : native('min_by', value, spark.sortKeyOf(value)),
  }),
  aggregateFunction({
    names: ['max'],
    usage: 'a',
    description: 'The greatest value. Inside an array or a struct, NULL counts as least.',
    takes: [anyType],
    returns: ([value]) => value.type,
    duckdb: ([value], { native }) =>
      types.isPrimitive(value.type) ? native('max', value) : native('arg_max', value, nullsFirstKey(value)),
    spark: ([value], { native }) => native('max', value),
  }),
];
