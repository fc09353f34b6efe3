// Checks that the systems' answers agree, and prints their figures as Markdown.
import { geometricMean } from './timing.js';

const ROWS = {
  start: 'Process start to first answer, ms',
  memory: 'Memory after the first query, MB',
  select: '`SELECT <n> + 1`, ms',
  'new select': 'The same, the first 100 on a newly started Skep, ms',
  lookup: 'Point lookup in 2M Parquet rows, ms',
  'new lookup': 'The same on a newly started Skep, ms',
  'native insert': 'Single-row INSERT, native, ms',
  'new native insert': 'The same on a newly started Skep, ms',
  'iceberg insert': 'Single-row INSERT, Iceberg, ms',
  'new iceberg insert': 'The same on a newly started Skep, ms',
  fetch: 'Fetching 2M rows × 4 columns, ms',
  'jdbc fetch': 'The same through JDBC, ms',
  scan: 'The same, with a client that decodes nothing, ms',
  clients: '32 clients, queries a second',
  tpch: 'TPC-H, geometric mean, ms',
  'peak memory': 'Peak memory by the end of TPC-H, MB',
  tpcds: 'TPC-DS, geometric mean, ms',
};
const SUITES = { tpch: { heading: 'TPC-H', pattern: /^Q\d/ }, tpcds: { heading: 'TPC-DS', pattern: /^tpcds Q/ } };
/** The tables that are sorted by the ratio to Spark, and the figures that each takes. */
const RANKINGS = { Functions: /^function /, Formats: /^(write|read) /, ETL: /^etl / };
const HIGHER_IS_BETTER = ['clients'];

/** Engines give an average or a quotient to different numbers of places. */
function sameCell(ours, theirs) {
  if (String(ours) === String(theirs)) return true;
  return ours !== null && theirs !== null && Math.abs(ours - theirs) <= 1e-6 + 1e-10 * Math.abs(ours);
}

/** A line for each answer of a peer that is not Skep's. `results` has each system's `{ value, answer }` by name. */
export function disagreements([[, reference], ...peers]) {
  return peers.flatMap(([system, figures]) =>
    [...figures].flatMap(([name, { answer }]) => {
      const expected = reference.get(name)?.answer;
      if (!answer || !expected) return [];
      if (answer.length !== expected.length)
        return [`${name}: ${system} gives ${answer.length} rows, and Skep ${expected.length}`];
      const differing = answer.findIndex((row, i) => !row.every((cell, j) => sameCell(expected[i][j], cell)));
      return differing < 0 ? [] : [`${name}: ${system} gives ${answer[differing]}, and Skep ${expected[differing]}`];
    }),
  );
}

const shown = (value) =>
  value.toLocaleString('en-US', value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });

/** A peer's cell ends with how many times better Skep is; for DuckDB, the limit, how many times worse. */
function table(heading, titles, results) {
  const [[, ours]] = results;
  const cell = (name, [system, figures]) => {
    const [value, base] = [figures.get(name)?.value, ours.get(name)?.value];
    if (value === undefined) return '';
    if (figures === ours || base === undefined) return shown(value);
    const ratio = HIGHER_IS_BETTER.includes(name) === (system === 'DuckDB') ? value / base : base / value;
    return `${shown(value)} (${shown(ratio)}×)`;
  };
  const rows = titles
    .filter(([name]) => results.some(([, figures]) => figures.has(name)))
    .map(([name, title]) => [title, ...results.map((result) => cell(name, result))]);
  const header = [heading, ...results.map(([system]) => system)];
  return rows.length === 0
    ? ''
    : [header, header.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |\n`).join('');
}

/** The worst ratio to Spark comes first, and work that Spark sat out last, the slowest first. */
function ranking(heading, pattern, results) {
  const taking = results.filter(([, figures]) => [...figures.keys()].some((name) => pattern.test(name)));
  if (taking.length === 0) return '';
  const [[, ours], [, spark] = []] = [results[0], results.find(([system]) => system === 'Spark')];
  const ratioOf = (name) => spark?.get(name)?.value / ours.get(name).value || Infinity;
  const names = [...ours.keys()]
    .filter((name) => pattern.test(name))
    .sort((a, b) => ratioOf(a) - ratioOf(b) || ours.get(b).value - ours.get(a).value);
  if (names.length === 0) return '';
  const ratios = names.map(ratioOf).filter(Number.isFinite);
  const slower = ratios.filter((ratio) => ratio < 1).length;
  const summary = `${heading}: ${shown(geometricMean(ratios))}× Spark by geometric mean, and ${slower} of ${ratios.length} are slower.`;
  const titles = names.map((name) => [name, name.replaceAll('|', '\\|')]);
  return `${table(`${heading}, ms`, titles, taking)}${ratios.length > 0 ? `\n${summary}\n` : ''}`;
}

/** A table of a suite's queries. It gives each system that ran them their geometric mean, as the figure `mean`. */
function suite(mean, { heading, pattern }, results) {
  const queries = [...results[0][1].keys()].filter((name) => pattern.test(name));
  const taking = results.filter(([, figures]) => queries.some((name) => figures.has(name)));
  if (taking.length === 0) return '';
  for (const [, figures] of taking)
    if (queries.every((name) => figures.has(name)))
      figures.set(mean, { value: geometricMean(queries.map((name) => figures.get(name).value)) });
  const titles = queries.map((name) => [name, name.split(' ').at(-1)]);
  return table(`${heading}, ms`, titles, taking);
}

export function report(results) {
  const suites = Object.entries(SUITES).map(([mean, each]) => suite(mean, each, results));
  return [
    table('Work', Object.entries(ROWS), results),
    ...suites,
    ...Object.entries(RANKINGS).map(([heading, pattern]) => ranking(heading, pattern, results)),
  ]
    .filter(Boolean)
    .join('\n');
}
