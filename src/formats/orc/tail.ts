// The end of a file: its postscript, footer and stripe statistics.
import { sumOf } from '../../core/lists.js';
import { corrupt } from '../codec.js';
import { decompressor } from '../compression.js';
import type { InputFile } from '../files.js';
import { COMPRESSIONS, JAVA_WRITER, MAGIC, MAX_CHUNK_BYTES } from './constants.js';
import { InputStream, type ChunkedFile } from './input-stream.js';
import { Message } from '../protobuf.js';
import { parseSchema, type OrcColumn } from './schema.js';

export interface StripeInformation {
  readonly offset: number;
  /** The index and data streams, which the stripe's footer follows. */
  readonly streamBytes: number;
  readonly hasIndex: boolean;
  readonly footerBytes: number;
  readonly rowCount: number;
}

export interface Tail extends ChunkedFile {
  readonly root: OrcColumn;
  readonly stripes: readonly StripeInformation[];
  readonly rowIndexStride: number;
  readonly isFromJava: boolean;
  readonly writerVersion: number;
  readonly calendar: number;
  /** By column id. */
  readonly statistics: readonly Buffer[];
  /** For each stripe, a message whose field 1 has them by column id. A file need not have any. */
  stripeStatistics(): readonly Buffer[];
}

const DEFAULT_CHUNK_BYTES = 256 << 10;

export const readMessage = (source: ChunkedFile, start: number, length: number): Message =>
  new Message(new InputStream(source, start, length).all());

function readPostscript(file: InputFile): { postscript: Message; start: number } {
  const hasMagicAt = (position: number) => position >= 0 && file.read(position, MAGIC.length).toString() === MAGIC;
  if (file.size <= MAGIC.length || !hasMagicAt(0))
    throw new Error(`It is not an ORC file: it does not start with ${MAGIC}`);
  const length = file.read(file.size - 1, 1).readUInt8();
  const start = file.size - 1 - length;
  try {
    const postscript = new Message(file.read(start, length));
    // Hive 0.11 could leave the magic out, but always wrote the length of the footer and the kind of compression.
    const magic = postscript.text(8000) ?? (postscript.number(2) === undefined ? '' : MAGIC);
    if (magic === MAGIC && postscript.number(1)) return { postscript, start };
  } catch {
    // The message below says more than the parser's.
  }
  throw corrupt('it does not end in an ORC postscript');
}

export async function readTail(file: InputFile): Promise<Tail> {
  const { postscript, start } = readPostscript(file);
  const version = postscript.numbers(4);
  if ((version[0] ?? 0) > 0) throw new Error(`It has format version ${version.join('.')}, which is not supported`);
  const compression = COMPRESSIONS[postscript.number(2) ?? 0];
  if (!compression) throw new Error(`It has compression number ${postscript.number(2)}, which is unknown`);
  const source: ChunkedFile = {
    file,
    decompress: compression === 'none' ? undefined : await decompressor(compression),
    chunkBytes: Math.min(postscript.number(3) || DEFAULT_CHUNK_BYTES, 8 * MAX_CHUNK_BYTES),
  };

  const [footerBytes = 0, metadataBytes = 0] = [postscript.number(1), postscript.number(5)];
  const metadataStart = start - footerBytes - metadataBytes;
  if (metadataStart < MAGIC.length) throw corrupt('its footer is longer than the file');
  const footer = readMessage(source, start - footerBytes, footerBytes);
  if (footer.message(10)?.bytes(3)) throw new Error('It has encrypted columns, which are not supported');

  let end = MAGIC.length;
  const stripes = footer.messages(3).map((stripe): StripeInformation => {
    const [offset = 0, index = 0, data = 0, footerBytes = 0, rowCount = 0] = [1, 2, 3, 4, 5].map((n) =>
      stripe.number(n),
    );
    if (offset < end || offset + index + data + footerBytes > metadataStart) throw corrupt('a stripe is out of place');
    end = offset + index + data + footerBytes;
    return { offset, streamBytes: index + data, hasIndex: index > 0, footerBytes, rowCount };
  });
  if (sumOf(stripes, (stripe) => stripe.rowCount) !== (footer.number(6) ?? 0)) {
    throw corrupt('its stripes do not add up to its number of rows');
  }

  let stripeStatistics: Buffer[] | undefined;
  return {
    ...source,
    root: parseSchema(footer.messages(4)),
    stripes,
    rowIndexStride: footer.number(8) ?? 0,
    isFromJava: (footer.number(9) ?? JAVA_WRITER) === JAVA_WRITER,
    writerVersion: postscript.number(6) ?? 0,
    calendar: footer.number(11) ?? 0,
    statistics: footer.allBytes(7),
    stripeStatistics: () => (stripeStatistics ??= readMessage(source, metadataStart, metadataBytes).allBytes(1)),
  };
}
