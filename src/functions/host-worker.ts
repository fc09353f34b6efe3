// The entry point of a thread that evaluates worker functions, a batch at a time.
import { parentPort } from 'node:worker_threads';
import { messageOf } from '../core/errors.js';
import type { WorkerReply } from '../core/runtime/worker-pool.js';
import { mapBatch, type HostValue } from './host.js';
import { definedHere, type HostTask } from './worker-functions.js';

async function evaluate({ module, name, rows }: HostTask): Promise<HostValue[]> {
  await import(module);
  const onRow = definedHere.get(name);
  if (!onRow) throw new Error(`${module} does not define ${name}`);
  let result: HostValue = null;
  // The engine repeats constant arguments for every row.
  return mapBatch(rows, (row, i) =>
    rows[i - 1]?.every((cell, j) => cell === row[j]) ? result : (result = onRow(row)),
  );
}

const send = (reply: WorkerReply<HostValue[]>) => parentPort?.postMessage(reply);

parentPort?.on('message', (task: HostTask) => {
  evaluate(task).then(
    (result) => send({ result }),
    (error: unknown) => send({ error: messageOf(error) }),
  );
});
send('ready');
