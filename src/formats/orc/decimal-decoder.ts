import { absolute, powerOfTen, rescale } from '../../core/data/decimals.js';
import type { DecimalType } from '../../core/data/types.js';
import { fromZigzag } from '../byte-sink.js';
import { corrupt } from '../codec.js';
import { MAX_INT64_DIGITS, setWords, wordsOf, type Values } from '../vectors.js';
import type { InputStream } from './input-stream.js';

const MAX_VARINT_BYTES = 20;
const MAX_SCALE = 100;
// Seven bytes hold 49 bits, which a double keeps exactly.
const FAST_BYTES = 7;
const POWERS_OF_TEN = Float64Array.from({ length: 16 }, (_, i) => Number(`1e${i}`));

function readBigVarint(input: InputStream): bigint {
  const view = input.padded(MAX_VARINT_BYTES);
  let value = 0n;
  for (let i = 0; i < MAX_VARINT_BYTES; i++) {
    const byte = view.getUint8(input.position + i);
    value |= BigInt(byte & 127) << BigInt(7 * i);
    if (byte < 128) {
      input.moveTo(input.position + i + 1);
      return fromZigzag(value);
    }
  }
  throw corrupt('a decimal has too many digits');
}

/**
 * Reads values, from the number `first` on, for as long as a double holds them and they are at hand. Each takes `width`
 * words. Gives the number of the next one.
 */
function readShort(
  input: InputStream,
  scales: Int32Array,
  first: number,
  scale: number,
  limit: number,
  words: Int32Array,
  width: number,
): number {
  const view = input.padded(MAX_VARINT_BYTES);
  const last = view.byteLength - FAST_BYTES;
  let i = first;
  for (let place = input.position; i < scales.length && place <= last; i++) {
    let byte = view.getUint8(place++);
    const isNegative = (byte & 1) === 1;
    let magnitude = (byte & 127) >> 1;
    for (let length = 1, weight = 64; byte > 127 && length < FAST_BYTES; length++, weight *= 128) {
      byte = view.getUint8(place++);
      magnitude += (byte & 127) * weight;
    }
    const value = (isNegative ? -magnitude - 1 : magnitude) * (POWERS_OF_TEN[scale - (scales[i] ?? 0)] ?? NaN);
    if (!(byte < 128 && Math.abs(value) < limit)) break;
    input.position = place;
    setWords(words, (width * i) >> 1, value);
    if (width > 2 && isNegative) words[4 * i + 2] = words[4 * i + 3] = -1;
  }
  return i;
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
  const [words, limit] = [wordsOf(values), powerOfTen(type.precision)];
  const shortLimit = Math.min(Number(limit), 2 ** 53);
  let fits: Uint8Array | undefined;
  for (let i = 0; (i = readShort(input, scales, i, type.scale, shortLimit, words, 2 * halves)) < scales.length; i++) {
    const scale = scales[i] ?? 0;
    if (Math.abs(scale) > MAX_SCALE) throw corrupt(`a decimal has the scale ${scale}`);
    const stored = readBigVarint(input);
    const unscaled = scale === type.scale ? stored : rescale({ unscaled: stored, scale }, type.scale);
    if (absolute(unscaled) >= limit) (fits ??= new Uint8Array(scales.length).fill(1))[i] = 0;
    values[halves * i] = unscaled;
    if (isWide) values[2 * i + 1] = unscaled >> 64n;
  }
  input.moveTo(input.position);
  const fitting = fits ? values.filter((_, half) => fits[Math.floor(half / halves)] === 1) : values;
  return { kind: isWide ? 'int128' : 'int64', values: fitting, fits };
}
