import { BOOLEAN } from '../../../core/types.js';
import { scalarFunction } from '../../definition.js';
import { asString } from '../../parameters.js';
import { sql, text } from '../../sql.js';

// In Hive a backslash escapes only `%` and `_`; anywhere else it is itself.
const LONE_BACKSLASH = /\\(?![%_])/g;

export const patterns = [
  scalarFunction({
    names: ['like'],
    usage: 'str, pattern',
    description: 'Whether `str` matches `pattern`, in which `%` is any run of characters and `_` any one.',
    takes: [asString, asString],
    returns: BOOLEAN,
    duckdb([value, pattern]) {
      if (typeof pattern.constant !== 'string') {
        const escaped = sql`regexp_replace(replace(${pattern}, '\', '\\'), '\\(\\[%_])', '\1', 'g')`;
        return sql`${value} LIKE ${escaped} ESCAPE '\'`;
      }
      if (!pattern.constant.includes('\\')) return sql`${value} LIKE ${pattern}`;
      return sql`${value} LIKE ${text(pattern.constant.replace(LONE_BACKSLASH, '\\\\'))} ESCAPE '\'`;
    },
  }),
];
