// Between the values of partition columns and a partition's directory.
import { isInteger, isText, type Field, type HiveType } from '../../../core/data/types.js';
import type { Value } from '../../../core/data/values.js';
import { executionError } from '../../../core/errors.js';
import { at } from '../../../core/lists.js';
import { escapePathName } from '../../../core/names.js';
import { DEFAULT_PARTITION, partitionValue, unescapePathName } from '../../../spi/partition-values.js';
import { Key, type TableConfig } from './table-config.js';

const MAX_NAME_BYTES = 255;

/** The types that every writer spells in a path as Skep does. */
export const isPartitionType = (type: HiveType): boolean =>
  isText(type) || isInteger(type) || type.kind === 'date' || type.kind === 'boolean';

/** The text of each of `count` columns; undefined when the path has not that many parts. */
export function partitionTexts(path: string, count: number, config: TableConfig): string[] | undefined {
  const parts = count === 1 ? [path] : path.split('/');
  if (parts.length !== count || path === '') return undefined;
  return parts.map((part) => {
    const text = config.flag(Key.hiveStyle) ? part.slice(part.indexOf('=') + 1) : part;
    return config.flag(Key.urlEncode) ? unescapePathName(text) : text;
  });
}

export const valueOfText = (text: string, { type }: Field): Value =>
  text === DEFAULT_PARTITION ? null : partitionValue(text, type);

/** `names` are those of the columns in the Avro schema. Throws for a value that would leave its place in the table. */
export function partitionPath(texts: readonly string[], names: readonly string[], config: TableConfig): string {
  const directories = texts.map((text, i) => {
    const value = config.flag(Key.urlEncode) ? escapePathName(text) : text;
    const directory = config.flag(Key.hiveStyle) ? `${at(names, i)}=${value}` : value;
    const parts = directory.split('/');
    const isFit = (part: string) => /^[^.\0][^\0]*$/.test(part) && Buffer.byteLength(part) <= MAX_NAME_BYTES;
    if (parts.every(isFit) && (parts.length === 1 || texts.length === 1)) return directory;
    throw executionError(`The value '${text.slice(0, 60)}' of ${at(names, i)} cannot name a partition's directory`);
  });
  return directories.join('/');
}
