// Reads files through a codec: workers decode the wanted columns to scratch Parquet, which the query then scans.
import { createHash } from 'node:crypto';
import { stat } from 'node:fs/promises';
import { inspect } from 'node:util';
import { messageOf } from '../../../core/errors.js';
import { at, groupBy, mapConcurrently } from '../../../core/lists.js';
import { ALWAYS, mapTests } from '../../../core/filters/predicate.js';
import { BIGINT, type HiveType } from '../../../core/data/types.js';
import type { Reading } from '../../../formats/codecs.js';
import { nullOf } from '../../../functions/duckdb/types.js';
import { identifier, join, sql, type Operand, type Sql } from '../../../functions/sql.js';
import type { Split } from '../../../spi/scan.js';
import { fromScratch } from '../deep-lists.js';
import { lowerEvolution } from '../evolution.js';
import { fileList, ofFile, type FileRows, type FileScan } from '../readers/reader.js';
import { DecodedCache, type DecodedFile } from './decoded-cache.js';
import { POSITION_COLUMN, scratchColumn } from './tasks.js';
import { PARALLEL_TASKS, runInWorker } from './worker-pool.js';

export interface DecodedRead {
  readonly reading: Reading;
  /** Whether the codec can decode a range of a file's bytes, so that threads can share a large one. */
  readonly isSplittable: boolean;
  readonly withPositions?: boolean;
  /** Turns a value of the file's type into the wanted one. The default is `lowerEvolution`. */
  readonly convert?: (stored: Operand, to: HiveType) => Sql;
}

export interface DecodedRows extends FileRows {
  /** The number of a row in its file, from 0; NULL unless `withPositions` is set. */
  readonly position: Sql;
}

interface Piece {
  readonly split: Split;
  readonly fileIndex: number;
  /** Changes whenever the file does. */
  readonly version: string;
  readonly range: { readonly start: number; readonly end: number };
}

const RANGE_BYTES = 16 << 20;

// Unlike JSON, this tells apart everything that a predicate or a codec's options can hold: bigints, NaN, maps.
const IN_FULL = { depth: null, maxArrayLength: null, maxStringLength: null, customInspect: false, compact: true };
const digest = (value: unknown) => createHash('sha256').update(inspect(value, IN_FULL)).digest('base64');

const readError = ({ location }: Split, error: unknown) =>
  new Error(`Cannot read ${location}. ${messageOf(error)}`, { cause: error });

async function piecesOf(split: Split, fileIndex: number, isSplittable: boolean): Promise<Piece[]> {
  const { size, mtimeNs, ctimeNs, ino } = await stat(split.path, { bigint: true }).catch((error: unknown) => {
    throw readError(split, error);
  });
  const version = [size, mtimeNs, ctimeNs, ino].join();
  return (split.ranges ?? [{ start: 0, end: Number(size) }]).flatMap(({ start, end }) => {
    const count = Math.min(Math.ceil((end - start) / RANGE_BYTES), isSplittable ? Infinity : 1);
    const edge = (i: number) => start + Math.ceil(((end - start) * i) / count);
    return Array.from({ length: count }, (_, i) => ({
      split,
      fileIndex,
      version,
      range: { start: edge(i), end: edge(i + 1) },
    }));
  });
}

async function decodeAll(read: DecodedRead, scan: FileScan): Promise<{ file: DecodedFile; fileIndex: number }[]> {
  const { reading, isSplittable, withPositions = false } = read;
  const { splits, connection, limit = Infinity } = scan;
  const columns = scan.columns.map(({ name, type }) => ({ name, type }));
  const predicate = mapTests(scan.predicate, (test) =>
    columns.some(({ name }) => name === test.column) ? test : ALWAYS,
  );
  const [projectionKey, predicateKey] = [digest([reading, columns, withPositions]), digest([predicate, limit])];
  const cache = DecodedCache.of(connection);
  const held: string[] = [];
  connection.onClose(() => cache.release(held));

  const decode = async ({ split, version, range }: Piece): Promise<DecodedFile> => {
    // A file from which nothing was left out serves every predicate and limit.
    const wholeKey = [projectionKey, version, range.start, range.end, split.location].join(' ');
    const filteredKey = `${predicateKey} ${wholeKey}`;
    for (const key of [filteredKey, wholeKey]) {
      const cached = cache.acquire(key);
      if (cached) held.push(key);
      if (cached) return cached;
    }
    const [source, target] = [split.path, cache.newPath()];
    const task = {
      kind: 'decode',
      source,
      target,
      reading,
      request: { columns, predicate, range },
      withPositions,
      limit,
    } as const;
    const decoded = await runInWorker(task, connection.signal).catch((error: unknown) => {
      throw readError(split, error);
    });
    const key = decoded.skippedRows ? filteredKey : wholeKey;
    held.push(key);
    return cache.add(key, { ...decoded, path: target });
  };

  return connection.interruptibly(async () => {
    const pieces = (await mapConcurrently(splits, (split, i) => piecesOf(split, i, isSplittable))).flat();
    let rows = 0;
    const decodeIfNeeded = async (piece: Piece) => {
      if (rows >= limit) return [];
      const file = await decode(piece);
      rows += file.rows;
      connection.decodedBytes += piece.range.end - piece.range.start;
      return [{ file, fileIndex: piece.fileIndex }];
    };
    return (await mapConcurrently(pieces, decodeIfNeeded, limit < Infinity ? 1 : PARALLEL_TASKS)).flat();
  });
}

export async function readDecoded(read: DecodedRead, scan: FileScan): Promise<DecodedRows> {
  const { columns, connection } = scan;
  const { convert = (stored, to) => lowerEvolution(stored, to, connection.settings) } = read;
  const values = columns.map((_, i) => identifier(scratchColumn(i)));
  const [position, fileIndex] = [identifier(POSITION_COLUMN), identifier('source')];
  const select = (items: readonly Sql[], rowNumber: Sql, source: Sql) =>
    sql`SELECT ${[...items.map((item, i) => sql`${item} AS ${at(values, i)}`), sql`${rowNumber} AS ${position}`, sql`${source} AS ${fileIndex}`]}`;

  const parts = (await decodeAll(read, scan)).filter(({ file }) => file.rows > 0);
  if (parts.some(({ file }) => file.hasStrayBytes)) connection.layoutsWithStrayBytes.add(at(scan.splits, 0).layout);
  // Files whose columns have the same types are scanned together.
  const selects = [...groupBy(parts, ({ file }) => JSON.stringify(file.types)).values()].map((group) => {
    const { types } = at(group, 0).file;
    const items = columns.map(({ type }, i) => convert(fromScratch(at(values, i), at(types, i)), type));
    const source = ofFile(
      group.map((part) => sql`${part.fileIndex}`),
      sql`file_index`,
    );
    const files = fileList(group.map(({ file }) => file.path));
    return sql`${select(items, read.withPositions ? position : nullOf(BIGINT), source)} FROM read_parquet(${files}, hive_partitioning = false)`;
  });
  const nulls = columns.map(({ type }) => nullOf(type));
  const rows =
    selects.length > 0 ? join(selects, ' UNION ALL ') : sql`${select(nulls, nullOf(BIGINT), sql`0`)} WHERE false`;
  return { from: sql`(${rows})`, values, fileIndex, position };
}
