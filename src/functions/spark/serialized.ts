// The bits and bytes that Hive's hashes read for a floating-point number, a decimal and a timestamp.
import { BIGINT, INT } from '../../core/data/types.js';
import { sql, type Sql } from '../sql.js';
import { bind, refuseRow, text } from './sql.js';
import { nativeCast } from './types.js';

/** The bits of a double or a float, as a bigint or an int. Java has one NaN. */
export function floatingBits(number: Sql, kind: 'double' | 'float'): Sql {
  const [places, bias, type] = kind === 'double' ? [52, 1023, BIGINT] : [23, 127, INT];
  const one = nativeCast(sql`1`, type);
  return bind(number, (value) => {
    const size = sql`abs(CAST(${value} AS DOUBLE))`;
    // The logarithm may be rounded across a power of two.
    const exponent = bind(
      sql`floor(log2(${size}))`,
      (near) =>
        sql`greatest(${near} - int(pow(2, ${near}) > ${size}) + int(pow(2, ${near} + 1) <= ${size}), ${1 - bias})`,
    );
    const finite = bind(
      exponent,
      (power) => sql`shiftleft(${nativeCast(sql`${power} + ${bias - 1}`, type)}, ${places})
        + ${nativeCast(sql`${size} / pow(2, ${power}) * pow(2, ${places})`, type)}`,
    );
    return sql`CASE WHEN isnan(${value}) THEN shiftleft(${one} * ${4 * bias + 3}, ${places - 1})
      ELSE shiftleft(${one} * int(${value} < 0 OR pow(${value}, -1) < 0), -1)
        | CASE WHEN ${size} = double('Infinity') THEN shiftleft(${one} * ${2 * bias + 1}, ${places}) ELSE ${finite} END END`;
  });
}

/** The digits of a decimal's shortest text, as a bigint. */
export const digitsIn = (shown: Sql): Sql =>
  sql`coalesce(try_cast(replace(${shown}, '.') AS BIGINT), ${refuseRow("Hive's hash of a decimal of over 18 digits")})`;

const hexOf = (value: Sql, bytes: number) => sql`right(lpad(hex(${value}), 16, '0'), ${2 * bytes})`;

/** Hive hashes a number's bytes with the highest first. */
export const bigEndian = (value: Sql, bytes: number): Sql => sql`unhex(${hexOf(value, bytes)})`;

/** The shortest two's complement form of a bigint. */
export const integerBytes = (value: Sql): Sql =>
  sql`unhex(regexp_replace(${hexOf(value, 8)}, ${text('^(00)+(?=[0-7])|^(FF)+(?=[89A-F])')}, ''))`;

/** Hadoop's variable-length integer. */
const variableLength = (number: Sql) =>
  bind(number, (value) =>
    bind(
      sql`unhex(hex(greatest(${value}, ~${value})))`,
      (rest) => sql`CASE WHEN ${value} BETWEEN -112 AND 127 THEN ${bigEndian(value, 1)}
        ELSE concat(${bigEndian(sql`if(${value} < 0, -120, -112) - length(${rest})`, 1)}, ${rest}) END`,
    ),
  );

/** The layout of TimestampWritableV2: 31 bits of the seconds, the digits of the nanoseconds reversed, the other bits. */
export function timestampBytes(seconds: Sql, nanos: Sql): Sql {
  const high = sql`shiftright(${seconds}, 31)`;
  const flagged = bigEndian(sql`${seconds} | 2147483648`, 4);
  return bind(
    sql`CAST(reverse(lpad(CAST(${nanos} AS STRING), 9, '0')) AS INT)`,
    (
      reversed,
    ) => sql`CASE WHEN ${high} <> 0 THEN concat(${flagged}, ${variableLength(sql`~${reversed}`)}, ${variableLength(high)})
      WHEN ${reversed} <> 0 THEN concat(${flagged}, ${variableLength(reversed)}) ELSE ${bigEndian(seconds, 4)} END`,
  );
}
