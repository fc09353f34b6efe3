import { invalid } from '../../../core/errors.js';
import type { StorageFormat } from '../../../core/data/storage-format.js';
import { typeName } from '../../../core/data/types.js';
import type { AvroCompression } from '../../../formats/avro/blocks.js';
import { hiveTypeOf, rowFieldsOf, schemaOfColumns, type AvroFieldIds } from '../../../formats/avro/hive-types.js';
import { avroSchemaOf } from '../../../formats/format-columns.js';
import { fieldsOf, type FileWrite, type FileWriter } from './writer.js';

function compressionOf(name: string): AvroCompression {
  const known = name.toLowerCase();
  if (known === 'snappy') return known;
  if (known === 'zstd' || known === 'zstandard') return 'zstandard';
  return ['null', 'none', 'uncompressed'].includes(known) ? 'null' : 'deflate';
}

export function avroWriter({ properties }: StorageFormat, write: FileWrite): FileWriter {
  const { settings } = write.connection;
  const [own, columns] = [avroSchemaOf(properties), fieldsOf(write)];
  const typesOf = (schema: string) =>
    rowFieldsOf(schema)
      .map(({ type }) => typeName(hiveTypeOf(type)))
      .join();
  // The file behind avro.schema.url may have changed since the table took its columns from it.
  if (own !== undefined && typesOf(own) !== columns.map(({ type }) => typeName(type)).join()) {
    throw invalid(
      "The table's columns are not those of its Avro schema. Set the schema's property again to renew them.",
    );
  }
  const codec = properties.get('avro.output.codec');
  const usual = settings.flag('hive.exec.compress.output') ? settings.text('avro.output.codec') : 'null';
  const schema = own ?? schemaOfColumns(columns, undefined, properties.get('avro.schema.name') ?? 'baseRecord');
  const options = { schema, compression: compressionOf(codec ?? usual), withStatistics: false };
  return { writing: { codec: 'avro', options }, columns: write.columns };
}

/** `compression` is one of Iceberg's names: `gzip`, `zstd`, `snappy` or `uncompressed`. */
export function avroWriterById(compression: string, fieldIds: readonly AvroFieldIds[], write: FileWrite): FileWriter {
  const schema = schemaOfColumns(fieldsOf(write), fieldIds);
  const options = { schema, compression: compressionOf(compression), withStatistics: true };
  return { writing: { codec: 'avro', options }, columns: write.columns };
}
