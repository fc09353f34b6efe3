// The scratch files of earlier scans. The index is in memory, since the scratch directory is emptied at each start.
import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import type { Connection } from '../connection.js';
import type { Decoded } from './tasks.js';

export interface DecodedFile extends Decoded {
  readonly path: string;
}

interface Entry {
  readonly file: DecodedFile;
  readers: number;
}

// Charged for even the smallest file, which also bounds the index.
const MIN_FILE_BYTES = 64 << 10;

const costOf = ({ file }: Entry) => Math.max(file.bytes, MIN_FILE_BYTES);

/** A file stays for as long as a statement may read it, even beyond the limit. */
export class DecodedCache {
  /** The least recently used comes first. */
  private readonly entries = new Map<string, Entry>();
  private bytes = 0;

  private constructor(
    private readonly directory: string,
    private readonly limit: number,
  ) {
    mkdirSync(directory, { recursive: true });
  }

  private static readonly byDirectory = new Map<string, DecodedCache>();

  static of({ scratchDirectory, settings }: Connection): DecodedCache {
    const limit = settings.number('skep.decoded.cache.megabytes') * 2 ** 20;
    const cache =
      this.byDirectory.get(scratchDirectory) ?? new DecodedCache(path.join(scratchDirectory, 'decoded'), limit);
    this.byDirectory.set(scratchDirectory, cache);
    return cache;
  }

  newPath(): string {
    return path.join(this.directory, `${randomUUID()}.parquet`);
  }

  /** The caller must `release` the key of each file that it gets from here or from `add`. */
  acquire(key: string): DecodedFile | undefined {
    const entry = this.entries.get(key);
    if (!entry) return undefined;
    entry.readers++;
    this.entries.delete(key);
    this.entries.set(key, entry);
    return entry.file;
  }

  async add(key: string, file: DecodedFile): Promise<DecodedFile> {
    // Another statement may have decoded the same file meanwhile.
    const earlier = this.acquire(key);
    if (earlier) return rm(file.path, { force: true }).then(() => earlier);
    const entry = { file, readers: 1 };
    this.entries.set(key, entry);
    this.bytes += costOf(entry);
    await this.evict();
    return file;
  }

  async release(keys: readonly string[]): Promise<void> {
    for (const entry of keys.map((key) => this.entries.get(key))) if (entry) entry.readers--;
    await this.evict();
  }

  private async evict(): Promise<void> {
    const evicted: string[] = [];
    for (const [key, entry] of this.entries) {
      if (this.bytes <= this.limit) break;
      if (entry.readers > 0) continue;
      this.entries.delete(key);
      this.bytes -= costOf(entry);
      evicted.push(entry.file.path);
    }
    for (const file of evicted) await rm(file, { force: true });
  }
}
