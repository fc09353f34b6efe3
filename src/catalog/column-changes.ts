// ADD, CHANGE, REPLACE and DROP COLUMN.
import { isNumeric, isTemporal, isText, type HiveType } from '../core/data/types.js';
import { ddlError, ErrorCode } from '../core/errors.js';
import { firstDuplicate } from '../core/lists.js';
import type { Settings } from '../core/settings/settings.js';
import { allColumns, type Buckets, type Column, type Constraint, type Partition, type Table } from '../spi/catalog.js';
import type { Alteration } from '../spi/metastore.js';
import { touched } from '../spi/statistics.js';
import type { ColumnChange } from '../spi/table-definition.js';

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

/** Whether it is about a struct's field, as in `CHANGE COLUMN place.city`. Such a field has no constraints. */
export const changesField = (change: ColumnChange): boolean =>
  change.kind === 'change-column' && change.name.includes('.');

export const renamer = (change: ColumnChange) => (name: string) =>
  change.kind === 'change-column' && name === change.name ? change.column.name : name;

export const renamedColumnOf = (change: ColumnChange): Alteration['renamedColumn'] =>
  change.kind === 'change-column' && change.name !== change.column.name
    ? { from: change.name, to: change.column.name }
    : undefined;

/**
 * `table`, which has its new columns, with the constraints that go with them. Those that it had follow a renamed column,
 * and go with a dropped one. A column's new DEFAULT takes the place of its old one.
 */
export function withConstraintsAfter(table: Table, change: ColumnChange): Table {
  const added = change.constraints ?? [];
  const isReplaced = ({ kind, columns: [column] }: Constraint) =>
    kind === 'default' && added.some((other) => other.kind === kind && other.columns[0] === column);
  const exists = (name: string) => allColumns(table).some((column) => column.name === name);
  const kept = table.constraints
    .map((constraint) => ({ ...constraint, columns: constraint.columns.map(renamer(change)) }))
    .filter((constraint) => constraint.columns.every(exists) && !isReplaced(constraint));
  return { ...table, constraints: [...kept, ...added] };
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
export function withColumnChange<Changed extends Table | Partition>(
  part: Changed,
  change: ColumnChange,
  table: Table,
): Changed {
  const columns = changedColumns(part.columns, change);
  if (columns.length === 0) throw ddlError('The last column of a table cannot be dropped');
  const repeated = firstDuplicate([...columns, ...table.partitionColumns].map(({ name }) => name));
  if (repeated !== undefined) throw ddlError(`Duplicate column name: ${repeated}`, ErrorCode.duplicateColumn);
  const buckets = part.buckets && followingBuckets(part.buckets, change, columns);
  return { ...part, columns, buckets, properties: touched(part.properties) };
}
