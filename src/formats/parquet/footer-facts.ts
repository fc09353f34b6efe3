// What a Parquet footer says apart from its row groups, read without holding the thread for long.
import { createHash } from 'node:crypto';
import { closeSync, constants, fstatSync, openSync, read } from 'node:fs';
import { promisify } from 'node:util';
import type { Pacer } from '../../core/runtime/pacer.js';
import { footerBytes } from './footer.js';
import { Converted, ELEMENT, FILE, LOGICAL, PAIR, Physical, TIME_UNIT, TIMESTAMP } from './ids.js';
import { editsToTry, type SchemaEdit } from './schema-edits.js';
import { Struct } from './thrift-struct.js';

/** Most footers fit, so that one read gets them. */
const TAIL_BYTES = 16 * 1024;
/** The rest of a value, such as Spark's copy of the schema, is of no use. */
const MAX_VALUE_BYTES = 100;
const ENCRYPTED_MAGIC = Buffer.from('PARE');

export interface FooterFacts {
  /** Equal for files with the same columns. */
  readonly schema: string;
  /** The timestamp columns that count milliseconds, in lower case. */
  readonly millis: readonly string[];
  readonly hasInt96: boolean;
  /** Those that DuckDB may need to read the file right. */
  readonly edits: readonly SchemaEdit[];
  readonly createdBy: string;
  readonly metadata: ReadonlyMap<string, string>;
}

export const textOf = (struct: Struct, id: number, maxBytes?: number): string =>
  struct.bytes(id)?.toString('utf8', 0, maxBytes) ?? '';

export const keyValuesOf = (footer: Struct, maxBytes?: number): Map<string, string> =>
  new Map(footer.structs(FILE.metadata).map((pair) => [textOf(pair, PAIR.key), textOf(pair, PAIR.value, maxBytes)]));

const countsMillis = (element: Struct) =>
  element.number(ELEMENT.converted) === Converted.timestampMillis ||
  element.struct(ELEMENT.logical)?.struct(LOGICAL.timestamp)?.struct(TIMESTAMP.unit)?.has(TIME_UNIT.millis);

const readAt = promisify(read);

/** Only the reads go to the thread pool: a trip there costs more than opening a file that was just listed. */
async function readFooterBytes(file: string): Promise<Buffer> {
  // Without the flag, opening a named pipe would hold the thread for ever.
  const descriptor = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const { size } = fstatSync(descriptor);
    const last = async (count: number) => {
      const { buffer, bytesRead } = await readAt(descriptor, Buffer.allocUnsafe(count), 0, count, size - count);
      return buffer.subarray(0, bytesRead);
    };
    const tail = await last(Math.min(size, TAIL_BYTES));
    if (tail.subarray(-ENCRYPTED_MAGIC.length).equals(ENCRYPTED_MAGIC))
      throw new Error('It is encrypted, which is not supported');
    const length = footerBytes(tail) ?? Infinity;
    if (length > size) throw new Error('It is not a Parquet file, or it is truncated');
    return length <= tail.length ? tail.subarray(-length) : await last(length);
  } finally {
    closeSync(descriptor);
  }
}

export async function readFooterFacts(file: string, pacer: Pacer): Promise<FooterFacts> {
  const footer = await Struct.decodeWithout(FILE.rowGroups, await readFooterBytes(file), pacer);
  const elements = footer.structs(FILE.schema);
  const hash = createHash('sha256');
  for (const element of elements) hash.update(element.encode());
  // GeoParquet gives its types here, and not in the schema.
  hash.update(keyValuesOf(footer).get('geo') ?? '');
  return {
    schema: hash.digest('base64'),
    millis: elements.filter(countsMillis).map((element) => textOf(element, ELEMENT.name).toLowerCase()),
    hasInt96: elements.some((element) => element.number(ELEMENT.type) === Physical.int96),
    edits: editsToTry(elements),
    createdBy: textOf(footer, FILE.createdBy),
    metadata: keyValuesOf(footer, MAX_VALUE_BYTES),
  };
}
