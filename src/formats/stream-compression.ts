// A compressed text file, from pieces that are compressed apart. Those of gzip and zlib make one stream, since not every
// reader goes on to a second.
import { constants, crc32, deflateRawSync, deflateSync } from 'node:zlib';
import type { Compress } from './compression.js';
import { hadoopCompressor, ZLIB_LEVEL, type WritableCodec } from './hadoop-codecs.js';

/** Of a piece before compression. */
export interface Checksum {
  readonly value: number;
  readonly length: number;
}

export interface StreamCompression {
  readonly opening: Uint8Array;
  readonly compress: Compress;
  readonly checksumOf?: (bytes: Uint8Array) => number;
  readonly closing?: (pieces: readonly Checksum[]) => Uint8Array;
}

const LAST_EMPTY_BLOCK = [3, 0];
const ADLER_MODULUS = 65_521;
/** As in CRC-32, the highest bit is the coefficient of x^0. */
const [ONE, X_TO_THE_8, POLYNOMIAL] = [1 << 31, 1 << 23, 0xedb88320];

function multiply(a: number, b: number): number {
  let product = 0;
  for (; a !== 0; a <<= 1, b = (b >>> 1) ^ (b & 1 ? POLYNOMIAL : 0)) if (a < 0) product ^= b;
  return product;
}

/** Each byte that follows multiplies a CRC by x^8. */
function combineCrcs(first: number, { value, length }: Checksum): number {
  let shift = ONE;
  for (let power = X_TO_THE_8; length > 0; length >>>= 1, power = multiply(power, power))
    if (length & 1) shift = multiply(shift, power);
  return multiply(shift, first) ^ value;
}

function combineAdlers(first: number, { value, length }: Checksum): number {
  const added = (first & 0xffff) + ADLER_MODULUS - 1;
  const high = ((first >>> 16) + (value >>> 16) + length * added) % ADLER_MODULUS;
  return (high << 16) | ((added + (value & 0xffff)) % ADLER_MODULUS);
}

const openEnded: Compress = (bytes) =>
  deflateRawSync(bytes, { level: ZLIB_LEVEL, finishFlush: constants.Z_SYNC_FLUSH });

const GZIP: StreamCompression = {
  opening: Uint8Array.of(0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff),
  compress: openEnded,
  checksumOf: crc32,
  closing(pieces) {
    const closing = Buffer.from([...LAST_EMPTY_BLOCK, ...Buffer.alloc(8)]);
    closing.writeInt32LE(pieces.reduce(combineCrcs, 0), 2);
    closing.writeInt32LE(
      pieces.reduce((total, { length }) => (total + length) | 0, 0),
      6,
    );
    return closing;
  },
};

const ZLIB: StreamCompression = {
  opening: Uint8Array.of(0x78, 0x9c),
  compress: openEnded,
  // Node has no Adler-32 but the one that ends a stream.
  checksumOf: (bytes) => deflateSync(bytes, { level: 0 }).subarray(-4).readUInt32BE(),
  closing(pieces) {
    const closing = Buffer.from([...LAST_EMPTY_BLOCK, ...Buffer.alloc(4)]);
    closing.writeInt32BE(pieces.reduce(combineAdlers, 1), 2);
    return closing;
  },
};

export async function streamCompression(codec: WritableCodec | undefined): Promise<StreamCompression> {
  if (codec === 'gzip' || codec === 'deflate') return codec === 'gzip' ? GZIP : ZLIB;
  return { opening: new Uint8Array(), compress: codec ? await hadoopCompressor(codec) : (bytes) => bytes };
}
