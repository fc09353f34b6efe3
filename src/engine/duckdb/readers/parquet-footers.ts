// What the footers of a native table's Parquet files say. The answers are kept for as long as a file stays the same.
import type { DuckDBType } from '@duckdb/node-api';
import { executionError, messageOf } from '../../../core/errors.js';
import { at } from '../../../core/lists.js';
import { LruCache } from '../../../core/runtime/lru-cache.js';
import { Pacer } from '../../../core/runtime/pacer.js';
import { readFooterFacts, type FooterFacts } from '../../../formats/parquet/footer-facts.js';
import { clockOf, type ParquetClock } from '../../../formats/writer-zones.js';
import { pathOf } from '../../../fs/location.js';
import { supports } from '../../../fs/schemes.js';
import { sql, type Sql } from '../../../functions/sql.js';
import type { Split } from '../../../spi/scan.js';
import type { Connection } from '../connection.js';
import { withSchemaEdits } from './parquet-copies.js';
import { fileList } from './reader.js';

export interface ParquetFile extends Pick<FooterFacts, 'schema' | 'millis' | 'hasInt96' | 'edits'> {
  /** Its position among the splits. */
  readonly index: number;
  readonly split: Split;
  readonly clock: ParquetClock;
}

export interface StoredColumns {
  /** In lower case. */
  readonly names: readonly string[];
  readonly types: readonly DuckDBType[];
}

const MAX_REMEMBERED_FILES = 10_000;
const MAX_REMEMBERED_SCHEMAS = 1000;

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

const knownFacts = new FileMemory<FooterFacts>();
const knownColumns = new LruCache<StoredColumns>(MAX_REMEMBERED_SCHEMAS);
const needsNoEdit = new FileMemory<true>();

/** Each option takes time to parse and bind, so it stands only where it matters. */
export function parquetSource(splits: readonly Split[], { hasInt96 }: ParquetFile): Sql {
  const paths = splits.map(({ path }) => path);
  const keyed = paths.some((path) => path.includes('=')) ? [sql`hive_partitioning = false`] : [];
  return sql`read_parquet(${[fileList(paths), ...keyed, ...(hasInt96 ? [sql`int96_as = 'struct'`] : [])]})`;
}

function inspectAsStored(splits: readonly Split[], connection: Connection): Promise<ParquetFile[]> {
  const pacer = new Pacer(connection);
  const inspectOne = async ([index, split]: [number, Split]) => {
    try {
      const facts = knownFacts.get(split) ?? knownFacts.set(split, await readFooterFacts(split.path, pacer));
      const { schema, millis, hasInt96, edits, createdBy, metadata } = facts;
      const clock = clockOf(metadata, createdBy, connection.settings);
      return { index, split, schema, millis, hasInt96, edits: needsNoEdit.get(split) ? [] : edits, clock };
    } catch (error) {
      connection.throwIfAborted();
      const reason = messageOf(error).replaceAll(split.path, () => split.location);
      throw executionError(`Cannot read ${split.location}. ${reason}`, error);
    }
  };
  return pacer.mapConcurrently([...splits.entries()], inspectOne);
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

/** The engine's names and types. Asking costs as much as a small query, so it is done once for each schema. */
export async function storedColumnsOf(file: ParquetFile, connection: Connection): Promise<StoredColumns> {
  const { split, schema } = file;
  const known = knownColumns.get(schema);
  if (known) return known;
  const probe = await connection.run(sql`SELECT * FROM ${parquetSource([split], file)} LIMIT 0`);
  const columns = { names: probe.columnNames().map((name) => name.toLowerCase()), types: probe.columnTypes() };
  return knownColumns.set(schema, columns);
}
