import { isText, STRING } from '../../../core/data/types.js';
import { scalarFunction } from '../../definition.js';
import { hostFunction } from '../../host.js';
import { asString, matching, oneOf, onlyText } from '../../parameters.js';
import * as spark from '../../spark/index.js';
import { keyword, mapList, sql, text, type Sql } from '../../sql.js';

/** The engine maps one letter to one; `hasSpecial` finds those that Java maps to several, or by their neighbours. */
function caseMapping(
  names: readonly ['upper' | 'lower', string],
  hasSpecial: (value: Sql) => Sql,
  map: (value: string) => string,
) {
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
      return sql`CASE WHEN ${hasSpecial(value)} THEN ${exact} ELSE ${keyword(name)}(${value}) END`;
    },
    spark: ([value], { returns }) => spark.fitted(sql`${keyword(name)}(${value})`, returns),
  });
}

const LONGER_IN_UPPER_CASE = 'ßŉǰ\u0390\u03b0\u0587\u1e96-\u1e9a\u1f50-\u1ffc\ufb00-\ufb17';

// Hive's own list of the characters between words.
const BLANKS = '\\t-\\r\\x1c- ';
const WORD_START = new RegExp(`(?<=^|[${BLANKS}]).`, 'gsu');

/** The space, and the common characters whose cases the engine maps as Java does: Latin, Cyrillic and caseless ones. */
const PLAINLY_CASED = ' -~\xa0-\xde\xe0-\u012f\u0131-\u0148\u014a-\u017e\u0400-\u045f\u2010-\u2027\u3001-\u9fff';

function titleCase(letter: string): string {
  const upper = letter.toUpperCase();
  // Digraphs have a form of their own for the start of a word, and Georgian has no capitals there.
  if (/[\u01C6\u01C9\u01CC\u01F3]/.test(letter)) return String.fromCharCode(letter.charCodeAt(0) - 1);
  return upper.length === letter.length && !/[\u10d0-\u10ff]/.test(letter) ? upper : letter;
}

const hostInitcap = hostFunction({
  name: 'initcap',
  takes: ['text'],
  returns: 'text',
  run: (value) => value.toLowerCase().replace(WORD_START, titleCase),
});

export const letterCase = [
  caseMapping(
    ['upper', 'ucase'],
    (value) =>
      sql`strlen(${value}) > length(${value}) AND regexp_matches(${value}, ${text(`[${LONGER_IN_UPPER_CASE}]`)})`,
    (value) => value.toUpperCase(),
  ),
  caseMapping(
    ['lower', 'lcase'],
    (value) => sql`contains(${value}, ${text('İ')}) OR contains(${value}, ${text('Σ')})`,
    (value) => value.toLowerCase(),
  ),
  scalarFunction({
    names: ['initcap'],
    usage: 'str',
    description: '`str` with the first letter of each word in upper case, and the others in lower case.',
    takes: [onlyText],
    returns: STRING,
    duckdb([value]) {
      const capitalized = (word: Sql) => sql`overlay(${word}, upper(left(${word}, 1)), 1, 1)`;
      const words = mapList(sql`string_split(lower(${value}), ' ')`, STRING, capitalized);
      return sql`CASE WHEN regexp_matches(${value}, ${text(`[^${PLAINLY_CASED}]`)}) THEN ${hostInitcap(value)}
        WHEN ${value} IS NOT NULL THEN concat_ws(' ', ${words}) END`;
    },
    spark([value]) {
      const runs = sql`regexp_extract_all(lower(${value}), ${spark.text(`[${BLANKS}]+|[^${BLANKS}]+`)}, 0)`;
      return sql`array_join(${spark.mapList(runs, STRING, (word) => sql`initcap(${word})`)}, '')`;
    },
  }),
];
