import {
  containsType,
  isInterval,
  isPrimitive,
  isText,
  typeName,
  type Field,
  type HiveType,
} from '../../../core/data/types.js';
import * as spark from '../../../functions/spark/index.js';
import { sql, type Operand, type Sql } from '../../../functions/sql.js';
import type { Split } from '../../../spi/scan.js';
import type { Statement } from '../statement.js';
import type { FileFacts } from './file-facts.js';

export interface FileScan {
  readonly splits: readonly Split[];
  /** The columns to read, in the types that the files have. */
  readonly columns: readonly Field[];
  readonly statement: Statement;
}

/** The rows of some of a scan's splits. */
export interface FileRows {
  readonly splits: readonly Split[];
  /** A table expression with a column `file`. It gets the name `stored`. */
  readonly from: Sql;
  /** One for each of the scan's columns. */
  readonly values: readonly Sql[];
  /** Where the reader has used some already. */
  readonly facts?: FileFacts;
  readonly joins?: readonly Sql[];
}

export const pathsOf = (splits: readonly Split[]): string[] => splits.map(({ path }) => path);

/** A view's items: the columns of these names, as `value0`, `value1` and so on. */
export const numbered = (names: readonly string[]): Sql[] =>
  names.map((name, i) => sql`${spark.identifier(name)} AS value${i}`);

export const schemaOf = (columns: readonly Field[]): string =>
  columns.map(({ name, type }) => sql`${spark.identifier(name)} ${spark.engineType(type)}`.text).join(', ');

/** Turns a value as it was read into one of `type`, whose primitives `convert` makes where they differ. */
export function converted(value: Operand, type: HiveType, convert: (leaf: Operand, type: HiveType) => Sql): Sql {
  if (spark.engineType(value.type).text === spark.engineType(type).text && !needsFitting(type)) return value;
  return spark.bind(value, (shared) => {
    if (!isPrimitive(type)) return spark.mapParts(shared, type, (part, to) => converted(part, to, convert));
    return isText(type) ? spark.fitted(shared, type) : convert(shared, type);
  });
}

const needsFitting = (type: HiveType) => containsType(type, (each) => 'length' in each);

export function checkStorable(type: HiveType, format: string): void {
  const isOdd = (each: HiveType) => isInterval(each) || each.kind === 'timestamptz' || each.kind === 'uniontype';
  if (containsType(type, isOdd)) spark.refuse(`The type ${typeName(type)} in ${format} files`);
}
