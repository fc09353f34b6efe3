import { createCipheriv, createDecipheriv, hash, type Cipher, type Decipher } from 'node:crypto';
import { BIGINT, BINARY, INT, STRING } from '../../../core/data/types.js';
import { afterFirst, scalarFunction } from '../../definition.js';
import { nullOf } from '../../duckdb/types.js';
import { hostFunction } from '../../host.js';
import * as spark from '../../spark/index.js';
import { sql, text, type Sql } from '../../sql.js';
import { crc32 } from './hashing/byte-hashes.js';
import { bytesOf, constantOf, onlyBinary, stringOrBinary, textOrBinary } from './shared.js';

const hostDigest = hostFunction({
  name: 'digest',
  takes: ['binary', 'text'],
  returns: 'text',
  run: (bytes, algorithm) => hash(algorithm, bytes),
});

/** In hexadecimal; NULL for a size that Java's SHA does not come in. */
export function shaDigest(bytes: Sql, bits: number): Sql {
  if (bits === 0 || bits === 256) return sql`sha256(${bytes})`;
  if (bits === 1) return sql`sha1(${bytes})`;
  return [224, 384, 512].includes(bits) ? hostDigest(bytes, text(`sha${bits}`)) : nullOf(STRING);
}

const BLOCK_BYTES = 16;

/** Setting a cipher up costs more than a row does. Without padding, ECB carries nothing from one block to the next. */
let last: { readonly key: Buffer; readonly encrypts: boolean; readonly cipher: Cipher | Decipher } | undefined;

function cipherOf(key: Uint8Array, encrypts: boolean): Cipher | Decipher {
  if (last?.encrypts === encrypts && last.key.equals(key)) return last.cipher;
  const algorithm = `aes-${8 * key.length}-ecb`;
  const cipher = encrypts ? createCipheriv(algorithm, key, null) : createDecipheriv(algorithm, key, null);
  last = { key: Buffer.from(key), encrypts, cipher: cipher.setAutoPadding(false) };
  return cipher;
}

const hostAes = hostFunction({
  name: 'aes',
  takes: ['binary', 'binary', 'boolean'],
  returns: 'binary',
  run(bytes, key, encrypts) {
    if (![16, 24, 32].includes(key.length)) return null;
    if (encrypts) {
      const padding = BLOCK_BYTES - (bytes.length % BLOCK_BYTES);
      const padded = Buffer.allocUnsafe(bytes.length + padding).fill(padding, bytes.length);
      padded.set(bytes);
      return cipherOf(key, true).update(padded);
    }
    if (bytes.length === 0) return bytes;
    if (bytes.length % BLOCK_BYTES !== 0) return null;
    const padded = cipherOf(key, false).update(bytes);
    const padding = padded.at(-1) ?? 0;
    // Wrong padding is how a wrong key shows.
    if (padding < 1 || padding > BLOCK_BYTES || padded.subarray(-padding).some((byte) => byte !== padding)) return null;
    return padded.subarray(0, -padding);
  },
});

export const digests = [
  scalarFunction({
    names: ['md5'],
    usage: 'str | binary',
    description: 'The MD5 digest in hexadecimal.',
    takes: [stringOrBinary],
    returns: STRING,
    readsBytes: true,
    duckdb: ([value]) => sql`md5(${bytesOf(value)})`,
    spark: spark.same('md5'),
  }),
  scalarFunction({
    names: ['sha1', 'sha'],
    usage: 'str | binary',
    description: 'The SHA-1 digest in hexadecimal.',
    takes: [stringOrBinary],
    returns: STRING,
    readsBytes: true,
    duckdb: ([value]) => shaDigest(bytesOf(value), 1),
    spark: spark.same('sha1'),
  }),
  scalarFunction({
    names: ['sha2'],
    usage: 'str | binary, bits',
    description: 'The SHA-2 digest in hexadecimal. `bits` is the constant 224, 256 (or 0), 384 or 512.',
    isConstantAt: afterFirst,
    takes: [textOrBinary, INT],
    returns([, bits], site) {
      constantOf(bits, site);
      return STRING;
    },
    readsBytes: true,
    duckdb: ([value, bits]) => shaDigest(bytesOf(value), Number(bits.constant ?? NaN)),
    spark: ([value, bits]) => (bits.constant === 1 ? sql`sha1(${value})` : sql`sha2(${value}, ${bits})`),
  }),
  scalarFunction({
    names: ['crc32'],
    usage: 'str | binary',
    description: 'The CRC-32 checksum.',
    takes: [stringOrBinary],
    returns: BIGINT,
    readsBytes: true,
    duckdb: ([value]) => sql`CAST(${crc32(value)} AS BIGINT) & 4294967295`,
    spark: spark.same('crc32'),
  }),
  scalarFunction({
    names: ['aes_encrypt'],
    usage: 'str | binary, key',
    description: 'Encrypts with AES in ECB mode; NULL unless the key has 16, 24 or 32 bytes.',
    takes: [textOrBinary, textOrBinary],
    returns: BINARY,
    readsBytes: true,
    duckdb: ([value, key]) => hostAes(bytesOf(value), bytesOf(key), sql`true`),
  }),
  scalarFunction({
    names: ['aes_decrypt'],
    usage: 'binary, key',
    description: 'The reverse of `aes_encrypt`; NULL when the bytes cannot be decrypted with the key.',
    takes: [onlyBinary, textOrBinary],
    returns: BINARY,
    readsBytes: true,
    duckdb: ([bytes, key]) => hostAes(bytes, bytesOf(key), sql`false`),
  }),
  scalarFunction({
    names: ['uuid'],
    usage: '',
    description: 'A random UUID.',
    takes: [],
    returns: STRING,
    volatile: true,
    duckdb: () => sql`CAST(uuid() AS VARCHAR)`,
    spark: spark.same('uuid'),
  }),
];
