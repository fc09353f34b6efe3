// A filter-and-aggregate scan of one ORC file: cold and warm, against Spark on the same file and Skep on Parquet.
// Usage: node bench/orc.js [rows]. With --memory, only the server's peak memory while it decodes every column.
import { readdirSync, readFileSync, statSync, utimesSync } from 'node:fs';
import path from 'node:path';
import { startServer } from '../dist/index.js';
import { java } from '../test/interop/java.js';
import { python, run } from '../test/interop/tools.js';
import { Client } from '../test/support/client.js';
import { temporaryDirectory } from '../test/support/server.js';

const rows = Number(process.argv.slice(2).find((argument) => /^\d+$/.test(argument)) ?? 6_000_000);
const directory = temporaryDirectory();
const COLUMNS = 'id bigint, quantity int, price decimal(12,2), discount double, flag string, shipped date, note string';
const query = (table) => `SELECT flag, count(*), sum(quantity), sum(price), avg(discount) FROM ${table}
  WHERE shipped <= DATE '1998-09-02' GROUP BY flag ORDER BY flag`;
const REPEATS = 5;

async function peer(...args) {
  const env = { ...process.env, JAVA_HOME: path.resolve(java(), '../..'), SPARK_LOCAL_IP: '127.0.0.1' };
  return (await run(python(), [path.join(import.meta.dirname, 'orc_peer.py'), ...args], { env, cwd: directory }))
    .stdout;
}

const median = (times) => times.toSorted((a, b) => a - b)[times.length >> 1];

async function timed(client, statement, prepare = () => {}) {
  const times = [];
  for (let i = 0; i <= REPEATS; i++) {
    prepare();
    const start = performance.now();
    await client.rows(statement);
    times.push(performance.now() - start);
  }
  return times;
}

const isMemory = process.argv.includes('--memory');
await peer('write', directory, String(rows));
const file = path.join(directory, 'orc', readdirSync(path.join(directory, 'orc'))[0]);
console.log(`${rows} rows, ${Math.round(statSync(file).size / 2 ** 20)} MB of ORC`);

const server = await startServer({ dataDir: temporaryDirectory() });
const client = await Client.connect(server.port);
await client.run(`CREATE EXTERNAL TABLE items (${COLUMNS}) STORED AS ORC LOCATION '${directory}/orc'`);
if (isMemory) {
  await client.rows(
    'SELECT max(id), max(quantity), max(price), max(discount), max(flag), max(shipped), max(note) FROM items',
  );
  const peakKb = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${server.pid}/status`, 'utf8'))[1];
  console.log(`The server's peak resident memory was ${Math.round(peakKb / 1024)} MB`);
} else {
  // A new modification time makes the cache miss.
  const [first, ...cold] = await timed(client, query('items'), () => utimesSync(file, new Date(), new Date()));
  const [, ...warm] = await timed(client, query('items'));
  await client.run('CREATE TABLE copied STORED AS PARQUET AS SELECT * FROM items');
  const [, ...parquet] = await timed(client, query('copied'));
  const [sparkFirst, ...spark] = JSON.parse(await peer('time', directory, query('items'), String(REPEATS + 1)));
  const report = (what, ours, peerName, theirs) =>
    console.log(
      `${what}: ${Math.round(ours)} ms; ${peerName} ${Math.round(theirs)} ms; ratio ${(ours / theirs).toFixed(2)}`,
    );
  report('First scan after the start', first, "Spark's first", sparkFirst);
  report('Later scans, not cached', median(cold), "Spark's later", median(spark));
  report('Cached scans', median(warm), 'Parquet', median(parquet));
}
await client.close();
await server.stop();
