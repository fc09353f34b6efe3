// The framing of an Avro data file, read and written a block at a time.
import { randomBytes } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { ByteSink } from '../byte-sink.js';
import { corrupt } from '../codec.js';
import { compressor, decompressor } from '../compression.js';
import { SYNC_BYTES } from '../encoder.js';
import type { InputFile, OutputFile } from '../files.js';
import { hadoopDecompressor } from '../hadoop-codecs.js';
import type { FileRange, Segment } from '../pieces.js';
import { Cursor, FileCursor } from '../rows/cursor.js';
import { bytesOf } from '../vectors.js';

const MAGIC = Buffer.from('Obj\x01', 'latin1');
const MAX_LONG_BYTES = 10;
const MAX_BLOCK_BYTES = 512 << 20;
/** A record of nulls takes no bytes, so a block's size puts no bound on their number. */
export const MAX_ITEMS = 1 << 25;

export type AvroCompression = 'null' | 'deflate' | 'snappy' | 'zstandard';

export interface Block {
  readonly offset: number;
  readonly firstRow: number;
  readonly rowCount: number;
  readonly bytes: Buffer;
}

async function expanderOf(codec: string, limit: number): Promise<(bytes: Buffer) => Uint8Array> {
  if (codec === 'null') return (bytes) => bytes;
  if (codec === 'snappy') {
    const decompress = await decompressor(codec);
    return (bytes) => {
      const plain = decompress(bytes.subarray(0, -4), limit);
      if (crc32(plain) !== bytes.readUInt32BE(bytes.length - 4)) throw corrupt('a block fails its checksum');
      return plain;
    };
  }
  if (codec !== 'deflate' && codec !== 'bzip2' && codec !== 'zstandard') {
    throw new Error(`The Avro codec ${codec.slice(0, 40)} is not supported`);
  }
  const decompress = await (codec === 'deflate'
    ? decompressor(codec)
    : hadoopDecompressor(codec === 'bzip2' ? codec : 'zstd'));
  return (bytes) => decompress(bytes, limit);
}

/** The file's metadata, and the blocks that start in `range`. `segments` are the same blocks, unread. */
export async function openBlocks(
  input: InputFile,
  range: FileRange,
  maxBlockBytes = MAX_BLOCK_BYTES,
): Promise<{ metadata: ReadonlyMap<string, string>; blocks: Iterable<Block>; segments: Iterable<Segment> }> {
  if (!input.read(0, Math.min(input.size, MAGIC.length)).equals(MAGIC)) throw new Error('It is not an Avro data file');
  const file = new FileCursor(input);
  const long = () => file.parse(MAX_LONG_BYTES, (cursor) => cursor.zigzag());
  const metadata = new Map<string, string>();
  file.take(MAGIC.length);
  for (let count = long(); count !== 0; count = long()) {
    if (count < 0) long();
    for (let i = 0; i < Math.abs(count); i++) metadata.set(file.take(long()).toString(), file.take(long()).toString());
  }
  const sync = file.take(SYNC_BYTES);
  const expand = await expanderOf(metadata.get('avro.codec') ?? 'null', maxBlockBytes);

  function* heads() {
    for (let start = Math.max(file.position, range.start); start < Math.min(input.size, range.end);) {
      const head = new Cursor(input.read(start, Math.min(2 * MAX_LONG_BYTES, input.size - start)));
      const [rows, size] = [head.zigzag(), head.zigzag()];
      if (rows < 0 || rows > MAX_ITEMS || size < 0) throw corrupt(`the block at offset ${start} has no valid size`);
      yield { start, rows, dataStart: start + head.position, size };
      start += head.position + size + SYNC_BYTES;
    }
  }
  function* blocks(): Generator<Block> {
    let { firstRow = 0 } = range;
    for (const { start: offset, rows: rowCount, dataStart, size } of heads()) {
      const stored = input.read(dataStart, size + SYNC_BYTES);
      if (!stored.subarray(size).equals(sync)) throw corrupt(`the block at offset ${offset} has no marker after it`);
      yield { offset, firstRow, rowCount, bytes: bytesOf(expand(stored.subarray(0, size))) };
      firstRow += rowCount;
    }
  }
  return { metadata, blocks: blocks(), segments: heads() };
}

export function writeBytes(sink: ByteSink, bytes: Uint8Array): void {
  sink.zigzag(bytes.length);
  sink.bytes(bytes);
}

export function encodeHeader(
  metadata: Readonly<Record<string, string>>,
  codec: AvroCompression,
  sync: Uint8Array,
): Buffer {
  const header = new ByteSink();
  const entries = Object.entries({ ...metadata, 'avro.codec': codec });
  header.bytes(MAGIC);
  header.zigzag(entries.length);
  for (const text of entries.flat()) writeBytes(header, Buffer.from(text));
  header.zigzag(0);
  header.bytes(sync);
  return header.contents();
}

/** The function gives the pieces of a block. */
export async function blockEncoder(
  codec: AvroCompression,
  sync: Uint8Array,
): Promise<(rowCount: number, bytes: Buffer) => Uint8Array[]> {
  const compress = codec === 'null' ? undefined : await compressor(codec === 'zstandard' ? 'zstd' : codec);
  return (rowCount, bytes) => {
    const [head, stored, checksum] = [
      new ByteSink(),
      compress?.(bytes) ?? bytes,
      Buffer.alloc(codec === 'snappy' ? 4 : 0),
    ];
    if (checksum.length > 0) checksum.writeUInt32BE(crc32(bytes));
    head.zigzag(rowCount);
    head.zigzag(stored.length + checksum.length);
    return [head.contents(), stored, checksum, sync];
  };
}

/** Writes the header, and returns the way to add a block. */
export async function startBlocks(
  file: Pick<OutputFile, 'write'>,
  metadata: Readonly<Record<string, string>>,
  codec: AvroCompression,
): Promise<(rowCount: number, bytes: Buffer) => void> {
  const sync = randomBytes(SYNC_BYTES);
  const encodeBlock = await blockEncoder(codec, sync);
  file.write(encodeHeader(metadata, codec, sync));
  return (rowCount, bytes) => encodeBlock(rowCount, bytes).forEach((piece) => file.write(piece));
}
