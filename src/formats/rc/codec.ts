// Hive's RCFile, whose cells are text (ColumnarSerDe) or LazyBinary (LazyBinaryColumnarSerDe).
import { at } from '../../core/lists.js';
import { typeFromText, typeToText } from '../../core/data/type-text.js';
import { childTypes, isInteger, isText, typeName, type Field, type HiveType } from '../../core/data/types.js';
import { ByteSink } from '../byte-sink.js';
import { corrupt, MAX_BATCH_ROWS, type Codec } from '../codec.js';
import { hadoopCompressor, hadoopDecompressor } from '../hadoop-codecs.js';
import type { FileRange } from '../pieces.js';
import { BatchBuilder, type ColumnBuilder } from '../rows/builder.js';
import { Cursor } from '../rows/cursor.js';
import { ColumnWalker } from '../rows/walker.js';
import { encodeHeader, openRecords } from '../sequence/header.js';
import { readValue, writeValue } from '../sequence/lazy-binary.js';
import { TEXT_CELL, type RecordReadOptions, type RecordWriteOptions } from '../sequence/options.js';
import { recordDecoder, textEncoders } from '../text/charsets.js';
import { encodeRowGroup, recordsOf, rowGroupsOf, type RowGroup } from './row-groups.js';

const GROUP_BYTES = 4 << 20;
const COLUMN_COUNT = 'hive.io.rcfile.column.number';
/** Binary cells say nothing of their types, so Skep notes them, and a column's type can change later. */
const COLUMN_TYPES = 'skep.column.types';
/** An empty binary cell is NULL, so empty text is this byte, which no UTF-8 starts with. */
const EMPTY_TEXT = 0xbf;
const SAMPLED_CELLS = 1000;

/**
 * STORED AS RCFILE meant text cells before Hive 0.12, and still does on some clusters. A file shows that it has them
 * when its integers are all spelled out, and one of them has a length that it could not have in binary.
 */
function hasTextCells(group: RowGroup, columns: readonly Field[]): boolean {
  let isProven = false;
  for (const [index, { type }] of columns.entries()) {
    const cells = isInteger(type) ? group.cells(index) : undefined;
    if (!cells) continue;
    const cursor = new Cursor(cells.bytes);
    for (const length of cells.lengths.subarray(0, SAMPLED_CELLS)) {
      if (!/^(-?\d+|\\N)$/.test(cursor.take(length).toString('latin1'))) return false;
      isProven ||= length !== (type.kind === 'smallint' ? 2 : 1);
    }
  }
  return isProven;
}

function readBinaryCell(cell: Cursor, column: ColumnBuilder): void {
  const { type } = column;
  if (cell.remaining === 0) return column.null();
  if (isText(type) && cell.remaining === 1 && cell.bytes[cell.position] === EMPTY_TEXT) cell.skip(1);
  readValue(cell, column, true);
  if (cell.remaining > 0)
    throw corrupt(`a cell is no binary ${typeName(type)}. If it is text, the table needs ColumnarSerDe`);
}

function writeBinaryCell(cells: ByteSink, column: ColumnWalker): void {
  const start = cells.length;
  writeValue(cells, column, true);
  if (cells.length > start) return;
  if (!isText(column.type))
    throw new Error('LazyBinaryColumnarSerDe cannot store an empty binary value. Use ColumnarSerDe or ORC.');
  cells.byte(column.type.kind === 'char' ? 0x20 : EMPTY_TEXT);
}

const newColumn = () => ({ cells: new ByteSink(), lengths: new Array<number>() });

export const codec: Codec<RecordReadOptions, RecordWriteOptions> = {
  segments(input) {
    const { header, file } = openRecords(input, 'rc');
    return Promise.resolve(recordsOf(input, header, { start: file.position, end: input.size }));
  },

  async decode(input, request, { columns, isBinary, coding }) {
    const { header, file } = openRecords(input, 'rc');
    const decompress = header.codec && (await hadoopDecompressor(header.codec));
    const toUtf8 = recordDecoder(coding);
    const groupsIn = ({ start, end }: FileRange) =>
      rowGroupsOf(input, header, { start: Math.max(start, file.position), end }, decompress);
    const noted = header.metadata.get(COLUMN_TYPES);
    const written: readonly HiveType[] = noted === undefined ? [] : childTypes(typeFromText(noted));
    const [first] = isBinary && noted === undefined ? groupsIn({ start: 0, end: input.size }) : [];
    const hasText = noted === undefined && (!isBinary || (first !== undefined && hasTextCells(first, columns)));
    const places = request.columns.map(({ name }) => columns.findIndex((column) => column.name === name));
    const types = request.columns.map(({ type }, i) =>
      hasText && at(places, i) >= 0 ? TEXT_CELL : (written[at(places, i)] ?? type),
    );
    const batch = new BatchBuilder(types);

    /** Appends the next row of one column. */
    const readerOf = (group: RowGroup, place: number, column: ColumnBuilder): ((row: number) => void) => {
      if (place < 0) return () => column.int64(group.offset, Math.floor(group.offset / 2 ** 32));
      const cells = group.cells(place);
      if (!cells) return () => column.null();
      const cell = new Cursor(cells.bytes, 0, 0);
      return (row) => {
        cell.end += cells.lengths[row] ?? 0;
        if (!hasText) return readBinaryCell(cell, column);
        column.struct();
        at(column.children, 0).bytes(toUtf8(cell.take(cell.remaining)));
      };
    };
    function* batches() {
      for (const group of groupsIn(request.range)) {
        const readers = batch.columns.map((column, i) => readerOf(group, at(places, i), column));
        for (let start = 0; start < group.rowCount; start += MAX_BATCH_ROWS) {
          const end = Math.min(start + MAX_BATCH_ROWS, group.rowCount);
          for (const read of readers) for (let row = start; row < end; row++) read(row);
          if (batch.added(end - start, GROUP_BYTES)) yield batch.finish();
        }
      }
      yield batch.finish();
    }
    return { types, batches: batches(), skipsRows: false };
  },

  async encode(file, columns, { isBinary, coding, codec }) {
    const metadata = new Map([[COLUMN_COUNT, String(columns.length)]]);
    if (isBinary)
      metadata.set(COLUMN_TYPES, typeToText({ kind: 'uniontype', members: columns.map(({ type }) => type) }));
    const header = encodeHeader({ container: 'rc', valueClass: '', codec, isBlockCompressed: false, metadata });
    const compress = codec ? await hadoopCompressor(codec) : (bytes: Uint8Array) => bytes;
    const newEncoder = textEncoders(coding);
    let [held, rowCount] = [columns.map(newColumn), 0];
    const flush = () => {
      if (rowCount === 0) return;
      if (file.size > header.bytes.length) file.write(header.marker);
      for (const piece of encodeRowGroup(rowCount, held, compress)) file.write(piece);
      [held, rowCount] = [columns.map(newColumn), 0];
    };

    file.write(header.bytes);
    return {
      write(batch) {
        for (const [i, { cells, lengths }] of held.entries()) {
          const column = new ColumnWalker(at(batch.columns, i), at(columns, i).type);
          for (let row = 0; row < batch.rowCount; row++) {
            const start = cells.length;
            if (column.next()) {
              if (isBinary) writeBinaryCell(cells, column);
              else cells.bytes(newEncoder()(column.bytes));
            }
            lengths.push(cells.length - start);
          }
        }
        rowCount += batch.rowCount;
        if (held.reduce((bytes, { cells }) => bytes + cells.length, rowCount) >= GROUP_BYTES) flush();
      },
      finish() {
        flush();
        return [];
      },
    };
  },
};
