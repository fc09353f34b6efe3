// What the first lines of a text file say about whether it suits its table.
import { parseDate, parseTimestamp } from '../../core/data/datetime.js';
import type { StorageFormat } from '../../core/data/storage-format.js';
import {
  INTEGER_BITS,
  isInteger,
  isNumeric,
  isTimestamp,
  typeName,
  type Field,
  type HiveType,
} from '../../core/data/types.js';
import { classify } from '../hive-formats.js';
import { csvDialectOf, splitCsv } from './csv.js';
import { delimitersOf, MIN_TIME_BYTES, separatorAt } from './delimiters.js';
import { firstJsonObject } from './json.js';

const COMMON_DELIMITERS = [',', '\t', ';', '|', '\x01'];
const MAX_COLUMN_WARNINGS = 5;
const OPEN_CSV = "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'";

/** As a HiveQL literal, on one line. */
function shown(value: string): string {
  const short = value.length > 60 ? `${value.slice(0, 60)}…` : value;
  const octal = (control: string) => `\\${control.charCodeAt(0).toString(8).padStart(3, '0')}`;
  return `'${short.replaceAll('\t', '\\t').replace(/\p{Cc}/gu, octal)}'`;
}

/** It needs a time of day, and takes no zone. */
const isStoredTimestamp = (value: string) =>
  /\d:\d+(\.\d+)?$/.test(value.trim()) && parseTimestamp(value.trim()) !== undefined;

function fits(value: string, type: HiveType): boolean {
  if (isInteger(type)) {
    const digits = /^([+-]?\d+)(\.\d*)?$/.exec(value)?.[1];
    return digits !== undefined && BigInt.asIntN(INTEGER_BITS[type.kind], BigInt(digits)) === BigInt(digits);
  }
  if (type.kind === 'decimal' && Math.abs(Number(value)) >= 10 ** (type.precision - type.scale)) return false;
  if (isNumeric(type)) return /^\s*([+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?|NaN|-?Infinity)\s*$/i.test(value);
  if (type.kind === 'date')
    return value.length >= MIN_TIME_BYTES && parseDate(value.trim().replace(/[ T].*/, '')) !== undefined;
  if (type.kind === 'timestamp') return isStoredTimestamp(value);
  if (isTimestamp(type))
    return parseTimestamp(value.trim().replace(/(:[\d.]+) ?([A-Z][\w/]*|[+-][\d:]+)$/, '$1')) !== undefined;
  return type.kind !== 'boolean' || /^(true|false)$/i.test(value);
}

function remedyFor(value: string, type: HiveType): string {
  if (/^(null|none|n\/?a|-)$/i.test(value)) return `If that means NULL, declare NULL DEFINED AS ${shown(value)}.`;
  if (value.startsWith('"')) return `For fields in quotes, use ${OPEN_CSV}.`;
  if (isTimestamp(type)) return "Give its pattern in the SerDe property 'timestamp.formats'.";
  if (type.kind === 'date')
    return "Make the column a TIMESTAMP, and give its pattern in the SerDe property 'timestamp.formats'.";
  if (type.kind === 'boolean' && /^[tf01]$/i.test(value))
    return "Set the SerDe property 'hive.lazysimple.extended_boolean_literal'='true'.";
  return /^-?[\d.]+$/.test(value) && isNumeric(type)
    ? 'Give the column a wider type.'
    : 'Make the column a STRING, and convert it in a query.';
}

interface Splitting {
  readonly separator: string;
  readonly split: (line: string) => string[];
  readonly isChecked: (value: string, type: HiveType) => boolean;
  /** The clause that sets another separator. */
  readonly setting: (separator: string) => string;
  readonly knowsQuotes: boolean;
  readonly allowsMoreFields: boolean;
}

function splittingOf(storage: StorageFormat): Splitting {
  if (classify(storage).encoding === 'csv') {
    const dialect = csvDialectOf(storage.properties);
    return {
      separator: dialect.separator,
      split: (line) => splitCsv(line, dialect),
      isChecked: () => false,
      setting: (separator) => `the SerDe property 'separatorChar'=${shown(separator)}`,
      knowsQuotes: true,
      allowsMoreFields: false,
    };
  }
  const delimiters = delimitersOf(storage);
  const { escape, nullText, timestampFormats, extendedBooleans } = delimiters;
  const separator = separatorAt(delimiters, 0);
  return {
    separator,
    split: (line) =>
      (escape ? line.replaceAll(escape + escape, '_').replaceAll(escape + separator, '_') : line).split(separator),
    isChecked: (value, type) =>
      value !== '' &&
      value !== nullText &&
      !(isTimestamp(type) ? timestampFormats.length > 0 : type.kind === 'boolean' && extendedBooleans),
    setting: (other) => `FIELDS TERMINATED BY ${shown(other)}`,
    knowsQuotes: false,
    allowsMoreFields: delimiters.lastColumnTakesRest,
  };
}

function shapeWarnings(
  lines: readonly string[],
  rows: readonly string[][],
  width: number,
  splitting: Splitting,
): string[] {
  const warnings: string[] = [];
  const odd = rows.findIndex((row) => row.length < width || (row.length > width && !splitting.allowsMoreFields));
  const [line = '', count = 0] = [lines[odd], rows[odd]?.length];
  const isOpen = (text: string) => text.split('"').length % 2 === 0;
  if (odd >= 0) {
    const effect = count < width ? 'the missing ones are NULL' : 'the rest are ignored';
    const cause = isOpen(line) ? ' A line break ends a row even inside quotes.' : '';
    warnings.push(`The line ${shown(line)} has ${count} fields for ${width} columns; ${effect}.${cause}`);
  }
  const blank = rows.findIndex((row) => row.length > 1 && row.every((value) => value === ''));
  if (blank >= 0) warnings.push(`The line ${shown(lines[blank] ?? '')} has only delimiters, and is read as a row.`);
  const quoted = splitting.knowsQuotes ? undefined : rows.flat().find((value) => value.startsWith('"'));
  if (quoted)
    warnings.push(
      `Quotes stay part of a value, as in ${shown(quoted)}, and do not protect a delimiter. For CSV, use ${OPEN_CSV}.`,
    );
  const escaped = splitting.knowsQuotes
    ? lines.find((text, i) => text.includes('\\') && !rows[i]?.join().includes('\\'))
    : undefined;
  if (escaped)
    warnings.push(
      `A backslash is taken as an escape and dropped, as in ${shown(escaped)}. Set 'escapeChar' to a character that the file lacks.`,
    );
  return warnings;
}

function fieldWarnings(
  lines: readonly string[],
  storage: StorageFormat,
  columns: readonly Field[],
  skipped: number,
): string[] {
  const splitting = splittingOf(storage);
  const rows = lines.map(splitting.split);
  const isMost = (count: number) => count * 2 > lines.length;
  const fitting = (separator: string) => lines.filter((line) => line.split(separator).length >= columns.length).length;
  const better = COMMON_DELIMITERS.find((separator) => isMost(fitting(separator)));
  if (better !== undefined && better !== splitting.separator && !isMost(fitting(splitting.separator))) {
    const seen = `The fields seem to be separated by ${shown(better)}, as in ${shown(lines[0] ?? '')}`;
    return [`${seen}, but the table splits at ${shown(splitting.separator)}. Use ${splitting.setting(better)}.`];
  }
  const misfits = (row: readonly string[]) =>
    columns.filter(({ type }, i) => splitting.isChecked(row[i] ?? '', type) && !fits(row[i] ?? '', type));
  const plain = (word = '') => word.toLowerCase().replace(/[^\p{L}\d]/gu, '');
  const namesColumns = (row: readonly string[]) =>
    columns.filter(({ name }, i) => plain(name) === plain(row[i])).length * 2 > columns.length;
  const [first = [], ...others] = rows;
  const isOnlyMisfit =
    others.length > 0 &&
    misfits(first).length > 0 &&
    !/\d/.test(first.join('')) &&
    misfits(others[0] ?? []).length === 0;
  const headerLines = rows.slice(0, 10).findIndex(namesColumns) + 1 || Number(isOnlyMisfit);
  const header = `The line ${shown(lines[headerLines - 1] ?? '')} looks like a header, and is read as a row. Set the table property 'skip.header.line.count'='${skipped + headerLines}'.`;
  const body = rows.slice(headerLines);
  const misfitsByRow = body.map(misfits);
  const byColumn = columns.flatMap((column, i) => {
    const bad = body.filter((_, row) => misfitsByRow[row]?.includes(column));
    const example = bad[0]?.[i];
    if (example === undefined) return [];
    const share = `${bad.length} of the first ${body.length} rows`;
    return `The column ${column.name} (${typeName(column.type)}) is NULL in ${share}, such as for ${shown(example)}. ${remedyFor(example, column.type)}`;
  });
  return [
    ...(headerLines > 0 ? [header] : []),
    ...shapeWarnings(lines.slice(headerLines), body, columns.length, splitting),
    ...byColumn.slice(0, MAX_COLUMN_WARNINGS),
  ];
}

function jsonWarnings(lines: readonly string[], storage: StorageFormat, columns: readonly Field[]): string[] {
  const objects: Map<string, unknown>[] = [];
  for (const line of lines) {
    try {
      const object = JSON.parse(firstJsonObject(line) ?? '') as object;
      objects.push(new Map(Object.entries(object).map(([key, value]) => [key.toLowerCase(), value])));
    } catch {
      return [`Queries will fail on ${shown(line)}: JsonSerDe needs one whole JSON object on each line.`];
    }
  }
  const warnings = columns.flatMap(({ name, type }, i) => {
    if (!objects.some((object) => object.has(name) || object.has(`_col${i}`))) {
      return `The column ${name} is NULL, since none of the first ${objects.length} rows has that key.`;
    }
    if (type.kind === 'timestamp' && !storage.properties.has('timestamp.formats')) {
      const spelled = objects.flatMap((object) => JSON.stringify(object.get(name) ?? '').replace(/^"|"$/g, '') || []);
      const unread = spelled.find((value) => !isStoredTimestamp(value));
      return unread === undefined
        ? []
        : `The column ${name} (timestamp) is NULL for ${shown(unread)}. ${remedyFor(unread, type)}`;
    }
    const isBad = (value: unknown): value is string =>
      typeof value === 'string' && (isNumeric(type) || type.kind === 'date') && !fits(value, type);
    const example = objects.map((object) => object.get(name)).find(isBad);
    const effect = type.kind === 'date' ? 'fails' : type.kind === 'decimal' ? 'is NULL' : 'is read as 0';
    return example === undefined
      ? []
      : `The column ${name} (${typeName(type)}) ${effect} for ${shown(example)}. Make it a STRING, and convert it in a query.`;
  });
  return warnings.slice(0, MAX_COLUMN_WARNINGS);
}

/** `sample` is the lines after the `skipped` ones of the table's header. */
export function fitWarnings(
  sample: readonly string[],
  storage: StorageFormat,
  columns: readonly Field[],
  skipped: number,
): string[] {
  const { encoding } = classify(storage);
  const lines = sample.filter((line) => line !== '');
  if (lines.length === 0 || encoding === 'regex') return [];
  const hasEmptyRows = lines.length < sample.length && columns.length > 1;
  const empty =
    encoding === 'json'
      ? "An empty line fails a query, unless 'text.null.empty.line'='true' makes it a row of NULLs."
      : 'Each empty line is read as a row.';
  return [
    ...(encoding === 'json' ? jsonWarnings(lines, storage, columns) : fieldWarnings(lines, storage, columns, skipped)),
    ...(hasEmptyRows ? [empty] : []),
  ];
}
