import type { VersionedLayout } from '../../../spi/versioned-files.js';
import { readParquetById } from './parquet-by-id.js';
import type { FileRows, FileScan } from './reader.js';

export const readVersioned = (layout: VersionedLayout, scan: FileScan): FileRows | Promise<FileRows> =>
  readParquetById(layout.fields, scan);
