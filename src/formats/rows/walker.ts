import { at } from '../../core/lists.js';
import { viewOf } from '../../core/data/column-batch.js';
import type { HiveType } from '../../core/data/types.js';
import type { ByteSink } from '../byte-sink.js';
import { entryAt } from '../byte-strings.js';
import { expectKind, integerAt, wordsOf, type Vector } from '../vectors.js';
import { partsOf } from './builder.js';

/** Appends one value in a format's encoding. */
export type Write = (sink: ByteSink) => void;

/** Writes up to `count` rows, until the sink has `bytes`. Gives their number. */
export function writeRows(sink: ByteSink, write: Write, count: number, bytes: number): number {
  let rows = 0;
  for (; rows < count && sink.length < bytes; rows++) write(sink);
  return rows;
}

const [NO_WORDS, NO_OFFSETS, NO_SECONDS] = [new Int32Array(), new Uint32Array(), new Float64Array()];
const NO_BYTES = viewOf(new Uint8Array());

function wordsIn(vector: Vector): Int32Array {
  if ('values' in vector) return wordsOf(vector.values);
  return vector.kind === 'times' ? vector.nanos : vector.kind === 'list' ? vector.lengths : NO_WORDS;
}

/**
 * Goes through a vector a row at a time, for a format that stores rows. The getters give the current value. Every
 * walker has fields of the same classes, whatever its vector is, which lets the compiler make plain loads of them.
 */
export class ColumnWalker {
  readonly children: readonly ColumnWalker[];
  private row = 0;
  private index = -1;
  private readonly present: Uint8Array | undefined;
  private readonly words: Int32Array;
  private readonly wordsPerValue: number;
  private readonly wholeSeconds: Float64Array;
  private readonly text: DataView;
  private readonly offsets: Uint32Array;
  private readonly indexes: Int32Array | undefined;

  constructor(
    private readonly vector: Vector,
    readonly type: HiveType,
  ) {
    const parts = partsOf(type);
    this.children =
      'children' in vector ? vector.children.map((child, i) => new ColumnWalker(child, at(parts, i))) : [];
    this.present = vector.present;
    this.words = wordsIn(vector);
    this.wordsPerValue = vector.kind === 'int128' ? 4 : vector.kind === 'int64' || vector.kind === 'double' ? 2 : 1;
    this.wholeSeconds = vector.kind === 'times' ? vector.seconds : NO_SECONDS;
    const strings = vector.kind === 'bytes' ? vector : undefined;
    this.text = strings ? viewOf(strings.bytes) : NO_BYTES;
    this.offsets = strings?.offsets ?? NO_OFFSETS;
    this.indexes = strings?.indexes;
  }

  /** Moves to the next row; false when it is NULL. */
  next(): boolean {
    const hasValue = this.present?.[this.row] !== 0;
    this.row++;
    if (hasValue) this.index++;
    return hasValue;
  }

  /** A whole number of up to 32 bits, a day or a boolean. */
  get int32(): number {
    return this.words[this.index] ?? 0;
  }

  /** As `int32`, or a floating-point number. */
  get number(): number {
    const { vector } = this;
    return 'values' in vector ? Number(vector.values[this.index]) : NaN;
  }

  /** Any integer, or an unscaled decimal; a number when that is exact. */
  get integer(): number | bigint {
    return integerAt(this.words, this.wordsPerValue, this.index);
  }

  get bytes(): Uint8Array {
    return entryAt(expectKind(this.vector, 'bytes'), this.entry);
  }

  get byteLength(): number {
    return (this.offsets[this.entry + 1] ?? 0) - (this.offsets[this.entry] ?? 0);
  }

  get seconds(): number {
    return this.wholeSeconds[this.index] ?? 0;
  }

  get nanos(): number {
    return this.int32;
  }

  get listLength(): number {
    return this.int32;
  }

  /** The fewest bytes that hold the integer with its sign. */
  get twosComplementBytes(): number {
    const { words, wordsPerValue } = this;
    const first = this.index * wordsPerValue;
    const sign = (words[first + wordsPerValue - 1] ?? 0) >> 31;
    let top = wordsPerValue - 1;
    while (top > 0 && words[first + top] === sign) top--;
    return 4 * top + ((32 - Math.clz32((words[first + top] ?? 0) ^ sign)) >> 3) + 1;
  }

  /** Appends the integer in `size` bytes, which must be enough, highest first. */
  copyTwosComplementTo(sink: ByteSink, size: number): void {
    const { words, wordsPerValue } = this;
    const first = this.index * wordsPerValue;
    const sign = (words[first + wordsPerValue - 1] ?? 0) >> 31;
    const buffer = sink.reserve(size);
    for (let byte = size - 1; byte >= 0; byte--)
      buffer[sink.length++] = byte < 4 * wordsPerValue ? (words[first + (byte >> 2)] ?? 0) >> (8 * (byte & 3)) : sign;
  }

  copyFloatingTo(sink: ByteSink, isLittleEndian: boolean): void {
    const { words, wordsPerValue, index } = this;
    sink.reserve(8);
    for (let i = 0; i < wordsPerValue; i++, sink.length += 4) {
      const word = words[index * wordsPerValue + (isLittleEndian ? i : wordsPerValue - 1 - i)] ?? 0;
      sink.view.setInt32(sink.length, word, isLittleEndian);
    }
  }

  /** Appends the bytes of text or of a binary value. */
  copyTo(sink: ByteSink): void {
    sink.copy(this.text, this.offsets[this.entry] ?? 0, this.byteLength);
  }

  /** Moves every child of a union on, and gives the tag. The member that it names may still be NULL. */
  nextMember(): { tag: number; member: ColumnWalker | undefined } {
    const moved = this.children.map((child) => child.next());
    const tag = at(this.children, 0).int32;
    return { tag, member: moved[tag + 1] ? this.children[tag + 1] : undefined };
  }

  private get entry(): number {
    return this.indexes?.[this.index] ?? this.index;
  }
}
