import * as types from '../../../core/data/types.js';
import type { Field } from '../../../core/data/types.js';
import type { Value } from '../../../core/data/values.js';
import { afterFirst, scalarFunction } from '../../definition.js';
import { fieldOf, structValue } from '../../duckdb/types.js';
import { anyArray, signature } from '../../parameters.js';
import * as spark from '../../spark/index.js';
import { sql, typed, type Sql } from '../../sql.js';
import { arrayOfStructs, elementType, fieldsOfElements, sortedBy } from './lists.js';
import { nullsFirstKey } from './ordering.js';

/** Reads the field names of `sort_array_by`, and the direction that may follow them. */
function sortOrder(fields: readonly Field[], words: readonly (Value | undefined)[]) {
  const names = words.map((word) => String(word).toLowerCase());
  const direction = names.length > 1 ? ['asc', 'desc'].find((each) => each === names.at(-1)?.trim()) : undefined;
  const keys = (direction ? names.slice(0, -1) : names).map((name) => fields.find((field) => field.name === name));
  return { keys, descending: direction === 'desc' };
}

export const sorting = [
  scalarFunction({
    names: ['sort_array'],
    usage: 'array',
    description: 'The elements in ascending order, with NULL first.',
    takes: [anyArray],
    returns: ([array]) => array.type,
    duckdb([array]) {
      const type = elementType(array);
      if (types.isPrimitive(type)) return sql`list_sort(${array}, 'ASC', 'NULLS FIRST')`;
      return sortedBy(array, (element) => nullsFirstKey(typed(element, type)));
    },
    spark: spark.same('sort_array'),
  }),
  scalarFunction({
    names: ['sort_array_by'],
    usage: "array, field, ...[, 'ASC' | 'DESC']",
    description: 'An array of structs in the order of the named fields.',
    isConstantAt: afterFirst,
    takes: signature([arrayOfStructs, types.STRING], { rest: types.STRING }),
    returns([array, ...names], site) {
      const words = names.map((name) =>
        name.kind === 'literal' ? name.value : site.fail('a field name must be constant', name),
      );
      const unknown = sortOrder(fieldsOfElements(array), words).keys.indexOf(undefined);
      if (unknown >= 0) site.fail(`${types.typeName(elementType(array))} has no such field`, names[unknown]);
      return array.type;
    },
    duckdb([array, ...names]) {
      const { keys, descending } = sortOrder(
        fieldsOfElements(array),
        names.map((name) => name.constant),
      );
      const keyOf = (element: Sql) =>
        structValue(
          keys.filter((key) => key !== undefined).map((key, i) => [`k${i}`, nullsFirstKey(fieldOf(element, key))]),
        );
      // Reversed twice, so that ties keep their order.
      return descending ? sql`list_reverse(${sortedBy(sql`list_reverse(${array})`, keyOf)})` : sortedBy(array, keyOf);
    },
  }),
];
