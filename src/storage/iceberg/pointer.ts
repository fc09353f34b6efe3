// The metastore's part of an Iceberg table: the pointer to its metadata file, and a copy of its schema.
import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { executionError } from '../../core/errors.js';
import { fullName, type TableName } from '../../core/names.js';
import { writeNewFile } from '../../fs/durable.js';
import type { Table } from '../../spi/catalog.js';
import type { StorageContext } from '../context.js';
import { KeyedMutex } from '../keyed-mutex.js';
import { currentSchema, readMetadata, toJson, type TableMetadata } from './metadata.js';
import { hiveColumns } from './schema.js';

export const METADATA_LOCATION = 'metadata_location';
const PREVIOUS_LOCATION = 'previous_metadata_location';
const MAX_LOGGED_VERSIONS = 100;
const MAX_ATTEMPTS = 5;

export const pointerOf = (table: Table): string => table.properties.get(METADATA_LOCATION) ?? '';

/** Writes the metadata file that follows `previous`, and returns its location. */
export async function writeMetadata(
  metadata: TableMetadata,
  previous: string | undefined,
  { guard }: StorageContext,
): Promise<string> {
  const version = previous === undefined ? 0 : (parseInt(path.basename(previous), 10) || 0) + 1;
  const location = `${metadata.location}/metadata/${String(version).padStart(5, '0')}-${randomUUID()}.metadata.json`;
  await writeNewFile(guard.writable(location), toJson(metadata));
  return location;
}

export function pointedAt(table: Table, location: string, metadata: TableMetadata): Table {
  const properties = new Map(table.properties).set(METADATA_LOCATION, location);
  if (table.properties.has(METADATA_LOCATION)) properties.set(PREVIOUS_LOCATION, pointerOf(table));
  return { ...table, columns: hiveColumns(currentSchema(metadata)), properties };
}

/** Commits of this server take turns, so that they don't make each other retry. */
export const commitTurns = new KeyedMutex();

/**
 * Applies `change` to the newest metadata and swaps the pointer: the one moment at which anything becomes visible.
 * `now` never goes back, because Java refuses a table whose logs do.
 */
export function commit(
  name: TableName,
  uuid: string,
  context: StorageContext,
  change: (base: TableMetadata, now: number) => Promise<TableMetadata>,
): Promise<void> {
  const { catalog, guard } = context;
  return commitTurns.run(uuid, async () => {
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const table = catalog.table(name);
      const previous = table && pointerOf(table);
      const base = previous ? await readMetadata(previous, guard) : undefined;
      if (!previous || base?.['table-uuid'] !== uuid) {
        throw executionError(`The table ${fullName(name)} was dropped or replaced while the statement ran`);
      }
      const now = Math.max(Date.now(), base['last-updated-ms']);
      const log = [...base['metadata-log'], { 'timestamp-ms': base['last-updated-ms'], 'metadata-file': previous }];
      const next = {
        ...(await change(base, now)),
        'last-updated-ms': now,
        'metadata-log': log.slice(-MAX_LOGGED_VERSIONS),
      };
      const location = await writeMetadata(next, previous, context);
      const swap = (current: Table) =>
        pointerOf(current) === previous ? pointedAt(current, location, next) : undefined;
      if (catalog.updateTable(name, swap)) return;
      await rm(guard.writable(location));
    }
    throw executionError(`The table ${fullName(name)} kept changing, so the commit was given up`);
  });
}
