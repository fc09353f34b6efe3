// Both run-length encodings of integers. A value is two 32-bit words, since BigInt arithmetic is too slow here.
import { corrupt } from '../codec.js';
import { copyLowWords, wordsOf } from '../vectors.js';
import { MAX_RUN, WIDTHS } from './constants.js';
import type { InputStream, Positions } from './input-stream.js';

/** With room to read a word past the last value. */
const MAX_RUN_BYTES = MAX_RUN * 8 + 31 * 8 + 40;
/** One word has all the bits of a value of up to this width, wherever in a byte it starts. */
const MAX_NARROW_BITS = 28;
const Form = { shortRepeat: 0, direct: 1, patchedBase: 2 } as const;

/** Reads `count` big-endian values of `width` bits into `words` from value number `first`; returns where they end. */
function unpack(view: DataView, at: number, width: number, words: Int32Array, first: number, count: number): number {
  if (width > MAX_NARROW_BITS) unpackWide(view, at, width, words, 2 * first, 2 * (first + count));
  else unpackNarrow(view, at, width, words, 2 * first, 2 * (first + count));
  return at + ((width * count + 7) >> 3);
}

function unpackNarrow(view: DataView, at: number, width: number, words: Int32Array, from: number, to: number): void {
  for (let i = from, bit = 0; i < to; i += 2, bit += width) {
    words[i] = (view.getInt32(at + (bit >> 3)) << (bit & 7)) >>> (32 - width);
    words[i + 1] = 0;
  }
}

function unpackWide(view: DataView, at: number, width: number, words: Int32Array, from: number, to: number): void {
  for (let i = from, bit = 0; i < to; i += 2, bit += width) {
    const place = at + (bit >> 3);
    const next = view.getInt32(place + 4);
    // Only a value of 30 bits can start within a byte. Two shifts make one by 32 give 0.
    const top = (view.getInt32(place) << (bit & 7)) | ((next >>> 1) >>> (31 - (bit & 7)));
    words[i] = width > 32 ? view.getInt32(place + (width >> 3) - 4) : (top >>> (32 - width)) | 0;
    words[i + 1] = width > 32 ? (top >>> (64 - width)) | 0 : 0;
  }
}

function readVarint(view: DataView, at: number, words: Int32Array, index: number): number {
  let low = 0;
  let high = 0;
  for (let shift = 0, byte = 128; byte > 127; shift += 7) {
    if (shift > 63) throw corrupt('an integer has more than 64 bits');
    byte = view.getUint8(at++);
    if (shift < 32) low |= (byte & 127) << shift;
    if (shift >= 28) high |= shift === 28 ? (byte & 127) >> 4 : (byte & 127) << (shift - 32);
  }
  words[2 * index] = low;
  words[2 * index + 1] = high;
  return at;
}

function undoZigzag(words: Int32Array, first: number, count: number): void {
  for (let i = 2 * first, end = 2 * (first + count); i < end; i += 2) {
    const low = words[i] ?? 0;
    const high = words[i + 1] ?? 0;
    const sign = -(low & 1);
    words[i] = ((low >>> 1) | (high << 31)) ^ sign;
    words[i + 1] = (high >>> 1) ^ sign;
  }
}

/** Sets value number `index` to the sum of two 64-bit numbers. */
function setSum(words: Int32Array, index: number, low: number, high: number, addLow: number, addHigh: number): void {
  const sum = (low + addLow) | 0;
  words[2 * index] = sum;
  words[2 * index + 1] = high + addHigh + (((low & addLow) | ((low | addLow) & ~sum)) >>> 31);
}

/** Fills values 1 up to `count` from the first, by a fixed step. */
function fillSteps(words: Int32Array, count: number, stepLow: number, stepHigh: number): void {
  for (let i = 1; i < count; i++) setSum(words, i, words[2 * i - 2] ?? 0, words[2 * i - 1] ?? 0, stepLow, stepHigh);
}

/** Turns the sizes of steps, from value 2 on, into the values that they lead to. `sign` is -1 for steps down, else 0. */
function addUpSteps(words: Int32Array, count: number, sign: number): void {
  for (let i = 2; i < count; i++) {
    const low = words[2 * i] ?? 0;
    const high = ((words[2 * i + 1] ?? 0) ^ sign) - (low === 0 ? sign : 0);
    setSum(words, i, words[2 * i - 2] ?? 0, words[2 * i - 1] ?? 0, ((low ^ sign) - sign) | 0, high | 0);
  }
}

function addToAll(words: Int32Array, count: number, low: number, high: number): void {
  for (let i = 0; i < count; i++) setSum(words, i, words[2 * i] ?? 0, words[2 * i + 1] ?? 0, low, high);
}

function copyValues(words: Int32Array, first: number, target: Int32Array, to: number, count: number): void {
  for (let i = 0; i < 2 * count; i++) target[2 * to + i] = words[2 * first + i] ?? 0;
}

const PATCHES = new BigInt64Array(32);
const PATCH_WORDS = wordsOf(PATCHES);

export class IntegerDecoder {
  private readonly run = new BigInt64Array(MAX_RUN);
  private readonly words = wordsOf(this.run);
  private runLength = 0;
  private used = 0;

  constructor(
    private readonly input: InputStream,
    private readonly isSigned: boolean,
    private readonly version: 1 | 2,
  ) {}

  /** The low 32 bits of each value. */
  readInt32(count: number): Int32Array {
    const values = new Int32Array(count);
    this.readInto(values, count, false);
    return values;
  }

  readInt64(count: number): BigInt64Array {
    const values = new BigInt64Array(count);
    this.readInto(wordsOf(values), count, true);
    return values;
  }

  seek(positions: Positions): void {
    this.input.seek(positions);
    this.runLength = this.used = 0;
    const skipped = positions();
    if (skipped > 2 * MAX_RUN) throw corrupt('its row index points past a run');
    this.readInt32(skipped);
  }

  private readInto(target: Int32Array, count: number, isWide: boolean): void {
    for (let done = 0; done < count;) {
      if (this.used === this.runLength) this.nextRun();
      const taken = Math.min(this.runLength - this.used, count - done);
      if (isWide) copyValues(this.words, this.used, target, done, taken);
      else copyLowWords(this.words, this.used, target, done, taken);
      this.used += taken;
      done += taken;
    }
  }

  private nextRun(): void {
    const view = this.input.padded(MAX_RUN_BYTES);
    const at = this.input.position;
    this.input.moveTo(this.version === 1 ? this.decodeVersion1(view, at) : this.decodeVersion2(view, at));
    this.used = 0;
  }

  private decodeVersion1(view: DataView, at: number): number {
    const header = view.getUint8(at++);
    const isRun = header < 128;
    this.runLength = isRun ? header + 3 : 256 - header;
    const step = isRun ? view.getInt8(at++) : 0;
    const stored = isRun ? 1 : this.runLength;
    for (let i = 0; i < stored; i++) at = readVarint(view, at, this.words, i);
    if (this.isSigned) undoZigzag(this.words, 0, stored);
    if (isRun) fillSteps(this.words, this.runLength, step, step >> 31);
    return at;
  }

  private decodeVersion2(view: DataView, at: number): number {
    const { words } = this;
    const header = view.getUint8(at++);
    const form = header >> 6;
    if (form === Form.shortRepeat) {
      this.runLength = (header & 7) + 3;
      at = unpack(view, at, ((header >> 3) + 1) * 8, words, 0, 1);
      if (this.isSigned) undoZigzag(words, 0, 1);
      fillSteps(words, this.runLength, 0, 0);
      return at;
    }
    const widthCode = (header >> 1) & 31;
    const width = WIDTHS[widthCode] ?? 0;
    this.runLength = (((header & 1) << 8) | view.getUint8(at++)) + 1;
    if (form === Form.patchedBase) return this.decodePatched(view, at, width);
    if (form !== Form.direct) return this.decodeDeltas(view, at, widthCode === 0 ? 0 : width);
    at = unpack(view, at, width, words, 0, this.runLength);
    if (this.isSigned) undoZigzag(words, 0, this.runLength);
    return at;
  }

  private decodeDeltas(view: DataView, at: number, width: number): number {
    const { words, runLength } = this;
    at = readVarint(view, readVarint(view, at, words, 0), words, 1);
    undoZigzag(words, this.isSigned ? 0 : 1, this.isSigned ? 2 : 1);
    const stepLow = words[2] ?? 0;
    const stepHigh = words[3] ?? 0;
    fillSteps(words, width === 0 ? runLength : 2, stepLow, stepHigh);
    if (width === 0) return at;
    at = unpack(view, at, width, words, 2, Math.max(runLength - 2, 0));
    addUpSteps(words, runLength, stepHigh >> 31);
    return at;
  }

  private decodePatched(view: DataView, at: number, width: number): number {
    const { words, run, runLength } = this;
    const third = view.getUint8(at++);
    const fourth = view.getUint8(at++);
    const baseBits = ((third >> 5) + 1) * 8;
    const patchBits = WIDTHS[third & 31] ?? 0;
    const entryBits = WIDTHS.find((each) => each >= patchBits + (fourth >> 5) + 1);
    if (entryBits === undefined) throw corrupt('a patch has more than 64 bits');

    const isNegative = view.getUint8(at) > 127;
    at = unpack(view, at, baseBits, PATCH_WORDS, 0, 1);
    const magnitude = BigInt.asUintN(baseBits - 1, PATCHES[0] ?? 0n);
    PATCHES[0] = isNegative ? -magnitude : magnitude;
    const baseLow = PATCH_WORDS[0] ?? 0;
    const baseHigh = PATCH_WORDS[1] ?? 0;

    at = unpack(view, unpack(view, at, width, words, 0, runLength), entryBits, PATCH_WORDS, 0, fourth & 31);
    for (let i = 0, index = 0; i < (fourth & 31); i++) {
      const entry = BigInt.asUintN(64, PATCHES[i] ?? 0n);
      index += Number(entry >> BigInt(patchBits));
      if (index >= runLength) throw corrupt('a patch lies past its run');
      run[index] = (run[index] ?? 0n) | (BigInt.asUintN(patchBits, entry) << BigInt(width));
    }
    addToAll(words, runLength, baseLow, baseHigh);
    return at;
  }
}
