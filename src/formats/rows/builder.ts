// Vectors from formats that store a row at a time.
import { copyBytes } from '../../core/data/column-batch.js';
import { childTypes, TINYINT, type HiveType } from '../../core/data/types.js';
import { ByteSink } from '../byte-sink.js';
import { BATCH_BYTES, MAX_BATCH_ROWS, type DecodedBatch } from '../codec.js';
import { MAX_INT64_DIGITS, nullVector, type Values, type Vector } from '../vectors.js';

const BLANK = 0x20;

/** The types of a vector's children. */
export const partsOf = (type: HiveType): readonly HiveType[] =>
  type.kind === 'uniontype' ? [TINYINT, ...type.members] : childTypes(type);

/** Takes the values of one column. The caller appends to the children of a list or struct itself. */
export class ColumnBuilder {
  readonly children: readonly ColumnBuilder[];
  private length = 0;
  private nullRows: number[] = [];
  private words = new Int32Array(64);
  private wordCount = 0;
  private seconds: number[] = [];
  private text = new ByteSink();

  constructor(readonly type: HiveType) {
    this.children = partsOf(type).map((child) => new ColumnBuilder(child));
  }

  null(): void {
    this.nullRows.push(this.length++);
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
  decimal(bytes: Buffer, scale: number): void {
    const { type } = this;
    if (type.kind !== 'decimal' || bytes.length === 0 || bytes.length > 64 || Math.abs(scale) > 128) return this.null();
    let value = BigInt.asIntN(bytes.length * 8, BigInt(`0x${bytes.toString('hex')}`));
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
    const { type, text } = this;
    if (type.kind === 'char' || type.kind === 'varchar') {
      for (let i = start, left = type.length; i < end; i++)
        if (((source[i] ?? 0) & 0xc0) !== 0x80 && left-- === 0) end = i;
      while (type.kind === 'char' && end > start && source[end - 1] === BLANK) end--;
    }
    copyBytes(source, start, text.reserve(end - start), text.length, end - start);
    this.int32((text.length += end - start));
  }

  /** Gives the values so far, and starts again. */
  finish(): Vector {
    const { length, nullRows } = this;
    const present = nullRows.length > 0 ? new Uint8Array(length).fill(1) : undefined;
    if (present) for (const row of nullRows) present[row] = 0;
    const values = this.values();
    [this.length, this.wordCount, this.nullRows, this.seconds, this.text] = [0, 0, [], [], new ByteSink()];
    return { ...values, length, present };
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
        return { kind, seconds: Float64Array.from(this.seconds), nanos: words };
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
