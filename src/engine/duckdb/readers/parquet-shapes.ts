// The columns of an Iceberg or Hudi table's Parquet files. Such a table never changes a file, so each is asked once.
import { at } from '../../../core/lists.js';
import { LruCache } from '../../../core/runtime/lru-cache.js';
import { Pacer } from '../../../core/runtime/pacer.js';
import { readFooterFacts } from '../../../formats/parquet/footer-facts.js';
import { sql } from '../../../functions/sql.js';
import type { Split } from '../../../spi/scan.js';
import type { Connection } from '../connection.js';
import { fileList } from './reader.js';

export interface ShapeColumn {
  /** In lower case. */
  readonly name: string;
  readonly id: number | null;
  /** As DuckDB spells it; null unless the column is primitive. */
  readonly type: string | null;
  readonly children: readonly ShapeColumn[];
}

/** Files with the same columns share one. */
export interface Shape {
  readonly hasIds: boolean;
  /** Whether it may have a two-level list of structs with one field. */
  readonly hasBareStructs: boolean;
  readonly columns: readonly ShapeColumn[];
}

/** A node of the schema's tree, which is listed depth first from its root. */
type Node = [name: string, id: number | null, children: number, type: string | null, isBareStruct: boolean];

const MAX_REMEMBERED_FILES = 200_000;
const MAX_REMEMBERED_SHAPES = 1000;
const [byFile, bySchema] = [new LruCache<Shape>(MAX_REMEMBERED_FILES), new LruCache<Shape>(MAX_REMEMBERED_SHAPES)];
const byFooter = new LruCache<Shape>(MAX_REMEMBERED_SHAPES);
const keyOf = ({ location, bytes }: Split) => `${bytes} ${location}`;

function shapeOf(schema: string): Shape {
  const nodes = JSON.parse(schema) as Node[];
  let next = 0;
  const read = (): ShapeColumn => {
    const [name, id, count, type] = at(nodes, next++);
    return { name, id, type: count === 0 ? type : null, children: Array.from({ length: count }, read) };
  };
  const hasIds = nodes.slice(1).some(([, id]) => id !== null);
  return { hasIds, hasBareStructs: nodes.some(([, , , , isBare]) => isBare), columns: read().children };
}

/** A test of a row of `parquet_schema`: whether it may be the one-field struct of a two-level list. */
const IS_BARE_STRUCT = sql`coalesce(repetition_type = 'REPEATED' AND num_children = 1 AND converted_type IS NULL
  AND (name = 'array' OR ends_with(name, '_tuple')), false)`;

/** By path. */
async function askEngine(splits: readonly Split[], connection: Connection): Promise<Map<string, Shape>> {
  const shapes = new Map<string, Shape>();
  if (splits.length === 0) return shapes;
  const node = sql`json_array(lower(name), field_id, coalesce(num_children, 0),
    CASE WHEN repetition_type IS DISTINCT FROM 'REPEATED' THEN duckdb_type END, ${IS_BARE_STRUCT})`;
  const rows = await connection.rows(sql`
    SELECT nodes, list(file_name)
    FROM (SELECT file_name, '[' || string_agg(${node}, ',' ORDER BY column_id) || ']' AS nodes
          FROM parquet_schema(${fileList([...new Set(splits.map(({ path }) => path))])}) GROUP BY file_name)
    GROUP BY nodes`);
  for (const [schema, paths] of rows as [string, string[]][]) {
    const shape = bySchema.obtain(schema, () => shapeOf(schema));
    for (const path of paths) shapes.set(path, shape);
  }
  return shapes;
}

/** By path. Asking the engine costs more than a small query, so it is asked about one file of each new schema. */
async function readShapes(splits: readonly Split[], connection: Connection): Promise<Map<string, Shape | undefined>> {
  const pacer = new Pacer(connection);
  const withSchema = async (split: Split) => {
    // The engine says what is wrong with a file that cannot be read.
    const { schema } = (await readFooterFacts(split.path, pacer).catch(() => undefined)) ?? {};
    connection.throwIfAborted();
    return { split, schema, known: schema === undefined ? undefined : byFooter.get(schema) };
  };
  const files = await pacer.mapConcurrently(splits, withSchema);
  const samples = new Map(files.flatMap(({ split, schema, known }) => (known ? [] : [[schema ?? split.path, split]])));
  const asked = await askEngine([...samples.values()], connection);
  return new Map(
    files.map(({ split, schema, known }) => {
      const shape = known ?? asked.get((samples.get(schema ?? split.path) ?? split).path);
      if (shape && !known && schema !== undefined) byFooter.set(schema, shape);
      return [split.path, shape];
    }),
  );
}

/** In the order of the splits. */
export async function shapesOf(splits: readonly Split[], connection: Connection): Promise<Shape[]> {
  // A file with a version is a native table's that is being converted, whose name an earlier one may have had.
  const remembered = splits.map((split) => (split.version === undefined ? byFile.get(keyOf(split)) : undefined));
  const read = await readShapes(
    splits.filter((_, i) => !remembered[i]),
    connection,
  );
  return splits.map((split, i) => {
    const shape = remembered[i] ?? read.get(split.path);
    if (!shape) throw new Error(`The engine gave no schema for ${split.location}`);
    return remembered[i] ?? byFile.set(keyOf(split), shape);
  });
}
