// How the files of a table or partition are read and written.
import type { StorageFormat } from '../../core/data/storage-format.js';
import { columnsOfFormat, withInlineSchema } from '../../formats/format-columns.js';
import { classify } from '../../formats/hive-formats.js';
import type { FileStore } from '../../fs/file-store.js';
import type { Column, Table } from '../../spi/catalog.js';
import { storageOf, type TableOrPartition } from '../../spi/native-tables.js';
import type { HiveLayout } from '../../spi/scan.js';

const urlReader = (fileStore: FileStore) => async (url: string) => (await fileStore.read(url)).toString();

/** With the table's properties over the SerDe's own, as Hive passes them. */
export async function effectiveStorage(
  table: Table,
  part: TableOrPartition,
  fileStore: FileStore,
): Promise<StorageFormat> {
  const storage = storageOf(part);
  const properties = await withInlineSchema(
    new Map([...storage.properties, ...table.properties]),
    urlReader(fileStore),
  );
  return { ...storage, properties };
}

/** The table's columns, after its SerDe has had its say. */
export const formatColumns = async (table: Table, fileStore: FileStore): Promise<Column[]> =>
  columnsOfFormat(await effectiveStorage(table, table, fileStore), table.columns, urlReader(fileStore));

/** A partition's columns stand for the table's by position. Files that name their columns are read as the table's. */
export async function layoutOf(
  table: Table,
  part: TableOrPartition,
  fileStore: FileStore,
  isFetched = false,
): Promise<HiveLayout> {
  const storage = await effectiveStorage(table, part, fileStore);
  const { container, encoding } = classify(storage);
  if (container === 'parquet' && isFetched) {
    // Without a job, Hive shows NULL for a column that was added after the partition, even if the files have it.
    const isKnown = ({ name }: Column, i: number) =>
      i < part.columns.length || part.columns.some((own) => own.name === name);
    return { format: 'hive', storage, columns: table.columns.filter(isKnown) };
  }
  if (encoding === 'native' || encoding === 'json') return { format: 'hive', storage, columns: table.columns };
  const columns = part.columns.map(({ type }, i) => ({ name: table.columns[i]?.name ?? `.dropped${i}`, type }));
  return { format: 'hive', storage, columns };
}

const formatKey = (part: TableOrPartition) => {
  const { properties, ...classes } = storageOf(part);
  // It only repeats the field delimiter, or gives its default.
  const options = [...properties].filter(([key, value]) => key !== 'serialization.format' || value !== '1');
  return JSON.stringify([classes.serde, classes.inputFormat, options.sort()]);
};

export const haveSameFormat = (a: TableOrPartition, b: TableOrPartition): boolean => formatKey(a) === formatKey(b);

export const haveSameBuckets = (a: TableOrPartition, b: TableOrPartition): boolean =>
  JSON.stringify(a.buckets) === JSON.stringify(b.buckets);
