import type { Field } from '../../../core/data/types.js';
import type { AvroFieldIds } from '../../../formats/avro/hive-types.js';
import { avroSchemaOf } from '../../../formats/format-columns.js';
import { BLOCK_OFFSET, type HiveLayout } from '../../../spi/scan.js';
import { readDecoded, type DecodedRows } from '../transcoding/read-decoded.js';
import type { FileRows, FileScan } from './reader.js';

export function readAvro({ storage }: HiveLayout, scan: FileScan): Promise<FileRows> {
  const { settings } = scan.connection;
  const options = {
    schema: avroSchemaOf(storage.properties),
    timeZone: settings.flag('hive.avro.timestamp.skip.conversion') ? 'UTC' : settings.timeZone,
    isLegacyZone: settings.flag('hive.avro.timestamp.legacy.conversion.enabled'),
    isProleptic: settings.flag('hive.avro.proleptic.gregorian.default'),
    offsetColumn: BLOCK_OFFSET,
  };
  return readDecoded({ readingOf: () => ({ codec: 'avro', options }) }, scan);
}

/** Gives a value for each of `fields`, whatever the scan's columns are. A field that a file lacks is NULL. */
export const readAvroById = (
  fields: readonly (Field & AvroFieldIds)[],
  scan: FileScan,
  withPositions: boolean,
): Promise<DecodedRows> =>
  readDecoded(
    { readingOf: (fieldIds) => ({ codec: 'avro', options: { fieldIds } }), withPositions },
    { ...scan, columns: fields },
  );
