import { corrupt } from '../codec.js';
import type { InputFile } from '../files.js';

const TWO_TO_32 = 2 ** 32;
const WINDOW_BYTES = 256 << 10;

/** Reads values from bytes, and never past their end. */
export class Cursor {
  /** The halves of the last variable-length number. BigInt is too slow for a loop over values. */
  low = 0;
  high = 0;

  constructor(
    readonly bytes: Buffer,
    public position = 0,
    public end = bytes.length,
  ) {}

  get remaining(): number {
    return this.end - this.position;
  }

  /** Moves past `count` bytes, and returns where they start. */
  skip(count: number): number {
    const start = this.position;
    if (!(count >= 0 && count <= this.end - start))
      throw corrupt(`a value needs ${count} bytes, and ${this.remaining} are left`);
    this.position = start + count;
    return start;
  }

  take(count: number): Buffer {
    return this.bytes.subarray(this.skip(count), this.position);
  }

  /** As `take`, but cheaper. */
  part(count: number): Cursor {
    return new Cursor(this.bytes, this.skip(count), this.position);
  }

  byte(): number {
    return this.bytes[this.position < this.end ? this.position++ : this.skip(1)] ?? 0;
  }

  int32BE(): number {
    return this.bytes.readInt32BE(this.skip(4));
  }

  int32LE(): number {
    return this.bytes.readInt32LE(this.skip(4));
  }

  /** Avro's long. The result is exact up to 2^53; `low` and `high` always are. */
  zigzag(): number {
    const first = this.byte();
    if (first > 127) return this.longZigzag(first);
    this.high = -(first & 1);
    return (this.low = (first >> 1) ^ this.high);
  }

  private longZigzag(first: number): number {
    let low = first & 127;
    let high = 0;
    for (let shift = 7, byte = 128; byte > 127; shift += 7) {
      if (shift > 63) throw corrupt('a number has more than 64 bits');
      byte = this.byte();
      if (shift < 32) low |= (byte & 127) << shift;
      if (shift >= 28) high |= shift === 28 ? (byte & 127) >> 4 : (byte & 127) << (shift - 32);
    }
    const sign = -(low & 1);
    return this.joined(((low >>> 1) | (high << 31)) ^ sign, (high >>> 1) ^ sign);
  }

  /** Hadoop's VLong: one small byte, or a byte with the sign and the length, and then the magnitude. */
  vlong(): number {
    const first = (this.byte() << 24) >> 24;
    if (first >= -112) return this.joined(first, first >> 31);
    const sign = first < -120 ? -1 : 0;
    let low = 0;
    let high = 0;
    for (let count = (sign ? -120 : -112) - first; count > 0; count--) {
      high = (high << 8) | (low >>> 24);
      low = (low << 8) | this.byte();
    }
    return this.joined(low ^ sign, high ^ sign);
  }

  /** Hadoop's Text. */
  text(): string {
    return this.take(this.vlong()).toString();
  }

  private joined(low: number, high: number): number {
    this.low = low;
    this.high = high;
    return high === low >> 31 ? low : high * TWO_TO_32 + (low >>> 0);
  }
}

/** Reads a file from start to end, a window at a time. */
export class FileCursor {
  position = 0;
  private window: Buffer = Buffer.alloc(0);
  private windowStart = 0;

  constructor(private readonly file: InputFile) {}

  get isAtEnd(): boolean {
    return this.position >= this.file.size;
  }

  take(count: number): Buffer {
    const start = this.advance(count);
    return this.window.subarray(start, start + count);
  }

  /** As `take`, but cheaper. */
  part(count: number): Cursor {
    const start = this.advance(count);
    return new Cursor(this.window, start, start + count);
  }

  /** Moves past `count` bytes, and returns where they start in the window. */
  private advance(count: number): number {
    const start = this.position;
    if (!(count >= 0 && start + count <= this.windowStart + this.window.length)) {
      const ahead = count < 0 ? count : Math.max(count, Math.min(WINDOW_BYTES, this.file.size - start));
      [this.window, this.windowStart] = [this.file.read(start, ahead), start];
    }
    this.position += count;
    return start - this.windowStart;
  }

  int32BE(): number {
    const start = this.advance(4);
    return this.window.readInt32BE(start);
  }

  /** Runs `read` on up to `limit` bytes, and moves past those that it used. */
  parse<T>(limit: number, read: (cursor: Cursor) => T): T {
    const start = this.position;
    const cursor = new Cursor(this.take(Math.min(limit, this.file.size - start)));
    const result = read(cursor);
    this.position = start + cursor.position;
    return result;
  }
}
