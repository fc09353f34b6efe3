// Parquet as Hive writes it for a native table.
import { unsupported } from '../../../core/errors.js';
import { at } from '../../../core/lists.js';
import type { StorageFormat } from '../../../core/data/storage-format.js';
import { containsType, isInterval, isTimestamp, typeName, type HiveType } from '../../../core/data/types.js';
import { FIRST_GREGORIAN_DAY, SECONDS_PER_DAY } from '../../../formats/calendars.js';
import { parquetCodecOf } from '../../../formats/parquet/codecs.js';
import { HYBRID_INT96 } from '../../../formats/writer-zones.js';
import { mapPrimitiveValues } from '../../../functions/duckdb/conversions.js';
import { epochNanos, microsOf, nanosOf } from '../../../functions/duckdb/timestamps.js';
import { eachOf, fieldPart, leaf, level, lowerWalk, overElements } from '../../../functions/duckdb/walk.js';
import type { Walk } from '../../../functions/duckdb/walk.js';
import {
  bind,
  identifier,
  join,
  raise,
  sql,
  text,
  typed,
  unlessNull,
  type Operand,
  type Sql,
} from '../../../functions/sql.js';
import type { WrittenFile } from '../../../spi/write.js';
import { fileList } from '../readers/reader.js';
import { asInt96InUuid, int96Compression, withInt96 } from './int96.js';
import { parquetWriter } from './parquet.js';
import { rewritten, UNUSUAL_VALUE, type CopyWriter, type FileWrite } from './writer.js';

type OfTimestamp = (timestamp: Operand) => Sql;

/** Whether `test` holds for any timestamp in a value. */
function anyTimestamp(type: HiveType, test: OfTimestamp): Walk {
  if (!containsType(type, isTimestamp)) return () => sql`false`;
  const within = (child: HiveType) => anyTimestamp(child, test);
  const inList = (answers: Sql) => sql`list_aggregate(${answers}, 'bool_or')`;
  if (type.kind === 'array') return overElements(within(type.element), inList);
  if (type.kind === 'map') {
    const keys = eachOf((map) => sql`map_keys(${map})`, within(type.key));
    const values = eachOf((map) => sql`map_values(${map})`, within(type.value));
    return level([keys, values], (lists) => join(lists.map(inList), ' OR '));
  }
  if (type.kind !== 'struct') return leaf(type, test);
  const fields = type.fields.map((field) => fieldPart(field, within(field.type)));
  return level(fields, (answers) => join(answers, ' OR '));
}

const hasNanos: OfTimestamp = (value) => sql`${nanosOf(value)} <> 0`;
const isBeforeGregorian: OfTimestamp = (value) =>
  sql`epoch(${microsOf(value)}) < ${FIRST_GREGORIAN_DAY * SECONDS_PER_DAY}`;
const isBeyondNanos: OfTimestamp = (value) =>
  sql`(${value} IS NOT NULL AND TRY_CAST(${epochNanos(value)} AS BIGINT) IS NULL)`;
const asMillis: OfTimestamp = (value) => sql`date_trunc('millisecond', ${microsOf(value)})`;

const asNanos: OfTimestamp = (value) => {
  const tooFar = sql`error('An INT64 timestamp cannot hold both nanoseconds and years outside 1678 to 2261. Use ORC.')`;
  const clock = sql`make_timestamp_ns(coalesce(TRY_CAST(${epochNanos(value)} AS BIGINT), ${tooFar}))`;
  return unlessNull(
    value,
    value.type.kind === 'timestamp' ? clock : sql`CAST(CAST(${clock} AS VARCHAR) || '+00' AS TIMESTAMPTZ_NS)`,
  );
};

const hasInstants = ({ type }: Operand) => containsType(type, ({ kind }) => kind === 'timestamptz');

// Without the calendar, Hive takes dates before 1582 for Julian ones.
const CLOCK = sql`'writer.time.zone': 'UTC', 'writer.date.proleptic': 'true'`;

export function hiveParquetWriter({ properties }: StorageFormat, write: FileWrite): CopyWriter {
  const { columns, connection } = write;
  const odd = columns.find(({ value }) =>
    containsType(value.type, (type) => isInterval(type) || type.kind === 'uniontype'),
  );
  if (odd) throw unsupported(`The type ${typeName(odd.value.type)} in a Parquet file`, 'Use TEXTFILE or ORC.');
  const compression = parquetCodecOf(properties.get('parquet.compression'));
  const plain = parquetWriter({ compression }, write);
  const direct = { ...plain, options: [...plain.options, sql`KV_METADATA {${CLOCK}}`] };
  if (!columns.some(({ value }) => containsType(value.type, isTimestamp))) return direct;

  const { settings } = connection;
  const unit = settings.flag('hive.parquet.write.int64.timestamp')
    ? settings.text('hive.parquet.timestamp.time.unit').toLowerCase()
    : undefined;
  const mustBeInt64 = unit !== undefined || columns.some(({ value }) => hasInstants(value));
  const optionsFor = (isInt64: boolean) => [
    ...direct.options,
    ...(isInt64 ? [] : [sql`WRITE_TIMESTAMP_AS_INT96 true`]),
  ];
  // INT96 is what every Hive reads. But DuckDB drops its nanoseconds, and Hive takes its old dates for Julian ones,
  // so a file that has either gets INT64, unless a column is too wide for that.
  const finish = async (file: WrittenFile) => {
    const from = sql`FROM read_parquet(${fileList([file.path])}, hive_partitioning = false)`;
    const staged = columns.map(({ name, value }) => typed(identifier(name), value.type));
    const perColumn = (test: OfTimestamp) =>
      sql`[${staged.map((value) => sql`bool_or(${lowerWalk(value, anyTimestamp(value.type, test))})`)}]`;
    const select = (convertOf: (index: number) => OfTimestamp) =>
      staged.map((value, i) => sql`${mapPrimitiveValues(value, isTimestamp, convertOf(i))} AS ${value}`);
    const rewrite = (items: readonly Sql[], options: readonly Sql[]) =>
      rewritten(file, (copy) => connection.rows(sql`COPY (SELECT ${items} ${from}) TO ${text(copy)} (${options})`));
    const ask = async (...tests: OfTimestamp[]) =>
      at(await connection.rows(sql`SELECT ${tests.map(perColumn)} ${from}`), 0) as boolean[][];

    const [nanos = [], old = []] = await ask(hasNanos, isBeforeGregorian);
    const [far = []] = nanos.includes(true) && unit === undefined ? await ask(isBeyondNanos) : [];
    const isTooWide = staged.map((value, i) => nanos[i] && far[i] && !hasInstants(value));
    const convertOf = (i: number) => {
      if (isTooWide[i]) return asInt96InUuid;
      return unit === 'millis' ? asMillis : nanos[i] && unit !== 'micros' ? asNanos : microsOf;
    };
    if (isTooWide.includes(true)) {
      const { options } = parquetWriter({ compression: int96Compression(compression) }, write);
      const metadata = sql`KV_METADATA {${CLOCK}, ${text(HYBRID_INT96)}: 'true'}`;
      return withInt96(await rewrite(select(convertOf), [...options, metadata, sql`PARQUET_VERSION V1`]));
    }
    return rewrite(select(convertOf), optionsFor(mustBeInt64 || [...nanos, ...old].includes(true)));
  };
  const staging = { ...parquetWriter({ compression: 'lz4' }, write), finish };
  if (columns.some(({ name, value }) => write.sortInputs.includes(name) && containsType(value.type, isTimestamp)))
    return staging;

  // Few files have either, so the rows are staged and looked over only once one has shown up.
  const ifUsual: OfTimestamp = (value) =>
    bind(
      value,
      (time) => sql`CASE WHEN ${hasNanos(time)} OR ${isBeforeGregorian(time)} THEN ${raise(text(UNUSUAL_VALUE))}
      ELSE ${(unit === 'millis' ? asMillis : microsOf)(time)} END`,
    );
  return {
    items: columns.map(
      ({ name, value }) => sql`${mapPrimitiveValues(value, isTimestamp, ifUsual)} AS ${identifier(name)}`,
    ),
    options: optionsFor(mustBeInt64),
    fallback: staging,
  };
}
