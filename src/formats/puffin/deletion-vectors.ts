// Deletion vectors: the deleted positions of one data file each, as blobs in a Puffin file.
import { open } from 'node:fs/promises';
import { crc32 } from 'node:zlib';
import { executionError, messageOf } from '../../core/errors.js';
import { decodeRoaring, encodeRoaring } from './roaring.js';

export const FILE_MAGIC = Buffer.from('PFA1');
const VECTOR_MAGIC = Buffer.of(0xd1, 0xd3, 0x39, 0x64);
const POSITION_FIELD_ID = 2147483645;

export interface BlobPlace {
  readonly offset: number;
  readonly bytes: number;
}

/** The positions in ascending order, some at a time. */
export async function readVector(path: string, { offset, bytes }: BlobPlace): Promise<Iterable<number[]>> {
  try {
    const file = await open(path);
    const { buffer } = await file.read(Buffer.alloc(bytes), 0, bytes, offset).finally(() => file.close());
    const body = buffer.subarray(4, -4);
    const isIntact = body.subarray(0, 4).equals(VECTOR_MAGIC) && crc32(body) === buffer.readUInt32BE(bytes - 4);
    if (!isIntact) throw new Error('its deletion vector is corrupt');
    return decodeRoaring(body.subarray(4));
  } catch (error) {
    throw executionError(`Cannot read ${path}: ${messageOf(error)}`, error);
  }
}

const bigEndian = (word: number) => Buffer.from(Uint32Array.of(word).buffer).reverse();

/** A Puffin file, and where each vector lies in it. The positions ascend, and none is repeated. */
export function encodeVectors(vectors: readonly { dataFile: string; positions: Float64Array }[]): {
  file: Buffer;
  places: BlobPlace[];
} {
  let end = FILE_MAGIC.length;
  const blobs = vectors.map(({ dataFile, positions }) => {
    const body = Buffer.concat([VECTOR_MAGIC, encodeRoaring(positions)]);
    const content = Buffer.concat([bigEndian(body.length), body, bigEndian(crc32(body))]);
    const entry = {
      type: 'deletion-vector-v1',
      fields: [POSITION_FIELD_ID],
      'snapshot-id': -1,
      'sequence-number': -1,
      offset: end,
      length: content.length,
      properties: { 'referenced-data-file': dataFile, cardinality: String(positions.length) },
    };
    end += content.length;
    return { content, entry };
  });
  const footer = Buffer.from(JSON.stringify({ blobs: blobs.map(({ entry }) => entry) }));
  const sizeAndFlags = Buffer.from(Uint32Array.of(footer.length, 0).buffer);
  const contents = blobs.map(({ content }) => content);
  return {
    file: Buffer.concat([FILE_MAGIC, ...contents, FILE_MAGIC, footer, sizeAndFlags, FILE_MAGIC]),
    places: blobs.map(({ entry }) => ({ offset: entry.offset, bytes: entry.length })),
  };
}
