import * as types from '../../../core/data/types.js';
import { commonNumericType } from '../../coercion.js';
import { scalarFunction } from '../../definition.js';
import { unscaledOf } from '../../duckdb/decimals.js';
import { accept, matching } from '../../parameters.js';
import { raise, share, sql, text, typed, type Operand, type Sql } from '../../sql.js';

const number = matching('a number', types.isNumeric, types.INT);

/** Exact numbers are scaled to integers, so that a value on a boundary starts the next bucket. */
function bucketsBefore(x: Operand, first: Operand, last: Operand, count: Sql): Sql {
  const double = (value: Sql) => sql`CAST(${value} AS DOUBLE)`;
  const approximate = sql`floor(${count} * (${double(x)} - ${double(first)}) / (${double(last)} - ${double(first)}))`;
  if (types.isFloating(x.type)) return sql`TRY_CAST(${approximate} AS BIGINT)`;
  const exact = share(
    [x, first, last].map((value) => typed(unscaledOf(value), value.type)),
    ([at, from, to]) => sql`try(${count} * (${at} - ${from}) // (${to} - ${from}))`,
  );
  return sql`coalesce(CAST(${exact} AS BIGINT), CAST(${approximate} AS BIGINT))`;
}

export const widthBucket = scalarFunction({
  names: ['width_bucket'],
  usage: 'x, first, last, count',
  description: 'Which of `count` equal buckets from `first` to `last` holds `x`; 0 before them, `count + 1` after.',
  takes: {
    min: 4,
    max: 4,
    convert([x, first, last, count], site) {
      const type = [x, first, last].map((argument) => accept(number, argument, site)).reduce(commonNumericType);
      accept(number, count, site);
      return [type, type, type, types.INT];
    },
  },
  returns: types.INT,
  duckdb: ([x, first, last, count]) => sql`TRY_CAST(CASE
    WHEN ${x} IS NULL OR ${first} IS NULL OR ${last} IS NULL OR ${count} IS NULL THEN NULL
    WHEN ${count} <= 0 THEN ${raise(text('width_bucket takes a number of buckets above 0'))}
    WHEN ${first} = ${last} THEN ${raise(text('width_bucket takes two bounds that differ'))}
    WHEN isnan(${x}) OR CASE WHEN ${first} < ${last} THEN ${x} < ${first} ELSE ${x} > ${first} END THEN 0
    WHEN CASE WHEN ${first} < ${last} THEN ${x} >= ${last} ELSE ${x} <= ${last} END THEN CAST(${count} AS BIGINT) + 1
    ELSE ${bucketsBefore(x, first, last, count)} + 1 END AS INTEGER)`,
});
