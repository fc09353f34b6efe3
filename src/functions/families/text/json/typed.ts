// Checks a document against a Hive type, as Hive's HiveJsonReader does, and rewrites it for the engine to cast.
import { parseDate } from '../../../../core/data/datetime.js';
import { isPrimitive, typeName, type HiveType, type StructType } from '../../../../core/data/types.js';
import { at } from '../../../../core/lists.js';
import { DAY, LOCAL } from '../../../spellings.js';
import { JsonInteger, jsonText, type Json } from './tree.js';

class JsonShapeError extends Error {}

/** Jackson's conversion of any plain value to a number: text that is no number counts as 0. */
function numberOf(value: Json): number {
  const number = Number(value instanceof JsonInteger ? value.digits : value);
  return Number.isNaN(number) && value !== 'NaN' ? 0 : number;
}

function wholeOf(value: Json, bits: 32 | 64): bigint {
  // Only the last 64 digits have a part in the low 64 bits.
  if (value instanceof JsonInteger) return BigInt(value.digits.replace(/^(-?)\d*(\d{64})$/, '$1$2'));
  const limit = 1n << BigInt(bits - 1);
  if (typeof value === 'string' && /^[+-]?\d{1,19}$/.test(value)) {
    return BigInt.asIntN(bits, BigInt(value)) === BigInt(value) ? BigInt(value) : 0n;
  }
  const number = Math.trunc(numberOf(value)) || 0;
  return number >= limit ? limit - 1n : number < -limit ? -limit : BigInt(number);
}

const STARTS_WITH_DAY = new RegExp(String.raw`^\s*(${DAY})(?!\d)`);
const IS_TIMESTAMP = new RegExp(String.raw`^\s*(?:${LOCAL})\s*$`);

/** Hive refuses a bad date here, where a cast would give NULL. */
function checkedDate(spelled: string): string {
  const day = STARTS_WITH_DAY.exec(spelled)?.[1]?.replace(/^\d+/, (year) => year.padStart(4, '0'));
  if (parseDate(day ?? '') !== undefined) return spelled;
  throw new JsonShapeError(`'${spelled.slice(0, 100)}' cannot be read as date`);
}

/** Text that the engine casts to the value. */
function leafText(value: Json, type: HiveType): string | null {
  const fitsInt = value instanceof JsonInteger && value.digits.length < 10;
  if (fitsInt && (type.kind === 'int' || type.kind === 'bigint')) return value.digits;
  switch (type.kind) {
    case 'tinyint':
      return String(BigInt.asIntN(8, wholeOf(value, 32)));
    case 'smallint':
      return String(BigInt.asIntN(16, wholeOf(value, 32)));
    case 'int':
      return String(BigInt.asIntN(32, wholeOf(value, 32)));
    case 'bigint':
      return String(BigInt.asIntN(64, wholeOf(value, 64)));
    case 'float':
    case 'double':
      return jsonText(numberOf(value));
    case 'boolean':
      return String(value instanceof JsonInteger ? value.digits !== '0' : jsonText(value)?.trim() === 'true');
    case 'binary':
      return Buffer.from(jsonText(value) ?? '', 'base64')
        .toString('hex')
        .replace(/../g, '\\x$&');
    case 'date':
      return checkedDate(jsonText(value) ?? '');
    case 'timestamp':
      return IS_TIMESTAMP.exec(jsonText(value) ?? '')?.[0] ?? null;
    default:
      return jsonText(value);
  }
}

function objectOf(members: ReadonlyMap<string, string>): string {
  let json = '';
  for (const [key, item] of members) json += `${json && ','}${JSON.stringify(key)}:${item}`;
  return `{${json}}`;
}

interface Layout {
  /** By a field's name in lower case. */
  readonly positions: ReadonlyMap<string, number>;
  readonly labels: readonly string[];
}

const layouts = new WeakMap<StructType, Layout>();

function layoutOf(type: StructType): Layout {
  const layout = layouts.get(type) ?? {
    positions: new Map(type.fields.map(({ name }, i) => [name.toLowerCase(), i])),
    labels: type.fields.map(({ name }) => `${JSON.stringify(name)}:`),
  };
  layouts.set(type, layout);
  return layout;
}

/**
 * JSON in which each primitive is a string and each struct has all its fields.
 * @throws JsonShapeError
 */
export function conformJson(value: Json, type: HiveType): string {
  if (value === null) return 'null';
  if (type.kind === 'array' && Array.isArray(value)) {
    return `[${value.map((item) => conformJson(item, type.element)).join(',')}]`;
  }
  if (type.kind === 'map' && value instanceof Map) {
    return objectOf(
      new Map([...value].map(([key, item]) => [leafText(key, type.key) ?? '', conformJson(item, type.value)])),
    );
  }
  if (type.kind === 'struct' && value instanceof Map) {
    const { positions, labels } = layoutOf(type);
    const items = new Array<string>(labels.length).fill('null');
    for (const [key, item] of value) {
      const position = positions.get(key) ?? positions.get(key.toLowerCase());
      if (position === undefined) throw new JsonShapeError(`the field ${key} is not in the type`);
      items[position] = conformJson(item, at(type.fields, position).type);
    }
    return `{${items.map((item, i) => at(labels, i) + item).join(',')}}`;
  }
  const isPlain = !Array.isArray(value) && !(value instanceof Map);
  if (isPlain && isPrimitive(type)) return JSON.stringify(leafText(value, type));
  const found = isPlain ? 'a plain value' : Array.isArray(value) ? 'an array' : 'an object';
  throw new JsonShapeError(`${found} cannot be read as ${typeName(type)}`);
}
