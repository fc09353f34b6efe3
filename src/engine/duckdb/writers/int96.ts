// INT96 timestamps with their nanoseconds, which DuckDB's own writer drops. No other Parquet type holds both those and
// every year. The engine writes each as a UUID, a type that no table has, and the pages are then cut down.
import { FIRST_GREGORIAN_DAY, JULIAN_DAY_OF_1970 } from '../../../formats/calendars.js';
import { floorDiv, floorMod, microsOf, nanosOf } from '../../../functions/duckdb/timestamps.js';
import { julianLag } from '../../../functions/legacy-time.js';
import { bind, join, sql, unlessNull, type Operand, type Sql } from '../../../functions/sql.js';
import type { WrittenFile } from '../../../spi/write.js';
import { rewritten } from './writer.js';

const MICROS_PER_DAY = 86_400_000_000;
const SKIPPED_DAYS = 10;

/** Hive reads an INT96 before October 1582 in the Julian calendar, which lacks the ten days before the change. */
function hybridDay(day: Sql): Sql {
  const date = sql`DATE '1970-01-01' + CAST(${day} AS INTEGER)`;
  return sql`CASE WHEN ${day} >= ${FIRST_GREGORIAN_DAY} THEN ${day}
    WHEN ${day} >= ${FIRST_GREGORIAN_DAY - SKIPPED_DAYS} THEN error('An INT96 timestamp cannot be from October 5 to 14, 1582. Use ORC.')
    ELSE ${day} + ${julianLag(date)} END`;
}

const littleEndianHex = (number: Sql, size: number) =>
  bind(number, (value) => {
    const bytes = Array.from({ length: size }, (_, i) => sql`printf('%02x', (${value} >> ${8 * i}) & 255)`);
    return join(bytes, ' || ');
  });

export function asInt96InUuid(value: Operand): Sql {
  const micros = sql`epoch_us(${microsOf(value)})`;
  const nanosOfDay = sql`${floorMod(micros, MICROS_PER_DAY)} * 1000 + ${nanosOf(value)}`;
  const julianDay = sql`${bind(floorDiv(micros, MICROS_PER_DAY), hybridDay)} + ${JULIAN_DAY_OF_1970}`;
  const digits = sql`'00000000' || ${littleEndianHex(nanosOfDay, 8)} || ${littleEndianHex(julianDay, 4)}`;
  return unlessNull(value, sql`CAST(${digits} AS UUID)`);
}

/** Only some codecs' pages can be rewritten. */
export const int96Compression = (wanted: string): string =>
  ['uncompressed', 'gzip', 'zstd'].includes(wanted) ? wanted : 'snappy';

/** The file must be of version 1. */
export async function withInt96(file: WrittenFile): Promise<WrittenFile> {
  const { copyWithUuidsAsInt96 } = await import('../../../formats/parquet/int96.js');
  return rewritten(file, (copy) => copyWithUuidsAsInt96(file, copy));
}
