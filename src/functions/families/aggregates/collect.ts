import { arrayOf } from '../../../core/types.js';
import { aggregateFunction } from '../../definition.js';
import { anyType } from '../../parameters.js';
import { sql, type Sql } from '../../sql.js';
import { firstOfEach, withoutNulls } from '../collections/lists.js';

const collector = (name: string, description: string, finish: (values: Sql) => Sql) =>
  aggregateFunction({
    names: [name],
    usage: 'a',
    description,
    takes: [anyType],
    returns: ([value]) => arrayOf(value.type),
    duckdb: ([value], { native }) => sql`coalesce(${finish(withoutNulls(native('list', value)))}, [])`,
  });

export const collectors = [
  collector('collect_list', 'An array of the values that are not NULL.', (values) => values),
  collector('collect_set', 'An array of the distinct values that are not NULL.', firstOfEach),
];
