// Iceberg's partition transforms. storage/iceberg/format/transforms.ts does the same to single values.
import { bucketOf } from '../../../core/data/murmur3.js';
import { decimalToBytes, formatDecimal } from '../../../core/data/decimals.js';
import * as types from '../../../core/data/types.js';
import type { HiveType } from '../../../core/data/types.js';
import type { Expr } from '../../../spi/expr.js';
import { scalarFunction, type CallSite } from '../../definition.js';
import { floorDiv, floorMod, microsOf } from '../../duckdb/timestamps.js';
import { nativeCast } from '../../duckdb/types.js';
import { hostFunction } from '../../host.js';
import { matching, oneOf } from '../../parameters.js';
import * as spark from '../../spark/index.js';
import { bind, sql, text, unlessNull, type Operand, type Sql } from '../../sql.js';
import { icebergMurmur } from '../text/hashing/byte-hashes.js';
import { icebergHashOfLong } from '../text/hashing/murmur3.js';
import { word } from '../text/hashing/words.js';

const bucketOfDecimal = hostFunction({
  name: 'iceberg_bucket_decimal',
  takes: ['text', 'integer'],
  returns: 'integer',
  run: (digits, buckets) => bucketOf(decimalToBytes(BigInt(digits.replace('.', ''))), buckets),
});

const epochMicros = (time: Operand) => sql`epoch_us(${microsOf(time)})`;
const epochDays = (time: Operand) =>
  time.type.kind === 'date' ? sql`(${time} - DATE '1970-01-01')` : floorDiv(epochMicros(time), 86_400_000_000);

function lowerBucket(value: Operand, buckets: Operand): Sql {
  const { type } = value;
  if (type.kind === 'decimal') return bucketOfDecimal(sql`CAST(${value} AS VARCHAR)`, buckets);
  if (type.kind === 'binary' || types.isText(type)) return sql`(${icebergMurmur(value)} & ${0x7fffffff}) % ${buckets}`;
  const whole = types.isTimestamp(type) ? epochMicros(value) : type.kind === 'date' ? epochDays(value) : value;
  return sql`CAST(${icebergHashOfLong(whole)} & ${word(0x7fffffff)} AS INTEGER) % ${buckets}`;
}

function lowerTruncate(value: Operand, width: number, returns: HiveType): Sql {
  const { type } = value;
  if (type.kind === 'binary') return sql`array_slice(${value}, 1, ${width})`;
  if (types.isText(type)) return sql`substring(${value}, 1, ${width})`;
  const roundDown = (whole: Sql) => bind(whole, (number) => sql`${number} - ${floorMod(number, width)}`);
  if (type.kind !== 'decimal') return nativeCast(roundDown(sql`CAST(${value} AS HUGEINT)`), returns);
  const unscaled = roundDown(sql`CAST(replace(CAST(${value} AS VARCHAR), '.', '') AS HUGEINT)`);
  const unit = text(formatDecimal({ unscaled: 1n, scale: type.scale }));
  const scaled = sql`CAST(${unscaled} AS DECIMAL(38, 0)) * CAST(${unit} AS DECIMAL(38, ${type.scale}))`;
  return nativeCast(scaled, returns);
}

const sparkMicros = (time: Operand) => sql`unix_micros(${spark.microsOf(time)})`;
const sparkDay = (time: Operand) => sql`CAST(${spark.microsOf(time)} AS DATE)`;

function sparkHash(value: Operand): Sql | undefined {
  const { type } = value;
  if (type.kind === 'decimal') return undefined;
  if (type.kind === 'binary' || types.isText(type)) return spark.murmurOfBytes(sql`CAST(${value} AS BINARY)`, 0);
  const whole = types.isTimestamp(type) ? sparkMicros(value) : type.kind === 'date' ? sql`unix_date(${value})` : value;
  return spark.murmurOfWords(sql`CAST(${whole} AS BIGINT)`, 0);
}

function sparkTruncate(value: Operand, width: number): Sql {
  const { type } = value;
  if (type.kind === 'binary' || types.isText(type)) return sql`substr(${value}, 1, ${width})`;
  const scale = type.kind === 'decimal' ? type.scale : 0;
  const step = spark.literalOperand(BigInt(width), types.decimal(Math.max(String(width).length, scale), scale));
  return spark.nativeCast(sql`${value} - pmod(${value}, ${step})`, type);
}

function requirePositive(size: Expr, site: CallSite): void {
  if (size.kind !== 'literal' || !(Number(size.value) > 0)) site.fail('it takes a positive constant', size);
}

const isTruncatable = (type: HiveType) =>
  types.isInteger(type) || types.isText(type) || type.kind === 'decimal' || type.kind === 'binary';

type Count = (time: Operand) => Sql;

const timeTransform = (unit: string, takes: (type: HiveType) => boolean, count: Count, sparkCount: Count) =>
  scalarFunction({
    names: [`iceberg_${unit}`],
    usage: 'time',
    description: `The whole ${unit}s since 1970; negative before it.`,
    takes: [oneOf(matching('a time', takes, types.TIMESTAMP_MICROS), types.TIMESTAMP_MICROS)],
    returns: types.INT,
    duckdb: ([time]) => sql`CAST(${count(time)} AS INTEGER)`,
    spark: ([time]) => sql`CAST(${sparkCount(time)} AS INTEGER)`,
  });

const calendarDay = (time: Operand) => sql`(DATE '1970-01-01' + CAST(${epochDays(time)} AS INTEGER))`;

export const transforms = [
  scalarFunction({
    names: ['iceberg_bucket'],
    usage: 'value, n',
    description: 'The bucket, from 0 to `n` - 1, in which Iceberg puts the value.',
    takes: [
      matching(
        'an integer, decimal, string, binary or time',
        (type) => isTruncatable(type) || types.isTemporal(type),
        types.INT,
      ),
      types.INT,
    ],
    returns([, buckets], site) {
      requirePositive(buckets, site);
      return types.INT;
    },
    duckdb: ([value, buckets]) => lowerBucket(value, buckets),
    spark([value, buckets]) {
      const hash = sparkHash(value);
      return hash && unlessNull(value, sql`(${hash} & ${0x7fffffff}) % ${buckets}`);
    },
  }),
  scalarFunction({
    names: ['iceberg_truncate'],
    usage: 'value, width',
    description: 'A number rounded down to a multiple of `width`, or the first `width` characters or bytes.',
    takes: [matching('an integer, decimal, string or binary', isTruncatable, types.INT), types.INT],
    returns([{ type }, width], site) {
      requirePositive(width, site);
      return types.isText(type) ? types.STRING : type;
    },
    duckdb: ([value, width], { returns }) => lowerTruncate(value, Number(width.constant), returns),
    spark: ([value, width]) => sparkTruncate(value, Number(width.constant)),
  }),
  timeTransform(
    'year',
    types.isTemporal,
    (time) => sql`year(${calendarDay(time)}) - 1970`,
    (time) => sql`year(${sparkDay(time)}) - 1970`,
  ),
  timeTransform(
    'month',
    types.isTemporal,
    (time) => bind(calendarDay(time), (day) => sql`(year(${day}) - 1970) * 12 + month(${day}) - 1`),
    (time) => sql`(year(${sparkDay(time)}) - 1970) * 12 + month(${sparkDay(time)}) - 1`,
  ),
  timeTransform('day', types.isTemporal, epochDays, (time) => sql`unix_date(${sparkDay(time)})`),
  timeTransform(
    'hour',
    types.isTimestamp,
    (time) => floorDiv(epochMicros(time), 3_600_000_000),
    (time) => sql`unix_seconds(date_trunc('hour', ${spark.microsOf(time)})) div 3600`,
  ),
];
