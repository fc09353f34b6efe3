// The runs on Spark that are too long for CI. SPARK_REMOTE names a cluster to use in place of a Spark in one process;
// its catalog `skep`, if it has one, must point at the port SKEP_WEB_PORT.
//   node test/interop/spark/run.js scripts [REGEX]
//   node test/interop/spark/run.js conformance LOG [REGEX]
import { writeFileSync } from 'node:fs';
import { startServer } from '../../../dist/index.js';
import { Client } from '../../support/client.js';
import { freePort } from '../../support/ports.js';
import { temporaryDirectory } from '../../support/server.js';
import { startOneProcess } from './cluster.js';
import { conformance, shared } from './conformance.js';
import { listOf, REFUSALS, runOnSpark, scriptNames } from './scripts.js';

const SCRIPTS_AT_ONCE = 2;

async function scripts(port, only) {
  const names = scriptNames().filter((name) => new RegExp(only).test(name));
  const tallies = [];
  const takeEach = async () => {
    for (let name; (name = names.shift());) {
      const tally = await runOnSpark(name, await Client.connect(port));
      console.log([`${name}: ran ${tally.ran}, refused ${tally.refused.length}`, ...tally.failures].join('\n'));
      tallies.push(tally);
    }
  };
  await Promise.all(Array.from({ length: SCRIPTS_AT_ONCE }, takeEach));
  const [refused, failures] = ['refused', 'failures'].map((key) => tallies.flatMap((tally) => tally[key]));
  const ran = tallies.reduce((sum, tally) => sum + tally.ran, 0);
  console.log(`${tallies.length} scripts: ran ${ran}, refused ${refused.length}, failed ${failures.length}`);
  if (!only) writeFileSync(REFUSALS, listOf(refused));
  process.exitCode = Number(failures.length > 0);
}

const [command, ...args] = process.argv.slice(2);
const run = { scripts, conformance }[command];
if (!run || (run === conformance && args.length === 0)) throw new Error('Say scripts, or conformance and a log file');
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(130));
const webPort = Number(process.env.SKEP_WEB_PORT ?? (await freePort()));
const remote = process.env.SPARK_REMOTE ?? (await startOneProcess(webPort)).remote;
const server = await startServer({
  dataDir: temporaryDirectory(),
  webPort,
  allowPaths: run === conformance ? [shared] : [],
  hiveconf: { 'skep.spark.remote': remote, ...(run === scripts && { 'hive.local.time.zone': 'UTC' }) },
});
await run(server.port, ...args);
await server.stop();
process.exit();
