import { STRING } from '../../../core/data/types.js';
import { scalarFunction } from '../../definition.js';
import { hostFunction } from '../../host.js';
import { asString, onlyText } from '../../parameters.js';
import * as spark from '../../spark/index.js';
import { mapList, sql, type Operand, type Sql } from '../../sql.js';
import { FEW_CHARACTERS, isAscii, replaceEach } from './shared.js';

// A list of the characters takes dozens of bytes for each.
const SHORT_TEXT = 200;

const hostReverse = hostFunction({
  name: 'reverse',
  takes: ['text'],
  returns: 'text',
  run(value) {
    const units = Buffer.from(value, 'utf16le').reverse().swap16();
    return units.toString('utf16le').replace(/([\udc00-\udfff])([\ud800-\udbff])/g, '$2$1');
  },
});

function translateFew(value: Sql, from: Operand, to: Operand): Sql | undefined {
  if (typeof from.constant !== 'string' || typeof to.constant !== 'string') return undefined;
  const [searches, replacements] = [[...from.constant], [...to.constant]];
  const pairs = searches.map((search, i) => [search, replacements[i] ?? ''] as const);
  return pairs.length <= FEW_CHARACTERS ? replaceEach(value, pairs) : undefined;
}

export const rewriting = [
  scalarFunction({
    names: ['replace'],
    usage: 'str, search, replacement',
    description: 'Replaces each occurrence of `search`.',
    takes: [STRING, STRING, STRING],
    returns: STRING,
    duckdb([value, search, replacement]) {
      const replaced = sql`replace(${value}, ${search}, ${replacement})`;
      if (search.constant) return replaced;
      // Java finds the empty string before and after each character.
      const followed = mapList(
        sql`regexp_extract_all(${value}, '(?s).')`,
        STRING,
        (each) => sql`${each} || ${replacement}`,
      );
      return sql`CASE WHEN ${search} = '' THEN ${replacement} || array_to_string(${followed}, '') ELSE ${replaced} END`;
    },
    spark: ([value, search, replacement]) => sql`CASE WHEN ${search} = ''
      THEN ${replacement} || array_join(${spark.mapList(sql`regexp_extract_all(${value}, '(?s).', 0)`, STRING, (each) => sql`${each} || ${replacement}`)}, '')
      ELSE replace(${value}, ${search}, ${replacement}) END`,
  }),
  scalarFunction({
    names: ['translate'],
    usage: 'str, from, to',
    description: 'Replaces each character of `from` by the one at its place in `to`, or removes it if there is none.',
    takes: [onlyText, onlyText, onlyText],
    returns: STRING,
    duckdb: ([value, from, to]) => translateFew(value, from, to) ?? sql`translate(${value}, ${from}, ${to})`,
    spark: spark.same('translate'),
  }),
  scalarFunction({
    names: ['reverse'],
    usage: 'str',
    description: 'The characters of `str` in reverse order.',
    takes: [STRING],
    returns: STRING,
    // DuckDB keeps a letter and its accents together, and Hive does not.
    duckdb: ([value]) => sql`CASE WHEN ${isAscii(value)} THEN reverse(${value})
      WHEN strlen(${value}) <= ${SHORT_TEXT} THEN concat_ws('', list_reverse(string_split(${value}, '')))
      ELSE ${hostReverse(value)} END`,
    spark: spark.same('reverse'),
  }),
  scalarFunction({
    names: ['quote'],
    usage: 'str',
    description: '`str` between single quotes, with a backslash before each quote in it.',
    takes: [asString],
    returns: STRING,
    duckdb: ([value]) => sql`'''' || replace(${value}, '''', '\''') || ''''`,
    spark: ([value]) => sql`concat(chr(39), replace(${value}, chr(39), chr(92) || chr(39)), chr(39))`,
  }),
];
