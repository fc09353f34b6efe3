// Writes text files as Hadoop has them, from the engine's plain UTF-8 lines.
import { unescaped } from '../../core/data/stray-bytes.js';
import { at } from '../../core/lists.js';
import { allBytes } from '../byte-strings.js';
import type { Encoder, EncoderContext } from '../encoder.js';
import type { WritableCodec } from '../hadoop-codecs.js';
import { streamCompression, type Checksum } from '../stream-compression.js';
import { bytesOf, expectKind } from '../vectors.js';
import { textEncoders } from './charsets.js';
import { LF, STAND_INS } from './record-delimiters.js';
import type { TextOptions } from './text-files.js';

const PIECE_BYTES = 1 << 20;

export interface TextWriteOptions {
  readonly text: TextOptions;
  readonly codec: WritableCodec | undefined;
}

function withDelimiter(lines: Buffer, recordDelimiter: string): Buffer {
  const records = lines.toString().replaceAll('\n', () => recordDelimiter);
  return Buffer.from(STAND_INS.reduce((text, [cutting, standIn]) => text.replaceAll(standIn, cutting), records));
}

/** The one column has the lines, each with its line break. Where a reader skips a header or footer, they are empty. */
export async function textEncoder(
  { text, codec }: TextWriteOptions,
  { checkpoint }: EncoderContext,
): Promise<Encoder<Checksum[]>> {
  const { recordDelimiter, headerLines, footerLines } = text;
  const { opening, compress, checksumOf, closing } = await streamCompression(codec);
  const newEncoder = textEncoders(text);

  const store = (chunks: Iterable<Buffer>, startsFile: boolean, write: (bytes: Uint8Array) => void): Checksum[] => {
    const [encode, checksums]: [ReturnType<typeof newEncoder>, Checksum[]] = [newEncoder(), []];
    // An encoder puts its byte order mark before the first text that it gets.
    if (!startsFile) encode(Buffer.of(LF));
    for (const lines of chunks) {
      const stored = encode(unescaped(recordDelimiter === undefined ? lines : withDelimiter(lines, recordDelimiter)));
      for (let start = 0; start < stored.length; start += PIECE_BYTES) {
        checkpoint();
        const piece = stored.subarray(start, start + PIECE_BYTES);
        write(compress(piece));
        if (checksumOf) checksums.push({ value: checksumOf(piece), length: piece.length });
      }
    }
    return checksums;
  };
  const emptyLines = (count: number, startsFile: boolean) => {
    const pieces: Uint8Array[] = [];
    return { pieces, checksums: store([Buffer.alloc(count, LF)], startsFile, (piece) => pieces.push(piece)) };
  };

  const header = emptyLines(headerLines, true);
  return {
    header: Buffer.concat([opening, ...header.pieces]),
    encode({ batches, isFirst, write }) {
      const chunks = Array.from(batches, ({ columns }) => bytesOf(allBytes(expectKind(at(columns, 0), 'bytes'))));
      return store(chunks, isFirst && headerLines === 0, write);
    },
    finish(summaries) {
      const { pieces, checksums } = emptyLines(footerLines, headerLines + summaries.length === 0);
      if (closing) pieces.push(closing([header.checksums, ...summaries, checksums].flat()));
      return { trailer: pieces, statistics: [] };
    },
  };
}
