// Time zones for the functions that the host computes. Times are seconds since 1970, and offsets seconds east of UTC.
import { fixedOffsetSeconds, resolveTimeZone } from '../../../core/settings/values.js';
import { memoize } from '../memoize.js';
import { dayNumber, SECONDS_PER_DAY } from './calendar.js';

const LAST_JAVASCRIPT_SECOND = 8.64e12;
const STEP = 3.5 * SECONDS_PER_DAY;
const NO_STEP = 2 ** 31 - 1;
/** More than there are names. */
const MAX_ZONES = 700;

const withinJavaScript = (instant: number) =>
  Math.max(-LAST_JAVASCRIPT_SECOND, Math.min(instant, LAST_JAVASCRIPT_SECOND));

export function zoneLabeller(zone: string, timeZoneName: 'long' | 'longOffset'): (instant: number) => string {
  const format = new Intl.DateTimeFormat('en-US', { timeZone: zone, timeZoneName, weekday: 'short' });
  return (instant) => format.format(withinJavaScript(instant) * 1000).replace(/^\w+,? /, '');
}

/** How many half weeks a zone remembers the offsets of: about 80 years. */
const REMEMBERED_STEPS = 2 ** 13;

/** A zone's offset at each instant. */
export type ZoneRules = (instant: number) => number;

export const rulesOf = memoize((zone: string): ZoneRules => {
  const fixed = fixedOffsetSeconds(zone);
  if (fixed !== undefined) return () => fixed;
  const label = zoneLabeller(zone, 'longOffset');
  const lookUp = (instant: number) => {
    const [, sign, hours = 0, minutes = 0, seconds = 0] = /([+-])(\d+):(\d+)(?::(\d+))?/.exec(label(instant)) ?? [];
    return (sign === '-' ? -1 : 1) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
  };
  // Intl is slow, and no zone changes its offset twice within half a week.
  const steps = new Int32Array(REMEMBERED_STEPS).fill(NO_STEP);
  const offsets = new Int32Array(REMEMBERED_STEPS);
  function atStep(step: number): number {
    const slot = step & (REMEMBERED_STEPS - 1);
    if (steps[slot] !== step) [steps[slot], offsets[slot]] = [step, lookUp(step * STEP)];
    return offsets[slot] ?? 0;
  }
  /** The first second of the next offset. */
  const changeIn = memoize((step: number) => {
    let [low, high] = [step * STEP, (step + 1) * STEP];
    while (high - low > 1) {
      const middle = Math.floor((low + high) / 2);
      if (lookUp(middle) === atStep(step)) low = middle;
      else high = middle;
    }
    return high;
  });
  return (instant) => {
    const step = Math.floor(withinJavaScript(instant) / STEP) | 0;
    const before = atStep(step);
    const after = atStep(step + 1);
    return before === after || instant < changeIn(step) ? before : after;
  };
}, MAX_ZONES);

export const offsetAt = (zone: string, instant: number): number => rulesOf(zone)(instant);

/** When a zone's clocks show a time. As in Java, one that is skipped or repeated has the offset from before the change. */
export function instantBy(rules: ZoneRules, clock: number): number {
  const before = rules(clock - SECONDS_PER_DAY);
  const after = rules(clock + SECONDS_PER_DAY);
  if (before === after) return clock - before;
  const isAfter = rules(clock - before) !== before && rules(clock - after) === after;
  return clock - (isAfter ? after : before);
}

export const instantAt = (zone: string, clock: number): number => instantBy(rulesOf(zone), clock);

/** A winter and a summer day of a year, the one with the smaller offset first. */
export const seasonsOf = (zone: string, year: number): number[] =>
  [1, 7]
    .map((month) => dayNumber(year, month, 1) * SECONDS_PER_DAY)
    .sort((a, b) => offsetAt(zone, a) - offsetAt(zone, b));

export const standardOffset = (zone: string, year: number): number =>
  Math.min(...seasonsOf(zone, year).map((instant) => offsetAt(zone, instant)));

/** The year whose rules stand for "today's", so that results do not depend on the clock. */
export const RECENT_YEAR = 2024;

/** Java's old TimeZone knows nothing from before 1900, and takes today's standard time for it. */
export const isBeforeLegacyRules = (instant: number): boolean => instant < dayNumber(1900, 1, 1) * SECONDS_PER_DAY;

const FIXED_ZONES = new Map([
  ['EST', '-05:00'],
  ['MST', '-07:00'],
  ['HST', '-10:00'],
]);

/** The zone with this name, such as `Europe/Paris` or `PST`. Java minds the case, which Intl does not. */
export const namedZone = memoize((name: string): string | undefined => {
  if (!/^[A-Z][\w+-]{1,30}(\/[A-Z][\w+-]{0,30}){0,2}$/.test(name) || /^(local$|(GMT|UTC?)[+-])/i.test(name))
    return undefined;
  if (name.length <= 3 && name !== name.toUpperCase()) return undefined;
  return FIXED_ZONES.get(name) ?? (resolveTimeZone(name) === name ? name : undefined);
});

/** Java's `TimeZone.getTimeZone`: an offset needs `GMT` before it, and whatever is unknown means UTC. */
export function zoneOrUtc(text: string): string {
  const [, sign, hours = '', minutes = '00'] = /^GMT([+-])([01]?\d|2[0-3])(?::?([0-5]\d))?$/.exec(text) ?? [];
  return sign === undefined ? (namedZone(text) ?? 'UTC') : `${sign}${hours.padStart(2, '0')}:${minutes}`;
}
