import { randomUUID } from 'node:crypto';
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { unsupported } from '../../../core/errors.js';
import { at, mapConcurrently } from '../../../core/lists.js';
import { identifier, sql, text, type Sql } from '../../../functions/sql.js';
import type { ColumnRef } from '../../../spi/expr.js';
import { freeColumns } from '../../../spi/plan-traversal.js';
import type { Plan, SortKey } from '../../../spi/plan.js';
import type { WriteTarget, WrittenFile } from '../../../spi/write.js';
import { sortKeySql } from '../../relations.js';
import type { Connection } from '../connection.js';
import { lowerExpr, type Lowering } from '../lower-expr.js';
import { chooseWriter } from './choose-writer.js';
import { withCountedPartitions } from './count-partitions.js';
import { parquetStatistics } from './parquet.js';
import { keyText, partitionOf } from './partition-keys.js';
import { storedStrings } from './stored-strings.js';
import { writeEncoded } from './write-encoded.js';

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

const writtenAs = ({ id }: ColumnRef, columns: WriteTarget['columns']) =>
  columns.find(({ expr }) => expr.kind === 'column' && expr.id === id)?.name;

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

export async function writeFiles(
  plan: Plan,
  target: WriteTarget,
  lowering: Lowering,
  connection: Connection,
): Promise<WrittenFile[]> {
  const { columns, partitionBy, sortBy = [], directory, targetFileBytes } = target;
  // DuckDB would take it for a slash, and write where the guard has not looked.
  if (directory.includes('\\')) throw unsupported(`Writing under a path with a backslash (${directory})`);
  const keyPrefix = `k${randomUUID().slice(0, 8)}`;
  const keyNames = partitionBy.map((_, i) => `${keyPrefix}${i}`);
  const stored = storedStrings(target, connection);
  const keys = partitionBy.map((key) => stored.key(lowerExpr(key, lowering)));
  const values = columns.map(({ name, expr }) => ({ name, value: stored.value(lowerExpr(expr, lowering)) }));
  const order = orderOption(target, lowering);
  const sortedBy = order
    ? sortBy.flatMap(({ expr }) => freeColumns(expr).flatMap((each) => writtenAs(each, columns) ?? []))
    : [];
  const writer = chooseWriter(target.output, { columns: values, sortedBy, connection });
  await mkdir(directory, { recursive: true });
  if ('writing' in writer)
    return writeEncoded(writer, { rows: lowering.plan(plan), keys, target, lowering, connection });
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
  const copy = sql`COPY (${counted}) TO ${text(destination)} (${options})`;
  const written = (await connection.rows(copy)) as CopyRow[];
  // What COPY says of a staged file is not true of the finished one, whose columns may be others.
  const fields = writer.finish ? [] : columns.map(({ name, expr }) => ({ name, type: expr.type }));
  const files = written
    .filter(([, count]) => count > 0 || target.keepsEmptyFile)
    .map(([file, count, bytes, , statistics, partitionKeys]) => ({
      path: file,
      rows: Number(count),
      bytes: Number(bytes),
      partition: partitionOf(
        keyNames.map((name) => mapOf(partitionKeys).get(name)),
        target,
      ),
      statistics: parquetStatistics(new Map(statistics?.map(({ key, value }) => [key, mapOf(value)])), fields),
    }));
  const lastStep = writer.finish ?? writer.amend;
  return lastStep ? mapConcurrently(files, lastStep, 1) : files;
}
