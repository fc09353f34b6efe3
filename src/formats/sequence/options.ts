import type { Field, HiveType } from '../../core/data/types.js';
import { STRING, structOf } from '../../core/data/types.js';
import type { WritableCodec } from '../hadoop-codecs.js';
import type { Splitting } from '../text/cells.js';
import type { TextCoding } from '../text/charsets.js';

/** For a SequenceFile or an RCFile. A wanted column that is no cell and none of `columns` gets the offset of the row's block. */
export interface RecordReadOptions {
  /** All of the table's. */
  readonly columns: readonly Field[];
  /** For a SequenceFile of text, whose wanted columns are cells. */
  readonly splitting?: Splitting;
  /** LazyBinary, or else text for the engine to take apart. */
  readonly isBinary: boolean;
  readonly coding: TextCoding;
}

export interface RecordWriteOptions {
  readonly isBinary: boolean;
  readonly coding: TextCoding;
  readonly codec: WritableCodec | undefined;
  /** For a SequenceFile: compress many records together. */
  readonly isBlockCompressed: boolean;
}

/** What an RCFile's cell is decoded as when it holds text. No table has this type, as its field names are in lower case. */
export const CELL_TEXT: Field = { name: 'Text', type: STRING };
export const TEXT_CELL: HiveType = structOf([CELL_TEXT]);
