// The manual route: the session names a file of offsets, and scans read only what it lists.
import { executionError } from '../../core/errors.js';
import { at, findIn, mapConcurrently } from '../../core/lists.js';
import type { Settings } from '../../core/settings/settings.js';
import { storedAs } from '../../formats/hive-formats.js';
import { findFiles } from '../../fs/globs.js';
import { comparablePath, pathOf } from '../../fs/location.js';
import { PathSet } from '../../fs/path-set.js';
import type { TableOrPartition } from '../../spi/native-tables.js';
import type { ScanPlan } from '../../spi/scan.js';
import { looseFiles } from '../native/loose-files.js';
import type { IndexedScan } from './lookup.js';
import { narrowed } from './narrowing.js';
import { BUCKET_NAME, gatherHits, OFFSETS, scanOf } from './plans.js';

const SETTING = 'hive.index.compact.file';

export const usesOffsetsFile = (settings: Settings): boolean =>
  settings.text('hive.input.format').trim().endsWith('.HiveCompactIndexInputFormat') &&
  settings.text(SETTING).trim() !== '';

/** By the path of each file that is named. */
async function readOffsets({ table, lookup, store, settings }: IndexedScan): Promise<Map<string, number[]>> {
  const given = settings.text(SETTING).split(',');
  const files = await mapConcurrently(given, async (location) => {
    const found = await findFiles(location.trim(), store.fileStore);
    if (found ?? (await store.fileStore.kindOf(location.trim()))) return found ?? [];
    throw executionError(`There is no '${location.trim()}', which ${SETTING} names`);
  });
  const fields = [BUCKET_NAME, OFFSETS];
  const like = { ...table, name: SETTING, storage: storedAs('textfile'), properties: new Map() };
  const columns = fields.map(({ name, type }) => lookup.newColumn(name, type));
  const scan = scanOf(await looseFiles(files.flat(), like, fields, store.fileStore), columns);
  const hits = await gatherHits(scan, { keys: [at(columns, 0)], offsets: at(columns, 1) }, lookup);
  const byPath = new Map<string, number[]>();
  for (const { keys, offsets } of hits ?? []) {
    if (!offsets.every((offset) => offset >= 0) || !at(keys, 0).includes('/'))
      throw executionError(`Bad index file row in ${given.join()}: a row is _bucketname and _offsets, as default text`);
    const file = comparablePath(at(keys, 0));
    byPath.set(file, [...(byPath.get(file) ?? []), ...offsets]);
  }
  return byPath;
}

/**
 * Undefined for a table that the file is not about. Hive would read none of its rows, although the settings outlast the
 * query that they were meant for. A file with no entries is taken to be about every table that has an index.
 */
export async function readListedOffsets(scan: IndexedScan): Promise<ScanPlan | undefined> {
  const { table, whole, store, signal } = scan;
  const offsets = await readOffsets(scan);
  const named = new PathSet(offsets.keys());
  const holdsSome = ({ location }: TableOrPartition) => named.overlaps(pathOf(location));
  const applies =
    offsets.size > 0
      ? holdsSome(table) || (await findIn(store.catalog.partitions(table), holdsSome)) !== undefined
      : (await store.catalog.indexesOf(table)).length > 0;
  if (!applies) return undefined;
  return narrowed(whole, {
    offsetsIn: ({ location }) => offsets.get(comparablePath(location)) ?? [],
    maxShareOfText: 1,
    note: `index: the offsets of ${SETTING}`,
    signal,
  });
}
