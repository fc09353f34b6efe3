import { checkTypeDepth } from '../../../core/data/type-depth.js';
import { classify } from '../../../formats/hive-formats.js';
import type { FileLayout } from '../../../spi/scan.js';
import { readAvro } from './avro.js';
import { readOrc } from './orc.js';
import { readParquet } from './parquet.js';
import type { FileRows, FileScan } from './reader.js';
import { readRc, readSequence } from './records.js';
import { readText } from './text.js';
import { readVersioned } from './versioned.js';

const READERS = {
  text: readText,
  parquet: readParquet,
  orc: readOrc,
  avro: readAvro,
  sequence: readSequence,
  rc: readRc,
};

export function readFiles(layout: FileLayout, scan: FileScan): FileRows | Promise<FileRows> {
  for (const { type } of scan.columns) checkTypeDepth(type);
  if (layout.format !== 'hive') return readVersioned(layout, scan);
  return READERS[classify(layout.storage).container](layout, scan);
}

export const isParquet = (layout: FileLayout): boolean =>
  layout.format !== 'listed' && (layout.format === 'hive' ? classify(layout.storage) : layout).container === 'parquet';
