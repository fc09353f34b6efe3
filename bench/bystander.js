// Another client, in a process of its own, so that the benchmark's own work is not counted against the server.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from './peers/client.js';
import { timed } from './peers/timing.js';

/** It repeats `query`. `slowest` gives the longest that took, in milliseconds, since the last call. */
export async function startBystander(port, query) {
  const child = fork(import.meta.filename, [port, query]);
  await once(child, 'message');
  return {
    async slowest() {
      child.send('');
      return Math.round((await once(child, 'message'))[0]);
    },
    async stop() {
      child.disconnect();
      await once(child, 'exit');
    },
  };
}

async function probe(port, query) {
  const client = await Client.connect(Number(port));
  await client.rows(query);
  let worst = 0;
  process.on('message', () => {
    process.send(worst);
    worst = 0;
  });
  process.on('disconnect', () => process.exit());
  process.send('ready');
  for (;;) {
    worst = Math.max(await timed(() => client.rows(query)), worst);
    await sleep(10);
  }
}

if (process.argv[1] === import.meta.filename) await probe(...process.argv.slice(2));
