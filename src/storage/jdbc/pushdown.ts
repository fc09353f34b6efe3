// Restates a predicate in a database's SQL, wherever the database is sure to keep every row that Hive would.
import { formatTimestamp, NANOS_PER_MICRO } from '../../core/data/datetime.js';
import { powerOfTen } from '../../core/data/decimals.js';
import type { ColumnTest, Predicate } from '../../core/filters/predicate.js';
import { INTEGER_BITS, isInteger, isText, isTimestamp, type HiveType } from '../../core/data/types.js';
import { formatValue } from '../../core/data/value-text.js';
import { toBigInt, type PresentValue } from '../../core/data/values.js';
import { integerDomain, type Dialect, type Domain, type RemoteColumn } from './remote.js';

export interface Condition {
  /** Undefined when the database can rule out nothing. */
  readonly sql: string | undefined;
  /** Whether every row that passes it also passes the predicate. */
  readonly exact: boolean;
}

const UNPUSHED: Condition = { sql: undefined, exact: false };
const MAX_LIST_LENGTH = 10_000;
const LAST_CODE_POINT = 0x10ffff;

type Spell = (value: PresentValue) => string | undefined;

/** How a column compares the way its declared type does. */
interface Comparable {
  readonly operand: string;
  /** Undefined for a value that the database has no exact literal for. */
  readonly spell: Spell;
  /** False when some of the database's values are read as NULL, or cannot be judged there. */
  readonly exact: boolean;
}

/** The largest whole number of an exact type. */
function largestOf(type: HiveType): bigint | undefined {
  if (isInteger(type)) return (1n << BigInt(INTEGER_BITS[type.kind] - 1)) - 1n;
  return type.kind === 'decimal' ? powerOfTen(type.precision - type.scale) - 1n : undefined;
}

const isCommonEra = (text: string) => /^(?!0000)\d{4}-/.test(text);

function comparable(column: string, domain: Domain, type: HiveType, dialect: Dialect): Comparable | undefined {
  const as = (spell: Spell, exact: boolean, operand = column) => ({ operand, spell, exact });
  const plain: Spell = (value) => formatValue(value, type);
  const largest = largestOf(type);
  switch (domain.kind) {
    case 'integer':
      if (type.kind === 'boolean') return as((value) => `(1 = ${Number(value)})`, true, `(${column} <> 0)`);
      if (largest === undefined) return undefined;
      return as(plain, domain.max <= largest);
    case 'decimal':
      // With more digits than are declared, rounding could carry a value over a bound.
      if (largest === undefined || (domain.scale ?? Infinity) > (type.kind === 'decimal' ? type.scale : 0))
        return undefined;
      return as(plain, false, domain.hidesDigits ? `CAST(${column} AS DECIMAL(65, ${domain.scale}))` : column);
    case 'boolean':
      return type.kind === 'boolean' ? as(plain, true) : undefined;
    case 'float':
    case 'double': {
      const { kind } = domain;
      const finite: Spell = (value) =>
        Number.isFinite(value) ? dialect.literal(kind, formatValue(value, type)) : undefined;
      return type.kind === kind ? as(finite, true) : undefined;
    }
    case 'date': {
      const date: Spell = (value) => {
        const text = formatValue(value, type);
        return isCommonEra(text) ? dialect.literal('date', text) : undefined;
      };
      return type.kind === 'date' ? as(date, false) : undefined;
    }
    case 'timestamp': {
      const time: Spell = (value) => {
        const text = formatTimestamp(toBigInt(value));
        const fits = isCommonEra(text) && toBigInt(value) % NANOS_PER_MICRO === 0n;
        return fits ? dialect.literal('timestamp', text) : undefined;
      };
      return isTimestamp(type) ? as(time, false) : undefined;
    }
    case 'text': {
      const isWhole = type.kind === 'string' || ('length' in type && domain.length <= type.length);
      // A CHAR loses its trailing blanks here, which the database's other types keep.
      if (!isWhole || (type.kind === 'char') !== (domain.padded ?? false)) return undefined;
      // U+FFFD is also what is read for bytes that are not UTF-8.
      const text: Spell = (value) =>
        /[\0\p{Surrogate}\ufffd]/u.test(String(value)) ? undefined : dialect.bytewiseText(String(value));
      return as(text, true, dialect.bytewise(column));
    }
    case 'dynamic':
    case 'other':
      return undefined;
  }
}

/** The least text above every text that starts with `prefix`. */
function successor(prefix: string): string | undefined {
  const points = [...prefix];
  const last = points.pop()?.codePointAt(0);
  return last === undefined || last === LAST_CODE_POINT ? undefined : points.join('') + String.fromCodePoint(last + 1);
}

function comparison(test: ColumnTest, operand: string, spell: Spell): string | undefined {
  switch (test.kind) {
    case 'compare': {
      const literal = spell(test.value);
      return literal && `${operand} ${test.operator} ${literal}`;
    }
    case 'in':
    case 'not-in': {
      const literals = test.values.map(spell);
      if (literals.includes(undefined) || literals.length > MAX_LIST_LENGTH) return undefined;
      return `${operand} ${test.kind === 'in' ? 'IN' : 'NOT IN'} (${literals.join(', ')})`;
    }
    case 'starts-with': {
      const end = successor(test.prefix);
      const [from, to] = [spell(test.prefix), end && spell(end)];
      return from && to && `(${operand} >= ${from} AND ${operand} < ${to})`;
    }
    default:
      return undefined;
  }
}

/** SQLite judges the values that have the declared type, and sends the others to be converted first. */
function dynamicCondition(test: ColumnTest, column: string, dialect: Dialect): Condition {
  const { type } = test;
  const [stored, domain]: [string, Domain] = isText(type)
    ? ['text', { kind: 'text', length: Infinity }]
    : ['integer', integerDomain(64)];
  // The plus keeps the column's affinity from converting the literal.
  const way = type.kind === 'decimal' ? undefined : comparable(`+${column}`, domain, type, dialect);
  // Bytes that are not UTF-8 are sure to sort like the U+FFFD that is read for them only against ASCII.
  const isRange = test.kind === 'compare' && !['=', '<>'].includes(test.operator);
  if (isRange && /\P{ASCII}/u.test(String(test.value))) return UNPUSHED;
  const sql = way && comparison(test, way.operand, way.spell);
  return {
    sql: sql && `CASE typeof(${column}) WHEN '${stored}' THEN ${sql} ELSE ${column} IS NOT NULL END`,
    exact: false,
  };
}

function testCondition(test: ColumnTest, { name, domain }: RemoteColumn, dialect: Dialect): Condition {
  const column = dialect.quoteName(name);
  const way = comparable(column, domain, test.type, dialect);
  // PostgreSQL calls a row of NULLs NULL, and MySQL a date of zeros.
  const hasSameNulls = way?.exact ?? (isText(test.type) && ['text', 'dynamic'].includes(domain.kind));
  if (test.kind === 'is-null') return hasSameNulls ? { sql: `${column} IS NULL`, exact: true } : UNPUSHED;
  if (test.kind === 'not-null')
    return domain.kind === 'other' ? UNPUSHED : { sql: `${column} IS NOT NULL`, exact: hasSameNulls };
  if (domain.kind === 'dynamic') return dynamicCondition(test, column, dialect);
  const sql = way && comparison(test, way.operand, way.spell);
  if (!way || !sql) return UNPUSHED;
  // Equal bytes are equal under every collation, and only the column's own collation can use its index.
  const isLookup = domain.kind === 'text' && (test.kind === 'in' || (test.kind === 'compare' && test.operator === '='));
  const collated: Spell = (text) =>
    dialect.suitsEveryCollation(String(text)) ? dialect.quoteText(String(text)) : undefined;
  const indexed = isLookup && comparison(test, column, collated);
  return { sql: indexed ? `(${indexed} AND ${sql})` : sql, exact: way.exact };
}

export function toCondition(
  predicate: Predicate,
  columnOf: (name: string) => RemoteColumn,
  dialect: Dialect,
): Condition {
  if ('column' in predicate) return testCondition(predicate, columnOf(predicate.column), dialect);
  const parts = predicate.parts.map((part) => toCondition(part, columnOf, dialect));
  const pushed = parts.flatMap(({ sql }) => sql ?? []);
  const exact = parts.every((part) => part.exact);
  if (predicate.kind === 'and') return { sql: pushed.length > 0 ? pushed.join(' AND ') : undefined, exact };
  if (pushed.length < parts.length) return UNPUSHED;
  return { sql: pushed.length > 0 ? `(${pushed.join(' OR ')})` : '1 = 0', exact };
}
