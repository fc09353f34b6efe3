import type { FileLayout } from '../../../spi/scan.js';
import { readParquetById } from './parquet-by-id.js';
import type { FileRows, FileScan } from './reader.js';

export function readFiles(layout: FileLayout, scan: FileScan): FileRows | Promise<FileRows> {
  switch (layout.format) {
    case 'parquet-by-id':
      return readParquetById(layout.fields, scan);
  }
}
