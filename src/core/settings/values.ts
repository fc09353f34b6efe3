import { LruCache } from '../runtime/lru-cache.js';
const UNITS: readonly (readonly [RegExp, number])[] = [
  [/^(ms|msecs?|milliseconds?)$/, 1],
  [/^(s|secs?|seconds?)$/, 1000],
  [/^(m|mins?|minutes?)$/, 60_000],
  [/^(h|hours?)$/, 3_600_000],
  [/^(d|days?)$/, 86_400_000],
];

/** Milliseconds in a duration such as `5m`. A bare number other than 0 needs `bareUnit`, in milliseconds. */
export function parseDuration(text: string, bareUnit?: number): number | undefined {
  const [, amount, unit = ''] = /^(-?\d+)\s*([a-z]*)$/.exec(text.toLowerCase()) ?? [];
  const millis =
    unit === '' ? (Number(amount) === 0 ? 1 : bareUnit) : UNITS.find(([pattern]) => pattern.test(unit))?.[1];
  return amount === undefined || millis === undefined ? undefined : Number(amount) * millis;
}

/** The items of a list with commas between them. */
export const parseList = (text: string): string[] => text.split(',').flatMap((item) => item.trim() || []);

// Intl takes a name in any letter case.
const resolvedZones = new LruCache<string>(2000);

/** A zone's id as Java prints it: a region name, or a fixed offset such as `+05:30` or `GMT-08:00`. */
export function resolveTimeZone(text: string): string | undefined {
  const offset = /^(GMT|UTC|UT)?([+-])(\d\d?)(?::?([0-5]\d))?$/.exec(text);
  if (offset) {
    const [, prefix = '', sign = '', hours = '', minutes = '00'] = offset;
    return Number(hours) <= 18 ? `${prefix}${sign}${hours.padStart(2, '0')}:${minutes}` : undefined;
  }
  // Intl's first use takes longer than a small query.
  if (text === 'Z' || text === 'GMT' || text === 'UTC') return text;
  const known = resolvedZones.get(text);
  if (known !== undefined) return known;
  try {
    const isLocal = /^(local)?$/i.test(text);
    const { timeZone } = new Intl.DateTimeFormat('en', isLocal ? {} : { timeZone: text }).resolvedOptions();
    // Intl replaces an alias such as US/Pacific by its target; Java keeps the name as given.
    const id = isLocal || timeZone.toLowerCase() === text.toLowerCase() ? timeZone : text;
    resolvedZones.set(text, id);
    return id;
  } catch {
    return undefined;
  }
}

/** The zone of the server's process, where Hive uses that of its JVM. No setting changes it. */
export const serverTimeZone = (): string => resolveTimeZone('LOCAL') ?? 'UTC';

/** Seconds east of UTC when `zone` is a fixed offset. */
export function fixedOffsetSeconds(zone: string): number | undefined {
  if (['UTC', 'GMT', 'Z', 'Etc/UTC'].includes(zone)) return 0;
  const [, sign, hours, minutes] = /([+-])(\d\d):(\d\d)$/.exec(zone) ?? [];
  return sign === undefined ? undefined : Number(`${sign}1`) * (Number(hours) * 3600 + Number(minutes) * 60);
}
