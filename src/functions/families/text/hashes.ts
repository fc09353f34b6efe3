import { INT } from '../../../core/data/types.js';
import type { Settings } from '../../../core/settings/settings.js';
import { serverTimeZone } from '../../../core/settings/values.js';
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
    duckdb: (values, { settings }) => toInt(rowHash(values, version, settings.timeZone)),
    spark: (values, { settings }) => spark.rowHash(values, version, settings),
  });

/** A row's bucket must not depend on the session that wrote it. */
const inServerZone = (settings: Settings) => settings.with('hive.local.time.zone', serverTimeZone());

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
    duckdb([version, buckets, ...keys], { settings }) {
      const hash = rowHash(keys, version.constant === 2 ? 2 : 1, inServerZone(settings).timeZone);
      return sql`CAST((CAST(${hash} AS BIGINT) & 2147483647) % ${buckets} AS INTEGER)`;
    },
    spark: ([version, buckets, ...keys], { settings }) =>
      sql`(${spark.rowHash(keys, version.constant === 2 ? 2 : 1, inServerZone(settings))} & 2147483647) % ${buckets}`,
  }),
];
