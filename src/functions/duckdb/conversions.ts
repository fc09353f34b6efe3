// Walks that rebuild a nested value around its converted parts.
import { at } from '../../core/lists.js';
import {
  containsType,
  sameType,
  type Field,
  type HiveType,
  type MapType,
  type StructType,
  type UnionType,
} from '../../core/data/types.js';
import { sql, type Operand, type Sql } from '../sql.js';
import { nullOf, storedFields, structValue } from './types.js';
import { eachOf, fieldPart, IS_PRESENT, leaf, level, lowerWalk, overElements, part, unchanged } from './walk.js';
import type { Part, Walk } from './walk.js';

export const rebuiltMap = (key: Walk, value: Walk): Walk =>
  level(
    [eachOf((map) => sql`map_keys(${map})`, key), eachOf((map) => sql`map_values(${map})`, value)],
    ([keys, values]) => sql`map(${keys}, ${values})`,
  );

/** A struct of the parts, or NULL for NULL. `open` is that of `level`. */
export const rebuiltStruct = (fields: readonly (readonly [name: string, part: Part])[], open = unchanged): Walk =>
  level(
    [IS_PRESENT, ...fields.map(([, source]) => source)],
    ([isPresent, ...values]) =>
      sql`CASE WHEN ${isPresent} THEN ${structValue(fields.map(([name], i) => [name, at(values, i)]))} END`,
    open,
  );

export interface ConversionRules {
  /** For two types that are not complex types of one kind. */
  readonly convert: (value: Operand, to: HiveType) => Sql;
  /** The field that the one with this name and position is made from, if any. By default, the one at its position. */
  readonly sourceOf?: (sources: readonly Field[], name: string, position: number) => Field | undefined;
}

const hasFields = (type: HiveType): type is StructType | UnionType => 'fields' in type || 'members' in type;

function conversion(from: HiveType, to: HiveType, rules: ConversionRules): Walk {
  if (sameType(from, to)) return unchanged;
  if (from.kind === 'array' && to.kind === 'array') return overElements(conversion(from.element, to.element, rules));
  if (from.kind === 'map' && to.kind === 'map')
    return rebuiltMap(conversion(from.key, to.key, rules), conversion(from.value, to.value, rules));
  if (!hasFields(from) || !hasFields(to) || from.kind !== to.kind)
    return leaf(from, (value) => rules.convert(value, to));
  const sources = storedFields(from);
  return rebuiltStruct(
    storedFields(to).map(({ name, type }, i) => {
      const source = rules.sourceOf ? rules.sourceOf(sources, name, i) : sources[i];
      return [name, source ? fieldPart(source, conversion(source.type, type, rules)) : part(() => nullOf(type))];
    }),
  );
}

/** Converts a value to another type of its shape, primitive by primitive. */
export const lowerConversion = (value: Operand, to: HiveType, rules: ConversionRules): Sql =>
  lowerWalk(value, conversion(value.type, to, rules));

/** Rebuilds a value with `map` applied to each primitive in it that is `wanted`. */
export function mapPrimitiveValues(
  value: Operand,
  wanted: (type: HiveType) => boolean,
  map: (primitive: Operand) => Sql,
  rebuildMap: (key: Walk, value: Walk, type: MapType) => Walk = rebuiltMap,
): Sql {
  const walk = (type: HiveType): Walk => {
    if (!containsType(type, wanted)) return unchanged;
    if (type.kind === 'array') return overElements(walk(type.element));
    if (type.kind === 'map') return rebuildMap(walk(type.key), walk(type.value), type);
    if (!hasFields(type)) return leaf(type, map);
    return rebuiltStruct(storedFields(type).map((field) => [field.name, fieldPart(field, walk(field.type))]));
  };
  return lowerWalk(value, walk(value.type));
}
