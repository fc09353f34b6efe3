// The executors write into the target's directory. The handler's commit then works as it does for any engine.
import { mkdir, readdir, stat } from 'node:fs/promises';
import path from 'node:path';
import { executionError } from '../../../core/errors.js';
import { at, mapConcurrently, sumOf } from '../../../core/lists.js';
import { withInputFile } from '../../../formats/files.js';
import { readTail } from '../../../formats/orc/tail.js';
import { bind, identifier, refuseRow } from '../../../functions/spark/index.js';
import { EMPTY, keyword, sql, type Operand, type Sql } from '../../../functions/sql.js';
import type { Expr } from '../../../spi/expr.js';
import { isSorted, materializedIn, scansOf } from '../../../spi/plan-traversal.js';
import type { Plan } from '../../../spi/plan.js';
import type { WriteTarget, WrittenFile } from '../../../spi/write.js';
import { textRows } from '../batches.js';
import { queryPlan, writePlan } from '../connect/messages.js';
import { fromAsciiText, toAsciiText } from '../exact-text.js';
import { lowerSortKey } from '../lower-aggregates.js';
import { lowerExpr } from '../lower-expr.js';
import { prepareLowering } from '../lower-plan.js';
import { fileKey, hadoopPath, Statement } from '../statement.js';
import { watchPartitions } from './count-partitions.js';
import { finishParquet } from './finish-parquet.js';
import { chooseWriter, type FileWriter } from './formats.js';

const KEY = 'skep_key';
/** At two hexadecimal digits each, they fill a directory's name. */
const MAX_KEY_BYTES = 120;

/** The prefix tells NULL from the empty text, which Spark's directory names would not. */
const directoryName = (key: Operand, { settings }: Statement) =>
  bind(toAsciiText(key, settings), (text) => {
    const refusal = refuseRow(`A partition value of over ${MAX_KEY_BYTES} bytes`);
    return sql`CASE WHEN length(${text}) > ${2 * MAX_KEY_BYTES} THEN ${refusal} ELSE coalesce('v' || ${text}, 'n') END`;
  });

const readsFiles = (plan: Plan) => scansOf(plan).length + materializedIn(plan).length > 0;

const isOneTask = (plan: Plan, { partitionBy }: WriteTarget) => partitionBy.length === 0 && !readsFiles(plan);

/** Each task writes a file for each key that it has, so this decides what files there are. */
function distribution(plan: Plan, { targetFileBytes, keepsEmptyFile }: WriteTarget, keys: readonly Sql[]): Sql {
  if (keys.length > 0)
    return targetFileBytes === undefined ? sql`/*+ REPARTITION(${keys}) */` : sql`/*+ REBALANCE(${keys}) */`;
  if (keepsEmptyFile && targetFileBytes === undefined) return sql`/*+ REPARTITION(1) */`;
  if (!readsFiles(plan)) return sql`/*+ COALESCE(1) */`;
  return isSorted(plan) ? EMPTY : sql`/*+ REBALANCE */`;
}

async function lowerWrite(
  plan: Plan,
  target: WriteTarget,
  statement: Statement,
): Promise<{ select: Sql; writer: FileWriter }> {
  const { columns, partitionBy, sortBy = [], targetFileBytes } = target;
  const lowering = await prepareLowering(plan, statement);
  const lower = (expr: Expr) => lowerExpr(expr, lowering);
  const writer = chooseWriter(
    target.output,
    columns.map(({ name, expr }) => ({ name, value: lower(expr) })),
    statement,
  );
  const keys = partitionBy.map((_, i) => keyword(`${KEY}${i}`));
  const computed = [
    ...writer.columns.map(({ value }, i) => sql`${value} AS value${i}`),
    ...partitionBy.map((key, i) => sql`${directoryName(lower(key), statement)} AS ${at(keys, i)}`),
    ...sortBy.map((key, i) => sql`${lower(key.expr)} AS order${i}`),
  ];
  const spread = sql`SELECT ${distribution(plan, target, keys)} * FROM (SELECT ${computed} FROM (${lowering.plan(plan)}))`;
  const order = [...keys, ...sortBy.map((key, i) => lowerSortKey(key, sql`order${i}`))];
  const sorted = order.length > 0 ? sql`SELECT * FROM (${spread}) SORT BY ${order}` : spread;
  const items = [...writer.columns.map(({ name }, i) => sql`value${i} AS ${identifier(name)}`), ...keys];
  statement.config['spark.sql.adaptive.enabled'] = 'true';
  if (targetFileBytes !== undefined)
    statement.config['spark.sql.adaptive.advisoryPartitionSizeInBytes'] = String(targetFileBytes);
  return { select: sql`SELECT ${items} FROM (${sorted})`, writer };
}

async function filesUnder(directory: string, { partitionBy }: WriteTarget): Promise<WrittenFile[]> {
  const entries = await readdir(directory, { recursive: true }).catch(() => []);
  const parts = entries.filter((entry) => /(^|\/)part-[^/]*$/.test(entry) && !entry.startsWith('_')).sort();
  return mapConcurrently(parts, async (entry) => {
    const keys = entry.split(path.sep).map((name) => name.slice(name.indexOf('=') + 1));
    const partition = partitionBy.map(({ type }, i) =>
      at(keys, i) === 'n' ? null : fromAsciiText(at(keys, i).slice(1), type),
    );
    const file = path.join(directory, entry);
    return { path: file, bytes: (await stat(file)).size, rows: 0, partition, statistics: [] };
  });
}

async function withOrcRows(file: WrittenFile): Promise<WrittenFile> {
  const { stripes } = await withInputFile(file.path, readTail);
  return { ...file, rows: sumOf(stripes, ({ rowCount }) => rowCount) };
}

/** Has the cluster count, since text has no footer to tell Skep. */
async function withLineCounts(
  files: readonly WrittenFile[],
  { context, fileStore, client }: Statement,
): Promise<WrittenFile[]> {
  if (files.length === 0) return [];
  const statement = new Statement(context, fileStore, client);
  const view = statement.addView({
    format: 'text',
    schema: 'value STRING',
    options: {},
    paths: files.map((file) => file.path),
    items: [],
  });
  const plan = queryPlan(sql`SELECT file, CAST(count(1) AS STRING) FROM ${view} GROUP BY file`, statement.views);
  const rows = await textRows(client.execute(plan, statement));
  const counts = new Map(rows.map(([file, count]) => [file, Number(count)]));
  return files.map((file) => ({ ...file, rows: counts.get(fileKey(file.path)) ?? 0 }));
}

/** Gives the number of rows that Spark wrote. */
async function runWrite(
  write: ReturnType<typeof writePlan>,
  directory: string,
  { partitionLimit }: WriteTarget,
  { client, context, config, locations, notes }: Statement,
): Promise<number> {
  const ending = new AbortController();
  const signal = AbortSignal.any([context.signal, ending.signal]);
  if (partitionLimit?.keys)
    watchPartitions(directory, partitionLimit, signal).catch((error: unknown) => ending.abort(error));
  let written = 0;
  try {
    const responses = client.execute(write, { config, locations, notes, context: { ...context, signal } });
    for await (const { observed } of responses) written = observed ?? written;
  } finally {
    ending.abort();
  }
  return written;
}

export async function writeFiles(plan: Plan, target: WriteTarget, statement: Statement): Promise<WrittenFile[]> {
  const { select, writer } = await lowerWrite(plan, target, statement);
  await mkdir(target.directory, { recursive: true });
  const directory = path.join(target.directory, 'spark');
  const write = writePlan(select, statement.views, {
    format: writer.format,
    path: hadoopPath(directory),
    partitionColumns: target.partitionBy.map((_, i) => `${KEY}${i}`),
    options: writer.options,
    observed: sql`count(1)`,
  });
  const written = await runWrite(write, directory, target, statement);
  const found = await filesUnder(directory, target);
  const { footer, format } = writer;
  let files: WrittenFile[];
  if (footer)
    files = await mapConcurrently(found, async (file) => ({
      ...file,
      ...(await finishParquet(file, footer, statement)),
    }));
  else if (format === 'orc') files = await mapConcurrently(found, withOrcRows);
  else if (found.length === 1 && isOneTask(plan, target)) files = [{ ...at(found, 0), rows: written }];
  else files = await withLineCounts(found, statement);
  const rows = sumOf(files, (file) => file.rows);
  if (rows < written)
    throw executionError(
      `Spark wrote ${written} rows, and Skep finds ${rows}. Every executor must share the directory ${path.dirname(target.directory)}.`,
    );
  return rows === 0 && target.keepsEmptyFile ? files.slice(0, 1) : files.filter((file) => file.rows > 0);
}
