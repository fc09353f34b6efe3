// Decompresses a text file in a worker thread.
import { createReadStream, createWriteStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { createGunzip, createInflate } from 'node:zlib';
import { messageOf, systemCodeOf } from '../../../core/errors.js';
import { corrupt } from '../../../formats/codec.js';
import { withInputFile, withOutputFile } from '../../../formats/files.js';
import { expander, type HadoopCodec } from '../../../formats/hadoop-codecs.js';
import type { Checkpoint, FileJob } from '../transcoding/tasks.js';

const CHUNK_BYTES = 1 << 20;

/** A file may hold several streams, as `cat` and `getmerge` make it, and zlib stops at the end of one. */
async function* inflated(source: string, codec: 'gzip' | 'deflate', checkpoint: Checkpoint): AsyncGenerator<Buffer> {
  const { size } = await stat(source);
  for (let start = 0; start < size;) {
    const inflate = (codec === 'gzip' ? createGunzip : createInflate)({ chunkSize: CHUNK_BYTES });
    const input = createReadStream(source, { start, highWaterMark: CHUNK_BYTES });
    try {
      for await (const piece of input.on('error', (error) => inflate.destroy(error)).pipe(inflate)) {
        checkpoint();
        yield piece as Buffer;
      }
    } finally {
      input.destroy();
    }
    start += inflate.bytesWritten;
  }
}

const decompress: FileJob<HadoopCodec> = async (source, target, codec, checkpoint) => {
  if (codec === 'gzip' || codec === 'deflate')
    return pipeline(inflated(source, codec, checkpoint), createWriteStream(target));
  const expand = await expander(codec);
  await withInputFile(source, (input) =>
    withOutputFile(target, (output) =>
      expand(input, (piece) => {
        checkpoint();
        output.write(piece);
      }),
    ),
  );
};

export const job: FileJob<HadoopCodec> = (source, target, codec, checkpoint) =>
  decompress(source, target, codec, checkpoint).catch((error: unknown) => {
    const isSystemError = /^E[A-Z]+$/.test(String(systemCodeOf(error)));
    throw isSystemError ? error : corrupt(`it does not decompress as ${codec} (${messageOf(error)})`);
  });
