// Time from launching the server to the answer of its first query, beside that of a Node process that does nothing.
import { spawnSync } from 'node:child_process';
import { startServer } from '../dist/index.js';
import { Client } from '../test/support/client.js';
import { temporaryDirectory } from '../test/support/server.js';

const RUNS = 9;
const [bare, skep] = [[], []];
for (let run = 0; run < RUNS; run++) {
  let start = performance.now();
  spawnSync(process.execPath, ['-e', '']);
  bare.push(performance.now() - start);

  start = performance.now();
  const server = await startServer({ dataDir: temporaryDirectory() });
  const client = await Client.connect(server.port);
  await client.rows('SELECT 1');
  skep.push(performance.now() - start);
  await client.close();
  await server.stop();
}
const median = (times) => times.sort((a, b) => a - b)[RUNS >> 1];
console.log(
  `Skep ${Math.round(median(skep))} ms, bare Node ${Math.round(median(bare))} ms: ${(median(skep) / median(bare)).toFixed(1)}×`,
);
