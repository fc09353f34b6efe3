import { at, groupBy } from '../../core/lists.js';
import { ALWAYS, mapTests } from '../../core/filters/predicate.js';
import { sameType, type Field, type HiveType } from '../../core/data/types.js';
import type { Value } from '../../core/data/values.js';
import { literalOperand, nullOf } from '../../functions/duckdb/types.js';
import { join, sql, typed, type Sql } from '../../functions/sql.js';
import type { Scan } from '../../spi/plan.js';
import { BLOCK_OFFSET, type Split } from '../../spi/scan.js';
import { named, selectList } from '../relations.js';
import type { Connection } from './connection.js';
import { lowerEvolution } from './evolution.js';
import { valueOfFile } from './readers/by-id.js';
import { readFiles } from './readers/read-files.js';

/** A value that depends only on the row's file. */
function perFile(values: readonly Value[], type: HiveType, fileIndex: Sql): Sql {
  const isSame = values.every((value) => Object.is(value, values[0]));
  return isSame ? literalOperand(values[0] ?? null, type) : valueOfFile(values, type, fileIndex);
}

async function lowerSplits(splits: readonly Split[], scan: Scan, connection: Connection, limit?: number): Promise<Sql> {
  const { layout, constants } = at(splits, 0);
  const inFile = (column: Field) =>
    layout.format === 'hive' && column.name !== BLOCK_OFFSET
      ? layout.columns.find(({ name }) => name === column.name)
      : column;
  const stored = scan.columns.flatMap(({ column, virtual }) =>
    virtual || constants?.has(column.name) ? [] : (inFile(column) ?? []),
  );
  // A test says nothing about a file whose column has another type than the table's.
  const predicate = mapTests(scan.predicate, (test) =>
    stored.some(({ name, type }) => name === test.column && sameType(type, test.type)) ? test : ALWAYS,
  );
  // Some of the first rows may be deleted ones.
  const wanted = splits.some(({ deletes }) => deletes?.length) ? undefined : limit;
  const rows = await readFiles(layout, { splits, columns: stored, predicate, connection, limit: wanted });
  const items = scan.columns.map(({ column, virtual }) => {
    const index = virtual ? -1 : stored.findIndex(({ name }) => name === column.name);
    if (index >= 0) {
      const value = typed(at(rows.values, index), at(stored, index).type);
      return named(lowerEvolution(value, column.type, connection.settings), column);
    }
    const values = splits.map((split) => (virtual ? split.location : (split.constants?.get(column.name) ?? null)));
    return named(perFile(values, column.type, rows.fileIndex), column);
  });
  return sql`SELECT ${selectList(items)} FROM ${rows.from}`;
}

export async function lowerScan(scan: Scan, connection: Connection, limit?: number): Promise<Sql> {
  const { columns, planned } = scan;
  if (!planned) throw new Error('A scan reached the engine without its splits');
  for (const { path, location } of planned.splits) connection.locations.set(path, location);
  const parts: Sql[] = [];
  for (const alike of groupBy(planned.splits, (split) => split.layout).values()) {
    for (const splits of groupBy(alike, (split) => split.ranges === undefined).values())
      parts.push(await lowerSplits(splits, scan, connection, limit));
  }
  if (parts.length > 0) return join(parts, ' UNION ALL ');
  return sql`SELECT ${selectList(columns.map(({ column }) => named(nullOf(column.type), column)))} WHERE false`;
}
