// Avro's primitive values, into a column of the nearest Hive type.
import * as types from '../../core/data/types.js';
import type { HiveType } from '../../core/data/types.js';
import { fromHybridDay, fromHybridSecond, type ZoneOffset } from '../calendars.js';
import { corrupt } from '../codec.js';
import type { ColumnBuilder } from '../rows/builder.js';
import type { Cursor } from '../rows/cursor.js';
import { hiveTypeOf } from './hive-types.js';
import { logicalTypeOf, ticksPerSecond, type AvroType } from './schema.js';

export interface ValueReader {
  /** What the column must be built as; the engine converts it to the wanted type. */
  readonly type: HiveType;
  readonly read: (cursor: Cursor, column: ColumnBuilder) => void;
}

/** How a file's writer told the time. */
export interface Clock {
  readonly offsetAt: ZoneOffset;
  readonly isHybrid: boolean;
}

function timestampReader(type: AvroType, wanted: HiveType, { offsetAt, isHybrid }: Clock): ValueReader {
  const ticks = ticksPerSecond(type) ?? 1e3;
  const isShifted = wanted.kind !== 'timestamptz' && !logicalTypeOf(type).startsWith('local');
  return {
    type: types.isTimestamp(wanted) ? wanted : types.TIMESTAMP,
    read(cursor, column) {
      const value = cursor.zigzag();
      let seconds = Math.trunc(value / ticks);
      let fraction = value - seconds * ticks;
      if (!Number.isSafeInteger(value)) {
        const exact = (BigInt(cursor.high) << 32n) | BigInt(cursor.low >>> 0);
        [seconds, fraction] = [Number(exact / BigInt(ticks)), Number(exact % BigInt(ticks))];
      }
      if (fraction < 0) [seconds, fraction] = [seconds - 1, fraction + ticks];
      if (Math.abs(seconds) > 8e12) return column.null();
      if (isShifted) seconds += offsetAt(seconds);
      column.time(isHybrid ? fromHybridSecond(seconds) : seconds, fraction * (1e9 / ticks));
    },
  };
}

const asText = (spell: (cursor: Cursor) => string): ValueReader => ({
  type: types.STRING,
  read: (cursor, column) => column.bytes(Buffer.from(spell(cursor))),
});

function timeOfDay(micros: number): string {
  const fraction = `.${String(micros % 1e6).padStart(6, '0')}`.replace(/\.?0*$/, '');
  return new Date(Math.floor(micros / 1000)).toISOString().slice(11, 19) + fraction;
}

function bytesReader(type: AvroType, wanted: HiveType): ValueReader {
  const [natural, fixedSize] = [hiveTypeOf(type), type.kind === 'fixed' ? type.size : undefined];
  const size = (cursor: Cursor) => fixedSize ?? cursor.zigzag();
  if (fixedSize === 16 && logicalTypeOf(type) === 'uuid' && types.isText(wanted)) {
    return asText((cursor) =>
      cursor
        .take(16)
        .toString('hex')
        .replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-'),
    );
  }
  const stored = natural.kind === 'binary' && wanted.kind === 'decimal' ? wanted : natural;
  if (stored.kind === 'decimal' && wanted.kind !== 'binary') {
    const { scale } = stored;
    return {
      type: wanted.kind === 'decimal' ? wanted : stored,
      read: (cursor, column) => column.decimal(cursor.bytes, scale, cursor.skip(size(cursor)), cursor.position),
    };
  }
  return {
    type: types.isText(wanted) || wanted.kind === 'binary' ? wanted : natural,
    read: (cursor, column) => column.bytes(cursor.bytes, cursor.skip(size(cursor)), cursor.position),
  };
}

/** A logical type counts unless the table asks for the plain number, and the table's type stands in for a missing one. */
export function primitiveReader(type: AvroType, wanted: HiveType, clock: Clock): ValueReader {
  const natural = hiveTypeOf(type);
  const meant = types.isInteger(wanted) || !types.isTemporal(natural) ? wanted : natural;
  switch (type.kind) {
    case 'boolean':
      return { type: natural, read: (cursor, column) => column.int32(Number(cursor.byte() !== 0)) };
    case 'int':
      if (meant.kind !== 'date') return { type: types.INT, read: (cursor, column) => column.int32(cursor.zigzag()) };
      return {
        type: types.DATE,
        read(cursor, column) {
          const days = cursor.zigzag();
          if (Math.abs(days) > 1e8) column.null();
          else column.int32(clock.isHybrid ? fromHybridDay(days) : days);
        },
      };
    case 'long':
      if (types.isTimestamp(meant)) return timestampReader(type, wanted, clock);
      if (logicalTypeOf(type) === 'time-micros' && types.isText(wanted))
        return asText((cursor) => timeOfDay(cursor.zigzag()));
      return {
        type: types.BIGINT,
        read(cursor, column) {
          cursor.zigzag();
          column.int64(cursor.low, cursor.high);
        },
      };
    case 'float':
      return { type: natural, read: (cursor, column) => column.int32(cursor.int32LE()) };
    case 'double':
      return { type: natural, read: (cursor, column) => column.int64(cursor.int32LE(), cursor.int32LE()) };
    case 'enum': {
      const symbols = type.symbols.map((symbol) => Buffer.from(symbol));
      return {
        type: types.STRING,
        read(cursor, column) {
          const symbol = symbols[cursor.zigzag()];
          if (!symbol) throw corrupt('an enum has no such symbol');
          column.bytes(symbol);
        },
      };
    }
    default:
      return bytesReader(type, wanted);
  }
}
