// Row sets as the text that JDBC gives for their cells.
import { at } from '../../core/lists.js';
import { formatDouble } from '../../core/data/value-text.js';
import wire from '../../hs2/generated/TCLIService_types.js';

const { TTypeId: Id } = wire;
const BARE_TYPES = [
  Id.BOOLEAN_TYPE,
  Id.TINYINT_TYPE,
  Id.SMALLINT_TYPE,
  Id.INT_TYPE,
  Id.BIGINT_TYPE,
  Id.FLOAT_TYPE,
  Id.DOUBLE_TYPE,
  Id.DECIMAL_TYPE,
];

export interface ResultColumn {
  readonly name: string;
  /** A number or a boolean. */
  readonly isBare: boolean;
  readonly isTimestamp: boolean;
}

export type Row = readonly (string | null)[];

export const columnsOf = ({ columns }: wire.TTableSchema): ResultColumn[] =>
  columns.map(({ columnName, typeDesc }) => {
    const type = typeDesc.types[0]?.primitiveEntry?.type ?? Id.STRING_TYPE;
    return { name: columnName, isBare: BARE_TYPES.includes(type), isTimestamp: type === Id.TIMESTAMP_TYPE };
  });

function cellsOf(column: wire.TColumn, isTimestamp: boolean): Row {
  const map = <T>({ values, nulls }: { values: T[]; nulls: Buffer }, text: (value: T) => string) =>
    values.map((value, row) => (((nulls[row >> 3] ?? 0) >> (row & 7)) & 1 ? null : text(value)));
  const { boolVal, byteVal, i16Val, i32Val, i64Val, doubleVal, stringVal, binaryVal } = column;
  // A java.sql.Timestamp always shows a fraction.
  if (stringVal) return map(stringVal, (text) => (isTimestamp && !text.includes('.') ? `${text}.0` : text));
  if (i64Val) return map(i64Val, (value) => String(value.toBuffer().readBigInt64BE()));
  if (doubleVal) return map(doubleVal, formatDouble);
  const other = boolVal ?? byteVal ?? i16Val ?? i32Val ?? binaryVal;
  return other ? map<boolean | number | Buffer>(other, String) : [];
}

export function rowsOf(set: wire.TRowSet | undefined, columns: readonly ResultColumn[] = []): Row[] {
  if (set?.binaryColumns?.length || set?.rows.length)
    throw new Error('The server sends rows in a form that this shell cannot read.');
  const cells = (set?.columns ?? []).map((column, i) => cellsOf(column, columns[i]?.isTimestamp ?? false));
  return (cells[0] ?? []).map((_, row) => cells.map((column) => at(column, row)));
}
