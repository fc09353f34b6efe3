import { isText, STRING } from '../../../core/types.js';
import { scalarFunction } from '../../definition.js';
import { hostFunction } from '../../host.js';
import { asString, matching, oneOf } from '../../parameters.js';
import { keyword, sql, text } from '../../sql.js';

/** The engine maps one letter to one; `special` lists those that Java maps to several, or by their neighbours. */
function caseMapping(names: readonly ['upper' | 'lower', string], special: string, map: (value: string) => string) {
  const [name] = names;
  const inHost = hostFunction({ name, takes: ['text'], returns: 'text', run: map });
  return scalarFunction({
    names,
    usage: 'str',
    description: `\`str\` in ${name} case.`,
    takes: [oneOf(matching('a string', isText, STRING), asString)],
    returns: ([value]) => value.type,
    duckdb([value], { returns }) {
      const exact = 'length' in returns ? sql`left(${inHost(value)}, ${returns.length})` : inHost(value);
      return sql`CASE WHEN strlen(${value}) > length(${value}) AND regexp_matches(${value}, ${text(`[${special}]`)})
        THEN ${exact} ELSE ${keyword(name)}(${value}) END`;
    },
  });
}

export const letterCase = [
  caseMapping(['upper', 'ucase'], 'ßŉǰ\u0390\u03b0\u0587\u1e96-\u1e9a\u1f50-\u1ffc\ufb00-\ufb17', (value) =>
    value.toUpperCase(),
  ),
  caseMapping(['lower', 'lcase'], 'İΣ', (value) => value.toLowerCase()),
];
