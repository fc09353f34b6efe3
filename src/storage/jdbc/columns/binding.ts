// Which column of the source each column of a table reads.
import { executionError, invalid } from '../../../core/errors.js';
import { fullName } from '../../../core/names.js';
import type { Table } from '../../../spi/catalog.js';
import { formatNames, parseNames } from '../names.js';
import type { RemoteColumn } from '../remote.js';

/** The table property that names the source's column for each of the table's. */
export const SOURCE_COLUMNS = 'skep.jdbc.columns';

const namesOf = (columns: readonly { readonly name: string }[]) => columns.map(({ name }) => name);

/** The table, tied by name to the columns that it now matches by position. */
export function boundByName(table: Table, source: readonly RemoteColumn[]): Table {
  return { ...table, properties: new Map(table.properties).set(SOURCE_COLUMNS, formatNames(namesOf(source))) };
}

/** A column whose name the source has at another position only. */
function displacedColumn({ columns }: Table, source: readonly RemoteColumn[]): string | undefined {
  const names = namesOf(source).map((name) => name.toLowerCase());
  return namesOf(columns).find((name, i) => name !== names[i] && names.includes(name));
}

function checkCount(table: Table, source: readonly RemoteColumn[]): void {
  if (source.length === table.columns.length) return;
  throw executionError(
    `${fullName(table)} has ${table.columns.length} columns, but its source has ${source.length}: ${namesOf(source).join(', ')}`,
  );
}

/** Matches by position, as in Hive. Where the names say otherwise that is recorded, lest it pass for a later shift. */
export function boundByPosition(table: Table, source: readonly RemoteColumn[]): Table {
  checkCount(table, source);
  if (displacedColumn(table, source) !== undefined) return boundByName(table, source);
  return { ...table, properties: new Map([...table.properties].filter(([key]) => key !== SOURCE_COLUMNS)) };
}

/** Whether the table is tied to columns of its own names, and `source` has them all. */
export function matchesByName(table: Table, source: readonly RemoteColumn[]): boolean {
  const bound = parseNames(table.properties.get(SOURCE_COLUMNS) ?? '');
  const matches = (name: string, i: number) =>
    name.toLowerCase() === table.columns[i]?.name && namesOf(source).includes(name);
  return bound.length > 0 && bound.every(matches);
}

/** The source's columns in the order of the table's. */
export function sourceColumnsOf(table: Table, source: readonly RemoteColumn[]): readonly RemoteColumn[] {
  const advice = `Create the table again, or list the source's column for each of its own in the property ${SOURCE_COLUMNS}.`;
  const list = table.properties.get(SOURCE_COLUMNS);
  if (list === undefined) {
    checkCount(table, source);
    const displaced = displacedColumn(table, source);
    if (displaced === undefined) return source;
    throw executionError(`The source of ${fullName(table)} has the column ${displaced} at another position. ${advice}`);
  }
  const bound = parseNames(list);
  if (bound.length !== table.columns.length)
    throw invalid(`${fullName(table)} has ${table.columns.length} columns, but ${SOURCE_COLUMNS} has ${bound.length}`);
  const byName = new Map(source.map((column) => [column.name, column]));
  return bound.map((name) => {
    const column = byName.get(name);
    if (!column) throw executionError(`The source of ${fullName(table)} has no column ${name}. ${advice}`);
    return column;
  });
}
