// What the local disk and an object store have in common.
import { systemCodeOf } from '../core/errors.js';
import type { ByteRange } from './byte-ranges.js';

/** A read of an object fails unless the object still has this size and version. */
export interface Expected {
  readonly bytes?: number | undefined;
  readonly version?: string | undefined;
  readonly signal?: AbortSignal | undefined;
}

export interface FileStatus {
  readonly bytes: number;
  readonly modifiedMillis: number;
  /** Changes when the contents do. */
  readonly version: string;
  /** What it was uploaded with. Listings do not give it. */
  readonly writeId?: string | undefined;
}

/** The outcome of an upload. */
export interface Delivery {
  /** It was sent more than once, so an earlier request may yet make the file again. */
  readonly mayRepeat: boolean;
}

export interface DirectoryEntry {
  readonly name: string;
  readonly isDirectory: boolean;
}

export interface ListedFile extends FileStatus {
  /** Its path below the directory that was listed. */
  readonly name: string;
}

export interface Publication {
  /** A local file. */
  readonly from: string;
  readonly to: string;
}

export type Contents = Uint8Array | string;

/** `FileStore` says what each method promises. Here they take paths that the guard has passed. */
export interface FileSystem {
  read(file: string, range?: ByteRange, expected?: Expected): Promise<Buffer>;
  stat(file: string): Promise<FileStatus | undefined>;
  kindOf(entry: string): Promise<'file' | 'directory' | undefined>;
  list(directory: string): Promise<DirectoryEntry[]>;
  walk(directory: string): Promise<ListedFile[]>;
  create(file: string, contents: Contents): Promise<void>;
  replace(file: string, contents: Contents): Promise<void>;
  publish(files: readonly Publication[]): Promise<void>;
  remove(files: readonly string[]): Promise<void>;
  removeTree(directory: string): Promise<void>;
  makeDirectory(directory: string): Promise<void>;
  removeEmptyDirectories(directory: string): Promise<void>;
  /** Copies a local file to a free path. Absent where files are renamed into place. */
  upload?(local: string, to: string, writeId: string): Promise<Delivery>;
  /** Copies a file without fetching it. Absent where that would save nothing. Gives undefined if it has to be fetched after all. */
  copy?(from: string, to: string, status: FileStatus, writeId: string): Promise<Delivery | undefined>;
}

export const isMissing = (error: unknown): boolean => ['ENOENT', 'ENOTDIR'].includes(String(systemCodeOf(error)));

export const isTaken = (error: unknown): boolean => systemCodeOf(error) === 'EEXIST';

export const unlessMissing = <T, Otherwise>(work: Promise<T>, otherwise: Otherwise): Promise<T | Otherwise> =>
  work.catch((error: unknown) => {
    if (isMissing(error)) return otherwise;
    throw error;
  });
