// Decompresses a text file in a worker thread.
import { createReadStream, createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { createGunzip, createInflate } from 'node:zlib';
import { messageOf, systemCodeOf } from '../../../core/errors.js';
import { corrupt } from '../../../formats/codec.js';
import { withInputFile, withOutputFile } from '../../../formats/files.js';
import { expander, type HadoopCodec } from '../../../formats/hadoop-codecs.js';
import type { FileJob } from '../transcoding/tasks.js';

const CHUNK_BYTES = 1 << 20;

const decompress: FileJob<HadoopCodec> = async (source, target, codec, checkpoint) => {
  if (codec === 'gzip' || codec === 'deflate') {
    async function* checked(pieces: AsyncIterable<Buffer>) {
      for await (const piece of pieces) {
        checkpoint();
        yield piece;
      }
    }
    const inflate = (codec === 'gzip' ? createGunzip : createInflate)({ chunkSize: CHUNK_BYTES });
    return pipeline(
      createReadStream(source, { highWaterMark: CHUNK_BYTES }),
      inflate,
      checked,
      createWriteStream(target),
    );
  }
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
