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

export const readFiles = (layout: FileLayout, scan: FileScan): FileRows | Promise<FileRows> =>
  layout.format === 'hive' ? READERS[classify(layout.storage).container](layout, scan) : readVersioned(layout, scan);
