import { INT } from '../../../core/data/types.js';
import { scalarFunction } from '../../definition.js';
import * as spark from '../../spark/index.js';
import { sql } from '../../sql.js';
import { asInteger, bytesOf, ifUtf8, textOrBinary } from './shared.js';

export const measuring = [
  scalarFunction({
    names: ['length'],
    usage: 'str | binary',
    description: 'The number of characters in a string, or of bytes in a binary value.',
    takes: [textOrBinary],
    returns: INT,
    duckdb: ([value]) => asInteger(value.type.kind === 'binary' ? sql`octet_length(${value})` : sql`length(${value})`),
    spark: spark.same('length'),
  }),
  scalarFunction({
    names: ['character_length', 'char_length'],
    usage: 'str | binary',
    description: 'The number of characters; a binary value is read as UTF-8.',
    takes: [textOrBinary],
    returns: INT,
    duckdb([value]) {
      if (value.type.kind !== 'binary') return asInteger(sql`length(${value})`);
      // Each byte counts that does not continue a character.
      const starts = sql`strlen(regexp_replace(hex(${value}), '[89AB].|(.).', '\1', 'g'))`;
      return asInteger(ifUtf8(value, (decoded) => sql`length(${decoded})`, starts));
    },
    spark: ([value]) => (value.type.kind === 'binary' ? undefined : sql`length(${value})`),
  }),
  scalarFunction({
    names: ['octet_length'],
    usage: 'str | binary',
    description: 'The number of bytes.',
    takes: [textOrBinary],
    returns: INT,
    duckdb: ([value]) => asInteger(sql`octet_length(${bytesOf(value)})`),
    spark: spark.same('octet_length'),
  }),
];
