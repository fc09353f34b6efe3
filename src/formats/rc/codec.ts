// Hive's RCFile, whose cells are text (ColumnarSerDe) or LazyBinary (LazyBinaryColumnarSerDe).
import { at } from '../../core/lists.js';
import { typeFromText } from '../../core/data/type-text.js';
import { childTypes, isInteger, isText, typeName, type Field, type HiveType } from '../../core/data/types.js';
import { corrupt, MAX_BATCH_ROWS, type Codec } from '../codec.js';
import { hadoopDecompressor } from '../hadoop-codecs.js';
import { uncounted, type FileRange } from '../pieces.js';
import { BatchBuilder, type ColumnBuilder } from '../rows/builder.js';
import { Cursor } from '../rows/cursor.js';
import { openRecords } from '../sequence/header.js';
import { READERS } from '../sequence/lazy-binary.js';
import { TEXT_CELL, type RecordReadOptions } from '../sequence/options.js';
import { recordDecoder } from '../text/charsets.js';
import { COLUMN_TYPES, EMPTY_TEXT, GROUP_BYTES } from './constants.js';
import { recordsOf, rowGroupsOf, type RowGroup } from './row-groups.js';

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

/** These two read the cells of these lengths, from the end of `cell` on. */
function readBinaryCells(cell: Cursor, lengths: Int32Array, column: ColumnBuilder): void {
  const [read, mayBeEmptyText] = [READERS[column.kind], isText(column.type)];
  for (let row = 0; row < lengths.length; row++) {
    const length = lengths[row] ?? 0;
    cell.end += length;
    const isEmptyText = length === 1 && mayBeEmptyText && cell.bytes[cell.position] === EMPTY_TEXT;
    if (isEmptyText) cell.skip(1);
    if (length === 0) column.null();
    else read(cell, column, true);
    if (cell.remaining > 0)
      throw corrupt(`a cell is no binary ${typeName(column.type)}. If it is text, the table needs ColumnarSerDe`);
  }
}

function readTextCells(cell: Cursor, lengths: Int32Array, column: ColumnBuilder, toUtf8?: (bytes: Buffer) => Buffer) {
  const text = at(column.children, 0);
  for (let row = 0; row < lengths.length; row++) {
    cell.end += lengths[row] ?? 0;
    column.struct();
    if (toUtf8) text.bytes(toUtf8(cell.take(cell.remaining)));
    else text.bytes(cell.bytes, cell.skip(cell.remaining), cell.end);
  }
}

function repeat(count: number, append: () => void): void {
  for (let i = 0; i < count; i++) append();
}

export const codec: Codec<RecordReadOptions> = {
  segments(input) {
    const { header, file } = openRecords(input, 'rc');
    const records = recordsOf(input, header, { start: file.position, end: input.size });
    return Promise.resolve(uncounted(header.codec !== undefined, records));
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

    /** Appends the next rows of one column. */
    const readerOf = (group: RowGroup, place: number, column: ColumnBuilder): ((from: number, to: number) => void) => {
      const { offset } = group;
      if (place < 0) return (from, to) => repeat(to - from, () => column.int64(offset, Math.floor(offset / 2 ** 32)));
      const cells = group.cells(place);
      if (!cells) return (from, to) => repeat(to - from, () => column.null());
      const [cell, read] = [new Cursor(cells.bytes, 0, 0), hasText ? readTextCells : readBinaryCells];
      return (from, to) => read(cell, cells.lengths.subarray(from, to), column, toUtf8);
    };
    function* batches() {
      for (const group of groupsIn(request.range)) {
        const readers = batch.columns.map((column, i) => readerOf(group, at(places, i), column));
        for (let start = 0; start < group.rowCount; start += MAX_BATCH_ROWS) {
          const end = Math.min(start + MAX_BATCH_ROWS, group.rowCount);
          for (const read of readers) read(start, end);
          if (batch.added(end - start, GROUP_BYTES)) yield batch.finish();
        }
      }
      yield batch.finish();
    }
    return { types, batches: batches(), skipsRows: false };
  },
};
