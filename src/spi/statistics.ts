// Hive's basic statistics, which are properties of a table or partition. No result depends on them.
import type { Properties } from './catalog.js';
import type { Amounts } from './scan.js';
import { sumOf } from '../core/lists.js';

const KEYS = { files: 'numFiles', rows: 'numRows', bytes: 'totalSize' } as const;
const ACCURATE = 'COLUMN_STATS_ACCURATE';
const LAST_DDL_TIME = 'transient_lastDdlTime';

export const NOTHING: Amounts = { files: 0, rows: 0, bytes: 0 };

export function recordedAmounts(properties: Properties): Amounts {
  const read = (key: string) => (/^\d+$/.test(properties.get(key) ?? '') ? Number(properties.get(key)) : undefined);
  return { files: read(KEYS.files), rows: read(KEYS.rows), bytes: read(KEYS.bytes) };
}

/** The rows are unknown unless every file tells its own. */
export const amountsOf = (files: readonly { readonly bytes: number; readonly rows?: number }[]): Amounts =>
  addAmounts(files.map(({ bytes, rows }) => ({ files: 1, bytes, rows })));

/** What a listing found, with the recorded number of rows if the files look as they did then. */
export function listedAmounts(files: readonly { readonly bytes: number }[], properties: Properties): Amounts {
  const [found, recorded] = [amountsOf(files), recordedAmounts(properties)];
  const isUnchanged = found.files === recorded.files && found.bytes === recorded.bytes;
  return { ...found, rows: found.rows ?? (isUnchanged ? recorded.rows : undefined) };
}

export function addAmounts(parts: readonly Amounts[]): Amounts {
  const total = (key: keyof Amounts) =>
    parts.some((part) => part[key] === undefined) ? undefined : sumOf(parts, (part) => part[key] ?? 0);
  return { files: total('files'), rows: total('rows'), bytes: total('bytes') };
}

export const touched = (properties: Properties): Map<string, string> =>
  new Map(properties).set(LAST_DDL_TIME, String(Math.floor(Date.now() / 1000)));

export function withAmounts(properties: Properties, amounts: Amounts): Properties {
  const next = touched(properties);
  for (const amount of ['files', 'rows', 'bytes'] as const) {
    if (amounts[amount] === undefined) next.delete(KEYS[amount]);
    else next.set(KEYS[amount], String(amounts[amount]));
  }
  if (amounts.rows === undefined) next.delete(ACCURATE);
  else next.set(ACCURATE, '{"BASIC_STATS":"true"}');
  return next;
}
