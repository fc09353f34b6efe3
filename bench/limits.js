// How the server's processor time and peak memory, and another client's wait, grow with a statement: each at a tenth of its
// size, then in full. Then that wait beside the largest statements that the limits allow.
// Usage: node bench/limits.js [share of the full size]
import { setTimeout as sleep } from 'node:timers/promises';
import { LARGE, repeated, TABLE } from '../test/reliability/large-statements.js';
import { startWatchedServer, usageOf } from '../test/reliability/watched-server.js';
import { startBystander } from './bystander.js';

const SHARE = Number(process.argv[2] ?? 1);

const sized = (size, statements) => ({ size, statements });
const ids = (n) => repeated(n, (i) => i);
const LARGEST = {
  'items in an IN list': sized(1_900_000, LARGE['items in an IN list'].statements),
  'items in the IN list of a DELETE': sized(500_000, (n) => [
    'CREATE TABLE changed STORED BY ICEBERG AS SELECT * FROM t',
    `DELETE FROM changed WHERE id IN (${ids(n)})`,
  ]),
  'items in the IN list of a view': sized(500_000, (n) => [
    `CREATE VIEW listed AS SELECT id FROM t WHERE id IN (${ids(n)})`,
    'SELECT * FROM listed',
  ]),
  'rows of 200 bytes in an INSERT': sized(480_000, (n) => [
    `INSERT INTO t VALUES ${repeated(n, (i) => `(${i}, '${'x'.repeat(175)}', ${i}.5)`)}`,
  ]),
  'characters in a literal': sized(95_000_000, (n) => [`SELECT length('${'x'.repeat(n)}')`]),
  'computed columns': sized(15_000, (n) => [`SELECT ${repeated(n, (i) => `id + ${i} AS c${i}`)} FROM t`]),
  'columns of 8 expressions, explained': sized(190_000, (n) => [
    `EXPLAIN SELECT ${repeated(n, (i) => `concat(upper(s), lower(s), s, s, s) c${i}`)} FROM t`,
  ]),
  'branches of a UNION ALL': sized(2400, LARGE['branches of a UNION ALL'].statements),
  'columns in a table': sized(50_000, (n) => [
    `CREATE TABLE w (${repeated(n, (i) => `c${i} INT`)})`,
    'SELECT * FROM w',
  ]),
  'partitions added': sized(20_000, (n) => [
    'CREATE TABLE parted (s STRING) PARTITIONED BY (id INT)',
    `ALTER TABLE parted ADD ${repeated(n, (i) => `PARTITION (id = ${i})`, ' ')}`,
  ]),
};

async function onNewServer(work) {
  const server = await startWatchedServer({ 'skep.engine.niceness': 15 });
  try {
    await server.client.run(...TABLE);
    return await work(server);
  } finally {
    await server.stop();
  }
}

async function usage({ client, pid }, statements) {
  const before = usageOf(pid);
  await client.run(...statements);
  const after = usageOf(pid);
  return `${after.cpuMillis - before.cpuMillis} ms, +${after.megabytes - before.megabytes} MB`;
}

async function watched(server, statements) {
  const bystander = await startBystander(server.port, 'SELECT abs(-1)');
  try {
    const used = await usage(server, statements);
    await sleep(100);
    return { used, wait: `another client's slowest query took ${await bystander.slowest()} ms` };
  } finally {
    await bystander.stop();
  }
}

for (const [name, { size, statements }] of Object.entries(LARGE)) {
  for (const count of [size / 10, size].map((full) => Math.ceil(full * SHARE))) {
    const used = await onNewServer((server) => usage(server, statements(count)));
    const { wait } = await onNewServer((server) => watched(server, statements(count)));
    console.log(`${count} ${name}: ${used}; ${wait}`);
  }
}

for (const [name, { size, statements }] of Object.entries(LARGEST)) {
  const count = Math.ceil(size * SHARE);
  const { used, wait } = await onNewServer((server) => watched(server, statements(count)));
  console.log(`${count} ${name}: ${used}; ${wait}`);
}
