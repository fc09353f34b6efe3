import { unsupported } from '../../../core/errors.js';
import { classify } from '../../../formats/hive-formats.js';
import type { FileLayout } from '../../../spi/scan.js';
import { readDelimited } from './delimited.js';
import { readOrc } from './orc.js';
import { readParquet } from './parquet.js';
import type { FileRows, FileScan } from './reader.js';
import { readVersioned } from './versioned.js';

export function readFiles(layout: FileLayout, scan: FileScan): FileRows | Promise<FileRows> {
  if (layout.format !== 'hive') return readVersioned(layout, scan);
  const { container, encoding } = classify(layout.storage);
  if (container === 'text' && encoding === 'delimited') return readDelimited(layout, scan);
  if (container === 'parquet') return readParquet(layout, scan);
  if (container === 'orc') return readOrc(layout, scan);
  throw unsupported(`Reading ${encoding} ${container} files`);
}
