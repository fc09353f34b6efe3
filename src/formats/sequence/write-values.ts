// Writes Hive's LazyBinary encoding. A value that fills a whole cell of an RCFile has no size before it.
import type { ByteSink } from '../byte-sink.js';
import type { ColumnWalker, Write } from '../rows/walker.js';
import { notStorable, reversedDigits, TWO_TO_31 } from './lazy-binary.js';
import { sized, writeInt32, writeVLong } from './writables.js';

function writeTimestamp(sink: ByteSink, { seconds, nanos }: ColumnWalker): void {
  const high = Math.floor(seconds / TWO_TO_31);
  const hasMore = high !== 0 || nanos !== 0;
  writeInt32(sink, (seconds & 0x7fffffff) | (hasMore ? TWO_TO_31 : 0));
  if (hasMore) writeVLong(sink, high === 0 ? reversedDigits(nanos) : -reversedDigits(nanos) - 1);
  if (high !== 0) writeVLong(sink, high);
}

/** Moves to the column's next row. If it is not NULL, writes it and sets the given bit of the byte at `presence`. */
function memberWriter(column: ColumnWalker): (sink: ByteSink, presence: number, bit: number) => void {
  const write = valueWriter(column, false);
  return (sink, presence, bit) => {
    if (!column.next()) return;
    sink.buffer[presence] = (sink.buffer[presence] ?? 0) | (1 << bit);
    write(sink);
  };
}

/** Fields come in eights, each after a byte of their presence. */
export function fieldsWriter(fields: readonly ColumnWalker[]): Write {
  const members = fields.map(memberWriter);
  return (sink) => {
    for (let i = 0, presence = 0; i < members.length; i++) {
      if (i % 8 === 0) {
        presence = sink.length;
        sink.byte(0);
      }
      members[i]?.(sink, presence, i % 8);
    }
  };
}

function nestedWriter(column: ColumnWalker): Write {
  const { type, children } = column;
  if (type.kind === 'struct') return fieldsWriter(children);
  if (type.kind === 'uniontype') {
    const writers = children.slice(1).map((member) => valueWriter(member, false));
    return (sink) => {
      const { tag, member } = column.nextMember();
      sink.byte(tag);
      if (member) writers[tag]?.(sink);
    };
  }
  const members = children.map(memberWriter);
  return (sink) => {
    const count = column.listLength * members.length;
    writeVLong(sink, column.listLength);
    const presence = sink.length;
    for (let i = 0; i < count; i += 8) sink.byte(0);
    for (let i = 0; i < count; i++) members[i % members.length]?.(sink, presence + (i >> 3), i & 7);
  };
}

/** The writer of the column's current value, which is not NULL. */
export function valueWriter(column: ColumnWalker, fillsCell: boolean): Write {
  const { type } = column;
  switch (type.kind) {
    case 'boolean':
    case 'tinyint':
      return (sink) => sink.byte(column.int32);
    case 'smallint':
      return (sink) => {
        sink.byte(column.int32 >> 8);
        sink.byte(column.int32);
      };
    case 'int':
    case 'date':
      return (sink) => writeVLong(sink, column.int32);
    case 'bigint':
      return (sink) => writeVLong(sink, column.integer);
    case 'float':
    case 'double':
      return (sink) => column.copyFloatingTo(sink, false);
    case 'decimal':
      return (sink) => {
        const size = column.twosComplementBytes;
        writeVLong(sink, type.scale);
        writeVLong(sink, size);
        column.copyTwosComplementTo(sink, size);
      };
    case 'timestamp':
    case 'timestamptz':
      return (sink) => writeTimestamp(sink, column);
    case 'string':
    case 'varchar':
    case 'char':
    case 'binary':
      return (sink) => {
        if (!fillsCell) writeVLong(sink, column.byteLength);
        column.copyTo(sink);
      };
    case 'array':
    case 'map':
    case 'struct':
    case 'uniontype':
      return fillsCell ? nestedWriter(column) : sized(nestedWriter(column));
    default:
      return () => {
        throw notStorable(column);
      };
  }
}
