// Opens a table at its pointer, and moves the pointer: the one path of every change to its metadata, in every catalog.
import { setTimeout as sleep } from 'node:timers/promises';
import { executionError } from '../../core/errors.js';
import { fullName } from '../../core/names.js';
import type { Settings } from '../../core/settings/settings.js';
import type { Table } from '../../spi/catalog.js';
import type { StorageContext } from '../context.js';
import { KeyedLock } from '../../core/runtime/keyed-lock.js';
import { MetastorePointer } from './catalogs/metastore.js';
import type { Pointer, Version } from './catalogs/pointer.js';
import { isOverlay, pointedAt, pointerOf, PURGE, withoutStaleConstraints } from './entry.js';
import { earlierFilesOf, type TableMetadata } from './format/metadata.js';
import { flagProperty, numberProperty } from './properties.js';

const MAX_WAIT_MILLIS = 2000;

/** A table as a statement found it. */
export interface OpenedTable {
  readonly table: Table;
  readonly metadata: TableMetadata;
  readonly context: StorageContext;
  /** The session's, which may register the table's catalog. */
  readonly settings: Settings;
}

async function findPointer(
  table: Table,
  context: StorageContext,
  settings: Settings,
  changeEntry?: (entry: Table) => Table,
): Promise<Omit<Pointer, 'drop'>> {
  if (!isOverlay(table)) return new MetastorePointer(table, context, changeEntry);
  return (await import('./catalogs/registry.js')).overlaidPointer(table, context, settings);
}

/** Brings an overlay's entry up to a version of its catalog. It does not own a table that took the place of its own. */
function follow(table: Table, version: Version, { catalog }: StorageContext, change = (entry: Table) => entry): Table {
  const followed = (entry: Table) => {
    const isReplaced = entry.properties.get('uuid') !== version.metadata['table-uuid'];
    const properties = new Map([...entry.properties].filter(([key]) => !isReplaced || key !== PURGE));
    return change(pointedAt({ ...entry, properties }, version));
  };
  catalog.updateTable(table, (current) => (current.id === table.id ? followed(current) : undefined));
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
  const { location, metadata } = version;
  const isBehind =
    isOverlay(table) && (pointerOf(table) !== location || table.properties.get('uuid') !== metadata['table-uuid']);
  const entry = isBehind ? follow(table, version, context, withoutStaleConstraints) : table;
  return { table: entry, metadata, context, settings };
}

export async function openMetadata(table: Table, context: StorageContext, settings: Settings): Promise<OpenedTable> {
  const opened = await findMetadata(table, context, settings);
  if (opened) return opened;
  throw executionError(`The table that ${fullName(table)} overlays is no longer in its catalog`);
}

const turns = new KeyedLock();

/** Commits of this server take turns, so that they don't make each other retry. */
export const inTurn = <T>(table: Table, work: () => Promise<T>): Promise<T> => turns.run(table.id, work);

/** The newest version of a table that a statement opened earlier. */
export async function reopen({ table: name, metadata, context, settings }: OpenedTable): Promise<OpenedTable> {
  const table = context.catalog.table(name);
  const latest = table?.id === name.id ? await findMetadata(table, context, settings) : undefined;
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

async function removeUnlogged(before: Version, after: Version, { fileStore }: StorageContext): Promise<void> {
  if (!flagProperty(after.metadata.properties, 'write.metadata.delete-after-commit.enabled', false)) return;
  const filesIn = ({ location, metadata }: Version) => [...earlierFilesOf(metadata), location];
  const logged = new Set(filesIn(after));
  // The commit has landed, so a file that stays behind is only an orphan.
  await fileStore.remove(filesIn(before).filter((file) => !logged.has(file))).catch(() => undefined);
}

/**
 * Applies `change` to the newest metadata and swaps the pointer: the one moment at which anything becomes visible.
 * `changeEntry` changes the table's entry with it.
 */
export function commit(
  opened: OpenedTable,
  change: MetadataChange,
  changeEntry?: (entry: Table) => Table,
): Promise<{ before: Version; after: Version }> {
  const { context, settings } = opened;
  return inTurn(opened.table, async () => {
    for (let attempt = 0; ; attempt++) {
      const { table, metadata } = await reopen(opened);
      const before = { location: pointerOf(table), metadata };
      // No two commits share a time, so that each can be travelled to.
      const now = Math.max(Date.now(), metadata['last-updated-ms'] + 1);
      const changed = await change(metadata, now);
      if (changed === metadata) return { before, after: before };
      const pointer = await findPointer(table, context, settings, changeEntry);
      const after = await pointer.swap(before, following(before, changed, now));
      if (after) {
        if (isOverlay(table)) follow(table, after, context, changeEntry);
        await removeUnlogged(before, after, context);
        return { before, after };
      }
      if (attempt >= numberProperty(metadata.properties, 'commit.retry.num-retries'))
        throw executionError(`The table ${fullName(table)} kept changing, so the commit was given up`);
      const wait = numberProperty(metadata.properties, 'commit.retry.min-wait-ms') * 2 ** attempt;
      await sleep(Math.random() * Math.min(wait, MAX_WAIT_MILLIS));
    }
  });
}
