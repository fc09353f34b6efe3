// Parquet values as DuckDB reads them, turned into the representation of a Hive type.
import { DuckDBTypeId as Id, LIST, STRUCT, type DuckDBDecimalType, type DuckDBType } from '@duckdb/node-api';
import { unsupported } from '../../../core/errors.js';
import * as types from '../../../core/data/types.js';
import type { HiveType } from '../../../core/data/types.js';
import { type ParquetClock } from '../../../formats/writer-zones.js';
import { rebuiltMap, rebuiltStruct } from '../../../functions/duckdb/conversions.js';
import { fromEpochNanos } from '../../../functions/duckdb/timestamps.js';
import { fieldOf, nativeCast, structValue, untypedField } from '../../../functions/duckdb/types.js';
import { level, lowerWalk, overElements, part, unchanged, type Walk } from '../../../functions/duckdb/walk.js';
import { bind, sql, type Sql } from '../../../functions/sql.js';
import { mapOfEntries } from '../serdes/maps.js';
import { fromHybridDate, fromInt96 } from './parquet-times.js';

export interface Reading {
  readonly type: HiveType;
  /** Absent when DuckDB's value is right as it is. */
  readonly convert?: Walk | undefined;
}

const AS_THEY_ARE: Partial<Record<Id, HiveType>> = {
  [Id.TINYINT]: types.TINYINT,
  [Id.SMALLINT]: types.SMALLINT,
  [Id.INTEGER]: types.INT,
  [Id.BIGINT]: types.BIGINT,
  [Id.VARCHAR]: types.STRING,
  [Id.BLOB]: types.BINARY,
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

const walkOf = ({ convert }: Reading) => convert ?? unchanged;

export const applied = (reading: Reading, value: Sql): Sql => lowerWalk(value, walkOf(reading));

/** The reading's walk, and then `next` on its result. */
const followedBy = (reading: Reading, next: (value: Sql) => Sql) =>
  level([part(unchanged, walkOf(reading))], ([value]) => next(value));

const nested = (type: HiveType, parts: readonly Reading[], convert: Walk): Reading => ({
  type,
  convert: parts.some((each) => each.convert) ? convert : undefined,
});

const isInt96 = (stored: DuckDBType) => stored.typeId === Id.STRUCT && stored.entryTypes[1]?.typeId === Id.TIME_NS;

/** Old writers had no fixed form for a list, so a group with one field may be the element or only hold it. */
function elementOf(stored: DuckDBType, wanted: HiveType | undefined, clock: ParquetClock): Reading {
  const [only, other] = wanted?.kind === 'struct' ? wanted.fields : [];
  if (only && !other && (stored.typeId !== Id.STRUCT || isInt96(stored))) {
    const inner = readingOf(stored, only.type, clock);
    return {
      type: types.structOf([{ name: only.name, type: inner.type }]),
      convert: followedBy(inner, (value) => structValue([[only.name, value]])),
    };
  }
  const element = readingOf(stored, wanted, clock);
  const [field, second] = element.type.kind === 'struct' ? element.type.fields : [];
  if (!field || second || !wanted || wanted.kind === 'struct') return element;
  return { type: field.type, convert: followedBy(element, (value) => fieldOf(value, field)) };
}

/** Hive takes a list of structs for a map of their first two fields, in which the last of equal keys wins. */
function pairsAsMap(pair: Reading): Reading | undefined {
  const [key, value] = pair.type.kind === 'struct' ? pair.type.fields : [];
  if (!key || !value) return undefined;
  const entry = followedBy(pair, (both) =>
    bind(both, (item) =>
      structValue([
        ['key', fieldOf(item, key)],
        ['value', fieldOf(item, value)],
      ]),
    ),
  );
  const asMap = (entries: Sql) => mapOfEntries(entries, key.type, 'last');
  return { type: types.mapOf(key.type, value.type), convert: overElements(entry, asMap) };
}

const ifWhole = (value: Sql) => sql`CASE WHEN ${value} = trunc(${value}) THEN ${value} END`;

function decimalOf({ width, scale }: DuckDBDecimalType, wanted: HiveType | undefined): Reading {
  const type = types.decimal(width, scale);
  if (wanted && types.isInteger(wanted) && scale > 0) return { type, convert: ifWhole };
  if (!wanted || !types.isText(wanted) || scale === 0) return { type };
  const padded = (value: Sql) => sql`regexp_replace(CAST(${value} AS VARCHAR), '^(-?)\.', '\10.')`;
  return { type: types.STRING, convert: (value) => sql`rtrim(rtrim(${padded(value)}, '0'), '.')` };
}

/** NULL stands for a number that the wanted type would change by more than rounding. */
function floatingOf(type: HiveType, wanted: HiveType | undefined): Reading {
  if (wanted && types.isInteger(wanted)) return { type, convert: ifWhole };
  if (wanted?.kind === 'decimal') return { type: types.DOUBLE, convert: (value) => nativeCast(value, types.DOUBLE) };
  if (wanted?.kind !== 'float' || type.kind === 'float') return { type };
  const fits = (value: Sql) =>
    sql`${value} = 0 OR abs(${value}) BETWEEN 1.1754943508222875e-38 AND 3.4028234663852886e38`;
  return { type, convert: (value) => sql`CASE WHEN ${fits(value)} THEN ${value} END` };
}

/** `wanted` is the table's type, which settles what the file leaves open. */
export function readingOf(stored: DuckDBType, wanted: HiveType | undefined, clock: ParquetClock): Reading {
  const [first, second] = wanted ? types.childTypes(wanted) : [];
  switch (stored.typeId) {
    case Id.DECIMAL:
      return decimalOf(stored, wanted);
    case Id.FLOAT:
    case Id.DOUBLE:
      return floatingOf(stored.typeId === Id.FLOAT ? types.FLOAT : types.DOUBLE, wanted);
    case Id.BOOLEAN:
      // Hive's Parquet reader spells it in lower case, unlike a cast.
      if (!wanted || !types.isText(wanted)) return { type: types.BOOLEAN };
      return { type: types.STRING, convert: (value) => nativeCast(value, types.STRING) };
    case Id.DATE:
      return { type: types.DATE, convert: clock.hasHybridDates ? fromHybridDate : undefined };
    case Id.TIMESTAMP_NS:
    case Id.TIMESTAMP_TZ_NS: {
      const type = stored.typeId === Id.TIMESTAMP_NS ? types.TIMESTAMP : types.TIMESTAMPTZ;
      if (wanted?.kind === 'bigint') return { type: wanted, convert: (value) => sql`epoch_ns(${value})` };
      return { type, convert: (value) => fromEpochNanos(sql`epoch_ns(${value})`, type) };
    }
    case Id.LIST: {
      const asMap = wanted?.kind === 'map' && pairsAsMap(readingOf(stored.valueType, undefined, clock));
      if (asMap) return asMap;
      const element = elementOf(stored.valueType, first, clock);
      return nested(types.arrayOf(element.type), [element], overElements(walkOf(element)));
    }
    case Id.MAP: {
      if (wanted?.kind === 'array' && wanted.element.kind === 'struct') {
        const pairs = readingOf(LIST(STRUCT({ key: stored.keyType, value: stored.valueType })), wanted, clock);
        return { ...pairs, convert: level([part((map) => sql`map_entries(${map})`, walkOf(pairs))], ([list]) => list) };
      }
      const [key, value] = [readingOf(stored.keyType, first, clock), readingOf(stored.valueType, second, clock)];
      return nested(types.mapOf(key.type, value.type), [key, value], rebuiltMap(walkOf(key), walkOf(value)));
    }
    case Id.STRUCT: {
      if (isInt96(stored)) return { type: types.TIMESTAMP, convert: (value) => fromInt96(value, clock) };
      const declared = wanted?.kind === 'struct' ? wanted.fields : [];
      const fields = stored.entryNames.map((name) => {
        const own = declared.find((field) => field.name.toLowerCase() === name.toLowerCase());
        return { name, ...readingOf(stored.typeForEntry(name), own?.type, clock) };
      });
      const convert = rebuiltStruct(
        fields.map((field) => [field.name, part((struct) => untypedField(struct, field.name), walkOf(field))]),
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
