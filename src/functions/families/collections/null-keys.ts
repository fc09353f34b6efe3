// Hive's maps may have a NULL key, and neither engine's may. Where a call of `map` goes straight into a function that
// takes it apart, each key travels in a struct, which is never NULL.
import { mapOf, structOf, type HiveType } from '../../../core/data/types.js';
import { at } from '../../../core/lists.js';
import { call, type Expr } from '../../../spi/expr.js';
import { sql, type Sql } from '../../sql.js';

const FIELD = 'boxed_key';

const boxOf = (type: HiveType) => structOf([{ name: FIELD, type }]);

const contentOf = (type: HiveType) =>
  type.kind === 'struct' && type.fields[0]?.name === FIELD ? type.fields[0].type : undefined;

export const isBoxed = (key: HiveType): boolean => contentOf(key) !== undefined;

export const unboxedType = (key: HiveType): HiveType => contentOf(key) ?? key;

/** For either engine. */
export const unboxed = (key: Sql, type: HiveType): Sql => (isBoxed(type) ? sql`(${key}).boxed_key` : key);

const boxed = (key: Expr) => call('struct', [key], boxOf(key.type));

export const mayBeNull = (key: Expr) => key.kind !== 'literal' || key.value === null;

/** The arguments of a function of a map. Any after the map are keys to look up. */
export function boxKeys(args: readonly Expr[]): readonly Expr[] {
  const [map, ...wanted] = [at(args, 0), ...args.slice(1)];
  if (map.kind !== 'call' || map.name !== 'map' || map.type.kind !== 'map') return args;
  if (!map.args.some((each, i) => i % 2 === 0 && mayBeNull(each))) return args;
  const pairs = map.args.map((each, i) => (i % 2 === 0 ? boxed(each) : each));
  return [call('map', pairs, mapOf(boxOf(map.type.key), map.type.value)), ...wanted.map(boxed)];
}
