// Both run-length encodings of integers. A value is two 32-bit words, since BigInt arithmetic is too slow here.
import { corrupt } from '../codec.js';
import { wordsOf } from '../vectors.js';
import { MAX_RUN, WIDTHS } from './constants.js';
import type { InputStream, Positions } from './input-stream.js';

const MAX_RUN_BYTES = MAX_RUN * 8 + 31 * 8 + 32;
const Form = { shortRepeat: 0, direct: 1, patchedBase: 2 } as const;

/** Reads `count` big-endian values of `width` bits into `words` from value number `first`; returns where they end. */
function unpack(bytes: Uint8Array, at: number, width: number, words: Int32Array, first: number, count: number): number {
  const end = 2 * (first + count);
  if (width <= 24) {
    const mask = (1 << width) - 1;
    for (let i = 2 * first, held = 0, bits = 0; i < end; i += 2) {
      for (; bits < width; bits += 8) held = (held << 8) | (bytes[at++] ?? 0);
      words[i] = (held >>> (bits -= width)) & mask;
      words[i + 1] = 0;
    }
  } else if (width < 32) {
    for (let i = 2 * first, held = 0, bits = 0; i < end; i += 2) {
      let value = held & ((1 << bits) - 1);
      for (; bits + 8 <= width; bits += 8) value = (value << 8) | (bytes[at++] ?? 0);
      const missing = width - bits;
      if (missing > 0) held = bytes[at++] ?? 0;
      bits = (8 - missing) & 7;
      words[i] = missing > 0 ? (value << missing) | (held >> bits) : value;
      words[i + 1] = 0;
    }
  } else {
    for (let i = 2 * first; i < end; i += 2, at += 4) {
      let high = 0;
      for (let bits = 32; bits < width; bits += 8) high = (high << 8) | (bytes[at++] ?? 0);
      words[i + 1] = high;
      words[i] =
        ((bytes[at] ?? 0) << 24) | ((bytes[at + 1] ?? 0) << 16) | ((bytes[at + 2] ?? 0) << 8) | (bytes[at + 3] ?? 0);
    }
  }
  return at;
}

function readVarint(bytes: Uint8Array, at: number, words: Int32Array, index: number): number {
  let low = 0;
  let high = 0;
  for (let shift = 0, byte = 128; byte > 127; shift += 7) {
    if (shift > 63) throw corrupt('an integer has more than 64 bits');
    byte = bytes[at++] ?? 0;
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
    const { words } = this;
    for (let done = 0; done < count;) {
      const end = this.runEnd(count - done);
      for (let i = this.used; i < end; i++) values[done++] = words[2 * i] ?? 0;
      this.used = end;
    }
    return values;
  }

  readInt64(count: number): BigInt64Array {
    const values = new BigInt64Array(count);
    const target = wordsOf(values);
    const { words } = this;
    for (let done = 0; done < 2 * count;) {
      const end = this.runEnd(count - done / 2);
      for (let i = 2 * this.used; i < 2 * end; i++) target[done++] = words[i] ?? 0;
      this.used = end;
    }
    return values;
  }

  seek(positions: Positions): void {
    this.input.seek(positions);
    this.runLength = this.used = 0;
    const skipped = positions();
    if (skipped > 2 * MAX_RUN) throw corrupt('its row index points past a run');
    this.readInt32(skipped);
  }

  /** Where to stop in the current run, to take at most `wanted` values. */
  private runEnd(wanted: number): number {
    if (this.used === this.runLength) {
      const bytes = this.input.fill(MAX_RUN_BYTES);
      const at = this.input.position;
      this.input.moveTo(this.version === 1 ? this.decodeVersion1(bytes, at) : this.decodeVersion2(bytes, at));
      this.used = 0;
    }
    return Math.min(this.runLength, this.used + wanted);
  }

  private decodeVersion1(bytes: Uint8Array, at: number): number {
    const header = bytes[at++] ?? 0;
    const isRun = header < 128;
    this.runLength = isRun ? header + 3 : 256 - header;
    const step = isRun ? ((bytes[at++] ?? 0) << 24) >> 24 : 0;
    const stored = isRun ? 1 : this.runLength;
    for (let i = 0; i < stored; i++) at = readVarint(bytes, at, this.words, i);
    if (this.isSigned) undoZigzag(this.words, 0, stored);
    if (isRun) fillSteps(this.words, this.runLength, step, step >> 31);
    return at;
  }

  private decodeVersion2(bytes: Uint8Array, at: number): number {
    const { words } = this;
    const header = bytes[at++] ?? 0;
    const form = header >> 6;
    if (form === Form.shortRepeat) {
      this.runLength = (header & 7) + 3;
      at = unpack(bytes, at, ((header >> 3) + 1) * 8, words, 0, 1);
      if (this.isSigned) undoZigzag(words, 0, 1);
      fillSteps(words, this.runLength, 0, 0);
      return at;
    }
    const widthCode = (header >> 1) & 31;
    const width = WIDTHS[widthCode] ?? 0;
    this.runLength = (((header & 1) << 8) | (bytes[at++] ?? 0)) + 1;
    if (form === Form.patchedBase) return this.decodePatched(bytes, at, width);
    if (form !== Form.direct) return this.decodeDeltas(bytes, at, widthCode === 0 ? 0 : width);
    at = unpack(bytes, at, width, words, 0, this.runLength);
    if (this.isSigned) undoZigzag(words, 0, this.runLength);
    return at;
  }

  private decodeDeltas(bytes: Uint8Array, at: number, width: number): number {
    const { words, runLength } = this;
    at = readVarint(bytes, readVarint(bytes, at, words, 0), words, 1);
    undoZigzag(words, this.isSigned ? 0 : 1, this.isSigned ? 2 : 1);
    const stepLow = words[2] ?? 0;
    const stepHigh = words[3] ?? 0;
    fillSteps(words, width === 0 ? runLength : 2, stepLow, stepHigh);
    if (width === 0) return at;
    at = unpack(bytes, at, width, words, 2, runLength - 2);
    for (let i = 2; i < runLength; i++) {
      let low = words[2 * i] ?? 0;
      let high = words[2 * i + 1] ?? 0;
      if (stepHigh < 0) {
        high = low === 0 ? -high | 0 : ~high;
        low = -low | 0;
      }
      setSum(words, i, words[2 * i - 2] ?? 0, words[2 * i - 1] ?? 0, low, high);
    }
    return at;
  }

  private decodePatched(bytes: Uint8Array, at: number, width: number): number {
    const { words, run, runLength } = this;
    const third = bytes[at++] ?? 0;
    const fourth = bytes[at++] ?? 0;
    const baseBits = ((third >> 5) + 1) * 8;
    const patchBits = WIDTHS[third & 31] ?? 0;
    const entryBits = WIDTHS.find((each) => each >= patchBits + (fourth >> 5) + 1);
    if (entryBits === undefined) throw corrupt('a patch has more than 64 bits');

    const isNegative = (bytes[at] ?? 0) > 127;
    at = unpack(bytes, at, baseBits, PATCH_WORDS, 0, 1);
    const magnitude = BigInt.asUintN(baseBits - 1, PATCHES[0] ?? 0n);
    PATCHES[0] = isNegative ? -magnitude : magnitude;
    const baseLow = PATCH_WORDS[0] ?? 0;
    const baseHigh = PATCH_WORDS[1] ?? 0;

    at = unpack(bytes, unpack(bytes, at, width, words, 0, runLength), entryBits, PATCH_WORDS, 0, fourth & 31);
    for (let i = 0, index = 0; i < (fourth & 31); i++) {
      const entry = BigInt.asUintN(64, PATCHES[i] ?? 0n);
      index += Number(entry >> BigInt(patchBits));
      if (index >= runLength) throw corrupt('a patch lies past its run');
      run[index] = (run[index] ?? 0n) | (BigInt.asUintN(patchBits, entry) << BigInt(width));
    }
    for (let i = 0; i < runLength; i++) setSum(words, i, words[2 * i] ?? 0, words[2 * i + 1] ?? 0, baseLow, baseHigh);
    return at;
  }
}
