// Local copies of objects, and of parts of them. A copy is complete before anyone sees it, and never changes.
import { createHash, randomUUID } from 'node:crypto';
import { mkdir, open, rm } from 'node:fs/promises';
import path from 'node:path';
import { executionError } from '../core/errors.js';
import { mapConcurrently, sumOf } from '../core/lists.js';
import type { Settings } from '../core/settings/settings.js';
import { endOf, mergeRanges, piecesOf, type ByteRange } from './byte-ranges.js';
import { unlessMissing, type Expected } from './file-system.js';
import { localFiles } from './local-files.js';
import { canonical } from './location.js';

export interface RemoteObject {
  readonly path: string;
  readonly bytes: number;
  /** Absent if the name is never used for other contents. */
  readonly version?: string | undefined;
}

/** A sparse file with these ranges of an object at their offsets, and with `ending` after the object's last byte. */
export interface Excerpt {
  readonly ranges: readonly ByteRange[];
  readonly ending?: Buffer;
  /** For the local file, in place of the object's. */
  readonly name?: string;
}

interface Copy {
  readonly key: string;
  readonly directory: string;
  readonly file: string;
  /** In order, and apart. */
  readonly ranges: readonly ByteRange[];
  /** A digest of the ending; empty if there is none. */
  readonly ending: string;
  readonly bytes: number;
  holders: number;
}

type Fetch = (file: string, range: ByteRange, expected: Expected) => Promise<Buffer>;

const MEGABYTE = 2 ** 20;
const PIECE_BYTES = 8 * MEGABYTE;
const PIECES_AT_ONCE = 8;
const MAX_GAP_BYTES = 256 << 10;
/** What a copy takes at least, which also bounds their number. */
const OVERHEAD_BYTES = 16 << 10;

const has = (copy: Copy, range: ByteRange) =>
  copy.ranges.some((own) => own.offset <= range.offset && endOf(range) <= endOf(own));

export class ObjectCache {
  /** The least recently used first. */
  private readonly copies = new Set<Copy>();
  private readonly byObject = new Map<string, Copy[]>();
  /** Of all copies, those being made included. */
  private bytes = 0;

  constructor(
    private readonly home: string,
    private readonly settings: Settings,
    readonly fetch: Fetch,
  ) {}

  lease(signal?: AbortSignal): Lease {
    return new Lease(this, signal);
  }

  copiesOf(key: string): readonly Copy[] {
    return this.byObject.get(key) ?? [];
  }

  use(copy: Copy): void {
    this.copies.delete(copy);
    this.copies.add(copy);
  }

  /** Makes room for a new copy, which `fill` writes. The caller holds it. */
  async add(shape: Omit<Copy, 'directory' | 'file' | 'holders'>, name: string, fill: (file: string) => Promise<void>) {
    const limit = this.settings.number('skep.s3.cache.max.megabytes');
    // Readers tell a codec by the file's name.
    const directory = path.join(this.home, randomUUID());
    const copy = { ...shape, directory, file: path.join(directory, name.slice(-60)), holders: 1 };
    this.bytes += copy.bytes;
    try {
      this.trim();
      if (this.bytes > limit * MEGABYTE)
        throw executionError(
          `Running statements need more than ${limit} MB of files from S3. Read less, or raise skep.s3.cache.max.megabytes.`,
        );
      await mkdir(directory, { recursive: true });
      await fill(copy.file);
    } catch (error) {
      this.discard(copy);
      throw error;
    }
    this.byObject.set(copy.key, [...this.copiesOf(copy.key), copy]);
    this.copies.add(copy);
    return copy;
  }

  trim(): void {
    const { settings } = this;
    const limit = Math.min(settings.number('skep.s3.cache.megabytes'), settings.number('skep.s3.cache.max.megabytes'));
    for (const copy of this.copies) {
      if (this.bytes <= limit * MEGABYTE) return;
      if (copy.holders === 0) this.discard(copy);
    }
  }

  private discard(copy: Copy): void {
    const others = this.copiesOf(copy.key).filter((other) => other !== copy);
    if (others.length > 0) this.byObject.set(copy.key, others);
    else this.byObject.delete(copy.key);
    this.copies.delete(copy);
    this.bytes -= copy.bytes;
    // What stays behind is in the scratch directory, which the next start empties.
    rm(copy.directory, { recursive: true, force: true }).catch(() => undefined);
  }
}

/** The copies that one piece of work reads. They last until it is released. */
export class Lease {
  /** What had to come from S3. */
  readonly fetched = { bytes: 0, requests: 0 };
  private readonly held: Copy[] = [];

  constructor(
    private readonly cache: ObjectCache,
    private readonly signal: AbortSignal | undefined,
  ) {}

  /** The path of a local file: the excerpt, or the whole object if that is at hand or there is no excerpt. */
  async file(object: RemoteObject, excerpt?: Excerpt): Promise<string> {
    const everything = { offset: 0, bytes: object.bytes };
    const key = JSON.stringify([canonical(object.path), object.bytes, object.version]);
    const ranges = mergeRanges(excerpt?.ranges ?? [everything]);
    const ending = excerpt?.ending ? createHash('sha256').update(excerpt.ending).digest('base64') : '';
    const known = this.cache.copiesOf(key);
    const suits = (copy: Copy) =>
      (copy.ending === '' && has(copy, everything)) ||
      (copy.ending === ending && ranges.every((range) => has(copy, range)));
    const found = known.find(suits);
    if (found) return this.hold(found).file;

    // Each range comes from an earlier copy, if one has it.
    const sources = (excerpt?.ranges ?? [everything]).map((range) => ({
      range,
      copy: known.find((copy) => has(copy, range)),
    }));
    const copied = sources.flatMap(({ range, copy }) => (copy ? [{ range, from: this.hold(copy).file }] : []));
    // A small gap costs less than another request.
    const gap = Math.min(MAX_GAP_BYTES, object.bytes / 1000);
    const missing = mergeRanges(
      sources.flatMap(({ range, copy }) => (copy ? [] : [range])),
      gap,
    );
    const pieces = [...copied, ...missing.map((range) => ({ range, from: undefined }))].flatMap(({ range, from }) =>
      piecesOf(range, PIECE_BYTES).map((piece) => ({ piece, from })),
    );
    const bytes = sumOf(ranges, (range) => range.bytes) + (excerpt?.ending?.length ?? 0) + OVERHEAD_BYTES;
    const copy = await this.cache.add(
      { key, ranges, ending, bytes },
      excerpt?.name ?? path.basename(object.path),
      async (file) => {
        const handle = await open(file, 'wx');
        const write = async (contents: Buffer, offset: number) => {
          for (let done = 0; done < contents.length;)
            done += (await handle.write(contents, done, contents.length - done, offset + done)).bytesWritten;
        };
        try {
          const transfer = async ({ piece, from }: (typeof pieces)[number]) =>
            write(await (from ? localFiles.read(from, piece) : this.fetch(object, piece)), piece.offset);
          await mapConcurrently(pieces, transfer, PIECES_AT_ONCE);
          await handle.truncate(object.bytes);
          if (excerpt?.ending) await write(excerpt.ending, object.bytes);
        } finally {
          await handle.close();
        }
      },
    );
    this.held.push(copy);
    return copy.file;
  }

  /** A small range, such as a footer. */
  async read(object: RemoteObject, range: ByteRange): Promise<Buffer> {
    return localFiles.read(await this.file(object, { ranges: [range] }), range);
  }

  /** Safe to repeat. */
  release(): void {
    for (const copy of this.held.splice(0)) copy.holders--;
    this.cache.trim();
  }

  private hold(copy: Copy): Copy {
    copy.holders++;
    this.held.push(copy);
    this.cache.use(copy);
    return copy;
  }

  private async fetch({ path: file, bytes, version }: RemoteObject, range: ByteRange): Promise<Buffer> {
    this.signal?.throwIfAborted();
    const contents = await unlessMissing(
      this.cache.fetch(file, range, { bytes, version, signal: this.signal }),
      undefined,
    );
    if (!contents) throw executionError(`Cannot read ${file}: there is no such object`);
    if (contents.length !== range.bytes)
      throw executionError(`${file} has no ${range.bytes} bytes at offset ${range.offset}`);
    this.fetched.bytes += contents.length;
    this.fetched.requests++;
    return contents;
  }
}
