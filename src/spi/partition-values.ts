// Partition values as the text that names their directories.
import { parseDate, parseTimestamp } from '../core/data/datetime.js';
import { fitDecimal, formatDecimal, parseDecimal, withoutTrailingZeros } from '../core/data/decimals.js';
import { isInteger, isText, type Field, type HiveType } from '../core/data/types.js';
import { formatValue } from '../core/data/value-text.js';
import { integerValue, toBigInt, type Value } from '../core/data/values.js';
import { executionError, invalid, semanticError } from '../core/errors.js';
import { at } from '../core/lists.js';
import { escapePathName } from '../core/names.js';
import { nameOf, type Relation } from './catalog.js';
import type { PartitionFilter } from './table-definition.js';

export const DEFAULT_PARTITION = '__HIVE_DEFAULT_PARTITION__';
const MAX_NAME_BYTES = 255;

/** NULL and the empty string both go to the default partition. */
export function partitionText(value: Value, type: HiveType, defaultName = DEFAULT_PARTITION): string {
  if (value === null) return defaultName;
  if (type.kind === 'decimal')
    return formatDecimal(withoutTrailingZeros({ unscaled: toBigInt(value), scale: type.scale }));
  const text = formatValue(value, type);
  if (text === '') return defaultName;
  if (text === DEFAULT_PARTITION) return text;
  return type.kind === 'char' ? text + ' '.repeat(Math.max(0, type.length - [...text].length)) : text;
}

function parseNumber(text: string, type: HiveType): Value {
  if (type.kind === 'float' || type.kind === 'double') {
    if (!parseDecimal(text) && !/^(NaN|[+-]?Infinity)$/.test(text)) return null;
    return type.kind === 'float' ? Math.fround(Number(text)) : Number(text);
  }
  if (isInteger(type)) {
    const whole = /^([+-]?\d+)(\.\d*)?$/.exec(text)?.[1];
    return whole === undefined ? null : (integerValue(BigInt(whole), type.kind) ?? null);
  }
  const number = parseDecimal(text);
  return number && type.kind === 'decimal' ? fitDecimal(number, type) : null;
}

/** What queries see. Text that is no value of the type is NULL, and a text column shows the default partition's name. */
export function partitionValue(text: string, type: HiveType): Value {
  if (text === DEFAULT_PARTITION && !isText(type)) return null;
  switch (type.kind) {
    case 'string':
      return text;
    case 'varchar':
      return [...text].slice(0, type.length).join('');
    case 'char':
      return [...text].slice(0, type.length).join('').replace(/ +$/, '');
    case 'binary':
      return Buffer.from(text);
    case 'boolean':
      return /^(true|false)$/i.test(text) ? text.toLowerCase() === 'true' : null;
    case 'date':
      return parseDate(text.trim().replace(/[ T].*/, '')) ?? null;
    case 'timestamp':
    case 'timestamptz':
      return parseTimestamp(text.trim().replace(/ UTC$/, '')) ?? null;
    default:
      return parseNumber(text.trim(), type);
  }
}

export const partitionValues = (texts: readonly string[], columns: readonly Field[]): Value[] =>
  texts.map((text, i) => partitionValue(text, at(columns, i).type));

/** The values for conditions on partitions, to which the default partition is NULL in every type. */
export const comparableValues = (texts: readonly string[], columns: readonly Field[]): Value[] =>
  texts.map((text, i) => (text === DEFAULT_PARTITION ? null : partitionValue(text, at(columns, i).type)));

/** Such as `day=2024-01-01/slot=09%3A30`: also the partition's usual path below its table. */
export function partitionName(texts: readonly string[], columns: readonly Field[]): string {
  const directories = texts.map((text, i) => `${escapePathName(at(columns, i).name)}=${escapePathName(text)}`);
  const tooLong = directories.find((directory) => Buffer.byteLength(directory) > MAX_NAME_BYTES);
  if (tooLong) throw executionError(`A partition value is too long to name a directory: ${tooLong.slice(0, 60)}…`);
  return directories.join('/');
}

const PARTITION_SPEC_MISMATCH = 10098;

/** The values of a PARTITION clause, in their columns' types. */
export type PartitionKey = ReadonlyMap<string, Value>;

export const filterOf = (key: PartitionKey): PartitionFilter =>
  [...key].map(([column, value]) => ({ column, transform: 'identity', operator: '=', value }));

export function partitionIndex(relation: Relation, column: string): number {
  const index = relation.partitionColumns.findIndex(({ name }) => name === column);
  if (index >= 0) return index;
  const problem = `Non-Partition column appears in the partition specification: ${column} of ${nameOf(relation)}`;
  throw semanticError(PARTITION_SPEC_MISMATCH, problem);
}

/** The text of each value of a key that names exactly one partition. */
export function keyTexts(relation: Relation, key: PartitionKey): string[] {
  for (const column of key.keys()) partitionIndex(relation, column);
  return relation.partitionColumns.map(({ name, type }) => {
    const value = key.get(name);
    if (value === undefined) throw invalid(`The partition spec of ${nameOf(relation)} needs a value for ${name}`);
    return partitionText(value, type);
  });
}

export const unescapePathName = (name: string): string =>
  name.replace(/%([\da-f]{2})/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16)));
