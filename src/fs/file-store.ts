import { randomUUID } from 'node:crypto';
import { constants } from 'node:fs';
import { copyFile } from 'node:fs/promises';
import path from 'node:path';
import { byName } from '../core/data/values.js';
import { executionError } from '../core/errors.js';
import { groupBy } from '../core/lists.js';
import { Pacer } from '../core/runtime/pacer.js';
import { Settings } from '../core/settings/settings.js';
import type { ByteRange } from './byte-ranges.js';
import type {
  Contents,
  Delivery,
  DirectoryEntry,
  FileStatus,
  FileSystem,
  ListedFile,
  Publication,
} from './file-system.js';
import { ancestorsOf, canonical } from './location.js';
import { ObjectCache, type Lease, type RemoteObject } from './object-cache.js';
import type { PathGuard } from './path-guard.js';
import { type Scheme, schemeOf, supports } from './schemes.js';

/**
 * Files by location, on any file system, as far as the guard allows. What is written is durable when the call returns, and
 * the directories on the way to it are made. There is no rename, because not every file system has one.
 */
export class FileStore {
  private readonly cache: ObjectCache;
  private readonly systems = new Map<Scheme, Promise<FileSystem>>();
  private readonly removalListeners: ((locations: readonly string[]) => Promise<void>)[] = [];

  constructor(
    readonly guard: PathGuard,
    private readonly scratchDirectory: string,
    /** The server's. */
    private readonly settings = new Settings(),
  ) {
    this.cache = new ObjectCache(path.join(scratchDirectory, 's3'), settings, async (file, range, expected) =>
      (await this.system(schemeOf(file))).read(guard.readable(file), range, expected),
    );
  }

  /** A range that passes the end comes back short. For a missing file it throws what `isMissing` knows. */
  read(location: string, range?: ByteRange): Promise<Buffer> {
    return this.reading(location, (system, file) => system.read(file, range));
  }

  /** Undefined unless there is a file. */
  stat(location: string): Promise<FileStatus | undefined> {
    return this.reading(location, (system, file) => system.stat(file));
  }

  kindOf(location: string): Promise<'file' | 'directory' | undefined> {
    return this.reading(location, (system, entry) => system.kindOf(entry));
  }

  /** What is directly in a directory, in order of name. A missing directory is an empty one. */
  async list(location: string): Promise<DirectoryEntry[]> {
    return new Pacer().sort(await this.reading(location, (system, directory) => system.list(directory)), byName);
  }

  /** The files at any depth, hidden ones too, in order of name. Symbolic links are left out. */
  async walk(location: string): Promise<ListedFile[]> {
    return new Pacer().sort(await this.reading(location, (system, directory) => system.walk(directory)), byName);
  }

  /** The file appears whole or not at all. Of several writers one wins, and the others throw what `isTaken` knows. */
  create(location: string, contents: Contents): Promise<void> {
    return this.writing(location, (system, file) => system.create(file, contents));
  }

  /** A reader sees the old contents or the new. The file need not exist. */
  replace(location: string, contents: Contents): Promise<void> {
    return this.writing(location, (system, file) => system.replace(file, contents));
  }

  /**
   * A local path at which to write files that are to be published near `location`, a hidden directory of the caller's
   * choosing. It is that directory itself if it is local. The caller makes it, and removes it with `rm`.
   */
  stagingDirectory(location: string): string {
    const directory = this.guard.writable(location);
    return supports(directory, 'direct-access') ? directory : path.join(this.scratchDirectory, 'staging', randomUUID());
  }

  /** Moves files from a staging directory to free locations. Each appears whole, one by one. */
  async publish(files: readonly Publication[]): Promise<void> {
    const checked = files.map(({ from, to }) => ({ from, to: this.guard.writable(to) }));
    for (const [scheme, group] of groupBy(checked, ({ to }) => schemeOf(to)))
      await (await this.system(scheme)).publish(group);
  }

  /** Copies an object, or a local file that the caller has checked or staged, to a free location. */
  async upload(source: string, location: string, writeId: string): Promise<Delivery> {
    const to = this.guard.writable(location);
    const system = await this.system(schemeOf(to));
    const upload = system.upload?.bind(system);
    if (!upload) throw new Error(`${to} is on a file system that takes no uploads`);
    if (supports(source, 'direct-access')) return upload(source, to, writeId);
    const from = this.guard.readable(source);
    // Two buckets may be on different services.
    const isNear = ancestorsOf(canonical(from)).at(-1) === ancestorsOf(canonical(to)).at(-1);
    const copied = isNear ? await system.copy?.(from, to, await this.existing(from), writeId) : undefined;
    return copied ?? this.withLocalFile(from, (local) => upload(local, to, writeId));
  }

  /** Copies a file to a free path in a staging directory. It is not flushed. */
  download(source: string, local: string): Promise<void> {
    return this.withLocalFile(source, (file) => copyFile(file, local, constants.COPYFILE_FICLONE));
  }

  /** Files that are missing already are no error. */
  async remove(locations: readonly string[]): Promise<void> {
    const files = locations.map((location) => this.guard.writable(location));
    for (const [scheme, group] of groupBy(files, schemeOf)) await (await this.system(scheme)).remove(group);
    await this.announceRemoval(locations);
  }

  /** Removes a directory with all that it holds. It refuses one of the allowed roots. */
  async removeTree(location: string): Promise<void> {
    await this.writing(this.guard.replaceable(location), (system, directory) => system.removeTree(directory));
    await this.announceRemoval([location]);
  }

  /** For those who keep something of remote files, since asking whether each is still there would take a request. */
  onRemoteRemoval(listener: (locations: readonly string[]) => Promise<void>): void {
    this.removalListeners.push(listener);
  }

  makeDirectory(location: string): Promise<void> {
    return this.writing(location, (system, directory) => system.makeDirectory(directory));
  }

  /** Removes a directory and those below it, as far as they hold no files. */
  removeEmptyDirectories(location: string): Promise<void> {
    return this.writing(location, (system, directory) => system.removeEmptyDirectories(directory));
  }

  /** For code that needs a local file: the file itself, or a copy that lasts until `work` is done. */
  async withLocalFile<T>(location: string, work: (local: string) => Promise<T> | T): Promise<T> {
    const file = this.guard.readable(location);
    if (supports(file, 'direct-access')) return work(file);
    const lease = this.lease();
    try {
      return await work(await lease.file(await this.existing(file)));
    } finally {
      lease.release();
    }
  }

  /** Gives local copies of objects in S3, from a bounded cache. */
  lease(signal?: AbortSignal): Lease {
    return this.cache.lease(signal);
  }

  /** Like `stat`, but the file must be there. */
  async existing(location: string): Promise<RemoteObject & FileStatus> {
    const status = await this.stat(location);
    if (!status) throw executionError(`There is no file ${location}`);
    return { path: this.guard.readable(location), ...status };
  }

  private async announceRemoval(locations: readonly string[]): Promise<void> {
    const remote = locations.filter((location) => !supports(location, 'direct-access'));
    if (remote.length > 0) for (const listener of this.removalListeners) await listener(remote);
  }

  private system(scheme: Scheme): Promise<FileSystem> {
    const system = this.systems.get(scheme) ?? scheme.open(this.settings);
    this.systems.set(scheme, system);
    return system;
  }

  private async reading<T>(location: string, work: (system: FileSystem, entry: string) => Promise<T>): Promise<T> {
    const entry = this.guard.readable(location);
    return work(await this.system(schemeOf(entry)), entry);
  }

  private async writing<T>(location: string, work: (system: FileSystem, entry: string) => Promise<T>): Promise<T> {
    const entry = this.guard.writable(location);
    return work(await this.system(schemeOf(entry)), entry);
  }
}
