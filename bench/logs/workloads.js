// The workloads on the table `logs`: `function NAME`, `write FORMAT`, `read FORMAT` and `etl NAME`.
import path from 'node:path';
import { icebergMetadata, logFiles, written } from '../peers/data.js';
import { timed } from '../peers/timing.js';
import { asCase } from './cases.js';
import { ETL } from './etl.js';
import { declared, FORMATS } from './formats.js';
import { FUNCTIONS } from './functions.js';
import { logsTable } from './table.js';

/** A statement is run again only while its runs so far took less than this, so that hundreds fit in minutes. */
const REPEAT_WITHIN_MS = 600;

/** The size of the table on which a statement warms up: the JIT compiles it there, and no file of the real one is seen. */
const warmUpRows = (rows) => Math.ceil(rows / 20);

const isSpark = ({ system }) => system === 'Spark';

async function openSession(context) {
  const { server, declare, options } = context;
  const client = await server.connect();
  for (const statement of declare.logs) await client.execute(statement);
  for (const [database, rows] of [
    ['warm_up', warmUpRows(options.rows)],
    ['measured', options.rows],
  ]) {
    for (const statement of [`CREATE DATABASE ${database}`, `USE ${database}`, logsTable(await logFiles(rows))])
      await client.execute(statement);
  }
  context.clients.push(client);
  return client;
}

/** `measure(client, context)` gives a time and an answer, or nothing where the system sits the work out. */
function workload(name, measure, prepare) {
  async function run(context) {
    if (!context.declare.logs) return;
    const figure = await measure(await (context.logSession ??= openSession(context)), context);
    if (figure) context.record(name, figure.time, figure.answer);
  }
  run.prepare = async ({ rows }) => {
    for (const size of [warmUpRows(rows), rows]) await (prepare ?? logFiles)(size);
  };
  return [name, run];
}

const sorted = (rows) => rows.sort((a, b) => (String(a) < String(b) ? -1 : 1));

async function runOnce(client, sql, { before, check, table = 'result' }) {
  if (before) await client.execute(before);
  try {
    let rows;
    const time = await timed(async () => (rows = await client.rows(sql)));
    return { time, answer: sorted(check ? await client.rows(check) : rows) };
  } finally {
    if (check) await client.execute(`DROP TABLE IF EXISTS ${table}`);
  }
}

async function bestRun(client, sql, spec, runs) {
  let [best, spent] = [undefined, 0];
  for (let run = 0; run < runs && spent < REPEAT_WITHIN_MS; run++) {
    const figure = await runOnce(client, sql, spec);
    spent += figure.time;
    if (!best || figure.time < best.time) best = figure;
  }
  return best;
}

async function warmedUp(client, sql, spec, runs) {
  await client.execute('USE warm_up');
  await runOnce(client, sql, spec).finally(() => client.execute('USE measured'));
  return bestRun(client, sql, spec, runs);
}

function statement(name, spec) {
  const { sql, spark, differs, every } = spec;
  return workload(every ? `${name} (1 row in ${every})` : name, async (client, context) => {
    if (isSpark(context) && spark === null) return undefined;
    let text = ((isSpark(context) && spark) || sql).replace('${FILES}', import.meta.dirname);
    if (every) text = text.replace('FROM logs', `FROM (SELECT * FROM logs WHERE id % ${every} = 0) logs`);
    const { time, answer } = await warmedUp(client, text, spec, context.options.runs);
    return { time, answer: differs && isSpark(context) ? undefined : answer };
  });
}

const storageIn = (context, { storage, spark }) => (isSpark(context) && spark !== undefined ? spark : storage);
const tableIn = (context, { isIceberg }, name) => (isSpark(context) && isIceberg ? `lake.logs.${name}` : name);
const setting = (settings = {}) => Object.entries(settings).map(([key, value]) => `SET ${key}=${value}`);

const writing = (name, format) =>
  workload(`write ${name}`, async (client, context) => {
    const [storage, table] = [storageIn(context, format), tableIn(context, format, 'result')];
    if (!storage) return undefined;
    const before = `CREATE TABLE ${table} (${declared(format.columns)}) ${storage}`;
    const spec = { before, table, check: `SELECT count(*) FROM ${table}` };
    for (const set of setting(format.settings)) await client.execute(set);
    const insert = `INSERT INTO ${table} SELECT ${format.columns} FROM logs`;
    return warmedUp(client, insert, spec, context.options.runs).finally(() =>
      client.execute('SET hive.exec.compress.output=false'),
    );
  });

/** The directory of a table of this format, which Skep wrote. */
async function filesOf(name, { storage, columns, settings }, rows) {
  const directory = await written(`bench-logs-${rows}-${name.replace(' ', '-')}`, async (root) => [
    logsTable(await logFiles(rows)),
    ...setting(settings),
    `CREATE EXTERNAL TABLE copy (${declared(columns)}) ${storage} LOCATION '${root}/table'`,
    `INSERT INTO copy SELECT ${columns} FROM logs`,
  ]);
  return path.join(directory, 'table');
}

function declaration(context, format, name, directory) {
  const storage = storageIn(context, format);
  if (format.isIceberg) return context.declare.icebergTable(tableIn(context, format, name), icebergMetadata(directory));
  return `CREATE EXTERNAL TABLE ${name} (${declared(format.columns)}) ${storage} LOCATION '${directory}'`;
}

const reading = (name, format) =>
  workload(
    `read ${name}`,
    async (client, context) => {
      if (!storageIn(context, format)) return undefined;
      const firstRead = async (rows, runs) => {
        const table = `${name.replace(' ', '_')}_${rows}`;
        await client.execute(declaration(context, format, table, await filesOf(name, format, rows)));
        return bestRun(client, `SELECT ${format.scan} FROM ${tableIn(context, format, table)}`, {}, runs);
      };
      await firstRead(warmUpRows(context.options.rows), 2);
      return firstRead(context.options.rows, 1);
    },
    (rows) => filesOf(name, format, rows),
  );

const statements = (kind, cases) =>
  Object.entries(cases).map(([name, spec]) => statement(`${kind} ${name}`, asCase(spec)));

export const LOG_WORKLOADS = Object.fromEntries([
  ...statements('function', FUNCTIONS),
  ...Object.entries(FORMATS).flatMap(([name, format]) => [writing(name, format), reading(name, format)]),
  ...statements('etl', ETL),
]);
