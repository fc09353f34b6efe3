import { at, groupBy } from '../../core/lists.js';
import {
  isInteger,
  isNumeric,
  isPrimitive,
  sameType,
  typeName,
  type Field,
  type HiveType,
} from '../../core/data/types.js';
import { classify } from '../../formats/hive-formats.js';
import { isCastable } from '../../functions/coercion.js';
import * as spark from '../../functions/spark/index.js';
import { join, sql, typed, type Operand, type Sql } from '../../functions/sql.js';
import type { Scan } from '../../spi/plan.js';
import { BLOCK_OFFSET, type FileLayout, type Split } from '../../spi/scan.js';
import { named, selectList } from '../relations.js';
import { readFromCatalog } from './readers/catalog.js';
import { FileFacts } from './readers/file-facts.js';
import { readOrc } from './readers/orc.js';
import { readParquet } from './readers/parquet.js';
import type { FileRows, FileScan } from './readers/reader.js';
import { readText } from './readers/text.js';
import { readVersioned } from './readers/versioned.js';
import { fileKey, type Statement } from './statement.js';

function readFiles(layout: FileLayout, scan: FileScan): FileRows[] | Promise<FileRows[]> {
  if (layout.format === 'by-id') return readVersioned(layout, scan);
  if (layout.format !== 'hive') return spark.refuse('Joining a table that is not in files');
  const { container } = classify(layout.storage);
  if (container === 'parquet') return readParquet(layout, scan);
  if (container === 'orc') return [readOrc(layout, scan)];
  return container === 'text' ? [readText(layout, scan)] : spark.refuse(`Reading ${container} files`);
}

/** A stored value as the type that its column has now. Unlike a cast, it gives NULL for a number that doesn't fit. */
function evolved(stored: Operand, to: HiveType, statement: Statement): Sql {
  const from = stored.type;
  if (sameType(from, to)) return stored;
  if (!isPrimitive(to)) spark.refuse(`Reading ${typeName(from)} as ${typeName(to)}`);
  if (isNumeric(from) && isInteger(to)) return spark.tryCast(stored, to);
  return isCastable(from, to) ? spark.lowerCast(stored, to, statement.settings) : spark.nullOf(to);
}

async function lowerSplits(splits: readonly Split[], scan: Scan, statement: Statement): Promise<Sql[]> {
  const { layout, constants } = at(splits, 0);
  const inFile = (column: Field) =>
    layout.format === 'hive' ? layout.columns.find(({ name }) => name === column.name) : column;
  const stored = scan.columns.flatMap(({ column, virtual }) =>
    virtual || constants?.has(column.name) ? [] : (inFile(column) ?? []),
  );
  return (await readFiles(layout, { splits, columns: stored, statement })).map((rows) => {
    const facts = rows.facts ?? new FileFacts(rows.splits);
    const items = scan.columns.map(({ column, virtual }) => {
      const index = virtual ? -1 : stored.findIndex(({ name }) => name === column.name);
      if (index >= 0)
        return named(evolved(typed(at(rows.values, index), at(stored, index).type), column.type, statement), column);
      const constant = (split: Split) => (virtual ? split.location : (split.constants?.get(column.name) ?? null));
      return named(facts.column(constant, column.type), column);
    });
    return facts.select(selectList(items), rows.from, rows.joins);
  });
}

/** The splits in sets that one view can read: of one layout, and with no file twice. */
function readTogether(splits: readonly Split[]): Split[][] {
  return [...groupBy(splits, (split) => split.layout).values()].flatMap((alike) => {
    const seen = new Map<string, number>();
    return [...groupBy(alike, ({ path }) => seen.set(path, (seen.get(path) ?? 0) + 1).get(path)).values()];
  });
}

export async function lowerScan(scan: Scan, statement: Statement): Promise<Sql> {
  const { columns, planned } = scan;
  if (!planned) throw new Error('A scan reached the engine without its splits');
  if (columns.some(({ column }) => column.name === BLOCK_OFFSET)) spark.refuse(BLOCK_OFFSET.toUpperCase());
  // Spark reads whole files. That changes no answer, unless the user chose the ranges.
  if (statement.settings.text('hive.index.compact.file') !== '' && planned.splits.some(({ ranges }) => ranges))
    spark.refuse('hive.index.compact.file');
  const served = planned.splits.length > 0 ? await readFromCatalog(scan, statement) : undefined;
  if (served) return served;
  for (const { path, location } of planned.splits) statement.locations.set(fileKey(path), location);
  const parts: Sql[] = [];
  const filled = planned.splits.filter(({ bytes, layout }) => bytes > 0 || layout.format !== 'hive');
  for (const splits of readTogether(filled)) parts.push(...(await lowerSplits(splits, scan, statement)));
  if (parts.length > 0) return join(parts, ' UNION ALL ');
  return sql`SELECT ${selectList(columns.map(({ column }) => named(spark.nullOf(column.type), column)))} WHERE false`;
}
