import type { DuckDBDataChunk } from '@duckdb/node-api';
import bindings, { type DataChunk } from '@duckdb/node-bindings';
import { sumOf } from '../../../core/lists.js';
import type { RawBatch, RawVector } from './raw-batches.js';

/** The collector would run after each 64 MB, which takes a good part of a write's time. */
const BALLAST_SHARE = 0.5;
const MAX_BALLAST_BYTES = 16 << 20;
/**
 * Only a full collection frees a chunk's vectors, and the collector does not see their size, so gigabytes would pile
 * up. It does count a buffer in proportion, which is never touched and lives exactly as long.
 */
const ballast = new WeakMap<DataChunk, Buffer>();

const cellBytesOf = (vectors: readonly RawVector[]): number =>
  sumOf(vectors, ({ data, children }) => data.length + cellBytesOf(children));

/** The chunks of a stream whose strings workers read in place, and which must therefore not be collected. */
export class HeldChunks {
  private readonly held = new Set<DuckDBDataChunk>();
  private count = 0;

  /** `batches` are its rows. Gives the function that lets it go. */
  hold(chunk: DuckDBDataChunk, batches: readonly RawBatch[]): () => void {
    this.held.add(chunk);
    // A vector has room for a full chunk, however few its rows are.
    const room = (sumOf(batches, ({ columns }) => cellBytesOf(columns)) / chunk.rowCount) * bindings.vector_size();
    if (this.count++ > 0)
      ballast.set(chunk.chunk, Buffer.allocUnsafeSlow(Math.min(Math.ceil(room * BALLAST_SHARE), MAX_BALLAST_BYTES)));
    return () => this.release(chunk);
  }

  releaseAll(): void {
    for (const chunk of this.held) this.release(chunk);
  }

  private release(chunk: DuckDBDataChunk): void {
    // This frees its strings at once.
    chunk.reset();
    this.held.delete(chunk);
  }
}
