import type { Field } from '../../../core/types.js';
import type { ColumnMatching, FieldIds } from '../../../formats/orc/options.js';
import type { HiveLayout } from '../../../spi/scan.js';
import { readDecoded, type DecodedRows } from '../transcoding/read-decoded.js';
import { lowerOrcConversion } from './orc-conversions.js';
import type { FileRows, FileScan } from './reader.js';

function read(matching: ColumnMatching, isProlepticByDefault: boolean, withPositions: boolean, scan: FileScan) {
  const { settings } = scan.connection;
  const options = { matching, timeZone: settings.timeZone, isProlepticByDefault };
  return readDecoded(
    {
      reading: { codec: 'orc', options },
      isSplittable: true,
      withPositions,
      convert: (stored, to) => lowerOrcConversion(stored, to, settings),
    },
    scan,
  );
}

export function readOrc({ storage, columns }: HiveLayout, scan: FileScan): Promise<FileRows> {
  const isSet = (key: 'orc.force.positional.evolution' | 'orc.proleptic.gregorian.default') =>
    (storage.properties.get(key) ?? scan.connection.settings.text(key)).toLowerCase() === 'true';
  const by = isSet('orc.force.positional.evolution') ? 'position' : 'name';
  return read({ by, columns: columns.map(({ name }) => name) }, isSet('orc.proleptic.gregorian.default'), false, scan);
}

/** Gives a value for each of `fields`, whatever the scan's columns are. A field that a file lacks is NULL. */
export const readOrcById = (
  fields: readonly (Field & FieldIds)[],
  scan: FileScan,
  withPositions = true,
): Promise<DecodedRows> => read({ by: 'id', fields }, true, withPositions, { ...scan, columns: fields });
