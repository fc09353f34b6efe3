// Hashes of a value's bytes. The engine can walk bytes only with a lambda, which copies the value for each of them.
import { murmur3 } from '../../../../core/data/murmur3.js';
import { hostFunction, type ByteRange } from '../../../host.js';
import type { Operand, Sql } from '../../../sql.js';

/** Gives an INTEGER for a string or a binary value. */
function byteHash(name: string, run: (bytes: ByteRange) => number): (value: Operand) => Sql {
  const ofText = hostFunction({ name: `${name}_of_text`, takes: ['textBytes'], returns: 'integer', run });
  const ofBinary = hostFunction({ name: `${name}_of_binary`, takes: ['binaryBytes'], returns: 'integer', run });
  return (value) => (value.type.kind === 'binary' ? ofBinary(value) : ofText(value));
}

/** The hash of four signed bytes, the first of which is the lowest. Adding 128 to each lets two share a product. */
function hashOfWord(word: number): number {
  const raised = word ^ 0x80808080;
  const pairs = (Math.imul(raised & 0xff00ff, 31) + ((raised >>> 8) & 0xff00ff)) | 0;
  return (Math.imul(pairs & 0xffff, 31 ** 2) + (pairs >>> 16) - 128 * (31 ** 3 + 31 ** 2 + 31 + 1)) | 0;
}

function javaHash({ view, start, end }: ByteRange, first: number): number {
  let hash = first;
  let i = start;
  for (const last = end - 8; i <= last; i += 8) {
    const head = (Math.imul(hash, 31 ** 4) + hashOfWord(view.getInt32(i, true))) | 0;
    hash = (Math.imul(head, 31 ** 4) + hashOfWord(view.getInt32(i + 4, true))) | 0;
  }
  for (; i < end; i++) hash = (Math.imul(hash, 31) + view.getInt8(i)) | 0;
  return hash;
}

export const stringHash = byteHash('string_hash', (bytes) => javaHash(bytes, 0));

/** As Hadoop's Text and BytesWritable have it. */
export const writableHash = byteHash('writable_hash', (bytes) => javaHash(bytes, 1));

export const hiveMurmur = byteHash('hive_murmur', ({ view, start, end }) => murmur3(view, start, end, 'hive'));

export const icebergMurmur = byteHash('iceberg_murmur', ({ view, start, end }) => murmur3(view, start, end, 'iceberg'));

/** Entry `256 * n + byte` is the remainder of that byte with `n` zero bytes after it. */
function crcTable(): Int32Array {
  return new Int32Array(2048).map((_, i) => {
    let crc = i & 0xff;
    for (let bits = 8 * ((i >> 8) + 1); bits > 0; bits--) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
    return crc;
  });
}

/** Of four bytes, by the four tables from `first` on. */
const remainderOf = (table: Int32Array, first: number, word: number) =>
  (table[first + 768 + (word & 0xff)] ?? 0) ^
  (table[first + 512 + ((word >>> 8) & 0xff)] ?? 0) ^
  (table[first + 256 + ((word >>> 16) & 0xff)] ?? 0) ^
  (table[first + (word >>> 24)] ?? 0);

let remainders: Int32Array | undefined;

// A call into zlib costs more than this does for a line of text.
export const crc32 = byteHash('crc32', ({ view, start, end }) => {
  const table = (remainders ??= crcTable());
  let crc = -1;
  let i = start;
  for (const last = end - 8; i <= last; i += 8)
    crc = remainderOf(table, 1024, crc ^ view.getInt32(i, true)) ^ remainderOf(table, 0, view.getInt32(i + 4, true));
  for (; i < end; i++) crc = (crc >>> 8) ^ (table[(crc ^ view.getUint8(i)) & 0xff] ?? 0);
  return ~crc;
});
