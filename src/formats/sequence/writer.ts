// Writes SequenceFiles. A part is a run of blocks, or of records with a marker now and then.
import { at } from '../../core/lists.js';
import { ByteSink } from '../byte-sink.js';
import type { Compress } from '../compression.js';
import type { Encoder, EncoderContext } from '../encoder.js';
import { hadoopCompressor } from '../hadoop-codecs.js';
import { ColumnWalker, writeRows, type Write } from '../rows/walker.js';
import { textEncoders, UTF8, type TextCoding } from '../text/charsets.js';
import { BYTES_CLASS, encodeHeader, TEXT_CLASS } from './header.js';
import type { RecordWriteOptions } from './options.js';
import { sized, writeInt32, writeSized, writeVLong } from './writables.js';
import { fieldsWriter } from './write-values.js';

const BLOCK_BYTES = 1 << 20;
/** A key is an empty BytesWritable. */
const KEY_BYTES = 4;

/** Writes the column's current text in the table's encoding, after its size if asked. */
export function textWriters(coding: TextCoding): (column: ColumnWalker, withSize: boolean) => Write {
  const newEncoder = textEncoders(coding);
  if (coding.encoding !== UTF8 || coding.highDelimiters) {
    return (column, withSize) => (sink) => {
      const bytes = newEncoder()(column.bytes);
      if (withSize) writeVLong(sink, bytes.length);
      sink.bytes(bytes);
    };
  }
  return (column, withSize) => (sink) => {
    if (withSize) writeVLong(sink, column.byteLength);
    column.copyTo(sink);
  };
}

/** Records whose values are compressed together. `ends` says where each stops in `values`. */
function encodeBlock(values: Buffer, ends: readonly number[], compress: Compress): Uint8Array {
  const [block, sizes] = [new ByteSink(), new ByteSink()];
  ends.forEach((end, i) => writeVLong(sizes, end - (ends[i - 1] ?? 0)));
  const [keySizes, keys] = [Buffer.alloc(ends.length, KEY_BYTES), Buffer.alloc(ends.length * KEY_BYTES)];
  writeVLong(block, ends.length);
  for (const part of [keySizes, keys, sizes.contents(), values]) writeSized(block, compress(part));
  return block.contents();
}

/** A record is its size, that of its key, the key and the value. */
function recordWriter(writeValue: Write, compress: Compress | undefined): Write {
  return (sink) => {
    const start = sink.length;
    writeInt32(sink, 0);
    writeInt32(sink, KEY_BYTES);
    writeInt32(sink, 0);
    const valueStart = sink.length;
    writeValue(sink);
    if (compress) {
      const stored = compress(sink.contents().subarray(valueStart));
      sink.length = valueStart;
      sink.bytes(stored);
    }
    sink.view.setInt32(start, KEY_BYTES + sink.length - valueStart);
  };
}

export async function sequenceEncoder(
  { isBinary, coding, codec, ...options }: RecordWriteOptions,
  { columns, sync, checkpoint }: EncoderContext,
): Promise<Encoder<void>> {
  const compress = codec && (await hadoopCompressor(codec));
  const compressBlock = options.isBlockCompressed ? compress : undefined;
  const { bytes: header, marker } = encodeHeader({
    container: 'sequence',
    valueClass: isBinary ? BYTES_CLASS : TEXT_CLASS,
    codec,
    isBlockCompressed: compressBlock !== undefined,
    metadata: new Map(),
    sync,
  });
  const textWriter = textWriters(coding);
  const valueWriter = (fields: readonly ColumnWalker[]): Write => {
    if (isBinary) return sized(fieldsWriter(fields));
    const line = at(fields, 0);
    const writeLine = textWriter(line, true);
    return (sink) => (line.next() ? writeLine(sink) : writeVLong(sink, 0));
  };
  return {
    header,
    encode({ batches, isFirst, write }) {
      let [sink, ends]: [ByteSink, number[]] = [new ByteSink(), []];
      const endBlock = (nextCapacity?: number) => {
        if (compressBlock || !isFirst) write(marker);
        write(compressBlock ? encodeBlock(sink.contents(), ends, compressBlock) : sink.contents());
        [sink, ends, isFirst] = [new ByteSink(nextCapacity), [], false];
      };
      for (const batch of batches) {
        const writeValue = valueWriter(batch.columns.map((vector, i) => new ColumnWalker(vector, at(columns, i).type)));
        const writeRecord = compressBlock ? writeValue : recordWriter(writeValue, compress);
        const writeRow: Write = (block) => {
          if (compress) checkpoint();
          writeRecord(block);
          ends.push(block.length);
        };
        for (let left = batch.rowCount; left > 0;) {
          left -= writeRows(sink, writeRow, left, BLOCK_BYTES);
          if (sink.length >= BLOCK_BYTES) endBlock(BLOCK_BYTES + (BLOCK_BYTES >> 4));
        }
      }
      if (ends.length > 0) endBlock();
    },
  };
}
