// A text file in UTF-8 whose records are lines, as cells.
import { viewOf } from '../../core/data/column-batch.js';
import { STRING } from '../../core/data/types.js';
import type { Codec } from '../codec.js';
import type { InputFile } from '../files.js';
import { segmentsAt, type FileRange } from '../pieces.js';
import { BatchBuilder } from '../rows/builder.js';
import { LineReader, type Splitting } from './cells.js';
import { utf8Repair, type TextCoding } from './charsets.js';
import { CR, LF, wholeLines } from './record-delimiters.js';

export interface TextReadOptions {
  readonly splitting: Splitting;
  readonly coding: TextCoding;
  readonly headerLines: number;
}

const BYTE_ORDER_MARK = Buffer.from('\ufeff');

/** Gives `reader` the lines after the first `skipped`, and counts all. */
function readLines(chunk: Buffer, skipped: number, reader: LineReader | undefined): number {
  const text = viewOf(chunk);
  let count = 0;
  for (let start = 0, lf = -1, cr = -1; start < chunk.length; count++) {
    if (lf < start) lf = find(chunk, LF, start);
    if (cr < start) cr = find(chunk, CR, start);
    const end = Math.min(lf, cr);
    if (count >= skipped) reader?.read(text, start, end);
    start = lf === cr + 1 ? lf + 1 : end + 1;
  }
  return count;
}

function find(chunk: Buffer, byte: number, from: number): number {
  const place = chunk.indexOf(byte, from);
  return place < 0 ? chunk.length : place;
}

function chunksOf(file: InputFile, { start, end }: FileRange): Iterable<Buffer> {
  const hasMark = start === 0 && file.read(0, Math.min(file.size, BYTE_ORDER_MARK.length)).equals(BYTE_ORDER_MARK);
  return wholeLines(file, { start: hasMark ? BYTE_ORDER_MARK.length : start, end });
}

function headerLinesFrom(file: InputFile, end: number, headerLines: number): number {
  for (const chunk of headerLines > 0 && end > 0 ? chunksOf(file, { start: 0, end }) : [])
    if ((headerLines -= readLines(chunk, 0, undefined)) <= 0) return 0;
  return headerLines;
}

export const codec: Codec<TextReadOptions> = {
  segments: (file) => Promise.resolve(segmentsAt(file, 0, Buffer.of(LF), 'after')),

  decode(file, { columns, range }, { splitting, coding, headerLines }) {
    const types = columns.map(() => STRING);
    const batch = new BatchBuilder(types);
    const names = columns.map(({ name }) => name);
    const reader = new LineReader(splitting, names, batch.columns);
    const repair = utf8Repair(coding);
    function* batches() {
      let toSkip = headerLinesFrom(file, range.start, headerLines);
      for (const chunk of chunksOf(file, range)) {
        const lines = readLines(repair(chunk), toSkip, reader);
        const rows = Math.max(lines - toSkip, 0);
        toSkip -= lines - rows;
        if (batch.added(rows, chunk.length)) yield batch.finish();
      }
      yield batch.finish();
    }
    return Promise.resolve({ types, batches: batches(), skipsRows: false });
  },
};
