// Gives every function, cast and SerDe the same bytes in cells of 1 KB, 100 KB and 10 MB, under a memory limit. The three
// figures of a linear one are alike. Usage: node bench/cells.js [--bytes TOTAL] [--memory LIMIT] [--only REGEX]
import { cpSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { startWatchedServer, usageOf } from '../test/reliability/watched-server.js';
import { Client } from '../test/support/client.js';
import { temporaryDirectory } from '../test/support/server.js';
import { casesOf, tableOf, writeCells } from './cell-cases.js';
import { Client as BulkClient } from './peers/client.js';

const { values: options } = parseArgs({
  options: {
    bytes: { type: 'string', default: '10000000' },
    memory: { type: 'string', default: '1GB' },
    only: { type: 'string', default: '' },
  },
});
const TOTAL = Number(options.bytes);
const SIZES = [...new Set([10_000, 100, 1].map((cells) => Math.max(Math.floor(TOTAL / cells), 50)))];
/** Of processor time, after which a statement is cancelled. */
const PATIENCE_MS = 5000;
const PROMPT_MS = 200;
const POLL_MS = 20;

const directory = temporaryDirectory();
for (const size of SIZES) await writeCells(directory, size, Math.ceil(TOTAL / size));

async function start() {
  const server = await startWatchedServer({ 'skep.engine.memory.limit': options.memory });
  const copy = path.join(server.temporary, 'cells');
  cpSync(directory, copy, { recursive: true });
  await server.client.run(...SIZES.map((size) => tableOf(copy, size)));
  return { ...server, other: await Client.connect(server.port), bulk: await BulkClient.connect(server.port) };
}

async function millisOf(work) {
  const started = performance.now();
  await work();
  return Math.round(performance.now() - started);
}

/** Runs a statement to its end, or until it has had `patience`, while another client keeps asking. */
async function watch({ client, other, bulk, pid }, statement, patience) {
  // Resets the peak of the process's memory.
  writeFileSync(`/proc/${pid}/clear_refs`, '5');
  const [before, started] = [usageOf(pid), performance.now()];
  const seen = { otherMillis: 0 };
  const note = () => {
    const { cpuMillis, megabytes } = usageOf(pid);
    if (megabytes > 0) Object.assign(seen, { cpuMillis: cpuMillis - before.cpuMillis, megabytes });
  };
  try {
    // Decoding a large result here would hold up the other client, which shares this process.
    const operationHandle = patience === Infinity ? undefined : await client.start(statement);
    const ended = (operationHandle ? client.drain(operationHandle) : bulk.execute(statement))
      .catch((error) => (seen.error = error.message))
      .then(() => (seen.millis = Math.round(performance.now() - started)));
    while (seen.millis === undefined && !(seen.cpuMillis > patience)) {
      seen.otherMillis = Math.max(seen.otherMillis, await millisOf(() => other.rows('SELECT abs(-1)')));
      await Promise.race([ended, sleep(POLL_MS)]);
      note();
    }
    if (seen.millis !== undefined) return seen;
    const cancelMillis = await millisOf(() => other.call('CancelOperation', { operationHandle }).catch(() => {}));
    await sleep(PROMPT_MS);
    const cancelled = usageOf(pid);
    await sleep(PROMPT_MS);
    const worksOn = usageOf(pid).cpuMillis - cancelled.cpuMillis > POLL_MS;
    return { ...seen, error: undefined, millis: undefined, cancelMillis, worksOn };
  } catch (error) {
    return { ...seen, error: error.message };
  }
}

let server = await start();
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => server.stop().then(() => process.exit(1)));

async function watchAndRecover(statement, patience) {
  const seen = await watch(server, statement, patience);
  // Memory that the allocator keeps would count against the next statement.
  if (seen.error || seen.worksOn || seen.megabytes > 700) {
    await server.stop();
    server = await start();
  }
  return seen;
}

async function measure(statements, isFetch) {
  if (isFetch) return watchAndRecover(statements[0], Infinity);
  await server.client.run(...statements.slice(0, -1));
  const seen = await watchAndRecover(statements.at(-1), PATIENCE_MS);
  if (seen.error || !(seen.millis > 4 * PROMPT_MS) || statements.length > 1) return seen;
  const { cancelMillis, worksOn } = await watchAndRecover(statements[0], seen.cpuMillis / 4);
  return { ...seen, cancelMillis, worksOn };
}

function described({ error, millis, cpuMillis, megabytes, otherMillis, cancelMillis, worksOn }) {
  if (error) return `FAILS at ${megabytes} MB: ${error.replace(/\s+/g, ' ').slice(0, 140)}`;
  const cancel = cancelMillis === undefined ? '' : `, cancel ${cancelMillis} ms${worksOn ? ' but WORKS ON' : ''}`;
  const time = millis === undefined ? 'DOES NOT END' : `${millis} ms (${cpuMillis} of CPU)`;
  return `${time}, ${megabytes} MB, other client ${otherMillis} ms${cancel}`;
}

console.log(
  `| Case | ${SIZES.map((size) => `${size} bytes a cell`).join(' | ')} |\n| --- |${' --- |'.repeat(SIZES.length)}`,
);
for (const { name, statementsOn } of await casesOf(server.client, `cells${SIZES[0]}`, new RegExp(options.only))) {
  const results = [];
  for (const size of SIZES)
    results.push(
      await measure(statementsOn(`cells${size}`), name.startsWith('fetch')).catch((error) => ({
        error: error.message,
      })),
    );
  if (results.some(({ error }) => error)) process.exitCode = 1;
  console.log(`| ${name} | ${results.map(described).join(' | ')} |`);
}
await server.stop();
