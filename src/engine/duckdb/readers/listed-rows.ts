// Rows that a handler made itself, carried into the engine as lines of JSON.
import { at } from '../../../core/lists.js';
import { mapPrimitives, STRING, type HiveType } from '../../../core/data/types.js';
import { formatValue } from '../../../core/data/value-text.js';
import { toBytes, type PresentValue } from '../../../core/data/values.js';
import { engineType, nativeCast } from '../../../functions/duckdb/types.js';
import { sql, text } from '../../../functions/sql.js';
import type { NestedValue } from '../../../spi/versioned-files.js';
import { fileList, type FileRows, type FileScan } from './reader.js';
import { scratchLines } from './scratch-lines.js';

const PIECE_LENGTH = 1 << 16;

/** Text that the engine casts to exactly this value. Timestamps have microseconds at most. */
export function engineText(value: PresentValue, type: HiveType): string {
  if (type.kind === 'binary') return toBytes(value).toString('hex').replace(/../g, '\\x$&');
  return formatValue(value, type);
}

const isNested = (value: NestedValue): value is readonly NestedValue[] => Array.isArray(value);
const partsOf = (value: NestedValue) => (isNested(value) ? value : []);

function toJson(value: NestedValue | undefined, type: HiveType): string {
  if (value === null || value === undefined) return 'null';
  if (!isNested(value)) return JSON.stringify(engineText(value, type));
  if (type.kind === 'array') return `[${value.map((element) => toJson(element, type.element)).join()}]`;
  const members =
    type.kind === 'map'
      ? value.map(partsOf).map(([key, item]) => `${toJson(key, type.key)}:${toJson(item, type.value)}`)
      : (type.kind === 'struct' ? type.fields : []).map(
          (field, i) => `${JSON.stringify(field.name)}:${toJson(value[i], field.type)}`,
        );
  return `{${members.join()}}`;
}

function* jsonLines(rows: Iterable<readonly NestedValue[]>, types: readonly HiveType[]): Generator<string> {
  let piece = '';
  for (const row of rows) {
    piece += `{${types.map((type, i) => `"f${i}":${toJson(at(row, i), type)}`).join()}}\n`;
    if (piece.length < PIECE_LENGTH) continue;
    yield piece;
    piece = '';
  }
  yield piece;
}

export async function readListed(
  rows: Iterable<readonly NestedValue[]>,
  { columns, connection }: FileScan,
): Promise<FileRows> {
  const types = columns.map(({ type }) => type);
  const file = await scratchLines(jsonLines(rows, types), connection);
  const values = types.map((type, i) => nativeCast(sql`f${i}`, type));
  // Only a cast, and not the JSON reader, undoes the escapes in binary.
  const carried = types.map((type) => mapPrimitives(type, (leaf) => (leaf.kind === 'binary' ? STRING : leaf)));
  const declared = [sql`unused: 'BOOLEAN'`, ...carried.map((type, i) => sql`f${i}: ${text(engineType(type).text)}`)];
  const options = sql`format = 'newline_delimited', hive_partitioning = false, columns = {${declared}}`;
  return { from: sql`read_json(${fileList([file])}, ${options})`, values, fileIndex: sql`0` };
}
