import { randomUUID } from 'node:crypto';
import { rm, stat } from 'node:fs/promises';
import type { Field } from '../../../core/data/types.js';
import type { Writing } from '../../../formats/encoders.js';
import type { Operand, Sql } from '../../../functions/sql.js';
import type { Plan } from '../../../spi/plan.js';
import type { WriteTarget, WrittenFile } from '../../../spi/write.js';
import type { Connection } from '../connection.js';
import type { Lowering } from '../lower-expr.js';

export interface RowsToWrite {
  readonly plan: Plan;
  /** The values of the target's `partitionBy`. */
  readonly keys: readonly Operand[];
  readonly target: WriteTarget;
  readonly lowering: Lowering;
  readonly connection: Connection;
}

export interface FileWrite {
  readonly columns: readonly { readonly name: string; readonly value: Operand }[];
  /** The columns that COPY computes sort keys from, which its select list must have in their own types. */
  readonly sortInputs: readonly string[];
  readonly connection: Connection;
}

export const fieldsOf = ({ columns }: FileWrite): Field[] =>
  columns.map(({ name, value }) => ({ name, type: value.type }));

export const UNUSUAL_VALUE = `A value needs another writer (${randomUUID()})`;

/** How COPY writes one format. */
export interface CopyWriter {
  /** The select list to copy. */
  readonly items: readonly Sql[];
  readonly options: readonly Sql[];
  /** Turns a file that COPY wrote into the finished one, in the same directory. */
  readonly finish?: (file: WrittenFile) => Promise<WrittenFile>;
  /** The writer to start again with, if one of the items raises `UNUSUAL_VALUE`. */
  readonly fallback?: CopyWriter;
}

/** How workers write one format. */
export interface EncodingWriter {
  readonly writing: Writing;
  /** What the encoder gets. */
  readonly columns: FileWrite['columns'];
  /** A row as a line, if the encoder would write those just as they are. */
  readonly plainLine?: Sql | undefined;
  /** What the files' names end in. */
  readonly extension?: string | undefined;
}

export type FileWriter = CopyWriter | EncodingWriter;

/** Replaces a file by the copy that `write` makes of it. */
export async function rewritten(file: WrittenFile, write: (copy: string) => Promise<unknown>): Promise<WrittenFile> {
  const path = `${file.path}+`;
  await write(path);
  await rm(file.path);
  return { ...file, path, bytes: (await stat(path)).size, statistics: [] };
}
