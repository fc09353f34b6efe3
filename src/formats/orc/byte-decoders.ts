// The run-length encodings of bytes and of booleans.
import { viewOf } from '../../core/data/column-batch.js';
import { corrupt } from '../codec.js';
import type { InputStream, Positions } from './input-stream.js';

const MAX_RUN = 130;

export class ByteDecoder {
  /** What is left of the current run. Its bytes, or the one that it repeats, are still in the input. */
  private left = 0;
  private isRepeat = false;

  constructor(private readonly input: InputStream) {}

  read(count: number): Uint8Array {
    const values = new Uint8Array(count);
    for (let done = 0; done < count;) done = this.readRun(values, done);
    return values;
  }

  seek(positions: Positions): void {
    this.input.seek(positions);
    this.left = 0;
    const skipped = positions();
    if (skipped > MAX_RUN) throw corrupt('its row index points past a run');
    this.read(skipped);
  }

  /** Fills `values` from `done` on with the rest of a run, as far as they go, and gives where it stopped. */
  private readRun(values: Uint8Array, done: number): number {
    const view = this.input.padded(MAX_RUN);
    let { position } = this.input;
    if (this.left === 0) {
      const header = view.getInt8(position++);
      this.isRepeat = header >= 0;
      this.left = header >= 0 ? header + 3 : -header;
    }
    const count = Math.min(this.left, values.length - done);
    const step = this.isRepeat ? 0 : 1;
    for (let i = 0; i < count; i++) values[done + i] = view.getUint8(position + i * step);
    this.left -= count;
    // A repeated byte must be there too, although it is passed only at the end of its run.
    this.input.moveTo(position + (this.isRepeat ? 1 : count));
    if (this.isRepeat && this.left > 0) this.input.position--;
    return done + count;
  }
}

/** Four bits as the low bits of four bytes. */
const spread = (bits: number) => (bits * 0x204081) & 0x01010101;

/** Gives each bit a byte, highest bit first. */
function spreadBits(packed: Uint8Array, view: DataView, first: number): void {
  for (let i = 0, place = first; i < packed.length; i++, place += 8) {
    view.setInt32(place, spread((packed[i] ?? 0) >> 4));
    view.setInt32(place + 4, spread((packed[i] ?? 0) & 15));
  }
}

const NO_BITS = new Uint8Array();

export class BooleanDecoder {
  private readonly bytes: ByteDecoder;
  /** The unread bits of the last byte. */
  private rest = NO_BITS;

  constructor(input: InputStream) {
    this.bytes = new ByteDecoder(input);
  }

  /** A byte for each value. */
  read(count: number): Uint8Array {
    const { rest } = this;
    const packed = this.bytes.read(Math.max(0, Math.ceil((count - rest.length) / 8)));
    const values = new Uint8Array(rest.length + 8 * packed.length);
    values.set(rest);
    spreadBits(packed, viewOf(values), rest.length);
    this.rest = values.slice(count);
    return values.subarray(0, count);
  }

  seek(positions: Positions): void {
    this.bytes.seek(positions);
    this.rest = NO_BITS;
    const skipped = positions();
    if (skipped > 8) throw corrupt('its row index points past a byte');
    this.read(skipped);
  }
}
