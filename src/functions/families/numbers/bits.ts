import * as types from '../../../core/data/types.js';
import { BIGINT, INT, STRING } from '../../../core/data/types.js';
import { portable, scalarFunction } from '../../definition.js';
import { wrapTo } from '../../duckdb/integers.js';
import { nativeCast } from '../../duckdb/types.js';
import { hostFunction } from '../../host.js';
import { oneOf } from '../../parameters.js';
import * as spark from '../../spark/index.js';
import { sql, text, type Operand, type Sql } from '../../sql.js';

const MAX_UNSIGNED = 2n ** 64n - 1n;

const isRadix = (radix: number) => radix >= 2 && radix <= 36;

/** The digits before the first that `radix` lacks; a number past 64 bits counts as the greatest. */
function readUnsigned(digits: string, radix: number): bigint {
  let value = 0n;
  for (const character of digits) {
    const digit = parseInt(character, radix);
    if (Number.isNaN(digit)) break;
    value = value * BigInt(radix) + BigInt(digit);
    if (value > MAX_UNSIGNED) return MAX_UNSIGNED;
  }
  return value;
}

const changeBase = hostFunction({
  name: 'conv',
  takes: ['text', 'integer', 'integer'],
  returns: 'text',
  run(spelled, from, to) {
    if (spelled === '' || !isRadix(from) || !isRadix(Math.abs(to))) return null;
    const hasMinus = spelled.startsWith('-');
    const size = readUnsigned(spelled.slice(hasMinus ? 1 : 0), from);
    const hasTopBit = size > MAX_UNSIGNED / 2n;
    const show = (value: bigint) => BigInt.asUintN(64, value).toString(Math.abs(to)).toUpperCase();
    if (to < 0) return (hasMinus || hasTopBit ? '-' : '') + show(hasTopBit ? -size : size);
    return show(!hasMinus ? size : hasTopBit ? MAX_UNSIGNED : -size);
  },
});

/** The bases that the engine has: the digits that surely fit 64 bits, their prefix in a cast, and how to print them. */
const ENGINE_BASES = new Map<unknown, { digits: string; prefix: string; print: (value: Sql) => Sql }>([
  [2, { digits: '[01]{1,64}', prefix: '0b', print: (value) => sql`bin(${value})` }],
  [10, { digits: '[0-9]{1,19}', prefix: '', print: (value) => sql`CAST(${value} AS VARCHAR)` }],
  [16, { digits: '[0-9a-fA-F]{1,16}', prefix: '0x', print: (value) => sql`hex(${value})` }],
]);

function lowerConv(digits: Sql, from: Operand, to: Operand): Sql {
  const [source, target] = [ENGINE_BASES.get(from.constant), ENGINE_BASES.get(to.constant)];
  const inHost = changeBase(digits, from, to);
  if (!source || !target) return inHost;
  return sql`CASE WHEN regexp_full_match(${digits}, ${text(source.digits)})
    THEN ${target.print(sql`TRY_CAST(${text(source.prefix)} || ${digits} AS UBIGINT)`)} ELSE ${inHost} END`;
}

/** `lower` works on a wider integer, where no shift overflows; Java counts places modulo the type's width. */
const shift = (name: string, description: string, lower: (value: Sql, places: Sql, mask: bigint) => Sql) =>
  scalarFunction({
    names: [name],
    usage: 'a, places',
    description,
    takes: [oneOf(INT, BIGINT), INT],
    returns: ([a]) => a.type,
    duckdb([a, places]) {
      const kind = a.type.kind === 'bigint' ? 'bigint' : 'int';
      const bits = types.INTEGER_BITS[kind];
      const wide = kind === 'bigint' ? sql`CAST(${a} AS HUGEINT)` : nativeCast(a, BIGINT);
      return wrapTo(lower(wide, sql`(${places} & ${bits - 1})`, 2n ** BigInt(bits) - 1n), kind);
    },
    spark: spark.same(name),
  });

export const bits = [
  shift('shiftleft', 'Shifts the bits left.', (a, places, mask) => sql`(${a} & ${mask}) << ${places}`),
  shift('shiftright', 'Shifts the bits right, keeping the sign.', (a, places) => sql`${a} >> ${places}`),
  shift(
    'shiftrightunsigned',
    'Shifts the bits right, filling with zeros.',
    (a, places, mask) => sql`(${a} & ${mask}) >> ${places}`,
  ),
  scalarFunction({
    names: ['bin'],
    usage: 'n',
    description: 'The binary digits of a bigint.',
    takes: [BIGINT],
    returns: STRING,
    ...portable(([n]) => sql`bin(${n})`),
  }),
  scalarFunction({
    names: ['conv'],
    usage: 'digits, from_base, to_base',
    description: 'A 64-bit number in another base from 2 to 36; it is unsigned unless `to_base` is negative.',
    takes: [STRING, INT, INT],
    returns: STRING,
    duckdb: ([digits, from, to]) => lowerConv(digits, from, to),
  }),
];
