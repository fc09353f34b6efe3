// The SQL of plans that every engine spells alike.
import type { Settings } from '../core/settings/settings.js';
import { join, keyword, sql, type Sql } from '../functions/sql.js';
import type { ColumnRef } from '../spi/expr.js';
import type { Materialize, SortKey, StoredRows, WindowFrame } from '../spi/plan.js';

export const columnName = ({ id }: ColumnRef): Sql => keyword(`c${id}`);

/** SQL has no relation without columns. */
export const selectList = (items: readonly Sql[]): Sql => (items.length > 0 ? join(items) : sql`true AS present`);

export const named = (value: Sql, column: ColumnRef): Sql => sql`${value} AS ${columnName(column)}`;

export function storedRowsOf({ stored }: Materialize): StoredRows {
  if (!stored) throw new Error('A materialized source was not evaluated before its plan');
  return stored;
}

export const sortKeySql = (value: Sql, { descending, nullsFirst }: SortKey): Sql =>
  sql`${value} ${keyword(descending ? 'DESC' : 'ASC')} NULLS ${keyword(nullsFirst ? 'FIRST' : 'LAST')}`;

export const isDistance = (edge: number): boolean => edge !== 0 && Number.isFinite(edge);

export function frameSql(
  unit: string,
  { start, end }: WindowFrame,
  amount = (edge: number) => sql`${Math.abs(edge)}`,
): Sql {
  const edgeSql = (edge: number) => {
    if (edge === 0) return sql`CURRENT ROW`;
    return sql`${isDistance(edge) ? amount(edge) : sql`UNBOUNDED`} ${keyword(edge < 0 ? 'PRECEDING' : 'FOLLOWING')}`;
  };
  return sql`${keyword(unit)} BETWEEN ${edgeSql(start)} AND ${edgeSql(end)}`;
}

/**
 * In a RANGE with a distance, the frame of the rows whose key is NULL, where it is not just those rows. Hive takes it
 * that NULL sorts last, and so runs it to the end of the partition.
 */
export function nullsFrameOf(
  { start, end }: WindowFrame,
  key: SortKey,
  settings: Settings,
): WindowFrame | 'empty' | undefined {
  if (!settings.flag('hive.default.nulls.last') && !key.descending) return undefined;
  if (start > 0) return 'empty';
  return isDistance(end) ? { unit: 'range', start: isDistance(start) ? 0 : start, end: Infinity } : undefined;
}
