// Hive's and Iceberg's hashes. Spark's `hash` is Murmur3 with another seed and its own way with the last bytes, and
// its integers wrap around as Java's do.
import { MURMUR, rotate } from '../../core/data/murmur3.js';
import type { Settings } from '../../core/settings/settings.js';
import { BIGINT, BINARY, INT, isText, STRING, typeName } from '../../core/data/types.js';
import { legacySeconds } from '../legacy-time.js';
import { freshVariable, sql, typed, type Operand, type Sql } from '../sql.js';
import { bigEndian, digitsIn, floatingBits, integerBytes, timestampBytes } from './serialized.js';
import { bind, extract, mapList, refuse } from './sql.js';
import { epochNanos, laterInstantOf, microsOf } from './timestamps.js';
import { elementText } from './to-text.js';
import { fieldOf, nativeCast } from './types.js';

const SPARK_SEED = 42;
const HIVE_SEED = 104729;

/** The factor that undoes multiplying by an odd one, by Newton's method. */
const inverse = (factor: number) => [1, 2, 3, 4].reduce((x) => Math.imul(x, 2 - Math.imul(factor, x)), factor | 0);

/** Spark seeds each argument's hash with the one before it. This is the first argument that gives the next `seed`. */
function seeding(seed: number): number {
  let hash = Math.imul(seed ^ (seed >>> 16), inverse(MURMUR.mix2));
  hash = Math.imul(hash ^ (hash >>> 13) ^ (hash >>> 26), inverse(MURMUR.mix1));
  hash = Math.imul((hash ^ (hash >>> 16) ^ 4) - MURMUR.step, inverse(5));
  return Math.imul(rotate(Math.imul(rotate(hash, 19) ^ SPARK_SEED, inverse(MURMUR.c2)), 17), inverse(MURMUR.c1));
}

/** Murmur3 of the little-endian bytes of an int or a bigint, or of binary whose length is a multiple of four. */
export const murmurOfWords = (value: Sql, seed: number): Sql => sql`hash(${seeding(seed)}, ${value})`;

const times = (word: Sql, factor: number) => sql`(${word} * ${factor | 0})`;

const fold = (value: Sql, ...distances: number[]) =>
  bind(value, (word) => distances.reduce<Sql>((sum, bits) => sql`${sum} ^ shiftrightunsigned(${word}, ${bits})`, word));

/** Takes back the last mixing of the whole words' hash, and goes on with the bytes that are left. */
export function murmurOfBytes(bytes: Sql, seed: number, widen = (byte: Sql) => byte): Sql {
  const [length, whole] = [sql`length(${bytes})`, sql`(length(${bytes}) & -4)`];
  const mixed = murmurOfWords(sql`substr(${bytes}, 1, ${whole})`, seed);
  const state = fold(times(fold(times(fold(mixed, 16), inverse(MURMUR.mix2)), 13, 26), inverse(MURMUR.mix1)), 16);
  const unsigned = (i: number) => sql`CAST(conv('0' || hex(substr(${bytes}, ${whole} + ${i + 1}, 1)), 16, 10) AS INT)`;
  const byte = (i: number) => sql`shiftleft(${widen(unsigned(i))}, ${8 * i})`;
  const tail = bind(
    times(sql`(${byte(0)} ^ ${byte(1)} ^ ${byte(2)})`, MURMUR.c1),
    (word) => sql`shiftleft(${word}, 15) | shiftrightunsigned(${word}, 17)`,
  );
  const last = sql`${state} ^ ${whole} ^ ${times(tail, MURMUR.c2)} ^ ${length}`;
  return fold(times(fold(times(fold(last, 16), MURMUR.mix1), 13), MURMUR.mix2), 16);
}

const combine = (hashes: readonly Sql[]) => hashes.reduce((sum, next) => sql`(${sum} * 31 + ${next})`, sql`0`);

function combineList(hashes: Sql, first: number): Sql {
  const [sum, next] = [freshVariable(), freshVariable()];
  return sql`aggregate(${hashes}, ${first}, (${sum}, ${next}) -> ${sum} * 31 + ${next})`;
}

const signed = (byte: Sql) => sql`CAST(CAST(${byte} AS TINYINT) AS INT)`;

/** Unlike the published algorithm, Hive extends the sign of the bytes after the last whole word. */
const hiveMurmur = (value: Sql) => bind(value, (bytes) => murmurOfBytes(bytes, HIVE_SEED, signed));

const signedBytes = (value: Sql) =>
  mapList(sql`regexp_extract_all(hex(${value}), '..', 0)`, STRING, (digits) =>
    signed(sql`CAST(conv(${digits}, 16, 10) AS INT)`),
  );

/** Java's hash of a BigDecimal that is spelled so. */
const bigDecimalHash = (shown: Sql) =>
  bind(digitsIn(shown), (digits) => {
    const magnitude = combine([sql`shiftrightunsigned(abs(${digits}), 32)`, sql`abs(${digits})`]);
    return nativeCast(
      sql`${magnitude} * 31 * int(sign(${digits})) + length(${extract(shown, String.raw`\.(.*)`)})`,
      INT,
    );
  });

const secondsOf = (time: Sql) => sql`unix_seconds(${time})`;

function timestampHash(value: Operand, version: 1 | 2, { timeZone }: Settings): Sql {
  const nanos = sql`CAST(pmod(${epochNanos(value)}, 1000000000) AS INT)`;
  if (version === 2) return hiveMurmur(timestampBytes(secondsOf(microsOf(value)), nanos));
  const seconds = bind(microsOf(value), (clock) => legacySeconds(clock, timeZone, { secondsOf, laterInstantOf }));
  return nativeCast(fold(sql`shiftleft(${seconds}, 30) | ${nanos}`, 32), INT);
}

function primitiveHash(value: Operand, version: 1 | 2, settings: Settings): Sql {
  const { type } = value;
  if (isText(type) || type.kind === 'binary') {
    if (version === 2) return hiveMurmur(nativeCast(value, BINARY));
    return combineList(signedBytes(value), type.kind === 'string' ? 0 : 1);
  }
  switch (type.kind) {
    case 'void':
    case 'boolean':
    case 'tinyint':
      return nativeCast(value, INT);
    case 'smallint':
      return version === 1 ? nativeCast(value, INT) : hiveMurmur(bigEndian(value, 2));
    case 'int':
    case 'date': {
      const word = type.kind === 'date' ? sql`unix_date(${value})` : value;
      return version === 1 ? word : murmurOfWords(bigEndian(word, 4), HIVE_SEED);
    }
    case 'bigint':
      return version === 1 ? nativeCast(fold(value, 32), INT) : murmurOfWords(bigEndian(value, 8), HIVE_SEED);
    case 'float':
    case 'double': {
      const bits = floatingBits(value, type.kind);
      // In version 2, Hive takes the bits as an integer, and then the bits of that integer as a floating-point number.
      const hashed = version === 1 ? bits : floatingBits(nativeCast(bits, type), type.kind);
      return primitiveHash(typed(sql`(${hashed})`, type.kind === 'float' ? INT : BIGINT), version, settings);
    }
    case 'decimal':
      return bind(elementText(value, settings), (shown) =>
        version === 1 ? bigDecimalHash(shown) : hiveMurmur(integerBytes(digitsIn(shown))),
      );
    case 'timestamp':
      return timestampHash(value, version, settings);
    default:
      return refuse(`Hive's hash of the type ${typeName(type)}`);
  }
}

function hashOf(operand: Operand, version: 1 | 2, settings: Settings): Sql {
  const { type } = operand;
  const hash = (part: Operand) => hashOf(part, version, settings);
  const present = (value: Operand) => {
    if (type.kind === 'array') return combineList(mapList(value, type.element, hash), 0);
    if (type.kind === 'struct') return combine(type.fields.map((field) => hash(fieldOf(value, field))));
    return primitiveHash(value, version, settings);
  };
  return bind(operand, (value) => sql`CASE WHEN ${value} IS NULL THEN 0 ELSE ${present(value)} END`);
}

/** The hash of a row with these values, in a `bucketing_version`; never NULL. */
export const rowHash = (values: readonly Operand[], version: 1 | 2, settings: Settings): Sql =>
  combine(values.map((value) => hashOf(value, version, settings)));
