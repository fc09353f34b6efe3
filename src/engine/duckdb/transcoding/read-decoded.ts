// Reads files through a codec: workers decode the wanted columns to scratch Parquet, which the query then scans.
import { createHash } from 'node:crypto';
import { inspect } from 'node:util';
import { at, groupBy, mapConcurrently } from '../../../core/lists.js';
import { ALWAYS, mapTests } from '../../../core/filters/predicate.js';
import { BIGINT, type Field, type HiveType } from '../../../core/data/types.js';
import { Pacer } from '../../../core/runtime/pacer.js';
import type { Reading } from '../../../formats/codecs.js';
import { PIECE_ROWS, type Piece } from '../../../formats/pieces.js';
import { nullOf } from '../../../functions/duckdb/types.js';
import { identifier, join, sql, type Operand, type Sql } from '../../../functions/sql.js';
import { fromScratch } from '../deep-lists.js';
import { lowerEvolution } from '../evolution.js';
import { fileList, ofFile, type FileRows, type FileScan } from '../readers/reader.js';
import { DecodedCache, type DecodedFile } from './decoded-cache.js';
import { namingFile, openSource, type SourceFile } from './source-files.js';
import { POSITION_COLUMN, scratchColumn, type Addition, type ColumnSet } from './tasks.js';
import { PARALLEL_TASKS, runInWorker } from './worker-pool.js';

export interface DecodedRead<Column extends Field = Field> {
  /** How to read some of the scan's columns. A column's values must not depend on which others are read. */
  readonly readingOf: (columns: readonly Column[]) => Reading;
  readonly withPositions?: boolean;
  /** Turns a value of the file's type into the wanted one. The default is `lowerEvolution`. */
  readonly convert?: (stored: Operand, to: HiveType) => Sql;
}

export interface DecodedRows extends FileRows {
  /** The number of a row in its file, from 0; NULL unless `withPositions` is set. */
  readonly position: Sql;
  /** For each column, false when it is NULL throughout. */
  readonly haveValues: readonly boolean[];
}

type ScanOf<Column extends Field> = Omit<FileScan, 'columns'> & { readonly columns: readonly Column[] };

interface PieceOfScan {
  readonly fileIndex: number;
  readonly source: SourceFile;
  readonly piece: Piece;
}

// Unlike JSON, this tells apart everything that a predicate or a codec's options can hold: bigints, NaN, maps.
const IN_FULL = { depth: null, maxArrayLength: null, maxStringLength: null, customInspect: false, compact: true };
const digest = (value: unknown) =>
  createHash('sha256').update(inspect(value, IN_FULL)).digest('base64url').slice(0, 22);

/** `names` are those of the scan's columns in scratch files. */
function pieceDecoder<Column extends Field>(read: DecodedRead<Column>, scan: ScanOf<Column>, names: readonly string[]) {
  const { splits, columns, connection, limit = Infinity } = scan;
  const { signal } = connection;
  const testedNames = new Set<string>();
  const predicate = mapTests(scan.predicate, (test) => {
    testedNames.add(test.column);
    return columns.some(({ name }) => name === test.column) ? test : ALWAYS;
  });
  const setOf = (isWanted: (name: string) => boolean): ColumnSet => {
    const some = columns.filter((_, i) => isWanted(at(names, i)));
    return {
      reading: read.readingOf(some),
      columns: some.map(({ name, type }) => ({ name, type })),
      names: names.filter(isWanted),
      withPositions: read.withPositions === true && isWanted(POSITION_COLUMN),
    };
  };
  const wanted = setOf(() => true);
  const stored = wanted.withPositions ? [...names, POSITION_COLUMN] : names;
  // A test has only a column's name, which Iceberg may since have given to another column.
  const tested = names.filter((_, i) => testedNames.has(at(columns, i).name)).sort();
  const [readingKey, predicateKey] = [digest(read.readingOf([])), digest([predicate, tested, limit])];
  const fetch = DecodedCache.of(connection).readerFor(connection);

  return ({ fileIndex, source, piece }: PieceOfScan): Promise<DecodedFile> => {
    const split = at(splits, fileIndex);
    const isInRange = split.ranges?.some(({ start, end }) => start <= piece.start && piece.end <= end);
    const ranges = isInRange ? undefined : split.ranges;
    const request = { predicate, range: piece, ranges };
    const task = { kind: 'decode', source: split.path, version: source.version, request, wanted, limit } as const;
    return fetch({
      source,
      piece: `${readingKey} ${piece.start}`,
      filter: ranges ? `${predicateKey} ${digest(ranges)}` : predicateKey,
      isExact: ranges !== undefined,
      columns: stored,
      decode(target, base) {
        const addition: Addition | undefined =
          base && base.file.rows < limit
            ? { base: base.file, isShared: base.isShared, missing: setOf((name) => !base.file.columns.has(name)) }
            : undefined;
        return namingFile(split, signal, () => runInWorker({ ...task, target, addition }, signal));
      },
    });
  };
}

async function decodeAll<Column extends Field>(
  read: DecodedRead<Column>,
  scan: ScanOf<Column>,
  names: readonly string[],
) {
  const { splits, connection, limit = Infinity } = scan;
  const { codec } = read.readingOf([]);
  const decode = pieceDecoder(read, scan, names);
  const pacer = new Pacer(connection.signal);
  let rows = 0;
  const piecesOf = async (fileIndex: number): Promise<PieceOfScan[]> => {
    const { pieces, ...source } = await openSource(at(splits, fileIndex), codec, connection.signal);
    return pieces.map((piece) => ({ fileIndex, source, piece }));
  };
  const decodeIfNeeded = async (part: PieceOfScan) => {
    if (rows >= limit) return [];
    const file = await decode(part);
    rows += file.rows;
    connection.decodedBytes += part.piece.end - part.piece.start;
    return [{ file, fileIndex: part.fileIndex }];
  };
  const decodeSplits = async (indexes: readonly number[]) => {
    const pieces = (await mapConcurrently(indexes, piecesOf, PARALLEL_TASKS)).flat();
    return (await pacer.mapConcurrently(pieces, decodeIfNeeded, limit > PIECE_ROWS ? PARALLEL_TASKS : 1)).flat();
  };
  return connection.interruptibly(async () => {
    if (limit === Infinity) return decodeSplits([...splits.keys()]);
    const parts = [];
    for (let i = 0; i < splits.length && rows < limit; i++) parts.push(...(await decodeSplits([i])));
    return parts;
  });
}

export async function readDecoded<Column extends Field>(
  read: DecodedRead<Column>,
  scan: ScanOf<Column>,
): Promise<DecodedRows> {
  const { columns, connection } = scan;
  const { convert = (stored, to) => lowerEvolution(stored, to, connection.settings) } = read;
  const values = columns.map((_, i) => identifier(scratchColumn(i)));
  const [position, fileIndex] = [identifier(POSITION_COLUMN), identifier('source')];
  const select = (items: readonly Sql[], rowNumber: Sql, source: Sql) =>
    sql`SELECT ${[...items.map((item, i) => sql`${item} AS ${at(values, i)}`), sql`${rowNumber} AS ${position}`, sql`${source} AS ${fileIndex}`]}`;

  const names = columns.map(digest);
  const parts = (await decodeAll(read, scan, names)).flatMap(({ file, fileIndex }) =>
    file.rows > 0 ? { path: file.path, fileIndex, stored: names.flatMap((name) => file.columns.get(name) ?? []) } : [],
  );
  if (parts.some(({ stored }) => stored.some(({ hasStrayBytes }) => hasStrayBytes)))
    connection.layoutsWithStrayBytes.add(at(scan.splits, 0).layout);
  // Files whose columns have the same types are scanned together.
  const groups = groupBy(parts, ({ stored }) => JSON.stringify(stored.map(({ type }) => type)));
  const selects = [...groups.values()].map((group) => {
    const { stored } = at(group, 0);
    const items = columns.map(({ type }, i) =>
      convert(fromScratch(identifier(at(names, i)), at(stored, i).type), type),
    );
    const source = ofFile(
      group.map((part) => sql`${part.fileIndex}`),
      sql`file_index`,
    );
    const files = fileList(group.map(({ path }) => path));
    return sql`${select(items, read.withPositions ? position : nullOf(BIGINT), source)} FROM read_parquet(${files}, hive_partitioning = false)`;
  });
  const nulls = columns.map(({ type }) => nullOf(type));
  const rows =
    selects.length > 0 ? join(selects, ' UNION ALL ') : sql`${select(nulls, nullOf(BIGINT), sql`0`)} WHERE false`;
  const haveValues = columns.map((_, i) => parts.some(({ stored }) => at(stored, i).hasValues));
  return { from: sql`(${rows})`, values, fileIndex, position, haveValues };
}
