// DuckDB's time to read Parquet doubles with each list inside another, and it cannot be interrupted meanwhile. So in the
// engine's scratch files such a column is carried as JSON, whose primitives are all strings, and a table's has a limit.
import { unsupported } from '../../core/errors.js';
import { depthOf } from '../../core/data/type-depth.js';
import { mapPrimitives, STRING, type Field, type HiveType } from '../../core/data/types.js';
import { nativeCast } from '../../functions/duckdb/types.js';
import { sql, typed, type Operand, type Sql } from '../../functions/sql.js';

const MAX_LISTS_IN_SCRATCH = 12;
const MAX_LISTS_IN_TABLE = 20;

const listDepthOf = (type: HiveType) => depthOf(type, ({ kind }) => Number(kind === 'array' || kind === 'map'));

export function checkParquetColumns(columns: readonly Field[]): void {
  const deep = columns.find(({ type }) => listDepthOf(type) > MAX_LISTS_IN_TABLE);
  if (!deep) return;
  const what = `Parquet with over ${MAX_LISTS_IN_TABLE} arrays or maps inside each other, as in the column ${deep.name},`;
  throw unsupported(what, 'Use ORC or AVRO.');
}

export const isCarried = (type: HiveType): boolean => listDepthOf(type) > MAX_LISTS_IN_SCRATCH;

const asTexts = (type: HiveType) => mapPrimitives(type, () => STRING);

export const fromScratch = (stored: Sql, type: HiveType): Operand =>
  typed(isCarried(type) ? nativeCast(nativeCast(sql`CAST(${stored} AS JSON)`, asTexts(type)), type) : stored, type);
