import type { HiveType } from '../../../core/data/types.js';
import type { Value } from '../../../core/data/values.js';
import { literalOperand } from '../../../functions/duckdb/types.js';
import { type Sql } from '../../../functions/sql.js';
import type { Container, IdentifiedField } from '../../../spi/versioned-files.js';
import { readAvroById } from './avro.js';
import { readOrcById } from './orc.js';
import { readParquetById, type PositionedRows } from './parquet-by-id.js';
import { ofFile, type FileScan } from './reader.js';

/** The values of `fields`, whichever columns the scan names. */
export function readById(
  container: Container,
  fields: readonly IdentifiedField[],
  scan: FileScan,
  withPositions = false,
): Promise<PositionedRows> {
  if (container === 'parquet') return readParquetById(fields, scan);
  return (container === 'orc' ? readOrcById : readAvroById)(fields, scan, withPositions);
}

/** The one of `values` that belongs to a row's file. */
export const valueOfFile = (values: readonly Value[], type: HiveType, fileIndex: Sql): Sql =>
  ofFile(
    values.map((value) => literalOperand(value, type)),
    fileIndex,
  );
