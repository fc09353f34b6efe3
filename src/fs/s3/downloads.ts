import { Readable } from 'node:stream';
import { GetObjectCommand } from '@aws-sdk/client-s3';
import { executionError, HiveError } from '../../core/errors.js';
import type { ByteRange } from '../byte-ranges.js';
import type { Expected } from '../file-system.js';
import { statusOf, type Bucket } from './bucket.js';

export interface Download extends Expected {
  readonly range?: ByteRange | undefined;
}

/** The SDK's time-out and retries end with the headers. */
async function collect(body: unknown, idleMillis: number): Promise<Buffer> {
  if (!(body instanceof Readable)) throw new Error('the reply has no body');
  const timer = idleMillis > 0 ? setTimeout(() => body.destroy(new Error('it stalled')), idleMillis) : undefined;
  try {
    const chunks: Buffer[] = [];
    for await (const chunk of body) {
      chunks.push(chunk as Buffer);
      timer?.refresh();
    }
    return Buffer.concat(chunks);
  } finally {
    clearTimeout(timer);
  }
}

const changed = (file: string) =>
  executionError(`${file} changed while it was read, or is not the file that was listed`);

/** `file` is the object's name in messages. */
export async function download(bucket: Bucket, key: string, file: string, wanted: Download): Promise<Buffer> {
  const { range, version, bytes, signal } = wanted;
  if (range?.bytes === 0) return Buffer.alloc(0);
  const Range = range && `bytes=${range.offset}-${range.offset + range.bytes - 1}`;
  const command = new GetObjectCommand({
    Bucket: bucket.name,
    Key: key,
    Range,
    IfMatch: version,
    ...bucket.protection.customerKey,
  });
  for (let attempt = 1; ; attempt++) {
    let isAnswered = false;
    try {
      const { contents, ContentRange } = await bucket.request(async (client) => {
        // A signal of its own, since Node warns of many listeners on one.
        const reply = await client.send(command, signal ? { abortSignal: AbortSignal.any([signal]) } : {});
        isAnswered = true;
        return { ...reply, contents: await collect(reply.Body, bucket.settings.millis('fs.s3a.connection.timeout')) };
      });
      const size = ContentRange ? Number(ContentRange.split('/')[1]) : contents.length;
      if (bytes !== undefined && size !== bytes) throw changed(file);
      // A server may ignore the range.
      return range && !ContentRange ? contents.subarray(range.offset, range.offset + range.bytes) : contents;
    } catch (error) {
      signal?.throwIfAborted();
      if (statusOf(error) === 416 && bytes === undefined) return Buffer.alloc(0);
      if (statusOf(error) === 412 || statusOf(error) === 416) throw changed(file);
      if (!isAnswered || error instanceof HiveError || attempt >= bucket.settings.number('fs.s3a.attempts.maximum'))
        throw error;
    }
  }
}
