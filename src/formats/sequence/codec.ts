// Hadoop's SequenceFile. Hive keeps a row in each record's value, and ignores the key.
import { viewOf } from '../../core/data/column-batch.js';
import { at } from '../../core/lists.js';
import { corrupt, type Codec } from '../codec.js';
import { hadoopDecompressor } from '../hadoop-codecs.js';
import { BatchBuilder, ColumnBuilder } from '../rows/builder.js';
import { Cursor, type FileCursor } from '../rows/cursor.js';
import { LineReader } from '../text/cells.js';
import { recordDecoder } from '../text/charsets.js';
import { BYTES_CLASS, openRecords, segmentsOf, skipSync, TEXT_CLASS, type Header } from './header.js';
import { readFields } from './lazy-binary.js';
import type { RecordReadOptions } from './options.js';

/** The format does not say how large a block is when it is decompressed. */
const MAX_BLOCK_BYTES = 512 << 20;
const MAX_VLONG_BYTES = 9;

/** Each value, with the offset of its record or block. */
function* valuesOf(
  file: FileCursor,
  end: number,
  header: Header,
  expand: (bytes: Buffer) => Buffer,
): Generator<{ cursor: Cursor; offset: number }, undefined> {
  const vlong = () => file.parse(MAX_VLONG_BYTES, (cursor) => cursor.vlong());
  while (!file.isAtEnd && file.position < end) {
    const offset = file.position;
    const isSync = skipSync(file, header);
    if (header.isBlockCompressed) {
      if (!isSync) throw corrupt(`the block at offset ${offset} has no marker`);
      if (file.isAtEnd) return;
      const count = vlong();
      const parts = Array.from({ length: 4 }, () => file.take(vlong()));
      const [lengths, values] = [new Cursor(expand(at(parts, 2))), new Cursor(expand(at(parts, 3)))];
      for (let i = 0; i < count; i++) yield { cursor: values.part(lengths.vlong()), offset };
      if (lengths.remaining + values.remaining > 0)
        throw corrupt(`the block at offset ${offset} has more than it says`);
    } else if (!isSync) {
      const length = file.int32BE();
      const keyLength = file.int32BE();
      const value = file.part(length);
      value.skip(keyLength);
      yield { cursor: header.codec ? new Cursor(expand(value.take(value.remaining))) : value, offset };
    }
  }
}

export const codec: Codec<RecordReadOptions> = {
  segments: (input) => Promise.resolve(segmentsOf(input)),

  async decode(input, request, { columns, coding, splitting }) {
    const { header, file } = openRecords(input, 'sequence');
    file.position = Math.max(file.position, request.range.start);
    if (![TEXT_CLASS, BYTES_CLASS].includes(header.valueClass)) {
      throw new Error(
        `Its values are of the class ${header.valueClass.slice(0, 100)}; only Text and BytesWritable hold rows`,
      );
    }
    const decompress = header.codec && (await hadoopDecompressor(header.codec));
    const toUtf8 = recordDecoder(coding);
    const types = request.columns.map(({ type }) => type);
    const batch = new BatchBuilder(types);
    const names = request.columns.map(({ name }) => name);
    const places = names.map((name) => columns.findIndex((column) => column.name === name));
    const offsets = batch.columns[splitting ? types.findIndex(({ kind }) => kind === 'bigint') : places.indexOf(-1)];
    // A binary row has to be decoded up to its last wanted field.
    const fields = columns
      .slice(0, splitting ? 0 : Math.max(-1, ...places) + 1)
      .map(({ type }, i) => batch.columns[places.indexOf(i)] ?? new ColumnBuilder(type));
    const unwanted = fields.filter((field) => !batch.columns.includes(field));
    const lines = splitting && new LineReader(splitting, names, batch.columns);
    const values = valuesOf(file, request.range.end, header, (bytes) => decompress?.(bytes, MAX_BLOCK_BYTES) ?? bytes);
    let [bytes, text]: [Uint8Array, DataView] = [header.sync, viewOf(header.sync)];

    function readLine(reader: LineReader, line: Cursor): void {
      if (line.bytes !== bytes) text = viewOf((bytes = line.bytes));
      reader.read(text, line.position, line.end);
    }
    /** False at the end of the range. */
    function readRecord(): boolean {
      const { value } = values.next();
      if (!value) return false;
      const { cursor, offset } = value;
      const size = header.valueClass === TEXT_CLASS ? cursor.vlong() : cursor.int32BE();
      if (size !== cursor.remaining) throw corrupt(`a record at offset ${offset} has two different lengths`);
      if (lines) readLine(lines, toUtf8 ? new Cursor(toUtf8(cursor.take(size))) : cursor);
      else readFields(cursor, fields);
      offsets?.int64(offset, Math.floor(offset / 2 ** 32));
      batch.added(1, size);
      return true;
    }
    function fillBatch(): boolean {
      while (!batch.isFull) if (!readRecord()) return false;
      return true;
    }
    function* batches() {
      for (let hasMore = true; hasMore;) {
        hasMore = fillBatch();
        for (const field of unwanted) field.finish();
        yield batch.finish();
      }
    }
    return { types, batches: batches(), skipsRows: false };
  },
};
