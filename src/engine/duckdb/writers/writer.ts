import { rm, stat } from 'node:fs/promises';
import type { Field } from '../../../core/data/types.js';
import type { Writing } from '../../../formats/encoders.js';
import type { Operand, Sql } from '../../../functions/sql.js';
import type { WrittenFile } from '../../../spi/write.js';
import type { Connection } from '../connection.js';

export interface FileWrite {
  readonly columns: readonly { readonly name: string; readonly value: Operand }[];
  /** The columns that COPY sorts by, which its select list must have as they are, under their names. */
  readonly sortedBy?: readonly string[];
  readonly connection: Connection;
}

export const fieldsOf = ({ columns }: FileWrite): Field[] =>
  columns.map(({ name, value }) => ({ name, type: value.type }));

/** How COPY writes one format. */
export interface CopyWriter {
  /** The select list to copy. */
  readonly items: readonly Sql[];
  readonly options: readonly Sql[];
  /** Turns a file that COPY wrote into the finished one, in the same directory. */
  readonly finish?: (file: WrittenFile) => Promise<WrittenFile>;
  /** In place of `finish`, for a change that leaves the file's statistics true. */
  readonly amend?: (file: WrittenFile) => Promise<WrittenFile>;
}

/** How workers write one format. */
export interface EncodingWriter {
  readonly writing: Writing;
  /** What the encoder gets. */
  readonly columns: FileWrite['columns'];
  /** Turns an encoded file into the finished one, in the same directory. */
  readonly finish?: (file: WrittenFile) => Promise<WrittenFile>;
}

export type FileWriter = CopyWriter | EncodingWriter;

/** Replaces a file by the copy that `write` makes of it. */
export async function rewritten(
  file: WrittenFile,
  write: (copy: string) => Promise<unknown>,
  ending = '+',
): Promise<WrittenFile> {
  const path = file.path + ending;
  await write(path);
  await rm(file.path);
  return { ...file, path, bytes: (await stat(path)).size, statistics: [] };
}
