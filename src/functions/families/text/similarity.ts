import { viewOf } from '../../../core/data/column-batch.js';
import { INT, STRING } from '../../../core/data/types.js';
import { scalarFunction } from '../../definition.js';
import { hostFunction, type ByteOutput, type ByteRange } from '../../host.js';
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
const [A, Z, ZERO] = [0x41, 0x5a, 0x30];
const CODE_LENGTH = 4;

/** The letters of a text that is not all ASCII. Some others, such as U+00DF, have capitals that are. */
function capitalsOf({ view, start, end }: ByteRange): ByteRange {
  const value = Buffer.from(view.buffer, view.byteOffset + start, end - start).toString();
  const capitals = Buffer.from(value.replace(/\P{L}/gu, '').toUpperCase());
  return { view: viewOf(capitals), start: 0, end: capitals.length };
}

function writeSoundex(output: ByteOutput, value: ByteRange, areCapitals = false): null | undefined {
  const { view, start, end } = value;
  const code = output.reserve(CODE_LENGTH);
  let length = 0;
  let previous = 0;
  for (let i = start; i < end && length < CODE_LENGTH; i++) {
    const byte = view.getUint8(i);
    if (byte > 0x7f) return areCapitals ? null : writeSoundex(output, capitalsOf(value), true);
    const capital = byte & ~0x20;
    if (capital < A || capital > Z) continue;
    const digit = SOUNDEX_DIGITS.charCodeAt(capital - A);
    if (length === 0) code[output.length + length++] = capital;
    else if (digit > ZERO && digit !== previous) code[output.length + length++] = digit;
    if (digit >= ZERO) previous = digit;
  }
  while (length > 0 && length < CODE_LENGTH) code[output.length + length++] = ZERO;
  output.length += length;
  return undefined;
}

const hostSoundex = hostFunction({
  name: 'soundex',
  takes: ['textBytes'],
  returns: 'text',
  write: (output) => (value) => writeSoundex(output, value),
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
