// The properties of LazySimpleSerDe and MultiDelimitSerDe.
import { invalid, unsupported } from '../../core/errors.js';
import { at } from '../../core/lists.js';
import type { StorageFormat } from '../../core/data/storage-format.js';
import { depthOf } from '../../core/data/type-depth.js';
import type { Field } from '../../core/data/types.js';
import { classify } from '../hive-formats.js';

/** Hive's separators by depth of nesting. The gaps are the control characters that text may hold. */
const CONTROL_SEPARATORS = [
  1, 2, 3, 4, 5, 6, 7, 8, 11, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 28, 29, 30, 31,
];

const ALL_SEPARATORS = [...CONTROL_SEPARATORS, ...Array.from({ length: 128 }, (_, i) => 128 + i)];

/** Hive takes a shorter field for no date or timestamp, whatever its format. */
export const MIN_TIME_BYTES = 8;

export const ADDITIONAL_LEVELS = 'hive.serialization.extend.additional.nesting.levels';

/** Whether the bytes from 128 up are separators too, though they also occur within UTF-8's characters. */
export const splitsBytes = (storage: StorageFormat): boolean =>
  storage.properties.get(ADDITIONAL_LEVELS)?.toLowerCase() === 'true' &&
  classify(storage).encoding.endsWith('delimited');

export interface Delimiters {
  /** By depth: between fields, between the items of a collection, between a key and its value, and on down. */
  readonly separators: readonly string[];
  /** Whether each character of a line, and of the texts here, stands for a byte. */
  readonly isBytewise: boolean;
  readonly nullText: string;
  readonly escape: string | undefined;
  /** Whether line breaks are written as an escaped `r` or `n`. */
  readonly escapesLineBreaks: boolean;
  readonly lastColumnTakesRest: boolean;
  readonly extendedBooleans: boolean;
  readonly base64: boolean;
  readonly timestampFormats: readonly string[];
}

/** A delimiter is its first character, or a byte given as a number. */
function delimiterOf(spelled: string | undefined): string | undefined {
  if (!spelled) return undefined;
  const byte = /^[+-]?\d+$/.test(spelled) ? Number(spelled) : NaN;
  return String.fromCodePoint(byte >= -128 && byte < 128 ? byte & 0xff : (spelled.codePointAt(0) ?? 0));
}

/** Hive splits bytes, so a delimiter such as `\376` stands alone in a file that is otherwise UTF-8. */
export function highDelimitersOf(properties: ReadonlyMap<string, string>): string {
  const named = ['field.delim', 'collection.delim', 'mapkey.delim'].map((key) => delimiterOf(properties.get(key)));
  return named.join('').replace(/[^\x80-\xff]/g, '');
}

/** The entries of `timestamp.formats`, in which a backslash keeps a comma. */
export const timestampFormatsOf = (properties: ReadonlyMap<string, string>): string[] =>
  (properties.get('timestamp.formats')?.match(/(?:\\.|[^,])+/g) ?? []).map((format) =>
    format.replace(/\\([,\\])/g, '$1'),
  );

const bytewise = (plain: string) => Buffer.from(plain).toString('latin1');

export function delimitersOf(storage: StorageFormat): Delimiters {
  const { properties } = storage;
  const isMulti = classify(storage).encoding === 'multi-delimited';
  const wholeDelimiter = isMulti ? properties.get('field.delim') : undefined;
  if (isMulti && !wholeDelimiter) throw invalid('This table does not have serde property "field.delim"!');
  const isOn = (key: string) => properties.get(key)?.toLowerCase() === 'true';
  const chosen = [
    properties.get('field.delim') ?? properties.get('serialization.format'),
    // The second is how Hive 2 spelled it.
    properties.get('collection.delim') ?? properties.get('colelction.delim'),
    properties.get('mapkey.delim'),
  ];
  const isBytewise = splitsBytes(storage);
  const asStored = (plain: string) => (isBytewise ? bytewise(plain) : plain);
  const separators = (isBytewise ? ALL_SEPARATORS : CONTROL_SEPARATORS).map(
    (code, depth) => delimiterOf(chosen[depth]) ?? String.fromCharCode(code),
  );
  return {
    separators: wholeDelimiter ? [asStored(wholeDelimiter), ...separators.slice(1)] : separators,
    isBytewise,
    timestampFormats: timestampFormatsOf(properties),
    nullText: asStored(properties.get('serialization.null.format') ?? '\\N'),
    escape: properties.has('escape.delim') ? (delimiterOf(properties.get('escape.delim')) ?? '\\') : undefined,
    escapesLineBreaks: isOn('serialization.escape.crlf'),
    lastColumnTakesRest: isOn('serialization.last.column.takes.rest'),
    extendedBooleans: isOn('hive.lazysimple.extended_boolean_literal'),
    base64: properties.get('hive.serialization.decode.binary.as.base64')?.toLowerCase() !== 'false',
  };
}

export function separatorAt({ separators, isBytewise }: Delimiters, depth: number): string {
  if (depth < separators.length) return at(separators, depth);
  const remedy = isBytewise ? 'Use ORC.' : `Set the SerDe property '${ADDITIONAL_LEVELS}'='true', or use ORC.`;
  throw unsupported(
    `Delimited text that nests over ${separators.length - 1} levels, where a map counts as two,`,
    remedy,
  );
}

/** Throws for a column that nests deeper than there are separators. */
export function checkSeparators(delimiters: Delimiters, columns: readonly Field[]): void {
  for (const { type } of columns)
    separatorAt(
      delimiters,
      depthOf(type, ({ kind }) => (kind === 'map' ? 2 : 1)),
    );
}
