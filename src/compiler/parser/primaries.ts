// The expressions that need no operator: names, calls, CASE, CAST and parentheses.
import { BINARY, STRING } from '../../core/data/types.js';
import type { CallExpression, Expression } from '../syntax/query.js';
import { callAt, parseArithmetic, parseExpression, parseExpressions } from './expressions.js';
import { parseTemporalForm } from './intervals.js';
import { literalAt, parseLiteral } from './literals.js';
import { parseOrderItems, parseWindowSpec } from './ordering.js';
import { parseQuery, seesParenthesizedQuery } from './queries.js';
import type { TokenStream } from './token-stream.js';
import { parseType } from './types.js';

const CALLS_WITHOUT_PARENTHESES = ['CURRENT_DATE', 'CURRENT_TIMESTAMP'];
const RESERVED_FUNCTIONS = ['LEFT', 'RIGHT', 'LIKE', 'RLIKE', 'REGEXP'];

export function parsePrimary(tokens: TokenStream): Expression {
  const at = tokens.position;
  const literal = parseTemporalForm(tokens) ?? parseLiteral(tokens) ?? parseCharsetLiteral(tokens);
  if (literal) return literal;
  if (tokens.accept('*')) return { kind: 'star', at };
  if (tokens.accept('CASE')) return parseCase(tokens);
  if (tokens.sees('TRIM', '(')) return parseTrim(tokens);
  if (tokens.accept('CAST')) return tokens.parenthesized(() => parseCast(tokens));
  const form = tokens.accept('EXISTS') ? 'exists' : seesParenthesizedQuery(tokens) ? 'scalar' : undefined;
  if (form) return { kind: 'subquery', at, test: { form }, query: tokens.parenthesized(() => parseQuery(tokens)) };
  if (tokens.sees('(')) {
    const items = tokens.parenthesized(() => parseExpressions(tokens));
    return items.length === 1 && items[0] ? items[0] : callAt(at, 'struct', ...items);
  }
  if (tokens.word(1) === '(' && (tokens.seesName() || RESERVED_FUNCTIONS.includes(tokens.word())))
    return parseCall(tokens);
  if (CALLS_WITHOUT_PARENTHESES.includes(tokens.word())) return callAt(at, tokens.name());
  return { kind: 'name', at, name: tokens.name('expression specification') };
}

/** `_UTF-8 0xE982B5`: text given as bytes in a character set. */
function parseCharsetLiteral(tokens: TokenStream): Expression | undefined {
  if (!tokens.word().startsWith('_')) return undefined;
  return tokens.attempt(() => {
    const { at, offset, text } = tokens.peek();
    const charset = /^_[\w-]+/.exec(tokens.source.slice(offset, offset + 40))?.[0] ?? text;
    while (tokens.peek().kind !== 'end' && tokens.peek().offset < offset + charset.length) tokens.next();
    const hex = /^0X((?:[\dA-F]{2})+)$/.exec(tokens.word())?.[1];
    if (hex === undefined && tokens.peek().kind !== 'string') return undefined;
    const bytes = Buffer.from(hex ?? tokens.peek().value, hex === undefined ? 'utf8' : 'hex');
    tokens.next();
    return callAt(at, 'decode', literalAt(at, bytes, BINARY), literalAt(at, charset.slice(1), STRING));
  });
}

function parseCase(tokens: TokenStream): Expression {
  const { at } = tokens.peek(-1);
  const subject = tokens.sees('WHEN') ? undefined : parseExpression(tokens);
  const args: Expression[] = [];
  tokens.expect('WHEN');
  do {
    const test = parseExpression(tokens);
    tokens.expect('THEN');
    args.push(subject ? callAt(test.at, '=', subject, test) : test, parseExpression(tokens));
  } while (tokens.accept('WHEN'));
  if (tokens.accept('ELSE')) args.push(parseExpression(tokens));
  tokens.expect('END');
  return callAt(at, 'when', ...args);
}

function parseCast(tokens: TokenStream): Expression {
  const operand = parseExpression(tokens);
  const { at } = operand;
  tokens.expect('AS');
  const type = parseType(tokens);
  const format = tokens.stringAfter('FORMAT');
  if (format === undefined) return { kind: 'cast', at, operand, type };
  return callAt(at, 'cast_format', operand, literalAt(at, null, type), literalAt(at, format, STRING));
}

function parseNullTreatment(tokens: TokenStream): boolean | undefined {
  if (tokens.accept('IGNORE', 'NULLS')) return true;
  return tokens.accept('RESPECT', 'NULLS') ? false : undefined;
}

/** `TRIM([LEADING | TRAILING | BOTH] [characters] FROM text)`, or a plain call. */
function parseTrim(tokens: TokenStream): Expression {
  const { at } = tokens.next();
  return tokens.parenthesized(() => {
    const side = [')', ','].includes(tokens.word(1)) ? undefined : tokens.acceptOneOf('LEADING', 'TRAILING', 'BOTH');
    const first = tokens.sees('FROM') ? [] : parseExpressions(tokens);
    const args = tokens.accept('FROM') ? [parseExpression(tokens), ...first] : first;
    return callAt(at, side === 'LEADING' ? 'ltrim' : side === 'TRAILING' ? 'rtrim' : 'trim', ...args);
  });
}

/** Also `SUBSTRING(text FROM start FOR length)` and `POSITION(part IN text)`. */
function parseArguments(tokens: TokenStream, name: string): Expression[] {
  if (name === 'position') {
    const part = parseArithmetic(tokens);
    tokens.expectOneOf('IN', ',');
    return [part, ...parseExpressions(tokens)];
  }
  const args = parseExpressions(tokens);
  for (const word of name.startsWith('substr') ? ['FROM', 'FOR'] : [])
    if (tokens.accept(word)) args.push(parseExpression(tokens));
  return args;
}

export function parseCall(tokens: TokenStream): CallExpression {
  const at = tokens.position;
  const name = tokens.anyName('function name');
  tokens.expect('(');
  const distinct = tokens.acceptOneOf('DISTINCT', 'ALL') === 'DISTINCT';
  const args = tokens.sees(')') ? [] : parseArguments(tokens, name);
  const ignoreNullsInside = parseNullTreatment(tokens);
  tokens.expect(')');
  const ignoreNulls = parseNullTreatment(tokens) ?? ignoreNullsInside;
  const closed = <T>(inner: T): T => {
    tokens.expect(')');
    return inner;
  };
  const withinGroup = tokens.accept('WITHIN', 'GROUP', '(', 'ORDER', 'BY')
    ? closed(parseOrderItems(tokens))
    : undefined;
  const filter = tokens.accept('FILTER', '(', 'WHERE') ? closed(parseExpression(tokens)) : undefined;
  const over = tokens.accept('OVER') ? parseWindowSpec(tokens) : undefined;
  return { kind: 'call', at, name, args, distinct, ignoreNulls, withinGroup, filter, over };
}
