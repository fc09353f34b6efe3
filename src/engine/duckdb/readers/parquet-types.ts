// Parquet values as DuckDB reads them, turned into the representation of a Hive type.
import { DuckDBTypeId as Id, type DuckDBType } from '@duckdb/node-api';
import { unsupported } from '../../../core/errors.js';
import * as types from '../../../core/types.js';
import type { HiveType } from '../../../core/types.js';
import { fromEpochNanos, makeTimestamp, wallClock } from '../../../functions/duckdb/timestamps.js';
import { nativeCast, structValue } from '../../../functions/duckdb/types.js';
import { bind, mapList, sql, text, unlessNull, type Sql } from '../../../functions/sql.js';

export interface Reading {
  readonly type: HiveType;
  /** Absent when DuckDB's value is right as it is. */
  readonly convert?: ((value: Sql) => Sql) | undefined;
}

const AS_THEY_ARE: Partial<Record<Id, HiveType>> = {
  [Id.BOOLEAN]: types.BOOLEAN,
  [Id.TINYINT]: types.TINYINT,
  [Id.SMALLINT]: types.SMALLINT,
  [Id.INTEGER]: types.INT,
  [Id.BIGINT]: types.BIGINT,
  [Id.FLOAT]: types.FLOAT,
  [Id.DOUBLE]: types.DOUBLE,
  [Id.VARCHAR]: types.STRING,
  [Id.BLOB]: types.BINARY,
  [Id.DATE]: types.DATE,
  [Id.TIMESTAMP]: types.TIMESTAMP_MICROS,
  [Id.TIMESTAMP_TZ]: types.TIMESTAMPTZ_MICROS,
};

const BY_CAST: Partial<Record<Id, HiveType>> = {
  [Id.UTINYINT]: types.SMALLINT,
  [Id.USMALLINT]: types.INT,
  [Id.UINTEGER]: types.BIGINT,
  [Id.UBIGINT]: types.decimal(20, 0),
  [Id.TIMESTAMP_S]: types.TIMESTAMP_MICROS,
  [Id.TIMESTAMP_MS]: types.TIMESTAMP_MICROS,
  [Id.UUID]: types.STRING,
  [Id.ENUM]: types.STRING,
  [Id.TIME]: types.STRING,
  [Id.SQLNULL]: types.VOID,
};

export const applied = ({ convert }: Reading, value: Sql): Sql => (convert ? bind(value, convert) : value);

/** An INT96 is read as a date and a time of day in UTC; Hive shifts it to the zone that its writer was in. */
function int96(value: Sql, zone: string): Sql {
  const nanosOfDay = sql`epoch_ns(struct_extract(${value}, 'time'))`;
  const micros = sql`CAST(struct_extract(${value}, 'date') - DATE '1970-01-01' AS BIGINT) * 86400000000 + ${nanosOfDay} // 1000`;
  return makeTimestamp(wallClock(sql`make_timestamptz(${micros})`, zone), sql`${nanosOfDay} % 1000`, types.TIMESTAMP);
}

export function readingOf(stored: DuckDBType, int96Zone: string): Reading {
  const nested = (type: HiveType, parts: readonly Reading[], convert: (value: Sql) => Sql) => ({
    type,
    convert: parts.some((part) => part.convert) ? convert : undefined,
  });
  const each = (list: Sql, item: Reading) => mapList(list, item.type, (value) => applied(item, value));
  switch (stored.typeId) {
    case Id.DECIMAL:
      return { type: types.decimal(stored.width, stored.scale) };
    case Id.TIMESTAMP_NS:
      return { type: types.TIMESTAMP, convert: (value) => fromEpochNanos(sql`epoch_ns(${value})`, types.TIMESTAMP) };
    case Id.LIST: {
      const element = readingOf(stored.valueType, int96Zone);
      return nested(types.arrayOf(element.type), [element], (list) => each(list, element));
    }
    case Id.MAP: {
      const [key, value] = [readingOf(stored.keyType, int96Zone), readingOf(stored.valueType, int96Zone)];
      const convert = (map: Sql) =>
        sql`map(${each(sql`map_keys(${map})`, key)}, ${each(sql`map_values(${map})`, value)})`;
      return nested(types.mapOf(key.type, value.type), [key, value], convert);
    }
    case Id.STRUCT: {
      if (stored.entryTypes[1]?.typeId === Id.TIME_NS)
        return { type: types.TIMESTAMP, convert: (value) => int96(value, int96Zone) };
      const fields = stored.entryNames.map((name) => ({ name, ...readingOf(stored.typeForEntry(name), int96Zone) }));
      const convert = (struct: Sql) =>
        unlessNull(
          struct,
          structValue(
            fields.map((field) => [field.name, applied(field, sql`struct_extract(${struct}, ${text(field.name)})`)]),
          ),
        );
      return nested(types.structOf(fields.map(({ name, type }) => ({ name, type }))), fields, convert);
    }
    default: {
      const [plain, cast] = [AS_THEY_ARE[stored.typeId], BY_CAST[stored.typeId]];
      if (plain) return { type: plain };
      if (!cast) throw unsupported(`A Parquet column of the type ${stored.toString()}`);
      return { type: cast, convert: (value) => nativeCast(value, cast) };
    }
  }
}
