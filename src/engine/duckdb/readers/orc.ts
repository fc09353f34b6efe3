import { mapConcurrently } from '../../../core/lists.js';
import type { Field } from '../../../core/data/types.js';
import type { ColumnMatching, FieldIds } from '../../../formats/orc/options.js';
import { BLOCK_OFFSET, type HiveLayout } from '../../../spi/scan.js';
import { readDecoded, type DecodedRead, type DecodedRows } from '../transcoding/read-decoded.js';
import { blockOffset, blocksOfSplit, wantsOffsets } from './block-offsets.js';
import { lowerOrcConversion } from './orc-conversions.js';
import type { FileRows, FileScan } from './reader.js';

function orcRead<Column extends Field>(
  matchingOf: (columns: readonly Column[]) => ColumnMatching,
  isProlepticByDefault: boolean,
  { connection }: FileScan,
): DecodedRead<Column> {
  const { settings } = connection;
  const options = { timeZone: settings.timeZone, isProlepticByDefault };
  return {
    readingOf: (columns) => ({ codec: 'orc', options: { ...options, matching: matchingOf(columns) } }),
    convert: (stored, to) => lowerOrcConversion(stored, to, settings),
  };
}

export async function readOrc({ storage, columns }: HiveLayout, scan: FileScan): Promise<FileRows> {
  const isSet = (key: 'orc.force.positional.evolution' | 'orc.proleptic.gregorian.default') =>
    (storage.properties.get(key) ?? scan.connection.settings.text(key)).toLowerCase() === 'true';
  const by = isSet('orc.force.positional.evolution') ? 'position' : 'name';
  const read = orcRead(
    () => ({ by, columns: columns.map(({ name }) => name) }),
    isSet('orc.proleptic.gregorian.default'),
    scan,
  );
  if (!wantsOffsets(scan)) return readDecoded(read, scan);
  const stored = scan.columns.filter(({ name }) => name !== BLOCK_OFFSET);
  const rows = await readDecoded({ ...read, withPositions: true }, { ...scan, columns: stored });
  const stripes = await mapConcurrently(scan.splits, (split) => blocksOfSplit(split, 'orc'));
  const place = scan.columns.findIndex(({ name }) => name === BLOCK_OFFSET);
  return { ...rows, values: rows.values.toSpliced(place, 0, blockOffset(stripes, rows.fileIndex, rows.position)) };
}

/** Gives a value for each of `fields`, whatever the scan's columns are. A field that a file lacks is NULL. */
export const readOrcById = (
  fields: readonly (Field & FieldIds)[],
  scan: FileScan,
  withPositions: boolean,
): Promise<DecodedRows> =>
  readDecoded(
    { ...orcRead((some: typeof fields) => ({ by: 'id', fields: some }), true, scan), withPositions },
    { ...scan, columns: fields },
  );
