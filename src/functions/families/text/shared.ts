// The parameters and small lowerings that text functions share.
import { BINARY, INT, isPrimitive, STRING, type Field } from '../../../core/data/types.js';
import type { Value } from '../../../core/data/values.js';
import type { Expr } from '../../../spi/expr.js';
import type { CallSite } from '../../definition.js';
import { structValue } from '../../duckdb/types.js';
import { encodeUtf8 } from '../../duckdb/utf8.js';
import { castTo, matching, oneOf, onlyText } from '../../parameters.js';
import { sql, type Operand, type Sql } from '../../sql.js';

export const onlyBinary = matching('binary', (type) => type.kind === 'binary', BINARY);

export const textOrBinary = oneOf(onlyText, onlyBinary);

/** Binary as it is, and whatever converts to a string. */
export const stringOrBinary = oneOf(STRING, onlyBinary);

export const bytesOf = (value: Operand): Sql => (value.type.kind === 'binary' ? value : encodeUtf8(value));

/** The call's arguments with no promise that any is there, for reading the optional ones. */
export const optional = <T extends Expr | Operand>(args: readonly T[]): readonly (T | undefined)[] => args;

export const isAscii = (value: Sql): Sql => sql`strlen(${value}) = length(${value})`;

export const asInteger = (value: Sql): Sql => sql`CAST(${value} AS INTEGER)`;

/** Takes a number or text in the place of an INT, as CAST would. */
export const castToInt = castTo(INT, 'a primitive type', isPrimitive);

/** The value of an argument that has to be a literal. */
export const constantOf = (argument: Expr, site: CallSite): Value =>
  argument.kind === 'literal' ? argument.value : site.fail(`${site.name} takes only a constant here`, argument);

/** The list that a host function gave as a JSON array. */
export const textList = (json: Sql): Sql => sql`from_json(${json}, '["VARCHAR"]')`;

/** The single row of a table function. */
export const oneRow = (cells: readonly Sql[]): Sql =>
  sql`[${structValue(cells.map((cell, i) => [`f${i}`, cell] as const))}]`;

/** A string column for each argument after the first. */
export const columnPerArgument = (args: readonly Expr[]): Field[] =>
  args.slice(1).map((_, i) => ({ name: `c${i}`, type: STRING }));
