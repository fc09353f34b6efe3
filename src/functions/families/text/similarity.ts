import { INT, STRING } from '../../../core/data/types.js';
import { scalarFunction } from '../../definition.js';
import { hostFunction } from '../../host.js';
import { onlyText } from '../../parameters.js';
import * as spark from '../../spark/index.js';
import { sql } from '../../sql.js';
import { editDistance } from './edit-distance.js';
import { asInteger, isAscii } from './shared.js';

const hostLevenshtein = hostFunction({
  name: 'levenshtein',
  takes: ['text', 'text'],
  returns: 'integer',
  quickUpTo: () => 600,
  run: editDistance,
});

const FEW_CELLS = 400;

// The digit of each letter from A to Z. A vowel, 0, parts two equal digits; H and W do not.
const SOUNDEX_DIGITS = '0123012-02245501262301-202';
const [A, Z] = [0x41, 0x5a];

const hostSoundex = hostFunction({
  name: 'soundex',
  takes: ['text'],
  returns: 'text',
  run(value) {
    let code = '';
    let previous = '';
    const letters = /[^\0-\x7f]/.test(value) ? value.replace(/\P{L}/gu, '').toUpperCase() : value;
    for (let i = 0; i < letters.length; i++) {
      if (letters.charCodeAt(i) > 0x7f) return null;
      const capital = letters.charCodeAt(i) & ~0x20;
      if (capital < A || capital > Z) continue;
      const digit = SOUNDEX_DIGITS.charAt(capital - A);
      if (code === '') code = String.fromCharCode(capital);
      else if (digit > '0' && digit !== previous) code += digit;
      if (code.length === 4) break;
      if (digit !== '-') previous = digit;
    }
    return code && code.padEnd(4, '0');
  },
});

export const similarity = [
  scalarFunction({
    names: ['levenshtein'],
    usage: 'a, b',
    description: 'The fewest insertions, deletions and replacements of a character that turn `a` into `b`.',
    takes: [onlyText, onlyText],
    returns: INT,
    // DuckDB compares bytes, one cell of the table at a time, and cannot be cancelled meanwhile.
    duckdb: ([a, b]) => sql`CASE WHEN ${isAscii(a)} AND ${isAscii(b)} AND strlen(${a}) * strlen(${b}) <= ${FEW_CELLS}
      THEN ${asInteger(sql`levenshtein(${a}, ${b})`)} ELSE ${hostLevenshtein(a, b)} END`,
    // Hive counts a character outside the basic plane as two.
    spark: ([a, b]) => sql`CASE WHEN concat(${a}, ${b}) RLIKE ${spark.text('[\\x{10000}-\\x{10FFFF}]')}
      THEN ${spark.refuseRow('levenshtein of a character outside the basic plane')} ELSE levenshtein(${a}, ${b}) END`,
  }),
  scalarFunction({
    names: ['soundex'],
    usage: 'str',
    description: 'The American Soundex code; NULL when it would depend on a letter outside A to Z.',
    takes: [onlyText],
    returns: STRING,
    duckdb: ([value]) => hostSoundex(value),
  }),
];
