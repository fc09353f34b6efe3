import { at } from '../../../core/lists.js';
import { engineType } from '../../../functions/duckdb/types.js';
import { identifier, sql, text } from '../../../functions/sql.js';
import type { IdentifiedField } from '../../../spi/versioned-files.js';
import { fileList, type FileRows, type FileScan } from './reader.js';

/** Matches columns by field id; one that a file lacks is NULL. */
export function readParquetById(fields: readonly IdentifiedField[], { splits, columns }: FileScan): FileRows {
  const wanted = columns.flatMap(({ name }) => fields.find((field) => field.name === name) ?? []);
  // Named after the ids, since a user's column could hide DuckDB's virtual ones.
  const alias = ({ id }: IdentifiedField) => `field${id}`;
  const schema = (wanted.length > 0 ? wanted : [at(fields, 0)]).map(
    (field) =>
      sql`${field.id}: {name: ${text(alias(field))}, type: ${text(engineType(field.type).text)}, default_value: NULL}`,
  );
  return {
    from: sql`read_parquet(${fileList(splits.map(({ path }) => path))}, hive_partitioning = false, schema = MAP {${schema}})`,
    values: wanted.map((field) => identifier(alias(field))),
    fileIndex: sql`file_index`,
  };
}
