// The parameters that text functions share.
import { BINARY, isText, STRING } from '../../../core/types.js';
import type { Expr } from '../../../spi/expr.js';
import { castTo, matching, oneOf } from '../../parameters.js';
import { sql, type Operand, type Sql } from '../../sql.js';

/** Unlike the bare type STRING, it takes no number and no date. */
export const onlyText = castTo(STRING, 'a string', isText);

export const onlyBinary = matching('binary', (type) => type.kind === 'binary', BINARY);

export const textOrBinary = oneOf(onlyText, onlyBinary);

/** Binary as it is, and whatever converts to a string. */
export const stringOrBinary = oneOf(STRING, onlyBinary);

export const bytesOf = (value: Operand): Sql => (value.type.kind === 'binary' ? value : sql`encode(${value})`);

/** The call's arguments with no promise that any is there, for reading the optional ones. */
export const optional = <T extends Expr | Operand>(args: readonly T[]): readonly (T | undefined)[] => args;
