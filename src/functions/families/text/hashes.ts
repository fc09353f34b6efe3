import { INT } from '../../../core/data/types.js';
import { scalarFunction } from '../../definition.js';
import { anyType, signature } from '../../parameters.js';
import * as spark from '../../spark/index.js';
import { sql } from '../../sql.js';
import { rowHash, type HashVersion } from './hashing/hash-codes.js';
import { toInt } from './hashing/words.js';

const hashFunction = (name: string, version: HashVersion) =>
  scalarFunction({
    names: [name],
    usage: 'value, ...',
    description: `The hash of the values by which tables with \`bucketing_version\` ${version} are bucketed.`,
    takes: signature([], { rest: anyType }),
    returns: INT,
    readsBytes: true,
    duckdb: (values) => toInt(rowHash(values, version)),
    spark: (values, { settings }) => spark.rowHash(values, version, settings),
  });

export const hashes = [
  hashFunction('hash', 1),
  hashFunction('murmur_hash', 2),
  scalarFunction({
    names: ['bucket_number'],
    internal: true,
    usage: 'version, buckets, key, ...',
    description: 'The bucket of a row, counted from 0. The version and the number of buckets are constants.',
    takes: signature([INT, INT], { rest: anyType }),
    returns: INT,
    readsBytes: true,
    duckdb([version, buckets, ...keys]) {
      const hash = rowHash(keys, version.constant === 2 ? 2 : 1);
      return sql`CAST((CAST(${hash} AS BIGINT) & 2147483647) % ${buckets} AS INTEGER)`;
    },
    spark: ([version, buckets, ...keys], { settings }) =>
      sql`(${spark.rowHash(keys, version.constant === 2 ? 2 : 1, settings)} & 2147483647) % ${buckets}`,
  }),
];
