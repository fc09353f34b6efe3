import type { Field } from '../../../core/types.js';
import type { ColumnMatching, FieldIds } from '../../../formats/orc/options.js';
import type { HiveLayout } from '../../../spi/scan.js';
import { readDecoded, type DecodedRead, type DecodedRows } from '../transcoding/read-decoded.js';
import { lowerOrcConversion } from './orc-conversions.js';
import type { FileRows, FileScan } from './reader.js';

function orcRead(matching: ColumnMatching, isProlepticByDefault: boolean, { connection }: FileScan): DecodedRead {
  const { settings } = connection;
  return {
    reading: { codec: 'orc', options: { matching, timeZone: settings.timeZone, isProlepticByDefault } },
    isSplittable: true,
    convert: (stored, to) => lowerOrcConversion(stored, to, settings),
  };
}

export function readOrc({ storage, columns }: HiveLayout, scan: FileScan): Promise<FileRows> {
  const isSet = (key: 'orc.force.positional.evolution' | 'orc.proleptic.gregorian.default') =>
    (storage.properties.get(key) ?? scan.connection.settings.text(key)).toLowerCase() === 'true';
  const by = isSet('orc.force.positional.evolution') ? 'position' : 'name';
  const read = orcRead(
    { by, columns: columns.map(({ name }) => name) },
    isSet('orc.proleptic.gregorian.default'),
    scan,
  );
  return readDecoded({ ...read, limit: scan.limit }, scan);
}

/** Gives a value for each of `fields`, whatever the scan's columns are. A field that a file lacks is NULL. */
export const readOrcById = (
  fields: readonly (Field & FieldIds)[],
  scan: FileScan,
  withPositions = true,
): Promise<DecodedRows> =>
  readDecoded({ ...orcRead({ by: 'id', fields }, true, scan), withPositions }, { ...scan, columns: fields });
