import { absolute, powerOfTen, rescale } from '../../core/data/decimals.js';
import type { DecimalType } from '../../core/data/types.js';
import { fromZigzag } from '../byte-sink.js';
import { corrupt } from '../codec.js';
import { MAX_INT64_DIGITS, wordsOf, type Values } from '../vectors.js';
import type { InputStream } from './input-stream.js';

const MAX_VARINT_BYTES = 20;
const MAX_SCALE = 100;
// Seven bytes hold 49 bits, which a double keeps exactly.
const FAST_BYTES = 7;

function readBigVarint(input: InputStream): bigint {
  const { bytes } = input;
  let value = 0n;
  for (let i = 0; i < MAX_VARINT_BYTES; i++) {
    const byte = bytes[input.position + i] ?? 0;
    value |= BigInt(byte & 127) << BigInt(7 * i);
    if (byte < 128) {
      input.moveTo(input.position + i + 1);
      return fromZigzag(value);
    }
  }
  throw corrupt('a decimal has too many digits');
}

/** Each value has a scale of its own. As in Hive, one that does not fit `type` is NULL: `fits` is 0 there. */
export function readDecimals(
  input: InputStream,
  scales: Int32Array,
  type: DecimalType,
): Values & { readonly fits?: Uint8Array | undefined } {
  const isWide = type.precision > MAX_INT64_DIGITS;
  const halves = isWide ? 2 : 1;
  const values = new BigInt64Array(scales.length * halves);
  const words = wordsOf(values);
  const limit = powerOfTen(type.precision);
  const fastLimit = Math.min(Number(limit), 2 ** 53);
  const factors = Float64Array.from({ length: Math.min(type.scale, 15) + 1 }, (_, i) => Number(`1e${i}`));
  let fits: Uint8Array | undefined;
  let count = 0;
  for (let i = 0; i < scales.length; i++) {
    const scale = scales[i] ?? 0;
    const bytes = input.fill(MAX_VARINT_BYTES);
    const start = input.position;
    let byte = bytes[start] ?? 0;
    const isNegative = (byte & 1) === 1;
    let magnitude = (byte & 127) >> 1;
    let length = 1;
    for (let weight = 64; byte > 127 && length < FAST_BYTES; weight *= 128) {
      byte = bytes[start + length++] ?? 0;
      magnitude += (byte & 127) * weight;
    }
    const fast = (isNegative ? -magnitude - 1 : magnitude) * (factors[type.scale - scale] ?? NaN);
    const first = 2 * halves * count;
    if (byte < 128 && Math.abs(fast) < fastLimit) {
      input.moveTo(start + length);
      words[first] = fast;
      words[first + 1] = Math.floor(fast / 2 ** 32);
      if (isWide && fast < 0) words[first + 2] = words[first + 3] = -1;
      count++;
      continue;
    }
    if (Math.abs(scale) > MAX_SCALE) throw corrupt(`a decimal has the scale ${scale}`);
    const stored = readBigVarint(input);
    const unscaled = scale === type.scale ? stored : rescale({ unscaled: stored, scale }, type.scale);
    if (absolute(unscaled) >= limit) {
      (fits ??= new Uint8Array(scales.length).fill(1))[i] = 0;
      continue;
    }
    values[halves * count] = unscaled;
    if (isWide) values[2 * count + 1] = unscaled >> 64n;
    count++;
  }
  return { kind: isWide ? 'int128' : 'int64', values: values.subarray(0, halves * count), fits };
}
