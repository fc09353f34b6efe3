import { INT } from '../../../core/types.js';
import { scalarFunction } from '../../definition.js';
import { sql } from '../../sql.js';
import { textOrBinary } from './text-parameters.js';

export const measuring = [
  scalarFunction({
    names: ['length'],
    usage: 'str | binary',
    description: 'The number of characters in a string, or of bytes in a binary value.',
    takes: [textOrBinary],
    returns: INT,
    duckdb: ([value]) =>
      sql`CAST(${value.type.kind === 'binary' ? sql`octet_length` : sql`length`}(${value}) AS INTEGER)`,
  }),
];
