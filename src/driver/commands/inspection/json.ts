// SHOW and DESCRIBE under `hive.ddl.output.format=json`. Fields that are undefined are left out, as Hive's NULLs are.
import { declaredTypeName } from '../../../core/data/types.js';
import { visibleName, type Column, isTable, type Partition, type Properties } from '../../../spi/catalog.js';
import { listing, type Command, type StatementContext } from '../../command.js';
import { descriptorOf, sortedEntries, tableType, type TableFacts, viewText } from './table-facts.js';

/** A command whose one row is the document; undefined when the session wants text. */
export function asJson({ settings }: StatementContext, document: () => Promise<object> | object): Command | undefined {
  if (settings.text('hive.ddl.output.format').toLowerCase() !== 'json') return undefined;
  return listing(['json'], async () => [[JSON.stringify(await document())]]);
}

export const shownProperties = (properties: Properties = new Map()): Record<string, string> =>
  Object.fromEntries(sortedEntries(properties));

export const columnDocuments = (columns: readonly Column[]): object[] =>
  columns.map(({ name, type, comment }) => ({ name, type: declaredTypeName(type), comment }));

/** What DESCRIBE EXTENDED adds: the fields of Hive's metastore objects that Skep has. */
export function extendedDocument(facts: TableFacts, partition: Partition | undefined): object {
  const { table } = facts;
  const { columns, location, storage, buckets, createdAt } = descriptorOf(table, partition);
  const { serde, inputFormat, outputFormat } = storage ?? facts;
  const sd = {
    cols: columnDocuments(columns),
    ...(!isTable(table) ? {} : { location, inputFormat, outputFormat }),
    numBuckets: buckets?.count ?? -1,
    serdeInfo: {
      serializationLib: !isTable(table) ? undefined : serde,
      parameters: shownProperties(storage?.properties),
    },
    bucketCols: buckets?.columns ?? [],
    sortCols: buckets?.sortedBy.map(({ column, descending }) => ({ col: column, order: descending ? 0 : 1 })) ?? [],
  };
  const shared = {
    tableName: table.name,
    dbName: visibleName(table).database,
    createTime: Math.floor(createdAt / 1000),
    sd,
    parameters: shownProperties(partition ? partition.properties : facts.properties),
  };
  if (partition) return { partitionInfo: { values: partition.values, ...shared } };
  return {
    tableInfo: {
      ...shared,
      ...{ owner: table.owner, ownerType: table.ownerType ?? 'USER', tableType: tableType(table) },
      partitionKeys: columnDocuments(table.partitionColumns),
      ...{ viewOriginalText: viewText(table), viewExpandedText: viewText(table) },
    },
  };
}
