// The expressions that name a unit of time: intervals, EXTRACT and FLOOR … TO.
import { invalid, type Position } from '../../core/errors.js';
import { intervalType, isIntervalUnit, parseInterval, type IntervalQualifier } from '../../core/data/intervals.js';
import { STRING } from '../../core/data/types.js';
import type { Expression } from '../syntax/query.js';
import { callAt, parseExpression, parseExpressions } from './expressions.js';
import { literalAt } from './literals.js';
import type { TokenStream } from './token-stream.js';

const FLOOR_UNITS = ['YEAR', 'QUARTER', 'MONTH', 'WEEK', 'DAY', 'HOUR', 'MINUTE', 'SECOND'];
const EXTRACT_UNITS = [...FLOOR_UNITS, 'DOW', 'DAYOFWEEK'];
const EXTRACTORS: Readonly<Record<string, string>> = { WEEK: 'weekofyear', DOW: 'dayofweek' };

/** Every unit has a plural that means the same. */
const unitAt = (tokens: TokenStream, ahead = 0) => tokens.word(ahead).replace(/S$/, '');

function expectUnit(tokens: TokenStream, units: readonly string[]): string {
  const unit = unitAt(tokens);
  if (!units.includes(unit)) throw tokens.mismatch(units.join(' or '));
  tokens.next();
  return unit;
}

function parseQualifier(tokens: TokenStream): IntervalQualifier {
  const unit = unitAt(tokens);
  if (!isIntervalUnit(unit)) throw tokens.mismatch('YEAR, MONTH, WEEK, DAY, HOUR, MINUTE or SECOND');
  tokens.next();
  if (unit !== 'YEAR' && unit !== 'DAY') return unit;
  // In FLOOR(x + 1 DAY TO HOUR), the TO is not the interval's.
  if (tokens.word() !== 'TO' || unitAt(tokens, 1) !== (unit === 'YEAR' ? 'MONTH' : 'SECOND')) return unit;
  tokens.next();
  tokens.next();
  return unit === 'YEAR' ? 'YEAR TO MONTH' : 'DAY TO SECOND';
}

function intervalLiteral(text: string, qualifier: IntervalQualifier, at: Position): Expression {
  const value = parseInterval(text, qualifier);
  if (value === undefined) throw invalid(`Error parsing interval '${text}' as ${qualifier}`, at);
  return literalAt(at, value, intervalType(qualifier));
}

const seesValue = (tokens: TokenStream, ahead: number) => ['string', 'number'].includes(tokens.peek(ahead).kind);

/** Hive has no interval of weeks, so with no INTERVAL before it, `1 week` is a column and its alias. */
const seesBareUnit = (tokens: TokenStream, ahead: number) =>
  isIntervalUnit(unitAt(tokens, ahead)) && unitAt(tokens, ahead) !== 'WEEK';

/** Whether an interval such as `1 DAY` or `'1' DAYS` comes next. */
export const seesBareInterval = (tokens: TokenStream): boolean => seesValue(tokens, 0) && seesBareUnit(tokens, 1);

function parseIntervalForm(tokens: TokenStream): Expression | undefined {
  const at = tokens.position;
  if (seesBareInterval(tokens)) return intervalLiteral(tokens.next().value, parseQualifier(tokens), at);
  if (tokens.sees('(') && seesValue(tokens, 1) && tokens.word(2) === ')' && seesBareUnit(tokens, 3)) {
    const { value } = tokens.parenthesized(() => tokens.next());
    return intervalLiteral(value, parseQualifier(tokens), at);
  }
  if (!tokens.sees('INTERVAL')) return undefined;
  if (tokens.word(1) === '(') {
    tokens.next();
    const count = tokens.parenthesized(() => parseExpression(tokens));
    return callAt(at, 'internal_interval', count, literalAt(at, parseQualifier(tokens), STRING));
  }
  const isSigned = ['-', '+'].includes(tokens.word(1)) && tokens.peek(2).kind === 'number' && seesBareUnit(tokens, 3);
  if (!isSigned && !seesValue(tokens, 1)) return undefined;
  tokens.next();
  const sign = isSigned ? tokens.next().value : '';
  return intervalLiteral(sign + tokens.next().value, parseQualifier(tokens), at);
}

/** An interval, EXTRACT or FLOOR; undefined when none comes next. */
export function parseTemporalForm(tokens: TokenStream): Expression | undefined {
  const at = tokens.position;
  if (tokens.sees('EXTRACT', '(')) {
    tokens.next();
    return tokens.parenthesized(() => {
      const unit = expectUnit(tokens, EXTRACT_UNITS);
      tokens.expect('FROM');
      return callAt(at, EXTRACTORS[unit] ?? unit.toLowerCase(), parseExpression(tokens));
    });
  }
  if (tokens.sees('FLOOR', '(')) {
    tokens.next();
    return tokens.parenthesized(() => {
      const args = tokens.sees(')') ? [] : parseExpressions(tokens);
      const name = tokens.accept('TO') ? `floor_${expectUnit(tokens, FLOOR_UNITS).toLowerCase()}` : 'floor';
      return { kind: 'call', at, name, args };
    });
  }
  return parseIntervalForm(tokens);
}
