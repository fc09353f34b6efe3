// What a column chunk's statistics say, where its values are read as they are stored.
import { isUtf8 } from 'node:buffer';
import { NANOS_PER_DAY } from '../../core/data/datetime.js';
import { decimalFromBytes } from '../../core/data/decimals.js';
import { at } from '../../core/lists.js';
import type { ColumnSummary } from '../../core/filters/pruner.js';
import type { HiveType } from '../../core/data/types.js';
import type { PresentValue } from '../../core/data/values.js';
import { FIRST_GREGORIAN_DAY } from '../calendars.js';
import { statisticsOf, type ParquetColumn, type RowGroup } from './footer.js';
import { Converted, ELEMENT, LOGICAL, Physical, STATISTICS, TIMESTAMP } from './ids.js';
import type { Struct } from './thrift-struct.js';

/** By the field of the TimeUnit union. */
const NANOS_PER_UNIT = [
  [1, 1_000_000n],
  [2, 1000n],
] as const;

/** Undefined for bytes that are no bound. */
type Decode = (bytes: Buffer) => PresentValue | undefined;

const int32: Decode = (bytes) => bytes.readInt32LE();
const whole = (bytes: Buffer) => (bytes.length === 4 ? BigInt(bytes.readInt32LE()) : bytes.readBigInt64LE());

function timestampDecoder(element: Struct, hasZone: boolean): Decode | undefined {
  const timestamp = element.struct(ELEMENT.logical)?.struct(LOGICAL.timestamp);
  const nanos = NANOS_PER_UNIT.find(([id]) => timestamp?.struct(TIMESTAMP.unit)?.has(id))?.[1];
  if (nanos === undefined || timestamp?.flag(TIMESTAMP.isAdjusted) !== hasZone) return undefined;
  return (bytes) => whole(bytes) * nanos;
}

/** Undefined where reading converts the values, which may reorder them or make some NULL. */
function decoderOf(element: Struct, type: HiveType): Decode | undefined {
  const [physical, converted] = [element.number(ELEMENT.type), element.number(ELEMENT.converted)];
  const isPlain = converted === undefined && !element.has(ELEMENT.logical);
  const isIntegerUpTo = (widest: number) =>
    converted !== undefined && converted >= Converted.int8 && converted <= widest;
  const isWhole = physical === Physical.int32 || physical === Physical.int64;
  const when = (condition: boolean, decode: Decode) => (condition ? decode : undefined);
  switch (type.kind) {
    case 'boolean':
      return when(physical === Physical.boolean, (bytes) => bytes[0] !== 0);
    case 'tinyint':
      return when(isIntegerUpTo(Converted.int8), int32);
    case 'smallint':
      return when(isIntegerUpTo(Converted.int16), int32);
    case 'int':
      return when(physical === Physical.int32 && (isPlain || isIntegerUpTo(Converted.int32)), int32);
    case 'bigint':
      return when(isWhole && (isPlain || isIntegerUpTo(Converted.int64)), whole);
    case 'float':
      return when(physical === Physical.float, (bytes) => bytes.readFloatLE());
    case 'double':
      return when(physical === Physical.double, (bytes) => bytes.readDoubleLE());
    case 'decimal': {
      const fits =
        element.number(ELEMENT.scale) === type.scale && Number(element.number(ELEMENT.precision)) <= type.precision;
      return when(converted === Converted.decimal && fits, isWhole ? whole : decimalFromBytes);
    }
    case 'string':
      return when(physical === Physical.bytes && converted === Converted.utf8, (bytes) =>
        isUtf8(bytes) ? bytes.toString() : undefined,
      );
    case 'date':
      return when(converted === Converted.date, int32);
    case 'timestamp':
    case 'timestamptz':
      return timestampDecoder(element, type.kind === 'timestamptz');
    default:
      return undefined;
  }
}

/** An earlier day may be in the Julian calendar, which reading shifts. */
function isGregorian(lower: PresentValue | undefined, { kind }: HiveType): boolean {
  if (kind === 'date') return Number(lower) >= FIRST_GREGORIAN_DAY;
  if (kind !== 'timestamp' && kind !== 'timestamptz') return true;
  return typeof lower === 'bigint' && lower >= BigInt(FIRST_GREGORIAN_DAY) * NANOS_PER_DAY;
}

export function summaryOf(group: RowGroup, column: ParquetColumn, type: HiveType): ColumnSummary | undefined {
  const { primitive, leaves } = column;
  const decode = primitive && decoderOf(primitive, type);
  const statistics = decode && statisticsOf(at(group.chunks, at(leaves, 0)));
  if (!statistics) return undefined;
  // The older fields compare bytes as signed, which is right only for numbers.
  const isNumber = Number(primitive.number(ELEMENT.type)) < Physical.bytes;
  const bound = (id: number, older: number) => {
    const bytes = statistics.bytes(id) ?? (isNumber ? statistics.bytes(older) : undefined);
    return bytes && decode(bytes);
  };
  const [lower, upper] = [bound(STATISTICS.min, STATISTICS.signedMin), bound(STATISTICS.max, STATISTICS.signedMax)];
  const nulls = statistics.number(STATISTICS.nulls);
  const isOrdered = isGregorian(lower, type) && !Number.isNaN(lower) && !Number.isNaN(upper);
  return {
    ...(isOrdered && { lower, upper }),
    ...(nulls !== undefined && nulls >= 0 && { hasNulls: nulls > 0, onlyNulls: nulls === group.rows }),
  };
}
