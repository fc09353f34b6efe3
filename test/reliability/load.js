// The load run, on Linux: node test/reliability/load.js [--minutes 10] [--sessions 1000] [--clients 64] [--heavy 4] [--seed 1]
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import os from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { Settings } from '../../dist/core/settings/settings.js';
import { Client } from '../support/client.js';
import { ENDLESS, Mix, SETUP } from './load-mix.js';
import { probing } from './load-probes.js';
import { startWatchedServer, usageOf } from './watched-server.js';
import { seeded } from './writers.js';

const TARGET_MS = 200;
// More than the server runs at once.
const FLOOD = 40;
const [MAX_GROWTH, SPARE_MEGABYTES, SPARE_HEAP_MEGABYTES, SPARE_DESCRIPTORS] = [1.1, 50, 10, 40];
const OVERTIME_MS = 300_000;

const DEFAULTS = { minutes: 10, sessions: 1000, clients: 64, heavy: 4, seed: 1 };
const { values } = parseArgs({
  options: Object.fromEntries(Object.keys(DEFAULTS).map((name) => [name, { type: 'string' }])),
});
const flags = Object.fromEntries(Object.entries({ ...DEFAULTS, ...values }).map(([name, text]) => [name, +text]));
assert.ok(flags.minutes > 0 && flags.sessions >= flags.clients, 'Give some minutes, and a session for each client');
const mixMillis = flags.minutes * 60_000;
const floodMillis = Math.min(mixMillis / 3, 60_000);

const failures = [];
const percentile = (list, share) => list.toSorted((a, b) => a - b)[Math.ceil(list.length * share) - 1];

function printTimes(title, times, target) {
  console.log(`\n| ${title} | Count | Median, ms | 99th percentile | Longest |\n| --- | --- | --- | --- | --- |`);
  for (const [name, list] of Object.entries(times).sort()) {
    const [median, p99, longest] = [0.5, 0.99, 1].map((share) => Math.round(percentile(list, share)));
    console.log(`| ${name} | ${list.length} | ${median} | ${p99}${p99 > target ? ' (missed)' : ''} | ${longest} |`);
  }
}

const sampleOf = (pid) => ({
  megabytes: Math.round(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1] / 1024),
  descriptors: readdirSync(`/proc/${pid}/fd`).length,
});

async function heapOf({ webPort }) {
  const metrics = await (await fetch(`http://127.0.0.1:${webPort}/metrics`)).text();
  return { heap: Math.round(/^nodejs_heap_size_used_bytes (\d+)/m.exec(metrics)[1] / 2 ** 20) };
}

/** The seconds that the event loop's thread has run, and has waited for a core. */
const loopTimesOf = (pid) =>
  readFileSync(`/proc/${pid}/schedstat`, 'utf8')
    .split(' ', 2)
    .map((nanos) => nanos / 1e9);

/** The first quarter warms the server up, so the last is compared with the second. */
function checkFlat(samples, what, spare) {
  const quarters = [0, 1, 2, 3].map((i) => samples.slice((samples.length * i) / 4, (samples.length * (i + 1)) / 4));
  const medians = quarters.map((quarter) =>
    percentile(
      quarter.map((sample) => sample[what]),
      0.5,
    ),
  );
  console.log(`The median of ${what} in each quarter of the run: ${medians.join(', ')}`);
  if (medians[3] > spare(medians[1])) failures.push(`The server's ${what} grew`);
}

/** A client takes its sessions in turn, and now and then replaces one. */
async function runClient(number, sessions, { port }, times, end) {
  const mix = new Mix(number, seeded(flags.seed * 1000 + number));
  for (let turn = 0; performance.now() < end; turn++) {
    const [place, kind] = [turn % sessions.length, number < flags.heavy ? 'heavy' : mix.nextKind()];
    const start = performance.now();
    await mix[kind](sessions[place]).catch((error) => failures.push(`${kind}: ${error.message}`));
    (times[kind === 'write' ? `write, ${mix.format}` : kind] ??= []).push(performance.now() - start);
    if (mix.random(50) > 0) continue;
    await sessions[place].close();
    sessions[place] = await Client.connect(port);
  }
}

async function runMix(server, shares) {
  const [times, samples, heaps] = [{}, [], []];
  const samplers = [
    setInterval(() => samples.push(sampleOf(server.pid)), 250).unref(),
    setInterval(async () => heaps.push(await heapOf(server)), 1000).unref(),
  ];
  const [end, before, loopBefore] = [performance.now() + mixMillis, usageOf(server.pid), loopTimesOf(server.pid)];
  setTimeout(() => samplers.forEach(clearInterval), mixMillis).unref();
  const probes = await probing(server, () =>
    Promise.all(shares.map((sessions, number) => runClient(number, sessions, server, times, end))),
  );
  printTimes('Work', times);
  printTimes('Probe, under the mix', probes, TARGET_MS);
  const { cpuMillis, megabytes } = usageOf(server.pid);
  console.log(
    `\nThe server took ${(cpuMillis - before.cpuMillis) / 1000} s of processor time, and ${megabytes} MB at most`,
  );
  const [ran, waited] = loopTimesOf(server.pid).map((seconds, i) => (seconds - loopBefore[i]).toFixed(1));
  console.log(`Its event loop ran for ${ran} s, and waited ${waited} s for a core`);
  checkFlat(samples, 'megabytes', (early) => early * MAX_GROWTH + SPARE_MEGABYTES);
  checkFlat(heaps, 'heap', (early) => early * MAX_GROWTH + SPARE_HEAP_MEGABYTES);
  checkFlat(samples, 'descriptors', (early) => early + SPARE_DESCRIPTORS);
}

async function runFlood(server) {
  const client = await Client.connect(server.port);
  for (let i = 0; i < FLOOD; i++) await client.start(ENDLESS);
  printTimes(`Probe, under ${FLOOD} endless queries`, await probing(server, () => sleep(floodMillis)), TARGET_MS);
  await client.close();
}

async function run(server) {
  await server.client.run(...SETUP);
  const atRest = sampleOf(server.pid);
  const shares = Array.from({ length: flags.clients }, () => []);
  for (let i = 0; i < flags.sessions; i++) shares[i % flags.clients].push(await Client.connect(server.port));
  await runMix(server, shares);
  await runFlood(server);
  await Promise.all(shares.flat().map((session) => session.close()));
  await sleep(1000);
  const { megabytes, descriptors } = sampleOf(server.pid);
  console.log(
    `\nAt rest before: ${atRest.megabytes} MB, ${atRest.descriptors} descriptors; after: ${megabytes} MB, ${descriptors}`,
  );
  if (descriptors > atRest.descriptors + SPARE_DESCRIPTORS) failures.push('Descriptors were left open');
  failures.push(...server.surprises());
}

console.log(`${JSON.stringify(flags)} on ${os.availableParallelism()} cores`);
const server = await startWatchedServer({ 'skep.engine.niceness': new Settings().text('skep.engine.niceness') });
const hung = sleep(mixMillis + floodMillis + OVERTIME_MS).then(() => assert.fail('The run did not end in time'));
await Promise.race([run(server), hung]).catch((error) => failures.push(error.stack));
await server.outcomeOf('the load run', async () => {}).catch((error) => failures.unshift(error.message));
await server.stop();
for (const failure of [...new Set(failures)].slice(0, 20)) console.log(`FAILED ${failure.slice(0, 1000)}`);
console.log(failures.length > 0 ? `${failures.length} failures` : 'No errors, no wrong answers and no growth');
process.exit(failures.length > 0 ? 1 : 0);
