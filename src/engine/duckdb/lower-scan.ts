import { at, groupBy } from '../../core/lists.js';
import type { HiveType } from '../../core/types.js';
import type { Value } from '../../core/values.js';
import { literalOperand, nullOf } from '../../functions/duckdb/types.js';
import { join, sql, type Sql } from '../../functions/sql.js';
import type { Scan, ScanColumn } from '../../spi/plan.js';
import type { Split } from '../../spi/scan.js';
import type { Connection } from './connection.js';
import { named, selectList } from './lower-plan.js';
import { readFiles } from './readers/read-files.js';

/** A value that depends only on the row's file. */
function perFile(values: readonly Value[], type: HiveType, fileIndex: Sql): Sql {
  if (values.every((value) => value === values[0])) return literalOperand(values[0] ?? null, type);
  return sql`[${values.map((value) => literalOperand(value, type))}][CAST(${fileIndex} AS BIGINT) + 1]`;
}

async function lowerSplits(
  splits: readonly Split[],
  columns: readonly ScanColumn[],
  connection: Connection,
): Promise<Sql> {
  const { layout, constants } = at(splits, 0);
  const stored = columns.filter(({ column, virtual }) => !virtual && !constants?.has(column.name));
  const rows = await readFiles(layout, { splits, columns: stored.map(({ column }) => column), connection });
  const items = columns.map((each) => {
    const { column, virtual } = each;
    if (stored.includes(each)) return named(at(rows.values, stored.indexOf(each)), column);
    const values = splits.map((split) => (virtual ? split.location : (split.constants?.get(column.name) ?? null)));
    return named(perFile(values, column.type, rows.fileIndex), column);
  });
  return sql`SELECT ${selectList(items)} FROM ${rows.from}`;
}

export async function lowerScan({ columns, planned }: Scan, connection: Connection): Promise<Sql> {
  if (!planned) throw new Error('A scan reached the engine without its splits');
  const parts: Sql[] = [];
  for (const splits of groupBy(planned.splits, (split) => split.layout).values()) {
    parts.push(await lowerSplits(splits, columns, connection));
  }
  if (parts.length > 0) return join(parts, ' UNION ALL ');
  return sql`SELECT ${selectList(columns.map(({ column }) => named(nullOf(column.type), column)))} WHERE false`;
}
