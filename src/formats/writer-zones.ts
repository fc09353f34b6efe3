import { resolveTimeZone } from '../core/settings/values.js';
import type { Settings } from '../core/settings/settings.js';
import { javaZone, START_OF_1900, type ZoneOffset } from './calendars.js';

/** Skep's note that a file's INT96 timestamps are in the hybrid calendar, as those of Java's writers are. */
export const HYBRID_INT96 = 'skep.int96.hybrid';

/** Hive's legacy conversion has no history before 1900; the one since 3.1 has, back to local mean time. */
export function writerZone(timeZone: string, isLegacy: boolean): ZoneOffset {
  const legacy = javaZone(timeZone);
  if (isLegacy || !timeZone.includes('/')) return legacy;
  const format = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset', year: 'numeric' });
  return (instant) =>
    instant < START_OF_1900 ? javaZone(format.format(instant * 1000).replace(/.*GMT/, 'GMT'))(0) : legacy(instant);
}

/** Whether a file's dates are in the proleptic Gregorian calendar, where its metadata says. */
export function isProleptic(metadata: ReadonlyMap<string, string>, hiveKey: string | undefined): boolean | undefined {
  if (hiveKey && metadata.has(hiveKey)) return metadata.get(hiveKey)?.toLowerCase() === 'true';
  const spark = metadata.get('org.apache.spark.version');
  return spark === undefined ? undefined : parseInt(spark) >= 3 && !metadata.has('org.apache.spark.legacyDateTime');
}

const isNewSpark = (metadata: ReadonlyMap<string, string>) =>
  isProleptic(metadata, undefined) === true && !metadata.has('org.apache.spark.legacyINT96');

/** Whether Hive shifted a file's timestamps in the legacy way, where its metadata says. */
export function isLegacyZone(metadata: ReadonlyMap<string, string>): boolean | undefined {
  const stated = metadata.get('writer.zone.conversion.legacy');
  if (stated !== undefined) return stated.toLowerCase() === 'true';
  return metadata.has('writer.time.zone') || isNewSpark(metadata) ? false : undefined;
}

export interface ParquetClock {
  /** The zone that INT96 timestamps were shifted from. */
  readonly zone: string;
  readonly isLegacyZone: boolean;
  readonly hasHybridDates: boolean;
  readonly hasHybridInt96: boolean;
}

/** Hive before 3.1 and Spark shifted from their own zone and did not record it; writers outside Java don't shift. */
export function clockOf(metadata: ReadonlyMap<string, string>, createdBy: string, settings: Settings): ParquetClock {
  const isJava = createdBy.startsWith('parquet-mr');
  const isShifted = isJava || !settings.flag('hive.parquet.timestamp.skip.conversion');
  const named = metadata.get('writer.time.zone');
  const zone = named === undefined ? (isShifted ? settings.timeZone : 'UTC') : resolveTimeZone(named);
  if (zone === undefined) throw new Error(`It was written in the time zone '${named}', which is unknown`);
  const usually = !isJava || settings.flag('hive.parquet.date.proleptic.gregorian.default');
  return {
    zone,
    isLegacyZone: isLegacyZone(metadata) ?? settings.flag('hive.parquet.timestamp.legacy.conversion.enabled'),
    hasHybridDates: !(isProleptic(metadata, 'writer.date.proleptic') ?? usually),
    hasHybridInt96: (isJava && !isNewSpark(metadata)) || metadata.has(HYBRID_INT96),
  };
}
