// How the files of a table or partition are read and written.
import { invalid } from '../../core/errors.js';
import type { StorageFormat } from '../../core/data/storage-format.js';
import { columnsOfFormat, withInlineSchema } from '../../formats/format-columns.js';
import { classify } from '../../formats/hive-formats.js';
import type { FileStore } from '../../fs/file-store.js';
import type { Column, Partition, Table } from '../../spi/catalog.js';
import type { HiveLayout } from '../../spi/scan.js';

/** Something with a directory of rows: a partition, or a table that has none. */
export type Holder = Table | Partition;

export const isPartition = (holder: Holder): holder is Partition => 'values' in holder;

export function storageOf(holder: Holder): StorageFormat {
  if (!holder.storage) throw invalid(`${holder.name} belongs to a view, which has no files`);
  return holder.storage;
}

const urlReader = (fileStore: FileStore) => async (url: string) => (await fileStore.read(url)).toString();

/** With the table's properties over the SerDe's own, as Hive passes them. */
export async function effectiveStorage(table: Table, holder: Holder, fileStore: FileStore): Promise<StorageFormat> {
  const storage = storageOf(holder);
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
export async function layoutOf(table: Table, holder: Holder, fileStore: FileStore): Promise<HiveLayout> {
  const storage = await effectiveStorage(table, holder, fileStore);
  const { encoding } = classify(storage);
  if (encoding === 'native' || encoding === 'json') return { format: 'hive', storage, columns: table.columns };
  const columns = holder.columns.map(({ type }, i) => ({ name: table.columns[i]?.name ?? `.dropped${i}`, type }));
  return { format: 'hive', storage, columns };
}

const formatKey = (holder: Holder) => {
  const { properties, ...classes } = storageOf(holder);
  // It only repeats the field delimiter, or gives its default.
  const options = [...properties].filter(([key, value]) => key !== 'serialization.format' || value !== '1');
  return JSON.stringify([classes.serde, classes.inputFormat, options.sort()]);
};

export const haveSameFormat = (a: Holder, b: Holder): boolean => formatKey(a) === formatKey(b);

export const haveSameBuckets = (a: Holder, b: Holder): boolean =>
  JSON.stringify(a.buckets) === JSON.stringify(b.buckets);
