import { at, groupBy } from '../../../core/lists.js';
import { engineType } from '../../../functions/duckdb/types.js';
import { EMPTY, join, keyword, sql, text, type Sql } from '../../../functions/sql.js';
import type { IdentifiedField } from '../../../spi/versioned-files.js';
import type { Connection } from '../connection.js';
import { engineText } from './listed-rows.js';
import { fileList, type FileRows, type FileScan } from './reader.js';

export interface PositionedRows extends FileRows {
  /** A row's number in its file, from 0. */
  readonly position: Sql;
}

/** How DuckDB is to find a field in a file: by its id, or by its name there. */
type Locator = (field: IdentifiedField, parent?: IdentifiedField) => Sql;

const byId: Locator = ({ id }) => sql`${id}`;

const byName =
  (inFile: ReadonlySet<string>): Locator =>
  ({ id, name, names = [] }, parent) => {
    if (parent && parent.type.kind !== 'struct') return text(name);
    return text(names.find((each) => inFile.has(each.toLowerCase())) ?? `no field ${id}`);
  };

function schemaEntry(field: IdentifiedField, name: string, locate: Locator, parent?: IdentifiedField): Sql {
  const { type, initialDefault = null } = field;
  const fallback = initialDefault === null ? sql`NULL` : text(engineText(initialDefault, type));
  const children = field.children.map((child) => schemaEntry(child, child.name, locate, field));
  const nested = children.length > 0 ? sql`, children: MAP {${children}}` : EMPTY;
  const definition = sql`name: ${text(name)}, type: ${text(engineType(type).text)}, default_value: ${fallback}`;
  return sql`${locate(field, parent)}: {${definition}${nested}}`;
}

const ABSENT: IdentifiedField = { id: 2147483448, name: 'absent', type: { kind: 'int' }, children: [] };

function readWith(locate: Locator, fields: readonly IdentifiedField[], paths: readonly string[]): PositionedRows {
  // Named by their order, since a user's column could hide DuckDB's virtual ones.
  const schema = (fields.length > 0 ? fields : [ABSENT]).map((field, i) => schemaEntry(field, `field${i}`, locate));
  return {
    from: sql`read_parquet(${fileList(paths)}, hive_partitioning = false, schema = MAP {${schema}})`,
    values: fields.map((_, i) => keyword(`field${i}`)),
    fileIndex: sql`file_index`,
    position: sql`file_row_number`,
  };
}

/** The names in each file that has no ids, as a JSON array, by its path. */
async function namesWithoutIds(paths: readonly string[], connection: Connection): Promise<Map<string, string>> {
  const rows = await connection.rows(
    sql`SELECT file_name, CAST(to_json(list_sort(list(DISTINCT lower(name)))) AS VARCHAR)
        FROM parquet_schema(${fileList(paths)}) GROUP BY file_name HAVING count(field_id) = 0`,
  );
  return new Map(rows as [string, string][]);
}

/** Matches fields by id at every depth, or by their mapped names in a file without ids. */
export async function readParquetById(
  fields: readonly IdentifiedField[],
  { splits, connection }: FileScan,
): Promise<PositionedRows> {
  const paths = splits.map(({ path }) => path);
  const unidentified = fields.some(({ names }) => names) ? await namesWithoutIds(paths, connection) : undefined;
  if (!unidentified?.size) return readWith(byId, fields, paths);
  const groups = groupBy(paths.keys(), (index) => unidentified.get(at(paths, index)));
  const selects = [...groups].map(([names, indexes]) => {
    const locate = names === undefined ? byId : byName(new Set(JSON.parse(names) as string[]));
    const rows = readWith(
      locate,
      fields,
      indexes.map((index) => at(paths, index)),
    );
    const file = sql`[${indexes.map((index) => sql`${index}`)}][CAST(${rows.fileIndex} AS BIGINT) + 1]`;
    return sql`SELECT ${[...rows.values, sql`${file} AS split`, sql`${rows.position} AS place`]} FROM ${rows.from}`;
  });
  return {
    from: sql`(${join(selects, ' UNION ALL ')})`,
    values: fields.map((_, i) => keyword(`field${i}`)),
    fileIndex: sql`split`,
    position: sql`place`,
  };
}
