import { executionError } from '../../../core/errors.js';
import { at, groupBy, mapConcurrently, sumOf } from '../../../core/lists.js';
import type { Settings } from '../../../core/settings/settings.js';
import { containsType } from '../../../core/data/types.js';
import { engineType } from '../../../functions/duckdb/types.js';
import { EMPTY, join, keyword, sql, text, typed, type Sql } from '../../../functions/sql.js';
import type { Split } from '../../../spi/scan.js';
import type { IdentifiedField } from '../../../spi/versioned-files.js';
import type { Connection } from '../connection.js';
import { asNamedAmong, type StoredNode } from '../../versioned-reads.js';
import { checkParquetColumns } from '../deep-lists.js';
import { lowerEvolution } from '../evolution.js';
import { engineText } from './listed-rows.js';
import { withSchemaEdits } from './parquet-copies.js';
import { shapesOf, type Shape } from './parquet-shapes.js';
import { asBinaryField, isReadAsBytes, withBinaryStrings } from './parquet-strings.js';
import { columnAt, fileList, ofFile, renamingOf, VIRTUAL_COLUMNS, type FileRows, type FileScan } from './reader.js';

export interface PositionedRows extends FileRows {
  /** A row's number in its file, from 0. */
  readonly position: Sql;
}

function schemaEntry(key: Sql, name: string, { type, initialDefault = null }: IdentifiedField, more = EMPTY): Sql {
  const fallback = initialDefault === null ? sql`NULL` : text(engineText(initialDefault, type));
  return sql`${key}: {name: ${text(name)}, type: ${text(engineType(type).text)}, default_value: ${fallback}${more}}`;
}

function entryById(field: IdentifiedField, name = field.name): Sql {
  const children = field.children.map((child) => entryById(child));
  return schemaEntry(sql`${field.id}`, name, field, children.length > 0 ? sql`, children: MAP {${children}}` : EMPTY);
}

const ABSENT: IdentifiedField = { id: 2147483448, name: 'absent', type: { kind: 'int' }, children: [] };

// Columns are named by their order, since a user's could hide DuckDB's virtual ones.
const columnName = (index: number) => `field${index}`;

function readWith(schema: readonly Sql[], paths: readonly string[]): PositionedRows {
  const entries = schema.length > 0 ? schema : [entryById(ABSENT)];
  return {
    from: sql`read_parquet(${fileList(paths)}, hive_partitioning = false, schema = MAP {${entries}})`,
    values: schema.map((_, i) => keyword(columnName(i))),
    fileIndex: sql`file_index`,
    position: sql`file_row_number`,
  };
}

const readIdentified = (fields: readonly IdentifiedField[], paths: readonly string[]) =>
  readWith(
    fields.map((field, i) => entryById(field, columnName(i))),
    paths,
  );

/** Only the types name nested fields here: `children` keyed by name makes DuckDB fail fatally on a list. */
function readNamed(
  fields: readonly IdentifiedField[],
  paths: readonly string[],
  inFile: readonly StoredNode[],
  settings: Settings,
): PositionedRows {
  const stored = fields.map((field) => asNamedAmong(inFile, field));
  const rows = readWith(
    stored.map((field, i) => schemaEntry(text(field.name), columnName(i), field)),
    paths,
  );
  const values = rows.values.map((value, i) =>
    lowerEvolution(typed(value, at(stored, i).type), at(fields, i).type, settings),
  );
  return { ...rows, values };
}

/** Each is a scan of its own. */
const MAX_PLAIN_SHAPES = 8;

/** Where each of the fields is in files of this shape, if those have them all, in the very types that are wanted. */
function positionsIn({ columns }: Shape, fields: readonly IdentifiedField[]): number[] | undefined {
  const names = new Set([...VIRTUAL_COLUMNS, ...columns.map(({ name }) => name)]);
  if (names.size < VIRTUAL_COLUMNS.length + columns.length) return undefined;
  const positions = fields.map((field) => {
    const position = columns.findIndex(({ id, name }) =>
      field.ignoresIds ? name === field.name.toLowerCase() : id === field.id,
    );
    return columns[position]?.type === engineType(field.type).text.replace(', ', ',') ? position : -1;
  });
  return positions.includes(-1) ? undefined : positions;
}

/** DuckDB takes a file that it reads by a schema for one row, and so orders joins blindly. This way it has statistics. */
function readPlain({ columns }: Shape, positions: readonly number[], splits: readonly Split[]): PositionedRows {
  const files = fileList(splits.map(({ path }) => path));
  // It would guess from the first file.
  const isCounted = splits.length > 1 && splits.every(({ rows }) => rows);
  const count = isCounted ? sql`, explicit_cardinality = ${sumOf(splits, ({ rows = 0 }) => rows)}` : EMPTY;
  return {
    from: sql`read_parquet(${files}, hive_partitioning = false${count})${renamingOf(columns.map(({ name }) => name))}`,
    values: positions.map(columnAt),
    fileIndex: sql`file_index`,
    position: sql`file_row_number`,
  };
}

/** `shape` is given if all the files have it. */
function readAlike(
  fields: readonly IdentifiedField[],
  splits: readonly Split[],
  shape: Shape | undefined,
  settings: Settings,
): PositionedRows {
  const paths = splits.map(({ path }) => path);
  const positions = shape && positionsIn(shape, fields);
  if (positions) return readPlain(shape, positions, splits);
  if (fields.some(({ ignoresIds }) => ignoresIds)) {
    const entries = fields.map((field, i) => schemaEntry(text(field.name), columnName(i), field));
    return readWith(entries, paths);
  }
  if (!shape || shape.hasIds) return readIdentified(fields, paths);
  if (!fields.some(({ names }) => names)) {
    throw executionError(
      `${at(splits, 0).location} has no field ids, and the table no property 'schema.name-mapping.default' to find its columns by`,
    );
  }
  return readNamed(fields, paths, shape.columns, settings);
}

/** Either all of the splits are read as bytes, or none is. */
async function readGroup(
  fields: readonly IdentifiedField[],
  splits: readonly Split[],
  shape: Shape | undefined,
  connection: Connection,
): Promise<PositionedRows> {
  const { settings } = connection;
  if (!isReadAsBytes(at(splits, 0), connection)) return readAlike(fields, splits, shape, settings);
  const stored = fields.map(asBinaryField);
  const rows = readAlike(stored, await withBinaryStrings(splits, connection), shape, settings);
  const values = rows.values.map((value, i) =>
    lowerEvolution(typed(value, at(stored, i).type), at(fields, i).type, settings),
  );
  return { ...rows, values };
}

/** Matches fields by id at every depth, or by their mapped names in a file without ids. */
export async function readParquetById(
  fields: readonly IdentifiedField[],
  { splits: stored, connection }: FileScan,
): Promise<PositionedRows> {
  checkParquetColumns(fields);
  if (fields.length === 0) return readAlike(fields, stored, undefined, connection.settings);
  const shapes = await shapesOf(stored, connection);
  const wantsLists = fields.some(({ type }) => containsType(type, ({ kind }) => kind === 'array'));
  const splits = await withSchemaEdits(
    stored,
    (i) => (wantsLists && at(shapes, i).hasBareStructs ? ['threeLevelLists'] : []),
    connection,
  );
  const distinct = [...new Set(shapes)];
  const needsOwnScan = (shape: Shape) =>
    (distinct.length <= MAX_PLAIN_SHAPES && positionsIn(shape, fields)) ||
    (!shape.hasIds && !fields.some(({ ignoresIds }) => ignoresIds));
  const apart = new Set(distinct.filter(needsOwnScan));
  const byShape = groupBy(shapes.keys(), (index) => (apart.has(at(shapes, index)) ? shapes[index] : undefined));
  const groups = [...byShape].flatMap(([shape, all]) =>
    [...groupBy(all, (index) => isReadAsBytes(at(splits, index), connection)).values()].map((indexes) => ({
      shape,
      indexes,
    })),
  );
  if (groups.length === 1) return readGroup(fields, splits, at(groups, 0).shape, connection);
  const selects = await mapConcurrently(groups, async ({ shape, indexes }) => {
    const members = indexes.map((index) => at(splits, index));
    const rows = await readGroup(fields, members, shape, connection);
    const items = rows.values.map((value, i) => sql`${value} AS value${i}`);
    const file = ofFile(
      indexes.map((index) => sql`${index}`),
      rows.fileIndex,
    );
    return sql`SELECT ${[...items, sql`${file} AS split`, sql`${rows.position} AS place`]} FROM ${rows.from}`;
  });
  return {
    from: sql`(${join(selects, ' UNION ALL ')})`,
    values: fields.map((_, i) => sql`value${i}`),
    fileIndex: sql`split`,
    position: sql`place`,
  };
}
