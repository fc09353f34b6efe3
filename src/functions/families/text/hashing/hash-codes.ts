// The two hashes of Hive's ObjectInspectorUtils, `hashCode` and `hashCodeMurmur`, as words. Their oddities are kept,
// since they decide which bucket holds a row.
import { at } from '../../../../core/lists.js';
import type { Settings } from '../../../../core/settings.js';
import { BIGINT, structOf } from '../../../../core/types.js';
import { floorDiv, floorMod, instantOf, microsOf, nanosOf } from '../../../duckdb/timestamps.js';
import { fieldOf, storedFields } from '../../../duckdb/types.js';
import { bind, join, mapList, sql, type Operand, type Sql } from '../../../sql.js';
import { bytesOf } from '../shared.js';
import { murmurOfBytes, murmurOfShort, murmurOfWords } from './murmur3.js';
import { timestampBytes, unscaledBytes } from './serialized.js';
import { foldWords, highWordOf, readBytes, times, word, wordOf, wrap } from './words.js';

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

const combineList = (words: Sql, first = ZERO) =>
  foldWords(words, first, (sum, next) => wrap(sql`${sum} * ${word(31)} + ${next}`));

const longHash = (value: Sql) => bind(value, (long) => sql`xor(${wordOf(long)}, ${highWordOf(long)})`);

const murmurOfLong = (value: Sql) => bind(value, (long) => murmurOfWords([highWordOf(long), wordOf(long)]));

const bytesHash = (value: Sql, first: Sql) =>
  bind(value, (bytes) => {
    const positions = sql`range(1, octet_length(${bytes}) + 1)`;
    return combineList(
      mapList(positions, BIGINT, (position) => wordOf(readBytes(bytes, position, 1, sql`TINYINT`))),
      first,
    );
  });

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

const withSecondsAndNanos = (time: Sql, value: Operand, build: (seconds: Sql, nanos: Sql) => Sql) =>
  bind(sql`epoch_us(${time})`, (micros) =>
    build(sql`(${floorDiv(micros, 1e6)})`, sql`CAST(${floorMod(micros, 1e6)} * 1000 + ${nanosOf(value)} AS INTEGER)`),
  );

/** What commons-lang's HashCodeBuilder makes of the seconds and the nanoseconds. */
const dayTimeHash = (nanos: Sql) =>
  wrap(
    sql`(${longHash(sql`(${nanos} // 1000000000)`)} + ${word(17 * 37)}) * ${word(37)} + ${wordOf(sql`(${nanos} % 1000000000)`)}`,
  );

function javaHash(value: Operand, settings: Settings): Sql {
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
      return bytesHash(bytesOf(value), ZERO);
    case 'char':
    case 'varchar':
    case 'binary':
      return bytesHash(bytesOf(value), word(1));
    case 'date':
      return wordOf(sql`(${value} - DATE '1970-01-01')`);
    case 'timestamp':
      // Hive goes through java.sql.Timestamp, which reads the time in the local zone.
      return withSecondsAndNanos(instantOf(microsOf(value), settings.timeZone), value, (seconds, nanos) =>
        bind(seconds, (whole) => {
          const low = wordOf(sql`((${whole} & 3) * 1073741824 + ${nanos})`);
          return sql`xor(${low}, ${wordOf(sql`(${whole} >> 2)`)})`;
        }),
      );
    case 'timestamptz':
      return withSecondsAndNanos(microsOf(value), value, (seconds, nanos) =>
        wrap(sql`${longHash(seconds)} + ${times(wordOf(nanos), 51)}`),
      );
    case 'interval_day_time':
      return dayTimeHash(value);
    default:
      return wordOf(value);
  }
}

function murmurHash(value: Operand, settings: Settings): Sql {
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
      return murmurOfBytes(withTrimmedDecimal(value, type.scale, (digits) => unscaledBytes(digits)));
    case 'string':
    case 'char':
    case 'varchar':
    case 'binary':
      return murmurOfBytes(bytesOf(value));
    case 'timestamp':
    case 'timestamptz':
      return murmurOfBytes(withSecondsAndNanos(microsOf(value), value, timestampBytes));
    default:
      return murmurOfWords([javaHash(value, settings)]);
  }
}

function presentHash(value: Operand, version: HashVersion, settings: Settings): Sql {
  const { type } = value;
  const hash = (part: Operand) => hashOf(part, version, settings);
  switch (type.kind) {
    case 'array':
      return combineList(mapList(value, type.element, hash));
    case 'map': {
      const [key, item] = [
        { name: 'key', type: type.key },
        { name: 'value', type: type.value },
      ];
      // In both versions, the values of a map take Java's hash.
      const entries = mapList(
        sql`map_entries(${value})`,
        structOf([key, item]),
        (entry) => sql`xor(${hash(fieldOf(entry, key))}, ${hashOf(fieldOf(entry, item), 1, settings)})`,
      );
      return foldWords(entries, ZERO, (sum, next) => wrap(sql`${sum} + ${next}`));
    }
    case 'struct':
      return combine(type.fields.map((field) => hash(fieldOf(value, field))));
    case 'uniontype': {
      const fields = storedFields(type).map((field) => fieldOf(value, field));
      const members = fields.slice(1).map((member, tag) => sql`WHEN ${tag} THEN ${hash(member)}`);
      return sql`CASE ${at(fields, 0)} ${join(members, ' ')} END`;
    }
    default:
      return version === 1 ? javaHash(value, settings) : murmurHash(value, settings);
  }
}

const hashOf = (value: Operand, version: HashVersion, settings: Settings): Sql =>
  bind(
    value,
    (shared) => sql`CASE WHEN ${shared} IS NULL THEN ${ZERO} ELSE ${presentHash(shared, version, settings)} END`,
  );

/** The hash of a row with these values; never NULL. */
export const rowHash = (values: readonly Operand[], version: HashVersion, settings: Settings): Sql =>
  combine(values.map((value) => hashOf(value, version, settings)));
