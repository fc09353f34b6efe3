// A constant format of printf as engine SQL.
import { INTEGER_BITS, isFloating, isInteger } from '../../../../core/data/types.js';
import { bind, sql, text, type Operand, type Sql } from '../../../sql.js';
import { concatenated, isAscii } from '../shared.js';
import { fixedText, MAX_PLACES, shortestHalfUp, withCommas } from './lower-digits.js';
import { show } from './printf.js';
import { parseFormat, type Format, type Specifier } from './specifiers.js';

// Within these, no result comes near the host's limit on its length.
const [MAX_WIDTH, MAX_PIECES] = [1000, 1000];

function padded(value: Sql, { flags, width }: Specifier): Sql {
  if (width === 0 || flags.includes('0')) return value;
  return bind(value, (shown) => {
    const spaces = sql`repeat(' ', ${width} - length(${shown}))`;
    return flags.includes('-') ? sql`${shown} || ${spaces}` : sql`${spaces} || ${shown}`;
  });
}

function signed(magnitude: Sql, isNegative: Sql, { flags, width }: Specifier): Sql {
  const sign = sql`CASE WHEN ${isNegative} THEN '-' ELSE ${text(/[+ ]/.exec(flags)?.[0] ?? '')} END`;
  if (!flags.includes('0')) return sql`${sign} || ${magnitude}`;
  return bind(
    magnitude,
    (digits) => sql`${sign} || repeat('0', ${width} - strlen(${sign}) - strlen(${digits})) || ${digits}`,
  );
}

function lowerInteger(value: Sql, bits: number, specifier: Specifier): Sql | undefined {
  const { conversion, flags } = specifier;
  const long = sql`CAST(${value} AS BIGINT)`;
  if (conversion === 'x') {
    const digits = sql`right(hex(${long}), ${bits / 4})`;
    return signed(specifier.isUpperCase ? digits : sql`lower(${digits})`, sql`false`, specifier);
  }
  if (conversion !== 'd') return undefined;
  const decimal = (number: Sql) => (flags.includes(',') ? withCommas(number) : sql`CAST(${number} AS VARCHAR)`);
  if (!/[+ 0]/.test(flags)) return decimal(long);
  return signed(decimal(sql`abs(nullif(${long}, ${-(2n ** 63n)}))`), sql`${value} < 0`, specifier);
}

/**
 * The engine rounds the exact value, which differs from Java's rounding only where the shortest digits are a half. So a
 * number with no more digits than a half has is first raised a little.
 */
function scientific(value: Sql, places: number): Sql {
  const digits = (number: Sql, count: number) => sql`printf(${text(`%.${count}e`)}, ${number})`;
  return bind(sql`abs(${value})`, (magnitude) => {
    const isShort = sql`CAST(${digits(magnitude, places + 1)} AS DOUBLE) = ${magnitude}`;
    const raised = sql`${magnitude} * CASE WHEN ${isShort} THEN 1 + 1e-13 ELSE 1 END`;
    return sql`CASE WHEN ${magnitude} BETWEEN 1e-300 AND 1e300 OR ${magnitude} = 0 THEN ${digits(raised, places)} END`;
  });
}

function lowerDouble(value: Sql, specifier: Specifier): Sql | undefined {
  const { conversion, flags, precision: places = 6 } = specifier;
  if (!'ef'.includes(conversion) || places > MAX_PLACES || specifier.isUpperCase) return undefined;
  const digits =
    conversion === 'e'
      ? scientific(value, places)
      : fixedText(shortestHalfUp(value, places), places, flags.includes(','));
  return signed(digits, sql`signbit(${value})`, specifier);
}

function lowerText(value: Sql, { precision, width, isUpperCase }: Specifier): Sql {
  if (precision === undefined && width === 0 && !isUpperCase) return value;
  return bind(value, (whole) => {
    const cut = precision === undefined ? whole : sql`left(${whole}, ${precision})`;
    if (isUpperCase) return sql`CASE WHEN ${isAscii(whole)} THEN upper(${cut}) END`;
    // Java counts a character outside the basic plane as two.
    return sql`CASE WHEN ${isAscii(whole)} THEN ${cut} WHEN NOT regexp_matches(${whole}, '[^\x00-\x{ffff}]') THEN ${cut} END`;
  });
}

function lowerPresent(value: Operand, shown: Sql, specifier: Specifier): Sql | undefined {
  const { type } = value;
  if (specifier.conversion === 's') return lowerText(shown, specifier);
  if (/[#(]/.test(specifier.flags)) return undefined;
  if (isInteger(type)) return lowerInteger(value, INTEGER_BITS[type.kind], specifier);
  return isFloating(type) ? lowerDouble(sql`CAST(${value} AS DOUBLE)`, specifier) : undefined;
}

/**
 * Undefined for a format that only the host can fill, or must refuse. The SQL gives NULL for such a row.
 * @param shown What `%s` shows of a value.
 */
export function lowerPrintf(
  source: string,
  values: readonly Operand[],
  shown: (value: Operand) => Sql,
): Sql | undefined {
  let format: Format;
  try {
    format = parseFormat(source);
  } catch {
    return undefined;
  }
  if (format.length > MAX_PIECES) return undefined;
  const nulls = values.map(({ type }) => ({ type, text: null }));
  const pieces = format.map((piece) => {
    if (typeof piece === 'string') return text(piece);
    if (piece.width > MAX_WIDTH) return undefined;
    if (piece.argument === undefined) return text(show(piece, []));
    const value = values[piece.argument];
    const present = value && lowerPresent(value, shown(value), piece);
    return (
      present && sql`CASE WHEN ${value} IS NULL THEN ${text(show(piece, nulls))} ELSE ${padded(present, piece)} END`
    );
  });
  return pieces.every((piece) => piece !== undefined) ? concatenated(pieces) : undefined;
}
