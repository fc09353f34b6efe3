// One text file that needs no encoder. The engine writes that faster than it could stream the lines out.
import { stat } from 'node:fs/promises';
import path from 'node:path';
import { sql, text, type Sql } from '../../../functions/sql.js';
import type { WriteTarget, WrittenFile } from '../../../spi/write.js';
import type { RowsToWrite } from './writer.js';

/** Of several text files, COPY does not report the rows and the partitions. */
export const isOneUnsortedFile = ({ partitionBy, sortBy = [], targetFileBytes }: WriteTarget): boolean =>
  partitionBy.length + sortBy.length === 0 && targetFileBytes === undefined;

export async function writeLines(
  line: Sql,
  { plan, target, lowering, connection }: RowsToWrite,
): Promise<WrittenFile[]> {
  const file = path.join(target.directory, 'rows');
  const { rowsChanged: rows } = await connection.run(sql`COPY (SELECT ${line} FROM (${lowering.plan(plan)}))
    TO ${text(file)} (FORMAT csv, HEADER false, QUOTE '', ESCAPE '', COMPRESSION none)`);
  if (rows === 0 && !target.keepsEmptyFile) return [];
  return [{ path: file, rows, bytes: (await stat(file)).size, partition: [], statistics: [] }];
}
