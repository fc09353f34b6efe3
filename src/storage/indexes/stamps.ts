// An index speaks for a file only while the file, and all that decides how its keys are read, is as it was.
import { createHash } from 'node:crypto';
import path from 'node:path';
import type { Settings } from '../../core/settings/settings.js';
import { typeName } from '../../core/data/types.js';
import { compareText } from '../../core/data/values.js';
import { classify } from '../../formats/hive-formats.js';
import type { Table } from '../../spi/catalog.js';
import type { FileLayout, Split } from '../../spi/scan.js';
import { keyColumnsOf } from './definitions.js';

/** Raise it when a release reads other values from the same file, so that the indexes of earlier ones become stale. */
const READERS_REVISION = 3;

const INERT_PROPERTY =
  /^(numFiles|numRows|totalSize|rawDataSize|COLUMN_STATS_ACCURATE|transient_lastDdlTime|last_modified_\w+|comment|EXTERNAL|external\.table\.purge|immutable)$/;
const READING_SETTING = /^(hive\.)?(avro|orc|parquet|lazysimple|textinputformat|int\.timestamp)\./;
const WRITING_SETTING = /\.(write|output|compress(ion)?|time\.unit)\b/;

const sorted = (entries: ReadonlyMap<string, string>, matters: (key: string) => boolean) =>
  [...entries].filter(([key]) => matters(key)).sort(([a], [b]) => compareText(a, b));

function readingOf(layout: FileLayout, index: Table, settings: Settings): string {
  if (layout.format !== 'hive') throw new Error('Only native tables have indexes');
  const { storage, columns } = layout;
  const keys = keyColumnsOf(index);
  // A binary file may hold a timestamp under a column of any type.
  const isZoned = classify(storage).container !== 'text' || keys.some(({ type }) => type.kind === 'timestamptz');
  return JSON.stringify([
    READERS_REVISION,
    [storage.serde, storage.inputFormat],
    sorted(storage.properties, (key) => !INERT_PROPERTY.test(key)),
    [keys, columns].map((fields) => fields.map(({ name, type }) => [name, typeName(type)])),
    sorted(settings.changed, (key) => READING_SETTING.test(key) && !WRITING_SETTING.test(key)),
    isZoned ? settings.timeZone : '',
  ]);
}

export function stamper(index: Table, settings: Settings): (split: Split) => string {
  const readings = new Map<FileLayout, string>();
  return ({ layout, version, location }) => {
    if (version === undefined) throw new Error(`The listing gives no version of ${location}`);
    const reading = readings.get(layout) ?? readingOf(layout, index, settings);
    readings.set(layout, reading);
    return createHash('sha256').update(`${reading} ${version}`).digest('base64');
  };
}

/** Tells one index file from any other, and from a truncated self. No name is used twice, up to its first dot. */
export const buildOf = ({ location, bytes }: Pick<Split, 'location' | 'bytes'>): string =>
  `${path.basename(location).replace(/\..*/s, '')}/${bytes}`;
