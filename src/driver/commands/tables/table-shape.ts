// The columns of a new table, from whichever part of CREATE TABLE gives them.
import type { OutputColumn } from '../../../compiler/analyzer/analysis.js';
import type { CreateTable } from '../../../compiler/syntax/table-statements.js';
import { ErrorCode, invalid, semanticError } from '../../../core/errors.js';
import { firstDuplicate } from '../../../core/lists.js';
import * as types from '../../../core/data/types.js';
import type { HiveType } from '../../../core/data/types.js';
import type { Column, Table } from '../../../spi/catalog.js';
import { requireColumn } from './constraints.js';

export type Shape = Pick<Table, 'columns' | 'partitionColumns'>;

const PARTITION_COLUMN_REPEATED = 10035;
const PARTITION_COLUMN_NOT_PRIMITIVE = 10126;
const VOID_COLUMN = 10305;
const VIRTUAL_COLUMNS = ['input__file__name', 'block__offset__inside__file', 'grouping__id'];

/** A query's or a file's type as a column would declare it. */
export function declaredType(type: HiveType): HiveType {
  if (types.isTimestamp(type)) return { ...type, precision: 'nanos' };
  if (type.kind !== 'struct') return types.withChildTypes(type, types.childTypes(type).map(declaredType));
  return types.structOf(
    type.fields.map((each) => types.spelledField(each.spelling ?? each.name, declaredType(each.type))),
  );
}

export function shapeOfQuery(statement: CreateTable, output: readonly OutputColumn[]): Shape {
  if (statement.columns.length > 0)
    throw invalid('CREATE TABLE AS SELECT command cannot specify the list of columns for the target table');
  if (statement.partitionColumns.length > 0)
    throw invalid('CREATE-TABLE-AS-SELECT does not support partition column types. Name columns of the query.');
  const columns = output.map(({ name: own, label: name = own, column }): Column => {
    if (!types.containsType(column.type, ({ kind }) => kind === 'void'))
      return { name, type: declaredType(column.type) };
    const problem = 'CREATE-TABLE-AS-SELECT creates a VOID type, please use CAST to specify the type, near field:';
    throw semanticError(VOID_COLUMN, `${problem} ${name}`);
  });
  checkColumnNames(columns);
  return {
    columns: columns.filter(({ name }) => !statement.partitionNames.includes(name)),
    partitionColumns: statement.partitionNames.map((name) => requireColumn(name, columns)),
  };
}

export function checkColumnNames(columns: readonly { readonly name: string }[]): void {
  const names = columns.map(({ name }) => name);
  const repeated = firstDuplicate(names);
  if (repeated !== undefined) throw semanticError(ErrorCode.duplicateColumn, `Duplicate column name: ${repeated}`);
  const reserved = names.find((name) => VIRTUAL_COLUMNS.includes(name));
  if (reserved !== undefined) throw invalid(`Invalid column name ${reserved}: it is a virtual column`);
}

export function checkShape({ columns, partitionColumns }: Shape): void {
  checkColumnNames(columns);
  checkColumnNames(partitionColumns);
  for (const { name, type } of partitionColumns) {
    if (columns.some((column) => column.name === name))
      throw semanticError(PARTITION_COLUMN_REPEATED, `Column repeated in partitioning columns: ${name}`);
    if (!types.isPrimitive(type)) {
      const problem = `Partition column must be of primitive type. Found ${name} of type: ${types.typeName(type)}`;
      throw semanticError(PARTITION_COLUMN_NOT_PRIMITIVE, problem);
    }
  }
}

export function checkLayoutColumns({ columns, buckets, skew }: Pick<Table, 'columns' | 'buckets' | 'skew'>): void {
  const sorted = buckets?.sortedBy.map(({ column }) => column);
  for (const name of [buckets?.columns, sorted, skew?.columns].flatMap((names) => names ?? []))
    requireColumn(name, columns);
}
