// The files that a codec reads: what tells one state of a file from another, and which pieces it has.
import { stat } from 'node:fs/promises';
import { executionError, HiveError, messageOf } from '../../../core/errors.js';
import { LruCache } from '../../../core/runtime/lru-cache.js';
import type { CodecName } from '../../../formats/codecs.js';
import type { Piece } from '../../../formats/pieces.js';
import { supports } from '../../../fs/schemes.js';
import type { Split } from '../../../spi/scan.js';
import { PARALLEL_TASKS, runInWorker } from './worker-pool.js';

/** A split of which only these pieces are to be read. */
export interface PartialSplit extends Split {
  readonly pieces: readonly Piece[];
}

export interface SourceFile {
  readonly location: string;
  /** Changes whenever the file does. */
  readonly version: string;
}

const BYTES_PER_WORKER = 2 << 20;
const MAX_REMEMBERED_PIECES = 200_000;
const knownPieces = new LruCache<readonly Piece[]>(MAX_REMEMBERED_PIECES);

export const isPartial = (split: Split): split is PartialSplit => 'pieces' in split;

export async function localVersion(file: string): Promise<string> {
  const { size, mtimeNs, ctimeNs, ino } = await stat(file, { bigint: true });
  return [size, mtimeNs, ctimeNs, ino].join();
}

/** A remote file has a local copy for each set of columns, so the copy cannot stand for it. */
async function versionOf({ path, location, layout, bytes, version }: Split): Promise<string> {
  const isIdentified = version !== undefined || layout.format === 'by-id';
  return isIdentified && !supports(location, 'direct-access') ? `${bytes} ${version}` : localVersion(path);
}

export async function namingFile<T>({ location }: Split, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof HiveError) throw error;
    throw executionError(`Cannot read ${location}. ${messageOf(error)}`, error);
  }
}

/** The workers that will decode the pieces start meanwhile, which takes longer than to find the pieces. */
function cut({ path, bytes }: Split, version: string, codec: CodecName, signal: AbortSignal): Promise<Piece[]> {
  const pieces = runInWorker({ kind: 'cut', source: path, version, codec }, signal);
  for (let i = 1; i < Math.min(PARALLEL_TASKS, bytes / BYTES_PER_WORKER); i++)
    runInWorker({ kind: 'load', codec }, signal).catch(() => undefined);
  return pieces;
}

/** The pieces that have the split's rows, in order. */
export const openSource = (
  split: Split,
  codec: CodecName,
  signal: AbortSignal,
): Promise<SourceFile & { readonly pieces: readonly Piece[] }> =>
  namingFile(split, signal, async () => {
    const { location, ranges } = split;
    const version = await versionOf(split);
    if (isPartial(split)) return { location, version, pieces: split.pieces };
    const key = `${codec} ${version} ${location}`;
    const all = knownPieces.get(key) ?? (await cut(split, version, codec, signal));
    knownPieces.set(key, all, all.length);
    const isNeeded = (piece: Piece) => ranges?.some(({ start, end }) => start < piece.end && piece.start < end) ?? true;
    return { location, version, pieces: all.filter(isNeeded) };
  });
