import { mapConcurrently } from '../../core/lists.js';
import { storedAs } from '../../formats/hive-formats.js';
import type { FileStore } from '../../fs/file-store.js';
import { locationOf } from '../../fs/location.js';
import type { Column, Table } from '../../spi/catalog.js';
import type { TableHandle } from '../../spi/storage-handler.js';
import { containerOfFile } from './file-signatures.js';
import { layoutOf } from './layouts.js';
import { amountsOf } from '../../spi/statistics.js';

/** Files that are in no table, read as if `like` held them with these columns. */
export async function looseFiles(
  files: readonly string[],
  like: Table,
  columns: readonly Column[],
  fileStore: FileStore,
): Promise<TableHandle> {
  const sized = await mapConcurrently(files, (file) => fileStore.existing(file));
  const filled = sized.filter(({ bytes }) => bytes > 0);
  const container = filled[0] && (await containerOfFile(filled[0].path, fileStore));
  const storage = like.storage ?? storedAs(`${container ?? 'text'}file`);
  const table = { ...like, columns, partitionColumns: [], storage };
  const layout = await layoutOf(table, table, fileStore);
  const splits = filled.map((file) => ({ ...file, location: locationOf(file.path), layout }));
  return {
    table,
    columns,
    describe: () => ({ ...storage, partitionTransforms: [] }),
    pushdown: () => 'unsupported',
    planScan: () => Promise.resolve({ splits, kept: amountsOf(splits), total: amountsOf(splits) }),
  };
}
