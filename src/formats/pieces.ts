// A file is decoded in pieces, so that all cores can share it and a query can stop early.
import type { InputFile } from './files.js';

/** Bytes of a file, with the rows that start in them. */
export interface FileRange {
  readonly start: number;
  readonly end: number;
  /** The position in the file of its first row, where the format cannot tell from the bytes. */
  readonly firstRow?: number | undefined;
}

export interface Piece extends FileRange {
  /** The work of decoding it. At 1, that takes about a tenth of a second. */
  readonly weight: number;
}

/** Rows at whose start a codec can begin to decode. The next one's start is their end. */
export interface Segment {
  readonly start: number;
  /** Undefined when only decoding would tell. */
  readonly rows?: number;
  /** Matters only where the rows are not counted. */
  readonly isCompressed?: boolean;
  /** It shares little with the segment before it, so it is best not in the same piece. */
  readonly standsAlone?: boolean;
}

export const PIECE_ROWS = 120_000;
const PIECE_BYTES = 32 << 20;
/** Less, since these bytes may be rows of any number. */
const UNCOUNTED_PIECE_BYTES = 16 << 20;
const LIKELY_COMPRESSION_RATIO = 4;
/** Each piece costs every later query some time, so they grow to this share of what came before them in the file. */
const GROWTH = 1 / 4;
const MAX_WEIGHT = 8;
const MIN_WEIGHT = 1 / 64;

const SEGMENT_BYTES = 2 << 20;
const SEARCHED_BYTES = 32 << 10;

export const weightOf = (bytes: number, rows?: number): number =>
  Math.max(
    MIN_WEIGHT,
    rows === undefined ? bytes / UNCOUNTED_PIECE_BYTES : bytes / PIECE_BYTES,
    (rows ?? 0) / PIECE_ROWS,
  );

/** From `first` on, a segment starts before or after the first `marker` that follows every few megabytes. */
export function* segmentsAt(
  file: InputFile,
  first: number,
  marker: Buffer,
  side: 'before' | 'after',
): Generator<Segment> {
  yield { start: first };
  for (let from = first + SEGMENT_BYTES; from < file.size;) {
    const place = file.read(from, Math.min(SEARCHED_BYTES + marker.length, file.size - from)).indexOf(marker);
    const start = from + place + (side === 'after' ? marker.length : 0);
    if (place >= 0 && start < file.size) yield { start };
    from += place >= 0 ? place + SEGMENT_BYTES : SEARCHED_BYTES;
  }
}

/** Segments whose rows only decoding would count. */
export function* uncounted(isCompressed: boolean, segments: Iterable<Segment>): Generator<Segment> {
  for (const { start } of segments) yield { start, isCompressed };
}

/** The pieces depend on the file alone, so that every query can use what another has decoded. */
export function piecesOf(segments: Iterable<Segment>, size: number): Piece[] {
  const pieces: Piece[] = [];
  let [start, firstRow, weightBefore] = [0, 0, 0];
  let rows: number | undefined;
  let ratio = 1;
  const weightUpTo = (end: number) => weightOf((end - start) * ratio, rows);
  const cutAt = (end: number) => {
    const weight = weightUpTo(end);
    pieces.push({ start, end, firstRow, weight });
    [start, firstRow, rows, weightBefore] = [end, firstRow + (rows ?? 0), undefined, weightBefore + weight];
  };
  let isFirst = true;
  for (const segment of segments) {
    const isFull = weightUpTo(segment.start) >= Math.min(Math.max(weightBefore * GROWTH, 1), MAX_WEIGHT);
    if (!isFirst && (isFull || segment.standsAlone) && segment.start > start) cutAt(segment.start);
    if (segment.rows !== undefined) rows = (rows ?? 0) + segment.rows;
    if (segment.isCompressed) ratio = LIKELY_COMPRESSION_RATIO;
    isFirst = false;
  }
  cutAt(size);
  return pieces;
}
