// Lowers printing in a Java pattern: to the engine where it gives the same text, and to the host for the rest.
import { fixedOffsetSeconds } from '../../../../core/settings/values.js';
import { floorDiv, floorMod, instantOf, microsOf, nanosOf, wallClock } from '../../../duckdb/timestamps.js';
import { hostFunction } from '../../../host.js';
import { bind, sql, text, type Operand, type Sql } from '../../../sql.js';
import { dayNumber, SECONDS_PER_DAY, timeFields } from '../calendar.js';
import { elementsOf, PatternError, type Dialect, type Element } from './elements.js';
import { print } from './print.js';
import { concatenate, firstNativeYear, specifierOf } from './strftime.js';

export interface FormatOptions {
  readonly dialect: Dialect;
  readonly zone: string;
  /** What a wrong pattern leads to. */
  readonly onError: 'null' | 'fail';
}

const printInHost = hostFunction({
  name: 'print_time',
  takes: ['bigint', 'integer', 'text', 'text', 'text', 'boolean'],
  returns: 'text',
  run: (instant, nano, pattern, zone, dialect, mayFail) => {
    try {
      const elements = elementsOf(pattern, dialect);
      if (elements instanceof PatternError) throw elements;
      if (!Number.isSafeInteger(Number(instant))) throw new RangeError(`${instant} seconds from 1970 is out of range`);
      return print(elements, Number(instant), nano, zone, dialect);
    } catch (error) {
      if (mayFail || !(error instanceof PatternError)) throw error;
      return null;
    }
  },
});

const inHost = (seconds: Sql, nano: Sql, pattern: Sql, { dialect, zone, onError }: FormatOptions) =>
  printInHost(
    seconds,
    sql`CAST(${nano} AS INTEGER)`,
    pattern,
    text(zone),
    text(dialect),
    onError === 'fail' ? sql`true` : sql`false`,
  );

/** The last day of the week, which decides its year and its number. */
const saturdayOf = (clock: Sql) => sql`CAST(${clock} AS DATE) + CAST(6 - dayofweek(${clock}) AS INTEGER)`;

function pieceOf(element: Element, clock: Sql): string | Sql | undefined {
  const specifier = specifierOf(element);
  if (specifier !== undefined || element.kind !== 'number' || element.width > 4) return specifier;
  const padded = (value: Sql) => sql`printf(${text(`%0${element.width}d`)}, ${value})`;
  if (element.field === 'weekYear')
    return sql`strftime(${saturdayOf(clock)}, ${text(element.width === 2 ? '%y' : '%Y')})`;
  if (element.field === 'week') return padded(sql`(dayofyear(${saturdayOf(clock)}) + 6) // 7`);
  return element.field === 'quarter' ? padded(sql`quarter(${clock})`) : undefined;
}

/** The pattern's elements, when it is a constant that the engine can print. */
function nativeElements({ constant }: Operand, { dialect, zone }: FormatOptions): readonly Element[] | undefined {
  const elements = typeof constant === 'string' ? elementsOf(constant, dialect) : undefined;
  if (!elements || elements instanceof PatternError) return undefined;
  const settled = elements.map((element): Element => {
    const isConstant = (element.kind === 'zone' || element.kind === 'offset') && fixedOffsetSeconds(zone) !== undefined;
    return isConstant ? { kind: 'literal', text: print([element], 0, 0, zone, dialect) } : element;
  });
  return settled.every((element) => pieceOf(element, sql`NULL`) !== undefined) ? settled : undefined;
}

const inEngine = (elements: readonly Element[], clock: Sql) =>
  bind(clock, (shared) =>
    concatenate(
      elements.flatMap((element) => pieceOf(element, shared) ?? []),
      shared,
    ),
  );

/** In seconds since 1970, with room for any zone's offset and for a week that ends in the next year. */
const isNative = (seconds: Sql, dialect: Dialect) =>
  sql`${seconds} BETWEEN ${dayNumber(firstNativeYear(dialect), 1, 2) * SECONDS_PER_DAY} AND ${dayNumber(9999, 12, 24) * SECONDS_PER_DAY}`;

/** Prints a BIGINT of seconds since 1970. The caller shares `seconds`. */
export function formatEpochSeconds(seconds: Sql, pattern: Operand, options: FormatOptions): Sql {
  const elements = nativeElements(pattern, options);
  const slow = inHost(seconds, sql`0`, pattern, options);
  if (!elements) return slow;
  // The engine evaluates a constant ahead of the condition that guards it.
  const clock = wallClock(sql`try(make_timestamptz(${seconds} * 1000000))`, options.zone);
  return sql`CASE WHEN ${isNative(seconds, options.dialect)} THEN ${inEngine(elements, clock)}
    WHEN ${seconds} IS NOT NULL THEN ${slow} END`;
}

const TIME_FIELDS = timeFields({ days: 0, second: 0, nano: 0 });
const showsTimeOfDay = (element: Element) => 'field' in element && element.field in TIME_FIELDS;

/** Prints a timestamp as clocks in the zone show it: one that daylight saving time skips moves past the gap. */
export const formatClock = (timestamp: Operand, pattern: Operand, options: FormatOptions): Sql =>
  bind(timestamp, (time) => {
    const { dialect, zone } = options;
    const clock = microsOf(time);
    const seconds = floorDiv(sql`epoch_us(${instantOf(clock, zone)})`, 1_000_000);
    const slow = inHost(
      seconds,
      sql`${floorMod(sql`epoch_us(${clock})`, 1_000_000)} * 1000 + ${nanosOf(time)}`,
      pattern,
      options,
    );
    const elements = nativeElements(pattern, options);
    if (!elements) return slow;
    const mayMove = fixedOffsetSeconds(zone) === undefined && elements.some(showsTimeOfDay);
    // The later of two instants shows the same time as the earlier one, and costs less to find.
    const shown = mayMove ? wallClock(sql`timezone(${text(zone)}, ${clock})`, zone) : clock;
    return sql`CASE WHEN ${isNative(sql`epoch(${clock})`, dialect)} THEN ${inEngine(elements, shown)}
      WHEN ${clock} IS NOT NULL THEN ${slow} END`;
  });
