// The forms of ALTER TABLE that are about Hive's own layout, on a whole table or on some of its partitions.
import type { Alteration, PartitionClause } from '../../../compiler/syntax/table-statements.js';
import { invalid, unsupported } from '../../../core/errors.js';
import { mapConcurrently } from '../../../core/lists.js';
import { locationOf } from '../../../fs/location.js';
import { UNKNOWN_AMOUNTS } from '../../../spi/scan.js';
import { allColumns, type Skew, type Table } from '../../../spi/catalog.js';
import { withColumnChange } from '../../../storage/native/alter-columns.js';
import { filterOf, keyTexts, partitionIndex, requirePartitions } from '../../../storage/native/holders.js';
import { storageOf, type Holder } from '../../../storage/native/layouts.js';
import { usableDirectory } from '../../../storage/native/lifecycle.js';
import { DEFAULT_PARTITION, partitionValue } from '../../../storage/native/partition-values.js';
import {
  addPartitions,
  exchangePartitions,
  renamePartition,
  requirePartitioned,
} from '../../../storage/native/partitions.js';
import { touched, withAmounts } from '../../../storage/native/statistics.js';
import type { NativeStore } from '../../../storage/native/store.js';
import type { StatementContext } from '../../command.js';
import { requireTable } from '../../analysis/lookup.js';
import { rewriteFiles } from './rewrite-files.js';
import { requireColumn } from './constraints.js';
import { partitionKey } from './partition-clauses.js';
import { resolveFormat } from './storage-formats.js';
import { checkLayoutColumns, checkShape } from './table-shape.js';

const EDITABLE_STATISTICS = ['numRows', 'rawDataSize'];

/** The store, for a statement that only native tables have. */
function nativeStore(table: Table, statement: string, { handlers }: StatementContext): NativeStore {
  if (table.handler === handlers.native.name) return handlers.native.store;
  throw unsupported(`${statement} on a table that is STORED BY ${table.handler.toUpperCase()}`);
}

function requireBuckets({ buckets, name }: Holder) {
  if (!buckets) throw invalid(`${name} is not bucketed. Use CLUSTERED BY (…) INTO n BUCKETS.`);
  return buckets;
}

/** What an alteration makes of a table or a partition alike. */
function altered(
  holder: Holder,
  alteration: Alteration,
  table: Table,
  context: StatementContext,
): Partial<Pick<Holder, 'columns' | 'storage' | 'buckets' | 'location' | 'properties'>> {
  switch (alteration.kind) {
    case 'touch':
      return {};
    case 'columns':
      if (alteration.constraints.length > 0) throw invalid('A constraint belongs to the table, not to a partition');
      return withColumnChange(holder, alteration.change, table);
    case 'set-format':
      return { storage: resolveFormat(alteration.format, context.settings, storageOf(holder)) };
    case 'unset-serde-properties': {
      const storage = storageOf(holder);
      return {
        storage: {
          ...storage,
          properties: new Map([...storage.properties].filter(([key]) => !alteration.keys.includes(key))),
        },
      };
    }
    case 'set-location': {
      const directory = usableDirectory(table, alteration.location, context.handlers.native.store);
      return { location: locationOf(directory), properties: withAmounts(holder.properties, UNKNOWN_AMOUNTS) };
    }
    case 'set-buckets':
      checkLayoutColumns({ columns: table.columns, buckets: alteration.buckets });
      return { buckets: alteration.buckets };
    case 'set-bucket-count':
      return { buckets: { ...requireBuckets(holder), count: alteration.count } };
    case 'not-sorted':
      return { buckets: holder.buckets && { ...holder.buckets, sortedBy: [] } };
    case 'update-statistics':
      for (const [key, value] of alteration.properties) {
        if (!EDITABLE_STATISTICS.includes(key) || !/^-?\d+$/.test(value))
          throw invalid(
            `UPDATE STATISTICS takes whole numbers for ${EDITABLE_STATISTICS.join(' and ')}, not '${key}'='${value}'`,
          );
      }
      return { properties: new Map([...holder.properties, ...alteration.properties]) };
    case 'column-statistics':
      requireColumn(alteration.column, allColumns(table));
      return {};
    default:
      throw invalid('This form of ALTER TABLE cannot have a PARTITION clause');
  }
}

function withSkew(table: Table, skew: Skew | undefined): Table {
  checkLayoutColumns({ columns: table.columns, skew });
  return { ...table, skew };
}

function withPartitionColumn(
  table: Table,
  { column }: Extract<Alteration, { kind: 'partition-column' }>,
  store: NativeStore,
): Table {
  const index = partitionIndex(table, column.name);
  const partitionColumns = table.partitionColumns.map((old, i) =>
    i === index ? { ...column, comment: column.comment ?? old.comment } : old,
  );
  checkShape({ columns: table.columns, partitionColumns });
  const misfit = store.catalog.partitions(table).find(({ values }) => {
    const text = values[index] ?? DEFAULT_PARTITION;
    return text !== DEFAULT_PARTITION && partitionValue(text, column.type) === null;
  });
  if (misfit) throw invalid(`The partition ${misfit.name} cannot be converted to the new type of ${column.name}`);
  return { ...table, partitionColumns };
}

export async function alterNative(
  table: Table,
  clause: PartitionClause,
  alteration: Alteration,
  context: StatementContext,
): Promise<void> {
  if (alteration.kind === 'add-partitions' && context.handlers.named(table.handler).isSelfDescribing)
    return requirePartitioned(table);
  const store = nativeStore(table, 'This form of ALTER TABLE', context);
  const key = await partitionKey(clause, table, context);
  const changed = <Changed extends Holder>(holder: Changed, current: Table): Changed => {
    const next = { ...holder, ...altered(holder, alteration, current, context) };
    return { ...next, properties: touched(next.properties) };
  };
  if (alteration.kind === 'concatenate') return rewriteFiles(table, key, [], context);
  if (alteration.kind === 'truncate-columns') return rewriteFiles(table, key, alteration.columns, context);
  context.beginCommit();
  if (clause.length > 0) {
    requirePartitioned(table);
    if (alteration.kind === 'rename-partition')
      return renamePartition(table, key, await partitionKey(alteration.to, table, context), store);
    if (alteration.kind === 'exchange-partition') {
      const source = requireTable(alteration.source, context);
      storageOf(source);
      return exchangePartitions(source, table, key, store);
    }
    if (alteration.kind === 'set-location') keyTexts(table, key);
    return store.change(table, (current) => () => {
      const partitions = requirePartitions(current, filterOf(key), store);
      store.catalog.putPartitions(
        current,
        partitions.map((partition) => changed(partition, current)),
      );
    });
  }
  switch (alteration.kind) {
    case 'rename-partition':
      throw invalid('RENAME TO PARTITION needs a PARTITION clause before it');
    case 'add-partitions': {
      requirePartitioned(table);
      const additions = await mapConcurrently(alteration.partitions, async ({ clause: added, location }) => ({
        key: await partitionKey(added, table, context),
        location,
      }));
      return addPartitions(table, additions, alteration.ifNotExists, store);
    }
    case 'set-skew':
      return store.redefine(table, (current) => withSkew(current, alteration.skew));
    case 'not-stored-as-directories':
      return store.redefine(table, (current) =>
        withSkew(current, current.skew && { ...current.skew, storedAsDirectories: false }),
      );
    case 'partition-column':
      return store.redefine(table, (current) => withPartitionColumn(current, alteration, store));
    default:
      return store.redefine(table, (current) => changed(current, current));
  }
}
