// Vectors from formats that store a row at a time.
import { viewOf } from '../../core/data/column-batch.js';
import { childTypes, TINYINT, type HiveType } from '../../core/data/types.js';
import { ByteSink } from '../byte-sink.js';
import { BATCH_BYTES, MAX_BATCH_ROWS, type DecodedBatch } from '../codec.js';
import { MAX_INT64_DIGITS, nullVector, type Values, type Vector } from '../vectors.js';

const BLANK = 0x20;
/** A double holds a number of this many bytes exactly. */
const MAX_SHORT_DECIMAL_BYTES = 6;
const NO_BYTES = Buffer.alloc(0);
const ALL_PRESENT = new Uint8Array();

function resized(present: Uint8Array, length: number): Uint8Array {
  const copy = new Uint8Array(length).fill(1);
  copy.set(present.subarray(0, length));
  return copy;
}

/** The types of a vector's children. */
export const partsOf = (type: HiveType): readonly HiveType[] =>
  type.kind === 'uniontype' ? [TINYINT, ...type.members] : childTypes(type);

/** Takes the values of one column. The caller appends to the children of a list or struct itself. */
export class ColumnBuilder {
  readonly children: readonly ColumnBuilder[];
  /** The type's. Types have many shapes, which makes asking one for it slow in a loop over values. */
  readonly kind: HiveType['kind'];
  private length = 0;
  /** The rows past its end have values. */
  private present: Uint8Array = ALL_PRESENT;
  private words = new Int32Array(64);
  private wordCount = 0;
  private seconds: number[] = [];
  private sink = new ByteSink();
  private source: Uint8Array = NO_BYTES;
  private sourceView = viewOf(NO_BYTES);
  /** The most characters of a CHAR or VARCHAR; else 0. */
  private readonly maxLength: number;
  /** What the unscaled values of a decimal stay below. */
  private readonly decimalLimit: number;

  constructor(readonly type: HiveType) {
    this.kind = type.kind;
    this.maxLength = type.kind === 'char' || type.kind === 'varchar' ? type.length : 0;
    this.decimalLimit = type.kind === 'decimal' ? Number(`1e${type.precision}`) : 0;
    this.children = partsOf(type).map((child) => new ColumnBuilder(child));
  }

  null(): void {
    if (this.length >= this.present.length) this.present = resized(this.present, 4 * this.length + 64);
    this.present[this.length++] = 0;
  }

  /** An integer, a day, the bits of a float, or the length of a list. */
  int32(value: number): void {
    this.length++;
    this.word(value);
  }

  /** A bigint, or the bits of a double. */
  int64(low: number, high: number): void {
    this.int32(low);
    this.word(high);
  }

  struct(): void {
    this.length++;
  }

  time(seconds: number, nanos: number): void {
    this.seconds.push(seconds);
    this.int32(nanos);
  }

  /** From two's complement, highest byte first. Rounds half up to the column's scale, and is NULL if it doesn't fit. */
  decimal(bytes: Buffer, scale: number, start = 0, end = bytes.length): void {
    const { type } = this;
    const size = end - start;
    if (type.kind !== 'decimal' || size === 0 || size > 64 || Math.abs(scale) > 128) return this.null();
    if (size <= MAX_SHORT_DECIMAL_BYTES && scale <= type.scale) {
      let short = ((bytes[start] ?? 0) << 24) >> 24;
      for (let i = start + 1; i < end; i++) short = short * 256 + (bytes[i] ?? 0);
      for (let i = scale; i < type.scale; i++) short *= 10;
      if (Math.abs(short) < Math.min(this.decimalLimit, Number.MAX_SAFE_INTEGER)) {
        this.int64(short, Math.floor(short / 2 ** 32));
        for (let words = type.precision > MAX_INT64_DIGITS ? 2 : 0; words > 0; words--) this.word(short < 0 ? -1 : 0);
        return;
      }
    }
    let value = BigInt.asIntN(size * 8, BigInt(`0x${bytes.toString('hex', start, end)}`));
    if (scale !== type.scale) {
      const factor = 10n ** BigInt(Math.abs(scale - type.scale));
      value = scale < type.scale ? value * factor : (value + (value < 0n ? -factor : factor) / 2n) / factor;
    }
    if ((value < 0n ? -value : value) >= 10n ** BigInt(type.precision)) return this.null();
    this.length++;
    for (let words = type.precision > MAX_INT64_DIGITS ? 4 : 2; words > 0; words--, value >>= 32n) {
      this.word(Number(BigInt.asIntN(32, value)));
    }
  }

  /** Text is cut to the length of its type. */
  text(source: DataView, start: number, end: number): void {
    const { sink } = this;
    sink.copy(source, start, (this.maxLength > 0 ? this.endWithinLength(source, start, end) : end) - start);
    this.int32(sink.length);
  }

  /** As `text`. */
  bytes(source: Uint8Array, start = 0, end = source.length): void {
    if (source !== this.source) this.sourceView = viewOf((this.source = source));
    this.text(this.sourceView, start, end);
  }

  /** Gives the values so far, and starts again. */
  finish(): Vector {
    const { length, sink } = this;
    const present = this.present === ALL_PRESENT ? undefined : resized(this.present, length);
    const values = this.values();
    [this.length, this.wordCount, this.present, this.seconds] = [0, 0, ALL_PRESENT, []];
    // The next batch is likely of the same size, and growing to it would copy it twice over.
    this.sink = new ByteSink(sink.length + (sink.length >> 3));
    return { ...values, length, present };
  }

  private endWithinLength(source: DataView, start: number, end: number): number {
    for (let i = start, left = this.maxLength; i < end; i++)
      if ((source.getUint8(i) & 0xc0) !== 0x80 && left-- === 0) end = i;
    while (this.kind === 'char' && end > start && source.getUint8(end - 1) === BLANK) end--;
    return end;
  }

  private word(value: number): void {
    if (this.wordCount === this.words.length) this.growWords();
    this.words[this.wordCount++] = value;
  }

  private growWords(): void {
    const larger = new Int32Array(this.wordCount * 4);
    larger.set(this.words);
    this.words = larger;
  }

  private values(): Values {
    const words = this.words.slice(0, this.wordCount);
    const children = this.children.map((child) => child.finish());
    const { kind } = nullVector(this.type, 0);
    switch (kind) {
      case 'int32':
        return { kind, values: words };
      case 'int64':
      case 'int128':
        return { kind, values: new BigInt64Array(words.buffer) };
      case 'float':
        return { kind, values: new Float32Array(words.buffer) };
      case 'double':
        return { kind, values: new Float64Array(words.buffer) };
      case 'bytes': {
        const offsets = new Uint32Array(words.length + 1);
        offsets.set(words, 1);
        return { kind, bytes: this.sink.contents(), offsets };
      }
      case 'times':
        return { kind, seconds: new Float64Array(this.seconds), nanos: words };
      case 'list':
        return { kind, lengths: words, children };
      case 'struct':
        return { kind, children };
    }
  }
}

/** Cuts the rows that its columns are given into batches. */
export class BatchBuilder {
  readonly columns: readonly ColumnBuilder[];
  /** The position in the file of the next batch. */
  firstRow = 0;
  private rowCount = 0;
  private bytes = 0;

  constructor(types: readonly HiveType[]) {
    this.columns = types.map((type) => new ColumnBuilder(type));
  }

  /** Counts rows that were appended from so many bytes, and says whether it is time to `finish`. */
  added(rows: number, bytes: number): boolean {
    this.rowCount += rows;
    this.bytes += bytes;
    return this.isFull;
  }

  get isFull(): boolean {
    return this.rowCount >= MAX_BATCH_ROWS || this.bytes >= BATCH_BYTES;
  }

  finish(): DecodedBatch {
    const { rowCount, firstRow } = this;
    [this.rowCount, this.bytes, this.firstRow] = [0, 0, firstRow + rowCount];
    return { rowCount, firstRow, columns: this.columns.map((column) => column.finish()) };
  }
}
