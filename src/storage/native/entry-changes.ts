// The metastore's part of a native commit: one conditional update.
import type { Catalog } from '../../catalog/catalog.js';
import { mapPages } from '../../core/lists.js';
import { Pacer } from '../../core/runtime/pacer.js';
import type { Partition, Table } from '../../spi/catalog.js';
import type { Alteration, Pages } from '../../spi/metastore.js';
import { isPartition, type TableOrPartition } from '../../spi/native-tables.js';
import type { PartitionDelta } from './snapshot.js';

export interface EntryChange {
  readonly table?: (latest: Table) => Table;
  readonly drop?: readonly Partition[];
  readonly put?: readonly Partition[];
  /** In place of `put`, for all partitions. They are never all in memory. */
  readonly rewrite?: (partition: Partition) => Partition;
  /** In place of `put`, for new partitions that move no files. They are made a page at a time. */
  readonly add?: { readonly names: ReadonlySet<string>; readonly pages: () => Pages<Partition> };
  readonly renamedColumn?: Alteration['renamedColumn'];
  readonly takenFrom?: { readonly table: Table; readonly partitions: readonly Partition[] };
  readonly dropsTable?: true;
}

const namesOf = (partitions: readonly Partition[]) => partitions.map(({ name }) => name);

/** Stores changed partitions, or the changed properties of the table itself. */
export function recording(parts: readonly TableOrPartition[]): EntryChange {
  const own = parts.find((part) => !isPartition(part));
  return own ? { table: (latest) => ({ ...latest, properties: own.properties }) } : { put: parts.filter(isPartition) };
}

async function deltaOf(
  table: Table,
  drop: readonly Partition[],
  put: readonly Partition[],
  catalog: Catalog,
): Promise<PartitionDelta> {
  const [names, before, pacer] = [new Set<string>(), [...drop], new Pacer()];
  await pacer.forEach(drop, ({ name }) => names.add(name));
  await pacer.mapConcurrently(put, async ({ name }) => {
    const old = names.size < names.add(name).size && (await catalog.partition(table, name));
    if (old) before.push(old);
  });
  return { tableId: table.id, names, before, after: put };
}

/** What snapshots need to know of a change. Call before it is made. */
export async function deltasOf(
  table: Table,
  { drop = [], put = [], add, takenFrom }: EntryChange,
  catalog: Catalog,
): Promise<PartitionDelta[]> {
  const taken = takenFrom ? [await deltaOf(takenFrom.table, takenFrom.partitions, [], catalog)] : [];
  const added = add ? [{ tableId: table.id, names: add.names, before: [], after: [] }] : [];
  return [await deltaOf(table, drop, put, catalog), ...added, ...taken];
}

/** With `commitId`, recovery can tell afterwards whether it landed. */
export async function applyEntryChange(
  table: Table,
  change: EntryChange,
  commitId: string | undefined,
  catalog: Catalog,
): Promise<void> {
  const { drop, put, add, rewrite, renamedColumn, takenFrom } = change;
  if (change.dropsTable) return catalog.drop(table);
  const changed = (latest: Table) => ({
    ...(change.table?.(latest) ?? latest),
    ...(commitId !== undefined && { commitId }),
  });
  await catalog.update(table, changed, (latest) => ({
    partitions: rewrite
      ? { put: mapPages(catalog.partitions(latest), (page) => page.map(rewrite)) }
      : (drop ?? put ?? add) && { drop: namesOf(drop ?? []), put: add?.pages() ?? put ?? [] },
    renamedColumn,
    takenFrom: takenFrom && { relation: takenFrom.table, names: namesOf(takenFrom.partitions) },
  }));
}

/** A table that is gone was dropped by this commit or after it. */
export async function hasLanded(commitId: string, tableId: string, catalog: Catalog): Promise<boolean> {
  const table = await catalog.tableById(tableId);
  return !table || table.commitId === commitId;
}
