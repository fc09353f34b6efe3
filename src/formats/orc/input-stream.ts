import { viewOf } from '../../core/data/column-batch.js';
import { corrupt } from '../codec.js';
import type { Decompress } from '../compression.js';
import type { InputFile } from '../files.js';

/** A file, with what it takes to expand its chunks. */
export interface ChunkedFile {
  readonly file: InputFile;
  readonly decompress: Decompress | undefined;
  readonly chunkBytes: number;
}

/** The numbers of a row index entry, which each stream and decoder takes its own from. */
export type Positions = () => number;

const NO_BYTES: Uint8Array = Buffer.alloc(0);
const PLAIN_READ_BYTES = 256 << 10;
const MAX_METADATA_BYTES = 512 << 20;

const endsEarly = (): Error => corrupt('a stream ends before its values do');

/** A stretch of the file, expanded a chunk at a time. Decoders read at `position` directly. */
export class InputStream {
  position = 0;
  private bytes = NO_BYTES;
  /** Of `bytes`, or of a copy with zeros after it. */
  private view = viewOf(NO_BYTES);
  /** The first byte of the stretch that has not been fetched. */
  private next = 0;

  constructor(
    private readonly source: ChunkedFile,
    private readonly start: number,
    private readonly length: number,
  ) {}

  /** Has at least `count` bytes side by side at `position`, of which those past the end are zeros. */
  padded(count: number): DataView {
    if (this.view.byteLength - this.position < count) this.pad(count);
    return this.view;
  }

  /** Ends a direct read, which may have run past the end. */
  moveTo(position: number): void {
    if (position > this.bytes.length) throw endsEarly();
    this.position = position;
  }

  take(count: number): Uint8Array {
    this.fill(count);
    this.moveTo(this.position + count);
    return this.bytes.subarray(this.position - count, this.position);
  }

  seek(positions: Positions): void {
    this.hold(NO_BYTES);
    this.next = positions();
    if (this.length > 0 && this.source.decompress) this.take(positions());
    else if (this.source.decompress) positions();
  }

  /** The whole of a stream of metadata. */
  all(): Uint8Array {
    this.fill(MAX_METADATA_BYTES);
    if (this.next < this.length) throw corrupt('its metadata is too large');
    return this.bytes;
  }

  private hold(bytes: Uint8Array): void {
    [this.bytes, this.view, this.position] = [bytes, viewOf(bytes), 0];
  }

  private pad(count: number): void {
    this.fill(count);
    const rest = this.bytes.subarray(this.position);
    if (rest.length >= count) return;
    const copy = Buffer.concat([rest], 2 * count);
    this.hold(copy.subarray(0, rest.length));
    this.view = viewOf(copy);
  }

  /** Has `count` bytes side by side at `position`, or as many as are left. It allocates only for bytes that exist. */
  private fill(count: number): void {
    let available = this.bytes.length - this.position;
    if (available >= count || this.next >= this.length) return;
    const pieces = available > 0 ? [this.bytes.subarray(this.position)] : [];
    while (available < count && this.next < this.length) {
      const piece = this.fetch(count - available);
      pieces.push(piece);
      available += piece.length;
    }
    this.hold(pieces.length === 1 && pieces[0] ? pieces[0] : Buffer.concat(pieces));
  }

  private fetch(wanted: number): Uint8Array {
    const { decompress, chunkBytes } = this.source;
    if (!decompress) return this.raw(Math.min(Math.max(wanted, PLAIN_READ_BYTES), this.length - this.next));
    const header = this.raw(3).readUIntLE(0, 3);
    const chunk = this.raw(header >>> 1);
    return header & 1 ? chunk : decompress(chunk, chunkBytes);
  }

  private raw(count: number): Buffer {
    if (count > this.length - this.next) throw corrupt('a chunk is longer than its stream');
    this.next += count;
    return this.source.file.read(this.start + this.next - count, count);
  }
}
