import { invalid, semanticError } from '../../../core/errors.js';
import * as types from '../../../core/data/types.js';
import { INT, type HiveType } from '../../../core/data/types.js';
import { isImplicitlyConvertible } from '../../coercion.js';
import { scalarFunction, type Arguments, type CallSite } from '../../definition.js';
import type { Expr } from '../../../spi/expr.js';
import { anyArray, anyMap, oneOf } from '../../parameters.js';
import * as spark from '../../spark/index.js';
import { mapList, sql, unlessNull, type Operand, type Sql } from '../../sql.js';
import { elementType, keyType, valueType } from './lists.js';
import { boxKeys, isBoxed, unboxed, unboxedType } from './null-keys.js';

/** A subscript that is too long for the keys must not match once it is cut short. */
const uncut = (key: HiveType): HiveType =>
  key.kind === 'varchar' ? types.STRING : key.kind === 'char' ? { ...key, length: 255 } : key;

function subscriptTypes([{ type }, subscript]: Arguments<Expr>, { position }: CallSite): HiveType[] {
  if (type.kind === 'array') {
    if (types.isInteger(subscript.type) || subscript.type.kind === 'void') return [type, types.BIGINT];
    throw invalid('Not proper type for index of ARRAY. Currently, only integer type is supported', position);
  }
  if (type.kind !== 'map') {
    throw semanticError(10033, `[] not valid on non-collection types: ${types.typeName(type)}`, position);
  }
  if (isImplicitlyConvertible(subscript.type, type.key)) return [type, uncut(type.key)];
  throw semanticError(10032, 'MAP key type does not match index expression type', position);
}

/** As in Hive, a NULL subscript finds nothing, not even a NULL key. */
const unlessBoxedNull = (key: Operand, found: Sql) =>
  isBoxed(key.type) ? unlessNull(unboxed(key, key.type), found) : found;

function keysOf(map: Operand, each: typeof mapList): Sql {
  const [keys, type] = [sql`map_keys(${map})`, keyType(map)];
  return isBoxed(type) ? each(keys, type, (key) => unboxed(key, type)) : keys;
}

export const access = [
  scalarFunction({
    names: ['index'],
    usage: 'collection, key',
    description: '`a[i]`, counting from 0, or `m[key]`; NULL when there is no such element.',
    takes: { min: 2, max: 2, convert: subscriptTypes },
    rewrite: boxKeys,
    returns: ([collection]) => (collection.type.kind === 'map' ? valueType(collection) : elementType(collection)),
    duckdb([collection, key]) {
      if (collection.type.kind === 'map') return unlessBoxedNull(key, sql`map_extract_value(${collection}, ${key})`);
      // The engine counts from 1, and from the end when the position is negative.
      return sql`list_extract(${collection}, least(greatest(${key}, -1), 2147483647) + 1)`;
    },
    spark: ([collection, key]) =>
      unlessBoxedNull(key, sql`${collection}[${collection.type.kind === 'map' ? key : spark.tryCast(key, INT)}]`),
  }),
  scalarFunction({
    names: ['size'],
    usage: 'collection',
    description: 'The number of elements of an array or a map; -1 for NULL.',
    takes: [oneOf(anyArray, anyMap)],
    rewrite: boxKeys,
    returns: INT,
    duckdb: ([items]) =>
      sql`CAST(coalesce(${items.type.kind === 'map' ? sql`cardinality` : sql`len`}(${items}), -1) AS INTEGER)`,
    spark: ([items]) => sql`coalesce(size(${items}), -1)`,
  }),
  scalarFunction({
    names: ['map_keys'],
    usage: 'map',
    description: 'The keys of a map, as an array; empty for NULL.',
    takes: [anyMap],
    rewrite: boxKeys,
    returns: ([map]) => types.arrayOf(unboxedType(keyType(map))),
    duckdb: ([map]) => sql`coalesce(${keysOf(map, mapList)}, [])`,
    spark: ([map]) => sql`coalesce(${keysOf(map, spark.mapList)}, array())`,
  }),
  scalarFunction({
    names: ['map_values'],
    usage: 'map',
    description: 'The values of a map, as an array; empty for NULL.',
    takes: [anyMap],
    rewrite: boxKeys,
    returns: ([map]) => types.arrayOf(valueType(map)),
    duckdb: ([map]) => sql`coalesce(map_values(${map}), [])`,
    spark: ([map]) => sql`coalesce(map_values(${map}), array())`,
  }),
];
