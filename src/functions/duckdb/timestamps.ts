// The two forms of a timestamp. DuckDB's TIMESTAMP_NS cannot hold the year 1500, so a value that may have
// nanoseconds is a struct of a microsecond timestamp and the remainder, which orders and groups correctly.
import { NANOS_PER_MICRO } from '../../core/data/datetime.js';
import { fixedOffsetSeconds } from '../../core/settings/values.js';
import { isTimestamp, type TimestampType } from '../../core/data/types.js';
import { floorDivide } from '../../core/data/values.js';
import { bind, sql, text, unlessNull, type Operand, type Sql } from '../sql.js';

const hasNanos = ({ type }: Operand) => isTimestamp(type) && type.precision === 'nanos';

export function timestampType({ kind, precision }: TimestampType): Sql {
  const micros = kind === 'timestamp' ? sql`TIMESTAMP` : sql`TIMESTAMPTZ`;
  return precision === 'micros' ? micros : sql`STRUCT(micros ${micros}, nanos SMALLINT)`;
}

/** The value as DuckDB's TIMESTAMP or TIMESTAMPTZ, rounded down to microseconds. */
export function microsOf(value: Operand): Sql {
  if (!isTimestamp(value.type) || !hasNanos(value)) return value;
  // Without the cast, a field of a constant NULL has no type, and calls on it are ambiguous.
  return sql`CAST(struct_extract(${value}, 'micros') AS ${timestampType({ ...value.type, precision: 'micros' })})`;
}

/** The nanoseconds past `microsOf`, 0 to 999. */
export const nanosOf = (value: Operand): Sql =>
  hasNanos(value) ? sql`CAST(struct_extract(${value}, 'nanos') AS SMALLINT)` : sql`0`;

/** The reverse of `microsOf` and `nanosOf`. */
export function makeTimestamp(micros: Sql, nanos: Sql, type: TimestampType): Sql {
  if (type.precision === 'micros') return micros;
  return bind(micros, (time) =>
    unlessNull(time, sql`struct_pack(micros := ${time}, nanos := CAST(${nanos} AS SMALLINT))`),
  );
}

const fromEpochMicros = (micros: Sql, { kind }: TimestampType) =>
  kind === 'timestamp' ? sql`make_timestamp(${micros})` : sql`make_timestamptz(${micros})`;

export function timestampLiteral(nanos: bigint, type: TimestampType): Sql {
  const micros = floorDivide(nanos, NANOS_PER_MICRO);
  const time = fromEpochMicros(sql`CAST(${micros} AS BIGINT)`, type);
  return makeTimestamp(time, sql`${nanos - micros * NANOS_PER_MICRO}`, type);
}

/** Nanoseconds since 1970, as a HUGEINT. */
export const epochNanos = (value: Operand): Sql =>
  bind(value, (time) => sql`(CAST(epoch_us(${microsOf(time)}) AS HUGEINT) * 1000 + ${nanosOf(time)})`);

/** The remainder of an integer division that rounds down. */
export const floorMod = (value: Sql, divisor: number | bigint): Sql =>
  sql`((${value} % ${divisor} + ${divisor}) % ${divisor})`;

export const floorDiv = (value: Sql, divisor: number | bigint): Sql =>
  bind(
    value,
    (whole) => sql`CASE WHEN ${whole} >= 0 THEN ${whole} // ${divisor} ELSE (${whole} + 1) // ${divisor} - 1 END`,
  );

/** NULL when the engine has no such time. */
export const fromEpochNanos = (nanos: Sql, type: TimestampType): Sql =>
  bind(nanos, (whole) => {
    // The years 1678 to 2261 fit a BIGINT, which divides many times faster than a HUGEINT.
    const quickly = (compute: (value: Sql) => Sql) =>
      sql`coalesce(${compute(sql`TRY_CAST(${whole} AS BIGINT)`)}, TRY_CAST(${compute(whole)} AS BIGINT))`;
    const micros = quickly((value) => floorDiv(value, 1000));
    const rest = quickly((value) => floorMod(value, 1000));
    return makeTimestamp(sql`try(${fromEpochMicros(micros, type)})`, rest, type);
  });

/** The TIMESTAMP that clocks in `zone` show at a TIMESTAMPTZ. */
export function wallClock(instant: Sql, zone: string): Sql {
  const offset = fixedOffsetSeconds(zone);
  if (offset === undefined) return sql`timezone(${text(zone)}, ${instant})`;
  return sql`make_timestamp(epoch_us(${instant}) + ${offset * 1e6})`;
}

/** The TIMESTAMPTZ at which clocks in `zone` show a TIMESTAMP; the later one when they show it twice. */
export const laterInstantOf = (clock: Sql, zone: string): Sql =>
  fixedOffsetSeconds(zone) === undefined ? sql`timezone(${text(zone)}, ${clock})` : instantOf(clock, zone);

/** The TIMESTAMPTZ at which clocks in `zone` show a TIMESTAMP; the earlier one when they show it twice, as in Java. */
export function instantOf(clock: Sql, zone: string): Sql {
  const offset = fixedOffsetSeconds(zone);
  if (offset !== undefined) return sql`make_timestamptz(epoch_us(${clock}) - ${offset * 1e6})`;
  // DuckDB takes the later instant, so try the offset of a day before first.
  return bind(clock, (shown) =>
    bind(
      sql`make_timestamptz(epoch_us(timezone(${text(zone)}, ${shown} - INTERVAL 1 DAY)) + 86400000000)`,
      (earlier) =>
        sql`CASE WHEN ${wallClock(earlier, zone)} = ${shown} THEN ${earlier} ELSE timezone(${text(zone)}, ${shown}) END`,
    ),
  );
}
