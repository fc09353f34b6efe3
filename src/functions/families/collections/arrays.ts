import * as types from '../../../core/data/types.js';
import { BOOLEAN, INT, STRING } from '../../../core/data/types.js';
import type { Expr } from '../../../spi/expr.js';
import { commonType } from '../../coercion.js';
import { scalarFunction, type CallSite } from '../../definition.js';
import { unpaddedText } from '../../duckdb/to-text.js';
import { accept, anyArray, asString, castTo, matching, signature, type Signature } from '../../parameters.js';
import * as spark from '../../spark/index.js';
import { mapList, raise, sql, text, unlessNull, type Sql } from '../../sql.js';
import { distinctAmong, elementType, filter, firstOfEach, withoutNulls } from './lists.js';

/** Hive wants equal types. Numbers of different sizes are let through, but a number is not compared with text. */
function sharedType(array: Expr, other: types.HiveType, argument: Expr, site: CallSite): types.HiveType {
  const own = elementType({ type: accept(anyArray, array, site) });
  const isMixed = types.isText(own) !== types.isText(other) && own.kind !== 'void' && other.kind !== 'void';
  const type = isMixed ? undefined : commonType(own, other);
  return type ?? site.fail(`"${types.typeName(own)}" expected, but "${types.typeName(other)}" is found`, argument);
}

const arrayAndElement: Signature = {
  min: 2,
  max: 2,
  convert([array, value], site) {
    const type = sharedType(array, value.type, value, site);
    return [types.arrayOf(type), type];
  },
};

const twoArrays: Signature = {
  min: 2,
  max: 2,
  convert([first, second], site) {
    const type = types.arrayOf(sharedType(first, elementType({ type: accept(anyArray, second, site) }), second, site));
    return [type, type];
  },
};

const arrayOfPrimitives = matching(
  'an array of a primitive type',
  (type) => type.kind === 'array' && types.isPrimitive(type.element),
  types.arrayOf(types.VOID),
);

const wholeNumber = castTo(types.BIGINT, 'an integer', types.isInteger);

const NEGATIVE_SLICE = 'array_slice takes no negative start or length';

const sameAsFirst = ([first]: readonly [Expr, ...Expr[]]) => first.type;

const setOperation = (name: string, description: string, combine: (a: Sql, b: Sql) => Sql) =>
  scalarFunction({
    names: [name],
    usage: 'a, b',
    description,
    takes: twoArrays,
    returns: sameAsFirst,
    duckdb: ([a, b]) => sql`CASE WHEN ${a} IS NOT NULL AND ${b} IS NOT NULL THEN ${combine(a, b)} END`,
    spark: spark.same(name),
  });

const extreme = (end: 'min' | 'max', description: string) =>
  scalarFunction({
    names: [`array_${end}`],
    usage: 'array',
    description,
    takes: [arrayOfPrimitives],
    returns: ([array]) => elementType(array),
    duckdb: ([array]) => sql`list_aggregate(${array}, ${text(end)})`,
    spark: spark.same(`array_${end}`),
  });

export const arrays = [
  scalarFunction({
    names: ['array_contains'],
    usage: 'array, value',
    description: 'Whether an element equals `value`; false when either is NULL.',
    takes: arrayAndElement,
    returns: BOOLEAN,
    duckdb: ([array, value]) => sql`coalesce(list_contains(${array}, ${value}), false)`,
    spark: ([array, value]) => sql`coalesce(array_contains(${array}, ${value}), false)`,
  }),
  scalarFunction({
    names: ['array_position'],
    usage: 'array, value',
    description: 'The position, from 1, of the first element that equals `value`; 0 when there is none.',
    takes: arrayAndElement,
    returns: INT,
    duckdb: ([array, value]) =>
      sql`CASE WHEN ${array} IS NOT NULL AND ${value} IS NOT NULL THEN coalesce(list_position(${array}, ${value}), 0) END`,
    spark: ([array, value]) => sql`CAST(array_position(${array}, ${value}) AS INT)`,
  }),
  scalarFunction({
    names: ['array_remove'],
    usage: 'array, value',
    description: 'The array without the elements that equal `value`.',
    takes: arrayAndElement,
    returns: sameAsFirst,
    duckdb: ([array, value]) => sql`CASE WHEN ${value} IS NOT NULL OR len(${array}) = 0
      THEN ${filter(array, (element) => sql`${element} IS DISTINCT FROM ${value}`)} END`,
    spark: ([array, value]) =>
      sql`CASE WHEN size(${array}) = 0 THEN ${array} ELSE array_remove(${array}, ${value}) END`,
  }),
  scalarFunction({
    names: ['array_append'],
    usage: 'array, value',
    description: 'The array with `value` at its end. As in Hive, an empty array stays empty.',
    takes: arrayAndElement,
    returns: sameAsFirst,
    duckdb: ([array, value]) => sql`CASE WHEN len(${array}) > 0 THEN list_append(${array}, ${value}) ELSE ${array} END`,
    spark: ([array, value]) =>
      sql`CASE WHEN size(${array}) > 0 THEN concat(${array}, array(${value})) ELSE ${array} END`,
  }),
  scalarFunction({
    names: ['array_compact'],
    usage: 'array',
    description: 'The array without its NULL elements.',
    takes: [anyArray],
    returns: sameAsFirst,
    duckdb: ([array]) => withoutNulls(array),
    spark: spark.same('array_compact'),
  }),
  scalarFunction({
    names: ['array_distinct'],
    usage: 'array',
    description: 'The array without repeated elements.',
    takes: [anyArray],
    returns: sameAsFirst,
    duckdb: ([array]) => firstOfEach(array),
    spark: spark.same('array_distinct'),
  }),
  scalarFunction({
    names: ['array_slice'],
    usage: 'array, start, length',
    description: '`length` elements from position `start`, counting from 0; empty when the array has too few.',
    takes: [anyArray, wholeNumber, wholeNumber],
    returns: sameAsFirst,
    duckdb: ([array, start, length]) =>
      unlessNull(
        array,
        sql`CASE WHEN len(${array}) = 0 OR CAST(${start} AS HUGEINT) + ${length} > len(${array}) THEN ${array}[1:0]
          WHEN ${start} < 0 OR ${length} < 0 THEN ${raise(text(NEGATIVE_SLICE))}
          ELSE list_slice(${array}, ${start} + 1, ${start} + ${length}) END`,
      ),
    spark: ([array, start, length]) =>
      unlessNull(
        array,
        sql`CASE WHEN size(${array}) = 0 OR CAST(${start} AS DOUBLE) + ${length} > size(${array}) THEN slice(${array}, 1, 0)
          WHEN ${start} < 0 OR ${length} < 0 THEN ${spark.raise(spark.text(NEGATIVE_SLICE))}
          ELSE slice(${array}, CAST(${start} AS INT) + 1, CAST(${length} AS INT)) END`,
      ),
  }),
  scalarFunction({
    names: ['array_join'],
    usage: 'array, separator[, null_text]',
    description:
      'The elements as one string; NULL for an empty array. NULL elements become `null_text`, or are left out.',
    takes: signature([anyArray, asString], { optional: [asString] }),
    returns: STRING,
    duckdb([array, separator, ...nullText], { settings }) {
      const texts = mapList(
        array,
        elementType(array),
        (element) => sql`coalesce(${[unpaddedText(element, settings), ...nullText]})`,
      );
      return sql`CASE WHEN len(${array}) > 0 AND ${separator} IS NOT NULL THEN concat_ws(${separator}, ${texts}) END`;
    },
    spark([array, separator, ...nullText], { settings }) {
      const texts = spark.mapList(
        array,
        elementType(array),
        (element) => sql`coalesce(${[spark.elementText(element, settings), ...nullText]})`,
      );
      return sql`CASE WHEN size(${array}) > 0 THEN array_join(${texts}, ${separator}) END`;
    },
  }),
  extreme('min', 'The least element that is not NULL.'),
  extreme('max', 'The greatest element that is not NULL.'),
  setOperation('array_union', 'The distinct elements of either array.', (a, b) =>
    firstOfEach(sql`list_concat(${a}, ${b})`),
  ),
  setOperation('array_intersect', 'The distinct elements of `a` that are in `b`.', (a, b) => distinctAmong(a, b, true)),
  setOperation('array_except', 'The distinct elements of `a` that are not in `b`.', (a, b) =>
    distinctAmong(a, b, false),
  ),
];
