// What the footers of a native table's Parquet files say. Asking the engine costs as much as a small query, so the
// answers are kept for as long as a file stays the same.
import type { DuckDBType } from '@duckdb/node-api';
import { executionError, messageOf } from '../../../core/errors.js';
import { at } from '../../../core/lists.js';
import { LruCache } from '../../../core/runtime/lru-cache.js';
import type { SchemaEdit } from '../../../formats/parquet/schema-edits.js';
import { clockOf, type ParquetClock } from '../../../formats/writer-zones.js';
import { pathOf } from '../../../fs/location.js';
import { supports } from '../../../fs/schemes.js';
import { sql, type Sql } from '../../../functions/sql.js';
import type { Split } from '../../../spi/scan.js';
import type { Connection } from '../connection.js';
import { IS_BARE_STRUCT, withSchemaEdits } from './parquet-copies.js';
import { fileList } from './reader.js';

export interface ParquetFile {
  /** Its position among the splits. */
  readonly index: number;
  readonly split: Split;
  /** Equal for files with the same columns. */
  readonly schema: string;
  /** The timestamp columns that count milliseconds, which DuckDB's types don't show. */
  readonly millis: readonly string[];
  /** Those that the engine may need to read it right. */
  readonly edits: readonly SchemaEdit[];
  readonly clock: ParquetClock;
}

export interface StoredColumns {
  /** In lower case. */
  readonly names: readonly string[];
  readonly types: readonly DuckDBType[];
}

type Facts = [
  path: string,
  schema: string,
  millis: string[] | null,
  edits: SchemaEdit[] | null,
  createdBy: string | null,
  [string, string][] | null,
];

const MAX_REMEMBERED_FILES = 10_000;

class FileMemory<T> {
  private readonly known = new LruCache<T>(MAX_REMEMBERED_FILES);

  get({ location, version }: Split): T | undefined {
    return this.known.get(`${version} ${location}`);
  }

  set({ location, version }: Split, value: T): T {
    if (version !== undefined) this.known.set(`${version} ${location}`, value);
    return value;
  }
}

const [knownFacts, knownColumns] = [new FileMemory<Facts | undefined>(), new FileMemory<StoredColumns>()];
const needsNoEdit = new FileMemory<true>();

export const parquetSource = (files: Sql): Sql =>
  sql`read_parquet(${files}, hive_partitioning = false, int96_as = 'struct')`;

/** For a row of `parquet_schema`. A bare struct needs none unless its field is a struct too; see `elementOf`. */
const NEEDED_EDIT = sql`CASE WHEN converted_type IN ('UINT_8', 'UINT_16') THEN 'wideUnsigned'
  WHEN ${IS_BARE_STRUCT} AND lead(num_children > 0 AND converted_type IS NULL) OVER (PARTITION BY file_name ORDER BY column_id)
  THEN 'threeLevelLists' END`;

/** By path. */
async function readFacts(splits: readonly Split[], connection: Connection): Promise<Map<string, Facts>> {
  if (splits.length === 0) return new Map();
  const files = fileList([...new Set(splits.map(({ path }) => path))]);
  const rows = await connection.rows(sql`
    SELECT file_name, shape, millis, edits, created_by, metadata
    FROM (SELECT file_name, md5(CAST(list((name, type, repetition_type, num_children, converted_type, logical_type, scale, precision)
            ORDER BY column_id) AS VARCHAR)) AS shape,
            list(lower(name)) FILTER (converted_type = 'TIMESTAMP_MILLIS' OR contains(logical_type, 'MILLIS=Milli')) AS millis,
            list(DISTINCT edit ORDER BY edit) FILTER (edit IS NOT NULL) AS edits
          FROM (SELECT *, ${NEEDED_EDIT} AS edit FROM parquet_schema(${files})) GROUP BY ALL)
    JOIN (SELECT file_name, created_by FROM parquet_file_metadata(${files})) USING (file_name)
    LEFT JOIN (SELECT file_name, list([decode(key, 'replace'), left(decode(value, 'replace'), 100)]) AS metadata
               FROM parquet_kv_metadata(${files}) GROUP BY ALL) USING (file_name)`);
  return new Map((rows as Facts[]).map((row) => [row[0], row]));
}

async function inspectAsStored(splits: readonly Split[], connection: Connection): Promise<ParquetFile[]> {
  const remembered = splits.map((split) => knownFacts.get(split));
  const read = await readFacts(
    splits.filter((_, i) => !remembered[i]),
    connection,
  );
  return splits.map((split, index) => {
    const facts = remembered[index] ?? knownFacts.set(split, read.get(split.path));
    const [, schema = split.path, millis, edits, createdBy, metadata] = facts ?? [];
    try {
      const clock = clockOf(new Map(metadata), createdBy ?? '', connection.settings);
      return { index, split, schema, millis: millis ?? [], edits: needsNoEdit.get(split) ? [] : (edits ?? []), clock };
    } catch (error) {
      throw executionError(`Cannot read ${split.location}. ${messageOf(error)}`, error);
    }
  });
}

/** A file that the engine would misread is replaced by a corrected copy. */
export async function inspect(splits: readonly Split[], connection: Connection): Promise<ParquetFile[]> {
  const files = await inspectAsStored(splits, connection);
  const readable = await withSchemaEdits(splits, (i) => at(files, i).edits, connection);
  if (readable === splits) return files;
  // The footer of a file from S3 has only the row groups that were fetched.
  for (const [i, split] of splits.entries())
    if (readable[i] === split && supports(pathOf(split.location), 'direct-access')) needsNoEdit.set(split, true);
  return inspectAsStored(readable, connection);
}

export async function storedColumnsOf(split: Split, connection: Connection): Promise<StoredColumns> {
  const known = knownColumns.get(split);
  if (known) return known;
  const probe = await connection.run(sql`SELECT * FROM ${parquetSource(fileList([split.path]))} LIMIT 0`);
  const columns = { names: probe.columnNames().map((name) => name.toLowerCase()), types: probe.columnTypes() };
  return knownColumns.set(split, columns);
}
