// How the server's processor time and peak memory grow with a statement: each at a tenth of its size, then in full.
// Usage: node bench/limits.js [share of the full size]
import { LARGE, TABLE } from '../test/reliability/large-statements.js';
import { startWatchedServer, usageOf } from '../test/reliability/watched-server.js';

const SHARE = Number(process.argv[2] ?? 1);

async function measure(statements) {
  const server = await startWatchedServer();
  try {
    await server.client.run(...TABLE);
    const before = usageOf(server.pid);
    await server.client.run(...statements);
    const after = usageOf(server.pid);
    return `${after.cpuMillis - before.cpuMillis} ms, +${after.megabytes - before.megabytes} MB`;
  } finally {
    await server.stop();
  }
}

for (const [name, { size, statements }] of Object.entries(LARGE))
  for (const count of [size / 10, size].map((full) => Math.ceil(full * SHARE)))
    console.log(`${count} ${name}: ${await measure(statements(count))}`);
