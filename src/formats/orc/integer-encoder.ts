// Version 2 of the run-length encoding of integers, without its patched form, which no writer must use.
import type { ByteSink } from '../byte-sink.js';
import { integerAt, wordsOf } from '../vectors.js';
import { MAX_RUN, WIDTHS } from './constants.js';

const Header = { direct: 0x40, delta: 0xc0 } as const;
// A shorter run of equal steps would only break up the literals around it.
const MIN_STEADY_RUN = 8;

/** The values of one run, as they are packed: a low and a high word each. */
const [lows, highs] = [new Int32Array(MAX_RUN), new Int32Array(MAX_RUN)];

interface Integers {
  readonly words: Int32Array;
  readonly wordsPerValue: 1 | 2;
  readonly isSigned: boolean;
}

/** The width for values whose bits, taken together, are these: 1, 2, 4 or whole bytes. */
function widthOf(low: number, high: number): number {
  const bits = high === 0 ? 32 - Math.clz32(low) : 64 - Math.clz32(high);
  return bits > 4 ? (bits + 7) & ~7 : bits > 2 ? 4 : Math.max(bits, 1);
}

function pack(sink: ByteSink, count: number, width: number): void {
  const buffer = sink.reserve(count * 8 + 4);
  const { view } = sink;
  const size = width >> 3;
  let at = sink.length;
  if (width < 8) {
    for (let i = 0; i < count;) {
      let byte = 0;
      for (let shift = 8 - width; shift >= 0 && i < count; shift -= width) byte |= (lows[i++] ?? 0) << shift;
      buffer[at++] = byte;
    }
  } else if (width <= 32) {
    // The next value overwrites the rest of the word.
    for (let i = 0; i < count; i++, at += size) view.setInt32(at, (lows[i] ?? 0) << (32 - width));
  } else {
    for (let i = 0; i < count; i++, at += size) {
      view.setInt32(at, (highs[i] ?? 0) << (64 - width));
      view.setInt32(at + size - 4, lows[i] ?? 0);
    }
  }
  sink.length = at;
}

function writeHeader(sink: ByteSink, form: number, width: number, count: number): void {
  sink.byte(form | (Math.max(WIDTHS.indexOf(width), 0) << 1) | ((count - 1) >> 8));
  sink.byte(count - 1);
}

/** Value `i + 1` less value `i`; NaN where a double might not hold that. */
function stepAt({ words, wordsPerValue }: Integers, i: number): number {
  if (wordsPerValue === 1) return (words[i + 1] ?? 0) - (words[i] ?? 0);
  const high = (words[2 * i + 3] ?? 0) - (words[2 * i + 1] ?? 0);
  return Math.abs(high) < 2 ** 18
    ? high * 2 ** 32 + ((words[2 * i + 2] ?? 0) >>> 0) - ((words[2 * i] ?? 0) >>> 0)
    : NaN;
}

function startDeltas(sink: ByteSink, integers: Integers, start: number, count: number, width: number): void {
  writeHeader(sink, Header.delta, width, count);
  const first = integerAt(integers.words, integers.wordsPerValue, start);
  if (integers.isSigned) sink.zigzag(first);
  else sink.varint(first);
  sink.zigzag(stepAt(integers, start));
}

/** False, with nothing written, unless the values only rise or only fall. */
function writeMonotonic(sink: ByteSink, integers: Integers, start: number, count: number): boolean {
  const direction = count >= MIN_STEADY_RUN && Math.sign(stepAt(integers, start));
  if (!direction) return false;
  let [allLows, allHighs] = [0, 0];
  for (let i = 0; i < count - 2; i++) {
    const step = direction * stepAt(integers, start + i + 1);
    if (!(step >= 0)) return false;
    allLows |= lows[i] = step | 0;
    allHighs |= highs[i] = (step / 2 ** 32) | 0;
  }
  // In this form the code for one bit means none.
  const width = Math.max(widthOf(allLows, allHighs), 2);
  startDeltas(sink, integers, start, count, width);
  pack(sink, count - 2, width);
  return true;
}

function writeLiterals(sink: ByteSink, integers: Integers, start: number, count: number): void {
  if (count === 0 || writeMonotonic(sink, integers, start, count)) return;
  const { words, wordsPerValue, isSigned } = integers;
  let [allLows, allHighs] = [0, 0];
  for (let i = 0, word = start * wordsPerValue; i < count; i++, word += wordsPerValue) {
    const low = words[word] ?? 0;
    const high = wordsPerValue === 1 ? low >> 31 : (words[word + 1] ?? 0);
    allLows |= lows[i] = isSigned ? (low << 1) ^ (high >> 31) : low;
    allHighs |= highs[i] = isSigned ? ((high << 1) | (low >>> 31)) ^ (high >> 31) : high;
  }
  const width = widthOf(allLows, allHighs);
  writeHeader(sink, Header.direct, width, count);
  pack(sink, count, width);
}

/** How many values from `start`, and before `end`, are equal steps apart. */
function steadyCount(integers: Integers, start: number, end: number): number {
  const step = stepAt(integers, start);
  let last = start;
  while (last + 1 < end && stepAt(integers, last) === step) last++;
  return last - start + 1;
}

/** Ends with a whole run. */
export function writeIntegers(sink: ByteSink, values: Int32Array | BigInt64Array, sign: 'signed' | 'unsigned'): void {
  const [{ length }, words] = [values, wordsOf(values)];
  const wordsPerValue = values instanceof Int32Array ? 1 : 2;
  const integers = { words, wordsPerValue, isSigned: sign === 'signed' } as const;
  const lowAt = (i: number) => words[i * wordsPerValue] ?? 0;
  let pending = 0;
  for (let i = 0; i < length;) {
    // Most values are ruled out by their low words, two at a time: a steady run from `i` or `i + 1` has these three.
    const mayBeSteady = i + MIN_STEADY_RUN <= length && ((lowAt(i + 3) - lowAt(i + 2) * 2 + lowAt(i + 1)) | 0) === 0;
    const count = mayBeSteady ? steadyCount(integers, i, Math.min(length, i + MAX_RUN)) : 0;
    if (count >= MIN_STEADY_RUN) {
      writeLiterals(sink, integers, pending, i - pending);
      startDeltas(sink, integers, i, count, 0);
      pending = i += count;
      continue;
    }
    i += mayBeSteady ? 1 : 2;
    if (Math.min(i, length) - pending >= MAX_RUN) {
      writeLiterals(sink, integers, pending, MAX_RUN);
      pending += MAX_RUN;
    }
  }
  writeLiterals(sink, integers, pending, length - pending);
}
