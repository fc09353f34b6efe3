// The entry point of a worker thread. It does one task at a time.
import { rmSync } from 'node:fs';
import { parentPort, workerData } from 'node:worker_threads';
import { messageOf } from '../../../core/errors.js';
import { withInputFile, type InputFile } from '../../../formats/files.js';
import { profileOfRange } from '../../../formats/text/profile.js';
import { cut, decode } from './decode-task.js';
import type { FileJob, Reply, Task } from './tasks.js';

const cancelled = workerData as Int32Array;

function checkpoint(): void {
  if (Atomics.load(cancelled, 0) !== 0) throw new Error('Cancelled');
}

async function perform(task: Task): Promise<Reply> {
  try {
    if (task.kind === 'cut') return { result: await cut(task, checkpoint) };
    if (task.kind === 'profile') {
      const profile = (file: InputFile) => Promise.resolve(profileOfRange(file, task.range, task.isCopy, checkpoint));
      return { result: await withInputFile(task.source, profile) };
    }
    if (task.kind === 'decode') return { result: await decode(task, checkpoint) };
    if (task.kind === 'encode') return { result: await (await import('./encode-task.js')).encode(task, checkpoint) };
    const { job } = (await import(task.module)) as { job: FileJob<unknown> };
    return { result: await job(task.source, task.target, task.options, checkpoint) };
  } catch (error) {
    if ('target' in task) rmSync(task.target, { force: true });
    return { error: messageOf(error) };
  }
}

const send = (reply: Reply) => parentPort?.postMessage(reply);

parentPort?.on('message', (task: Task) => void perform(task).then(send));
send('ready');
