// Rounds and prints magnitudes in the engine. Each gives NULL for a number that is too large, which the host then takes.
import { bind, keyword, sql, type Operand, type Sql } from '../../../sql.js';

/** Up to here, a power of ten has at most 24 significant bits. */
export const MAX_PLACES = 10;
const MAX_DIGITS = 18;
// With one more for a half, these are the 15 digits that a double always keeps.
const MAX_DOUBLE_DIGITS = 14;

const decimalType = (precision: number, scale: number) => sql`DECIMAL(${precision}, ${scale})`;
const powerOfTen = (exponent: number) => keyword(`1e${exponent}`);

/** `goesUp` gets the magnitude in units of the last place, rounded down. */
const roundDouble = (magnitude: Sql, places: number, goesUp: (units: Sql) => Sql) =>
  bind(sql`floor(${magnitude} * ${powerOfTen(places)})`, (units) => {
    const rounded = sql`(${units} + CAST(${goesUp(units)} AS DOUBLE)) / ${powerOfTen(places)}`;
    return sql`CASE WHEN ${units} < ${powerOfTen(MAX_DOUBLE_DIGITS)}
      THEN CAST(${rounded} AS ${decimalType(MAX_DIGITS, places)}) END`;
  });

/** As Formatter rounds. The shortest digits of a double are a half exactly when it is the double nearest to that half. */
export const shortestHalfUp = (value: Sql, places: number): Sql =>
  bind(sql`abs(${value})`, (magnitude) =>
    roundDouble(magnitude, places, (units) => sql`${magnitude} >= (${units} + 5e-1) / ${powerOfTen(places)}`),
  );

/** As DecimalFormat rounds. The double is cut in two, so that each part times the power of ten is exact. */
export const binaryHalfEven = (value: Sql, places: number): Sql =>
  bind(sql`abs(${value})`, (magnitude) =>
    roundDouble(magnitude, places, (units) => {
      const [high, unit] = [sql`CAST(CAST(${magnitude} AS FLOAT) AS DOUBLE)`, powerOfTen(places)];
      const excess = sql`(${high} * ${unit} - (${units} + 5e-1)) + (${magnitude} - ${high}) * ${unit}`;
      const goesUp = bind(excess, (over) => sql`${over} > 0 OR ${over} = 0 AND CAST(${units} AS BIGINT) % 2 = 1`);
      // See `roundingOf` for why 0.0005, 0.00005 and so on go down.
      return places < 3 ? goesUp : sql`(${goesUp}) AND ${magnitude} <> ${keyword(`5e-${places + 1}`)}`;
    }),
  );

/** For an integer or a decimal, which is first multiplied by ten to the power of `shift`. */
export function exactHalfEven(value: Operand, places: number, shift: number): Sql {
  const scale = places + shift;
  const isLonger = value.type.kind === 'decimal' && value.type.scale > scale;
  const rounded = isLonger ? sql`round_even(${value}, ${scale})` : value;
  const magnitude = sql`abs(TRY_CAST(${rounded} AS ${decimalType(MAX_DIGITS - shift, scale)}))`;
  return shift === 0 ? magnitude : sql`CAST(${magnitude} * ${10 ** shift} AS ${decimalType(MAX_DIGITS, places)})`;
}

export const withCommas = (whole: Sql): Sql => sql`format('{:,}', ${whole})`;

/** The text of a magnitude that one of the roundings here has made. */
export function fixedText(rounded: Sql, places: number, isGrouped: boolean): Sql {
  if (!isGrouped) return sql`CAST(${rounded} AS VARCHAR)`;
  return bind(rounded, (number) => {
    const whole = withCommas(sql`CAST(trunc(${number}) AS BIGINT)`);
    return places === 0 ? whole : sql`${whole} || right(CAST(${number} AS VARCHAR), ${places + 1})`;
  });
}
