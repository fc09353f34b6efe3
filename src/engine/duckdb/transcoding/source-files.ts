// The files that a codec reads: what tells one state of a file from another, and which pieces it has.
import { stat } from 'node:fs/promises';
import { executionError, HiveError, messageOf } from '../../../core/errors.js';
import { LruCache } from '../../../core/runtime/lru-cache.js';
import type { CodecName } from '../../../formats/codecs.js';
import type { FileRange, Piece } from '../../../formats/pieces.js';
import { supports } from '../../../fs/schemes.js';
import type { Split } from '../../../spi/scan.js';
import { runInWorker, startWorkers } from './worker-pool.js';

/** A split of which only some pieces in a row are to be read. The end is Infinity if they go on to the file's. */
export interface PartialSplit extends Split {
  readonly part: FileRange;
}

export interface SourceFile {
  readonly location: string;
  /** Changes whenever the file does. */
  readonly version: string;
}

const BYTES_PER_WORKER = 2 << 20;
const MAX_REMEMBERED_PIECES = 200_000;
const knownPieces = new LruCache<readonly Piece[]>(MAX_REMEMBERED_PIECES);

export const isPartial = (split: Split): split is PartialSplit => 'part' in split;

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

function cut({ path, bytes }: Split, version: string, codec: CodecName, signal: AbortSignal): Promise<Piece[]> {
  startWorkers(bytes / BYTES_PER_WORKER);
  return runInWorker({ kind: 'cut', source: path, version, codec }, signal);
}

/** The part was chosen earlier, and another program may since have added to the file, or replaced it. */
function piecesIn({ start, end }: FileRange, all: readonly Piece[]): Piece[] {
  const pieces = all.filter((piece) => start <= piece.start && piece.end <= end);
  if (pieces[0]?.start !== start || (end < Infinity && pieces.at(-1)?.end !== end))
    throw new Error('It changed while it was read');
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
    const key = `${codec} ${version} ${location}`;
    const all = knownPieces.get(key) ?? (await cut(split, version, codec, signal));
    knownPieces.set(key, all, all.length);
    const isNeeded = (piece: Piece) => ranges?.some(({ start, end }) => start < piece.end && piece.start < end) ?? true;
    return { location, version, pieces: (isPartial(split) ? piecesIn(split.part, all) : all).filter(isNeeded) };
  });
