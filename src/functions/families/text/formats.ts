import type { Settings } from '../../../core/settings/settings.js';
import { BIGINT, DOUBLE, isFloating, isNumeric, STRING, type HiveType } from '../../../core/data/types.js';
import { scalarFunction } from '../../definition.js';
import { displayText } from '../../duckdb/to-text.js';
import { nullOf } from '../../duckdb/types.js';
import { hostFunction } from '../../host.js';
import { anyPrimitive, castTo, matching, oneOf, onlyText, signature } from '../../parameters.js';
import { join, sql, text, unlessNull, type Operand, type Sql } from '../../sql.js';
import { memoize } from '../memoize.js';
import { formatExact, formatFloating, parseNumberFormat, withPlaces } from './formatting/decimal-format.js';
import { lowerNumberFormat } from './formatting/lower-decimal-format.js';
import { lowerPrintf } from './formatting/lower-printf.js';
import { printf } from './formatting/printf.js';
import { parseFormat } from './formatting/specifiers.js';
import { constantOf } from './shared.js';
import { checkResultLength } from './work-limit.js';

const typesOf = memoize((json) => JSON.parse(json) as HiveType[]);
const formatOf = memoize(parseFormat);

const hostPrintf = hostFunction({
  name: 'printf',
  takes: ['text', 'text', 'text'],
  returns: 'text',
  run(format, types, values) {
    const texts = JSON.parse(values) as (string | null)[];
    return printf(
      formatOf(format),
      typesOf(types).map((type, i) => ({ type, text: texts[i] ?? null })),
    );
  },
});

/** Hadoop shows binary as its bytes in hexadecimal, with spaces between them. */
const shownByJava = (value: Operand, settings: Settings): Sql =>
  value.type.kind === 'binary'
    ? sql`rtrim(regexp_replace(lower(hex(${value})), '..', '\0 ', 'g'))`
    : displayText(value, settings);

const numberFormatOf = memoize(parseNumberFormat);

const hostFormatNumber = hostFunction({
  name: 'format_number',
  takes: ['text', 'boolean', 'text', 'bigint'],
  returns: 'text',
  run(digits, isDouble, pattern, places) {
    if (places < 0n) throw new Error(`The number of places given to format_number is negative: ${places}`);
    checkResultLength('format_number', Number(places));
    const format = (pattern === '' ? undefined : numberFormatOf(pattern)) ?? withPlaces(Number(places));
    return isDouble ? formatFloating(Number(digits.replace('inf', 'Infinity')), format) : formatExact(digits, format);
  },
});

// Such as those of currencies, when the places come from a column.
const USUAL_PLACES = [0, 1, 2, 3, 4];

function lowerFormatNumber(value: Operand, format: Operand): Sql | undefined {
  const { constant } = format;
  if (typeof constant === 'string') {
    const parsed = numberFormatOf(constant);
    return parsed && lowerNumberFormat(value, parsed);
  }
  const inPlaces = (places: number) => lowerNumberFormat(value, withPlaces(places));
  if (typeof constant === 'bigint' && constant >= 0n) return inPlaces(Number(constant));
  if (constant !== undefined) return undefined;
  const branches = USUAL_PLACES.map((places) => sql`WHEN ${places} THEN ${inPlaces(places) ?? nullOf(STRING)}`);
  return sql`CASE ${format} ${join(branches, ' ')} END`;
}

export const formats = [
  scalarFunction({
    names: ['printf'],
    usage: 'format, value, ...',
    description: "Fills the places of `format`, such as `%s`, `%05d` and `%,.2f`, as Java's `String.format` does.",
    takes: signature([onlyText], {
      rest: oneOf(
        castTo(DOUBLE, 'a decimal', (type) => type.kind === 'decimal'),
        anyPrimitive,
      ),
    }),
    returns: STRING,
    duckdb([format, ...values], { settings }) {
      const types = text(JSON.stringify(values.map(({ type }) => type)));
      const shown = (value: Operand) => shownByJava(value, settings);
      const host = hostPrintf(format, types, sql`CAST(json_array(${values.map(shown)}) AS VARCHAR)`);
      const native = typeof format.constant === 'string' && lowerPrintf(format.constant, values, shown);
      return native ? sql`coalesce(${native}, ${host})` : host;
    },
  }),
  scalarFunction({
    names: ['format_number'],
    usage: 'number, places | pattern',
    description:
      "The number with commas between thousands and a number of places, or in a constant pattern of Java's " +
      '`DecimalFormat`. Halves round to even.',
    takes: [
      oneOf(castTo(DOUBLE, 'a double', isFloating), matching('an exact number', isNumeric)),
      oneOf(BIGINT, onlyText),
    ],
    returns([, format], site) {
      const pattern = format.type.kind === 'string' ? constantOf(format, site) : null;
      const isMalformed = typeof pattern === 'string' && (pattern === '' || !numberFormatOf(pattern));
      return isMalformed ? site.fail(`Malformed pattern "${pattern}"`) : STRING;
    },
    duckdb([value, format]) {
      const [pattern, places] = format.type.kind === 'string' ? [format, sql`0`] : [sql`''`, format];
      const isDouble = value.type.kind === 'double' ? sql`true` : sql`false`;
      const host = hostFormatNumber(sql`CAST(${value} AS VARCHAR)`, isDouble, pattern, places);
      const native = lowerFormatNumber(value, format);
      return native ? unlessNull(value, sql`coalesce(${native}, ${host})`) : host;
    },
  }),
];
