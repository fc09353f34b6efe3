// MSCK: compares a table's partitions with its directories.
import { ddlError } from '../../core/errors.js';
import { at, groupBy, mapConcurrently } from '../../core/lists.js';
import type { Settings } from '../../core/settings/settings.js';
import { isHidden } from '../../fs/globs.js';
import { comparablePath, isRemote, joinPath, locationOf, pathOf } from '../../fs/location.js';
import type { Partition, Table } from '../../spi/catalog.js';
import type { PartitionFilter } from '../../spi/table-definition.js';
import { newPartition, partitionTest } from './holders.js';
import { DEFAULT_PARTITION, partitionText, partitionValue, unescapePathName } from './partition-values.js';
import { withListedAmounts } from './partitions.js';
import type { NativeStore } from './store.js';

export interface RepairRequest {
  readonly filter: PartitionFilter;
  readonly adds: boolean;
  readonly drops: boolean;
  readonly settings: Settings;
}

/** Partition names, as they were before the repair. */
export interface Discrepancies {
  readonly notInCatalog: readonly string[];
  readonly notOnDisk: readonly string[];
}

/** The partitions that the directories under a table's stand for. */
async function discover(
  table: Table,
  known: ReadonlySet<string>,
  settings: Settings,
  store: NativeStore,
): Promise<Partition[]> {
  const isStrict = settings.text('hive.msck.path.validation').toLowerCase() === 'throw';
  const defaultNames = [DEFAULT_PARTITION, settings.text('hive.exec.default.partition.name')];
  const refuse = (directory: string, problem: string) => {
    if (isStrict) throw ddlError(`${directory} ${problem}. Set hive.msck.path.validation=skip to pass over it.`);
  };
  const visit = async (directory: string, values: readonly string[]): Promise<Partition[]> => {
    const column = table.partitionColumns[values.length];
    if (!column) return [{ ...newPartition(table, values), location: locationOf(directory) }];
    const found: Partition[] = [];
    for (const entry of await store.fileStore.list(directory)) {
      const inner = joinPath(directory, entry.name);
      const [, key = '', escaped = ''] = /^([^=]*)=(.+)$/s.exec(entry.name) ?? [];
      const isNamed = unescapePathName(key).toLowerCase() === column.name;
      if ((isHidden(entry.name) && !isNamed) || known.has(comparablePath(inner))) continue;
      if (!entry.isDirectory || (isRemote(inner) && !(await store.hasDirectory(inner)))) continue;
      const text = unescapePathName(escaped);
      const value = partitionValue(text, column.type);
      if (!isNamed) refuse(inner, `is not named ${column.name}=value`);
      else if (value === null && !defaultNames.includes(text)) refuse(inner, `has no valid value for ${column.name}`);
      else found.push(...(await visit(inner, [...values, partitionText(value, column.type, text)])));
    }
    return found;
  };
  return visit(pathOf(table.location), []);
}

export async function repairTable(table: Table, request: RepairRequest, store: NativeStore): Promise<Discrepancies> {
  const { catalog } = store;
  let result: Discrepancies = { notInCatalog: [], notOnDisk: [] };
  if (table.partitionColumns.length === 0) return result;
  await store.change(table, async (current) => {
    const isMeant = partitionTest(current, request.filter);
    const recorded = catalog.partitions(current);
    const names = new Set(recorded.map(({ name }) => name));
    const known = new Set(recorded.map(({ location }) => comparablePath(location)));
    const unknown = (await discover(current, known, request.settings, store)).filter(
      (partition) => isMeant(partition) && !names.has(partition.name),
    );
    for (const same of groupBy(unknown, ({ name }) => name).values()) {
      if (same.length > 1) throw ddlError(`${at(same, 0).location} and ${at(same, 1).location} are the same partition`);
    }
    const meant = recorded.filter(isMeant);
    const arePresent = await mapConcurrently(meant, ({ location }) => store.hasDirectory(pathOf(location)));
    const missing = meant.filter((_, i) => !arePresent[i]);
    result = { notInCatalog: unknown.map(({ name }) => name), notOnDisk: missing.map(({ name }) => name) };
    const added = await mapConcurrently(request.adds ? unknown : [], (partition) =>
      withListedAmounts(partition, store),
    );
    return () => {
      catalog.dropPartitions(current, request.drops ? result.notOnDisk : []);
      catalog.putPartitions(current, added);
    };
  });
  return result;
}
