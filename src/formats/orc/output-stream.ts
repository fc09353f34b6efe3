// The streams of a stripe as they are written, and the run-length encodings of bytes and booleans.
import { ByteSink } from '../byte-sink.js';
import type { Compress } from '../compression.js';

export interface Chunking {
  readonly compress: Compress | undefined;
  readonly chunkBytes: number;
}

/** Returns the stored bytes, and where each chunk starts in them, the end included. */
export function toChunks(
  bytes: Uint8Array,
  { compress, chunkBytes }: Chunking,
): { stored: Uint8Array; starts: number[] } {
  if (!compress) return { stored: bytes, starts: [] };
  const sink = new ByteSink(Math.min(bytes.length + 3, chunkBytes));
  const starts = [0];
  for (let from = 0; from < bytes.length; from += chunkBytes) {
    const original = bytes.subarray(from, from + chunkBytes);
    // A few bytes hardly shrink, and a call to the library costs more than they do.
    const compressed = original.length > 80 ? compress(original) : original;
    const chunk = compressed.length < original.length ? compressed : original;
    sink.length = sink.reserve(3).writeUIntLE(chunk.length * 2 + Number(chunk === original), sink.length, 3);
    sink.bytes(chunk);
    starts.push(sink.length);
  }
  return { stored: sink.contents(), starts };
}

/** A run never crosses the start of a row group, so a position never has values to skip. */
export class OutputStream extends ByteSink {
  private readonly marks: { offset: number; skips: readonly number[] }[] = [];

  constructor(
    readonly kind: number,
    private readonly isRunLength = false,
    capacity?: number,
  ) {
    super(capacity);
  }

  startGroup(skips: readonly number[] = this.isRunLength ? [0] : []): void {
    this.marks.push({ offset: this.length, skips });
  }

  /** The stored bytes, and the positions of each row group. */
  finish(chunking: Chunking): { stored: Uint8Array; positions: number[][] } {
    const { stored, starts } = toChunks(this.contents(), chunking);
    const place = (offset: number) =>
      chunking.compress
        ? [starts[Math.floor(offset / chunking.chunkBytes)] ?? 0, offset % chunking.chunkBytes]
        : [offset];
    return { stored, positions: this.marks.map(({ offset, skips }) => [...place(offset), ...skips]) };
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

export class BooleanStream extends OutputStream {
  private held = 0;
  private heldBits = 0;

  /** Each value is 0 or 1. */
  write(values: Uint8Array | Int32Array): void {
    const packed = new Uint8Array((this.heldBits + values.length) >> 3);
    let { held, heldBits } = this;
    for (let i = 0, next = 0; i < values.length; i++) {
      held = (held << 1) | (values[i] ?? 0);
      if (++heldBits === 8) {
        packed[next++] = held;
        held = heldBits = 0;
      }
    }
    [this.held, this.heldBits] = [held, heldBits];
    writeByteRuns(this, packed);
  }

  override startGroup(): void {
    super.startGroup([0, this.heldBits]);
  }

  override finish(chunking: Chunking): { stored: Uint8Array; positions: number[][] } {
    this.write(new Uint8Array((8 - this.heldBits) & 7));
    return super.finish(chunking);
  }
}
