// Extracts from JSON text: in the engine for the plain cases, and in the host wherever the two could disagree.
import { hostFunction } from '../../../host.js';
import { bind, sql, text, type Operand, type Sql } from '../../../sql.js';
import { memoize } from '../../memoize.js';
import { areDistinct, filterList } from '../shared.js';
import { followPath, isPlainStep, parsePath, type PathStep } from './paths.js';
import { jsonText, NotJson, parseJson } from './tree.js';

const pathOf = memoize(parsePath);

function extract(document: string, steps: readonly PathStep[] | undefined): string | null {
  const tree = parseJson(document);
  return steps && !(tree instanceof NotJson) ? jsonText(followPath(tree, steps)) : null;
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

/** May spell a key in a way that `twice` does not find. */
const ESCAPED_LETTER = '\\\\u00[2-7]';

// RE2's automaton has a state for each set of the keys that it has seen once.
const MAX_KEYS_IN_PATTERN = 5;

/** The plain values that DuckDB prints as Java does, which is all but the doubles that Java gives an exponent. */
const PRINTS_ALIKE = text('true|false|-?\\d+|-?(?:[1-9]\\d{0,6}\\.\\d+|0\\.0{0,2}[1-9]\\d*|0\\.0)');

/** Finds all but an object or array without a double that Java gives an exponent. */
const PRINTS_OTHERWISE = text('^(?:[^[{]|$)|[:,[]-?(?:\\d{8,}\\.|0\\.000|[\\d.]+[eE])');

/** Whether one of the objects that `paths` finds has a key twice. */
const repeatsKey = (json: Sql, paths: Sql) =>
  sql`len(${filterList(sql`json_keys(${json}, ${paths})`, (keys) => sql`NOT ${areDistinct(keys)}`)}) > 0`;

/** For JSON as the engine prints it. */
const hasDistinctKeys = (json: Sql) => sql`CASE WHEN NOT ${areDistinct(sql`json_keys(${json})`)} THEN false
  WHEN contains(substr(${json}, 2), '{') THEN NOT ${repeatsKey(json, text('$.**'))} ELSE true END`;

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

/** Whether the engine can follow the paths in the document. Of two equal keys it takes the first, and Hive the last. */
function isPlainFor(document: Sql, paths: readonly EnginePath[]): Sql {
  const lookups = paths.flatMap((path) => path.lookups);
  const keys = new Set(lookups.map(({ key }) => key));
  const parents = [...new Set(lookups.map(({ parent }) => parent))].map(text);
  const isLax = sql`regexp_matches(${document}, ${text(LAX_SYNTAX)})`;
  const isOdd = parents.length > 0 ? sql`${repeatsKey(document, sql`[${parents}]`)} OR ${isLax}` : isLax;
  const signs = [LAX_SYNTAX, ESCAPED_LETTER, ...[...keys].map(twice)].join('|');
  const isSuspect = keys.size > MAX_KEYS_IN_PATTERN ? sql`true` : sql`regexp_matches(${document}, ${text(signs)})`;
  // A `try` would spare one parse, but one bad document makes it evaluate its whole batch again, row by row.
  return sql`CASE WHEN NOT json_valid(${document}) THEN false WHEN ${isSuspect} THEN (${isOdd}) IS NOT TRUE ELSE true END`;
}

/** The engine's JSON text of a value: empty when the path finds none, and NULL unless the document is plain. */
const ifPlain = (isPlain: Sql, value: Sql) =>
  sql`CASE WHEN ${isPlain} THEN coalesce(CAST(${value} AS VARCHAR), '') END`;

/** Hive's text for a result of `ifPlain`. */
function checked(document: Sql, { lookups }: EnginePath, extracted: Sql, host: Sql): Sql {
  // Nothing found is final only if no key was looked up in an array.
  const parents = lookups.filter(({ parent }) => parent !== '$').map(({ parent }) => text(parent));
  const isMissing =
    parents.length > 0 ? sql`NOT list_contains(json_type(${document}, [${parents}]), 'ARRAY')` : sql`true`;
  return bind(
    extracted,
    (found) => sql`CASE WHEN starts_with(${found}, '"') THEN CASE WHEN contains(${found}, '\')
        THEN json_extract_string(${found}, '$') ELSE split_part(${found}, '"', 2) END
      WHEN regexp_full_match(${found}, ${PRINTS_ALIKE}) THEN ${found}
      WHEN ${found} = 'null' OR coalesce(${document}, '') = '' THEN NULL
      WHEN CASE WHEN ${found} = '' THEN ${isMissing} END THEN NULL
      WHEN CASE WHEN NOT regexp_matches(${found}, ${PRINTS_OTHERWISE}) THEN ${hasDistinctKeys(found)} END THEN ${found}
      ELSE ${host} END`,
  );
}

/** What to extract: in the engine if there is a path for it, and otherwise or in doubt by the host. */
interface Extraction {
  readonly path: EnginePath | undefined;
  readonly host: Sql;
}

const byPath = (document: Sql, written: Operand): Extraction => ({
  path: typeof written.constant === 'string' ? enginePath(pathOf(written.constant)) : undefined,
  host: hostByPath(document, written),
});

const byKey = (document: Sql, key: Operand): Extraction => ({
  path: typeof key.constant === 'string' ? enginePath([{ key: key.constant, indexes: [] }]) : undefined,
  host: hostByKey(document, key),
});

export function extractByPath(document: Sql, written: Operand): Sql {
  const { path, host } = byPath(document, written);
  if (!path) return host;
  const extracted = ifPlain(isPlainFor(document, [path]), sql`json_extract(${document}, ${path.path})`);
  return checked(document, path, extracted, host);
}

/** Gives `build` the value for each argument. The engine reads the document once for all of them. */
const extractAll =
  (extraction: typeof byPath) =>
  (document: Sql, args: readonly Operand[], build: (values: Sql[]) => Sql): Sql => {
    const extractions = args.map((argument) => extraction(document, argument));
    const plain = extractions.flatMap(({ path }) => path ?? []);
    const list = sql`json_extract(${document}, [${plain.map(({ path }) => path)}])`;
    return bind(sql`CASE WHEN ${isPlainFor(document, plain)} THEN ${list} END`, (all) =>
      build(
        extractions.map(({ path, host }) => {
          if (!path) return host;
          return checked(
            document,
            path,
            ifPlain(sql`${all} IS NOT NULL`, sql`${all}[${plain.indexOf(path) + 1}]`),
            host,
          );
        }),
      ),
    );
  };

export const [extractByPaths, extractByKeys] = [extractAll(byPath), extractAll(byKey)];
