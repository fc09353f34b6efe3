import { randomUUID } from 'node:crypto';
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { executionError, messageOf } from '../../../core/errors.js';
import { at, mapConcurrently } from '../../../core/lists.js';
import { EMPTY, identifier, sql, text } from '../../../functions/sql.js';
import type { Plan } from '../../../spi/plan.js';
import type { WriteTarget, WrittenFile } from '../../../spi/write.js';
import type { Connection } from '../connection.js';
import { fromExactText, toExactText } from '../exact-text.js';
import { sortKeySql } from '../lower-aggregates.js';
import { lowerExpr, type Lowering } from '../lower-expr.js';
import { chooseWriter } from './choose-writer.js';
import { parquetStatistics } from './parquet.js';

type Entries<T> = readonly { key: string; value: T }[] | null;

/** A row of COPY's RETURN_STATS. */
type CopyRow = [
  file: string,
  rows: bigint,
  bytes: bigint,
  footer: bigint,
  Entries<Entries<string>>,
  keys: Entries<string>,
];

const mapOf = <T>(entries: Entries<T>) => new Map(entries?.map(({ key, value }) => [key, value]));

export async function writeFiles(
  plan: Plan,
  target: WriteTarget,
  lowering: Lowering,
  connection: Connection,
): Promise<WrittenFile[]> {
  const { columns, partitionBy, sortBy = [], directory, targetFileBytes } = target;
  const keyPrefix = `k${randomUUID().slice(0, 8)}`;
  const keyNames = partitionBy.map((_, i) => `${keyPrefix}${i}`);
  // The prefix tells NULL from any text, which DuckDB's directory names would not.
  const keys = partitionBy.map((key) => sql`coalesce('v' || ${toExactText(lowerExpr(key, lowering))}, 'n')`);
  const values = columns.map(({ name, expr }) => ({ name, value: lowerExpr(expr, lowering) }));
  const writer = chooseWriter(target.output, { columns: values, connection });
  const sortNames = sortBy.map((_, i) => identifier(`${keyPrefix}s${i}`));
  const items = [...writer.items, ...keys.map((key, i) => sql`${key} AS ${identifier(at(keyNames, i))}`)];
  const options = [
    ...writer.options,
    ...(keys.length > 0 ? [sql`PARTITION_BY (${keyNames.map(identifier)})`] : []),
    ...(targetFileBytes === undefined ? [] : [sql`FILE_SIZE_BYTES ${targetFileBytes}`]),
    sql`RETURN_STATS`,
  ];
  await mkdir(directory, { recursive: true });
  const destination = path.join(directory, 'rows');
  const rows = sql`SELECT ${items} FROM (${lowering.plan(plan)}) ${order.length > 0 ? sql`ORDER BY ${order}` : EMPTY}`;
  const copy = sql`COPY (${rows}) TO ${text(destination)} (${options})`;
  const written = (await connection.rows(copy).catch((error: unknown) => {
    const isTooLong = keys.length > 0 && messageOf(error).includes('File name too long');
    throw isTooLong ? executionError('A partition value is too long to be the name of a directory', error) : error;
  })) as CopyRow[];
  const fields = columns.map(({ name, expr }) => ({ name, type: expr.type }));
  const files = written
    .filter(([, rows]) => rows > 0)
    .map(([file, rows, bytes, , statistics, partitionKeys]) => ({
      path: file,
      rows: Number(rows),
      bytes: Number(bytes),
      partition: partitionBy.map(({ type }, i) => {
        const key = mapOf(partitionKeys).get(at(keyNames, i));
        return key?.startsWith('v') ? fromExactText(key.slice(1), type) : null;
      }),
      statistics: parquetStatistics(new Map(statistics?.map(({ key, value }) => [key, mapOf(value)])), fields),
    }));
  return writer.finish ? mapConcurrently(files, writer.finish, 1) : files;
}
