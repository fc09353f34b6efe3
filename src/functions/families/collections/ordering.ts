import { at } from '../../../core/lists.js';
import type { Field, HiveType } from '../../../core/data/types.js';
import { storedFields, structValue } from '../../duckdb/types.js';
import { eachOf, fieldPart, IS_PRESENT, level, lowerWalk, part, unchanged, type Walk } from '../../duckdb/walk.js';
import { sql, type Operand, type Sql } from '../../sql.js';

const marked = (isPresent: Sql, contents: Sql) => sql`{'present': ${isPresent}, 'value': ${contents}}`;

const partsOf = (fields: readonly Field[]) => fields.map((field) => fieldPart(field, keyOf(field.type)));

const structOfKeys = (fields: readonly Field[], keys: readonly Sql[]) =>
  structValue(fields.map(({ name }, i) => [name, at(keys, i)]));

function keyOf(type: HiveType): Walk {
  if (type.kind === 'array')
    return level([IS_PRESENT, eachOf(unchanged, keyOf(type.element))], ([isPresent, keys]) => marked(isPresent, keys));
  if (type.kind === 'map') {
    const fields = (['key', 'value'] as const).map((name) => ({ name, type: type[name] }));
    const entry = level(partsOf(fields), (keys) => structOfKeys(fields, keys));
    return level(
      [
        IS_PRESENT,
        part((map) => sql`cardinality(${map})`),
        eachOf((map) => sql`list_sort(map_entries(${map}))`, entry),
      ],
      ([isPresent, size, entries]) => marked(isPresent, sql`{'size': ${size}, 'entries': ${entries}}`),
    );
  }
  if (type.kind !== 'struct' && type.kind !== 'uniontype') return (value) => marked(sql`${value} IS NOT NULL`, value);
  const fields = storedFields(type);
  return level([IS_PRESENT, ...partsOf(fields)], ([isPresent, ...keys]) =>
    marked(isPresent, structOfKeys(fields, keys)),
  );
}

/** A value that the engine orders as Hive orders `value`: with NULL first at every depth, where the engine has it last. */
export const nullsFirstKey = (value: Operand): Sql => lowerWalk(value, keyOf(value.type));
