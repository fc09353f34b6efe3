// SET and UNSET TBLPROPERTIES. Most properties live in the metadata file, and the table's entry has a copy.
import { invalid, unsupported } from '../../../core/errors.js';
import type { Settings } from '../../../core/settings/settings.js';
import type { Properties, Table } from '../../../spi/catalog.js';
import type { StorageContext } from '../../context.js';
import { MetastorePointer } from '../catalogs/metastore.js';
import { checkMetricsColumns, respelledProperties, storedKey } from '../column-properties.js';
import {
  asRegistered,
  CATALOG,
  catalogIn,
  IDENTIFIER,
  isEntryOnly,
  isOverlay,
  isReserved,
  METADATA_LOCATION,
  pointerOf,
} from '../entry.js';
import { readMetadata } from '../format/metadata-file.js';
import { earlierFilesOf, LATEST_FORMAT_VERSION, withFormatVersion, type TableMetadata } from '../format/metadata.js';
import { commit, openMetadata, reopen, type OpenedTable } from '../pointer.js';
import { checkMetricsModes, checkProperties, ROW_OPERATIONS } from '../properties.js';
import { surveyIfReadable } from '../upkeep/survey.js';
import { isWrittenBy } from '../write/marks.js';
import { checkCurve } from './layout.js';

const VERSION = 'format-version';

export function formatVersionIn(given: Properties, fallback: number): number {
  const text = given.get(VERSION) ?? String(fallback);
  if (/^[1-9]$/.test(text) && Number(text) <= LATEST_FORMAT_VERSION) return Number(text);
  throw unsupported(`Iceberg format version ${text}`, `Use 1 to ${LATEST_FORMAT_VERSION}.`);
}

/** Whoever can read a table can read its properties, so they must not hold a catalog's credentials. */
export function refuseCatalogKeys(given: Properties): void {
  const key = [...given.keys()].find((each) => each.startsWith(`${CATALOG}.`));
  if (key !== undefined) throw invalid(`${key} is no table property. Give it to SET, or in the configuration.`);
}

/** Refuses properties that would make an entry stand for another table. */
function refuseRetargeting(table: Table, given: Properties): void {
  const next = new Map([...table.properties, ...given]);
  const isRenamed = isOverlay(table) && next.get(IDENTIFIER) !== table.properties.get(IDENTIFIER);
  if (isRenamed || catalogIn(next) !== catalogIn(table.properties))
    throw invalid(`The property ${isRenamed ? IDENTIFIER : CATALOG} can be given only to CREATE TABLE`);
}

/** Hive turns merge-on-read on when a table first reaches version 2. */
export function withProperties(base: TableMetadata, given: Properties, table: Table): TableMetadata {
  refuseCatalogKeys(given);
  checkMetricsModes(given);
  checkMetricsColumns(given.keys(), base);
  const upgraded = withFormatVersion(base, formatVersionIn(given, base[VERSION]));
  const leavesFirst = base[VERSION] === 1 && upgraded[VERSION] > 1;
  const modes = leavesFirst ? ROW_OPERATIONS.map((each) => [`write.${each}.mode`, 'merge-on-read'] as const) : [];
  const stored = [...given].flatMap(([key, value]) =>
    isReserved(key) || isEntryOnly(key, table) ? [] : [[storedKey(key, base), value] as const],
  );
  const properties = Object.fromEntries([...modes, ...Object.entries(respelledProperties(base)), ...stored]);
  const changed = { ...upgraded, properties };
  checkProperties(changed);
  return checkCurve(changed);
}

function movePointer(opened: OpenedTable, location: string): Promise<void> {
  return opened.context.catalog.withLock(opened.table, async () => {
    const { table, metadata, context } = await reopen(opened);
    const target = await readMetadata(location, context.fileStore);
    if (target['table-uuid'] !== metadata['table-uuid']) {
      throw invalid(`Cannot change iceberg table metadata location pointing to another table's metadata ${location}`);
    }
    const version = { location, metadata: target };
    const surveyed = await surveyIfReadable(version, context.fileStore);
    const isOwn = isWrittenBy(location, table) || [pointerOf(table), ...earlierFilesOf(metadata)].includes(location);
    const entry = (old: Table) => surveyed(isOwn ? old : asRegistered(old));
    // Recovery would take the later versions for ones that never landed.
    context.catalog.intents.flush();
    await new MetastorePointer(table, context, { entry }).move(pointerOf(table), version);
  });
}

/** What only the entry keeps can be changed while an overlay's catalog is out of reach. */
async function changeProperties(
  table: Table,
  keys: readonly string[],
  change: { metadata: (base: TableMetadata) => TableMetadata; entry: (properties: Properties) => Properties },
  context: StorageContext,
  settings: Settings,
): Promise<void> {
  const changeEntry = (entry: Table) => ({ ...entry, properties: change.entry(entry.properties) });
  if (keys.every((key) => isEntryOnly(key, table)))
    await context.catalog.withLock(table, () => context.catalog.update(table, changeEntry));
  else await commit(await openMetadata(table, context, settings), change.metadata, { entry: changeEntry });
}

export async function setProperties(
  table: Table,
  given: Properties,
  context: StorageContext,
  settings: Settings,
): Promise<void> {
  refuseRetargeting(table, given);
  const location = given.get(METADATA_LOCATION);
  if (location !== undefined) {
    if (isOverlay(table)) throw invalid(`The table's own catalog decides its ${METADATA_LOCATION}`);
    if (given.size > 1) throw invalid(`Set ${METADATA_LOCATION} by itself, and other properties afterwards`);
    return movePointer(await openMetadata(table, context, settings), location);
  }
  const change = {
    metadata: (base: TableMetadata) => withProperties(base, given, table),
    entry: (old: Properties) => new Map([...old, ...[...given].filter(([key]) => isEntryOnly(key, table))]),
  };
  return changeProperties(table, [...given.keys()], change, context, settings);
}

export function unsetProperties(
  table: Table,
  keys: readonly string[],
  context: StorageContext,
  settings: Settings,
): Promise<void> {
  const needed = keys.find((key) => isReserved(key) || (isOverlay(table) && [CATALOG, IDENTIFIER].includes(key)));
  if (needed !== undefined) throw invalid(`The property ${needed} of an Iceberg table cannot be unset`);
  const isKept = ([key]: [string, string]) => !keys.includes(key);
  const change = {
    metadata: (base: TableMetadata) => {
      const unset = keys.map((key) => storedKey(key, base));
      const kept = Object.entries(respelledProperties(base)).filter(([key]) => !unset.includes(key));
      return { ...base, properties: Object.fromEntries(kept) };
    },
    entry: (old: Properties) => new Map([...old].filter(isKept)),
  };
  return changeProperties(table, keys, change, context, settings);
}
