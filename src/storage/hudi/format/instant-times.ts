// An instant's time is `yyyyMMddHHmmssSSS` on the clock of the timeline's zone. Times compare as text.
import { javaZone } from '../../../formats/calendars.js';

const WESTMOST_OFFSET_MILLIS = -12 * 3_600_000;

const offsetMillis = (millis: number, zone: string) => javaZone(zone)(Math.floor(millis / 1000)) * 1000;

const format = (clock: number) => new Date(clock).toISOString().replace(/\D/g, '');

/** Old tables have times without milliseconds. */
const parse = (time: string) =>
  Date.parse(time.padEnd(17, '0').replace(/(....)(..)(..)(..)(..)(..)(...).*/, '$1-$2-$3T$4:$5:$6.$7Z'));

export const instantTime = (millis: number, zone: string): string => format(millis + offsetMillis(millis, zone));

export function millisOf(time: string, zone: string): number {
  const clock = parse(time);
  return clock - offsetMillis(clock - offsetMillis(clock, zone), zone);
}

/**
 * The time for a new instant. Hudi's writers read their own clocks and never the timeline, and a base file hides those
 * with earlier times. So unless all of them use UTC, it must not be ahead of the clock of any zone.
 */
export function timeAfter(last: string, isUtc: boolean): string {
  const now = format(Date.now() + (isUtc ? 0 : WESTMOST_OFFSET_MILLIS));
  return now > last ? now : format(parse(last) + 1);
}
