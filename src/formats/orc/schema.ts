// The tree of types in a file's footer. A column's id is its position in the tree, in pre-order.
import { at } from '../../core/lists.js';
import { MAX_TYPE_DEPTH } from '../../core/data/type-depth.js';
import * as types from '../../core/data/types.js';
import type { HiveType } from '../../core/data/types.js';
import { corrupt } from '../codec.js';
import { FIELD_ID_ATTRIBUTE, TYPE_KINDS } from './constants.js';
import type { FieldIds } from './options.js';
import { MessageWriter, type Message } from '../protobuf.js';

export interface OrcColumn {
  readonly id: number;
  readonly type: HiveType;
  readonly children: readonly OrcColumn[];
  readonly attributes: ReadonlyMap<string, string>;
}

// The root is the row.
const MAX_DEPTH = MAX_TYPE_DEPTH + 1;

/** Hive 0.11 gave a decimal no precision or scale. */
export const UNBOUNDED_DECIMAL = types.decimal(38, 18);

function typeOf(message: Message, children: readonly HiveType[]): HiveType {
  const code = message.number(1) ?? 0;
  const kind = TYPE_KINDS[code];
  const names = message.allBytes(3).map(String);
  const arity = { array: 1, map: 2, struct: names.length, uniontype: children.length || 1 };
  if (kind === undefined) throw new Error(`It has a column of type number ${code}, which is unknown`);
  if (children.length !== (Object.entries(arity).find(([name]) => name === kind)?.[1] ?? 0)) {
    throw corrupt(`a column of type ${kind} has ${children.length} children`);
  }
  switch (kind) {
    case 'array':
      return types.arrayOf(at(children, 0));
    case 'map':
      return types.mapOf(at(children, 0), at(children, 1));
    case 'struct':
      return types.structOf(children.map((type, i) => ({ name: at(names, i), type })));
    case 'uniontype':
      return { kind, members: children };
    case 'timestamp':
    case 'timestamptz':
      return { kind, precision: 'nanos' };
    case 'char':
    case 'varchar':
      return { kind, length: message.number(4) ?? 65535 };
    case 'decimal': {
      const [precision = 0, scale = 0] = [message.number(5), message.number(6)];
      if (precision > types.MAX_DECIMAL_PRECISION || (precision > 0 && scale > precision)) {
        throw corrupt(`a column has the type decimal(${precision},${scale})`);
      }
      return precision === 0 ? UNBOUNDED_DECIMAL : types.decimal(precision, scale);
    }
    default:
      return { kind };
  }
}

export function parseSchema(messages: readonly Message[]): OrcColumn {
  let nextId = 0;
  const parse = (id: number, depth: number): OrcColumn => {
    const message = messages[id];
    if (!message || id !== nextId++) throw corrupt('its types do not form a tree');
    if (depth > MAX_DEPTH) throw new Error(`Its types are nested more than ${MAX_TYPE_DEPTH} deep`);
    const children = message.numbers(2).map((child) => parse(child, depth + 1));
    const attributes = new Map(message.messages(7).map((pair) => [pair.text(1) ?? '', pair.text(2) ?? '']));
    const childTypes = children.map((child) => child.type);
    return { id, type: typeOf(message, childTypes), children, attributes };
  };
  return parse(0, 0);
}

/** The tree for writing rows of a struct type. */
export function buildSchema(row: types.StructType, fieldIds: readonly FieldIds[] = []): OrcColumn {
  let nextId = 0;
  const build = (type: HiveType, attributes: Record<string, string>, ids: readonly FieldIds[]): OrcColumn => {
    if (!TYPE_KINDS.some((kind) => kind === type.kind)) throw new Error(`ORC has no type ${types.typeName(type)}`);
    const id = nextId++;
    const children = types.childTypes(type).map((child, i) => {
      const own = type.kind === 'struct' ? ids.find(({ name }) => name === type.fields[i]?.name) : ids[i];
      return build(child, own ? { [FIELD_ID_ATTRIBUTE]: String(own.id), ...own.attributes } : {}, own?.children ?? []);
    });
    return { id, type, children, attributes: new Map(Object.entries(attributes)) };
  };
  return build(row, {}, fieldIds);
}

export const flatten = (column: OrcColumn): OrcColumn[] => [column, ...column.children.flatMap(flatten)];

export function typeMessage({ type, children, attributes }: OrcColumn): MessageWriter {
  const code = TYPE_KINDS.findIndex((kind) => kind === type.kind);
  const childIds = children.map((child) => child.id);
  const message = new MessageWriter().number(1, code).packed(2, childIds);
  if (type.kind === 'struct') for (const { name } of type.fields) message.bytes(3, name);
  if ('length' in type) message.number(4, type.length);
  if (type.kind === 'decimal') message.number(5, type.precision).number(6, type.scale);
  for (const [key, value] of attributes) message.bytes(7, new MessageWriter().bytes(1, key).bytes(2, value));
  return message;
}
