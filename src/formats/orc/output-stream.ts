// The streams of a stripe as they are written, and the run-length encodings of bytes and booleans.
import { ByteSink } from '../byte-sink.js';
import type { Compress } from '../compression.js';

export interface Chunking {
  readonly compress: Compress | undefined;
  readonly chunkBytes: number;
}

/** With its header, in memory of its own. */
function storedChunk(original: Uint8Array, compress: Compress): Uint8Array {
  // A few bytes hardly shrink, and a call to the library costs more than they do.
  const compressed = original.length > 80 ? compress(original) : original;
  const chunk = compressed.length < original.length ? compressed : original;
  const stored = Buffer.allocUnsafe(3 + chunk.length);
  stored.set(chunk, stored.writeUIntLE(chunk.length * 2 + Number(chunk === original), 0, 3));
  return stored;
}

export interface StoredStream {
  readonly chunks: readonly Uint8Array[];
  readonly bytes: number;
}

/** A run never crosses the start of a row group, so a position never has values to skip. */
export class OutputStream extends ByteSink {
  /** By row group. */
  readonly positions: number[][] = [];
  private readonly chunks: Uint8Array[] = [];
  private storedBytes = 0;

  constructor(
    readonly kind: number,
    private readonly chunking: Chunking,
    private readonly isRunLength = false,
  ) {
    super();
  }

  startGroup(skips: readonly number[] = this.isRunLength ? [0] : []): void {
    this.store();
    const { storedBytes, length } = this;
    this.positions.push([...(this.chunking.compress ? [storedBytes, length] : [storedBytes + length]), ...skips]);
  }

  /** Stores a chunk for as long as there are `least` bytes, which keeps the buffer small and in the processor's cache. */
  store(least = this.chunking.chunkBytes): void {
    const { compress, chunkBytes } = this.chunking;
    let from = 0;
    while (this.length - from >= least) {
      const original = this.buffer.subarray(from, (from = Math.min(from + chunkBytes, this.length)));
      const chunk = compress ? storedChunk(original, compress) : Buffer.from(original);
      this.chunks.push(chunk);
      this.storedBytes += chunk.length;
    }
    if (from > 0) this.buffer.copyWithin(0, from, this.length);
    this.length -= from;
  }

  finish(): StoredStream {
    this.store(1);
    return { chunks: this.chunks, bytes: this.storedBytes };
  }
}

const MAX_LITERALS = 128;
const MAX_REPEAT = 130;

const startsRepeat = (values: Uint8Array, i: number) =>
  i + 2 < values.length && values[i] === values[i + 1] && values[i] === values[i + 2];

export function writeByteRuns(sink: ByteSink, values: Uint8Array): void {
  for (let start = 0, end = 1; start < values.length; start = end++) {
    if (startsRepeat(values, start)) {
      while (end - start < MAX_REPEAT && end < values.length && values[end] === values[start]) end++;
      sink.byte(end - start - 3);
      sink.byte(values[start] ?? 0);
    } else {
      while (end - start < MAX_LITERALS && end < values.length && !startsRepeat(values, end)) end++;
      sink.byte(start - end);
      sink.bytes(values.subarray(start, end));
    }
  }
}

/** Puts bits into `packed` from the bit number `first` on, highest bit first. */
function packBits(values: Uint8Array, packed: Uint8Array, first: number): void {
  for (let i = 0, bit = first; i < values.length; i++, bit++)
    packed[bit >> 3] = (packed[bit >> 3] ?? 0) | ((values[i] ?? 0) << (7 - (bit & 7)));
}

export class BooleanStream extends OutputStream {
  /** The byte that is not full yet. */
  private held = 0;
  private heldBits = 0;

  /** Each value is 0 or 1. */
  write(values: Uint8Array): void {
    const bits = this.heldBits + values.length;
    const packed = new Uint8Array((bits >> 3) + 1);
    packed[0] = this.held;
    packBits(values, packed, this.heldBits);
    this.held = packed[bits >> 3] ?? 0;
    this.heldBits = bits & 7;
    writeByteRuns(this, packed.subarray(0, bits >> 3));
  }

  override startGroup(): void {
    super.startGroup([0, this.heldBits]);
  }

  override finish(): StoredStream {
    this.write(new Uint8Array((8 - this.heldBits) & 7));
    return super.finish();
  }
}
