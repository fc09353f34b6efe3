// Parquet files of a native table. Columns are matched by name, in any letter case, and files may differ in them.
import { DuckDBTypeId as Id } from '@duckdb/node-api';
import { at, groupBy, mapConcurrently } from '../../../core/lists.js';
import type { Predicate } from '../../../core/filters/predicate.js';
import { containsType, TIMESTAMP_MICROS } from '../../../core/data/types.js';
import { toBigInt } from '../../../core/data/values.js';
import type { Block } from '../../../formats/blocks.js';
import { sharesNoField } from '../../../formats/parquet/matching.js';
import { timestampLiteral } from '../../../functions/duckdb/timestamps.js';
import { nullOf } from '../../../functions/duckdb/types.js';
import { lowerWalk } from '../../../functions/duckdb/walk.js';
import { join, sql, typed, type Sql } from '../../../functions/sql.js';
import { BLOCK_OFFSET, type BlockRange, type HiveLayout, type Split } from '../../../spi/scan.js';
import type { Connection } from '../connection.js';
import { checkParquetColumns } from '../deep-lists.js';
import { lowerEvolution } from '../evolution.js';
import { blockOffset, blocksOfSplit, wantsOffsets } from './block-offsets.js';
import { inspect, parquetSource, storedColumnsOf, type ParquetFile, type StoredColumns } from './parquet-footers.js';
import { isReadAsBytes, stringsRestored, withBinaryStrings } from './parquet-strings.js';
import { applied, readingOf } from './parquet-types.js';
import { columnAt, fileList, ofFile, renamingOf, type FileRows, type FileScan } from './reader.js';

/** Converting dates keeps a filter from reaching the row groups, so it is left out where the statistics allow. */
async function mayHaveJulianDates(files: Sql, connection: Connection): Promise<boolean> {
  const [[found] = []] = await connection.rows(sql`
    SELECT bool_or(coalesce(TRY_CAST(coalesce(stats_min_value, stats_min) AS DATE) < DATE '1582-10-15', stats_null_count IS DISTINCT FROM num_values))
    FROM parquet_metadata(${files}) WHERE type = 'INT32' AND string_split(path_in_schema, ', ')[-1] IN
      (SELECT name FROM parquet_schema(${files}) WHERE converted_type = 'DATE' OR starts_with(logical_type, 'Date'))`);
  return found === true;
}

/** The bounds that a predicate puts on a timestamp column, which DuckDB cannot see through its conversion. */
function timestampBounds(predicate: Predicate, name: string, stored: Sql): Sql[] {
  if (predicate.kind === 'and') return predicate.parts.flatMap((part) => timestampBounds(part, name, stored));
  if (predicate.kind !== 'compare' || predicate.column !== name || predicate.operator === '<>') return [];
  const bound = timestampLiteral(toBigInt(predicate.value), TIMESTAMP_MICROS);
  return [
    ...(predicate.operator.startsWith('<') ? [] : [sql`${stored} >= ${bound}`]),
    ...(predicate.operator.startsWith('>') ? [] : [sql`${stored} <= ${bound}`]),
  ];
}

/** DuckDB skips the row groups that a condition on the row's number rules out. */
function rowsWithin(ranges: readonly BlockRange[], blocks: readonly Block[]): Sql {
  const tests = blocks
    .filter((block) => ranges.some(({ start, end }) => block.start >= start && block.start < end))
    .map(({ firstRow, rows }) => sql`(file_row_number >= ${firstRow} AND file_row_number < ${firstRow + rows})`);
  return sql`(${join(tests, ' OR ')})`;
}

/** A table with the files' columns in their order, and with `file_index` and `file_row_number`. */
async function storedRows(
  files: readonly ParquetFile[],
  { names, types }: StoredColumns,
  connection: Connection,
): Promise<Sql> {
  const renaming = renamingOf(names);
  const read = (splits: readonly Split[]) => sql`${parquetSource(splits, at(files, 0))}${renaming}`;
  const splits = files.map(({ split }) => split);
  if (!isReadAsBytes(at(splits, 0), connection)) return read(splits);
  const items = types.map((type, i) => sql`${lowerWalk(columnAt(i), stringsRestored(type))} AS stored${i}`);
  return sql`(SELECT ${items}, file_index, file_row_number FROM ${read(await withBinaryStrings(splits, connection))})`;
}

/** A file with ranges comes alone. */
async function readAlike(
  files: readonly ParquetFile[],
  { storage, columns: declared }: HiveLayout,
  scan: FileScan,
): Promise<FileRows & { conditions: readonly Sql[] }> {
  const { connection } = scan;
  const { split: first, millis, clock: stated } = at(files, 0);
  const all = fileList(files.map(({ split }) => split.path));
  const inFiles = await storedColumnsOf(at(files, 0), connection);
  const { names, types: storedTypes } = inFiles;
  const wantsDates = scan.columns.some(({ type }) => containsType(type, ({ kind }) => kind === 'date'));
  const hasHybridDates = stated.hasHybridDates && (!wantsDates || (await mayHaveJulianDates(all, connection)));
  const setting = 'parquet.column.index.access';
  const byPosition = (storage.properties.get(setting) ?? connection.settings.lookup(setting))?.toLowerCase() === 'true';
  const { ranges } = first;
  const blocks =
    ranges || wantsOffsets(scan) ? await mapConcurrently(files, ({ split }) => blocksOfSplit(split, 'parquet')) : [];
  const conditions = ranges ? [rowsWithin(ranges, at(blocks, 0))] : [];
  const values = scan.columns.map(({ name, type }) => {
    if (name === BLOCK_OFFSET) return blockOffset(blocks, sql`file_index`, sql`file_row_number`);
    const position = byPosition ? declared.findIndex((column) => column.name === name) : names.indexOf(name);
    const [storedType, stored] = [storedTypes[position], columnAt(position)];
    if (!storedType) return nullOf(type);
    const { typeId } = storedType;
    if (type.kind === 'bigint' && [Id.TIMESTAMP, Id.TIMESTAMP_MS, Id.TIMESTAMP_TZ].includes(typeId)) {
      return millis.includes(at(names, position)) ? sql`epoch_ms(${stored})` : sql`epoch_us(${stored})`;
    }
    if (type.kind === 'timestamp' && typeId === Id.TIMESTAMP)
      conditions.push(...timestampBounds(scan.predicate, name, stored));
    const reading = readingOf(storedType, type, { ...stated, hasHybridDates });
    if (!byPosition && sharesNoField(reading.type, type)) return nullOf(type);
    checkParquetColumns([{ name, type: reading.type }]);
    return lowerEvolution(typed(applied(reading, stored), reading.type), type, connection.settings, !byPosition);
  });
  const fileIndex = ofFile(
    files.map(({ index }) => sql`${index}`),
    sql`file_index`,
  );
  const from = await storedRows(files, inFiles, connection);
  return { from, values, fileIndex, conditions };
}

export async function readParquet(layout: HiveLayout, scan: FileScan): Promise<FileRows> {
  const groups = groupBy(await inspect(scan.splits, scan.connection), ({ index, split, schema, clock }) =>
    split.ranges ? index : JSON.stringify([schema, clock, isReadAsBytes(split, scan.connection)]),
  );
  const parts: Sql[] = [];
  for (const alike of groups.values()) {
    const { conditions, ...rows } = await readAlike(alike, layout, scan);
    if (groups.size === 1 && conditions.length === 0) return rows;
    const items = [...rows.values.map((value, i) => sql`${value} AS value${i}`), sql`${rows.fileIndex} AS split_index`];
    parts.push(sql`SELECT ${items} FROM ${rows.from} WHERE ${join([sql`true`, ...conditions], ' AND ')}`);
  }
  return {
    from: sql`(${join(parts, ' UNION ALL ')})`,
    values: scan.columns.map((_, i) => sql`value${i}`),
    fileIndex: sql`split_index`,
  };
}
