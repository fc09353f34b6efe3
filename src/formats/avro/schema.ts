// Avro schemas, with names resolved. avsc's own model drops the attributes that Hive and Iceberg add.
import { messageOf } from '../../core/errors.js';

export type Attributes = Readonly<Record<string, unknown>>;

export interface AvroField {
  readonly name: string;
  readonly type: AvroType;
  /** Such as `default`, `doc`, `aliases` and `field-id`. */
  readonly attributes: Attributes;
}

const PRIMITIVES = ['null', 'boolean', 'int', 'long', 'float', 'double', 'bytes', 'string'] as const;

export type AvroRecord = { readonly kind: 'record'; readonly fields: readonly AvroField[] };

export type AvroType = { readonly attributes: Attributes } & (
  | { readonly kind: (typeof PRIMITIVES)[number] }
  | { readonly kind: 'fixed'; readonly size: number }
  | { readonly kind: 'enum'; readonly symbols: readonly string[] }
  | { readonly kind: 'array' | 'map'; readonly items: AvroType }
  | { readonly kind: 'union'; readonly members: readonly AvroType[] }
  | AvroRecord
);

/** Named types can be used again, so a short schema could stand for an enormous one. */
const MAX_TYPES = 1_000_000;

export const isObject = (value: unknown): value is Attributes => typeof value === 'object' && value !== null;

function listIn(attributes: Attributes, key: string): unknown[] {
  const list = attributes[key];
  if (!Array.isArray(list)) throw new Error(`'${key}' is not a list`);
  return list;
}

function nameIn({ name }: Attributes): string {
  if (typeof name !== 'string') throw new Error('a name is missing');
  return name;
}

function resolve(root: unknown): AvroType {
  const named = new Map<string, { type: AvroType; size: number } | 'unfinished'>();
  let count = 0;
  const qualified = (name: string, space: string) => (name.includes('.') || !space ? name : `${space}.${name}`);

  function define(attributes: Attributes, space: string, build: (inner: string) => AvroType): AvroType {
    const name = qualified(nameIn(attributes), typeof attributes.namespace === 'string' ? attributes.namespace : space);
    const before = count;
    named.set(name, 'unfinished');
    const type = build(name.slice(0, Math.max(name.lastIndexOf('.'), 0)));
    named.set(name, { type, size: count - before });
    return type;
  }

  function parse(json: unknown, space: string): AvroType {
    if (++count > MAX_TYPES) throw new Error('it is too large');
    if (Array.isArray(json))
      return { kind: 'union', members: json.map((member) => parse(member, space)), attributes: {} };
    const attributes = isObject(json) ? json : { type: json };
    const { type: name, size } = attributes;
    if (isObject(name)) return parse(name, space);
    if (typeof name !== 'string') throw new Error('a type is missing');
    const primitive = PRIMITIVES.find((kind) => kind === name);
    if (primitive) return { kind: primitive, attributes };
    switch (name) {
      case 'array':
      case 'map':
        return { kind: name, items: parse(attributes[name === 'map' ? 'values' : 'items'], space), attributes };
      case 'fixed':
        if (typeof size !== 'number' || !Number.isInteger(size) || size < 0)
          throw new Error('a fixed type has no size');
        return define(attributes, space, () => ({ kind: name, size, attributes }));
      case 'enum':
        return define(attributes, space, () => ({
          kind: name,
          symbols: listIn(attributes, 'symbols').map(String),
          attributes,
        }));
      case 'record':
      case 'error':
        return define(attributes, space, (inner) => {
          const fields = listIn(attributes, 'fields').map((field) => (isObject(field) ? field : {}));
          const parsed = fields.map((field) => ({
            name: nameIn(field),
            type: parse(field.type, inner),
            attributes: field,
          }));
          return { kind: 'record', fields: parsed, attributes };
        });
    }
    const known = named.get(qualified(name, space)) ?? named.get(name);
    if (known === 'unfinished') throw new Error(`Recursive schemas are not supported. Recursive schema was ${name}`);
    if (!known) throw new Error(`there is no type named ${name}`);
    count += known.size;
    return known.type;
  }
  return parse(root, '');
}

export function parseSchema(text: string): AvroType {
  try {
    // Java's parser allows comments.
    return resolve(JSON.parse(text.replace(/("(?:[^"\\]|\\.)*")|\/\*[^]*?\*\/|\/\/.*/g, '$1')));
  } catch (error) {
    throw new Error(`The Avro schema is not valid: ${messageOf(error)}`, { cause: error });
  }
}

/** The types that a value may have, other than null. */
export const branchesOf = (type: AvroType): readonly AvroType[] =>
  (type.kind === 'union' ? type.members : [type]).filter(({ kind }) => kind !== 'null');

export const logicalTypeOf = ({ attributes: { logicalType } }: AvroType): string =>
  typeof logicalType === 'string' ? logicalType.toLowerCase() : '';

/** The ticks in a second, for a logical type that is a timestamp. */
export const ticksPerSecond = (type: AvroType): number | undefined =>
  ({ millis: 1e3, micros: 1e6, nanos: 1e9 })[/^(?:local-)?timestamp-(\w+)$/.exec(logicalTypeOf(type))?.[1] ?? ''];
