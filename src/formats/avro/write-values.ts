// Values in Avro's binary encoding.
import { at } from '../../core/lists.js';
import { isTimestamp, typeName } from '../../core/data/types.js';
import type { ByteSink } from '../byte-sink.js';
import type { ColumnWalker, Write } from '../rows/walker.js';
import { bytesOf } from '../vectors.js';
import { writeBytes } from './blocks.js';
import { branchesOf, isObject, ticksPerSecond, type AvroField, type AvroType } from './schema.js';

function writeFloating(sink: ByteSink, kind: 'float' | 'double', value: number): void {
  const buffer = sink.reserve(8);
  sink.length = kind === 'float' ? buffer.writeFloatLE(value, sink.length) : buffer.writeDoubleLE(value, sink.length);
}

function timestampWriter(type: AvroType, column: ColumnWalker): Write {
  const ticks = ticksPerSecond(type) ?? 1e3;
  return (sink) => {
    const whole = column.seconds * ticks;
    const fraction = Math.floor(column.nanos / (1e9 / ticks));
    if (Math.abs(whole) < 2 ** 52) return sink.zigzag(whole + fraction);
    const exact = BigInt(column.seconds) * BigInt(ticks) + BigInt(fraction);
    if (BigInt.asIntN(64, exact) !== exact) throw new Error('A timestamp is outside the range of its Avro type');
    sink.zigzag(exact);
  };
}

/** The writer of a column's current value, which is not NULL. */
function presentWriter(type: AvroType, column: ColumnWalker, name: string): Write {
  const { children, type: hive } = column;
  const refuse = (problem: string) => new Error(`The Avro field ${name} ${problem}`);
  switch (type.kind) {
    case 'boolean':
      return (sink) => sink.byte(column.int32);
    case 'int':
    case 'long':
      return isTimestamp(hive) ? timestampWriter(type, column) : (sink) => sink.zigzag(column.integer);
    case 'float':
    case 'double':
      return (sink) => column.copyFloatingTo(sink, true);
    case 'string':
    case 'bytes':
      if (hive.kind === 'decimal') {
        return (sink) => {
          const size = column.twosComplementBytes;
          sink.zigzag32(size);
          column.copyTwosComplementTo(sink, size);
        };
      }
      return (sink) => {
        sink.zigzag32(column.byteLength);
        column.copyTo(sink);
      };
    case 'fixed': {
      const { size } = type;
      if (hive.kind === 'decimal') {
        return (sink) => {
          if (column.twosComplementBytes > size)
            throw new Error(`The decimal ${column.integer} does not fit in ${size} bytes`);
          column.copyTwosComplementTo(sink, size);
        };
      }
      return (sink) => {
        if (column.byteLength !== size) throw refuse(`takes exactly ${size} bytes, not ${column.byteLength}`);
        column.copyTo(sink);
      };
    }
    case 'enum':
      return (sink) => {
        const symbol = bytesOf(column.bytes).toString();
        if (!type.symbols.includes(symbol)) throw refuse(`has no symbol '${symbol}'`);
        sink.zigzag(type.symbols.indexOf(symbol));
      };
    case 'array':
    case 'map': {
      const { items } = type;
      const isEntries = hive.kind === 'map' && type.kind === 'array' && items.kind === 'record';
      const item = isEntries
        ? recordWriter(items.fields, children)
        : valueWriter(items, at(children, children.length - 1), name);
      const key =
        type.kind === 'map' ? valueWriter({ kind: 'string', attributes: {} }, at(children, 0), name) : undefined;
      return (sink) => {
        const length = column.listLength;
        if (length > 0) sink.zigzag32(length);
        for (let i = 0; i < length; i++) {
          key?.(sink);
          item(sink);
        }
        sink.byte(0);
      };
    }
    case 'record':
      return recordWriter(type.fields, children);
    case 'null':
    case 'union':
      return () => {
        throw refuse(`cannot hold a value of the type ${typeName(hive)}`);
      };
  }
}

/** Moves to the column's next row, and writes it. */
function valueWriter(type: AvroType, column: ColumnWalker, name: string): Write {
  const members = type.kind === 'union' ? type.members : [type];
  const isUnion = column.type.kind === 'uniontype';
  const nullTag = members.findIndex(({ kind }) => kind === 'null');
  const hasTags = type.kind === 'union';
  const writeNull: Write = (sink) => {
    if (nullTag < 0) throw new Error(`The Avro field ${name} cannot be NULL`);
    if (hasTags) sink.zigzag32(nullTag);
  };
  const branches = branchesOf(type).map((branch, i) => ({
    tag: members.indexOf(branch),
    write: presentWriter(branch, isUnion ? at(column.children, i + 1) : column, name),
  }));
  const branchOfMember = ({ tag, member }: ReturnType<ColumnWalker['nextMember']>) => member && branches[tag];
  return (sink) => {
    const branch = column.next() ? (isUnion ? branchOfMember(column.nextMember()) : branches[0]) : undefined;
    if (branch === undefined) return writeNull(sink);
    if (hasTags) sink.zigzag32(branch.tag);
    branch.write(sink);
  };
}

export function recordWriter(fields: readonly AvroField[], columns: readonly ColumnWalker[]): Write {
  const writers = fields.map(({ name, type }, i) => valueWriter(type, at(columns, i), name));
  return (sink) => {
    for (const write of writers) write(sink);
  };
}

/** Encodes a field's default, which its schema gives as JSON. That of a union is of its first member. */
export function writeDefault(sink: ByteSink, type: AvroType, value: unknown): void {
  switch (type.kind) {
    case 'null':
      return;
    case 'boolean':
      return sink.byte(Number(value === true));
    case 'int':
    case 'long':
      return sink.zigzag(Math.trunc(Number(value)));
    case 'float':
    case 'double':
      return writeFloating(sink, type.kind, Number(value));
    case 'string':
    case 'bytes':
      return writeBytes(sink, Buffer.from(String(value), type.kind === 'string' ? 'utf8' : 'latin1'));
    case 'fixed':
      return sink.bytes(Buffer.from(String(value), 'latin1'));
    case 'enum':
      return sink.zigzag(type.symbols.indexOf(String(value)));
    case 'array':
    case 'map':
      for (const [key, item] of Object.entries(isObject(value) ? value : {})) {
        sink.zigzag(1);
        if (type.kind === 'map') writeBytes(sink, Buffer.from(key));
        writeDefault(sink, type.items, item);
      }
      return sink.zigzag(0);
    case 'record':
      for (const { name, type: part, attributes } of type.fields) {
        writeDefault(sink, part, isObject(value) && name in value ? value[name] : attributes.default);
      }
      return;
    case 'union': {
      // Old writers did not keep to the rule, so NULL and other values each take the first member that suits them.
      const index = Math.max(
        type.members.findIndex(({ kind }) => (kind === 'null') === (value === null)),
        0,
      );
      sink.zigzag(index);
      return writeDefault(sink, at(type.members, index), value);
    }
  }
}
