// The parameters and small lowerings that text functions share.
import { BINARY, INT, isPrimitive, STRING, type Field, type StructType } from '../../../core/data/types.js';
import type { Value } from '../../../core/data/values.js';
import type { Expr } from '../../../spi/expr.js';
import type { CallSite } from '../../definition.js';
import { structValue, tableRow } from '../../duckdb/types.js';
import { encodeUtf8 } from '../../duckdb/utf8.js';
import { castTo, matching, oneOf, onlyText } from '../../parameters.js';
import { bind, freshVariable, join, sql, text, type Operand, type Sql } from '../../sql.js';

export const onlyBinary = matching('binary', (type) => type.kind === 'binary', BINARY);

export const textOrBinary = oneOf(onlyText, onlyBinary);

/** Binary as it is, and whatever converts to a string. */
export const stringOrBinary = oneOf(STRING, onlyBinary);

export const bytesOf = (value: Operand): Sql => (value.type.kind === 'binary' ? value : encodeUtf8(value));

/** The call's arguments with no promise that any is there, for reading the optional ones. */
export const optional = <T extends Expr | Operand>(args: readonly T[]): readonly (T | undefined)[] => args;

export const isAscii = (value: Sql): Sql => sql`strlen(${value}) = length(${value})`;

/** NULL when a part is. A chain of `||` is as deep as it is long, and the engine limits depth. */
export function concatenated(parts: readonly Sql[]): Sql {
  if (parts.length === 0) return text('');
  const half = parts.length >> 1;
  if (half < 8) return join(parts, ' || ');
  return sql`(${concatenated(parts.slice(0, half))}) || (${concatenated(parts.slice(half))})`;
}

/** What precedes the first `mark`, or all. The engine's `strpos` is several times slower than its `split_part`. */
export const before = (value: Sql, mark: string): Sql => sql`split_part(${value}, ${text(mark)}, 1)`;

/** What follows the first `mark`; NULL when there is none. */
export const after = (value: Sql, mark: string): Sql =>
  bind(
    value,
    (whole) => sql`CASE WHEN contains(${whole}, ${text(mark)})
      THEN substr(${whole}, length(${before(whole, mark)}) + ${[...mark].length + 1}) END`,
  );

/** A `replace` for each of this many characters is still quicker than one `translate` or regular expression. */
export const FEW_CHARACTERS = 6;

/** Applies the replacements at once. Undefined when a later one would change what an earlier one has put in. */
export function replaceEach(value: Sql, pairs: readonly (readonly [from: string, to: string])[]): Sql | undefined {
  if (pairs.some(([, to], i) => pairs.slice(i + 1).some(([from]) => to.includes(from)))) return undefined;
  return pairs.reduce((result, [from, to]) => sql`replace(${result}, ${text(from)}, ${text(to)})`, value);
}

/** `use` gets the text of bytes that are valid UTF-8. Where it gives NULL, or they are not, the result is `otherwise`. */
export const ifUtf8 = (bytes: Sql, use: (decoded: Sql) => Sql, otherwise: Sql): Sql =>
  bind(
    sql`decode(${bytes}, 'replace')`,
    (decoded) => sql`coalesce(CASE WHEN encode(${decoded}) = ${bytes} THEN ${use(decoded)} END, ${otherwise})`,
  );

export const asInteger = (value: Sql): Sql => sql`CAST(${value} AS INTEGER)`;

/** Takes a number or text in the place of an INT, as CAST would. */
export const castToInt = castTo(INT, 'a primitive type', isPrimitive);

/** The value of an argument that has to be a literal. */
export const constantOf = (argument: Expr, site: CallSite): Value =>
  argument.kind === 'literal' ? argument.value : site.fail(`${site.name} takes only a constant here`, argument);

/** Keeps the elements that pass `test`, which also gets the position of each, from 1. */
export function filterList(list: Sql, test: (element: Sql, position: Sql) => Sql): Sql {
  const [element, position] = [freshVariable(), freshVariable()];
  return sql`list_filter(${list}, lambda ${element}, ${position}: ${test(element, position)})`;
}

// The engine builds a hash table for each row of `list_unique`, which pays only for a long list.
const SHORT_LIST = 24;

export const areDistinct = (list: Sql): Sql =>
  bind(list, (all) => {
    const repeated = filterList(all, (element, position) => sql`list_position(${all}, ${element}) < ${position}`);
    return sql`CASE WHEN len(${all}) > ${SHORT_LIST} THEN list_unique(${all}) = len(${all}) ELSE len(${repeated}) = 0 END`;
  });

/** The list that a host function gave as a JSON array. */
export const textList = (json: Sql): Sql => sql`from_json(${json}, '["VARCHAR"]')`;

/** The single row of a table function. */
export const oneRow = (cells: readonly Sql[]): Sql => sql`[${tableRow(cells)}]`;

/** A struct with a string for each of these, as `stringStruct` makes it. */
export const stringsFor = (items: readonly unknown[]): StructType => ({
  kind: 'struct',
  fields: items.map((_, i) => ({ name: `c${i}`, type: STRING })),
});

export const stringStruct = (values: readonly Sql[]): Sql => structValue(values.map((value, i) => [`c${i}`, value]));

/** A string column for each argument after the first. */
export const columnPerArgument = (args: readonly Expr[]): readonly Field[] => stringsFor(args.slice(1)).fields;
