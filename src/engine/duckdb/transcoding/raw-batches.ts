// The engine's vectors on their way to a worker thread. The main thread only copies blocks of memory. Long strings stay
// in the engine's, where the worker follows their pointers, so a chunk must outlive the work on its rows.
import bindings, { type DataChunk, type Vector as EngineVector } from '@duckdb/node-bindings';
import { isNullAt } from '../../../core/data/column-batch.js';
import { childTypes, isTimestamp, SMALLINT, BIGINT, type HiveType } from '../../../core/data/types.js';
import { sumOf } from '../../../core/lists.js';
import { MAX_INT64_DIGITS, wordsOf } from '../../../formats/vectors.js';
import { storedFields } from '../../../functions/duckdb/types.js';
import { MAX_INLINE } from '../vector-strings.js';

/** `length` rows of an engine vector, from the row `first`, in the engine's layout. */
export interface RawVector {
  readonly first: number;
  readonly length: number;
  readonly data: Uint8Array;
  /** It starts with the byte that has the first row's bit. */
  readonly validity: Uint8Array | undefined;
  /** The fields of a struct, the elements of a list, or a map's keys and values. */
  readonly children: readonly RawVector[];
  /** With its children and its strings. */
  readonly bytes: number;
}

export interface RawBatch {
  readonly rowCount: number;
  readonly columns: readonly RawVector[];
}

// A string is four words, of which its length is the first. A list is four too: a 64-bit offset and a 64-bit length.
export const ENTRY_WORDS = 4;
const NO_DATA = new Uint8Array();

const hasStrings = ({ kind }: HiveType) => ['string', 'varchar', 'char', 'binary'].includes(kind);
const hasLists = ({ kind }: HiveType) => kind === 'array' || kind === 'map';

/** The types of the fields, if the engine has a value as a struct. */
function fieldTypesOf(type: HiveType): readonly HiveType[] | undefined {
  if (isTimestamp(type)) return type.precision === 'nanos' ? [BIGINT, SMALLINT] : undefined;
  return type.kind === 'struct' || type.kind === 'uniontype' ? storedFields(type).map((each) => each.type) : undefined;
}

function widthOf(type: HiveType): number {
  switch (type.kind) {
    case 'void':
    case 'boolean':
    case 'tinyint':
      return 1;
    case 'smallint':
      return 2;
    case 'int':
    case 'date':
    case 'float':
    case 'interval_year_month':
      return 4;
    case 'bigint':
    case 'double':
    case 'timestamp':
    case 'timestamptz':
    case 'interval_day_time':
      return 8;
    case 'decimal':
      return type.precision > MAX_INT64_DIGITS ? 16 : type.precision > 9 ? 8 : type.precision > 4 ? 4 : 2;
    default:
      return 4 * ENTRY_WORDS;
  }
}

/** The rows `from` up to `to`, still in the engine's memory. */
function viewVector(source: EngineVector, type: HiveType, from: number, to: number): RawVector {
  const length = to - from;
  const mask: Uint8Array | null = length > 0 ? bindings.vector_get_validity(source, Math.ceil(to / 64) * 8) : null;
  const validity = mask ?? undefined;
  const fields = fieldTypesOf(type);
  const width = fields || length === 0 ? 0 : widthOf(type);
  const data = width > 0 ? bindings.vector_get_data(source, to * width).subarray(from * width) : NO_DATA;
  let children = fields?.map((field, i) => viewVector(bindings.struct_vector_get_child(source, i), field, from, to));
  let bytes = data.length;
  if (hasStrings(type)) {
    const words = wordsOf(data);
    for (let row = 0; row < length; row++) {
      const size = (words[ENTRY_WORDS * row] ?? 0) >>> 0;
      if (size > MAX_INLINE && !isNullAt(validity, from + row)) bytes += size;
    }
  } else if (hasLists(type)) {
    const words = wordsOf(data);
    let [start, end] = [Infinity, 0];
    for (let row = 0; row < length; row++) {
      const count = words[ENTRY_WORDS * row + 2] ?? 0;
      if (count === 0 || isNullAt(validity, from + row)) continue;
      start = Math.min(start, words[ENTRY_WORDS * row] ?? 0);
      end = Math.max(end, (words[ENTRY_WORDS * row] ?? 0) + count);
    }
    const items = bindings.list_vector_get_child(source);
    const partOf = (i: number) => (type.kind === 'map' ? bindings.struct_vector_get_child(items, i) : items);
    children = childTypes(type).map((part, i) => viewVector(partOf(i), part, Math.min(start, end), end));
  }
  children ??= [];
  bytes += sumOf(children, (child) => child.bytes);
  return { first: from, length, data, validity: validity?.subarray(from >> 3), children, bytes };
}

export const bytesIn = ({ columns }: RawBatch): number => sumOf(columns, ({ bytes }) => bytes);

/** The first columns of a chunk, in batches of at most `maxBytes`, or of one row. They are still in the engine's memory. */
export function* viewChunk(
  chunk: DataChunk,
  types: readonly HiveType[],
  maxBytes: number,
  [from, to] = [0, bindings.data_chunk_get_size(chunk)],
): Generator<RawBatch, void, void> {
  const columns = types.map((type, i) => viewVector(bindings.data_chunk_get_vector(chunk, i), type, from, to));
  const batch = { rowCount: to - from, columns };
  if (batch.rowCount === 1 || bytesIn(batch) <= maxBytes) return yield batch;
  const middle = (from + to) >> 1;
  yield* viewChunk(chunk, types, maxBytes, [from, middle]);
  yield* viewChunk(chunk, types, maxBytes, [middle, to]);
}

const PAGE_BYTES = 1 << 20;
// Shared memory puts no pressure on the collector, so it would pile up if it were not used again.
const freePages: WeakRef<SharedArrayBuffer>[] = [];

function takePage(bytes: number): SharedArrayBuffer {
  while (freePages.length > 0) {
    const page = freePages.pop()?.deref();
    if (page && page.byteLength >= bytes) return page;
  }
  return new SharedArrayBuffer(Math.max(2 ** Math.ceil(Math.log2(bytes)), PAGE_BYTES));
}

/** Copies of batches, in memory that workers can read. */
export class SharedBatches {
  readonly batches: RawBatch[] = [];
  private readonly pages: SharedArrayBuffer[] = [];
  private used = 0;

  add({ rowCount, columns }: RawBatch): void {
    this.batches.push({ rowCount, columns: columns.map((column) => this.copyVector(column)) });
  }

  /** Once no worker reads them any more. */
  release(): void {
    for (const page of this.pages.splice(0)) freePages.push(new WeakRef(page));
  }

  private copyVector(vector: RawVector): RawVector {
    const { data, validity, children } = vector;
    const copies = children.map((child) => this.copyVector(child));
    return { ...vector, data: this.copy(data), validity: validity && this.copy(validity), children: copies };
  }

  private copy(bytes: Uint8Array): Uint8Array {
    let page = this.pages.at(-1);
    if (!page || this.used + bytes.length > page.byteLength) {
      this.pages.push((page = takePage(bytes.length)));
      this.used = 0;
    }
    const copy = new Uint8Array(page, this.used, bytes.length);
    // `set` would copy into shared memory a word at a time.
    if (bytes.length > 0) Buffer.from(page, this.used, bytes.length).fill(bytes);
    this.used += Math.ceil(bytes.length / 16) * 16;
    return copy;
  }
}
