import { arrayOf } from '../../../core/data/types.js';
import { aggregateFunction, type AggregateContext } from '../../definition.js';
import { anyType } from '../../parameters.js';
import { bind, sql, type Sql } from '../../sql.js';
import { firstOfEach, sortedBy } from '../collections/lists.js';
import { gathered } from './arguments.js';

const FEW = 64;

/** In order of first appearance, as Hive's LinkedHashSet has them. */
const distinctValues = (value: Sql, context: AggregateContext): Sql =>
  bind(gathered(value, context), (all) =>
    bind(sql`list_distinct(${all})`, (distinct) => {
      // Finding a few values is cheaper than sorting them all.
      const searched = sortedBy(distinct, (each) => sql`list_position(${all}, ${each})`);
      return sql`CASE WHEN len(${distinct}) <= ${FEW} THEN ${searched} ELSE ${firstOfEach(all)} END`;
    }),
  );

const collector = (name: string, description: string, collect: (value: Sql, context: AggregateContext) => Sql) =>
  aggregateFunction({
    names: [name],
    usage: 'a',
    description,
    gathers: true,
    followsInputOrder: true,
    takes: [anyType],
    returns: ([value]) => arrayOf(value.type),
    duckdb: ([value], context) => sql`coalesce(${collect(value, context)}, [])`,
    // Spark's own set has no order.
    spark: ([value], { native }) =>
      name === 'collect_set' ? sql`array_distinct(${native('collect_list', value)})` : native(name, value),
  });

export const collectors = [
  collector('collect_list', 'An array of the values that are not NULL.', gathered),
  collector('collect_set', 'An array of the distinct values that are not NULL.', distinctValues),
];
