import type { Operand, Sql } from '../../../functions/sql.js';
import type { WrittenFile } from '../../../spi/write.js';
import type { Connection } from '../connection.js';

export interface FileWrite {
  readonly columns: readonly { readonly name: string; readonly value: Operand }[];
  readonly connection: Connection;
}

/** How COPY writes one format. */
export interface FileWriter {
  /** The select list to copy. */
  readonly items: readonly Sql[];
  readonly options: readonly Sql[];
  /** Turns a file that COPY wrote into the finished one, in the same directory. */
  readonly finish?: (file: WrittenFile) => Promise<WrittenFile>;
}
