// The two hashes of Hive's ObjectInspectorUtils, `hashCode` and `hashCodeMurmur`, as words. Their oddities are kept,
// since they decide which bucket holds a row.
import type { HiveType } from '../../../../core/data/types.js';
import { floorDiv, floorMod, laterInstantOf, microsOf, nanosOf } from '../../../duckdb/timestamps.js';
import { fieldPart, leaf, level, lowerWalk, overElements, overEntries, overMembers } from '../../../duckdb/walk.js';
import type { Walk } from '../../../duckdb/walk.js';
import { legacySeconds } from '../../../legacy-time.js';
import { bind, join, sql, type Operand, type Sql } from '../../../sql.js';
import { hiveMurmur, stringHash, writableHash } from './byte-hashes.js';
import { murmurOfShort, murmurOfWords } from './murmur3.js';
import { murmurOfTimestamp, murmurOfUnscaled } from './serialized.js';
import { foldWords, highWordOf, times, word, wordOf, wrap } from './words.js';

/** As the table property `bucketing_version` numbers them: 1 is Java's hash, and 2 is Murmur3. */
export type HashVersion = 1 | 2;

const ZERO = word(0);

/** `31 * sum + next` over the words. */
function combine(words: readonly Sql[]): Sql {
  if (words.length < 2) return words[0] ?? ZERO;
  let factor = 1;
  const terms = words.toReversed().map((each, i) => times(each, (factor = i === 0 ? 1 : Math.imul(factor, 31))));
  return wrap(join(terms, ' + '));
}

const combineList = (words: Sql) => foldWords(words, ZERO, (sum, next) => wrap(sql`${sum} * ${word(31)} + ${next}`));

const longHash = (value: Sql) => bind(value, (long) => sql`xor(${wordOf(long)}, ${highWordOf(long)})`);

const murmurOfLong = (value: Sql) => bind(value, (long) => murmurOfWords([highWordOf(long), wordOf(long)]));

const rawBits = (value: Sql, as: Sql) => sql`CAST(CAST(${value} AS BIT) AS ${as})`;

// Java has one NaN.
const floatBits = (value: Sql) =>
  sql`CASE WHEN isnan(${value}) THEN ${0x7fc00000} ELSE ${rawBits(value, sql`INTEGER`)} END`;
const doubleBits = (value: Sql) =>
  sql`CASE WHEN isnan(${value}) THEN ${0x7ff8n << 48n} ELSE ${rawBits(value, sql`BIGINT`)} END`;

/** Hive's decimals keep no zeros at the end of the fraction. */
function withTrimmedDecimal(value: Sql, scale: number, build: (digits: Sql, scale: Sql) => Sql): Sql {
  const shown = sql`CAST(${value} AS VARCHAR)`;
  if (scale === 0) return build(shown, sql`0`);
  return bind(sql`rtrim(${shown}, '0')`, (trimmed) =>
    build(
      sql`coalesce(nullif(replace(${trimmed}, '.', ''), ''), '0')`,
      sql`(length(${trimmed}) - strpos(${trimmed}, '.'))`,
    ),
  );
}

const bigDecimalHash = (digits: Sql, scale: Sql) =>
  bind(sql`CAST(${digits} AS HUGEINT)`, (unscaled) => {
    const magnitude = combine([96, 64, 32, 0].map((bits) => wordOf(sql`((abs(${unscaled}) >> ${bits}) & 4294967295)`)));
    return wordOf(sql`(CAST(${magnitude} AS BIGINT) * 31 * sign(${unscaled}) + ${scale})`);
  });

const secondsOf = (time: Sql) => sql`(${floorDiv(sql`epoch_us(${time})`, 1e6)})`;

const nanosOfSecond = (value: Operand) =>
  sql`CAST(${floorMod(sql`epoch_us(${microsOf(value)})`, 1e6)} * 1000 + ${nanosOf(value)} AS INTEGER)`;

/** What commons-lang's HashCodeBuilder makes of the seconds and the nanoseconds. */
const dayTimeHash = (nanos: Sql) =>
  wrap(
    sql`(${longHash(sql`(${nanos} // 1000000000)`)} + ${word(17 * 37)}) * ${word(37)} + ${wordOf(sql`(${nanos} % 1000000000)`)}`,
  );

function javaHash(value: Operand, zone: string): Sql {
  const { type } = value;
  switch (type.kind) {
    case 'bigint':
      return longHash(value);
    case 'float':
      return wordOf(floatBits(value));
    case 'double':
      return longHash(doubleBits(value));
    case 'decimal':
      return withTrimmedDecimal(value, type.scale, bigDecimalHash);
    case 'string':
      return wordOf(stringHash(value));
    case 'char':
    case 'varchar':
    case 'binary':
      return wordOf(writableHash(value));
    case 'date':
      return wordOf(sql`(${value} - DATE '1970-01-01')`);
    case 'timestamp':
      return bind(legacySeconds(microsOf(value), zone, { secondsOf, laterInstantOf }), (whole) => {
        const low = wordOf(sql`((${whole} & 3) * 1073741824 + ${nanosOfSecond(value)})`);
        return sql`xor(${low}, ${wordOf(sql`(${whole} >> 2)`)})`;
      });
    case 'timestamptz':
      return wrap(sql`${longHash(secondsOf(microsOf(value)))} + ${times(wordOf(nanosOfSecond(value)), 51)}`);
    case 'interval_day_time':
      return dayTimeHash(value);
    default:
      return wordOf(value);
  }
}

function murmurHash(value: Operand, zone: string): Sql {
  const { type } = value;
  switch (type.kind) {
    case 'void':
    case 'boolean':
    case 'tinyint':
      return wordOf(value);
    case 'smallint':
      return murmurOfShort(value);
    case 'bigint':
      return murmurOfLong(value);
    // Hive takes the bits of the number as an integer, and then the bits of that integer as a floating-point number.
    case 'float':
      return murmurOfWords([wordOf(rawBits(sql`CAST(${floatBits(value)} AS FLOAT)`, sql`INTEGER`))]);
    case 'double':
      return murmurOfLong(rawBits(sql`CAST(${doubleBits(value)} AS DOUBLE)`, sql`BIGINT`));
    case 'decimal':
      return wordOf(withTrimmedDecimal(value, type.scale, (digits) => murmurOfUnscaled(digits)));
    case 'string':
    case 'char':
    case 'varchar':
    case 'binary':
      return wordOf(hiveMurmur(value));
    case 'timestamp':
    case 'timestamptz':
      return wordOf(murmurOfTimestamp(secondsOf(microsOf(value)), nanosOfSecond(value)));
    default:
      return murmurOfWords([javaHash(value, zone)]);
  }
}

/** NULL hashes to zero, and so does a struct of NULLs. */
function hashOf(type: HiveType, version: HashVersion, zone: string): Walk {
  const within = (child: HiveType) => hashOf(child, version, zone);
  const orZero = (hash: Sql) => sql`coalesce(${hash}, ${ZERO})`;
  switch (type.kind) {
    case 'array':
      return overElements(within(type.element), (hashes) => orZero(combineList(hashes)));
    case 'map':
      return overEntries(
        type,
        // In both versions, the values of a map take Java's hash.
        [within(type.key), hashOf(type.value, 1, zone)],
        (key, value) => sql`xor(${key}, ${value})`,
        (entries) => orZero(foldWords(entries, ZERO, (sum, next) => wrap(sql`${sum} + ${next}`))),
      );
    case 'struct':
      return level(
        type.fields.map((field) => fieldPart(field, within(field.type))),
        combine,
      );
    case 'uniontype':
      return overMembers(type, within, (_, member) => member, orZero);
    default: {
      const hash = version === 1 ? javaHash : murmurHash;
      return leaf(type, (value) => sql`CASE WHEN ${value} IS NULL THEN ${ZERO} ELSE ${hash(value, zone)} END`);
    }
  }
}

/** The hash of a row with these values; never NULL. */
export const rowHash = (values: readonly Operand[], version: HashVersion, zone: string): Sql =>
  combine(values.map((value) => lowerWalk(value, hashOf(value.type, version, zone))));
