import { rm, stat } from 'node:fs/promises';
import type { Field } from '../../../core/data/types.js';
import type { Operand, Sql } from '../../../functions/sql.js';
import type { WrittenFile } from '../../../spi/write.js';
import type { Connection } from '../connection.js';

export interface FileWrite {
  readonly columns: readonly { readonly name: string; readonly value: Operand }[];
  /** Then the select list must be the columns as they are, under their names, since COPY sorts by them. */
  readonly isSorted: boolean;
  readonly connection: Connection;
}

export const fieldsOf = ({ columns }: FileWrite): Field[] =>
  columns.map(({ name, value }) => ({ name, type: value.type }));

/** How COPY writes one format. */
export interface FileWriter {
  /** The select list to copy. */
  readonly items: readonly Sql[];
  readonly options: readonly Sql[];
  /** Turns a file that COPY wrote into the finished one, in the same directory. */
  readonly finish?: (file: WrittenFile) => Promise<WrittenFile>;
  /** In place of `finish`, for a change that leaves the file's statistics true. */
  readonly amend?: (file: WrittenFile) => Promise<WrittenFile>;
}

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
