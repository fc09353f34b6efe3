// Each workload gives its figures through `record(name, value, answer)`. Systems must agree on an answer, and where the
// right one is known the workload checks it itself. Its `prepare(options)` writes its files before any system starts.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { java } from '../../test/interop/java.js';
import { hiveJdbc, run } from '../../test/interop/tools.js';
import { LOG_WORKLOADS } from '../logs/workloads.js';
import { TPCDS_WORKLOADS } from '../tpcds/workloads.js';
import { TPCH_QUERIES } from '../tpch/queries.js';
import { FETCH_SIZE } from './client.js';
import { EVENT_COUNT, eventFiles, icebergTables } from './data.js';
import { median, timed, timedQuery } from './timing.js';

const CLIENTS = 32;
const FIRST_RUNS = 100;

/** `VmRSS` or `VmHWM`, as Linux gives it. */
const megabytes = (pid, field) =>
  Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;

/** The median of up to `runs` calls, after as many to warm up. A slow system gets fewer. Each call has a new number. */
async function sample({ measureMs }, runs, work) {
  let n = 0;
  const repeat = async (least, budgetMs) => {
    const [times, deadline] = [[], performance.now() + budgetMs];
    while (times.length < least || (times.length < runs && performance.now() < deadline))
      times.push(await timed(() => work(n++)));
    return times;
  };
  await repeat(1, 2 * measureMs);
  return median(await repeat(3, measureMs));
}

const numbers = (rows) => rows.map((row) => row.map(Number));

async function selectNumber(client, n) {
  assert.deepEqual(numbers(await client.rows(`SELECT ${n} + 1`)), [[n + 1]]);
}

async function lookUp(client, n) {
  const id = (n * 1_299_709 + 7) % EVENT_COUNT;
  const rows = await client.rows(`SELECT id, kind, amount, label FROM events WHERE id = ${id}`);
  assert.deepEqual(rows.map(String), [String([id, id % 100, ((id * 37) % 10000) / 4, `event-label-${id}`])]);
}

async function declareEvents(context) {
  context.hasEvents ??= context.client.execute(context.declare.events(await eventFiles()));
  await context.hasEvents;
}

const ALL_EVENTS = 'SELECT id, kind, amount, label FROM events';

/** The median of a server's first calls. */
async function sampleFirst(runs, work) {
  const times = [];
  while (times.length < Math.min(runs, FIRST_RUNS)) times.push(await timed(() => work(times.length)));
  return median(times);
}

/**
 * Times a small statement on a warm server, and then on a newly started Skep, which is what a test suite meets. The
 * peers' warm figure stands against both. `run` gives undefined for a system that sits it out.
 */
const small = (name, run) =>
  async function (context) {
    const { record, declare, startAnother } = context;
    const warm = await run(context, (runs, work) => sample(context.options, runs, work));
    if (warm === undefined) return;
    record(name, warm);
    if (context.system !== 'Skep') return record(`new ${name}`, warm);
    const server = await startAnother();
    try {
      const client = await server.connect();
      record(`new ${name}`, await run({ client, declare }, sampleFirst));
      await client.close();
    } finally {
      await server.stop();
    }
  };

const inserting = (kind) =>
  small(`${kind} insert`, async ({ client, declare }, measure) => {
    if (!declare[kind]) return undefined;
    const { table, create } = declare[kind];
    await client.execute(create);
    let count = 0;
    const time = await measure(100, () => client.execute(`INSERT INTO ${table} VALUES (${++count}, 'note')`));
    const stored = await client.rows(`SELECT count(*), sum(id) FROM ${table}`);
    assert.deepEqual(numbers(stored), [[count, (count * (count + 1)) / 2]]);
    return time;
  });

async function declareTpch({ client, declare, options }) {
  for (const statement of declare.tpch(await icebergTables(options.scale))) await client.execute(statement);
}

function tpchQuery(name, query) {
  async function run(context) {
    const { client, declare, record, options } = context;
    if (!declare.tpch) return;
    await (context.hasTpch ??= declareTpch(context));
    const { rows, time } = await timedQuery(client, query, options.runs);
    record(name, time, rows);
  }
  return Object.assign(run, { prepare: ({ scale }) => icebergTables(scale) });
}

/** Starts the system several times, and leaves the last one running. */
export async function startUp(system, record) {
  const [times, sizes] = [[], []];
  for (;;) {
    const began = performance.now();
    const server = await system.start();
    const client = await server.connect();
    await selectNumber(client, 1);
    if (!system.starts) return { server, client };
    times.push(performance.now() - began);
    sizes.push(megabytes(server.pid, 'VmRSS'));
    if (times.length === system.starts) {
      record('start', median(times));
      record('memory', median(sizes));
      return { server, client };
    }
    await client.close();
    await server.stop();
  }
}

export const WORKLOADS = {
  select: small('select', ({ client }, measure) => measure(2000, (n) => selectNumber(client, n))),

  lookup: small('lookup', async (context, measure) => {
    await declareEvents(context);
    return measure(500, (n) => lookUp(context.client, n));
  }),

  native: inserting('native'),
  iceberg: inserting('iceberg'),

  /** Before `fetch`, whose garbage would slow the DuckDB in this process. */
  async scan(context) {
    await declareEvents(context);
    context.record('scan', await sample(context.options, 9, () => context.client.execute(ALL_EVENTS)));
  },

  async fetch(context) {
    const { client, server, record } = context;
    if (!server.port) return;
    await declareEvents(context);
    let totals;
    const addUp = (values, i) => {
      let total = 0;
      for (const value of values) total += typeof value === 'string' ? value.length : value;
      totals[i] += total;
    };
    const time = await sample(context.options, 5, () => {
      totals = [0, 0, 0, 0];
      return client.execute(ALL_EVENTS, (columns) => columns.forEach(addUp));
    });
    record('fetch', time, [totals]);
  },

  async jdbc(context) {
    const { port } = context.server;
    if (!port) return;
    await declareEvents(context);
    const program = ['-cp', hiveJdbc(), path.join(import.meta.dirname, 'JdbcFetch.java')];
    const { stdout } = await run(java(), [...program, `jdbc:hive2://127.0.0.1:${port}/`, ALL_EVENTS, FETCH_SIZE]);
    const runs = numbers(stdout.match(/^fetched .*/gm).map((line) => line.split(' ').slice(1)));
    context.record('jdbc fetch', median(runs.slice(1).map(([time]) => time)), [runs[0].slice(1)]);
  },

  /** Each client alternates a constant and a point lookup. */
  async clients(context) {
    await declareEvents(context);
    const clients = [];
    while (clients.length < CLIENTS) clients.push(await context.server.connect());
    let n = 0;
    const throughput = async () => {
      const [first, deadline] = [n, performance.now() + context.options.measureMs];
      const alternate = async (client) => {
        while (performance.now() < deadline) for (const query of [selectNumber, lookUp]) await query(client, n++);
      };
      const time = await timed(() => Promise.all(clients.map(alternate)));
      return ((n - first) * 1000) / time;
    };
    await throughput();
    context.record('clients', await throughput());
    for (const client of clients) await client.close();
  },

  ...Object.fromEntries(TPCH_QUERIES.map((query, i) => [`tpch Q${i + 1}`, tpchQuery(`Q${i + 1}`, query)])),

  'tpch memory'({ server, declare, record }) {
    if (declare.tpch && server.pid) record('peak memory', megabytes(server.pid, 'VmHWM'));
  },

  ...LOG_WORKLOADS,

  /** Last, since it changes how the whole of DuckDB sorts NULL. */
  ...TPCDS_WORKLOADS,
};
