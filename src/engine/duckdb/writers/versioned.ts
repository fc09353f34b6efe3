import type { FieldIds } from '../../../formats/orc/options.js';
import type { IdentifiedField, VersionedOutput } from '../../../spi/versioned-files.js';
import { avroWriterById } from './avro.js';
import { orcWriterWith } from './orc.js';
import { parquetWriter } from './parquet.js';
import type { FileWrite, FileWriter } from './writer.js';

const orcField = ({ id, name, type, required, children }: IdentifiedField): FieldIds => ({
  id,
  name,
  children: children.map(orcField),
  attributes: {
    'iceberg.required': String(required ?? false),
    ...(type.kind === 'bigint' && { 'iceberg.long-type': 'LONG' }),
    ...(type.kind === 'binary' && { 'iceberg.binary-type': 'BINARY' }),
  },
});

export function versionedWriter(output: VersionedOutput, write: FileWrite): FileWriter {
  const { format, compression, fieldIds } = output;
  if (format === 'parquet') return parquetWriter(output, write);
  if (format === 'avro') return avroWriterById(compression, fieldIds, write);
  return orcWriterWith(new Map([['orc.compress', compression.toUpperCase()]]), fieldIds.map(orcField), write);
}
