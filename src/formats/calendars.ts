// What it takes to read the times that Java's old classes wrote: their calendar and their time zones.

export const SECONDS_PER_DAY = 86_400;
/** 1582-10-15. Before it, `java.sql.Date` counts in the Julian calendar. */
export const FIRST_GREGORIAN_DAY = -141_427;

const JULIAN_MARCH_OF_YEAR_0 = -719_470;
const DAYS_IN_FOUR_YEARS = 1461;

/** The proleptic Gregorian day that has the year, month and day which the hybrid calendar gives to `days`. */
export function fromHybridDay(days: number): number {
  if (days >= FIRST_GREGORIAN_DAY) return days;
  const yearFromMarch = Math.floor((4 * (days - JULIAN_MARCH_OF_YEAR_0) + 3) / DAYS_IN_FOUR_YEARS);
  return days + 2 - Math.floor(yearFromMarch / 100) + Math.floor(yearFromMarch / 400);
}

export function fromHybridSecond(seconds: number): number {
  const days = Math.floor(seconds / SECONDS_PER_DAY);
  return seconds + (fromHybridDay(days) - days) * SECONDS_PER_DAY;
}

/** The seconds that a zone's clocks are ahead of UTC, at a number of seconds since 1970. */
export type ZoneOffset = (instant: number) => number;

export const JULIAN_DAY_OF_1970 = 2_440_588;
export const START_OF_1900 = -2_208_988_800;
const LAST_INSTANT = 8e12;
const MAX_REMEMBERED_DAYS = 200_000;

function parseOffset(text: string): number | undefined {
  const match = /^(?:GMT|UTC?|Z)?(?:([+-])(\d\d?):?(\d\d)?(?::(\d\d))?)?$/.exec(text);
  if (!match) return undefined;
  const [, sign, hours = 0, minutes = 0, seconds = 0] = match;
  return (sign === '-' ? -1 : 1) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
}

function namedZone(timeZone: string): ZoneOffset {
  let format: Intl.DateTimeFormat;
  try {
    format = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset', year: 'numeric' });
  } catch {
    throw new Error(`It was written in the time zone '${timeZone}', which is unknown`);
  }
  const lookUp = (instant: number) =>
    parseOffset(format.format(Math.min(instant, LAST_INSTANT) * 1000).replace(/.*GMT/, '')) ?? 0;
  // `java.util.TimeZone` has no history before 1900, and takes today's standard time there.
  const year = new Date().getUTCFullYear();
  const standard = Math.min(lookUp(Date.UTC(year, 0) / 1000), lookUp(Date.UTC(year, 6) / 1000));

  // A look-up takes microseconds, and no zone changes twice in a day.
  const days = new Map<number, { before: number; after: number; change: number }>();
  const study = (day: number) => {
    let [early, change] = [day * SECONDS_PER_DAY, (day + 1) * SECONDS_PER_DAY];
    const [before, after] = [lookUp(early), lookUp(change)];
    while (before !== after && change - early > 1) {
      const middle = Math.floor((early + change) / 2);
      if (lookUp(middle) === before) early = middle;
      else change = middle;
    }
    if (days.size >= MAX_REMEMBERED_DAYS) days.clear();
    const facts = { before, after, change };
    days.set(day, facts);
    return facts;
  };
  return (instant) => {
    if (instant < START_OF_1900) return standard;
    const day = Math.floor(instant / SECONDS_PER_DAY);
    const { before, after, change } = days.get(day) ?? study(day);
    return instant < change ? before : after;
  };
}

const zones = new Map<string, ZoneOffset>();

/** `name` is an id of `java.util.TimeZone`, such as `US/Pacific` or `GMT+08:00`. */
export function javaZone(name: string): ZoneOffset {
  const fixed = parseOffset(name.replace(/^Etc\/(?=UTC$)/, ''));
  const zone = zones.get(name) ?? (fixed === undefined ? namedZone(name) : () => fixed);
  zones.set(name, zone);
  return zone;
}
