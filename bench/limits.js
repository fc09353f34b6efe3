// How the server's processor time and peak memory, and another client's wait, grow with a statement: each at a tenth of its
// size, then in full.
// Usage: node bench/limits.js [share of the full size]
import { setTimeout as sleep } from 'node:timers/promises';
import { LARGE, TABLE } from '../test/reliability/large-statements.js';
import { startWatchedServer, usageOf } from '../test/reliability/watched-server.js';
import { Client } from './peers/client.js';
import { timed } from './peers/timing.js';

const SHARE = Number(process.argv[2] ?? 1);
const PROBE = 'SELECT abs(-1)';

async function onNewServer(work) {
  const server = await startWatchedServer();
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

async function longestWait({ client, port }, statements) {
  const other = await Client.connect(port);
  await other.rows(PROBE);
  let [isDone, longest] = [false, 0];
  const running = client.run(...statements).finally(() => (isDone = true));
  for (; !isDone; await sleep(10)) longest = Math.max(longest, await timed(() => other.rows(PROBE)));
  await running;
  await other.close();
  return Math.round(longest);
}

for (const [name, { size, statements }] of Object.entries(LARGE)) {
  for (const count of [size / 10, size].map((full) => Math.ceil(full * SHARE))) {
    const used = await onNewServer((server) => usage(server, statements(count)));
    const wait = await onNewServer((server) => longestWait(server, statements(count)));
    console.log(`${count} ${name}: ${used}; another client's slowest query took ${wait} ms`);
  }
}
