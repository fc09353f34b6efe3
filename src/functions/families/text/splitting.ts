import { arrayOf, mapOf, STRING } from '../../../core/data/types.js';
import { scalarFunction } from '../../definition.js';
import { literalOperand } from '../../duckdb/types.js';
import { hostFunction } from '../../host.js';
import { asString, onlyText, signature } from '../../parameters.js';
import * as spark from '../../spark/index.js';
import { bind, freshVariable, mapList, sql, text, typed, type Operand, type Sql } from '../../sql.js';
import { hostSplit } from './regex/in-host.js';
import { lowerSplit, plainDelimiter } from './regex/lower.js';
import { sentencesOf } from './sentences.js';
import { optional, textList } from './shared.js';

const PRIVILEGES = ['SELECT', 'UPDATE', 'CREATE', 'DROP', 'ALTER', 'INDEX', 'LOCK', 'READ', 'WRITE'];

const hostSentences = hostFunction({
  name: 'sentences',
  takes: ['text'],
  returns: 'text',
  run: (value) => JSON.stringify(sentencesOf(value)),
});

/** Keeps the elements that pass `test`, which also gets the position of each, from 1. */
function filterList(list: Sql, test: (element: Sql, position: Sql) => Sql): Sql {
  const [element, position] = [freshVariable(), freshVariable()];
  return sql`list_filter(${list}, lambda ${element}, ${position}: ${test(element, position)})`;
}

function orDefault(delimiter: Operand | undefined, fallback: string): Operand {
  if (!delimiter || delimiter.constant === null) return literalOperand(fallback, STRING);
  return delimiter.constant === undefined ? typed(sql`coalesce(${delimiter}, ${text(fallback)})`, STRING) : delimiter;
}

/** Java's `split` drops the empty pieces at the end, unless nothing was split. */
const withoutEmptyEnd = (list: Sql) =>
  bind(list, (pieces) => {
    const filled = sql`list_reverse(${mapList(pieces, STRING, (piece) => sql`${piece} <> ''`)})`;
    const count = sql`coalesce(len(${pieces}) + 1 - list_position(${filled}, true), 0)`;
    return sql`CASE WHEN len(${pieces}) = 1 THEN ${pieces} ELSE ${pieces}[:${count}] END`;
  });

/** A list of the key and, if the pair has one, the value. */
function splitPair(pair: Sql, delimiter: Operand): Sql {
  const plain = plainDelimiter(delimiter);
  if (!plain) return textList(hostSplit(pair, delimiter, sql`2`));
  const position = sql`strpos(${pair}, ${plain})`;
  return sql`CASE WHEN ${position} = 0 THEN [${pair}]
    ELSE [left(${pair}, ${position} - 1), substr(${pair}, ${position} + length(${plain}))] END`;
}

/** A key that repeats has its first place and its last value. */
const mapOfPairs = (list: Sql) =>
  bind(list, (pairs) =>
    bind(
      mapList(pairs, arrayOf(STRING), (pair) => sql`${pair}[1]`),
      (keys) => {
        const values = mapList(pairs, arrayOf(STRING), (pair) => sql`${pair}[2]`);
        const distinct = filterList(keys, (key, position) => sql`list_position(${keys}, ${key}) = ${position}`);
        const lastValue = (key: Sql) => sql`${pairs}[-list_position(list_reverse(${keys}), ${key})][2]`;
        return sql`CASE WHEN list_unique(${keys}) = len(${keys}) THEN map(${keys}, ${values})
          ELSE ${bind(distinct, (unique) => sql`map(${unique}, ${mapList(unique, STRING, lastValue)})`)} END`;
      },
    ),
  );

export const splitting = [
  scalarFunction({
    names: ['str_to_map'],
    usage: 'str[, between_pairs[, within_pair]]',
    description: 'Splits `str` into a map at two regular expressions, by default `,` and `:`. NULL gives an empty map.',
    takes: signature([onlyText], { optional: [onlyText, onlyText] }),
    returns: mapOf(STRING, STRING),
    duckdb(args) {
      const [, between, within] = optional(args);
      const pieces = withoutEmptyEnd(sql`coalesce(${lowerSplit(args[0], orDefault(between, ','))}, [])`);
      return mapOfPairs(mapList(pieces, STRING, (piece) => splitPair(piece, orDefault(within, ':'))));
    },
    spark(args) {
      const [, between, within] = optional(args);
      const delimiter = (given: Operand | undefined, fallback: string) =>
        sql`coalesce(nullif(coalesce(${given ?? sql`NULL`}, ${spark.text(fallback)}), ''), '(?:)')`;
      const pieces = spark.bind(sql`coalesce(split(${args[0]}, ${delimiter(between, ',')}), array())`, (all) =>
        spark.filterList(
          all,
          (_, i) => sql`size(${all}) = 1 OR array_max(slice(${all}, ${i} + 1, size(${all}))) <> ''`,
        ),
      );
      const entry = (piece: Sql) =>
        spark.bind(sql`split(${piece}, ${delimiter(within, ':')}, 2)`, (pair) => sql`struct(${pair}[0], ${pair}[1])`);
      return sql`map_from_entries(${spark.mapList(pieces, STRING, entry)})`;
    },
  }),
  scalarFunction({
    names: ['sentences'],
    usage: 'str[, language[, country]]',
    description: 'The sentences of `str`, each as an array of its words. The rules are the same for every language.',
    takes: signature([asString], { optional: [asString, asString] }),
    returns: arrayOf(arrayOf(STRING)),
    duckdb: ([value]) => sql`from_json(${hostSentences(value)}, '[["VARCHAR"]]')`,
  }),
  scalarFunction({
    names: ['split_map_privs'],
    usage: 'flags',
    description: `The privileges that have a 1 in a list such as \`1 0 1\`, out of ${PRIVILEGES.join(', ')}.`,
    takes: [asString],
    returns: arrayOf(STRING),
    duckdb([flags]) {
      const granted = filterList(sql`[${PRIVILEGES.map(text)}]`, (_, i) => sql`split_part(${flags}, ' ', ${i}) = '1'`);
      return sql`CASE WHEN ${flags} IS NOT NULL THEN ${granted} END`;
    },
  }),
];
