import { classify } from '../../../formats/hive-formats.js';
import type { OutputFormat } from '../../../spi/write.js';
import { avroWriter } from './avro.js';
import { hiveParquetWriter } from './hive-parquet.js';
import { orcWriter } from './orc.js';
import { rcWriter, sequenceWriter } from './records.js';
import { textWriter } from './text.js';
import { versionedWriter } from './versioned.js';
import type { FileWrite, FileWriter } from './writer.js';

const WRITERS = {
  text: textWriter,
  parquet: hiveParquetWriter,
  avro: avroWriter,
  sequence: sequenceWriter,
  rc: rcWriter,
};

export function chooseWriter(output: OutputFormat, write: FileWrite): FileWriter {
  if (output.format !== 'hive') return versionedWriter(output, write);
  const { container } = classify(output.storage);
  return container === 'orc' ? orcWriter(output, write) : WRITERS[container](output.storage, write);
}
