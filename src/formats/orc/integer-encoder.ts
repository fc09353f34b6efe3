// Version 2 of the run-length encoding of integers, without its patched form, which no writer must use.
import type { ByteSink } from '../byte-sink.js';
import { numberAt, wordsOf } from '../vectors.js';
import { MAX_RUN, WIDTHS } from './constants.js';

const Header = { direct: 0x40, delta: 0xc0 } as const;
const ALIGNED_WIDTHS = [1, 2, 4, 8, 16, 24, 32, 40, 48, 56, 64];
// A shorter run of equal steps would only break up the literals around it.
const MIN_STEADY_RUN = 8;

/** The values of one run, as they are packed: a low and a high word each. */
const packing = new Int32Array(2 * MAX_RUN);

function widthOf(count: number): number {
  let low = 0;
  let high = 0;
  for (let i = 0; i < 2 * count; i += 2) {
    low |= packing[i] ?? 0;
    high |= packing[i + 1] ?? 0;
  }
  const bits = high === 0 ? 32 - Math.clz32(low) : 64 - Math.clz32(high);
  return ALIGNED_WIDTHS.find((width) => width >= bits) ?? 64;
}

function pack(sink: ByteSink, count: number, width: number): void {
  const buffer = sink.reserve(count * 8);
  let at = sink.length;
  if (width < 8) {
    for (let i = 0; i < count;) {
      let byte = 0;
      for (let shift = 8 - width; shift >= 0 && i < count; shift -= width) byte |= (packing[2 * i++] ?? 0) << shift;
      buffer[at++] = byte;
    }
  } else {
    for (let i = 0; i < 2 * count; i += 2) {
      for (let shift = width - 8; shift >= 0; shift -= 8)
        buffer[at++] = (packing[i + (shift >> 5)] ?? 0) >> (shift & 31);
    }
  }
  sink.length = at;
}

function writeHeader(sink: ByteSink, form: number, width: number, count: number): void {
  sink.byte(form | (Math.max(WIDTHS.indexOf(width), 0) << 1) | ((count - 1) >> 8));
  sink.byte(count - 1);
}

/** `steps[i]` is value `i + 1` less value `i`; NaN where a double might not hold that, and at the end. */
function stepsOf(words: Int32Array): Float64Array {
  const steps = new Float64Array(words.length / 2).fill(NaN);
  for (let i = 0; i + 1 < steps.length; i++) {
    const high = (words[2 * i + 3] ?? 0) - (words[2 * i + 1] ?? 0);
    if (Math.abs(high) < 2 ** 18)
      steps[i] = high * 2 ** 32 + ((words[2 * i + 2] ?? 0) >>> 0) - ((words[2 * i] ?? 0) >>> 0);
  }
  return steps;
}

function toWords(values: Int32Array | BigInt64Array): Int32Array {
  if (values instanceof BigInt64Array) return wordsOf(values);
  const words = new Int32Array(2 * values.length);
  for (let i = 0; i < values.length; i++) words[2 * i + 1] = (words[2 * i] = values[i] ?? 0) >> 31;
  return words;
}

/** Ends with a whole run. */
export function writeIntegers(sink: ByteSink, values: Int32Array | BigInt64Array, sign: 'signed' | 'unsigned'): void {
  const words = toWords(values);
  const steps = stepsOf(words);
  const isSigned = sign === 'signed';

  const startDeltas = (start: number, count: number, width: number) => {
    writeHeader(sink, Header.delta, width, count);
    const near = numberAt(words, start);
    const first = Number.isSafeInteger(near) ? near : (values[start] ?? 0);
    if (isSigned) sink.zigzag(first);
    else sink.varint(first);
    sink.zigzag(steps[start] ?? 0);
  };

  const writeMonotonic = (start: number, count: number): boolean => {
    const direction = Math.sign(steps[start] ?? NaN);
    if (count < MIN_STEADY_RUN || !direction) return false;
    for (let i = 0; i < count - 2; i++) {
      const step = direction * (steps[start + i + 1] ?? NaN);
      if (!(step >= 0)) return false;
      packing[2 * i] = step;
      packing[2 * i + 1] = step / 2 ** 32;
    }
    // In this form the code for one bit means none.
    const width = Math.max(widthOf(count - 2), 2);
    startDeltas(start, count, width);
    pack(sink, count - 2, width);
    return true;
  };

  const writeLiterals = (start: number, count: number) => {
    if (count === 0 || writeMonotonic(start, count)) return;
    for (let i = 0; i < count; i++) {
      const low = words[2 * (start + i)] ?? 0;
      const high = words[2 * (start + i) + 1] ?? 0;
      packing[2 * i] = isSigned ? (low << 1) ^ (high >> 31) : low;
      packing[2 * i + 1] = isSigned ? ((high << 1) | (low >>> 31)) ^ (high >> 31) : high;
    }
    const width = widthOf(count);
    writeHeader(sink, Header.direct, width, count);
    pack(sink, count, width);
  };

  let pending = 0;
  for (let i = 0; i < values.length;) {
    let count = 1;
    while (count < MAX_RUN && steps[i + count - 1] === steps[i]) count++;
    if (count >= MIN_STEADY_RUN) {
      writeLiterals(pending, i - pending);
      startDeltas(i, count, 0);
      pending = i += count;
    } else if (++i - pending === MAX_RUN) {
      writeLiterals(pending, MAX_RUN);
      pending = i;
    }
  }
  writeLiterals(pending, values.length - pending);
}
