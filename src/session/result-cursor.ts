import { FIXED_WIDTHS, type BatchSlice, type BatchStream, type ColumnBatch } from '../core/data/column-batch.js';
import { HiveError } from '../core/errors.js';
import { makeRoomForBuffers } from '../core/runtime/heap-room.js';
import { sumOf } from '../core/lists.js';

// gohive refuses a reply of over 16 MB.
const MAX_FETCH_BYTES = 8 * 1024 * 1024;
const MAX_AHEAD_BYTES = 4 * 1024 * 1024;
const MAX_REWIND_BYTES = 16 * 1024 * 1024;

export interface Fetched {
  readonly slices: readonly BatchSlice[];
  /** The number of rows before these. */
  readonly offset: number;
  readonly hasMore: boolean;
}

const sizeOf = ({ batch, start, end }: BatchSlice) =>
  sumOf(
    batch.columns,
    ({ offsets }) => (end - start) * FIXED_WIDTHS.int64 + (offsets?.[end] ?? 0) - (offsets?.[start] ?? 0),
  );

/** Hands out a stream's rows in the portions that a client asks for, and reads the next portion while the client takes one. */
export class ResultCursor {
  private ahead: ColumnBatch[] = [];
  private rowInBatch = 0;
  private offset = 0;
  private isExhausted = false;
  /** The batches already handed out, while they are few enough to keep for a rewind. */
  private behind: ColumnBatch[] | undefined = [];
  private bytesBehind = 0;
  /** The stream's pending call. It stays once it has failed, for the fetch that needs its rows. */
  private pulling: Promise<void> | undefined;
  private isClosed = false;
  private lastFetch: Promise<unknown> = Promise.resolve();

  constructor(private readonly stream: BatchStream) {}

  /** Whether the engine may still be working for it. */
  get isStreaming(): boolean {
    return !this.isExhausted;
  }

  /** The batch that holds the next row. */
  async current(): Promise<ColumnBatch | undefined> {
    if (this.ahead.length === 0 && !this.isExhausted) await this.pull();
    // Or the rows that closing dropped would pass for the result's end.
    if (this.isClosed) throw new HiveError('The operation was closed', 'HY008');
    return this.ahead[0];
  }

  /** Reads on until `rows` follow the current batch, so that a short result also frees its engine before it is fetched. */
  async readAhead(rows = 1): Promise<void> {
    const wantsMore = () =>
      sumOf(this.ahead.slice(1), (batch) => batch.rowCount) < rows &&
      sumOf(this.ahead, (batch) => sizeOf({ batch, start: 0, end: batch.rowCount })) < MAX_AHEAD_BYTES;
    try {
      while (!this.isExhausted && !this.isClosed && wantsMore()) await this.pull();
    } catch {
      // `pulling` keeps the failure.
    }
  }

  /** Fetches may arrive over several connections, so they take turns. */
  fetch(maxRows: number, fromStart: boolean): Promise<Fetched> {
    const fetched = this.lastFetch.then(() => {
      if (fromStart) this.rewind();
      return this.take(maxRows);
    });
    this.lastFetch = fetched.then(
      () => void this.readAhead(maxRows),
      () => undefined,
    );
    return fetched;
  }

  close(): Promise<void> {
    [this.ahead, this.behind, this.isClosed] = [[], undefined, true];
    return this.stream.close();
  }

  private pull(): Promise<void> {
    return (this.pulling ??= this.stream.next().then(async (batch) => {
      if (!batch) await this.stream.close();
      else if (!this.isClosed) this.ahead.push(batch);
      [this.isExhausted, this.pulling] = [!batch, undefined];
    }));
  }

  private async take(maxRows: number): Promise<Fetched> {
    const { offset } = this;
    const slices: BatchSlice[] = [];
    let batch = await this.current();
    for (
      let bytes = 0;
      batch && this.offset - offset < maxRows && bytes < MAX_FETCH_BYTES / 2;
      batch = await this.current()
    ) {
      const start = this.rowInBatch;
      let slice = { batch, start, end: Math.min(batch.rowCount, start + maxRows - (this.offset - offset)) };
      while (slice.end - start > 1 && sizeOf(slice) > MAX_FETCH_BYTES / 2)
        slice = { ...slice, end: (start + slice.end) >> 1 };
      slices.push(slice);
      bytes += sizeOf(slice);
      this.advance(slice);
    }
    return { slices, offset, hasMore: batch !== undefined };
  }

  private advance(slice: BatchSlice): void {
    this.offset += slice.end - slice.start;
    this.rowInBatch = slice.end % slice.batch.rowCount;
    this.bytesBehind += sizeOf(slice);
    if (this.bytesBehind > MAX_AHEAD_BYTES) makeRoomForBuffers();
    if (this.bytesBehind > MAX_REWIND_BYTES) this.behind = undefined;
    if (this.rowInBatch > 0) return;
    this.ahead.shift();
    this.behind?.push(slice.batch);
  }

  private rewind(): void {
    if (!this.behind) throw new HiveError('The result is too large to rewind; run the query again.', 'HY106');
    this.ahead = [...this.behind, ...this.ahead];
    [this.behind, this.bytesBehind, this.rowInBatch, this.offset] = [[], 0, 0, 0];
  }
}
