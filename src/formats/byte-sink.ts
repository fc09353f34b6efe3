import { copyWords, viewOf } from '../core/data/column-batch.js';

/** A buffer that grows as it is appended to. */
export class ByteSink {
  /** Valid up to `length`. A loop may `reserve`, then fill it and move `length` itself. */
  buffer: Buffer<ArrayBuffer>;
  length = 0;
  /** Of `buffer`, and so to be taken after `reserve`. */
  view: DataView;

  constructor(capacity = 256) {
    this.buffer = Buffer.allocUnsafe(capacity);
    this.view = viewOf(this.buffer);
  }

  reserve(count: number): Buffer {
    if (this.length + count > this.buffer.length) this.grow(count);
    return this.buffer;
  }

  byte(value: number): void {
    this.reserve(1)[this.length++] = value;
  }

  bytes(bytes: Uint8Array): void {
    this.reserve(bytes.length).set(bytes, this.length);
    this.length += bytes.length;
  }

  /** As `bytes`, with no object made for each of many short values. */
  copy(source: DataView, from: number, length: number): void {
    this.reserve(length);
    copyWords(source, from, this.view, this.length, length);
    this.length += length;
  }

  /** Seven bits to a byte, lowest first. The value is not negative. */
  varint(value: number | bigint): void {
    if (typeof value === 'bigint')
      for (; value > Number.MAX_SAFE_INTEGER; value >>= 7n) this.byte(Number(value & 127n) | 128);
    let rest = Number(value);
    for (; rest > 0x7fffffff; rest = Math.floor(rest / 128)) this.byte((rest & 127) | 128);
    this.varint32(rest | 0);
  }

  /** A varint in which 0, -1, 1, -2 become 0, 1, 2, 3. */
  zigzag(value: number | bigint): void {
    if (typeof value === 'number' && (value | 0) === value) this.zigzag32(value);
    else if (typeof value === 'number' && Math.abs(value) < 2 ** 52)
      this.varint(value < 0 ? -2 * value - 1 : 2 * value);
    else this.varint(value < 0 ? -2n * BigInt(value) - 1n : 2n * BigInt(value));
  }

  zigzag32(value: number): void {
    this.varint32((value << 1) ^ (value >> 31));
  }

  contents(): Buffer {
    return this.buffer.subarray(0, this.length);
  }

  /** Takes the word as unsigned. */
  private varint32(word: number): void {
    const buffer = this.reserve(5);
    let { length } = this;
    for (; (word & ~127) !== 0; word >>>= 7) buffer[length++] = word | 128;
    buffer[length] = word;
    this.length = length + 1;
  }

  private grow(count: number): void {
    const larger = Buffer.allocUnsafe(Math.max(this.length + count, this.buffer.length * 2));
    this.buffer.copy(larger, 0, 0, this.length);
    [this.buffer, this.view] = [larger, viewOf(larger)];
  }
}

export const fromZigzag = (value: bigint): bigint => (value >> 1n) ^ -(value & 1n);
