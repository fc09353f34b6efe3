import { arrayOf } from '../../../core/data/types.js';
import { aggregateFunction } from '../../definition.js';
import { anyType } from '../../parameters.js';
import { sql } from '../../sql.js';

const collector = (name: string, description: string) =>
  aggregateFunction({
    names: [name],
    usage: 'a',
    description,
    followsInputOrder: true,
    takes: [anyType],
    returns: ([value]) => arrayOf(value.type),
    duckdb: ([value], { gather, distinct }) =>
      sql`coalesce(${gather(value, { distinct: distinct || name === 'collect_set' })}, [])`,
    // Spark's own set has no order.
    spark: ([value], { native }) =>
      name === 'collect_set' ? sql`array_distinct(${native('collect_list', value)})` : native(name, value),
  });

export const collectors = [
  collector('collect_list', 'An array of the values that are not NULL.'),
  collector('collect_set', 'An array of the distinct values that are not NULL.'),
];
