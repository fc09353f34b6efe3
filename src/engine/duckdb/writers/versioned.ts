import type { VersionedOutput } from '../../../spi/versioned-files.js';
import { parquetWriter } from './parquet.js';
import type { FileWrite, FileWriter } from './writer.js';

export const versionedWriter = (output: VersionedOutput, write: FileWrite): FileWriter => parquetWriter(output, write);
