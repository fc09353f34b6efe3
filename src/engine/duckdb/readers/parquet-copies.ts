// A Parquet file that DuckDB would misread is read from a scratch copy with another schema.
import { mapConcurrently } from '../../../core/lists.js';
import { copyWithEdits, type SchemaEdit } from '../../../formats/parquet/schema-edits.js';
import type { Split } from '../../../spi/scan.js';
import type { Connection } from '../connection.js';

const FILES_AT_ONCE = 4;

/** A split that its edits do not change stays the same object. */
export async function withSchemaEdits(
  splits: readonly Split[],
  editsOf: (index: number) => readonly SchemaEdit[],
  connection: Connection,
): Promise<readonly Split[]> {
  if (splits.every((_, i) => editsOf(i).length === 0)) return splits;
  const edited = async (split: Split, index: number): Promise<Split> => {
    connection.signal.throwIfAborted();
    const edits = editsOf(index);
    const path = edits.length > 0 && (await copyWithEdits(split.path, edits, () => connection.scratchFile()));
    if (!path) return split;
    connection.locations.set(path, split.location);
    // What is remembered of a file's columns goes by its version.
    return { ...split, path, ...(split.version !== undefined && { version: `${split.version} ${edits.join()}` }) };
  };
  return mapConcurrently(splits, edited, FILES_AT_ONCE);
}
