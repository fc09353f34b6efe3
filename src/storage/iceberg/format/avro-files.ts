// The Avro files of a table's metadata, and a cache of their records.
import type { Type } from 'avsc';
import { LruCache } from '../../../core/runtime/lru-cache.js';
import { avroType, decodeContainer } from '../../../formats/avro/container.js';
import type { FileStore } from '../../../fs/file-store.js';
import { supports } from '../../../fs/schemes.js';
import { withTableFile } from './metadata-file.js';
import { checkManifest, checkManifestList } from './well-formed.js';

const CHECKS = { manifest: checkManifest, list: checkManifestList };
type Kind = keyof typeof CHECKS;

const MAX_CACHED_TYPES = 256;
const cachedTypes = new LruCache<Type>(MAX_CACHED_TYPES);

// Older writers named these three fields differently.
const currentNames = (schemaText: string) =>
  schemaText.replace(/"(added|existing|deleted)_data_files_count"/g, '"$1_files_count"');

/** avsc generates code for each schema, which costs more than decoding a small manifest. */
export const typeFor = (schemaText: string): Type =>
  cachedTypes.obtain(schemaText, () => avroType(JSON.parse(currentNames(schemaText))));

/** Weighed by the sizes of the files; decoded, they take some tens of times as much. */
const recentRecords = new LruCache<readonly unknown[]>(512 * 1024);

async function cacheEntryOf(location: string, kind: Kind, fileStore: FileStore) {
  // For S3, asking whether the file has changed would cost as much as reading it.
  const status = supports(location, 'offline') ? await fileStore.stat(location) : undefined;
  return status && { key: `${kind} ${status.version} ${location}`, weight: status.bytes };
}

export const readRecords = (location: string, kind: Kind, fileStore: FileStore): Promise<readonly unknown[]> =>
  withTableFile(location, async () => {
    const entry = await cacheEntryOf(location, kind, fileStore);
    const known = entry && recentRecords.get(entry.key);
    if (known) return known;
    const records = await decodeContainer(await fileStore.read(location), typeFor);
    CHECKS[kind](records, 'a record');
    return entry ? recentRecords.set(entry.key, records, entry.weight) : records;
  });

/** Saves reading back a file that was just written with these records. */
export async function rememberRecords(
  location: string,
  kind: Kind,
  records: readonly unknown[],
  fileStore: FileStore,
): Promise<void> {
  const entry = await cacheEntryOf(location, kind, fileStore);
  if (entry) recentRecords.set(entry.key, records, entry.weight);
}
