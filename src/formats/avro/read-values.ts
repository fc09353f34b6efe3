// Resolves a file's schema against the wanted columns, into functions that decode a record.
import { at } from '../../core/lists.js';
import { childTypes, isPrimitive, isText, sameType, STRING, typeName, withChildTypes } from '../../core/data/types.js';
import type { Field, HiveType, UnionType } from '../../core/data/types.js';
import { ByteSink } from '../byte-sink.js';
import { corrupt } from '../codec.js';
import { ColumnBuilder } from '../rows/builder.js';
import { Cursor } from '../rows/cursor.js';
import { MAX_ITEMS } from './blocks.js';
import { avroName, hiveTypeOf, type AvroFieldIds } from './hive-types.js';
import { primitiveReader, type Clock, type ValueReader } from './read-primitives.js';
import { branchesOf, type AvroField, type AvroType } from './schema.js';
import { writeDefault } from './write-values.js';

/** What is known of a wanted value besides its type. */
interface Hints {
  readonly ids?: AvroFieldIds | undefined;
  /** Its type in the table's own Avro schema, which has the aliases and defaults of its fields. */
  readonly declared?: AvroType | undefined;
}

const FIXED_SIZES: Partial<Record<AvroType['kind'], number>> = { null: 0, boolean: 1, float: 4, double: 8 };

function memberAt<T>(cursor: Cursor, members: readonly T[]): T {
  const member = members[cursor.zigzag()];
  if (member === undefined) throw corrupt('a union has no such member');
  return member;
}

/** Items come in blocks, up to an empty one. A negative count is followed by the block's size. */
function forEachItem(cursor: Cursor, read: () => void): number {
  let total = 0;
  for (let count = cursor.zigzag(); count !== 0; count = cursor.zigzag()) {
    if (count < 0) cursor.zigzag();
    if ((total += Math.abs(count)) > MAX_ITEMS) throw corrupt(`a collection claims ${total} items`);
    for (let left = Math.abs(count); left > 0; left--) read();
  }
  return total;
}

function skipperOf(type: AvroType): (cursor: Cursor) => unknown {
  const size = type.kind === 'fixed' ? type.size : FIXED_SIZES[type.kind];
  if (size !== undefined) return (cursor) => cursor.skip(size);
  switch (type.kind) {
    case 'string':
    case 'bytes':
      return (cursor) => cursor.skip(cursor.zigzag());
    case 'array':
    case 'map': {
      const skip = skipperOf(type.items);
      return (cursor) =>
        forEachItem(cursor, () => {
          if (type.kind === 'map') cursor.skip(cursor.zigzag());
          skip(cursor);
        });
    }
    case 'record': {
      const fields = type.fields.map((field) => skipperOf(field.type));
      return (cursor) => fields.forEach((skip) => skip(cursor));
    }
    case 'union': {
      const members = type.members.map(skipperOf);
      return (cursor) => memberAt(cursor, members)(cursor);
    }
    default:
      return (cursor) => cursor.zigzag();
  }
}

/** Stands in for the column of a field that is skipped. */
const UNWANTED = new ColumnBuilder(STRING);

const readNull = (_: Cursor, column: ColumnBuilder) => column.null();

const fieldsOf = (type: AvroType | undefined) =>
  (type ? branchesOf(type) : []).flatMap((branch) => (branch.kind === 'record' ? branch.fields : []));

const findNamed = (fields: readonly AvroField[], names: readonly string[]) =>
  names
    .flatMap((name) => [name.toLowerCase(), avroName(name).toLowerCase()])
    .flatMap((name) => fields.find((field) => field.name.toLowerCase() === name) ?? [])[0];

export class Resolver {
  constructor(private readonly clock: Clock) {}

  /** Fields are matched by id where both sides have them, or else by name or alias in any letter case. */
  record(stored: readonly AvroField[], wanted: readonly Field[], ids?: readonly AvroFieldIds[], declared?: AvroType) {
    const byId = ids && stored.some(({ attributes }) => 'field-id' in attributes);
    const matches = wanted.map(({ name, type }, i) => {
      const own = findNamed(fieldsOf(declared), [name]);
      const aliases = Array.isArray(own?.attributes.aliases) ? own.attributes.aliases.map(String) : [];
      const source = byId
        ? stored.find(({ attributes }) => attributes['field-id'] === ids[i]?.id)
        : findNamed(stored, ids?.[i]?.names ?? [name, ...aliases]);
      const hints = { ids: ids?.[i], declared: own?.type };
      return { source, reader: source ? this.value(source.type, type, name, hints) : this.missing(own, type) };
    });
    const places = stored.map((field) => matches.findIndex(({ source }) => source === field));
    const stepOf = (place: number) => ({ place, read: at(matches, place).reader.read });
    const steps = [
      ...places.map((place, i) =>
        place < 0 ? { place: wanted.length, read: skipperOf(at(stored, i).type) } : stepOf(place),
      ),
      ...matches.flatMap(({ source }, i) => (source ? [] : stepOf(i))),
    ];
    if (matches.some(({ source }, i) => source && !places.includes(i)))
      throw new Error('Two columns name the same field of it');
    return {
      types: matches.map(({ reader }) => reader.type),
      read: (cursor: Cursor, columns: readonly ColumnBuilder[]) => {
        for (const { place, read } of steps) read(cursor, columns[place] ?? UNWANTED);
      },
    };
  }

  private missing(declared: AvroField | undefined, wanted: HiveType): ValueReader {
    if ((declared?.attributes.default ?? null) === null || !declared) return { type: wanted, read: readNull };
    const sink = new ByteSink();
    writeDefault(sink, declared.type, declared.attributes.default);
    const { type, read } = this.value(declared.type, wanted, declared.name, {});
    const bytes = sink.contents();
    return { type, read: (_, column) => read(new Cursor(bytes), column) };
  }

  private value(stored: AvroType, wanted: HiveType, name: string, hints: Hints): ValueReader {
    const branches = branchesOf(stored);
    const readers =
      wanted.kind === 'uniontype'
        ? this.members(branches, wanted, name)
        : branches.map((branch) => this.present(branch, wanted, name, hints));
    const { type = wanted, read = readNull } = readers[0] ?? {};
    if (readers.some((other) => !sameType(other.type, type))) throw this.mismatch(stored, wanted, name);
    if (stored.kind !== 'union') return { type, read };
    const members = stored.members.map((member) => readers[branches.indexOf(member)]?.read ?? readNull);
    return { type, read: (cursor, column) => memberAt(cursor, members)(cursor, column) };
  }

  /** A reader for each branch, which tags its value with the member of the same type. */
  private members(branches: readonly AvroType[], wanted: UnionType, name: string): ValueReader[] {
    const likeness = (type: HiveType) => (isText(type) ? 'string' : type.kind);
    const choices = branches.map((branch, i) => {
      const natural = hiveTypeOf(branch);
      const suits = (member: HiveType | undefined) => member !== undefined && likeness(member) === likeness(natural);
      const tag = suits(wanted.members[i]) ? i : wanted.members.findIndex(suits);
      const reader = tag < 0 ? undefined : this.present(branch, at(wanted.members, tag), name, {});
      if (!reader || !sameType(reader.type, at(wanted.members, tag))) throw this.mismatch(branch, wanted, name);
      return { tag, read: reader.read };
    });
    return choices.map(({ tag, read }) => ({
      type: wanted,
      read(cursor, column) {
        column.struct();
        column.children.forEach((child, i) =>
          i === 0 ? child.int32(tag) : i === tag + 1 ? read(cursor, child) : child.null(),
        );
      },
    }));
  }

  private present(stored: AvroType, wanted: HiveType, name: string, { ids, declared }: Hints): ValueReader {
    if (stored.kind === 'record' && wanted.kind === 'struct') {
      const { types, read } = this.record(stored.fields, wanted.fields, ids?.children, declared);
      return {
        type: withChildTypes(wanted, types),
        read(cursor, column) {
          column.struct();
          read(cursor, column.children);
        },
      };
    }
    if ('items' in stored && (wanted.kind === 'array' || wanted.kind === 'map')) {
      const inner = declared && branchesOf(declared).flatMap((branch) => ('items' in branch ? branch.items : []))[0];
      const { types, read } = this.item(stored, wanted, name, { ids, declared: inner });
      return {
        type: withChildTypes(wanted, types),
        read: (cursor, column) => column.int32(forEachItem(cursor, () => read(cursor, column.children))),
      };
    }
    if (!isPrimitive(wanted) || !isPrimitive(hiveTypeOf(stored))) throw this.mismatch(stored, wanted, name);
    return primitiveReader(stored, wanted, this.clock);
  }

  private item(stored: AvroType & { kind: 'array' | 'map' }, wanted: HiveType, name: string, { ids, declared }: Hints) {
    const parts = childTypes(wanted);
    if (stored.kind !== wanted.kind) {
      // Iceberg's form of a map whose keys are not text.
      if (stored.items.kind !== 'record' || wanted.kind !== 'map') throw this.mismatch(stored, wanted, name);
      const entry = ['key', 'value'].map((part, i) => ({ name: part, type: at(parts, i) }));
      return this.record(stored.items.fields, entry, ids?.children);
    }
    const last = parts.length - 1;
    const item = this.value(stored.items, at(parts, last), name, { ids: ids?.children[last], declared });
    return {
      types: last > 0 ? [STRING, item.type] : [item.type],
      read: (cursor: Cursor, columns: readonly ColumnBuilder[]) => {
        if (last > 0) at(columns, 0).bytes(cursor.bytes, cursor.skip(cursor.zigzag()), cursor.position);
        item.read(cursor, at(columns, last));
      },
    };
  }

  private mismatch(stored: AvroType, wanted: HiveType, name: string): Error {
    return new Error(
      `Its field ${name} holds ${typeName(hiveTypeOf(stored))}, and the table expects ${typeName(wanted)}`,
    );
  }
}
