// Binds the parameters that some clients send beside a statement. Each becomes a literal, so a value is never syntax.
import { tokenize, type Token } from '../../compiler/parser/lexer.js';
import { invalid } from '../../core/errors.js';
import { quoteText } from '../../core/names.js';

export interface Parameter {
  /** For `:name`. Those without one fill each `?` in turn. */
  readonly name?: string | undefined;
  /** Such as INTEGER or DECIMAL(5,2); STRING when absent. */
  readonly type?: string | undefined;
  /** Absent for NULL. */
  readonly value?: string | undefined;
}

type Literal = (value: string) => string | undefined;

// A dollar sign would start a variable.
const quoted = (value: string) => quoteText(value).replaceAll('$', '\\u0024');
const matching =
  (pattern: RegExp, suffix = ''): Literal =>
  (value) =>
    pattern.test(value) ? value + suffix : undefined;
const INTEGER = /^-?\d+$/;
const NUMBER = /^-?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const floating =
  (type: string): Literal =>
  (value) =>
    NUMBER.test(value) || /^(NaN|-?Infinity)$/.test(value) ? `CAST('${value}' AS ${type})` : undefined;
// Arrow results give a timestamp's clock as UTC, so one that is sent in UTC reads back the same.
const timestamp: Literal = (value) => `TIMESTAMP ${quoted(value.replace(/^([\d-]+)T/, '$1 ').replace(/Z$/, ''))}`;

const LITERALS = new Map<string, Literal>([
  ['STRING', quoted],
  ['BOOLEAN', matching(/^(true|false)$/i)],
  ['TINYINT', matching(INTEGER, 'Y')],
  ['SMALLINT', matching(INTEGER, 'S')],
  ['INT', matching(INTEGER)],
  ['INTEGER', matching(INTEGER)],
  ['BIGINT', matching(INTEGER, 'L')],
  ['FLOAT', floating('FLOAT')],
  ['DOUBLE', floating('DOUBLE')],
  ['DECIMAL', matching(NUMBER, 'BD')],
  ['DATE', (value) => `DATE ${quoted(value)}`],
  ['TIMESTAMP', timestamp],
  ['TIMESTAMP_NTZ', timestamp],
  ['INTERVAL MONTH', (value) => `INTERVAL ${quoted(value)} MONTH`],
  ['INTERVAL DAY', (value) => `INTERVAL ${quoted(value)} DAY`],
]);

function literalOf({ type = 'STRING', value }: Parameter, { at }: Token): string {
  if (value === undefined) return 'NULL';
  const write = LITERALS.get(type.toUpperCase().replace(/\(.*/, ''));
  if (!write) throw invalid(`A parameter cannot have the type ${type}`, at);
  const literal = write(value);
  if (literal === undefined) throw invalid(`The parameter's value is not a valid ${type}`, at);
  return literal;
}

const endOf = ({ offset, text }: Token) => offset + text.length;

/** The name in `:name`. The colon of `struct<a:int>` differs in that it touches a name on its left. */
function nameAt(tokens: readonly Token[], index: number): Token | undefined {
  const [before, colon, name] = [tokens[index - 1], tokens[index], tokens[index + 1]];
  if (colon?.text !== ':' || name?.kind !== 'word' || name.offset !== endOf(colon)) return undefined;
  const followsName = before && ['word', 'quoted-name'].includes(before.kind) && endOf(before) === colon.offset;
  return followsName ? undefined : name;
}

export function bindParameters(statement: string, parameters: readonly Parameter[]): string {
  const positional = parameters.filter(({ name }) => !name);
  const tokens = tokenize(statement);
  const markers = tokens.filter(({ text }) => text === '?').length;
  if (markers !== positional.length)
    throw invalid(`The statement has ${markers} parameter markers (?), but ${positional.length} values were given`);
  let [bound, offset] = ['', 0];
  tokens.forEach((token, i) => {
    const name = nameAt(tokens, i);
    const parameter =
      token.text === '?' ? positional.shift() : name && parameters.find((each) => each.name === name.text);
    if (!parameter) return;
    // The blanks keep `1-?` from becoming a comment.
    bound += `${statement.slice(offset, token.offset)} ${literalOf(parameter, token)} `;
    offset = endOf(name ?? token);
  });
  return bound + statement.slice(offset);
}
