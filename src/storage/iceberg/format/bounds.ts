// Single values in Iceberg's binary form, as manifests hold bounds.
import { NANOS_PER_DAY, NANOS_PER_MICRO } from '../../../core/data/datetime.js';
import { decimalFromBytes, decimalToBytes } from '../../../core/data/decimals.js';
import { isFloating, type HiveType } from '../../../core/data/types.js';
import { floorDivide, toBigInt, toBytes, type PresentValue } from '../../../core/data/values.js';

export function encodeBound(value: PresentValue, type: HiveType): Buffer {
  const bytesOf = (array: { buffer: ArrayBuffer }) => Buffer.from(array.buffer);
  switch (type.kind) {
    case 'boolean':
      return Buffer.of(Number(value));
    case 'int':
    case 'date':
      return bytesOf(Int32Array.of(Number(value)));
    case 'bigint':
      return bytesOf(BigInt64Array.of(toBigInt(value)));
    case 'timestamp':
    case 'timestamptz':
      return bytesOf(BigInt64Array.of(floorDivide(toBigInt(value), NANOS_PER_MICRO)));
    case 'float':
      return bytesOf(Float32Array.of(Number(value)));
    case 'double':
      return bytesOf(Float64Array.of(Number(value)));
    case 'decimal':
      return decimalToBytes(toBigInt(value));
    default:
      return toBytes(value);
  }
}

/** Four bytes under a long, a double or a timestamp were written before the column was widened. */
export function decodeBound(bytes: Buffer | null | undefined, type: HiveType): PresentValue | undefined {
  if (!bytes) return undefined;
  switch (type.kind) {
    case 'boolean':
      return bytes[0] !== 0;
    case 'int':
    case 'date':
      return bytes.readInt32LE();
    case 'bigint':
      return bytes.length === 4 ? BigInt(bytes.readInt32LE()) : bytes.readBigInt64LE();
    case 'timestamp':
    case 'timestamptz':
      return bytes.length === 4
        ? BigInt(bytes.readInt32LE()) * NANOS_PER_DAY
        : bytes.readBigInt64LE() * NANOS_PER_MICRO;
    case 'float':
    case 'double':
      return bytes.length === 4 ? bytes.readFloatLE() : bytes.readDoubleLE();
    case 'decimal':
      return decimalFromBytes(bytes);
    case 'string':
      return bytes.toString();
    default:
      return bytes;
  }
}

/** A short value that is not above `value`. Iceberg orders -0.0 below 0.0, and the engine does not tell them apart. */
export function lowerBound(value: PresentValue, type: HiveType, limit: number): PresentValue {
  if (typeof value === 'string') return [...value].slice(0, limit).join('');
  if (value instanceof Uint8Array) return value.subarray(0, limit);
  return isFloating(type) && value === 0 ? -0 : value;
}

/** Cuts `units` short and raises the last one that can be raised; undefined when none can. */
function roundUp(
  units: readonly number[],
  limit: number,
  next: (unit: number) => number | undefined,
): number[] | undefined {
  if (units.length <= limit) return [...units];
  for (let length = limit; length > 0; length--) {
    const raised = next(units[length - 1] ?? 0);
    if (raised !== undefined) return [...units.slice(0, length - 1), raised];
  }
  return undefined;
}

/** A short value that is not below `value`, if there is one. */
export function upperBound(value: PresentValue, type: HiveType, limit: number): PresentValue | undefined {
  if (typeof value === 'string') {
    const points = [...value].map((character) => character.codePointAt(0) ?? 0);
    const raised = roundUp(points, limit, (point) =>
      point === 0x10ffff ? undefined : point === 0xd7ff ? 0xe000 : point + 1,
    );
    return raised && String.fromCodePoint(...raised);
  }
  if (value instanceof Uint8Array) {
    const raised = roundUp([...value], limit, (byte) => (byte === 0xff ? undefined : byte + 1));
    return raised && Uint8Array.from(raised);
  }
  return isFloating(type) && value === 0 ? 0 : value;
}
