import * as types from '../../../core/data/types.js';
import { BIGINT, BOOLEAN, DOUBLE, type HiveType } from '../../../core/data/types.js';
import type { Expr } from '../../../spi/expr.js';
import {
  afterFirst,
  aggregateFunction,
  type AggregateContext,
  type AggregateFunction,
  type CallSite,
  type Ranked,
} from '../../definition.js';
import { castTo, oneOf, signature } from '../../parameters.js';
import * as spark from '../../spark/index.js';
import { bind, freshVariable, raise, sql, text, unlessNull, type Operand, type Sql } from '../../sql.js';
import { transform } from '../collections/lists.js';
import { bindAll, constantCount, measurement, setting } from './arguments.js';
import { DOUBLES, runningQuantiles, streamedLimit, streamedQuantiles } from './histograms.js';

const DEFAULT_BINS = 10_000;

const number = castTo(DOUBLE, 'a number', types.isNumeric);
const fractions = oneOf(
  number,
  castTo(
    DOUBLES,
    'an array of numbers',
    (type) => type.kind === 'array' && (types.isNumeric(type.element) || types.isText(type.element)),
  ),
);

/** Which fractions a function takes. */
interface FractionRange {
  readonly holds: (fraction: number) => boolean;
  readonly holdsSql: (fraction: Sql) => Sql;
  readonly complaint: string;
}

const CLOSED: FractionRange = {
  holds: (fraction) => fraction >= 0 && fraction <= 1,
  holdsSql: (fraction) => sql`${fraction} BETWEEN 0 AND 1`,
  complaint: 'Percentile value must be within the range of 0 to 1',
};

const OPEN: FractionRange = {
  holds: (fraction) => fraction > 0 && fraction < 1,
  holdsSql: (fraction) => sql`${fraction} > 0 AND ${fraction} < 1`,
  complaint: 'percentile_approx requires percentile values to lie strictly between 0 and 1',
};

function resultType(fraction: Expr, range: FractionRange, site: CallSite): HiveType {
  const isInvalid = fraction.kind === 'literal' && typeof fraction.value === 'number' && !range.holds(fraction.value);
  return isInvalid ? site.fail(range.complaint, fraction) : fraction.type;
}

/** One fraction or many as a checked list, and the way back from a list of results. */
function asList(fraction: Operand, range: FractionRange, context: AggregateContext) {
  const given = setting(fraction, context);
  const isArray = fraction.type.kind === 'array';
  const checked = (each: Sql) =>
    sql`CASE WHEN NOT (${range.holdsSql(each)}) THEN ${raise(text(range.complaint))} ELSE ${each} END`;
  return {
    list: transform(isArray ? given : sql`[${given}]`, checked),
    unwrap: (results: Sql) => (isArray ? results : sql`list_extract(${results}, 1)`),
  };
}

/** The value at a position, counted from 0, that may lie between two elements. */
type Reading = (elementAt: Ranked['at'], position: Sql) => Sql;

const roundedUp: Reading = (elementAt, position) => elementAt(sql`ceil(${position})`);

const between = (low: Sql, high: Sql, position: Sql) => sql`CASE WHEN ${low} = ${high} THEN ${low}
  ELSE (ceil(${position}) - ${position}) * ${low} + (${position} - floor(${position})) * ${high} END`;

const interpolated: Reading = (elementAt, position) =>
  bindAll([elementAt(sql`floor(${position})`), roundedUp(elementAt, position)], ([low, high]) =>
    between(low, high, position),
  );

function exactPercentile(
  value: Sql,
  fraction: Operand,
  descending: boolean,
  read: Reading,
  context: AggregateContext,
): Sql {
  if (context.rank && typeof fraction.constant === 'number') {
    const ranked = context.rank(value, descending);
    return read(ranked.at, sql`((${ranked.count} - 1) * ${fraction})`);
  }
  const { list, unwrap } = asList(fraction, CLOSED, context);
  const inOrder = sql`list_sort(${context.gather(value)}, ${text(descending ? 'DESC' : 'ASC')})`;
  return bindAll([inOrder, list], ([sorted, all]) => {
    const elementAt = (position: Sql) => sql`${sorted}[CAST(${position} AS BIGINT) + 1]`;
    const one = (each: Sql) => bind(sql`(len(${sorted}) - 1) * ${each}`, (position) => read(elementAt, position));
    return unwrap(unlessNull(sorted, transform(all, one)));
  });
}

function sparkPercentile(
  value: Sql,
  fraction: Operand,
  descending: boolean,
  read: Reading,
  context: AggregateContext,
): Sql {
  const sorted = sql`sort_array(${context.native('collect_list', value)}, ${descending ? sql`false` : sql`true`})`;
  const given = setting(fraction, context);
  const results = spark.mapList(sql`array(${sorted})`, DOUBLES, (all) => {
    const one = (each: Sql) => {
      const position = sql`((size(${all}) - 1) * ${each})`;
      const [low, high] = [sql`${all}[CAST(floor(${position}) AS INT)]`, sql`${all}[CAST(ceil(${position}) AS INT)]`];
      return sql`CASE WHEN NOT (${CLOSED.holdsSql(each)}) THEN ${spark.raise(spark.text(CLOSED.complaint))}
        ELSE ${read === roundedUp ? high : between(low, high, position)} END`;
    };
    return sql`CASE WHEN size(${all}) > 0 THEN ${fraction.type.kind === 'array' ? spark.mapList(given, DOUBLE, one) : one(given)} END`;
  });
  return sql`${results}[0]`;
}

function exact(name: string, description: string, read: Reading): AggregateFunction {
  return aggregateFunction({
    names: [name],
    usage: 'a, p',
    description,
    takes: [number, fractions],
    returns: ([, fraction], site) => resultType(fraction, CLOSED, site),
    duckdb: ([value, fraction], context) => exactPercentile(value, fraction, false, read, context),
    spark: ([value, fraction], context) => sparkPercentile(value, fraction, false, read, context),
    withinGroup: aggregateFunction({
      names: [`${name}_within_group`],
      internal: true,
      usage: 'p',
      description,
      takes: [fractions, number, BOOLEAN, BOOLEAN],
      returns: ([fraction], site) => resultType(fraction, CLOSED, site),
      duckdb: ([fraction, value, descending], context) =>
        exactPercentile(value, fraction, descending.constant === true, read, context),
      spark: ([fraction, value, descending], context) =>
        sparkPercentile(value, fraction, descending.constant === true, read, context),
    }),
  });
}

/** How many elements at the start of a sorted list pass the test, by binary search. */
function leadingCount(sorted: Sql, test: (element: Sql) => Sql): Sql {
  const [count, step] = [freshVariable(), freshVariable()];
  const steps = transform(
    sql`range(CAST(log2(len(${sorted})) AS BIGINT), -1, -1)`,
    (bit) => sql`CAST(1 AS BIGINT) << ${bit}`,
  );
  const advance = sql`CASE WHEN ${test(sql`${sorted}[${count} + ${step}]`)} THEN ${count} + ${step} ELSE ${count} END`;
  return sql`list_reduce(${steps}, lambda ${count}, ${step}: ${advance}, CAST(0 AS BIGINT))`;
}

/** What `Histogram.quantile` gives for a histogram with a bin for each distinct value. */
function quantileOfSorted(sorted: Sql, fraction: Sql): Sql {
  const total = sql`len(${sorted})`;
  // The product may round to either side of a whole number.
  const rank = bind(
    sql`CAST(ceil(${fraction} * ${total}) AS BIGINT)`,
    (near) =>
      sql`${near} - CAST((${near} - 1) / ${total} >= ${fraction} AS INTEGER) + CAST(${near} / ${total} < ${fraction} AS INTEGER)`,
  );
  return bind(sql`${sorted}[${rank}]`, (x) =>
    bind(
      leadingCount(sorted, (each) => sql`${each} < ${x}`),
      (before) => {
        const height = sql`${leadingCount(sorted, (each) => sql`${each} <= ${x}`)} - ${before}`;
        const previous = sql`${sorted}[${before}]`;
        return sql`CASE WHEN ${before} = 0 THEN ${x}
        ELSE ${previous} + (${fraction} * ${total} - ${before}) * (${x} - ${previous}) / (${height}) END`;
      },
    ),
  );
}

const approximate = aggregateFunction({
  names: ['percentile_approx'],
  usage: 'a, p[, bins]',
  description: 'The percentile `p`, or an array of them, from a histogram of `bins` (10,000) bins.',
  isConstantAt: afterFirst,
  takes: signature([measurement, fractions], { optional: [castTo(BIGINT, 'an integer', types.isInteger)] }),
  returns([, fraction, ...sizes], site) {
    for (const size of sizes) constantCount(size, 'the number of bins', 1, site);
    return resultType(fraction, OPEN, site);
  },
  duckdb(args, context) {
    const [value, fraction] = args;
    const size = Number(args.at(2)?.constant ?? DEFAULT_BINS);
    const { list, unwrap } = asList(fraction, OPEN, context);
    if (context.accumulate && typeof fraction.constant === 'number')
      return unwrap(runningQuantiles(value, size, list, context.accumulate));
    const gathered = context.gather(value);
    return bindAll([sql`list_sort(${gathered})`, list, gathered], ([sorted, all, values]) => {
      const unmerged = unlessNull(
        sorted,
        transform(all, (each) => quantileOfSorted(sorted, each)),
      );
      if (size >= streamedLimit(size)) return unwrap(unmerged);
      return unwrap(sql`CASE WHEN len(${sorted}) BETWEEN ${size + 1} AND ${streamedLimit(size)}
        THEN ${streamedQuantiles(values, size, all)} ELSE ${unmerged} END`);
    });
  },
});

export const percentiles = [
  aggregateFunction({
    ...exact(
      'percentile',
      'The percentile `p` of integers, interpolated; an array of them for an array `p`.',
      interpolated,
    ),
    takes: [castTo(DOUBLE, 'an integer', types.isInteger), fractions],
    withinGroup: undefined,
  }),
  exact(
    'percentile_cont',
    'The percentile `p`, interpolated. Also written `(p) WITHIN GROUP (ORDER BY a)`.',
    interpolated,
  ),
  exact(
    'percentile_disc',
    'The first value at or after the percentile `p`. Also written `(p) WITHIN GROUP (ORDER BY a)`.',
    roundedUp,
  ),
  approximate,
];
