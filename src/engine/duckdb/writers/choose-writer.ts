import { unsupported } from '../../../core/errors.js';
import { classify } from '../../../formats/hive-formats.js';
import { delimitersOf } from '../../../formats/text/delimiters.js';
import type { OutputFormat } from '../../../spi/write.js';
import { DelimitedSerde } from '../serdes/delimited.js';
import { hiveParquetWriter } from './hive-parquet.js';
import { orcWriter } from './orc.js';
import { textWriter } from './text.js';
import { versionedWriter } from './versioned.js';
import type { FileWrite, FileWriter } from './writer.js';

export function chooseWriter(output: OutputFormat, write: FileWrite): FileWriter {
  if (output.format !== 'hive') return versionedWriter(output, write);
  const { storage } = output;
  const { container, encoding } = classify(storage);
  if (container === 'text' && encoding === 'delimited') {
    const serde = new DelimitedSerde(delimitersOf(storage.properties), write.connection.settings);
    return textWriter((row) => serde.encodeRow(row), storage, write);
  }
  if (container === 'parquet') return hiveParquetWriter(storage, write);
  if (container === 'orc') return orcWriter(output, write);
  throw unsupported(`Writing ${encoding} ${container} files`);
}
