import { at } from '../../../core/lists.js';
import { BIGINT, BOOLEAN, DOUBLE, INT, typeName, type HiveType } from '../../../core/data/types.js';
import { comparisonType } from '../../coercion.js';
import { aggregateFunction, windowFunction, type AggregateContext, type AggregateFunction } from '../../definition.js';
import { nativeCast } from '../../duckdb/types.js';
import { anyType, signature, type Signature } from '../../parameters.js';
import { sql, type Operand, type Sql } from '../../sql.js';
import { constantCount } from './arguments.js';

/** Pairs each value of the imagined row with its sort key; see `withinGroup` for the layout. */
const sortKeys = <T>(args: readonly T[]) =>
  args.slice(0, args.length / 4).map((imagined, i, { length }) => {
    const part = (offset: number) => at(args, length + 3 * i + offset);
    return { imagined, key: part(0), descending: part(1), nullsFirst: part(2) };
  });

const imaginedRow: Signature = {
  min: 0,
  max: Infinity,
  convert(args, site) {
    const keys = args.length % 4 === 0 ? sortKeys(args) : [];
    const isLaidOut = keys.every(({ descending, nullsFirst }) =>
      [descending, nullsFirst].every(({ kind, type }) => kind === 'literal' && type.kind === 'boolean'),
    );
    if (keys.length === 0 || !isLaidOut) site.fail('the number of arguments must match the number of ordering columns');
    const compared = keys.map(
      ({ imagined, key }) =>
        comparisonType(imagined.type, key.type) ??
        site.fail(`cannot compare ${typeName(imagined.type)} with ${typeName(key.type)}`, imagined),
    );
    return [...compared, ...compared.flatMap((type) => [type, BOOLEAN, BOOLEAN])];
  },
};

/** Whether a row sorts before the imagined one. Hive takes NULLS FIRST to mean that NULL is least, even with DESC. */
const comesBefore = (args: readonly Operand[], whenTied: Sql): Sql =>
  sortKeys(args).reduceRight((later, { imagined, key, descending, nullsFirst }) => {
    const [low, high] = descending.constant ? [imagined, key] : [key, imagined];
    const isLess = sql`coalesce(${low} < ${high}, ${nullsFirst.constant ? low : high} IS NULL)`;
    return sql`CASE WHEN ${key} IS NOT DISTINCT FROM ${imagined} THEN ${later} ELSE ${isLess} END`;
  }, whenTied);

const countBefore = (args: readonly Operand[], { native }: AggregateContext, whenTied = sql`false`) =>
  native('count', sql`CASE WHEN ${comesBefore(args, whenTied)} THEN true END`);

function ranking(name: string, returns: HiveType, description: string, imagine?: AggregateFunction['duckdb']) {
  return windowFunction({
    names: [name],
    usage: imagine ? '[a, ...]' : '',
    description: imagine ? `${description} With WITHIN GROUP, that of an imagined row \`a, ...\`.` : description,
    takes: signature([], { rest: anyType }),
    returns,
    duckdb: (_, { native }) => nativeCast(native(name), returns),
    spark: (_, { native }) => native(name),
    withinGroup:
      imagine &&
      aggregateFunction({
        names: [`${name}_within_group`],
        internal: true,
        countsNulls: true,
        usage: 'a, ...',
        description,
        takes: imaginedRow,
        returns: returns === INT ? BIGINT : returns,
        duckdb: imagine,
      }),
  });
}

export const rankings = [
  { ...ranking('row_number', INT, 'The number of the row in its partition, from 1.'), followsInputOrder: true },
  ranking(
    'rank',
    INT,
    'One more than the number of rows that sort before this one.',
    (args, context) => sql`(${countBefore(args, context)} + 1)`,
  ),
  ranking('dense_rank', INT, 'The rank with no gaps after ties.', (args, { native }) => {
    const keys = sql`row(${sortKeys(args).map(({ key }) => key)})`;
    return sql`(${native('count', sql`DISTINCT CASE WHEN ${comesBefore(args, sql`false`)} THEN ${keys} END`)} + 1)`;
  }),
  ranking(
    'percent_rank',
    DOUBLE,
    '(rank - 1) / (rows - 1).',
    (args, context) => sql`(${countBefore(args, context)} / ${context.native('count', sql`*`)})`,
  ),
  ranking(
    'cume_dist',
    DOUBLE,
    'The share of the rows that sort before this one or tie with it.',
    (args, context) => sql`((${countBefore(args, context, sql`true`)} + 1) / (${context.native('count', sql`*`)} + 1))`,
  ),
  windowFunction({
    names: ['ntile'],
    followsInputOrder: true,
    usage: 'n',
    description: 'Which of `n` nearly equal runs of the partition the row is in, from 1.',
    isConstantAt: () => true,
    takes: [INT],
    returns([buckets], site) {
      if (buckets.kind === 'literal') constantCount(buckets, 'the number of buckets', 1, site);
      return INT;
    },
    duckdb: ([buckets], { native }) => nativeCast(native('ntile', buckets), INT),
    spark: ([buckets], { native }) => (buckets.constant === undefined ? undefined : native('ntile', buckets)),
  }),
];
