import { BOOLEAN, STRING } from '../../../core/types.js';
import { scalarFunction } from '../../definition.js';
import { anyType } from '../../parameters.js';
import { raise, sql } from '../../sql.js';

export const checks = [
  scalarFunction({
    names: ['$fail_if'],
    usage: 'condition, message, value',
    description: 'The value; fails the statement where the condition is true.',
    internal: true,
    volatile: true,
    takes: [BOOLEAN, STRING, anyType],
    returns: ([, , value]) => value.type,
    duckdb: ([condition, message, value]) => sql`CASE WHEN ${condition} THEN ${raise(message)} ELSE ${value} END`,
  }),
];
