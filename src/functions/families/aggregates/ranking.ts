import { DOUBLE, INT, type HiveType } from '../../../core/types.js';
import { windowFunction } from '../../definition.js';
import { nativeCast } from '../../duckdb/types.js';
import { anyType, signature } from '../../parameters.js';

const ranking = (name: string, returns: HiveType, description: string) =>
  windowFunction({
    names: [name],
    usage: '',
    description,
    takes: signature([], { rest: anyType }),
    returns,
    duckdb: (_, { native }) => nativeCast(native(name), returns),
  });

export const rankings = [
  ranking('row_number', INT, 'The number of the row in its partition, from 1.'),
  ranking('rank', INT, 'One more than the number of rows that sort before this one.'),
  ranking('dense_rank', INT, 'The rank with no gaps after ties.'),
  ranking('percent_rank', DOUBLE, '(rank - 1) / (rows - 1).'),
  ranking('cume_dist', DOUBLE, 'The share of the rows that sort before this one or tie with it.'),
  windowFunction({
    names: ['ntile'],
    usage: 'n',
    description: 'Which of `n` nearly equal runs of the partition the row is in, from 1.',
    takes: [INT],
    returns([buckets], site) {
      const isValid = buckets.kind === 'literal' && Number(buckets.value) > 0;
      return isValid ? INT : site.fail('the number of buckets must be a positive constant', buckets);
    },
    duckdb: ([buckets], { native }) => nativeCast(native('ntile', buckets), INT),
  }),
];
