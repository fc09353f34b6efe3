// Hive's rules for mixing types, after its FunctionRegistry and TypeInfoUtils.
import type { Settings } from '../core/settings/settings.js';
import * as types from '../core/data/types.js';
import { isNumeric, isTemporal, isText, isTimestamp, type DecimalType, type HiveType } from '../core/data/types.js';

const NUMERIC_ORDER: readonly string[] = ['tinyint', 'smallint', 'int', 'bigint', 'decimal', 'float', 'double'];
const TEMPORAL_ORDER: readonly string[] = ['date', 'timestamp', 'timestamptz'];
const INTEGER_DIGITS = { tinyint: 3, smallint: 5, int: 10, bigint: 19 } as const;

const wider = (order: readonly string[], a: HiveType, b: HiveType) =>
  order.indexOf(a.kind) >= order.indexOf(b.kind) ? a : b;

/** The decimal type that holds every value of `type`. */
export function asDecimalType(type: HiveType): DecimalType {
  if (type.kind === 'decimal') return type;
  return types.isInteger(type) ? types.decimal(INTEGER_DIGITS[type.kind], 0) : types.decimal(38, 18);
}

/**
 * Holds every decimal of every type, in their order: both parts have the number's sign. Hive compares decimals
 * exactly, even where no type of 38 digits holds both. Never the type of a result.
 */
export const ANY_DECIMAL = types.structOf([
  { name: 'whole', type: types.decimal(38, 0) },
  { name: 'fraction', type: types.decimal(38, 38) },
]);

export function isImplicitlyConvertible(from: HiveType, to: HiveType): boolean {
  if (from.kind === 'void') return true;
  if (!types.isPrimitive(from)) return types.typeName(from) === types.typeName(to);
  if (from.kind === to.kind) return true;
  if (isText(to)) return isText(from) || isNumeric(from) || isTemporal(from);
  if (isText(from)) return to.kind === 'double' || to.kind === 'decimal' || isTemporal(to);
  if (isTemporal(from)) return isTemporal(to);
  return isNumeric(from) && isNumeric(to) && wider(NUMERIC_ORDER, to, from) === to;
}

export function commonNumericType(a: HiveType, b: HiveType): HiveType {
  const type = wider(NUMERIC_ORDER, a, b);
  if (type.kind !== 'decimal') return type;
  const [x, y] = [asDecimalType(a), asDecimalType(b)];
  const whole = Math.max(x.precision - x.scale, y.precision - y.scale);
  const scale = Math.min(Math.max(x.scale, y.scale), types.MAX_DECIMAL_PRECISION - whole);
  return types.decimal(whole + scale, scale);
}

function commonTemporalType(a: HiveType, b: HiveType): HiveType {
  const type = wider(TEMPORAL_ORDER, a, b);
  const hasNanos = [a, b].some((each) => isTimestamp(each) && each.precision === 'nanos');
  return isTimestamp(type) && hasNanos ? { ...type, precision: 'nanos' } : type;
}

type Unify = (a: HiveType, b: HiveType) => HiveType | undefined;

/** Applies a rule for two primitives at any depth. */
function unify(a: HiveType, b: HiveType, primitives: Unify): HiveType | undefined {
  if (b.kind === 'void' || types.sameType(a, b)) return a;
  if (a.kind === 'void') return b;
  if (isTemporal(a) && isTemporal(b)) return commonTemporalType(a, b);
  if ('length' in a && 'length' in b && a.kind === b.kind) return a.length >= b.length ? a : b;
  if (isText(a) && isText(b)) return types.STRING;
  if ([a, b].every((type) => types.isPrimitive(type) || type === ANY_DECIMAL)) return primitives(a, b);
  const [left, right] = [types.childTypes(a), types.childTypes(b)];
  if (a.kind !== b.kind || left.length !== right.length) return undefined;
  const children = left.flatMap((child, i) => unify(child, right[i] ?? child, primitives) ?? []);
  return children.length === left.length ? types.withChildTypes(a, children) : undefined;
}

const isShownAsText = (type: HiveType) => isNumeric(type) || isTemporal(type);

/** The type of a CASE or an array over both. Beside a char or a varchar, a number is cut to that length. */
export const commonType: Unify = (a, b) =>
  unify(a, b, (x, y) => {
    if (isNumeric(x) && isNumeric(y)) return commonNumericType(x, y);
    return [x, y].some(isShownAsText) ? [x, y].find(isText) : undefined;
  });

/** The type of a UNION over both. Hive refuses to mix text with other types there, so nothing is cut. */
export const unionType: Unify = (a, b) =>
  unify(a, b, (x, y) => commonType(x, y) && ([x, y].some(isText) ? types.STRING : commonType(x, y)));

function numericComparisonType(a: HiveType, b: HiveType): HiveType {
  const type = commonNumericType(a, b);
  const isRounded = (each: HiveType) => type.kind === 'decimal' && asDecimalType(each).scale > type.scale;
  return isRounded(a) || isRounded(b) ? ANY_DECIMAL : type;
}

/** The type that both are converted to before they are compared. */
export const comparisonType: Unify = (a, b) =>
  unify(a, b, (x, y) => {
    if (x === ANY_DECIMAL || y === ANY_DECIMAL) {
      const other = x === ANY_DECIMAL ? y : x;
      return types.isInteger(other) || other.kind === 'decimal' ? ANY_DECIMAL : comparisonType(types.DOUBLE, other);
    }
    if (isNumeric(x) && isNumeric(y)) return numericComparisonType(x, y);
    const other = isText(x) ? y : isText(y) ? x : undefined;
    if (other && isTimestamp(other)) return { ...other, precision: 'nanos' };
    if (other && (other.kind === 'date' || types.isInterval(other))) return other;
    if (other?.kind === 'binary') return types.STRING;
    // Beside a boolean Hive reads a timestamp in UTC, as a cast to a decimal does.
    if ([x.kind, y.kind].sort().join() === 'boolean,timestamp') return types.decimal(38, 9);
    // Only a plain timestamp counts as a number; for other times, the number counts as text.
    if ([x, y].every(isShownAsText) && x.kind !== 'timestamp' && y.kind !== 'timestamp') return types.STRING;
    const convertsToDouble = (type: HiveType) => isShownAsText(type) || isText(type) || type.kind === 'boolean';
    return convertsToDouble(x) && convertsToDouble(y) ? types.DOUBLE : undefined;
  });

/** Why the session forbids a conversion that `isCastable` allows, if it does. */
export function prohibitedConversion(from: HiveType, to: HiveType, settings: Settings): string | undefined {
  const key = 'hive.strict.timestamp.conversion';
  if (!settings.flag(key)) return undefined;
  if (isNumeric(from) && to.kind === 'timestamp') return `Casting NUMERIC types to TIMESTAMP is prohibited (${key})`;
  const isGuarded = to.kind === 'boolean' || (isNumeric(to) && to.kind !== 'decimal');
  return isTemporal(from) && isGuarded ? `Casting DATE/TIMESTAMP types to NUMERIC is prohibited (${key})` : undefined;
}

/** Whether CAST, and so INSERT, can convert one to the other. */
export function isCastable(from: HiveType, to: HiveType): boolean {
  if (from.kind === 'void') return true;
  if (!types.isPrimitive(to)) {
    const [sources, targets] = [types.childTypes(from), types.childTypes(to)];
    return (
      from.kind === to.kind &&
      sources.length === targets.length &&
      sources.every((source, i) => isCastable(source, targets[i] ?? source))
    );
  }
  if (!types.isPrimitive(from) || to.kind === 'void') return false;
  if (from.kind === to.kind || isText(from) || isText(to)) return true;
  if ([from, to].some((type) => type.kind === 'binary' || types.isInterval(type))) return false;
  if (to.kind === 'date' || to.kind === 'timestamptz') return isTemporal(from);
  return from.kind !== 'timestamptz' || to.kind === 'timestamp';
}
