// A Parquet schema as Hive's types. The numbers are those of parquet.thrift.
import { MAX_TYPE_DEPTH } from '../../core/data/type-depth.js';
import * as types from '../../core/data/types.js';
import type { Field, HiveType } from '../../core/data/types.js';
import { corrupt } from '../codec.js';
import type { InputFile } from '../files.js';
import { footerBytes } from './footer.js';
import { Converted, ELEMENT, FILE, LOGICAL, Repetition } from './ids.js';
import { Struct } from './thrift-struct.js';

// The root is the row, and a list or a map takes two nodes.
const MAX_DEPTH = 2 * MAX_TYPE_DEPTH + 1;

const { BIGINT, BINARY, INT, SMALLINT, STRING, TIMESTAMP } = types;
const PHYSICAL = [types.BOOLEAN, INT, BIGINT, TIMESTAMP, types.FLOAT, types.DOUBLE, BINARY, BINARY];
/** An unsigned integer takes the next wider type. */
const BY_CONVERTED: Readonly<Record<number, HiveType>> = {
  ...{ 0: STRING, 4: STRING, 19: STRING, 6: types.DATE, 9: TIMESTAMP, 10: TIMESTAMP },
  ...{ 11: SMALLINT, 12: INT, 13: BIGINT, 14: types.decimal(20, 0), 15: types.TINYINT, 16: SMALLINT },
};

export interface SchemaNode {
  readonly name: string;
  readonly element: Struct;
  readonly children: readonly SchemaNode[];
}

export function treeOf(elements: Iterator<Struct, undefined>, depth = 0): SchemaNode {
  const element = elements.next().value;
  if (!element || depth > MAX_DEPTH) throw corrupt('its schema is no tree');
  const children: SchemaNode[] = [];
  while (children.length < (element.number(ELEMENT.children) ?? 0)) children.push(treeOf(elements, depth + 1));
  return { name: element.bytes(ELEMENT.name)?.toString() ?? '', element, children };
}

function primitiveOf(element: Struct): HiveType {
  const converted = element.number(ELEMENT.converted) ?? -1;
  if (converted === Converted.decimal)
    return types.decimal(element.number(ELEMENT.precision) ?? 0, element.number(ELEMENT.scale) ?? 0);
  if (element.struct(ELEMENT.logical)?.has(LOGICAL.timestamp)) return TIMESTAMP;
  const type = BY_CONVERTED[converted] ?? PHYSICAL[element.number(ELEMENT.type) ?? -1];
  if (!type) throw corrupt('a column has no type');
  return type;
}

/** Whether a list has the form of old writers, in which the repeated node is itself the element. */
export function repeatsElement({ name, children: [inner] }: SchemaNode): boolean {
  return inner?.children.length !== 1 || inner.name === 'array' || inner.name === `${name}_tuple`;
}

/** Whether the node repeats aside. */
function typeOf(node: SchemaNode): HiveType {
  const { element, children } = node;
  const [inner] = children;
  if (!inner) return primitiveOf(element);
  const converted = element.number(ELEMENT.converted);
  const [first, second] = inner.children;
  if ((converted === Converted.map || converted === Converted.mapEntries) && first && second)
    return types.mapOf(typeOf(first), fieldOf(second).type);
  if (converted !== Converted.list) return types.structOf(children.map(fieldOf));
  return types.arrayOf(first && !repeatsElement(node) ? fieldOf(first).type : typeOf(inner));
}

function fieldOf(node: SchemaNode): Field {
  const isRepeated = node.element.number(ELEMENT.repetition) === Repetition.repeated;
  return types.spelledField(node.name, isRepeated ? types.arrayOf(typeOf(node)) : typeOf(node));
}

export function footerOf(file: InputFile): Struct {
  const bytes = footerBytes(file.read(Math.max(file.size - 8, 0), Math.min(file.size, 8)));
  if (bytes === undefined) throw new Error('It is not a Parquet file');
  return Struct.decode(file.read(file.size - bytes, bytes));
}

export const parquetColumns = (file: InputFile): Field[] =>
  treeOf(footerOf(file).structs(FILE.schema).values()).children.map(fieldOf);
