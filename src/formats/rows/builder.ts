// Vectors from formats that store a row at a time.
import { copyWords, viewOf } from '../../core/data/column-batch.js';
import { childTypes, TINYINT, type HiveType } from '../../core/data/types.js';
import { ByteSink } from '../byte-sink.js';
import { BATCH_BYTES, MAX_BATCH_ROWS, type DecodedBatch } from '../codec.js';
import { MAX_INT64_DIGITS, nullVector, type Values, type Vector } from '../vectors.js';

const BLANK = 0x20;
/** A double holds a number of this many bytes exactly. */
const MAX_SHORT_DECIMAL_BYTES = 6;
const NO_BYTES = Buffer.alloc(0);

/** The types of a vector's children. */
export const partsOf = (type: HiveType): readonly HiveType[] =>
  type.kind === 'uniontype' ? [TINYINT, ...type.members] : childTypes(type);

/** Takes the values of one column. The caller appends to the children of a list or struct itself. */
export class ColumnBuilder {
  readonly children: readonly ColumnBuilder[];
  /** The type's. Types have many shapes, which makes asking one for it slow in a loop over values. */
  readonly kind: HiveType['kind'];
  private length = 0;
  /** A 1 for each NULL. The rows past its end have values. */
  private nulls: Buffer = NO_BYTES;
  private words = new Int32Array(64);
  private wordCount = 0;
  private seconds: number[] = [];
  private text = new ByteSink();
  private textView = viewOf(this.text.buffer);
  private source: Uint8Array = NO_BYTES;
  private sourceView = viewOf(NO_BYTES);
  /** What the unscaled values of a decimal stay below. */
  private readonly decimalLimit: number;

  constructor(readonly type: HiveType) {
    this.kind = type.kind;
    this.decimalLimit = type.kind === 'decimal' ? Number(`1e${type.precision}`) : 0;
    this.children = partsOf(type).map((child) => new ColumnBuilder(child));
  }

  null(): void {
    if (this.length >= this.nulls.length) this.nulls = Buffer.concat([this.nulls], 2 * this.length + 64);
    this.nulls[this.length++] = 1;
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
  bytes(source: Uint8Array, start = 0, end = source.length): void {
    const { text } = this;
    if (this.kind === 'char' || this.kind === 'varchar') end = this.endWithinLength(source, start, end);
    if (text.length + end - start > text.buffer.length) this.textView = viewOf(text.reserve(end - start));
    if (source !== this.source) [this.source, this.sourceView] = [source, viewOf(source)];
    copyWords(this.sourceView, start, this.textView, text.length, end - start);
    this.int32((text.length += end - start));
  }

  /** Gives the values so far, and starts again. */
  finish(): Vector {
    const { length, nulls } = this;
    const present = nulls.length > 0 ? new Uint8Array(length).fill(1) : undefined;
    if (present) for (let i = Math.min(length, nulls.length) - 1; i >= 0; i--) present[i] = 1 - (nulls[i] ?? 0);
    const values = this.values();
    const textBytes = this.text.length;
    [this.length, this.wordCount, this.nulls, this.seconds, this.text] = [0, 0, NO_BYTES, [], new ByteSink()];
    // The next batch is likely of the same size, and growing to it would copy it twice over.
    this.textView = viewOf(this.text.reserve(textBytes + (textBytes >> 3)));
    return { ...values, length, present };
  }

  private endWithinLength(source: Uint8Array, start: number, end: number): number {
    const { type } = this;
    if (type.kind !== 'char' && type.kind !== 'varchar') return end;
    for (let i = start, left = type.length; i < end; i++)
      if (((source[i] ?? 0) & 0xc0) !== 0x80 && left-- === 0) end = i;
    while (type.kind === 'char' && end > start && source[end - 1] === BLANK) end--;
    return end;
  }

  private word(value: number): void {
    if (this.wordCount === this.words.length) {
      const larger = new Int32Array(this.wordCount * 2);
      larger.set(this.words);
      this.words = larger;
    }
    this.words[this.wordCount++] = value;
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
        return { kind, bytes: this.text.contents(), offsets };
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
    return (this.rowCount += rows) >= MAX_BATCH_ROWS || (this.bytes += bytes) >= BATCH_BYTES;
  }

  finish(): DecodedBatch {
    const { rowCount, firstRow } = this;
    [this.rowCount, this.bytes, this.firstRow] = [0, 0, firstRow + rowCount];
    return { rowCount, firstRow, columns: this.columns.map((column) => column.finish()) };
  }
}
