// Intervals that are computed, and `+` and `-` on dates, timestamps and intervals.
import { NANOS_PER_MICRO } from '../../../core/data/datetime.js';
import { intervalType, isIntervalUnit, UNIT_SIZES } from '../../../core/data/intervals.js';
import { at } from '../../../core/lists.js';
import * as types from '../../../core/data/types.js';
import type { HiveType, TypeKind } from '../../../core/data/types.js';
import type { Expr } from '../../../spi/expr.js';
import { scalarFunction, type LoweringContext, type ScalarFunction } from '../../definition.js';
import { lowerCast } from '../../duckdb/cast.js';
import { unscaledOf } from '../../duckdb/decimals.js';
import { wrapTo } from '../../duckdb/integers.js';
import { epochNanos, fromEpochNanos, makeTimestamp, microsOf, nanosOf } from '../../duckdb/timestamps.js';
import { nativeCast } from '../../duckdb/types.js';
import { matching } from '../../parameters.js';
import * as spark from '../../spark/index.js';
import { keyword, raise, sql, text, typed, type Operand, type Sql } from '../../sql.js';

const { DATE, INT, INTERVAL_DAY_TIME: DAY_TIME, INTERVAL_YEAR_MONTH: YEAR_MONTH, TIMESTAMP_MICROS } = types;

const constantText = (argument: Expr) => (argument.kind === 'literal' ? String(argument.value) : '');

/** The interval's months or nanoseconds; NULL when the text is no count of the unit. */
function intervalOf(value: Operand, qualifier: string, { returns, settings }: LoweringContext): Sql {
  const spelled = lowerCast(value, types.STRING, settings);
  if (!isIntervalUnit(qualifier)) return lowerCast(spelled, returns, settings);
  const scaled = (count: Sql) => sql`CAST(${count} AS HUGEINT) * ${UNIT_SIZES[qualifier]}`;
  const fitting = (size: Sql) => (returns.kind === 'interval_year_month' ? sql`TRY_CAST(${size} AS INTEGER)` : size);
  if (types.isInteger(value.type)) return fitting(scaled(sql`TRY_CAST(${value} AS INTEGER)`));
  if (qualifier !== 'SECOND') {
    return fitting(scaled(sql`TRY_CAST(regexp_extract(${spelled}, '^[+-]?\d+$') AS INTEGER)`));
  }
  const seconds = lowerCast(spelled, types.decimal(38, 27), settings);
  return sql`(CAST(${unscaledOf(seconds)} AS HUGEINT) // ${10n ** 18n})`;
}

const internalInterval = scalarFunction({
  names: ['internal_interval'],
  usage: 'value, qualifier',
  description: '`INTERVAL (value) qualifier`.',
  internal: true,
  takes: [
    matching(
      'text, an integer or a decimal',
      (type) => types.isText(type) || (types.isNumeric(type) && !types.isFloating(type)),
      INT,
    ),
    types.STRING,
  ],
  returns: ([, qualifier]) => intervalType(constantText(qualifier)),
  duckdb: ([value, { constant }], context) => {
    const problem = sql`'Error parsing interval ''' || ${lowerCast(value, types.STRING, context.settings)}
      || ${text(`' as ${String(constant)}`)}`;
    const interval = intervalOf(value, String(constant), context);
    return nativeCast(
      sql`CASE WHEN ${value} IS NOT NULL THEN coalesce(${interval}, ${raise(problem)}) END`,
      context.returns,
    );
  },
  spark([value, { constant }], { returns }) {
    const unit = String(constant);
    if (!types.isInteger(value.type) || value.type.kind === 'bigint' || !isIntervalUnit(unit)) return undefined;
    return spark.tryCast(sql`CAST(${value} AS DECIMAL(10, 0)) * ${UNIT_SIZES[unit]}`, returns);
  },
});

type Combination = readonly [left: HiveType, right: HiveType, result: HiveType];

const SHIFTS: readonly Combination[] = [
  [DATE, YEAR_MONTH, DATE],
  [DATE, DAY_TIME, TIMESTAMP_MICROS],
  [TIMESTAMP_MICROS, DAY_TIME, TIMESTAMP_MICROS],
  [TIMESTAMP_MICROS, YEAR_MONTH, TIMESTAMP_MICROS],
];
const SUMS_AND_DIFFERENCES: readonly Combination[] = [
  [YEAR_MONTH, YEAR_MONTH, YEAR_MONTH],
  [DAY_TIME, DAY_TIME, DAY_TIME],
  [DATE, INT, DATE],
  ...SHIFTS,
];
const COMBINATIONS: Readonly<Record<'+' | '-', readonly Combination[]>> = {
  '+': [...SUMS_AND_DIFFERENCES, ...SHIFTS.map(([time, interval, result]) => [interval, time, result] as const)],
  '-': [
    ...SUMS_AND_DIFFERENCES,
    ...[DATE, TIMESTAMP_MICROS].flatMap((left) =>
      [DATE, TIMESTAMP_MICROS].map((right) => [left, right, DAY_TIME] as const),
    ),
  ],
};

const SMALL_INTEGERS: readonly TypeKind[] = ['tinyint', 'smallint'];
const fits = ({ kind }: HiveType, wanted: HiveType) =>
  kind === wanted.kind || kind === 'void' || (wanted === INT && SMALL_INTEGERS.includes(kind));

function mayHaveNanos(operand: Expr): boolean {
  if (types.isTimestamp(operand.type)) return operand.type.precision === 'nanos';
  if (operand.type.kind !== 'interval_day_time') return false;
  if (operand.kind === 'literal') return typeof operand.value === 'bigint' && operand.value % NANOS_PER_MICRO !== 0n;
  if (operand.kind !== 'call') return true;
  if (operand.name === 'internal_interval') return constantText(at(operand.args, 1)).endsWith('SECOND');
  return !operand.name.startsWith('datetime_') || operand.args.some(mayHaveNanos);
}

const asTimestamp = (time: Operand) =>
  time.type.kind === 'date' ? typed(nativeCast(time, TIMESTAMP_MICROS), TIMESTAMP_MICROS) : time;

/** NULL when the result is beyond the engine's calendar. */
function combine(left: Operand, operator: Sql, right: Operand, returns: HiveType): Sql {
  if (returns.kind === 'interval_year_month') return wrapTo(sql`(CAST(${left} AS BIGINT) ${operator} ${right})`, 'int');
  if (returns.kind === 'date') {
    const step = right.type.kind === 'int' ? right : sql`to_months(${right})`;
    return sql`try(CAST(${left} ${operator} ${step} AS DATE))`;
  }
  if (!types.isTimestamp(returns)) {
    const nanos = (operand: Operand) => (types.isInterval(operand.type) ? operand : epochNanos(asTimestamp(operand)));
    return sql`(${nanos(left)} ${operator} ${nanos(right)})`;
  }
  const time = asTimestamp(left);
  if (right.type.kind === 'interval_year_month') {
    return makeTimestamp(sql`try(${microsOf(time)} ${operator} to_months(${right}))`, nanosOf(time), returns);
  }
  const isWholeMicros = typeof right.constant === 'bigint' && right.constant % NANOS_PER_MICRO === 0n;
  if (returns.precision === 'nanos' && !isWholeMicros) {
    return fromEpochNanos(sql`(${epochNanos(time)} ${operator} ${right})`, returns);
  }
  const shifted = sql`try(${microsOf(time)} ${operator} to_microseconds(CAST(${right} // 1000 AS BIGINT)))`;
  return makeTimestamp(shifted, nanosOf(time), returns);
}

function sparkCombine(left: Operand, operator: Sql, right: Operand, returns: HiveType): Sql {
  const step = sql`(${operator} ${right})`;
  if (returns.kind === 'interval_year_month') return sql`${left} + ${step}`;
  if (returns.kind === 'date')
    return sql`${right.type.kind === 'int' ? sql`date_add` : sql`add_months`}(${left}, ${step})`;
  if (types.isTimestamp(returns) && right.type.kind === 'interval_year_month')
    return spark.makeTimestamp(
      sql`${spark.microsOf(left)} + make_ym_interval(0, ${step})`,
      spark.nanosOf(left),
      returns,
    );
  const nanos = (operand: Operand) => (types.isInterval(operand.type) ? operand : spark.epochNanos(operand));
  const result = sql`${nanos(left)} ${operator} ${nanos(right)}`;
  return types.isTimestamp(returns) ? spark.fromEpochNanos(result, returns) : spark.nativeCast(result, returns);
}

function operatorFunction(name: string, operator: '+' | '-') {
  const combinationOf = (left: Expr, right: Expr) =>
    COMBINATIONS[operator].find(([first, second]) => fits(left.type, first) && fits(right.type, second));
  const lowering =
    (lower: typeof combine): ScalarFunction['duckdb'] =>
    ([left, right], { returns }) =>
      types.isInterval(left.type) && types.isTemporal(right.type)
        ? lower(right, keyword(operator), left, returns)
        : lower(left, keyword(operator), right, returns);
  return scalarFunction({
    names: [name],
    usage: 'a, b',
    description: `\`a ${operator} b\` for dates, timestamps and intervals.`,
    internal: true,
    takes: {
      min: 2,
      max: 2,
      convert: ([left, right], site) => {
        const operands = `${types.typeName(left.type)} ${operator} ${types.typeName(right.type)}`;
        const wanted = combinationOf(left, right) ?? site.fail(`No matching method for ${operands}`);
        return [left, right].map(({ type }, i) => (type.kind === 'timestamp' ? type : at(wanted, i)));
      },
    },
    returns: ([left, right]) => {
      const result = combinationOf(left, right)?.[2] ?? types.VOID;
      return result.kind === 'timestamp' && (mayHaveNanos(left) || mayHaveNanos(right)) ? types.TIMESTAMP : result;
    },
    duckdb: lowering(combine),
    spark: lowering(sparkCombine),
  });
}

export const intervals = [
  internalInterval,
  operatorFunction('datetime_plus', '+'),
  operatorFunction('datetime_minus', '-'),
];
