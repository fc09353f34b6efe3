// Writes Parquet, with the engine's COPY.
import { randomUUID } from 'node:crypto';
import { mkdir, rm } from 'node:fs/promises';
import path from 'node:path';
import { JSDuckDBValueConverter } from '@duckdb/node-api';
import { messageOf } from '../../../core/errors.js';
import { at, mapConcurrently } from '../../../core/lists.js';
import { Pacer } from '../../../core/runtime/pacer.js';
import { identifier, sql, text, type Sql } from '../../../functions/sql.js';
import type { ColumnRef } from '../../../spi/expr.js';
import { freeColumns } from '../../../spi/plan-traversal.js';
import type { SortKey } from '../../../spi/plan.js';
import type { WriteTarget, WrittenFile } from '../../../spi/write.js';
import { sortKeySql } from '../../relations.js';
import { lowerExpr, type Lowering } from '../lower-expr.js';
import { withCountedPartitions } from './count-partitions.js';
import { parquetStatistics } from './parquet.js';
import { keyText, partitionOf } from './partition-keys.js';
import { UNUSUAL_VALUE, type CopyWriter, type RowsToWrite } from './writer.js';

type Entries<T> = readonly { key: string; value: T }[] | null;

/** The columns of COPY's RETURN_STATS. */
const Reported = { file: 0, rows: 1, bytes: 2, statistics: 4, keys: 5 } as const;

const mapOf = <T>(entries: Entries<T>) => new Map(entries?.map(({ key, value }) => [key, value]));

const writtenAs = ({ id }: ColumnRef, columns: WriteTarget['columns']) =>
  columns.find(({ expr }) => expr.kind === 'column' && expr.id === id)?.name;

export const sortInputsOf = ({ sortBy = [], columns }: WriteTarget): string[] =>
  sortBy
    .flatMap(({ expr }) => (expr.kind === 'column' ? [] : freeColumns(expr)))
    .flatMap((column) => writtenAs(column, columns) ?? []);

const sortKeys = (sortBy: readonly SortKey[], lowering: Lowering) =>
  sortBy.map((key) => sortKeySql(lowerExpr(key.expr, lowering), key));

/** A query's own ORDER BY is lost once COPY splits files. This option keeps it, but sees only the written columns. */
function orderOption({ sortBy = [], columns }: WriteTarget, lowering: Lowering): Sql | undefined {
  const used = sortBy.flatMap(({ expr }) => freeColumns(expr));
  if (sortBy.length === 0 || used.some((each) => writtenAs(each, columns) === undefined)) return undefined;
  const column = (each: ColumnRef) => identifier(writtenAs(each, columns) ?? each.name);
  return sql`ORDER_BY (${sortKeys(sortBy, { ...lowering, column })})`;
}

/** For other keys: numbering the sorted rows takes one thread, which then hands them to COPY in order. */
const sortedForOneThread = (rows: Sql, sortBy: readonly SortKey[], lowering: Lowering) =>
  sql`SELECT * FROM (SELECT * FROM (${rows}) ORDER BY ${sortKeys(sortBy, lowering)}) QUALIFY row_number() OVER () > 0`;

async function copy(writer: CopyWriter, write: RowsToWrite): Promise<WrittenFile[]> {
  const { plan, keys, target, lowering, connection } = write;
  const { columns, sortBy = [], directory, targetFileBytes } = target;
  const keyPrefix = `k${randomUUID().slice(0, 8)}`;
  const keyNames = keys.map((_, i) => `${keyPrefix}${i}`);
  const order = orderOption(target, lowering);
  const items = [...writer.items, ...keys.map((key, i) => sql`${keyText(key)} AS ${identifier(at(keyNames, i))}`)];
  const options = [
    ...writer.options,
    // Without directories, whose names could not hold a long value.
    ...(keys.length > 0 ? [sql`PARTITION_BY (${keyNames.map(identifier)}), HIVE_FILE_PATTERN false`] : []),
    ...(targetFileBytes === undefined ? [] : [sql`FILE_SIZE_BYTES ${targetFileBytes}`]),
    ...(order ? [order] : []),
    sql`RETURN_STATS`,
  ];
  // DuckDB sorts only the rows that it has gathered when it reaches this many, and starts new files for the next lot.
  if (order) await connection.set(sql`partitioned_write_flush_threshold = ${Number.MAX_SAFE_INTEGER}`);
  const isOneFile = keys.length === 0 && targetFileBytes === undefined;
  const destination = isOneFile ? path.join(directory, 'rows') : directory;
  const rows =
    sortBy.length > 0 && !order ? sortedForOneThread(lowering.plan(plan), sortBy, lowering) : lowering.plan(plan);
  const select = sql`SELECT ${items} FROM (${rows})`;
  const counted = withCountedPartitions(select, plan, keyNames.map(identifier), target.partitionLimit, connection);
  const result = await connection.run(sql`COPY (${counted}) TO ${text(destination)} (${options})`);

  // Hive's tables keep no statistics of a file.
  const fields =
    target.output.format === 'hive' ? undefined : columns.map(({ name, expr }) => ({ name, type: expr.type }));
  const [files, pacer]: [WrittenFile[], Pacer] = [[], new Pacer(connection.signal)];
  for await (const chunk of result) {
    for (let row = 0; row < chunk.rowCount; row++) {
      if (pacer.isOverdue()) await pacer.pause();
      const cell = (column: number) => {
        const vector = chunk.getColumnVector(column);
        return JSDuckDBValueConverter(vector.getItem(row), vector.type, JSDuckDBValueConverter);
      };
      const partition = mapOf(cell(Reported.keys) as Entries<string>);
      const statistics = fields && (cell(Reported.statistics) as Entries<Entries<string>>);
      files.push({
        path: cell(Reported.file) as string,
        rows: Number(cell(Reported.rows)),
        bytes: Number(cell(Reported.bytes)),
        partition: partitionOf(
          keyNames.map((name) => partition.get(name)),
          target,
        ),
        statistics: parquetStatistics(new Map(statistics?.map(({ key, value }) => [key, mapOf(value)])), fields ?? []),
      });
    }
  }
  return files.filter(({ rows }) => rows > 0 || target.keepsEmptyFile);
}

export async function writeCopied(writer: CopyWriter, write: RowsToWrite): Promise<WrittenFile[]> {
  const { fallback, finish } = writer;
  try {
    const files = await copy(writer, write);
    return finish ? await mapConcurrently(files, finish, 1) : files;
  } catch (error) {
    if (!fallback || !messageOf(error).includes(UNUSUAL_VALUE)) throw error;
    await rm(write.target.directory, { recursive: true });
    await mkdir(write.target.directory);
    return writeCopied(fallback, write);
  }
}
