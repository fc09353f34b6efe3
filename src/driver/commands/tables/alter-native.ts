// The forms of ALTER TABLE that are about Hive's own layout, on a whole table or on some of its partitions.
import { withColumnChange } from '../../../catalog/column-changes.js';
import { requirePartitioned } from '../../../catalog/partitions.js';
import type { Alteration, PartitionClause } from '../../../compiler/syntax/table-statements.js';
import { invalid, unsupported } from '../../../core/errors.js';
import { allColumns, type Skew, type Table } from '../../../spi/catalog.js';
import { storageOf, type TableOrPartition } from '../../../spi/native-tables.js';
import { partitionIndex } from '../../../spi/partition-values.js';
import { touched } from '../../../spi/statistics.js';
import { requireTable } from '../../analysis/lookup.js';
import type { StatementContext } from '../../command.js';
import { requireColumn } from './constraints.js';
import { partitionKey } from './partition-clauses.js';
import { rewriteFiles } from './rewrite-files.js';
import { resolveFormat } from './storage-formats.js';
import { checkLayoutColumns, checkShape } from './table-shape.js';

const EDITABLE_STATISTICS = ['numRows', 'rawDataSize'];

/** For a statement that only native tables have. */
export function requireNative(table: Table): void {
  if (!table.storage)
    throw unsupported(`This form of ALTER TABLE on a table that is STORED BY ${table.handler.toUpperCase()}`);
}

function requireBuckets({ buckets, name }: TableOrPartition) {
  if (!buckets) throw invalid(`${name} is not bucketed. Use CLUSTERED BY (…) INTO n BUCKETS.`);
  return buckets;
}

/** What an alteration makes of a table or a partition alike. */
function altered(
  part: TableOrPartition,
  alteration: Alteration,
  table: Table,
  context: StatementContext,
): Partial<Pick<TableOrPartition, 'columns' | 'storage' | 'buckets' | 'properties'>> {
  switch (alteration.kind) {
    case 'touch':
      return {};
    case 'columns':
      if (alteration.constraints.length > 0) throw invalid('A constraint belongs to the table, not to a partition');
      return withColumnChange(part, alteration.change, table);
    case 'set-format':
      return { storage: resolveFormat(alteration.format, context.settings, storageOf(part)) };
    case 'unset-serde-properties': {
      const storage = storageOf(part);
      return {
        storage: {
          ...storage,
          properties: new Map([...storage.properties].filter(([key]) => !alteration.keys.includes(key))),
        },
      };
    }
    case 'set-buckets':
      checkLayoutColumns({ columns: table.columns, buckets: alteration.buckets });
      return { buckets: alteration.buckets };
    case 'set-bucket-count':
      return { buckets: { ...requireBuckets(part), count: alteration.count } };
    case 'not-sorted':
      return { buckets: part.buckets && { ...part.buckets, sortedBy: [] } };
    case 'update-statistics':
      for (const [key, value] of alteration.properties) {
        if (!EDITABLE_STATISTICS.includes(key) || !/^-?\d+$/.test(value))
          throw invalid(
            `UPDATE STATISTICS takes whole numbers for ${EDITABLE_STATISTICS.join(' and ')}, not '${key}'='${value}'`,
          );
      }
      return { properties: new Map([...part.properties, ...alteration.properties]) };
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

export async function alterNative(
  table: Table,
  clause: PartitionClause,
  alteration: Alteration,
  context: StatementContext,
): Promise<void> {
  requireNative(table);
  const native = context.catalog.nativeWriter;
  const key = await partitionKey(clause, table, context);
  const changed = <Changed extends TableOrPartition>(part: Changed, current: Table): Changed => {
    const next = { ...part, ...altered(part, alteration, current, context) };
    return { ...next, properties: touched(next.properties) };
  };
  if (alteration.kind === 'concatenate') return rewriteFiles(table, key, [], context);
  if (alteration.kind === 'truncate-columns') return rewriteFiles(table, key, alteration.columns, context);
  context.beginCommit();
  if (clause.length > 0) {
    requirePartitioned(table);
    if (alteration.kind === 'rename-partition')
      return native.renamePartition(table, key, await partitionKey(alteration.to, table, context));
    if (alteration.kind === 'exchange-partition') {
      const source = await requireTable(alteration.source, 'EXCHANGE PARTITION', context);
      requireNative(source);
      return native.exchangePartitions(source, table, key);
    }
    if (alteration.kind === 'set-location') return native.setPartitionLocation(table, key, alteration.location);
    return native.redefinePartitions(table, key, changed);
  }
  switch (alteration.kind) {
    case 'rename-partition':
      throw invalid('RENAME TO PARTITION needs a PARTITION clause before it');
    case 'set-skew':
      return native.redefine(table, (current) => withSkew(current, alteration.skew));
    case 'not-stored-as-directories':
      return native.redefine(table, (current) =>
        withSkew(current, current.skew && { ...current.skew, storedAsDirectories: false }),
      );
    case 'partition-column': {
      const { column } = alteration;
      checkShape({
        ...table,
        partitionColumns: table.partitionColumns.with(partitionIndex(table, column.name), column),
      });
      return native.retypePartitionColumn(table, column);
    }
    default:
      return native.redefine(table, (current) => changed(current, current));
  }
}
