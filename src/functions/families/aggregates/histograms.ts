import * as types from '../../../core/data/types.js';
import { DOUBLE, INT } from '../../../core/data/types.js';
import { at } from '../../../core/lists.js';
import { afterFirst, aggregateFunction, type Accumulate } from '../../definition.js';
import { nativeCast } from '../../duckdb/types.js';
import { hostFunction, NEVER_QUICK } from '../../host.js';
import { bind, sql, type Sql } from '../../sql.js';
import { between, filter, tally, transform, withoutNulls } from '../collections/lists.js';
import { constantCount, measurement } from './arguments.js';
import { Histogram } from './streaming-histogram.js';

const BINS = types.arrayOf(types.structOf(['x', 'y'].map((name) => ({ name, type: DOUBLE }))));
export const DOUBLES = types.arrayOf(DOUBLE);
const MAX_BINS = 10_000;
/** About how many bins the engine leaves for JavaScript to merge, when the input is large. */
const FINE_BINS = 1000;

/**
 * Up to how many values of a group go through Hive's algorithm one by one. Beyond that it is slow, and Hive's
 * own answer depends on how it splits the input.
 */
export const streamedLimit = (size: number): number => Math.min(10_000, Math.floor(5e6 / size));

const spelled = (doubles: Sql) => sql`CAST(${doubles} AS VARCHAR)`;
const parsed = (list: string) =>
  list === '[]' ? [] : list.replaceAll('inf', 'Infinity').slice(1, -1).split(', ').map(Number);
const withSign = (x: number) => (Object.is(x, -0) ? '-0' : String(x));
const binsText = ({ xs, ys }: Histogram) => `[${xs.map((x, i) => `{x: ${withSign(x)}, y: ${at(ys, i)}}`).join()}]`;

/** What `describe` makes of the histogram after the last value, or a line of it after each. */
function streamed(list: string, size: number, isRunning: boolean, describe: (of: Histogram, count: number) => string) {
  const [values, histogram] = [parsed(list), new Histogram(size)];
  const lines = values.flatMap((value, i) => {
    histogram.add(value);
    return isRunning || i === values.length - 1 ? describe(histogram, i + 1) : [];
  });
  return lines.join('\n');
}

const streamedBins = hostFunction({
  name: 'streamed_histogram',
  takes: ['text', 'integer', 'boolean'],
  returns: 'text',
  quickUpTo: NEVER_QUICK,
  run: (values, size, isRunning) => streamed(values, size, isRunning, binsText),
});

const mergedBins = hostFunction({
  name: 'merged_histogram',
  takes: ['text', 'text', 'integer'],
  returns: 'text',
  run: (centres, heights, size) => binsText(new Histogram(size, parsed(centres), parsed(heights))),
});

const streamedFractions = hostFunction({
  name: 'streamed_quantiles',
  takes: ['text', 'integer', 'boolean', 'text'],
  returns: 'text',
  quickUpTo: NEVER_QUICK,
  run(values, size, isRunning, list) {
    const fractions = parsed(list);
    const quantiles = (histogram: Histogram, count: number) => fractions.map((each) => histogram.quantile(each, count));
    return streamed(
      values,
      size,
      isRunning,
      (histogram, count) => `[${quantiles(histogram, count).map(withSign).join()}]`,
    );
  },
});

const linesOf = (results: Sql) => sql`string_split(${results}, chr(10))`;

/** The quantiles at a list of fractions, from a histogram of at most `streamedLimit` values. */
export const streamedQuantiles = (values: Sql, size: number, fractions: Sql): Sql =>
  nativeCast(streamedFractions(spelled(values), sql`${size}`, sql`false`, spelled(withoutNulls(fractions))), DOUBLES);

/** The same over a running frame of any length. */
export const runningQuantiles = (value: Sql, size: number, fractions: Sql, accumulate: Accumulate): Sql =>
  nativeCast(
    accumulate(value, 1, (values) =>
      linesOf(streamedFractions(spelled(values), sql`${size}`, sql`true`, spelled(fractions))),
    ),
    DOUBLES,
  );

/** Merges runs of neighbouring bins, cutting at even steps and at wide gaps, so that outliers stay apart. */
function premerged(bins: Sql, size: number): Sql {
  const x = (i: Sql) => sql`${bins}[${i}]['x']`;
  const count = Math.max(size, FINE_BINS);
  const step = (i: Sql) => sql`(${i}) * ${count} // len(${bins})`;
  const isCut = (i: Sql) => sql`${i} = 1 OR ${step(sql`${i} - 1`)} > ${step(sql`${i} - 2`)}
    OR ${x(i)} - ${x(sql`${i} - 1`)} > (${x(sql`-1`)} - ${x(sql`1`)}) / ${FINE_BINS}`;
  const merged = (run: Sql) =>
    bind(
      sql`list_sum(${transform(run, (bin) => sql`${bin}['y']`)})`,
      (y) => sql`{'x': list_sum(${transform(run, (bin) => sql`${bin}['x'] * ${bin}['y']`)}) / ${y}, 'y': ${y}}`,
    );
  return bind(filter(sql`range(1, len(${bins}) + 1)`, isCut), (cuts) =>
    transform(cuts, (cut, i) => bind(between(bins, cut, sql`coalesce(${cuts}[${i} + 1], len(${bins}) + 1)`), merged)),
  );
}

function histogram(values: Sql, size: number): Sql {
  const exact = transform(tally(values), (run) => sql`{'x': ${run}['value'], 'y': CAST(${run}['count'] AS DOUBLE)}`);
  return bind(exact, (bins) => {
    const merged = bind(premerged(bins, size), (fine) =>
      mergedBins(
        spelled(transform(fine, (bin) => sql`${bin}['x']`)),
        spelled(transform(fine, (bin) => sql`${bin}['y']`)),
        sql`${size}`,
      ),
    );
    return sql`CASE WHEN len(${bins}) <= ${size} THEN ${bins}
      WHEN len(${values}) <= ${streamedLimit(size)} THEN ${nativeCast(streamedBins(spelled(values), sql`${size}`, sql`false`), BINS)}
      WHEN ${values} IS NOT NULL THEN ${nativeCast(merged, BINS)} END`;
  });
}

export const histogramNumeric = aggregateFunction({
  names: ['histogram_numeric'],
  usage: 'a, bins',
  description: 'A histogram with bins of uneven width, as an array of their centres `x` and heights `y`.',
  isConstantAt: afterFirst,
  takes: [measurement, INT],
  returns: ([, size], site) =>
    constantCount(size, 'the number of bins', 2, site) <= MAX_BINS
      ? BINS
      : site.fail(`the number of bins must be at most ${MAX_BINS}`, size),
  duckdb([value, { constant }], { gather, accumulate }) {
    const size = Number(constant);
    if (!accumulate) return bind(gather(value), (values) => histogram(values, size));
    const running = (values: Sql) => linesOf(streamedBins(spelled(values), sql`${size}`, sql`true`));
    return nativeCast(accumulate(value, 2 * size, running), BINS);
  },
});
