import { structOf } from '../../../core/types.js';
import { fieldOf, storedFields, structValue } from '../../duckdb/types.js';
import { mapList, sql, type Operand, type Sql } from '../../sql.js';

function contents(value: Operand): Sql {
  const { type } = value;
  if (type.kind === 'array') return mapList(value, type.element, nullsFirstKey);
  if (type.kind === 'map') {
    const entry = structOf([
      { name: 'key', type: type.key },
      { name: 'value', type: type.value },
    ]);
    return sql`{'size': cardinality(${value}), 'entries': ${mapList(sql`list_sort(map_entries(${value}))`, entry, contents)}}`;
  }
  if (type.kind !== 'struct' && type.kind !== 'uniontype') return value;
  return structValue(storedFields(type).map((field) => [field.name, nullsFirstKey(fieldOf(value, field))]));
}

/**
 * A value that the engine orders as Hive orders `value`: with NULL first at every depth, where the engine has it
 * last. The caller shares `value`.
 */
export const nullsFirstKey = (value: Operand): Sql =>
  sql`{'present': ${value} IS NOT NULL, 'value': ${contents(value)}}`;
