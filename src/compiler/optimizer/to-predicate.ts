// Restates a filter in the predicate model that handlers skip by.
import { NANOS_PER_DAY } from '../../core/data/datetime.js';
import { powerOfTen } from '../../core/data/decimals.js';
import { at } from '../../core/lists.js';
import { allOf, ALWAYS, anyOf, NEGATED, NEVER, sizeOf, withoutLists } from '../../core/filters/predicate.js';
import type { Comparison, Predicate } from '../../core/filters/predicate.js';
import * as types from '../../core/data/types.js';
import type { HiveType } from '../../core/data/types.js';
import { floorDivide, integerValue, toBigInt, type PresentValue } from '../../core/data/values.js';
import { asDecimalType } from '../../functions/coercion.js';
import { call, TRUE, type Call, type ColumnRef, type Expr } from '../../spi/expr.js';

/** Holds for every row that the filter keeps; when `exact`, for no other. */
export interface Translation {
  readonly predicate: Predicate;
  readonly exact: boolean;
}

const UNKNOWN: Translation = { predicate: ALWAYS, exact: false };
const exactly = (predicate: Predicate): Translation => ({ predicate, exact: true });

const MIRRORED = { '=': '=', '<>': '<>', '<': '>', '<=': '>=', '>': '<', '>=': '<=' } as const;
const isComparison = (name: string): name is Comparison => name in NEGATED;

/** Handlers try a predicate on each file and partition, on the main thread. */
export const MAX_PREDICATE_SIZE = 20_000;

/** `columns` are the ids that the predicate may test. */
export function toPredicate(expr: Expr, columns: ReadonlySet<number>, maxSize = MAX_PREDICATE_SIZE): Translation {
  const whole = translateWhole(expr, columns, false);
  if (sizeOf(whole.predicate) <= maxSize) return whole;
  const predicate = withoutLists(whole.predicate);
  return sizeOf(predicate) <= maxSize ? { predicate, exact: false } : UNKNOWN;
}

function translateWhole(expr: Expr, columns: ReadonlySet<number>, negated: boolean): Translation {
  const translate = (part: Expr, negate = negated) => translateWhole(part, columns, negate);
  const test = (name: string, ...args: Expr[]) => call(name, args, types.BOOLEAN);
  if (expr.kind === 'literal') return exactly(expr.value === !negated ? ALWAYS : NEVER);
  if (expr.kind === 'column') return translate(test('=', expr, TRUE));
  if (expr.kind !== 'call') return UNKNOWN;
  const { name, args } = expr;
  if (name === 'not') return translate(at(args, 0), !negated);
  if (name === 'between') {
    return translate(test('and', test('>=', at(args, 0), at(args, 1)), test('<=', at(args, 0), at(args, 2))));
  }
  if (name !== 'and' && name !== 'or') return translateTest(expr, columns, negated);
  const parts = args.map((part) => translate(part));
  const combine = (name === 'and') !== negated ? allOf : anyOf;
  return { predicate: combine(parts.map((part) => part.predicate)), exact: parts.every((part) => part.exact) };
}

function translateTest({ name, args }: Call, columns: ReadonlySet<number>, negated: boolean): Translation {
  const isMirrored = isComparison(name) && args[0]?.kind === 'literal';
  const [subject, others] = isMirrored ? [args[1], args.slice(0, 1)] : [args[0], args.slice(1)];
  const ref = subject?.kind === 'cast' ? subject.operand : subject;
  if (!subject || ref?.kind !== 'column' || !columns.has(ref.id)) return UNKNOWN;
  const column = { column: ref.name, type: ref.type };
  if ((name === 'isnull' || name === 'isnotnull') && subject === ref) {
    return exactly({ ...column, kind: (name === 'isnull') !== negated ? 'is-null' : 'not-null' });
  }
  if (others.length === 0) return UNKNOWN;
  const points: Point[] = [];
  for (const other of others) {
    if (other.kind !== 'literal') return UNKNOWN;
    if (other.value === null) continue;
    const point = locate(other.value, subject.type, ref);
    if (!point) return UNKNOWN;
    points.push(point);
  }

  if (name === 'in') {
    const values = points.filter((point) => point.isExact).map((point) => point.floor);
    if (negated ? points.length < others.length : values.length === 0) return exactly(NEVER);
    return exactly(
      values.length > 0 ? { ...column, kind: negated ? 'not-in' : 'in', values } : { ...column, kind: 'not-null' },
    );
  }
  const [point] = points;
  if (name === 'like' && !negated && typeof point?.floor === 'string') {
    const prefix = /^[^%_\\]*/.exec(point.floor)?.[0] ?? '';
    return { predicate: { ...column, kind: 'starts-with', prefix }, exact: point.floor === `${prefix}%` };
  }
  if (!isComparison(name)) return UNKNOWN;
  if (!point) return exactly(NEVER);
  const facing = isMirrored ? MIRRORED[name] : name;
  const operator = negated ? NEGATED[facing] : facing;
  if (point.isExact) return exactly({ ...column, kind: 'compare', operator, value: point.floor });
  if (operator === '=' || operator === '<>') return exactly(operator === '=' ? NEVER : { ...column, kind: 'not-null' });
  return exactly({ ...column, kind: 'compare', operator: operator.startsWith('<') ? '<=' : '>', value: point.floor });
}

/** A constant among the values of a column's own type: the greatest one that is not above it. */
interface Point {
  readonly floor: PresentValue;
  readonly isExact: boolean;
}

/** Undefined unless the cast from the column's type to `type` keeps every value and their order. */
function locate(value: PresentValue, type: HiveType, { type: own }: ColumnRef): Point | undefined {
  const same = { floor: value, isExact: true };
  if (types.sameType(type, own) || (type.kind === 'string' && types.isText(own))) return same;
  if (type.kind === own.kind && types.isTimestamp(type)) return type.precision === 'nanos' ? same : undefined;
  if (type.kind === 'double' && own.kind === 'float') return Math.fround(Number(value)) === value ? same : undefined;
  const divided = (unit: bigint, fit: (floor: bigint) => PresentValue | undefined) => {
    const floor = fit(floorDivide(toBigInt(value), unit));
    return floor === undefined ? undefined : { floor, isExact: toBigInt(value) % unit === 0n };
  };
  if (type.kind === 'timestamp' && own.kind === 'date') return divided(NANOS_PER_DAY, Number);
  if (type.kind === 'double' && types.isInteger(own) && own.kind !== 'bigint' && Number.isFinite(value)) {
    const floor = integerValue(BigInt(Math.floor(Number(value))), own.kind);
    return floor === undefined ? undefined : { floor, isExact: floor === value };
  }
  if (![type, own].every((each) => each.kind === 'decimal' || types.isInteger(each))) return undefined;
  const [wide, narrow] = [asDecimalType(type), asDecimalType(own)];
  const holdsAll = wide.scale >= narrow.scale && wide.precision - wide.scale >= narrow.precision - narrow.scale;
  if (!holdsAll || (types.isInteger(type) && !types.isInteger(own))) return undefined;
  const fit = (floor: bigint) => (types.isInteger(own) ? integerValue(floor, own.kind) : floor);
  return divided(powerOfTen(wide.scale - narrow.scale), fit);
}
