// Rows on their way from a database to an engine, in a scratch file of Hive's text format.
import { open, type FileHandle } from 'node:fs/promises';
import { at } from '../../core/lists.js';
import type { Field, HiveType } from '../../core/data/types.js';
import { formatValue } from '../../core/data/value-text.js';
import { toBytes, type Value } from '../../core/data/values.js';
import { storedAs } from '../../formats/hive-formats.js';
import { RECORD_DELIMITER } from '../../formats/text/record-delimiters.js';
import type { HiveLayout } from '../../spi/scan.js';

const SEPARATOR = '\x01';
const ESCAPES: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r' };
// A reader would drop a byte order mark at the start of the file.
const SPECIAL = new RegExp(`[\\\\\n\r${SEPARATOR}\ufeff]`, 'g');

export class Spool {
  rows = 0;
  bytes = 0;
  private hasEscapes = false;

  private constructor(
    private readonly file: FileHandle,
    private readonly columns: readonly Field[],
  ) {}

  static async create(path: string, columns: readonly Field[]): Promise<Spool> {
    return new Spool(await open(path, 'wx', 0o600), columns);
  }

  /** A row may have further values after those of the columns. */
  async add(rows: readonly (readonly Value[])[]): Promise<void> {
    const lineOf = (row: readonly Value[]) =>
      this.columns.map(({ type }, i) => this.spell(at(row, i), type)).join(SEPARATOR);
    const text = Buffer.from(rows.map((row) => `${lineOf(row)}\n`).join(''));
    await this.file.writeFile(text);
    this.rows += rows.length;
    this.bytes += text.length;
  }

  /** Text without escapes is much faster to read. */
  get layout(): HiveLayout {
    const properties = new Map(this.hasEscapes ? [['escape.delim', '\\']] : []);
    // Whatever the session says of other text.
    properties.set(RECORD_DELIMITER, '\n');
    return { format: 'hive', storage: { ...storedAs('textfile'), properties }, columns: this.columns };
  }

  close(): Promise<void> {
    return this.file.close();
  }

  private spell(value: Value, type: HiveType): string {
    if (value === null) return '\\N';
    if (value instanceof Uint8Array) return toBytes(value).toString('base64');
    if (typeof value !== 'string') return formatValue(value, type);
    return value.replace(SPECIAL, (special) => {
      this.hasEscapes = true;
      return ESCAPES[special] ?? `\\${special}`;
    });
  }
}
