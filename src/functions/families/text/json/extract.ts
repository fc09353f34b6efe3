// Extracts from JSON text: in the engine for the plain cases, and in the host wherever the two could disagree.
import { hostFunction } from '../../../host.js';
import { bind, join, share, sql, text, typed, type Operand, type Sql } from '../../../sql.js';
import { memoize } from '../../memoize.js';
import { areDistinct, filterList } from '../shared.js';
import { followPath, isPlainStep, parsePath, type PathStep } from './paths.js';
import { JsonSyntaxError, jsonText, parseJson, type Json } from './tree.js';

const pathOf = memoize(parsePath);

function extract(document: string, steps: readonly PathStep[] | undefined): string | null {
  let tree: Json;
  try {
    tree = parseJson(document);
  } catch (error) {
    if (error instanceof JsonSyntaxError) return null;
    throw error;
  }
  return steps ? jsonText(followPath(tree, steps)) : null;
}

const hostByPath = hostFunction({
  name: 'json_by_path',
  takes: ['text', 'text'],
  returns: 'text',
  run: (document, path) => extract(document, pathOf(path)),
});

const hostByKey = hostFunction({
  name: 'json_by_key',
  takes: ['text', 'text'],
  returns: 'text',
  run: (document, key) => extract(document, [{ key, indexes: [] }]),
});

/** Finds what DuckDB accepts and Jackson does not: a comma before a closing bracket, NaN and infinity. */
const LAX_SYNTAX = ',\\s*[\\]}]|[:,[]\\s*-?(?i:nan|inf(?:inity)?)\\s*[,\\]}]';

const twice = (key: string) => `(?s:"${key}"\\s*:.*"${key}"\\s*:)`;

// RE2's automaton has a state for each set of the keys that it has seen once.
const KEYS_PER_PATTERN = 5;

/** The plain values that DuckDB prints as Java does, which is all but the doubles that Java gives an exponent. */
const PRINTS_ALIKE = text('true|false|-?\\d+|-?(?:[1-9]\\d{0,6}\\.\\d+|0\\.0{0,2}[1-9]\\d*|0\\.0)');

const ODD_DOUBLE_INSIDE = text('[:,[]-?(?:\\d{8,}\\.|0\\.000|[\\d.]+[eE])');
const STRING_OR_KEY = text('"(?:[^"\\\\]|\\\\.)*":?');

/** Whether DuckDB's text of an object or array is surely Hive's, which would merge equal keys. */
function containerPrintsAlike(json: Sql): Sql {
  const keys = filterList(sql`regexp_extract_all(${json}, ${STRING_OR_KEY})`, (token) => sql`ends_with(${token}, ':')`);
  const isFlat = sql`NOT contains(substr(${json}, 2), '{')`;
  return sql`left(${json}, 1) IN ('[', '{') AND NOT regexp_matches(${json}, ${ODD_DOUBLE_INSIDE})
    AND ${areDistinct(sql`CASE WHEN ${isFlat} THEN json_keys(${json}) ELSE ${keys} END`)}`;
}

/** A path as the engine spells it, and each key on it with the path of its object. */
interface EnginePath {
  readonly path: Sql;
  readonly lookups: readonly { readonly parent: string; readonly key: string }[];
}

function enginePath(steps: readonly PathStep[] | undefined): EnginePath | undefined {
  if (!steps?.every(isPlainStep)) return undefined;
  let path = '$';
  const lookups = [];
  for (const { key, indexes } of steps) {
    if (key !== undefined) lookups.push({ parent: path, key });
    path += (key === undefined ? '' : `."${key}"`) + indexes.map((index) => `[${index}]`).join('');
  }
  return path === '$' ? undefined : { path: text(path), lookups };
}

/** False for nearly every document, in one pass for a few keys. Then none of the paths needs `isOdd`. */
function mayBeOdd(document: Sql, paths: readonly EnginePath[]): Sql {
  const signs = [LAX_SYNTAX, ...new Set(paths.flatMap(({ lookups }) => lookups.map(({ key }) => twice(key))))];
  const tests = [];
  while (signs.length > 0) {
    tests.push(sql`regexp_matches(${document}, ${text(signs.splice(0, KEYS_PER_PATTERN).join('|'))})`);
  }
  return sql`(${join(tests, ' OR ')})`;
}

/** Of two equal keys, DuckDB takes the first and Hive the last. */
function isOdd(document: Sql, { lookups }: EnginePath): Sql {
  const repeats = lookups.map(
    ({ parent }) => sql`NOT ${areDistinct(sql`try(json_keys(${document}, ${text(parent)}))`)}`,
  );
  return join([sql`regexp_matches(${document}, ${text(LAX_SYNTAX)})`, ...repeats], ' OR ');
}

/** Hive's text for what the engine has `extracted`. */
function checked(document: Sql, path: EnginePath, extracted: Sql, isSuspect: Sql, host: Sql): Sql {
  // Nothing found is final only in valid JSON in which no key was looked up in an array.
  const parents = [...new Set(['$', ...path.lookups.map(({ parent }) => parent)])].map(text);
  const isMissing = sql`NOT list_contains(try(json_type(${document}, [${parents}]))[2:], 'ARRAY')`;
  return bind(
    sql`CAST(${extracted} AS VARCHAR)`,
    (found) => sql`CASE WHEN CASE WHEN ${isSuspect} THEN ${isOdd(document, path)} END THEN ${host}
      WHEN starts_with(${found}, '"') THEN CASE WHEN contains(${found}, '\')
        THEN json_extract_string(${found}, '$') ELSE split_part(${found}, '"', 2) END
      WHEN regexp_full_match(${found}, ${PRINTS_ALIKE}) THEN ${found}
      WHEN ${found} = 'null' OR ${document} IS NULL THEN NULL
      WHEN CASE WHEN ${found} IS NULL THEN ${isMissing} ELSE ${containerPrintsAlike(found)} END THEN ${found}
      ELSE ${host} END`,
  );
}

export function extractByPath(document: Sql, written: Operand): Sql {
  const host = hostByPath(document, written);
  const path = typeof written.constant === 'string' ? enginePath(pathOf(written.constant)) : undefined;
  if (!path) return host;
  return checked(document, path, sql`try(json_extract(${document}, ${path.path}))`, mayBeOdd(document, [path]), host);
}

/** Gives `build` the value of each key, for all of which the engine parses the document once. */
export function extractByKeys(document: Sql, keys: readonly Operand[], build: (values: Sql[]) => Sql): Sql {
  const paths = keys.map(({ constant: key }) =>
    typeof key === 'string' ? enginePath([{ key, indexes: [] }]) : undefined,
  );
  const plain = paths.filter((path) => path !== undefined);
  if (plain.length === 0) return build(keys.map((key) => hostByKey(document, key)));
  const shared = [sql`try(json_extract(${document}, [${plain.map(({ path }) => path)}]))`, mayBeOdd(document, plain)];
  return share(
    shared.map((each) => typed(each, { kind: 'void' })),
    ([extracted, isSuspect]) =>
      build(
        keys.map((key, i) => {
          const [path, host] = [paths[i], hostByKey(document, key)];
          return path ? checked(document, path, sql`${extracted}[${plain.indexOf(path) + 1}]`, isSuspect, host) : host;
        }),
      ),
  );
}
