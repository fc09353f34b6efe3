// Parquet as Hive writes it for a native table.
import { unsupported } from '../../../core/errors.js';
import type { StorageFormat } from '../../../core/storage-format.js';
import { containsType, isInterval, isTimestamp, typeName } from '../../../core/types.js';
import { FIRST_GREGORIAN_DAY, SECONDS_PER_DAY } from '../../../formats/calendars.js';
import { epochNanos, microsOf, nanosOf } from '../../../functions/duckdb/timestamps.js';
import { fieldOf, structValue } from '../../../functions/duckdb/types.js';
import {
  identifier,
  join,
  mapList,
  sql,
  text,
  typed,
  unlessNull,
  type Operand,
  type Sql,
} from '../../../functions/sql.js';
import type { WrittenFile } from '../../../spi/write.js';
import { fileList } from '../readers/reader.js';
import { parquetWriter } from './parquet.js';
import { rewritten, type FileWrite, type FileWriter } from './writer.js';

type OfTimestamp = (timestamp: Operand) => Sql;

/** Whether `test` holds for any timestamp in a value. */
function anyTimestamp(value: Operand, test: OfTimestamp): Sql {
  const { type } = value;
  const inList = (list: Sql, item: typeof type) =>
    sql`list_bool_or(${mapList(list, item, (part) => anyTimestamp(part, test))})`;
  if (type.kind === 'array') return inList(value, type.element);
  if (type.kind === 'map')
    return sql`(${inList(sql`map_keys(${value})`, type.key)} OR ${inList(sql`map_values(${value})`, type.value)})`;
  if (type.kind === 'struct')
    return sql`(${join(
      type.fields.map((field) => anyTimestamp(fieldOf(value, field), test)),
      ' OR ',
    )})`;
  return isTimestamp(type) ? test(value) : sql`false`;
}

function mapTimestamps(value: Operand, convert: OfTimestamp): Sql {
  const { type } = value;
  if (!containsType(type, isTimestamp)) return value;
  const each = (list: Sql, item: typeof type) => mapList(list, item, (part) => mapTimestamps(part, convert));
  if (type.kind === 'array') return each(value, type.element);
  if (type.kind === 'map')
    return sql`map(${each(sql`map_keys(${value})`, type.key)}, ${each(sql`map_values(${value})`, type.value)})`;
  if (type.kind !== 'struct') return convert(value);
  return unlessNull(
    value,
    structValue(type.fields.map((field) => [field.name, mapTimestamps(fieldOf(value, field), convert)])),
  );
}

const hasNanos: OfTimestamp = (value) => sql`${nanosOf(value)} <> 0`;
const isBeforeGregorian: OfTimestamp = (value) =>
  sql`epoch(${microsOf(value)}) < ${FIRST_GREGORIAN_DAY * SECONDS_PER_DAY}`;
const asMillis: OfTimestamp = (value) => sql`date_trunc('millisecond', ${microsOf(value)})`;

const asNanos: OfTimestamp = (value) => {
  const tooFar = sql`error('A Parquet column cannot hold both nanoseconds and years outside 1678 to 2261. Use ORC.')`;
  const clock = sql`make_timestamp_ns(coalesce(TRY_CAST(${epochNanos(value)} AS BIGINT), ${tooFar}))`;
  return unlessNull(
    value,
    value.type.kind === 'timestamp' ? clock : sql`CAST(CAST(${clock} AS VARCHAR) || '+00' AS TIMESTAMPTZ_NS)`,
  );
};

export function hiveParquetWriter({ properties }: StorageFormat, write: FileWrite): FileWriter {
  const { columns, connection } = write;
  const odd = columns.find(({ value }) =>
    containsType(value.type, (type) => isInterval(type) || type.kind === 'uniontype'),
  );
  if (odd) throw unsupported(`The type ${typeName(odd.value.type)} in a Parquet file`, 'Use TEXTFILE or ORC.');
  const compression = (properties.get('parquet.compression') ?? 'snappy').toLowerCase();
  const plain = parquetWriter({ compression }, write);
  // Without the calendar, Hive takes dates before 1582 for Julian ones.
  const direct = {
    ...plain,
    options: [...plain.options, sql`KV_METADATA {'writer.time.zone': 'UTC', 'writer.date.proleptic': 'true'}`],
  };
  if (!columns.some(({ value }) => containsType(value.type, isTimestamp))) return direct;

  const { settings } = connection;
  const unit = settings.flag('hive.parquet.write.int64.timestamp')
    ? settings.text('hive.parquet.timestamp.time.unit').toLowerCase()
    : undefined;
  // INT96 is what every Hive reads. But DuckDB drops its nanoseconds, and Hive takes its old dates for Julian ones,
  // so a file that has either gets INT64.
  const finish = async (file: WrittenFile) => {
    const from = sql`FROM read_parquet(${fileList([file.path])}, hive_partitioning = false)`;
    const staged = columns.map(({ name, value }) => typed(identifier(name), value.type));
    const perColumn = (test: OfTimestamp) =>
      sql`[${staged.map((value) => sql`bool_or(${anyTimestamp(value, test)})`)}]`;
    const facts = await connection.rows(sql`SELECT ${perColumn(hasNanos)}, ${perColumn(isBeforeGregorian)} ${from}`);
    const [nanos, old] = facts[0] as [boolean[], boolean[]];
    const items = staged.map((value, i) => {
      const convert = unit === 'millis' ? asMillis : nanos[i] && unit !== 'micros' ? asNanos : microsOf;
      return sql`${mapTimestamps(value, convert)} AS ${value}`;
    });
    const hasInstants = staged.some(({ type }) => containsType(type, ({ kind }) => kind === 'timestamptz'));
    const isInt64 = unit !== undefined || hasInstants || [...nanos, ...old].includes(true);
    const options = [...direct.options, ...(isInt64 ? [] : [sql`WRITE_TIMESTAMP_AS_INT96 true`])];
    return rewritten(file, (copy) =>
      connection.rows(sql`COPY (SELECT ${items} ${from}) TO ${text(copy)} (${options})`),
    );
  };
  return { ...parquetWriter({ compression: 'lz4' }, write), finish };
}
