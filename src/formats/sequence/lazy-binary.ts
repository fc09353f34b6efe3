// Hive's LazyBinary encoding. A value that fills a whole cell of an RCFile has no size before it.
import { at } from '../../core/lists.js';
import { typeName, type HiveType } from '../../core/data/types.js';
import { corrupt } from '../codec.js';
import type { ColumnBuilder } from '../rows/builder.js';
import { Cursor } from '../rows/cursor.js';
import type { ColumnWalker } from '../rows/walker.js';

export const TWO_TO_31 = 2 ** 31;
/** Beyond the engine's range of years. */
const MAX_SECONDS = 9e12;
const MAX_DAYS = 1e8;

export const notStorable = ({ type }: ColumnBuilder | ColumnWalker) =>
  new Error(`The type ${typeName(type)} is not supported in this format`);

/** Nanoseconds are stored with their nine digits reversed, which makes round ones small. */
export function reversedDigits(value: number): number {
  let reversed = 0;
  for (let i = 0; i < 9; i++, value = (value / 10) | 0) reversed = reversed * 10 + (value % 10);
  return reversed;
}

function readTimestamp(cursor: Cursor, column: ColumnBuilder): void {
  const first = cursor.int32BE();
  // The top bit announces the nanoseconds, and their sign announces the higher bits of the seconds.
  const nanos = first < 0 ? cursor.vlong() : 0;
  const seconds = (first & 0x7fffffff) + (nanos < 0 ? cursor.vlong() * TWO_TO_31 : 0);
  if (Math.abs(seconds) > MAX_SECONDS) throw corrupt('a timestamp is out of range');
  column.time(seconds, reversedDigits(nanos < 0 ? -nanos - 1 : nanos));
}

/** Fields come in eights, each after a byte of their presence. Those that the record ends before are NULL. */
export function readFields(cursor: Cursor, fields: readonly ColumnBuilder[]): void {
  let presence = 0;
  for (let i = 0; i < fields.length; i++) {
    const field = at(fields, i);
    if (i % 8 === 0) presence = cursor.remaining > 0 ? cursor.byte() : 0;
    if (presence & (1 << (i % 8))) readValue(cursor, field);
    else field.null();
  }
}

function readNested(cursor: Cursor, column: ColumnBuilder): void {
  const { kind, children } = column;
  if (kind === 'struct') {
    column.struct();
    return readFields(cursor, children);
  }
  if (kind === 'uniontype') {
    const tag = cursor.byte();
    if (tag >= children.length - 1) throw corrupt(`a union has the tag ${tag}`);
    column.struct();
    return children.forEach((child, i) => {
      if (i === 0) child.int32(tag);
      else if (i === tag + 1 && cursor.remaining > 0) readValue(cursor, child);
      else child.null();
    });
  }
  const length = cursor.vlong();
  if (length < 0) throw corrupt(`a collection has ${length} items`);
  const presence = cursor.skip(Math.ceil((length * children.length) / 8));
  column.int32(length);
  for (let i = 0; i < length * children.length; i++) {
    const child = at(children, i % children.length);
    if ((cursor.bytes[presence + (i >> 3)] ?? 0) & (1 << (i & 7))) readValue(cursor, child);
    else child.null();
  }
}

type Read = (cursor: Cursor, column: ColumnBuilder, fillsCell: boolean) => void;

const readText: Read = (cursor, column, fillsCell) =>
  column.bytes(cursor.bytes, cursor.skip(fillsCell ? cursor.remaining : cursor.vlong()), cursor.position);

const readSized: Read = (cursor, column, fillsCell) =>
  readNested(cursor.part(fillsCell ? cursor.remaining : cursor.int32BE()), column);

const refuse: Read = (_, column) => {
  throw notStorable(column);
};

/** A function for each kind, since V8 would compile a switch anew whenever it met another. */
export const READERS: Record<HiveType['kind'], Read> = {
  void: (_, column) => column.null(),
  boolean: (cursor, column) => column.int32(Number(cursor.byte() !== 0)),
  tinyint: (cursor, column) => column.int32((cursor.byte() << 24) >> 24),
  smallint: (cursor, column) => column.int32(cursor.bytes.readInt16BE(cursor.skip(2))),
  int: (cursor, column) => column.int32(cursor.vlong()),
  date(cursor, column) {
    const days = cursor.vlong();
    if (Math.abs(days) > MAX_DAYS) throw corrupt('a date is out of range');
    column.int32(days);
  },
  bigint(cursor, column) {
    cursor.vlong();
    column.int64(cursor.low, cursor.high);
  },
  float: (cursor, column) => column.int32(cursor.int32BE()),
  double(cursor, column) {
    const high = cursor.int32BE();
    column.int64(cursor.int32BE(), high);
  },
  decimal(cursor, column) {
    const scale = cursor.vlong();
    column.decimal(cursor.bytes, scale, cursor.skip(cursor.vlong()), cursor.position);
  },
  timestamp: readTimestamp,
  timestamptz: readTimestamp,
  string: readText,
  varchar: readText,
  char: readText,
  binary: readText,
  array: readSized,
  map: readSized,
  struct: readSized,
  uniontype: readSized,
  interval_year_month: refuse,
  interval_day_time: refuse,
};

const readValue = (cursor: Cursor, column: ColumnBuilder) => READERS[column.kind](cursor, column, false);
