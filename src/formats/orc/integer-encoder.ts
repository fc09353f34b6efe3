// Version 2 of the run-length encoding of integers, without its patched form, which no writer must use.
import type { ByteSink } from '../byte-sink.js';
import { integerAt, wordsOf } from '../vectors.js';
import { MAX_RUN, WIDTHS } from './constants.js';

const Header = { direct: 0x40, delta: 0xc0 } as const;
// A shorter run of equal steps would only break up the literals around it.
const MIN_STEADY_RUN = 8;

/** The values of one run, as they are packed: a low and a high word each. */
const lows = new Int32Array(MAX_RUN);
const highs = new Int32Array(MAX_RUN);

interface Integers {
  readonly words: Int32Array;
  readonly wordsPerValue: 1 | 2;
  readonly isSigned: boolean;
}

function bitsIn(words: Int32Array, count: number): number {
  let all = 0;
  for (let i = 0; i < count; i++) all |= words[i] ?? 0;
  return all;
}

/** The width for the first values of the run: 1, 2, 4 or whole bytes. */
function widthOf(count: number): number {
  const highBits = 32 - Math.clz32(bitsIn(highs, count));
  const bits = highBits > 0 ? 32 + highBits : 32 - Math.clz32(bitsIn(lows, count));
  return bits > 4 ? (bits + 7) & ~7 : bits > 2 ? 4 : Math.max(bits, 1);
}

function packBits(view: DataView, at: number, count: number, width: number): void {
  for (let i = 0; i < count;) {
    let byte = 0;
    for (let shift = 8 - width; shift >= 0 && i < count; shift -= width) byte |= (lows[i++] ?? 0) << shift;
    view.setUint8(at++, byte);
  }
}

/** Puts the low `bits` of each word at the start of its `size` bytes. The next value overwrites the rest of the word. */
function packBytes(view: DataView, at: number, words: Int32Array, count: number, size: number, bits: number): void {
  for (let i = 0; i < count; i++, at += size) view.setInt32(at, (words[i] ?? 0) << (32 - bits));
}

function pack(sink: ByteSink, count: number, width: number): void {
  sink.reserve(count * 8 + 4);
  const { view, length } = sink;
  const size = width >> 3;
  if (width > 32) packBytes(view, length, highs, count, size, width - 32);
  if (width < 8) packBits(view, length, count, width);
  else packBytes(view, length + Math.max(size - 4, 0), lows, count, size, Math.min(width, 32));
  sink.length += (count * width + 7) >> 3;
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

/** Fills the run with the sizes of the steps from value `start` on, unless one goes against the direction. */
function gatherSteps(integers: Integers, start: number, count: number, direction: number): boolean {
  for (let i = 0; i < count; i++) {
    const step = direction * stepAt(integers, start + i);
    if (!(step >= 0)) return false;
    lows[i] = step | 0;
    highs[i] = (step / 2 ** 32) | 0;
  }
  return true;
}

function gatherValues({ words, wordsPerValue, isSigned }: Integers, start: number, count: number): void {
  const shift = isSigned ? 1 : 0;
  for (let i = 0, word = start * wordsPerValue; i < count; i++, word += wordsPerValue) {
    const low = words[word] ?? 0;
    const high = (words[word + wordsPerValue - 1] ?? 0) >> (wordsPerValue === 1 ? 31 : 0);
    const sign = (high >> 31) & -shift;
    lows[i] = (low << shift) ^ sign;
    highs[i] = ((high << shift) | ((low >>> 31) & shift)) ^ sign;
  }
}

/** Values that only rise or only fall are written as their steps. */
function writeLiterals(sink: ByteSink, integers: Integers, start: number, count: number): void {
  if (count === 0) return;
  const direction = count >= MIN_STEADY_RUN && Math.sign(stepAt(integers, start));
  if (direction && gatherSteps(integers, start + 1, count - 2, direction)) {
    // In this form the code for one bit means none.
    const width = Math.max(widthOf(count - 2), 2);
    startDeltas(sink, integers, start, count, width);
    return pack(sink, count - 2, width);
  }
  gatherValues(integers, start, count);
  const width = widthOf(count);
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

/**
 * The first value before `end` at which a steady run may start, or else `end`. Most are ruled out by their low words,
 * six at a time: a run from any of those has the same three.
 */
function skipUnsteady(words: Int32Array, width: number, start: number, end: number): number {
  const reach = MIN_STEADY_RUN - 2;
  for (let i = start; i < end && (i + MIN_STEADY_RUN) * width <= words.length; i += reach) {
    const word = (i + reach) * width;
    const middle = words[word] ?? 0;
    if ((((words[word + width] ?? 0) - middle) | 0) === ((middle - (words[word - width] ?? 0)) | 0)) return i;
  }
  return end;
}

/** Ends with a whole run. */
export function writeIntegers(sink: ByteSink, values: Int32Array | BigInt64Array, sign: 'signed' | 'unsigned'): void {
  const [words, wordsPerValue] = [wordsOf(values), values instanceof Int32Array ? 1 : 2] as const;
  const integers = { words, wordsPerValue, isSigned: sign === 'signed' };
  for (let start = 0, length = words.length / wordsPerValue; start < length;)
    start = writeRuns(sink, integers, start, length);
}

/** Writes literals, and the steady run that may follow them. Gives the first value that is left. */
function writeRuns(sink: ByteSink, integers: Integers, start: number, length: number): number {
  const end = Math.min(start + MAX_RUN, length);
  let [i, count] = [start, 0];
  for (; (i = skipUnsteady(integers.words, integers.wordsPerValue, i, end)) < end; i++)
    if ((count = steadyCount(integers, i, Math.min(length, i + MAX_RUN))) >= MIN_STEADY_RUN) break;
  writeLiterals(sink, integers, start, i - start);
  if (i === end) return end;
  startDeltas(sink, integers, i, count, 0);
  return i + count;
}
