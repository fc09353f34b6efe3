// TPC-DS over the generator's Parquet files. Its tables' columns and its queries are read from ../shared.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { installed, python } from '../../test/interop/tools.js';
import { projectRoot } from '../../test/support/server.js';
import { timedQuery } from '../peers/timing.js';

const QUERY_COUNT = 99;

let known;
const suite = () => (known ??= JSON.parse(readFileSync(path.join(projectRoot, '../shared/tpcds/tpcds.json'), 'utf8')));

/** A directory that has one for each table. */
function files({ scale }) {
  const generator = path.join(path.dirname(python('tpcds')), 'tpcgen-cli');
  const flags = ['-q', '--overwrite', '-s', scale, '--parts', Math.ceil(scale)].map(String);
  return installed(`tpcds-${scale}`, 'parquet', (directory) =>
    execFileSync(generator, ['tpcds', 'parquet', ...flags, '-o', directory]),
  );
}

const externalTable = (name, columns, directory) =>
  `CREATE EXTERNAL TABLE ${name} (${columns}) STORED AS PARQUET LOCATION '${directory}'`;
const withIntervals = (query) => query.replace(/([+-])\s*(\d+) days/gi, '$1 INTERVAL $2 DAY');

/** All give NULL for a division by zero, and sort NULL as Spark does: first when ascending, last when descending. */
const DIALECTS = {
  Skep: { settings: ['hive.default.nulls.last=false'], table: externalTable, spell: (query) => query },
  Spark: { settings: ['spark.sql.ansi.enabled=false'], table: externalTable, spell: withIntervals },
  DuckDB: {
    settings: [
      "default_null_order='nulls_first_on_asc_last_on_desc'",
      'ieee_floating_point_ops=false',
      'error_on_division_by_zero=false',
    ],
    table: (name, _, directory) => `CREATE VIEW ${name} AS FROM read_parquet('${directory}/*.parquet')`,
    spell: (query) =>
      withIntervals(query)
        .replaceAll('`', '"')
        .replace(/\b(returns|at|year)\b(?!\s*\()/gi, '"$1"'),
  },
};

async function openSession({ server, clients, options }, { settings, table }) {
  const [client, directory] = [await server.connect(), files(options)];
  clients.push(client);
  for (const setting of settings) await client.execute(`SET ${setting}`);
  for (const statement of ['CREATE SCHEMA tpcds', 'USE tpcds']) await client.execute(statement);
  for (const [name, columns] of Object.entries(suite().tables))
    await client.execute(table(name, columns, path.join(directory, name)));
  return client;
}

/** Sorts by all columns after the query's own keys, so that ties under its LIMIT leave only one right answer. */
function withoutTies(query, width) {
  const { index, 1: limit = '' } = /\s*(limit \d+)?\s*$/i.exec(query);
  const body = query.slice(0, index);
  const [, keys] = /.*order by(.*)/is.exec(body) ?? [];
  const isSorted = keys !== undefined && keys.split('(').length === keys.split(')').length;
  return `${body}${isSorted ? ',' : ' ORDER BY'} ${Array.from({ length: width }, (_, i) => i + 1).join(', ')} ${limit}`;
}

function workload(number) {
  const name = `tpcds Q${number}`;
  async function run(context) {
    const dialect = DIALECTS[context.system];
    if (!dialect) return;
    const client = await (context.tpcdsSession ??= openSession(context, dialect));
    const query = dialect.spell(suite().queries[number]);
    const { time, rows } = await timedQuery(client, query, context.options.runs);
    // Of no rows, Spark's ROLLUP makes none, and Hive's the grand total. Of any rows it makes at least two.
    const isEmpty = rows.length <= (/rollup/i.test(query) ? 1 : 0);
    context.record(name, time, isEmpty ? [] : await client.rows(withoutTies(query, rows[0].length)));
  }
  return [name, Object.assign(run, { prepare: files })];
}

export const TPCDS_WORKLOADS = Object.fromEntries(Array.from({ length: QUERY_COUNT }, (_, i) => workload(i + 1)));
