// What the engine is told in order to write base files.
import { randomUUID } from 'node:crypto';
import { executionError } from '../../../core/errors.js';
import { firstDuplicate } from '../../../core/lists.js';
import { sameType, type Field } from '../../../core/data/types.js';
import type { Expr } from '../../../spi/expr.js';
import type { WriteTarget } from '../../../spi/write.js';
import { columnsOf, Meta, META_FIELDS } from '../format/schema.js';
import type { HudiTable } from '../table.js';
import type { Transaction } from './transaction.js';

/** What a row keeps when it is copied to another file. */
export const keptFields = (table: HudiTable): Field[] => [
  Meta.commitTime,
  Meta.sequence,
  Meta.recordKey,
  ...table.columns,
];

/** A file id is this and a number. It never starts with a digit, as those of a bucket index do. */
export const newIdPrefix = (): string => `${randomUUID().replace(/^\d/, 'f')}-`;

/** `valueOf` is asked for the meta columns and the table's. */
export function baseFileTarget(
  { table, scratch }: Transaction,
  valueOf: (field: Field) => Expr,
): Omit<WriteTarget, 'partitionBy'> {
  const columns = columnsOf(table.schema);
  const converted = columns.filter(({ type, stored }) => !sameType(type, stored.type));
  return {
    directory: scratch.newDirectory(),
    output: {
      format: 'parquet',
      compression: table.options.choice('codec'),
      fieldIds: [],
      // When Hudi's Java writer copies a row, it gives another number for a decimal in any other form.
      hasFixedDecimals: true,
      storedTypes: new Map(converted.map(({ stored }) => [stored.name, stored.type])),
    },
    columns: [
      ...META_FIELDS.map((field) => ({ name: field.name, expr: valueOf(field) })),
      ...columns.map((column) => ({ name: column.stored.name, expr: valueOf(column) })),
    ],
  };
}

/** The engine starts second files when it has too many open, and a slice must be one. */
export function checkDistinct(names: readonly string[]): void {
  if (firstDuplicate(names) !== undefined)
    throw executionError(`The statement writes too many files at once (${names.length}). Split it by partition.`);
}
