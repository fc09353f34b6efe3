// Drives Skep and its peers with the same client and statements. docs/performance.md has the method.
//   npm run bench -- [--peers duckdb,spark,hive] [--only REGEX] [--scale 1] [--rows 1000000] [--runs 3]
//     [--seconds 5] [--memory-limit 2GB] [--save FILE] [--against FILE]
// `--seconds` is how long a short statement is measured, after twice as long to warm up.
// `--save` keeps the peers' figures and answers, and `--against` compares with kept ones.
import { readFileSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import { parseArgs } from 'node:util';
import { eventFiles } from './data.js';
import { disagreements, report } from './report.js';
import { SYSTEMS } from './systems.js';
import { startUp, WORKLOADS } from './workloads.js';

const text = (fallback) => ({ type: 'string', default: fallback });
const { values: flags } = parseArgs({
  options: {
    peers: text('duckdb,spark,hive'),
    only: text(''),
    scale: text('1'),
    rows: text('1000000'),
    runs: text('3'),
    seconds: text('5'),
    'memory-limit': text(''),
    save: text(''),
    against: text(''),
  },
});
const options = {
  scale: Number(flags.scale),
  rows: Number(flags.rows),
  runs: Number(flags.runs),
  measureMs: Number(flags.seconds) * 1000,
  memoryLimit: flags['memory-limit'],
};
const isWanted = (name) => new RegExp(flags.only).test(name);
process.once('SIGINT', () => process.exit(130));

// Everything is installed and written before anything is timed.
const systems = ['skep', ...flags.peers.split(',').filter(Boolean)].map((name) => {
  if (!SYSTEMS[name]) throw new Error(`There is no peer '${name}'.`);
  return SYSTEMS[name](options);
});
await eventFiles();
const workloads = Object.entries(WORKLOADS).filter(([name]) => isWanted(name));
for (const [, workload] of workloads) await workload.prepare?.(options);

const [results, failures] = [[], []];

async function start(system) {
  const figures = new Map();
  const record = (name, value, answer) => {
    figures.set(name, { value, answer });
    console.error(`${system.name} ${name}: ${value.toFixed(2)}`);
  };
  results.push([system.name, figures]);
  const started = await startUp(isWanted('start') ? system : { ...system, starts: 0 }, record);
  return {
    ...started,
    clients: [started.client],
    system: system.name,
    declare: system.declare,
    record,
    options,
    startAnother: () => system.start(),
  };
}

// A shared machine's speed drifts by more than the gaps that matter, so the systems take turns at each piece of work.
const contexts = [];
for (const system of systems) {
  const context = await start(system);
  context.server.suspend?.();
  contexts.push(context);
}
for (const [name, workload] of workloads) {
  for (const context of contexts) {
    context.server.resume?.();
    try {
      await workload(context);
    } catch (error) {
      failures.push(`${name} failed on ${context.system}: ${error.message}`);
    }
    context.server.suspend?.();
  }
}
for (const { clients, server } of contexts) {
  server.resume?.();
  for (const client of clients) await client.close();
  await server.stop();
}

if (flags.save)
  writeFileSync(flags.save, JSON.stringify(results.slice(1).map(([name, figures]) => [name, [...figures]])));
for (const [name, figures] of flags.against ? JSON.parse(readFileSync(flags.against, 'utf8')) : [])
  results.push([name, new Map(figures.filter(([figure]) => results[0][1].has(figure)))]);

const machine = `${os.availableParallelism()} cores of ${os.cpus()[0].model}, ${Math.round(os.totalmem() / 2 ** 30)} GB`;
console.log(
  `${machine}, Node ${process.versions.node}, scale ${options.scale}, ${options.rows} log rows\n\n${report(results)}`,
);
failures.push(...disagreements(results));
console.log(failures.join('\n') || 'The answers agree.');
if (failures.length > 0) process.exitCode = 1;
