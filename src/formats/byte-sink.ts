/** A buffer that grows as it is appended to. */
export class ByteSink {
  /** Valid up to `length`. A loop may `reserve`, then fill it and move `length` itself. */
  buffer = Buffer.allocUnsafe(256);
  length = 0;

  reserve(count: number): Buffer {
    if (this.length + count > this.buffer.length) {
      const larger = Buffer.allocUnsafe(Math.max(this.length + count, this.buffer.length * 2));
      this.buffer.copy(larger, 0, 0, this.length);
      this.buffer = larger;
    }
    return this.buffer;
  }

  byte(value: number): void {
    this.reserve(1)[this.length++] = value;
  }

  bytes(bytes: Uint8Array): void {
    this.reserve(bytes.length).set(bytes, this.length);
    this.length += bytes.length;
  }

  /** Seven bits to a byte, lowest first. The value is not negative. */
  varint(value: number | bigint): void {
    if (typeof value === 'bigint') {
      for (; value > Number.MAX_SAFE_INTEGER; value >>= 7n) this.byte(Number(value & 127n) | 128);
      value = Number(value);
    }
    const buffer = this.reserve(8);
    for (; value > 127; value = Math.floor(value / 128)) buffer[this.length++] = (value & 127) | 128;
    buffer[this.length++] = value;
  }

  /** A varint in which 0, -1, 1, -2 become 0, 1, 2, 3. */
  zigzag(value: number | bigint): void {
    if (typeof value === 'number' && Math.abs(value) < 2 ** 52) this.varint(value < 0 ? -2 * value - 1 : 2 * value);
    else this.varint(value < 0 ? -2n * BigInt(value) - 1n : 2n * BigInt(value));
  }

  contents(): Buffer {
    return this.buffer.subarray(0, this.length);
  }
}

export const fromZigzag = (value: bigint): bigint => (value >> 1n) ^ -(value & 1n);
