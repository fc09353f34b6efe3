// The scratch files of earlier scans. A piece of a file has one, with every column that was asked of it so far; and one
// more for the last scan that left some of its rows out. The index is in memory, as scratch is emptied at each start.
import { mkdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { groupBy, mapConcurrently } from '../../../core/lists.js';
import { KeyedLock } from '../../../core/runtime/keyed-lock.js';
import { Pacer } from '../../../core/runtime/pacer.js';
import { comparablePath, pathOf } from '../../../fs/location.js';
import { PathSet } from '../../../fs/path-set.js';
import { supports } from '../../../fs/schemes.js';
import type { Connection } from '../connection.js';
import { localVersion, type SourceFile } from './source-files.js';
import type { Decoded } from './tasks.js';

export interface DecodedFile extends Decoded {
  /** There is no such file if there are no rows. */
  readonly path: string;
}

export interface PieceRequest {
  readonly source: SourceFile;
  /** Says which piece of the file it is, and how it is read. */
  readonly piece: string;
  /** Says which rows may be left out. */
  readonly filter: string;
  /** The other rows must be left out. */
  readonly isExact: boolean;
  readonly columns: readonly string[];
  /** `base` has all rows, and other columns. Unless it `isShared`, the task may take its file over. */
  decode(target: string, base?: { readonly file: DecodedFile; readonly isShared: boolean }): Promise<Decoded>;
}

interface Entry {
  readonly key: string;
  readonly source: SourceFile;
  readonly filter: string;
  readonly file: DecodedFile;
  readers: number;
}

// Charged for even the smallest file, which also bounds the index.
const MIN_FILE_BYTES = 64 << 10;
/** For files that another program deletes. */
const SWEEP_EVERY_MS = 60_000;
/** A sweep is followed by a rest this many times as long, so that a stream of small writes does not pay for one each. */
const SWEEP_REST = 20;

const costOf = ({ file }: Entry) => Math.max(file.bytes, MIN_FILE_BYTES);

/** A file stays for as long as a statement may read it, even beyond the limit. */
export class DecodedCache {
  /** The least recently used comes first. */
  private readonly entries = new Map<string, Entry>();
  private readonly pieceLock = new KeyedLock();
  private readonly timer = setInterval(() => this.sweep(), SWEEP_EVERY_MS).unref();
  private bytes = 0;
  private fileCount = 0;
  private isSweeping = false;
  private needsSweep = false;

  private constructor(
    private readonly scratchDirectory: string,
    private readonly limit: number,
  ) {
    mkdirSync(path.join(scratchDirectory, 'decoded'), { recursive: true });
  }

  private static readonly byDirectory = new Map<string, DecodedCache>();

  static of({ scratchDirectory, settings }: Connection): DecodedCache {
    const limit = settings.number('skep.decoded.cache.megabytes') * 2 ** 20;
    const cache = this.find(scratchDirectory) ?? new DecodedCache(scratchDirectory, limit);
    this.byDirectory.set(scratchDirectory, cache);
    return cache;
  }

  /** Undefined until something is decoded. */
  static find(scratchDirectory: string): DecodedCache | undefined {
    return this.byDirectory.get(scratchDirectory);
  }

  /** Gives the function that fetches pieces for a statement. Their files stay until its connection closes. */
  readerFor(connection: Connection): (request: PieceRequest) => Promise<DecodedFile> {
    const held: Entry[] = [];
    connection.onClose(() => this.release(held));
    return ({ source, piece, ...request }) => {
      const key = `${piece} ${source.version} ${source.location}`;
      const work = async () => {
        const entry = this.acquire(key, request) ?? (await this.decode(key, source, request));
        held.push(entry);
        await this.evict();
        return entry.file;
      };
      return this.pieceLock.run(key, work, connection.signal);
    };
  }

  /** Forgets the files at or below these locations. */
  async discard(locations: readonly string[]): Promise<void> {
    const paths = await PathSet.of(locations.map(comparablePath));
    const isGone = ({ source }: Entry) => paths.covers(comparablePath(source.location));
    await this.retire(await new Pacer().filter([...this.entries.values()], isGone));
  }

  /** Soon forgets the local files that are gone or have changed. */
  sweep(): void {
    this.needsSweep = true;
    if (this.isSweeping) return;
    this.isSweeping = true;
    void (async () => {
      while (this.needsSweep) {
        this.needsSweep = false;
        const start = performance.now();
        await this.retireStale();
        await setTimeout((performance.now() - start) * SWEEP_REST, undefined, { ref: false });
      }
      this.isSweeping = false;
    })();
  }

  close(): void {
    clearInterval(this.timer);
    this.entries.clear();
    DecodedCache.byDirectory.delete(this.scratchDirectory);
  }

  private acquire(
    key: string,
    { filter, isExact, columns }: Omit<PieceRequest, 'source' | 'piece'>,
  ): Entry | undefined {
    const part = this.entries.get(`part ${key}`);
    const whole = isExact ? undefined : this.entries.get(`whole ${key}`);
    const entry = [part?.filter === filter ? part : undefined, whole].find(
      (each) => each && (each.file.rows === 0 || columns.every((name) => each.file.columns.has(name))),
    );
    if (!entry) return undefined;
    entry.readers++;
    this.entries.delete(entry.key);
    this.entries.set(entry.key, entry);
    return entry;
  }

  private async decode(key: string, source: SourceFile, request: Pick<PieceRequest, 'filter' | 'decode'>) {
    const target = path.join(this.scratchDirectory, 'decoded', String(this.fileCount++));
    const base = this.entries.get(`whole ${key}`);
    const isShared = base !== undefined && base.readers++ > 0;
    const borrowed = base ? [base] : [];
    try {
      const file = { ...(await request.decode(target, base && { file: base.file, isShared })), path: target };
      const part = this.entries.get(`part ${key}`);
      const replaced = [...(part ? [part] : []), ...(file.skippedRows ? [] : borrowed)];
      await this.retire(replaced);
      const entry = {
        key: `${file.skippedRows ? 'part' : 'whole'} ${key}`,
        source,
        filter: request.filter,
        file,
        readers: 1,
      };
      this.entries.set(entry.key, entry);
      this.bytes += costOf(entry);
      return entry;
    } catch (error) {
      if (!isShared) await this.retire(borrowed);
      throw error;
    } finally {
      await this.release(borrowed);
    }
  }

  private async retireStale(): Promise<void> {
    const bySource = groupBy([...this.entries.values()], ({ source }) => source.location);
    await new Pacer().mapConcurrently([...bySource], async ([location, entries]) => {
      if (!supports(location, 'direct-access')) return;
      const version = await localVersion(pathOf(location)).catch(() => undefined);
      await this.retire(entries.filter(({ source }) => source.version !== version));
    });
  }

  private async release(held: readonly Entry[]): Promise<void> {
    await this.removeFiles(held.filter((entry) => --entry.readers === 0 && this.entries.get(entry.key) !== entry));
    await this.evict();
  }

  private async evict(): Promise<void> {
    const evicted: Entry[] = [];
    let excess = this.bytes - this.limit;
    for (const entry of this.entries.values()) {
      if (excess <= 0) break;
      if (entry.readers > 0) continue;
      evicted.push(entry);
      excess -= costOf(entry);
    }
    await this.retire(evicted);
  }

  /** Takes entries out of the index. The file of each goes with its last reader. */
  private async retire(entries: readonly Entry[]): Promise<void> {
    const listed = entries.filter((entry) => this.entries.get(entry.key) === entry && this.entries.delete(entry.key));
    await this.removeFiles(listed.filter(({ readers }) => readers === 0));
  }

  /** A file that cannot be removed fails no statement: it goes at the next start. */
  private async removeFiles(entries: readonly Entry[]): Promise<void> {
    for (const entry of entries) this.bytes -= costOf(entry);
    await mapConcurrently(entries, ({ file }) => rm(file.path, { force: true }).catch(() => undefined));
  }
}
