// Writes RCFiles. A part is a run of row groups.
import { at, sumOf } from '../../core/lists.js';
import { typeToText } from '../../core/data/type-text.js';
import { isText } from '../../core/data/types.js';
import { ByteSink } from '../byte-sink.js';
import type { Compress } from '../compression.js';
import type { Encoder, EncoderContext } from '../encoder.js';
import { hadoopCompressor } from '../hadoop-codecs.js';
import { ColumnWalker, type Write } from '../rows/walker.js';
import { encodeHeader } from '../sequence/header.js';
import type { RecordWriteOptions } from '../sequence/options.js';
import { writeInt32, writeSized, writeVLong } from '../sequence/writables.js';
import { valueWriter } from '../sequence/write-values.js';
import { textWriters } from '../sequence/writer.js';
import { COLUMN_TYPES, EMPTY_TEXT, GROUP_BYTES } from './constants.js';

const COLUMN_COUNT = 'hive.io.rcfile.column.number';

function binaryCellWriter(column: ColumnWalker): Write {
  const write = valueWriter(column, true);
  return (cells) => {
    const start = cells.length;
    write(cells);
    if (cells.length > start) return;
    if (!isText(column.type))
      throw new Error('LazyBinaryColumnarSerDe cannot store an empty binary value. Use ColumnarSerDe or ORC.');
    cells.byte(column.type.kind === 'char' ? 0x20 : EMPTY_TEXT);
  };
}

/** One column of a row group. */
class Cells {
  readonly bytes: ByteSink;
  /** Each length, and after one that repeats, the complement of the number of repeats. */
  private readonly runs = new ByteSink();
  private lastLength = -1;
  private repeats = 0;

  constructor(capacity?: number) {
    this.bytes = new ByteSink(capacity);
  }

  add(column: ColumnWalker, rowCount: number, write: Write): void {
    const { bytes } = this;
    for (let row = 0; row < rowCount; row++) {
      const start = bytes.length;
      if (column.next()) write(bytes);
      if (bytes.length - start === this.lastLength) this.repeats++;
      else writeVLong(this.endRun(), (this.lastLength = bytes.length - start));
    }
  }

  endRun(): ByteSink {
    if (this.repeats > 0) writeVLong(this.runs, ~this.repeats);
    this.repeats = 0;
    return this.runs;
  }
}

function encodeRowGroup(rowCount: number, columns: readonly Cells[], compress: Compress): Uint8Array[] {
  const [sizes, key] = [new ByteSink(), new ByteSink()];
  writeVLong(key, rowCount);
  const values = columns.map((cells) => {
    const stored = compress(cells.bytes.contents());
    writeVLong(key, stored.length);
    writeVLong(key, cells.bytes.length);
    writeSized(key, cells.endRun().contents());
    return stored;
  });
  const storedKey = compress(key.contents());
  const recordBytes = key.length + sumOf(values, ({ length }) => length);
  for (const size of [recordBytes, key.length, storedKey.length]) writeInt32(sizes, size);
  return [sizes.contents(), storedKey, ...values];
}

export async function rcEncoder(
  { isBinary, coding, codec }: RecordWriteOptions,
  { columns, sync, checkpoint }: EncoderContext,
): Promise<Encoder<void>> {
  const metadata = new Map([[COLUMN_COUNT, String(columns.length)]]);
  if (isBinary) metadata.set(COLUMN_TYPES, typeToText({ kind: 'uniontype', members: columns.map(({ type }) => type) }));
  const header = encodeHeader({ container: 'rc', valueClass: '', codec, isBlockCompressed: false, metadata, sync });
  const compressor = codec && (await hadoopCompressor(codec));
  const compress: Compress = (bytes) => {
    checkpoint();
    return compressor?.(bytes) ?? bytes;
  };
  const textWriter = textWriters(coding);
  return {
    header: header.bytes,
    encode({ batches, isFirst, write }) {
      let [held, rowCount] = [columns.map(() => new Cells()), 0];
      const endGroup = () => {
        if (!isFirst) write(header.marker);
        encodeRowGroup(rowCount, held, compress).forEach(write);
      };
      for (const batch of batches) {
        if (rowCount + sumOf(held, ({ bytes }) => bytes.length) >= GROUP_BYTES) {
          endGroup();
          [held, rowCount, isFirst] = [held.map(({ bytes }) => new Cells(bytes.length)), 0, false];
        }
        for (const [i, cells] of held.entries()) {
          const column = new ColumnWalker(at(batch.columns, i), at(columns, i).type);
          cells.add(column, batch.rowCount, isBinary ? binaryCellWriter(column) : textWriter(column, false));
        }
        rowCount += batch.rowCount;
      }
      endGroup();
    },
  };
}
