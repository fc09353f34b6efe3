// A constant date or time, moved by days or less. Conditions are full of these, and asking the engine takes milliseconds.
import { NANOS_PER_DAY } from '../../../core/data/datetime.js';
import { toBigInt } from '../../../core/data/values.js';
import { literal, type Expr, type Literal } from '../../../spi/expr.js';
import { convert } from '../../convert.js';

const SIGNS = new Map([
  ['datetime_plus', 1n],
  ['datetime_minus', -1n],
]);

/** From 1970. The engine decides what happens near the ends of its calendar. */
const MAX_NANOS = 3_000_000n * NANOS_PER_DAY;

function nanosOf(operand: Expr): bigint | undefined {
  if (operand.kind !== 'literal' || operand.value === null) return undefined;
  const { kind } = operand.type;
  if (kind === 'date' || kind === 'int') return toBigInt(operand.value) * NANOS_PER_DAY;
  return kind === 'timestamp' || kind === 'interval_day_time' ? toBigInt(operand.value) : undefined;
}

/** The value of such a call, or of a plain cast of it; undefined for any other expression. */
export function constantShift(expr: Expr): Literal | undefined {
  const { type } = expr;
  if (expr.kind === 'cast') {
    const shifted = constantShift(expr.operand);
    const converted = shifted && convert(shifted, type);
    return converted?.kind === 'literal' ? converted : undefined;
  }
  if (expr.kind !== 'call' || (type.kind !== 'date' && type.kind !== 'timestamp')) return undefined;
  const sign = SIGNS.get(expr.name);
  const [left, right] = sign ? expr.args.map(nanosOf) : [];
  if (sign === undefined || left === undefined || right === undefined) return undefined;
  const nanos = left + sign * right;
  if (nanos < -MAX_NANOS || nanos > MAX_NANOS) return undefined;
  return literal(type.kind === 'date' ? Number(nanos / NANOS_PER_DAY) : nanos, type);
}
