import * as types from '../../../core/types.js';
import { BIGINT, DOUBLE, MAX_DECIMAL_PRECISION, type DecimalType } from '../../../core/types.js';
import { aggregateFunction, type AggregateContext } from '../../definition.js';
import { decimalArithmetic, fromUnscaled, unscaledOf, wholeDecimal } from '../../duckdb/decimals.js';
import { wrapTo } from '../../duckdb/integers.js';
import { engineType } from '../../duckdb/types.js';
import { anyType, signature, type Matcher } from '../../parameters.js';
import { bind, join, share, sql, typed, type Operand, type Sql } from '../../sql.js';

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

const SUM_HEADROOM = 10;

const sumType = ({ precision, scale }: DecimalType) =>
  types.decimal(Math.min(precision + SUM_HEADROOM, MAX_DECIMAL_PRECISION), scale);

/** NULL when the sum overflows `type`. */
function decimalSum(value: Operand, type: DecimalType, { native, distinct }: AggregateContext): Sql {
  if (type.precision < MAX_DECIMAL_PRECISION) return sql`TRY_CAST(${native('sum', value)} AS ${engineType(type)})`;
  // The engine fails when its 128-bit sum overflows, so sum the high and low digits apart.
  const unscaled = unscaledOf(value);
  const split = 10n ** 19n;
  const total = distinct
    ? bind(native('list', unscaled), (all) => sql`try(list_sum(${all}))`)
    : bind(native('sum', sql`${unscaled} // ${split}`), (high) =>
        bind(native('sum', sql`${unscaled} % ${split}`), (low) => sql`try(${high} * ${split} + ${low})`),
      );
  return fromUnscaled(total, type);
}

const extreme = (name: string, description: string) =>
  aggregateFunction({
    names: [name],
    usage: 'a',
    description,
    takes: [anyType],
    returns: ([value]) => value.type,
    duckdb: ([value], { native }) => native(name, value),
  });

export const aggregates = [
  aggregateFunction({
    names: ['count'],
    usage: '* | a, ...',
    description: 'The number of rows, or of those in which no argument is NULL.',
    takes: signature([], { rest: anyType }),
    returns: BIGINT,
    duckdb(args, { native }) {
      if (args.length < 2) return native('count', args.at(0) ?? sql`*`);
      const isComplete = join(
        args.map((value) => sql`${value} IS NOT NULL`),
        ' AND ',
      );
      return native('count', sql`CASE WHEN ${isComplete} THEN row(${args}) END`);
    },
  }),
  aggregateFunction({
    names: ['sum'],
    usage: 'a',
    description: 'The sum; NULL when there are no values.',
    takes: [summable],
    returns: ([{ type }]) => (type.kind === 'decimal' ? sumType(type) : types.isInteger(type) ? BIGINT : DOUBLE),
    duckdb([value], context) {
      const { returns, native } = context;
      if (returns.kind === 'decimal') return decimalSum(value, returns, context);
      return returns.kind === 'bigint' ? wrapTo(native('sum', value), 'bigint') : native('sum', value);
    },
  }),
  aggregateFunction({
    names: ['avg'],
    usage: 'a',
    description: 'The mean; of decimals, a decimal with four more digits of scale.',
    takes: [summable],
    returns([{ type }]) {
      if (type.kind !== 'decimal') return DOUBLE;
      const whole = type.precision - type.scale;
      const scale = Math.min(type.scale + 4, MAX_DECIMAL_PRECISION - whole);
      return types.decimal(whole + scale, scale);
    },
    duckdb([value], context) {
      const { returns, native } = context;
      if (returns.kind !== 'decimal' || value.type.kind !== 'decimal') return native('avg', value);
      const sum = typed(decimalSum(value, sumType(value.type), context), sumType(value.type));
      return share([sum, wholeDecimal(native('count', value))], ([total, count]) =>
        decimalArithmetic('/', total, count, returns),
      );
    },
  }),
  extreme('min', 'The least value.'),
  extreme('max', 'The greatest value.'),
];
