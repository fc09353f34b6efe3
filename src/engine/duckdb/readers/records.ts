// SequenceFiles and RCFiles. A worker decodes binary values; text is left to the SerDe's expressions.
import { isNumeric, sameType, type HiveType } from '../../../core/data/types.js';
import { classify } from '../../../formats/hive-formats.js';
import { CELL_TEXT, TEXT_CELL } from '../../../formats/sequence/options.js';
import { textCodingOf } from '../../../formats/text/charsets.js';
import { delimitersOf } from '../../../formats/text/delimiters.js';
import { fieldOf } from '../../../functions/duckdb/types.js';
import type { Operand } from '../../../functions/sql.js';
import type { HiveLayout } from '../../../spi/scan.js';
import { lowerEvolution } from '../evolution.js';
import { DelimitedSerde } from '../serdes/delimited.js';
import { readDecoded } from '../transcoding/read-decoded.js';
import { readCells } from './cells.js';
import type { FileRows, FileScan } from './reader.js';

const optionsOf = ({ storage, columns }: HiveLayout) => ({
  columns: columns.map(({ name, type }) => ({ name, type })),
  isBinary: classify(storage).encoding === 'binary',
  coding: textCodingOf(storage),
});

export function readSequence(layout: HiveLayout, scan: FileScan): Promise<FileRows> {
  const options = optionsOf(layout);
  if (options.isBinary) return readDecoded({ readingOf: () => ({ codec: 'sequence', options }) }, scan);
  return readCells((splitting) => ({ codec: 'sequence', options: { ...options, splitting } }), layout, scan);
}

export function readRc(layout: HiveLayout, scan: FileScan): Promise<FileRows> {
  const { settings } = scan.connection;
  const serde = new DelimitedSerde(delimitersOf(layout.storage), layout.columns.length, settings);
  const options = optionsOf(layout);
  const convert = (stored: Operand, to: HiveType) => {
    if (sameType(stored.type, TEXT_CELL)) return serde.decode(fieldOf(stored, CELL_TEXT), to);
    // Hive can change the type of text cells only, so a binary one is read as its text would be.
    const isRespelled = !sameType(stored.type, to) && (isNumeric(stored.type) || stored.type.kind === 'boolean');
    return isRespelled ? serde.decode(serde.encode(stored), to) : lowerEvolution(stored, to, settings);
  };
  return readDecoded({ readingOf: () => ({ codec: 'rc', options }), convert }, scan);
}
