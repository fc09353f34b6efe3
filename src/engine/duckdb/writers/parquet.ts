import { parseDate, parseTimestamp } from '../../../core/data/datetime.js';
import type { Settings } from '../../../core/settings/settings.js';
import {
  containsType,
  isPrimitive,
  isTimestamp,
  mapPrimitives,
  type Field,
  type HiveType,
} from '../../../core/data/types.js';
import type { PresentValue } from '../../../core/data/values.js';
import { nativeCast } from '../../../functions/duckdb/types.js';
import { identifier, sql, text, type Operand, type Sql } from '../../../functions/sql.js';
import type { IdentifiedField, VersionedOutput } from '../../../spi/versioned-files.js';
import type { ColumnStatistics, WrittenFile } from '../../../spi/write.js';
import { checkParquetColumns } from '../deep-lists.js';
import { lowerEvolution } from '../evolution.js';
import { fromExactText } from '../exact-text.js';
import { fieldsOf, rewritten, type CopyWriter, type FileWrite } from './writer.js';

/** DuckDB would give a row group one page for each column, which a lookup must then decompress whole. */
const PAGE_BYTES = 256 * 1024;

const fieldIdEntry = ({ id, name, children }: IdentifiedField): Sql =>
  sql`${text(name)}: {${[sql`__duckdb_field_id: ${id}`, ...children.map(fieldIdEntry)]}}`;

/** A cast alone does nothing to a struct whose names differ only in letter case. */
function asStored(value: Operand, stored: HiveType, settings: Settings): Sql {
  const respelled = mapPrimitives(stored, (leaf) => (isTimestamp(leaf) ? { ...leaf, kind: 'timestamp' } : leaf));
  return nativeCast(lowerEvolution(value, respelled, settings), stored);
}

async function withFixedDecimals(file: WrittenFile): Promise<WrittenFile> {
  const { copyWithFixedDecimals } = await import('../../../formats/parquet/fixed-decimals.js');
  return { ...(await rewritten(file, (copy) => copyWithFixedDecimals(file, copy))), statistics: file.statistics };
}

export function parquetWriter(
  { compression, fieldIds, storedTypes, hasFixedDecimals }: Partial<VersionedOutput> & { compression: string },
  write: FileWrite,
): CopyWriter {
  checkParquetColumns(fieldsOf(write));
  const { columns, connection } = write;
  const fixesDecimals =
    hasFixedDecimals && columns.some(({ value }) => containsType(value.type, ({ kind }) => kind === 'decimal'));
  return {
    items: columns.map(({ name, value }) => {
      const stored = storedTypes?.get(name);
      return sql`${stored ? asStored(value, stored, connection.settings) : value} AS ${identifier(name)}`;
    }),
    options: [
      sql`FORMAT parquet`,
      sql`COMPRESSION ${text(compression)}`,
      sql`DATA_PAGE_SIZE_LIMIT ${PAGE_BYTES}`,
      ...(fieldIds?.length ? [sql`FIELD_IDS {${fieldIds.map(fieldIdEntry)}}`] : []),
      // Later versions have encodings that only integers can be in.
      ...(fixesDecimals ? [sql`PARQUET_VERSION V1`] : []),
    ],
    ...(fixesDecimals && { finish: withFixedDecimals }),
  };
}

/** Undefined for a path that leads through a list or a map, where bounds mean nothing. */
function typeAt(fields: readonly Field[], [name, ...rest]: readonly string[]): HiveType | undefined {
  const type = fields.find((field) => field.name === name)?.type;
  if (rest.length === 0) return type && isPrimitive(type) ? type : undefined;
  return type?.kind === 'struct' ? typeAt(type.fields, rest) : undefined;
}

function boundOf(spelled: string | undefined, type: HiveType): PresentValue | undefined {
  if (spelled === undefined) return undefined;
  if (type.kind === 'date') return parseDate(spelled);
  return isTimestamp(type) ? parseTimestamp(spelled.replace(/\+00$/, '')) : fromExactText(spelled, type);
}

/** `reported` is COPY's `column_statistics`, whose keys are paths such as `"address"."city"`. */
export function parquetStatistics(
  reported: ReadonlyMap<string, ReadonlyMap<string, string>>,
  columns: readonly Field[],
): ColumnStatistics[] {
  return [...reported].flatMap(([quoted, facts]) => {
    const path = [...quoted.matchAll(/"((?:[^"]|"")*)"/g)].map(([, name = '']) => name.replaceAll('""', '"'));
    const type = typeAt(columns, path);
    if (!type) return [];
    const count = (fact: string) => (facts.has(fact) ? Number(facts.get(fact)) : undefined);
    return {
      path,
      bytes: count('column_size_bytes'),
      values: count('num_values'),
      nulls: count('null_count'),
      nans: count('nan_count'),
      lower: boundOf(facts.get('min'), type),
      upper: boundOf(facts.get('max'), type),
    };
  });
}
