// The run-length encodings of bytes and of booleans.
import { viewOf } from '../../core/data/column-batch.js';
import { corrupt } from '../codec.js';
import type { InputStream, Positions } from './input-stream.js';

const MAX_RUN = 130;

export class ByteDecoder {
  private readonly run = new Uint8Array(MAX_RUN);
  private runLength = 0;
  private used = 0;

  constructor(private readonly input: InputStream) {}

  read(count: number): Uint8Array {
    const values = new Uint8Array(count);
    const { run } = this;
    for (let done = 0; done < count;) {
      if (this.used === this.runLength) this.nextRun();
      const end = Math.min(this.runLength, this.used + count - done);
      for (let i = this.used; i < end; i++) values[done++] = run[i] ?? 0;
      this.used = end;
    }
    return values;
  }

  seek(positions: Positions): void {
    this.input.seek(positions);
    this.runLength = this.used = 0;
    const skipped = positions();
    if (skipped > MAX_RUN) throw corrupt('its row index points past a run');
    this.read(skipped);
  }

  private nextRun(): void {
    const bytes = this.input.fill(MAX_RUN);
    let position = this.input.position;
    const header = bytes[position++] ?? 0;
    this.runLength = header < 128 ? header + 3 : 256 - header;
    if (header < 128) this.run.fill(bytes[position++] ?? 0);
    else for (let i = 0; i < this.runLength; i++) this.run[i] = bytes[position++] ?? 0;
    this.input.moveTo(position);
    this.used = 0;
  }
}

/** Four bits as the low bits of four bytes. */
const spread = (bits: number) => (bits * 0x204081) & 0x01010101;

export class BooleanDecoder {
  private readonly bytes: ByteDecoder;
  private current = 0;
  private bitsLeft = 0;

  constructor(input: InputStream) {
    this.bytes = new ByteDecoder(input);
  }

  /** A byte for each value. */
  read(count: number): Uint8Array {
    const packed = this.bytes.read(Math.max(0, Math.ceil((count - this.bitsLeft) / 8)));
    const values = new Uint8Array(count);
    const view = viewOf(values);
    let { current, bitsLeft } = this;
    for (let i = 0, next = 0; i < count; i++) {
      if (bitsLeft === 0) {
        for (; i + 8 < count; i += 8) {
          const byte = packed[next++] ?? 0;
          view.setInt32(i, spread(byte >> 4));
          view.setInt32(i + 4, spread(byte & 15));
        }
        current = packed[next++] ?? 0;
        bitsLeft = 8;
      }
      values[i] = (current >> --bitsLeft) & 1;
    }
    [this.current, this.bitsLeft] = [current, bitsLeft];
    return values;
  }

  seek(positions: Positions): void {
    this.bytes.seek(positions);
    this.bitsLeft = 0;
    const skipped = positions();
    if (skipped > 8) throw corrupt('its row index points past a byte');
    this.read(skipped);
  }
}
