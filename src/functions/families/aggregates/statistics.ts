// Spread, correlation and linear regression.
import { BIGINT, DOUBLE, isText } from '../../../core/data/types.js';
import {
  aggregateFunction,
  asArguments,
  type AggregateContext,
  type AggregateFunction,
  type Arguments,
} from '../../definition.js';
import { castTo, oneOf, type Matcher } from '../../parameters.js';
import { sql, typed, unlessNull, type Sql } from '../../sql.js';
import { bindAll, measurement, sparkNumber } from './arguments.js';
import { mean, meanType, sparkMean } from './basic.js';

/** Below this share of the sum of squares, their difference from the squared sum has lost too many digits. */
const WELL_CONDITIONED = 1e-4;

/**
 * Hive's planner works from the sum and the sum of squares, so that gives its last digits too. Where the values are
 * close together it gives noise, and the engine's stable algorithm takes over.
 */
function spreadOf(name: string, value: Sql, { native }: AggregateContext, bindParts = bindAll): Sql {
  const parts = [
    native(name, value),
    native('sum', sql`${value} * ${value}`),
    native('sum', value),
    native('count', value),
  ];
  return bindParts(parts, ([stable, squares, sum, count]) => {
    const deviations = sql`(${squares} - ${sum} * ${sum} / ${count})`;
    const variance = sql`${deviations} / (${count} - ${name.endsWith('samp') ? 1 : 0})`;
    return sql`CASE WHEN abs(${deviations}) < CAST('Infinity' AS DOUBLE) AND ${deviations} > ${squares} * ${WELL_CONDITIONED}
      THEN ${name.startsWith('stddev') ? sql`sqrt(${variance})` : variance} ELSE ${stable} END`;
  });
}

const spread = (names: AggregateFunction['names'], description: string) =>
  aggregateFunction({
    names,
    usage: 'a',
    description,
    takes: [oneOf(measurement, castTo(DOUBLE, 'text', isText))],
    returns: DOUBLE,
    duckdb: ([value], context) =>
      context.distinct ? context.native(names[0], value) : spreadOf(names[0], value, context),
    spark: ([value], context) =>
      context.distinct
        ? context.native(names[0], sparkNumber(value, context))
        : spreadOf(names[0], sparkNumber(value, context), context, (parts, build) => build(asArguments(parts))),
  });

const ofPairs = (name: string, description: string) =>
  aggregateFunction({
    names: [name],
    usage: 'y, x',
    description,
    takes: [measurement, measurement],
    returns: DOUBLE,
    duckdb: ([y, x], { native }) => native(name, y, x),
    spark: ([y, x], context) => context.native(name, sparkNumber(y, context), sparkNumber(x, context)),
  });

/** The sums of squared and multiplied deviations from the means, and the means. */
type Moments = Readonly<Record<'xx' | 'yy' | 'xy' | 'meanX' | 'meanY', Sql>>;

/** The engine gives NaN where a variable does not vary; Hive gives NULL. */
function ofMoments(name: string, description: string, formula: (moments: Moments) => Sql): AggregateFunction {
  const momentsOf = (y: Sql, x: Sql, { native }: AggregateContext) =>
    ['regr_sxx', 'regr_syy', 'regr_sxy', 'regr_avgx', 'regr_avgy'].map((moment) => native(moment, y, x));
  const result = ([xx, yy, xy, meanX, meanY]: Arguments<Sql>) =>
    sql`CASE WHEN ${xx} <> 0 THEN ${formula({ xx, yy, xy, meanX, meanY })} END`;
  return {
    ...ofPairs(name, description),
    duckdb: ([y, x], context) => bindAll(momentsOf(y, x, context), result),
    spark: ([y, x], context) =>
      result(asArguments(momentsOf(sparkNumber(y, context), sparkNumber(x, context), context))),
  };
}

const decimalOrDouble: Matcher = {
  ...measurement,
  match: (type) => (type.kind === 'decimal' ? type : measurement.match(type)),
};

const meanOfPairs = (variable: 'x' | 'y') =>
  aggregateFunction({
    names: [`regr_avg${variable}`],
    usage: 'y, x',
    description: `The mean of \`${variable}\` in the pairs that have no NULL.`,
    takes: [decimalOrDouble, decimalOrDouble],
    returns: ([y, x]) => meanType((variable === 'x' ? x : y).type),
    duckdb([y, x], context) {
      const [value, other] = variable === 'x' ? [x, y] : [y, x];
      return mean(typed(unlessNull(other, value), value.type), context);
    },
    spark([y, x], context) {
      const [value, other] = variable === 'x' ? [x, y] : [y, x];
      return sparkMean(typed(unlessNull(other, value), value.type), context);
    },
  });

export const statistics = [
  spread(['var_pop', 'variance'], 'The variance of a population.'),
  spread(['var_samp'], 'The variance of a sample; NULL for fewer than two values.'),
  spread(['stddev_pop', 'stddev', 'std'], 'The standard deviation of a population.'),
  spread(['stddev_samp'], 'The standard deviation of a sample; NULL for fewer than two values.'),
  ofPairs('covar_pop', 'The covariance of a population.'),
  ofPairs('covar_samp', 'The covariance of a sample; NULL for fewer than two pairs.'),
  ofMoments(
    'corr',
    "Pearson's coefficient of correlation; NULL when either variable is constant.",
    ({ xx, yy, xy }) => sql`${xy} / sqrt(nullif(${yy}, 0)) / sqrt(${xx})`,
  ),
  ofMoments('regr_slope', 'The slope of the regression line.', ({ xx, xy }) => sql`${xy} / ${xx}`),
  ofMoments(
    'regr_intercept',
    'Where the regression line meets the y axis.',
    ({ xx, xy, meanX, meanY }) => sql`${meanY} - ${xy} / ${xx} * ${meanX}`,
  ),
  ofMoments(
    'regr_r2',
    'The coefficient of determination of the regression line.',
    ({ xx, yy, xy }) => sql`coalesce(${xy} * ${xy} / ${xx} / nullif(${yy}, 0), 1)`,
  ),
  ofPairs('regr_sxx', 'The sum of the squared deviations of `x` from its mean.'),
  ofPairs('regr_syy', 'The sum of the squared deviations of `y` from its mean.'),
  ofPairs('regr_sxy', 'The sum of the products of the deviations of `x` and `y` from their means.'),
  meanOfPairs('x'),
  meanOfPairs('y'),
  aggregateFunction({
    ...ofPairs('regr_count', 'The number of pairs that have no NULL.'),
    returns: BIGINT,
    duckdb: ([y, x], { native }) => sql`CAST(${native('regr_count', y, x)} AS BIGINT)`,
  }),
];
