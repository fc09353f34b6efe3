// The entry point of a thread that evaluates host functions. It must load every module that defines one.
import '../../../functions/registry.js';
import '../serdes/choose-serde.js';
import { parentPort, workerData } from 'node:worker_threads';
import { messageOf } from '../../../core/errors.js';
import type { WorkerReply } from '../../../core/runtime/worker-pool.js';
import { hostFunctionNamed } from '../../../functions/host.js';
import { evaluate, type Results } from './evaluate.js';
import type { HostTask } from './scheduler.js';

const cancelled = workerData as Int32Array;

function perform({ name, args }: HostTask): Results {
  const host = hostFunctionNamed(name);
  if (!host || 'start' in host) throw new Error(`A worker thread lacks the host function ${name}`);
  const results = evaluate(host, args, 1, () => Atomics.load(cancelled, 0) !== 0);
  if (!results) throw new Error('Cancelled');
  return results;
}

const send = (reply: WorkerReply<Results>) => parentPort?.postMessage(reply);

parentPort?.on('message', (task: HostTask) => {
  try {
    send({ result: perform(task) });
  } catch (error) {
    send({ error: messageOf(error) });
  }
});
send('ready');
