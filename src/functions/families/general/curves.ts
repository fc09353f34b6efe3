// Keys along space-filling curves, for clustering.
import { at } from '../../../core/lists.js';
import * as types from '../../../core/data/types.js';
import { portable, scalarFunction } from '../../definition.js';
import { unscaledOf } from '../../duckdb/decimals.js';
import { microsOf } from '../../duckdb/timestamps.js';
import { anyPrimitive, ofCommonType, signature } from '../../parameters.js';
import * as spark from '../../spark/index.js';
import { bind, join, sql, type Operand, type Sql } from '../../sql.js';

const KEY_BITS = 62;

/** How many bits of each of `dimensions` coordinates fit a key. */
export const bitsPerDimension = (dimensions: number): number => Math.floor(KEY_BITS / dimensions);

/** How many of the sorted `bounds` are below `value`, by binary search. */
function rankAmong(value: Sql, bounds: readonly Sql[], low = 0, high = bounds.length): Sql {
  if (low === high) return sql`${low}`;
  const middle = (low + high) >> 1;
  const [below, above] = [rankAmong(value, bounds, low, middle), rankAmong(value, bounds, middle + 1, high)];
  return sql`CASE WHEN ${value} > ${at(bounds, middle)} THEN ${above} ELSE ${below} END`;
}

/** A value's bits as a number from 0 below 2^64 that orders as the value does. */
function orderedBits(value: Operand): Sql {
  const { type } = value;
  const signed = (whole: Sql, bits: number) =>
    sql`(CAST(${whole} AS HUGEINT) + ${1n << BigInt(bits - 1)}) * ${1n << BigInt(64 - bits)}`;
  if (types.isInteger(type)) return signed(value, types.INTEGER_BITS[type.kind]);
  if (types.isTimestamp(type)) return signed(sql`epoch_us(${microsOf(value)})`, 64);
  if (type.kind === 'boolean') return signed(sql`CAST(${value} AS INTEGER) - 1`, 1);
  if (type.kind === 'date') return signed(sql`${value} - DATE '1970-01-01'`, 32);
  if (type.kind === 'decimal' && type.precision <= 18) return signed(unscaledOf(value), 64);
  if (types.isText(type) || type.kind === 'binary') {
    return sql`CAST(CAST('0x' || rpad(left(hex(${value}), 16), 16, '0') AS UBIGINT) AS HUGEINT)`;
  }
  // Past the sign, a negative double's bits grow as it falls.
  return bind(sql`CAST(CAST(CAST(${value} AS DOUBLE) AS BIT) AS BIGINT)`, (bits) =>
    signed(sql`CASE WHEN ${bits} < 0 THEN xor(${bits}, ${(1n << 63n) - 1n}) ELSE ${bits} END`, 64),
  );
}

/** How an engine spells the few things that the transform needs. */
interface Dialect {
  readonly bind: (value: Sql, build: (value: Sql) => Sql) => Sql;
  readonly xor: (a: Sql, b: Sql) => Sql;
  readonly shiftRight: (value: Sql, bits: number) => Sql;
}

const DUCKDB: Dialect = {
  bind,
  shiftRight: (value, bits) => sql`(${value} >> ${bits})`,
  xor: (a, b) => sql`xor(${a}, ${b})`,
};

const SPARK: Dialect = {
  bind: (value, build) => sql`${spark.mapList(sql`array(${value})`, types.VOID, build)}[0]`,
  xor: (a, b) => sql`((${a}) ^ (${b}))`,
  // After the word ARRAY, Spark takes `>>` for the end of two types.
  shiftRight: (value, bits) => sql`shiftright(${value}, ${bits})`,
};

/** The first coordinate has the highest bit. */
function interleave(coordinates: readonly Sql[], bits: number, { shiftRight }: Dialect): Sql {
  const count = coordinates.length;
  const placed = coordinates.flatMap((coordinate, i) =>
    Array.from(
      { length: bits },
      (_, bit) => sql`((${shiftRight(coordinate, bit)} & 1) << ${bit * count + count - 1 - i})`,
    ),
  );
  return join(placed, ' | ');
}

/**
 * Skilling's transform ("Programming the Hilbert curve", 2004), on the interleaved bits: one number is far cheaper to
 * pass from step to step than a list of coordinates.
 */
function hilbertKey(coordinates: readonly Sql[], bits: number, dialect: Dialect): Sql {
  const { bind, xor, shiftRight } = dialect;
  const count = coordinates.length;
  const placeOf = (bit: number, i: number) => bit * count + count - 1 - i;
  /** If coordinate `i` has the bit, inverts the first one's lower bits; if not, the two exchange those. */
  const step = (key: Sql, bit: number, i: number) => {
    let lower = 0n;
    for (let below = 0; below < bit; below++) lower |= 1n << BigInt(placeOf(below, 0));
    const differing = sql`(${xor(key, shiftRight(key, i))} & ${lower >> BigInt(i)})`;
    const exchanged = i === 0 ? sql`0` : sql`${differing} * ${(1n << BigInt(i)) + 1n}`;
    return xor(key, sql`CASE WHEN (${shiftRight(key, placeOf(bit, i))} & 1) = 1 THEN ${lower} ELSE ${exchanged} END`);
  };
  let grayCode = interleave(coordinates, bits, dialect);
  for (let bit = bits - 1; bit > 0; bit--) {
    for (const i of coordinates.keys()) grayCode = bind(grayCode, (key) => step(key, bit, i));
  }
  return [1, 2, 4, 8, 16, 32].reduce(
    (key, shift) => bind(key, (shared) => xor(shared, shiftRight(shared, shift))),
    grayCode,
  );
}

const curve = (name: string, key: typeof interleave) =>
  scalarFunction({
    names: [name],
    internal: true,
    usage: 'bits, coordinate, ...',
    description: 'The position along the curve of a point whose coordinates have this many bits.',
    takes: signature([types.INT, types.BIGINT], { rest: types.BIGINT }),
    returns: types.BIGINT,
    duckdb: ([bits, ...coordinates]) => key(coordinates, Number(bits.constant), DUCKDB),
    spark: ([bits, ...coordinates]) => key(coordinates, Number(bits.constant), SPARK),
  });

export const curves = [
  curve('zorder_key', interleave),
  curve('hilbert_key', hilbertKey),
  scalarFunction({
    names: ['rank_among'],
    internal: true,
    usage: 'a, bound, ...',
    description: 'How many of the sorted bounds are below `a`; 0 for NULL.',
    takes: ofCommonType(1),
    returns: types.BIGINT,
    ...portable(([value, ...bounds]) => sql`CAST(${rankAmong(value, bounds)} AS BIGINT)`),
  }),
  scalarFunction({
    names: ['leading_bits'],
    internal: true,
    usage: 'a, bits',
    description: "The highest bits of `a`, in an encoding that keeps its type's order; 0 for NULL.",
    takes: [anyPrimitive, types.INT],
    returns: types.BIGINT,
    duckdb: ([value, bits]) =>
      sql`coalesce(CAST((${orderedBits(value)}) >> ${64 - Number(bits.constant)} AS BIGINT), 0)`,
  }),
];
