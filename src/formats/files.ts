// Blocking file access, for worker threads.
import { closeSync, fstatSync, openSync, readSync, writeSync } from 'node:fs';
import { mergeRanges, type ByteRange } from '../fs/byte-ranges.js';
import type { Excerpt } from '../fs/object-cache.js';
import { corrupt } from './codec.js';

export interface InputFile {
  readonly size: number;
  /** Fails, before it allocates anything, unless the file has these bytes. */
  read(position: number, length: number): Buffer;
}

export interface OutputFile {
  /** The bytes written so far. */
  readonly size: number;
  write(bytes: Uint8Array): void;
}

const SMALL_FILE_BYTES = 256 << 10;

function checkBounds(position: number, length: number, size: number): void {
  if (!(position >= 0 && length >= 0 && position + length <= size)) {
    throw corrupt(`it has ${size} bytes, and refers to ${length} at offset ${position}`);
  }
}

export const memoryFile = (bytes: Buffer): InputFile => ({
  size: bytes.length,
  read(position, length) {
    checkBounds(position, length, bytes.length);
    return bytes.subarray(position, position + length);
  },
});

/** A file of which only these ranges are at hand. Reading elsewhere calls `onMiss` and fails. */
export const partialFile = <Range extends ByteRange>(
  size: number,
  ranges: readonly Range[],
  readIn: (range: Range, position: number, length: number) => Buffer,
  onMiss?: (position: number) => void,
): InputFile => ({
  size,
  read(position, length) {
    checkBounds(position, length, size);
    if (length === 0) return Buffer.alloc(0);
    const range = ranges.find(({ offset, bytes }) => offset <= position && position + length <= offset + bytes);
    if (range) return readIn(range, position, length);
    onMiss?.(position);
    throw new Error(`Its ${length} bytes at offset ${position} were not fetched`);
  },
});

// Hidden, so that no table has a file of this name.
const EXCERPT_NAME = '.skep-excerpt';

/** For a format in which zeros could pass for values: the file ends in a list of its ranges, and the list's length. */
export function checkedExcerpt(ranges: readonly ByteRange[]): Excerpt {
  const ending = Buffer.from(`${JSON.stringify(mergeRanges(ranges))}\0\0\0\0`);
  ending.writeUInt32LE(ending.length - 4, ending.length - 4);
  return { ranges, ending, name: EXCERPT_NAME };
}

function openExcerpt(file: InputFile): InputFile {
  const length = file.read(file.size - 4, 4).readUInt32LE();
  const size = file.size - 4 - length;
  const ranges = JSON.parse(file.read(size, length).toString()) as ByteRange[];
  return partialFile(size, ranges, (_, position, count) => file.read(position, count));
}

export interface OpenFile extends InputFile {
  close(): void;
}

export function openInputFile(path: string): OpenFile {
  const descriptor = openSync(path, 'r');
  const close = () => closeSync(descriptor);
  try {
    const { size } = fstatSync(descriptor);
    const read = (position: number, length: number) => {
      checkBounds(position, length, size);
      const bytes = Buffer.allocUnsafe(length);
      for (let done = 0; done < length;) {
        const count = readSync(descriptor, bytes, done, length - done, position + done);
        if (count === 0) throw corrupt('it shrank while it was read');
        done += count;
      }
      return bytes;
    };
    if (path.endsWith(`/${EXCERPT_NAME}`)) return { ...openExcerpt({ size, read }), close };
    return { ...(size <= SMALL_FILE_BYTES ? memoryFile(read(0, size)) : { size, read }), close };
  } catch (error) {
    close();
    throw error;
  }
}

export async function withInputFile<T>(path: string, use: (file: InputFile) => Promise<T>): Promise<T> {
  const file = openInputFile(path);
  try {
    return await use(file);
  } finally {
    file.close();
  }
}

/** A file that it creates must not exist. The file is complete when `use` has returned, but not flushed to disk. */
export async function withOutputFile<T>(
  path: string,
  use: (file: OutputFile) => Promise<T> | T,
  mode: 'create' | 'append' = 'create',
): Promise<T> {
  const descriptor = openSync(path, mode === 'create' ? 'wx' : 'a');
  let held: Uint8Array[] = [];
  let heldBytes = 0;
  const flush = () => {
    const bytes = held.length === 1 && held[0] ? held[0] : Buffer.concat(held);
    for (let done = 0; done < bytes.length;) done += writeSync(descriptor, bytes, done);
    [held, heldBytes] = [[], 0];
  };
  const file = {
    size: mode === 'create' ? 0 : fstatSync(descriptor).size,
    write(bytes: Uint8Array) {
      if (bytes.length >= SMALL_FILE_BYTES) flush();
      held.push(bytes);
      file.size += bytes.length;
      if ((heldBytes += bytes.length) >= SMALL_FILE_BYTES) flush();
    },
  };
  try {
    const result = await use(file);
    flush();
    return result;
  } finally {
    closeSync(descriptor);
  }
}
