import { arrayOf, BINARY, INT, isText, STRING, type HiveType } from '../../../core/data/types.js';
import { portable, scalarFunction } from '../../definition.js';
import { accept, anyPrimitive, asString, castTo, oneOf, onlyText, signature } from '../../parameters.js';
import * as spark from '../../spark/index.js';
import { join, keyword, mapList, raise, sql, text, unlessNull, type Operand } from '../../sql.js';
import { castToInt, concatenated } from './shared.js';

const MAX_LENGTHS = { char: 255, varchar: 65535 };

function concatType(types: readonly HiveType[]): HiveType {
  if (types.length === 0) return STRING;
  if (types.every((type) => type.kind === 'binary')) return BINARY;
  let kind: 'char' | 'varchar' = 'char';
  let length = 0;
  for (const type of types) {
    if (!('length' in type)) return STRING;
    if (type.kind === 'varchar') kind = 'varchar';
    length += type.length;
    if (length > MAX_LENGTHS[kind]) return STRING;
  }
  return { kind, length };
}

const textArray = castTo(
  arrayOf(STRING),
  'an array of strings',
  (type) => type.kind === 'array' && (isText(type.element) || type.element.kind === 'void'),
);

// Hive leaves out a NULL argument, but spells out a NULL element.
const joinElements = (list: Operand, separator: Operand) =>
  unlessNull(
    list,
    sql`concat_ws(${separator}, ${mapList(list, STRING, (element) => sql`coalesce(${element}, 'null')`)})`,
  );

/** Adding up to this much padding and cutting it is quicker than the engine's `rpad`. */
const MAX_JOINED_PAD = 1000;

function isShortPadding({ constant: count }: Operand, { constant: pad }: Operand): boolean {
  if (typeof count !== 'number' || typeof pad !== 'string') return false;
  return count >= 0 && pad !== '' && count * pad.length <= MAX_JOINED_PAD;
}

const padder = (name: string, side: string) =>
  scalarFunction({
    names: [name],
    usage: 'str, len, pad',
    description: `\`str\` filled on the ${side} with \`pad\`, or cut, to \`len\` characters; NULL when \`pad\` is empty.`,
    takes: [asString, INT, asString],
    returns: STRING,
    duckdb([value, length, pad]) {
      if (name === 'rpad' && isShortPadding(length, pad))
        return sql`substr(${value} || repeat(${pad}, ${length}), 1, ${length})`;
      const padded = sql`${keyword(name)}(${value}, ${length}, nullif(${pad}, ''))`;
      if (typeof length.constant === 'number' && length.constant >= 0) return padded;
      return sql`CASE WHEN ${length} < 0 AND ${value} IS NOT NULL AND ${pad} <> ''
        THEN ${raise(text(`The length given to ${name} is negative`))} ELSE ${padded} END`;
    },
    spark: ([value, length, pad]) => sql`CASE WHEN ${length} < 0 AND ${value} IS NOT NULL AND ${pad} <> ''
      THEN ${spark.raise(spark.text(`The length given to ${name} is negative`))}
      WHEN ${pad} <> '' THEN ${keyword(name)}(${value}, ${length}, ${pad}) END`,
  });

export const joining = [
  scalarFunction({
    names: ['concat'],
    usage: 'value, ...',
    description: 'Joins strings, or binary values; NULL when one is NULL.',
    takes: {
      min: 0,
      max: Infinity,
      convert(args, site) {
        const types = args.map((argument) => accept(anyPrimitive, argument, site));
        return concatType(types).kind === 'string' ? types.map((type) => (isText(type) ? type : STRING)) : types;
      },
    },
    returns: (args) => concatType(args.map(({ type }) => type)),
    duckdb: (args, { returns }) =>
      returns.kind === 'char' ? sql`rtrim(${concatenated(args)}, ' ')` : concatenated(args),
    spark: (args, { returns }) => spark.fitted(sql`concat(${args})`, returns),
  }),
  scalarFunction({
    names: ['concat_ws'],
    usage: 'separator, str | array, ...',
    description: 'Joins strings and arrays of strings with a separator, leaving out NULL arguments.',
    takes: signature([onlyText, oneOf(onlyText, textArray)], { rest: oneOf(onlyText, textArray) }),
    returns: STRING,
    duckdb([separator, ...parts]) {
      const texts = parts.map((part) => (part.type.kind === 'array' ? joinElements(part, separator) : part));
      return sql`concat_ws(${separator}, ${texts})`;
    },
    spark([separator, ...parts]) {
      const texts = parts.map((part) =>
        part.type.kind === 'array' ? sql`array_join(${part}, ${separator}, 'null')` : part,
      );
      return sql`concat_ws(${separator}, ${texts})`;
    },
  }),
  padder('lpad', 'left'),
  padder('rpad', 'right'),
  scalarFunction({
    names: ['repeat'],
    usage: 'str, n',
    description: '`str`, `n` times over.',
    takes: [STRING, INT],
    returns: STRING,
    ...portable(([value, count]) => sql`repeat(${value}, ${count})`),
  }),
  scalarFunction({
    names: ['space'],
    usage: 'n',
    description: 'A string of `n` spaces.',
    takes: [INT],
    returns: STRING,
    ...portable(([count]) => sql`repeat(' ', ${count})`),
  }),
  scalarFunction({
    names: ['elt'],
    usage: 'n, str, ...',
    description: 'The `n`th of the strings, counted from 1; NULL when there is none.',
    takes: signature([castToInt, asString], { rest: asString }),
    returns: STRING,
    ...portable(([index, ...choices]) => {
      const branches = choices.map((choice, i) => sql`WHEN ${i + 1} THEN ${choice}`);
      return sql`CASE ${index} ${join(branches, ' ')} END`;
    }),
  }),
];
