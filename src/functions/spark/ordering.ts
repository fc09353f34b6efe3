// Inside an array or a struct, Hive sorts NULL as greatest, and Spark as least.
import { containsType, typeName } from '../../core/data/types.js';
import { sql, unlessNull, type Operand, type Sql } from '../sql.js';
import { bind, mapList, ordersAlike, refuse } from './sql.js';
import { fieldOf } from './types.js';

const nullsLast = (part: Operand) => sql`named_struct('absent', ${part} IS NULL, 'value', ${sortKeyOf(part)})`;

/** A value that Spark orders as Hive orders `operand`. */
export function sortKeyOf(operand: Operand): Sql {
  const { type } = operand;
  if (ordersAlike(type)) return operand;
  if (containsType(type, ({ kind }) => kind === 'map' || kind === 'uniontype'))
    refuse(`Sorting by the type ${typeName(type)}`);
  return bind(operand, (value) => {
    if (type.kind === 'array') return mapList(value, type.element, nullsLast);
    const fields = type.kind === 'struct' ? type.fields : [];
    return unlessNull(value, sql`struct(${fields.map((field) => nullsLast(fieldOf(value, field)))})`);
  });
}
