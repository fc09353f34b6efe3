// ADD, CHANGE, REPLACE and DROP COLUMN.
import { ddlError, ErrorCode } from '../../core/errors.js';
import { firstDuplicate } from '../../core/lists.js';
import type { Settings } from '../../core/settings/settings.js';
import { isNumeric, isTemporal, isText, type HiveType } from '../../core/data/types.js';
import type { Buckets, Column, Constraint, Table } from '../../spi/catalog.js';
import type { ColumnChange } from '../../spi/table-definition.js';
import type { Holder } from './layouts.js';
import { touched } from './statistics.js';

const NUMERIC_ORDER = ['tinyint', 'smallint', 'int', 'bigint', 'decimal', 'float', 'double'];

function indexOf(name: string, columns: readonly Column[]): number {
  const index = columns.findIndex((column) => column.name === name);
  if (index < 0) throw ddlError(`Invalid column reference ${name}`, ErrorCode.invalidColumn);
  return index;
}

export function changedColumns(columns: readonly Column[], change: ColumnChange): readonly Column[] {
  switch (change.kind) {
    case 'add-columns':
      return [...columns, ...change.columns];
    case 'replace-columns':
      return change.columns;
    case 'drop-column':
      if (!change.ifExists) indexOf(change.name, columns);
      return columns.filter(({ name }) => name !== change.name);
    case 'change-column': {
      const { position, column } = change;
      const index = indexOf(change.name, columns);
      const others = columns.filter((_, i) => i !== index);
      const place = position === 'first' ? 0 : position ? indexOf(position.after, others) + 1 : index;
      const changed = { ...column, comment: column.comment ?? columns[index]?.comment };
      return [...others.slice(0, place), changed, ...others.slice(place)];
    }
  }
}

/** The metastore's rule, which looks at no lengths, precisions or nested types. */
function isCompatible(from: HiveType, to: HiveType): boolean {
  if (from.kind === to.kind) return true;
  if (isText(to)) return isText(from) || isNumeric(from) || isTemporal(from);
  if (isText(from)) return to.kind === 'double' || to.kind === 'decimal';
  return isNumeric(from) && NUMERIC_ORDER.indexOf(from.kind) < NUMERIC_ORDER.indexOf(to.kind);
}

export function checkCompatible(before: readonly Column[], after: readonly Column[], settings: Settings): void {
  if (!settings.flag('hive.metastore.disallow.incompatible.col.type.changes')) return;
  const names = after.filter(({ type }, i) => !isCompatible(before[i]?.type ?? type, type)).map(({ name }) => name);
  if (names.length === 0) return;
  throw ddlError(
    `Unable to alter table. The following columns have types incompatible with the existing columns in their respective positions : ${names.join(',')}`,
  );
}

export const renamer = (change: ColumnChange) => (name: string) =>
  change.kind === 'change-column' && name === change.name ? change.column.name : name;

/** Constraints follow a renamed column, and go with a dropped one. */
export function followingConstraints(
  constraints: readonly Constraint[],
  change: ColumnChange,
  columns: readonly Column[],
): Constraint[] {
  return constraints
    .map((constraint) => ({ ...constraint, columns: constraint.columns.map(renamer(change)) }))
    .filter((constraint) => constraint.columns.every((name) => columns.some((column) => column.name === name)));
}

function followingBuckets(buckets: Buckets, change: ColumnChange, columns: readonly Column[]): Buckets {
  const follow = (old: string) => {
    const name = renamer(change)(old);
    if (columns.some((column) => column.name === name)) return name;
    throw ddlError(`The table is clustered or sorted by ${name}. Use ALTER TABLE … NOT CLUSTERED before removing it.`);
  };
  const sortedBy = buckets.sortedBy.map((key) => ({ ...key, column: follow(key.column) }));
  return { ...buckets, columns: buckets.columns.map(follow), sortedBy };
}

/** A table or one of its partitions, after the change. */
export function withColumnChange<Changed extends Holder>(holder: Changed, change: ColumnChange, table: Table): Changed {
  const columns = changedColumns(holder.columns, change);
  if (columns.length === 0) throw ddlError('The last column of a table cannot be dropped');
  const repeated = firstDuplicate([...columns, ...table.partitionColumns].map(({ name }) => name));
  if (repeated !== undefined) throw ddlError(`Duplicate column name: ${repeated}`, ErrorCode.duplicateColumn);
  const buckets = holder.buckets && followingBuckets(holder.buckets, change, columns);
  return { ...holder, columns, buckets, properties: touched(holder.properties) };
}
