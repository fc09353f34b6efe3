import { at } from '../../core/lists.js';
import { copyWords, viewOf } from '../../core/data/column-batch.js';
import type { Encoder } from '../encoder.js';
import { expectKind, type ByteStrings } from '../vectors.js';
import { LF } from './record-delimiters.js';

function withLineBreaks({ bytes, offsets }: ByteStrings): Uint8Array {
  const count = offsets.length - 1;
  const lines = Buffer.allocUnsafe(at(offsets, count) - at(offsets, 0) + count);
  const [source, target] = [viewOf(bytes), viewOf(lines)];
  for (let i = 0, end = 0; i < count; i++) {
    const from = offsets[i] ?? 0;
    const length = (offsets[i + 1] ?? 0) - from;
    copyWords(source, from, target, end, length);
    end += length;
    lines[end++] = LF;
  }
  return lines;
}

/** Its one column has the lines, and no NULL. */
export const linesEncoder = (): Encoder<void> => ({
  header: new Uint8Array(),
  encode({ batches, write }) {
    for (const { columns } of batches) write(withLineBreaks(expectKind(at(columns, 0), 'bytes')));
  },
});
