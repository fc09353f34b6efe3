import path from 'node:path';
import { loadCharset, UTF8 } from '../../../formats/text/charsets.js';
import type { TextCopy } from './text-job.js';
import { runInWorker } from './worker-pool.js';

const TEXT_JOB = path.join(import.meta.dirname, 'text-job.js');

export async function copyText(source: string, target: string, copy: TextCopy, signal: AbortSignal): Promise<void> {
  // A worker's error would lose its code.
  if (copy.options.encoding !== UTF8) loadCharset(copy.options.encoding);
  await runInWorker({ kind: 'job', module: TEXT_JOB, source, target, options: copy }, signal);
}
