// Parquet as Hive writes it for a native table.
import { unsupported } from '../../../core/errors.js';
import type { StorageFormat } from '../../../core/storage-format.js';
import { containsType, isInterval, isTimestamp, mapPrimitives, typeName } from '../../../core/types.js';
import { lowerCast } from '../../../functions/duckdb/cast.js';
import { epochNanos, nanosOf } from '../../../functions/duckdb/timestamps.js';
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

/** Whether any timestamp in a value has digits past the microsecond. */
function hasNanos(value: Operand): Sql {
  const { type } = value;
  const inList = (list: Sql, item: typeof type) => sql`list_bool_or(${mapList(list, item, hasNanos)})`;
  if (type.kind === 'array') return inList(value, type.element);
  if (type.kind === 'map')
    return sql`(${inList(sql`map_keys(${value})`, type.key)} OR ${inList(sql`map_values(${value})`, type.value)})`;
  if (type.kind === 'struct')
    return sql`(${join(
      type.fields.map((field) => hasNanos(fieldOf(value, field))),
      ' OR ',
    )})`;
  return sql`${nanosOf(value)} <> 0`;
}

/** With DuckDB's nanosecond timestamps, which fail outside the years 1678 to 2261. */
function withNativeNanos(value: Operand): Sql {
  const { type } = value;
  const each = (list: Sql, item: typeof type) => mapList(list, item, withNativeNanos);
  if (type.kind === 'array') return each(value, type.element);
  if (type.kind === 'map')
    return sql`map(${each(sql`map_keys(${value})`, type.key)}, ${each(sql`map_values(${value})`, type.value)})`;
  if (type.kind === 'struct') {
    return unlessNull(
      value,
      structValue(type.fields.map((field) => [field.name, withNativeNanos(fieldOf(value, field))])),
    );
  }
  if (!isTimestamp(type)) return value;
  const tooFar = sql`error('A Parquet column cannot hold both nanoseconds and years outside 1678 to 2261. Use ORC.')`;
  return unlessNull(value, sql`make_timestamp_ns(coalesce(TRY_CAST(${epochNanos(value)} AS BIGINT), ${tooFar}))`);
}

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

  // DuckDB writes either nanoseconds or the full range of years, so look at the values before choosing.
  const finish = async (file: WrittenFile) => {
    const from = sql`FROM read_parquet(${fileList([file.path])}, hive_partitioning = false)`;
    const staged = columns.map(({ name, value }) => typed(identifier(name), value.type));
    const [needsNanos = []] = await connection.rows(
      sql`SELECT ${staged.map((value) => sql`bool_or(${hasNanos(value)})`)} ${from}`,
    );
    const items = staged.map((value, i) => {
      const micros = mapPrimitives(value.type, (type) => (isTimestamp(type) ? { ...type, precision: 'micros' } : type));
      return sql`${needsNanos[i] ? withNativeNanos(value) : lowerCast(value, micros, connection.settings)} AS ${value}`;
    });
    return rewritten(file, (copy) =>
      connection.rows(
        sql`COPY (SELECT ${items} ${from}) TO ${text(copy)} (${direct.options}, WRITE_TIMESTAMP_AS_INT96 true)`,
      ),
    );
  };
  return { ...parquetWriter({ compression: 'lz4' }, write), finish };
}
