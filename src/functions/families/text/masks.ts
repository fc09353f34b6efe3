import type { Settings } from '../../../core/settings/settings.js';
import { at } from '../../../core/lists.js';
import { INT, isInteger, isText, STRING, type HiveType } from '../../../core/data/types.js';
import { literal, type Expr } from '../../../spi/expr.js';
import { afterFirst, derivedFunction, scalarFunction, type CallSite } from '../../definition.js';
import { wrapTo } from '../../duckdb/integers.js';
import { nullOf } from '../../duckdb/types.js';
import { anyPrimitive, signature } from '../../parameters.js';
import * as spark from '../../spark/index.js';
import { bind, sql, text, unlessNull, type Operand, type Sql } from '../../sql.js';
import { shaDigest } from './digests.js';
import { CLASSES, maskText, UNMASKED, type Coverage } from './masked-text.js';
import { constantOf, optional } from './shared.js';

const CHARACTER_DEFAULTS = [...'Xxn'].map((each) => each.charCodeAt(0)).concat(UNMASKED);

const COVERAGES: Readonly<Record<string, (count: number) => Coverage>> = {
  mask: () => [0, false],
  mask_first_n: (n) => [n, true],
  mask_show_first_n: (n) => [n, false],
  mask_last_n: (n) => [-n, n === 0],
  mask_show_last_n: (n) => [-n, n !== 0],
};

const maskDigits = (value: Sql, [cut, masksHead]: Coverage, digit: number) =>
  bind(sql`ltrim(CAST(${value} AS VARCHAR), '-')`, (digits) => {
    const head = sql`left(${digits}, ${cut})`;
    const tail = cut < 0 ? sql`right(${digits}, ${-cut})` : sql`substr(${digits}, ${cut + 1})`;
    const mask = (part: Sql) => sql`repeat(${text(String(digit))}, strlen(${part}))`;
    return masksHead ? sql`${mask(head)} || ${tail}` : sql`${head} || ${mask(tail)}`;
  });

/** Hive masks a char with its padding. */
const padded = (value: Operand) =>
  value.type.kind === 'char' ? sql`rpad(${value}, ${value.type.length}, ' ')` : value;

const asType = (value: Sql, type: HiveType) => (type.kind === 'char' ? sql`rtrim(${value}, ' ')` : value);

/** Hive keeps the kind of the type, but not its length or precision. */
function maskedType([value]: readonly [Expr, ...Expr[]]): HiveType {
  const { type } = value;
  if (type.kind === 'decimal') return { kind: 'decimal', precision: 38, scale: 18 };
  return 'length' in type ? { kind: type.kind, length: type.kind === 'char' ? 255 : 65535 } : type;
}

const within = (value: number, min: number, max: number, otherwise: number) =>
  value >= min && value <= max ? value : otherwise;

function maskDate(value: Sql, [day = 1, month = 0, year = 0]: readonly number[]): Sql {
  const part = (given: number, own: Sql, fixed: number) => (given === UNMASKED ? own : sql`${fixed}`);
  const parts = [
    part(year, sql`year(${value})`, year),
    part(month, sql`month(${value})`, within(month, 0, 11, 0) + 1),
    part(day, sql`day(${value})`, within(day, 1, 31, 1)),
  ];
  return unlessNull(value, sql`make_date(${parts})`);
}

const applyMask = scalarFunction({
  names: ['apply_mask'],
  internal: true,
  usage: 'value, function, n, upper, lower, digit, other, number, day, month, year',
  description: 'Masks a value, with every option given as a constant.',
  takes: signature([anyPrimitive, STRING], { rest: INT }),
  returns: maskedType,
  duckdb([value, name, ...options], { returns }) {
    const [count = 0, ...codes] = options.map(({ constant }) => Number(constant));
    const coverage = COVERAGES[String(name.constant)]?.(Math.max(count, 0));
    if (!coverage) return nullOf(returns);
    if (isText(returns)) return asType(maskText(padded(value), coverage, codes), returns);
    if (returns.kind === 'date') return maskDate(value, codes.slice(5));
    if (!isInteger(returns)) return nullOf(returns);
    const digits = maskDigits(value, coverage, within(at(codes, 4), 0, 9, 1));
    return wrapTo(sql`(CAST(${digits} AS HUGEINT) * CASE WHEN ${value} < 0 THEN -1 ELSE 1 END)`, returns.kind);
  },
});

function characterOption(option: Expr | undefined, otherwise: number, site: CallSite): number {
  const value = option ? constantOf(option, site) : null;
  if (!option || value === null) return otherwise;
  if (!isInteger(option.type)) return String(value).codePointAt(0) ?? otherwise;
  const code = Number(value);
  return code >= UNMASKED && code <= 0x10ffff ? code : site.fail(`${code} is not the code of a character`, option);
}

function integerOption(option: Expr | undefined, otherwise: number, site: CallSite): number {
  const value = String((option && constantOf(option, site)) ?? '');
  if (value === '') return otherwise;
  return /^[+-]?\d+$/.test(value) ? Number(value) | 0 : site.fail(`${value} is not an integer`, option);
}

const masker = (name: string, description: string) =>
  derivedFunction({
    names: [name],
    usage: `value[, ${name === 'mask' ? '' : 'n, '}upper, lower, digit, other, number, day, month, year]`,
    description,
    takes: signature([anyPrimitive], { rest: anyPrimitive }),
    isConstantAt: afterFirst,
    expand([value, ...rest], site) {
      const [count, ...options] = name === 'mask' ? [undefined, ...rest] : optional(rest);
      const numbers = [
        integerOption(count, 4, site),
        ...CHARACTER_DEFAULTS.map((otherwise, i) => characterOption(options[i], otherwise, site)),
        ...[1, 1, 0, 0].map((otherwise, i) => integerOption(options[CLASSES.length + i], otherwise, site)),
      ];
      return site.call('apply_mask', value, literal(name, STRING), ...numbers.map((each) => literal(each, INT)));
    },
  });

const digestBits = (settings: Settings) => (settings.text('hive.masking.algo').toLowerCase() === 'sha512' ? 512 : 256);

export const masks = [
  applyMask,
  masker(
    'mask',
    'Hides a string (by default with `X`, `x` and `n`), the digits of an integer, or the parts of a date; -1 leaves ' +
      'a class of characters or a part as it is. Other types give NULL.',
  ),
  masker('mask_first_n', 'Like `mask`, for the first `n` characters or digits, by default 4.'),
  masker('mask_last_n', 'Like `mask`, for the last `n` characters or digits, by default 4.'),
  masker('mask_show_first_n', 'Like `mask`, for all but the first `n` characters or digits, by default 4.'),
  masker('mask_show_last_n', 'Like `mask`, for all but the last `n` characters or digits, by default 4.'),
  scalarFunction({
    names: ['mask_hash'],
    usage: 'str',
    description: 'The digest of a string that `hive.masking.algo` names, in hexadecimal. Other types give NULL.',
    takes: signature([anyPrimitive], { rest: anyPrimitive }),
    returns: maskedType,
    duckdb([value], { returns, settings }) {
      const bits = digestBits(settings);
      return isText(returns) ? shaDigest(sql`encode(${padded(value)})`, bits) : nullOf(returns);
    },
    spark([value], { returns, settings }) {
      if (!isText(returns)) return spark.nullOf(returns);
      return sql`sha2(${spark.displayText(value, settings)}, ${digestBits(settings)})`;
    },
  }),
];
