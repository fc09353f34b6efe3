// Parquet files of a native table. Columns are matched by name, in any letter case, and files may differ in them.
import { at, groupBy } from '../../../core/lists.js';
import { nullOf } from '../../../functions/duckdb/types.js';
import { join, sql, typed, type Sql } from '../../../functions/sql.js';
import type { HiveLayout } from '../../../spi/scan.js';
import type { Connection } from '../connection.js';
import { lowerEvolution } from '../evolution.js';
import { applied, readingOf } from './parquet-types.js';
import { fileList, type FileRows, type FileScan } from './reader.js';

interface ParquetFile {
  readonly index: number;
  readonly path: string;
  readonly schema: string;
  /** The zone that its INT96 timestamps were shifted from. */
  readonly zone: string;
}

async function inspect(paths: readonly string[], connection: Connection): Promise<ParquetFile[]> {
  const files = fileList([...new Set(paths)]);
  const rows = await connection.rows(sql`
    SELECT file_name, shape, zone, created_by
    FROM (SELECT file_name, md5(CAST(list((name, type, repetition_type, num_children, converted_type, logical_type, scale, precision)
            ORDER BY column_id) AS VARCHAR)) AS shape FROM parquet_schema(${files}) GROUP BY ALL)
    JOIN (SELECT file_name, created_by FROM parquet_file_metadata(${files})) USING (file_name)
    LEFT JOIN (SELECT file_name, decode(value, 'replace') AS zone FROM parquet_kv_metadata(${files})
               WHERE key = 'writer.time.zone') USING (file_name)`);
  const facts = new Map(
    (rows as [string, string, string | null, string | null][]).map(([path, ...rest]) => [path, rest]),
  );
  return paths.map((path, index) => {
    const [schema = path, zone, writer] = facts.get(path) ?? [];
    // Hive before 3.1 and Spark shifted from their own zone and did not record it; other writers don't shift.
    return {
      index,
      path,
      schema,
      zone: zone ?? (writer?.startsWith('parquet-mr') ? connection.settings.timeZone : 'UTC'),
    };
  });
}

async function readAlike(
  files: readonly ParquetFile[],
  { storage, columns: declared }: HiveLayout,
  scan: FileScan,
): Promise<Sql> {
  const { connection } = scan;
  const source = (some: readonly ParquetFile[]) =>
    sql`read_parquet(${fileList(some.map(({ path }) => path))}, hive_partitioning = false, int96_as = 'struct')`;
  const probe = await connection.stream(sql`SELECT * FROM ${source(files.slice(0, 1))} LIMIT 0`);
  const [names, storedTypes] = [probe.columnNames().map((name) => name.toLowerCase()), probe.columnTypes()];
  const byPosition = storage.properties.get('parquet.column.index.access') === 'true';
  const values = scan.columns.map(({ name, type }, i) => {
    const position = byPosition ? declared.findIndex((column) => column.name === name) : names.indexOf(name);
    const stored = storedTypes[position];
    if (!stored) return sql`${nullOf(type)} AS value${i}`;
    const reading = readingOf(stored, at(files, 0).zone);
    const value = typed(applied(reading, sql`stored${position}`), reading.type);
    return sql`${lowerEvolution(value, type, connection.settings, !byPosition)} AS value${i}`;
  });
  const indexes = sql`[${files.map(({ index }) => sql`${index}`)}][CAST(file_index AS BIGINT) + 1] AS split_index`;
  return sql`SELECT ${[...values, indexes]} FROM ${source(files)} AS stored(${names.map((_, i) => sql`stored${i}`)})`;
}

export async function readParquet(layout: HiveLayout, scan: FileScan): Promise<FileRows> {
  const files = await inspect(
    scan.splits.map(({ path }) => path),
    scan.connection,
  );
  const parts: Sql[] = [];
  for (const alike of groupBy(files, ({ schema, zone }) => `${schema} ${zone}`).values())
    parts.push(await readAlike(alike, layout, scan));
  return {
    from: sql`(${join(parts, ' UNION ALL ')})`,
    values: scan.columns.map((_, i) => sql`value${i}`),
    fileIndex: sql`split_index`,
  };
}
