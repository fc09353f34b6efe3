// The footer of a Parquet file, which is all that Skep reads of it when Spark executes.
import type { Field } from '../../core/data/types.js';
import { executionError, messageOf } from '../../core/errors.js';
import { memoryFile } from '../../formats/files.js';
import { footerBytes, TRAILER_BYTES } from '../../formats/parquet/footer.js';
import { keyValuesOf, textOf } from '../../formats/parquet/footer-facts.js';
import { FILE } from '../../formats/parquet/ids.js';
import { parquetColumns, treeOf, type SchemaNode } from '../../formats/parquet/schema.js';
import { Struct } from '../../formats/parquet/thrift-struct.js';
import { localFiles } from '../../fs/local-files.js';
import { supports } from '../../fs/schemes.js';
import type { Statement } from './statement.js';

export interface Footer {
  readonly struct: Struct;
  /** Where it starts in the file. */
  readonly offset: number;
  readonly schema: SchemaNode;
  readonly columns: () => readonly Field[];
  readonly metadata: ReadonlyMap<string, string>;
  readonly createdBy: string;
}

export async function readFooter(
  { path, bytes }: { path: string; bytes: number },
  { context, fileStore }: Statement,
): Promise<Footer> {
  context.signal.throwIfAborted();
  const files = supports(path, 'direct-access') ? localFiles : fileStore;
  const last = (count: number) => files.read(path, { offset: Math.max(bytes - count, 0), bytes: count });
  try {
    const length = footerBytes(await last(TRAILER_BYTES)) ?? Infinity;
    if (length > bytes) throw new Error('It is not a Parquet file');
    const stored = await last(length);
    const struct = Struct.decode(stored);
    return {
      struct,
      offset: bytes - length,
      schema: treeOf(struct.structs(FILE.schema).values()),
      columns: () => parquetColumns(memoryFile(stored)),
      metadata: keyValuesOf(struct),
      createdBy: textOf(struct, FILE.createdBy),
    };
  } catch (error) {
    throw executionError(`Cannot read ${path}. ${messageOf(error)}`, error);
  }
}
