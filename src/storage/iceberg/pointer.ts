// Opens a table at its pointer, and moves the pointer: the one path of every change to its metadata, in every catalog.
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { executionError } from '../../core/errors.js';
import { fullName } from '../../core/names.js';
import type { Settings } from '../../core/settings/settings.js';
import type { Table } from '../../spi/catalog.js';
import type { StorageContext } from '../context.js';
import { MetastorePointer, type EntryChange, NO_ENTRY_CHANGE } from './catalogs/metastore.js';
import type { Pointer, Version } from './catalogs/pointer.js';
import { isOverlay, pointedAt, pointerOf, PURGE, withoutStaleConstraints } from './entry.js';
import { earlierFilesOf, type TableMetadata } from './format/metadata.js';
import { checkNewDirectories, writePathsOf } from './outer-directories.js';
import { flagProperty, numberProperty } from './properties.js';
import { withPropertiesFollowingSchema } from './schema-properties.js';
import { isOwnedElsewhere } from './upkeep/shared-files.js';
import { isWrittenBy } from './write/marks.js';

const MAX_WAIT_MILLIS = 2000;

/** A table as a statement found it. */
export interface OpenedTable {
  readonly table: Table;
  readonly metadata: TableMetadata;
  readonly config?: Version['config'];
  readonly context: StorageContext;
  /** The session's, which may register the table's catalog. */
  readonly settings: Settings;
}

async function findPointer(
  table: Table,
  context: StorageContext,
  settings: Settings,
  alongside?: EntryChange,
): Promise<Omit<Pointer, 'drop'>> {
  if (!isOverlay(table)) return new MetastorePointer(table, context, alongside);
  return (await import('./catalogs/registry.js')).overlaidPointer(table, context, settings);
}

/** Brings an overlay's entry up to a version of its catalog. It does not own a table that took the place of its own. */
async function follow(
  table: Table,
  version: Version,
  { catalog }: StorageContext,
  { entry: change, renamedColumn }: EntryChange,
): Promise<Table> {
  const followed = (entry: Table) => {
    const isReplaced = entry.properties.get('uuid') !== version.metadata['table-uuid'];
    const properties = new Map([...entry.properties].filter(([key]) => !isReplaced || key !== PURGE));
    return change(pointedAt({ ...entry, properties }, version));
  };
  await catalog.tryUpdate(table, followed, () => ({ renamedColumn }));
  return followed(table);
}

/** Undefined when an overlay's table is gone from its catalog. */
export async function findMetadata(
  table: Table,
  context: StorageContext,
  settings: Settings,
): Promise<OpenedTable | undefined> {
  const version = await (await findPointer(table, context, settings)).load();
  if (!version) return undefined;
  const { location, metadata, config } = version;
  const isBehind =
    isOverlay(table) && (pointerOf(table) !== location || table.properties.get('uuid') !== metadata['table-uuid']);
  const entry = isBehind ? await follow(table, version, context, { entry: withoutStaleConstraints }) : table;
  return { table: entry, metadata, config, context, settings };
}

export async function openMetadata(table: Table, context: StorageContext, settings: Settings): Promise<OpenedTable> {
  const opened = await findMetadata(table, context, settings);
  if (opened) return opened;
  throw executionError(`The table that ${fullName(table)} overlays is no longer in its catalog`);
}

/** The newest version of a table that a statement opened earlier. */
export async function reopen({ table: name, metadata, context, settings }: OpenedTable): Promise<OpenedTable> {
  const table = await context.catalog.find(name);
  const latest = table ? await findMetadata(table, context, settings) : undefined;
  if (latest?.metadata['table-uuid'] === metadata['table-uuid']) return latest;
  throw executionError(`The table ${fullName(name)} was dropped or replaced while the statement ran`);
}

/** `now` never goes back, because Java refuses a table whose logs do. Returning `base` commits nothing. */
export type MetadataChange = (base: TableMetadata, now: number) => TableMetadata | Promise<TableMetadata>;

const historyOf = ({ location, metadata }: Version) => [
  ...metadata['metadata-log'],
  { 'timestamp-ms': metadata['last-updated-ms'], 'metadata-file': location },
];

function following(base: Version, changed: TableMetadata, now: number): TableMetadata {
  const logged = Math.max(1, numberProperty(changed.properties, 'write.metadata.previous-versions-max'));
  return { ...changed, 'last-updated-ms': now, 'metadata-log': historyOf(base).slice(-logged) };
}

async function removeUnlogged(before: OpenedTable, after: Version): Promise<void> {
  if (!flagProperty(after.metadata.properties, 'write.metadata.delete-after-commit.enabled', false)) return;
  const { table, metadata, context } = before;
  const logged = new Set([...earlierFilesOf(after.metadata), after.location]);
  const unlogged = [...earlierFilesOf(metadata), pointerOf(table)].filter((file) => !logged.has(file));
  const own = unlogged.filter((file) => isWrittenBy(file, table));
  await context.fileStore.remove(own.length < unlogged.length && (await isOwnedElsewhere(before)) ? own : unlogged);
}

/**
 * Applies `change` to the newest metadata and swaps the pointer: the one moment at which anything becomes visible.
 * Commits of this server take the table's lock, so that they don't make each other retry.
 */
export function commit(
  opened: OpenedTable,
  change: MetadataChange,
  alongside = NO_ENTRY_CHANGE,
): Promise<{ before: Version; after: Version }> {
  const { context, settings } = opened;
  const { catalog } = context;
  return catalog.withLock(opened.table, async () => {
    for (let attempt = 0; ; attempt++) {
      const latest = await reopen(opened);
      const { table, metadata } = latest;
      const before = { location: pointerOf(table), metadata };
      // No two commits share a time, so that each can be travelled to.
      const now = Math.max(Date.now(), metadata['last-updated-ms'] + 1);
      const changed = await withPropertiesFollowingSchema(latest, await change(metadata, now));
      if (changed === metadata) {
        if (!isDeepStrictEqual(alongside.entry(table), table)) await catalog.update(table, alongside.entry);
        return { before, after: before };
      }
      const pointer = await findPointer(table, context, settings, alongside);
      const swap = () => pointer.swap(before, following(before, changed, now));
      const [old, next] = [metadata, changed].map((each) => [each.location, ...writePathsOf(each)]);
      const checkedSwap = () => checkNewDirectories(table, changed, metadata, catalog).then(swap);
      // An overlay's catalog may be this very server, which would wait for the lock.
      const claimed = isOverlay(table) || isDeepStrictEqual(old, next) ? undefined : next;
      const after = await (claimed ? catalog.pathLocks.run(claimed, checkedSwap) : checkedSwap());
      if (after) {
        if (isOverlay(table)) {
          await follow(table, after, context, alongside).catch((error: unknown) => {
            // The commit has landed, so its files must stay. The next statement brings the entry up to date.
            if (alongside !== NO_ENTRY_CHANGE) throw error;
          });
        }
        // The commit has landed, so a file that stays behind is only an orphan.
        await removeUnlogged(latest, after).catch(() => undefined);
        return { before, after };
      }
      if (attempt >= numberProperty(metadata.properties, 'commit.retry.num-retries'))
        throw executionError(`The table ${fullName(table)} kept changing, so the commit was given up`);
      const wait = numberProperty(metadata.properties, 'commit.retry.min-wait-ms') * 2 ** attempt;
      await sleep(Math.random() * Math.min(wait, MAX_WAIT_MILLIS));
    }
  });
}
