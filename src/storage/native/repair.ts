// MSCK: compares a table's partitions with its directories.
import { newPartition, partitionTest } from '../../catalog/partitions.js';
import { isNumeric } from '../../core/data/types.js';
import { ddlError } from '../../core/errors.js';
import { chunksOf, mapConcurrently } from '../../core/lists.js';
import { Pacer } from '../../core/runtime/pacer.js';
import type { Settings } from '../../core/settings/settings.js';
import { isHidden } from '../../fs/globs.js';
import { comparablePath, joinPath, locationOf, pathOf } from '../../fs/location.js';
import { supports } from '../../fs/schemes.js';
import type { Partition, Table } from '../../spi/catalog.js';
import type { Discrepancies, RepairRequest } from '../../spi/native-tables.js';
import {
  DEFAULT_PARTITION,
  partitionName,
  partitionText,
  partitionValue,
  unescapePathName,
} from '../../spi/partition-values.js';
import { withListedAmounts } from './partitions.js';
import { matchesOf } from './sources.js';
import type { NativeStore } from './store.js';

const PARTITIONS_AT_ONCE = 128;

/** Only what names a partition, since there may be very many. */
type Found = Pick<Partition, 'name' | 'values' | 'location'>;

/** The partitions that the directories under a table's stand for. */
async function discover(
  table: Table,
  known: ReadonlySet<string>,
  settings: Settings,
  store: NativeStore,
): Promise<{ found: Found[]; dropped: string[] }> {
  const isStrict = settings.text('hive.msck.path.validation').toLowerCase() === 'throw';
  const defaultNames = [DEFAULT_PARTITION, settings.text('hive.exec.default.partition.name')];
  const refuse = (directory: string, problem: string) => {
    if (isStrict) throw ddlError(`${directory} ${problem}. Set hive.msck.path.validation=skip to pass over it.`);
  };
  const [found, pacer]: [Found[], Pacer] = [[], new Pacer()];
  const dropped: string[] = [];
  const visit = async (directory: string, values: readonly string[]): Promise<void> => {
    const column = table.partitionColumns[values.length];
    if (!column) {
      if (await store.catalog.droppedFiles.areDeletedAt(directory)) dropped.push(directory);
      else found.push({ name: partitionName(values, table.partitionColumns), values, location: locationOf(directory) });
      return;
    }
    for (const entry of await store.fileStore.list(directory)) {
      if (pacer.isDue()) await pacer.pause();
      const inner = joinPath(directory, entry.name);
      const [, key = '', escaped = ''] = /^([^=]*)=(.+)$/s.exec(entry.name) ?? [];
      const isNamed = unescapePathName(key).toLowerCase() === column.name;
      if ((isHidden(entry.name) && !isNamed) || known.has(comparablePath(inner))) continue;
      if (!entry.isDirectory || (!supports(inner, 'atomic-rename') && !(await store.hasDirectory(inner)))) continue;
      const text = unescapePathName(escaped);
      const value = partitionValue(text, column.type);
      if (!isNamed) refuse(inner, `is not named ${column.name}=value`);
      // Hive checks only numbers. Any other text that is no value names a partition whose rows have NULL.
      else if (value === null && isNumeric(column.type) && !defaultNames.includes(text))
        refuse(inner, `has no valid value for ${column.name}`);
      else await visit(inner, [...values, partitionText(value, column.type, text)]);
    }
  };
  await visit(pathOf(table.location), []);
  return { found, dropped };
}

export async function repairTable(table: Table, request: RepairRequest, store: NativeStore): Promise<Discrepancies> {
  let result: Discrepancies = { notInCatalog: [], notOnDisk: [], dropped: [] };
  if (table.partitionColumns.length === 0) return result;
  await store.change(table, async (current) => {
    if (request.adds) await store.catalog.foreignTables.checkLocation(current.location);
    const [isMeant, pacer] = [partitionTest(current, request.filter), new Pacer()];
    const [names, known] = [new Set<string>(), new Set<string>()];
    const missing: Partition[] = [];
    for await (const page of store.catalog.partitions(current)) {
      for (const { name, location } of page) {
        names.add(name);
        known.add(comparablePath(location));
      }
      const meant = page.filter(isMeant);
      const arePresent = await mapConcurrently(
        meant,
        async ({ location }) => (await store.hasDirectory(pathOf(location))) || matchesOf(current, location, store),
      );
      missing.push(...meant.filter((_, i) => !arePresent[i]));
    }
    const [unknown, unknownNames]: [Found[], Set<string>] = [[], new Set()];
    const { found, dropped } = await discover(current, known, request.settings, store);
    await pacer.forEach(found, (partition) => {
      if (!isMeant(partition) || names.has(partition.name)) return;
      const same = unknownNames.has(partition.name) && unknown.find(({ name }) => name === partition.name);
      if (same) throw ddlError(`${same.location} and ${partition.location} are the same partition`);
      unknown.push(partition);
      unknownNames.add(partition.name);
    });
    result = { notInCatalog: [...unknownNames], notOnDisk: missing.map(({ name }) => name), dropped };
    async function* pages() {
      for (const chunk of chunksOf(unknown, PARTITIONS_AT_ONCE))
        yield await mapConcurrently(chunk, ({ values, location }) =>
          withListedAmounts(newPartition(current, values, location), store),
        );
    }
    return { drop: request.drops ? missing : [], ...(request.adds && { add: { names: unknownNames, pages } }) };
  });
  return result;
}
