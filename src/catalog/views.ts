// Changes to views, which have only an entry. Their partitions are names without files.
import { isDeepStrictEqual } from 'node:util';
import { invalid, unsupported } from '../core/errors.js';
import { findIn } from '../core/lists.js';
import type { View } from '../spi/catalog.js';
import { touched } from '../spi/statistics.js';
import type { PartitionAddition, TableChange } from '../spi/table-definition.js';
import type { Catalog } from './catalog.js';
import { newPartition, partitionsToAdd, partitionsToDrop } from './partitions.js';
import { changedProperties } from './properties.js';

export async function alterView(view: View, change: TableChange, catalog: Catalog): Promise<void> {
  switch (change.kind) {
    case 'set-properties':
    case 'unset-properties':
      return catalog.update(view, (current) => ({
        ...current,
        properties: touched(changedProperties(current.properties, change)),
      }));
    case 'drop-partitions': {
      const drop = [...(await partitionsToDrop(view, change, catalog)).keys()];
      return catalog.update(
        view,
        (current) => current,
        () => ({ partitions: { drop } }),
      );
    }
    default:
      throw unsupported('This change to a view');
  }
}

export async function addViewPartitions(
  view: View,
  additions: readonly PartitionAddition[],
  ifNotExists: boolean,
  catalog: Catalog,
): Promise<void> {
  if (additions.some(({ location }) => location !== undefined))
    throw invalid('LOCATION clause illegal for view partition');
  const added = await partitionsToAdd(view, additions, ifNotExists, catalog);
  const put = added.map(({ values }) => newPartition(view, values, ''));
  await catalog.update(
    view,
    (current) => current,
    () => ({ partitions: { put } }),
  );
}

/** `old` takes the query and the columns of `next`, and keeps its partitions. */
export async function replaceView(old: View, next: View, catalog: Catalog): Promise<void> {
  const keys = ({ partitionColumns }: View) => partitionColumns.map(({ name }) => name);
  if (!isDeepStrictEqual(keys(old), keys(next)) && (await findIn(catalog.partitions(old))))
    throw invalid(`Cannot replace a view with CREATE VIEW or ALTER VIEW AS SELECT if the view has partitions`);
  const { query, columns, partitionColumns } = next;
  const isRetyped = !isDeepStrictEqual(old.partitionColumns, partitionColumns);
  await catalog.update(
    old,
    (current) => ({
      ...current,
      query,
      columns,
      partitionColumns,
      properties: touched(new Map([...current.properties, ...next.properties])),
    }),
    // The metastore indexes partitions by their values in the columns' types.
    (current) => (isRetyped ? { partitions: { put: catalog.partitions(current) } } : {}),
  );
}
