import { invalid } from '../../core/errors.js';
import type { Expression } from '../syntax/query.js';
import { parseArithmetic } from './expressions.js';
import type { TokenStream } from './token-stream.js';

const CLOCKS = ['current_date', 'current_timestamp'];

/** The parser gives a time with a zone, and a bound floating-point parameter, as a cast of a literal. */
const isConstant = (value: Expression): boolean =>
  value.kind === 'literal' ||
  (value.kind === 'cast' && value.operand.kind === 'literal') ||
  (value.kind === 'call' && value.args.length === 0 && CLOCKS.includes(value.name));

/** A value in a PARTITION clause. As in Hive it is a constant: an unquoted `2019-01-21` must not become 1997. */
export function parsePartitionValue(tokens: TokenStream): Expression {
  const { position } = tokens;
  const [value, text] = tokens.withText(() => parseArithmetic(tokens));
  if (isConstant(value)) return value;
  throw invalid(`A partition value must be a constant, and ${text} is none. Put a date or a text in quotes.`, position);
}
