// Parquet files whose strings are not all UTF-8. Once one has failed a statement, it is read from a copy, as bytes.
import { DuckDBTypeId as Id, type DuckDBType } from '@duckdb/node-api';
import { messageOf } from '../../../core/errors.js';
import { LruCache } from '../../../core/runtime/lru-cache.js';
import { BINARY, isText, mapPrimitives } from '../../../core/data/types.js';
import { rebuiltMap, rebuiltStruct } from '../../../functions/duckdb/conversions.js';
import { untypedField } from '../../../functions/duckdb/types.js';
import { decodeUtf8 } from '../../../functions/duckdb/utf8.js';
import { overElements, part, unchanged, type Walk } from '../../../functions/duckdb/walk.js';
import type { Split } from '../../../spi/scan.js';
import type { IdentifiedField } from '../../../spi/versioned-files.js';
import type { Connection } from '../connection.js';
import { withSchemaEdits } from './parquet-copies.js';

const MAX_REMEMBERED_FILES = 200_000;

/** By location alone, since reading as bytes is right for any file. */
const invalidFiles = new LruCache<true>(MAX_REMEMBERED_FILES);

/** The location of the file that the engine could not read for this reason. */
export const fileWithInvalidString = (error: unknown): string | undefined =>
  /Invalid string encoding found in Parquet file "(.*?)": value "/s.exec(messageOf(error))?.[1];

export const noteInvalidStrings = (location: string): void => void invalidFiles.set(location, true);

export const isReadAsBytes = ({ location }: Split, connection: Connection): boolean =>
  connection.readsParquetAsBytes || invalidFiles.get(location) === true;

export function withBinaryStrings(splits: readonly Split[], connection: Connection): Promise<readonly Split[]> {
  for (const { layout } of splits) connection.layoutsWithStrayBytes.add(layout);
  return withSchemaEdits(splits, () => ['binaryStrings'], connection);
}

/** Makes a copy's value one of the type that the engine gives the original. */
export function stringsRestored(original: DuckDBType): Walk {
  if (!original.toString().match(/VARCHAR|JSON/)) return unchanged;
  if (original.typeId === Id.LIST) return overElements(stringsRestored(original.valueType));
  if (original.typeId === Id.MAP)
    return rebuiltMap(stringsRestored(original.keyType), stringsRestored(original.valueType));
  if (original.typeId !== Id.STRUCT) return decodeUtf8;
  return rebuiltStruct(
    original.entryNames.map((name) => [
      name,
      part((struct) => untypedField(struct, name), stringsRestored(original.typeForEntry(name))),
    ]),
  );
}

/** A field as the copy has it. */
export const asBinaryField = (field: IdentifiedField): IdentifiedField => ({
  ...field,
  type: mapPrimitives(field.type, (type) => (isText(type) ? BINARY : type)),
  children: field.children.map(asBinaryField),
  ...(typeof field.initialDefault === 'string' && { initialDefault: Buffer.from(field.initialDefault) }),
});
