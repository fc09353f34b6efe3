import { arrayOf } from '../../../core/types.js';
import { aggregateFunction, type AggregateContext } from '../../definition.js';
import { anyType } from '../../parameters.js';
import { bind, sql, type Sql } from '../../sql.js';
import { firstOfEach, sortedBy } from '../collections/lists.js';
import { bindAll, gathered } from './arguments.js';

/** In order of first appearance, as Hive's LinkedHashSet has them. */
function distinctValues(value: Sql, context: AggregateContext): Sql {
  const { windowed, distinct, nativeWhere } = context;
  if (distinct) return gathered(value, context);
  // Finding a few values is cheaper than sorting them all, which a window would do for every row.
  const ordered = (all: Sql, few: Sql) => sql`CASE WHEN len(${few}) * len(${few}) < 16 * len(${all})
    THEN ${sortedBy(few, (each) => sql`list_position(${all}, ${each})`)} ELSE ${firstOfEach(all)} END`;
  const all = gathered(value, context);
  if (!windowed) return bind(all, (each) => bind(sql`list_distinct(${each})`, (few) => ordered(each, few)));
  return bindAll([all, nativeWhere(sql`${value} IS NOT NULL`, 'list', sql`DISTINCT ${value}`)], ([each, few]) =>
    ordered(each, few),
  );
}

const collector = (name: string, description: string, collect: (value: Sql, context: AggregateContext) => Sql) =>
  aggregateFunction({
    names: [name],
    usage: 'a',
    description,
    takes: [anyType],
    returns: ([value]) => arrayOf(value.type),
    duckdb: ([value], context) => sql`coalesce(${collect(value, context)}, [])`,
  });

export const collectors = [
  collector('collect_list', 'An array of the values that are not NULL.', gathered),
  collector('collect_set', 'An array of the distinct values that are not NULL.', distinctValues),
];
