// How a scan fetches a column and makes values of its cells.
import { sameType, typeName, type Field } from '../../../core/data/types.js';
import type { Value } from '../../../core/data/values.js';
import { executionError } from '../../../core/errors.js';
import { fullName } from '../../../core/names.js';
import { isSet, type Table } from '../../../spi/catalog.js';
import type { Cell, Dialect, RemoteColumn } from '../remote.js';
import { textOf, toValue } from './cells.js';
import { EXACT, isExact } from './exactness.js';

const SHOWN_LENGTH = 60;

export interface ColumnReader {
  /** As it stands after SELECT. */
  readonly item: string;
  readonly read: (cell: Cell) => Value;
}

export function columnReader(table: Table, field: Field, remote: RemoteColumn, dialect: Dialect): ColumnReader {
  const { name, type } = field;
  const { select, decode } = remote.fetchAs?.(type) ?? {};
  const column = dialect.quoteName(remote.name);
  const mustBeExact = isSet(table.properties, EXACT);
  // Such a column can only lose a value whole, as a date loses `infinity`.
  const hasOwnType = sameType(type, remote.suggested) && !remote.isOpen && remote.domain.kind !== 'dynamic';
  const read = (fetched: Cell) => {
    if (fetched === null) return null;
    const cell = decode ? decode(fetched) : fetched;
    const value = toValue(cell, type);
    if (!mustBeExact || (hasOwnType && value !== null) || isExact(cell, value, type)) return value;
    throw executionError(
      `The column ${name} of ${fullName(table)} has the type ${typeName(type)}, which cannot hold '${textOf(cell).slice(0, SHOWN_LENGTH)}'. Create the table again with a list of columns, or set its property ${EXACT} to false to read such values rounded or as NULL.`,
    );
  };
  return { item: select ? select(column) : column, read };
}
