// SequenceFiles and RCFiles. The SerDe's expressions make text; a worker encodes binary values.
import type { Settings } from '../../../core/settings/settings.js';
import type { StorageFormat } from '../../../core/data/storage-format.js';
import { STRING } from '../../../core/data/types.js';
import { classify } from '../../../formats/hive-formats.js';
import type { RecordWriteOptions } from '../../../formats/sequence/options.js';
import { textCodingOf } from '../../../formats/text/charsets.js';
import { delimitersOf } from '../../../formats/text/delimiters.js';
import { typed } from '../../../functions/sql.js';
import { lineSerdeOf } from '../serdes/choose-serde.js';
import { DelimitedSerde } from '../serdes/delimited.js';
import { outputCodec } from './compression.js';
import { fieldsOf, type FileWrite, type FileWriter } from './writer.js';

function optionsOf(storage: StorageFormat, settings: Settings): RecordWriteOptions {
  const unit =
    settings.lookup('mapred.output.compression.type') ??
    settings.text('mapreduce.output.fileoutputformat.compress.type');
  const { container, encoding } = classify(storage);
  return {
    isBinary: encoding === 'binary',
    coding: textCodingOf(storage),
    codec: container === 'rc' || unit.toUpperCase() !== 'NONE' ? outputCodec(settings) : undefined,
    isBlockCompressed: unit.toUpperCase() === 'BLOCK',
  };
}

export function sequenceWriter(storage: StorageFormat, write: FileWrite): FileWriter {
  const { settings } = write.connection;
  const writing = { codec: 'sequence', options: optionsOf(storage, settings) } as const;
  if (writing.options.isBinary) return { writing, columns: write.columns };
  const line = lineSerdeOf(storage, fieldsOf(write), settings).encodeRow(write.columns.map(({ value }) => value));
  return { writing, columns: [{ name: 'line', value: typed(line, STRING) }] };
}

export function rcWriter(storage: StorageFormat, write: FileWrite): FileWriter {
  const { settings } = write.connection;
  const writing = { codec: 'rc', options: optionsOf(storage, settings) } as const;
  if (writing.options.isBinary) return { writing, columns: write.columns };
  const serde = new DelimitedSerde(delimitersOf(storage), write.columns.length, settings);
  const columns = write.columns.map(({ name, value }) => ({ name, value: typed(serde.encode(value), STRING) }));
  return { writing, columns };
}
