import { typeFromText } from '../../../core/data/type-text.js';
import { arrayOf, mapPrimitives, STRING } from '../../../core/data/types.js';
import { messageOf } from '../../../core/errors.js';
import { scalarFunction, tableFunction } from '../../definition.js';
import { lowerCast } from '../../duckdb/cast.js';
import { engineType, nativeCast } from '../../duckdb/types.js';
import { hostFunction } from '../../host.js';
import { asString, onlyText, signature } from '../../parameters.js';
import { sql, text, typed } from '../../sql.js';
import { memoize } from '../memoize.js';
import { conformingPattern } from './json/conforming.js';
import { extractByKeys, extractByPath, extractByPaths } from './json/extract.js';
import { extractOnSpark } from './json/on-spark.js';
import { parsePath } from './json/paths.js';
import { NotJson, parseJson } from './json/tree.js';
import { conformJson } from './json/typed.js';
import { columnPerArgument, constantOf, oneRow, stringsFor, stringStruct } from './shared.js';

/** In this place Hive takes field names with spaces and no quotes, and DECIMAL with no precision. */
const typeOf = memoize((written) =>
  typeFromText(
    written
      .toLowerCase()
      .replace(/\s+/g, ' ')
      .replace(/ ?([<>(),:]) ?/g, '$1')
      .replace(/(?<=[<,])[\w .$]+(?=:)/g, '`$&`')
      .replace(/\bdecimal(?=[,>]|$)/g, 'decimal(10,0)')
      .trim(),
  ),
);

const hostConform = hostFunction({
  name: 'json_conform',
  takes: ['text', 'text'],
  returns: 'text',
  run(document, type) {
    if (document.trim() === '') return null;
    try {
      const tree = parseJson(document);
      if (tree instanceof NotJson) throw new Error(tree.message);
      return conformJson(tree, typeOf(type));
    } catch (error) {
      throw new Error(`Error parsing json: ${messageOf(error)}`, { cause: error });
    }
  },
});

export const json = [
  scalarFunction({
    names: ['get_json_object'],
    usage: 'json, path',
    description:
      'The value at a path such as `$.a[0].b` or `$.a[*]`, as text; NULL if there is none or the JSON is bad.',
    takes: [STRING, STRING],
    returns: STRING,
    duckdb: ([document, path]) => extractByPath(document, path),
    spark: ([document, { constant }]) =>
      extractOnSpark(document, typeof constant === 'string' ? parsePath(constant) : undefined),
  }),
  scalarFunction({
    names: ['get_json_objects'],
    internal: true,
    usage: 'json, path, ...',
    description: 'A struct with what `get_json_object` gives for each path.',
    takes: signature([STRING, STRING], { rest: STRING }),
    returns: ([, ...paths]) => stringsFor(paths),
    duckdb: ([document, ...paths]) => extractByPaths(document, paths, stringStruct),
  }),
  tableFunction({
    names: ['json_tuple'],
    usage: 'json, key, ...',
    description: 'One row with the value of each key of a JSON object, as text.',
    takes: signature([onlyText, onlyText], { rest: onlyText }),
    columns: columnPerArgument,
    duckdb: ([document, ...keys]) => extractByKeys(document, keys, oneRow),
    spark([document, ...keys]) {
      const cells = keys.flatMap(
        ({ constant: key }) => (typeof key === 'string' && extractOnSpark(document, [{ key, indexes: [] }])) || [],
      );
      return cells.length === keys.length ? sql`array(struct(${cells}))` : undefined;
    },
  }),
  scalarFunction({
    names: ['json_read'],
    usage: 'json, type',
    description: 'Reads JSON as a value of a type that is given as constant text, such as `array<struct<a:int>>`.',
    takes: [asString, asString],
    returns([, type], site) {
      const written = String(constantOf(type, site));
      try {
        return typeOf(written);
      } catch {
        return site.fail(`'${written}' is not a Hive type`);
      }
    },
    duckdb([document, type], { returns, settings }) {
      // In a list, so that a string at the root loses its quotes as the nested ones do.
      const listed = sql`CAST('[' || ${hostConform(document, type)} || ']' AS JSON)`;
      const ofTexts = mapPrimitives(returns, () => STRING);
      const inHost = sql`${nativeCast(listed, arrayOf(ofTexts))}[1]`;
      const pattern = conformingPattern(returns);
      const inEngine = sql`try(from_json(${document}, ${text(JSON.stringify(engineType(ofTexts).text))}))`;
      const texts = pattern
        ? sql`coalesce(CASE WHEN regexp_full_match(${document}, ${text(pattern)}) THEN ${inEngine} END, ${inHost})`
        : inHost;
      // Only the engine's own cast from text reads the escapes that stand for bytes.
      const withBytes = mapPrimitives(returns, (leaf) => (leaf.kind === 'binary' ? leaf : STRING));
      return lowerCast(typed(nativeCast(texts, withBytes), withBytes), returns, settings);
    },
  }),
];
