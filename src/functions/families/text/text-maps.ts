// str_to_map, and the look-up of one key in its result.
import { mapOf, STRING } from '../../../core/data/types.js';
import { at } from '../../../core/lists.js';
import { call, literal, type Call, type Expr } from '../../../spi/expr.js';
import { scalarFunction, type Arguments, tableFunction } from '../../definition.js';
import { literalOperand } from '../../duckdb/types.js';
import { onlyText, signature } from '../../parameters.js';
import * as spark from '../../spark/index.js';
import { bind, mapList, sql, text, typed, type Operand, type Sql } from '../../sql.js';
import { hostPairs } from './regex/in-host.js';
import { lowerSplit, plainDelimiter } from './regex/lower.js';
import { after, areDistinct, before, filterList, optional } from './shared.js';

const [BETWEEN_PAIRS, WITHIN_PAIR] = [',', ':'];

function orDefault(delimiter: Operand | undefined, fallback: string): Operand {
  if (!delimiter || delimiter.constant === null) return literalOperand(fallback, STRING);
  return delimiter.constant === undefined ? typed(sql`coalesce(${delimiter}, ${text(fallback)})`, STRING) : delimiter;
}

/** `make` gets the list of the keys, each once, and that of their values. */
function lowerPairs(args: Arguments<Operand>, make: (keys: Sql, values: Sql) => Sql): Sql {
  const [value] = args;
  const [between, within] = [orDefault(optional(args)[1], BETWEEN_PAIRS), orDefault(optional(args)[2], WITHIN_PAIR)];
  const lists = sql`coalesce(from_json(${hostPairs(value, between, within)}, '[["VARCHAR"]]'), [[], []])`;
  const host = bind(lists, (both) => make(sql`${both}[1]`, sql`${both}[2]`));
  const delimiter = plainDelimiter(within.constant);
  if (!delimiter) return host;
  // Java's `split` drops the empty pieces at the end. One is dropped here, and more by the host.
  const trimmed = bind(
    sql`coalesce(${lowerSplit(value, between)}, [])`,
    (all) => sql`CASE WHEN len(${all}) > 1 AND ${all}[-1] = '' THEN ${all}[:-2] ELSE ${all} END`,
  );
  return bind(trimmed, (pairs) =>
    bind(
      mapList(pairs, STRING, (pair) => before(pair, delimiter)),
      (keys) => sql`CASE WHEN ${pairs}[-1] = '' OR NOT ${areDistinct(keys)} THEN ${host}
        ELSE ${make(
          keys,
          mapList(pairs, STRING, (pair) => after(pair, delimiter)),
        )} END`,
    ),
  );
}

/** Building a map costs the engine more than all the rest of `str_to_map(…)['key']`, so this call builds none. */
export function withoutTextMap({ name, args: [map, key] }: Call): Expr | undefined {
  if (name !== 'index' || map?.kind !== 'call' || map.name !== 'str_to_map') return undefined;
  const [, between = literal(BETWEEN_PAIRS, STRING), within = literal(WITHIN_PAIR, STRING)] = map.args;
  const wanted = key?.kind === 'literal' ? key.value : null;
  const delimiter = within.kind === 'literal' ? plainDelimiter(within.value) : undefined;
  if (!delimiter || typeof wanted !== 'string' || wanted === '') return undefined;
  // No key holds the delimiter, or runs into it.
  if ((wanted + delimiter).indexOf(delimiter) < wanted.length) return undefined;
  const constants = [wanted, wanted + delimiter].map((each) => literal(each, STRING));
  return call('str_to_map_value', [at(map.args, 0), between, ...constants], STRING);
}

export const textMaps = [
  scalarFunction({
    names: ['str_to_map'],
    usage: 'str[, between_pairs[, within_pair]]',
    description: 'Splits `str` into a map at two regular expressions, by default `,` and `:`. NULL gives an empty map.',
    takes: signature([onlyText], { optional: [onlyText, onlyText] }),
    returns: mapOf(STRING, STRING),
    duckdb: (args) => lowerPairs(args, (keys, values) => sql`map(${keys}, ${values})`),
    spark(args) {
      const [, between, within] = optional(args);
      const delimiter = (given: Operand | undefined, fallback: string) =>
        sql`coalesce(nullif(coalesce(${given ?? sql`NULL`}, ${spark.text(fallback)}), ''), '(?:)')`;
      const pieces = spark.bind(
        sql`coalesce(split(${args[0]}, ${delimiter(between, BETWEEN_PAIRS)}), array())`,
        (all) =>
          spark.filterList(
            all,
            (_, i) => sql`size(${all}) = 1 OR array_max(slice(${all}, ${i} + 1, size(${all}))) <> ''`,
          ),
      );
      const entry = (piece: Sql) =>
        spark.bind(
          sql`split(${piece}, ${delimiter(within, WITHIN_PAIR)}, 2)`,
          (pair) => sql`struct(${pair}[0], ${pair}[1])`,
        );
      return sql`map_from_entries(${spark.mapList(pieces, STRING, entry)})`;
    },
  }),
  tableFunction({
    names: ['str_to_rows'],
    internal: true,
    usage: 'str[, between_pairs[, within_pair]]',
    description: 'A row for each key and value of `str_to_map`.',
    takes: signature([onlyText], { optional: [onlyText, onlyText] }),
    columns: () => ['key', 'value'].map((name) => ({ name, type: STRING })),
    duckdb: (args) =>
      lowerPairs(args, (keys, values) => sql`CAST(list_zip(${keys}, ${values}) AS STRUCT(f0 VARCHAR, f1 VARCHAR)[])`),
  }),
  scalarFunction({
    names: ['str_to_map_value'],
    internal: true,
    usage: 'str, between_pairs, key, prefix',
    description: 'What follows `prefix` in the last pair that starts with it or is just `key`.',
    takes: [STRING, STRING, STRING, STRING],
    returns: STRING,
    duckdb([value, between, key, prefix]) {
      const pairs = lowerSplit(value, orDefault(between, BETWEEN_PAIRS));
      const found = filterList(pairs, (pair) => sql`starts_with(${pair}, ${prefix}) OR ${pair} = ${key}`);
      return bind(
        sql`${found}[-1]`,
        (pair) => sql`CASE WHEN ${pair} <> ${key} THEN substr(${pair}, length(${prefix}) + 1) END`,
      );
    },
  }),
];
