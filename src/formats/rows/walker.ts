import { at } from '../../core/lists.js';
import type { HiveType } from '../../core/data/types.js';
import { entryAt } from '../byte-strings.js';
import { expectKind, int128At, numberAt, wordsOf, type Vector } from '../vectors.js';
import { partsOf } from './builder.js';

/** Goes through a vector a row at a time, for a format that stores rows. The getters give the current value. */
export class ColumnWalker {
  readonly children: readonly ColumnWalker[];
  private row = 0;
  private index = -1;
  private readonly words: Int32Array | undefined;

  constructor(
    private readonly vector: Vector,
    readonly type: HiveType,
  ) {
    const parts = partsOf(type);
    this.children =
      'children' in vector ? vector.children.map((child, i) => new ColumnWalker(child, at(parts, i))) : [];
    this.words = vector.kind === 'int64' ? wordsOf(vector.values) : undefined;
  }

  /** Moves to the next row; false when it is NULL. */
  next(): boolean {
    const hasValue = this.vector.present?.[this.row] !== 0;
    this.row++;
    if (hasValue) this.index++;
    return hasValue;
  }

  /** A number of up to 32 bits, a day, a boolean or a floating-point number. */
  get number(): number {
    const { vector } = this;
    return 'values' in vector ? Number(vector.values[this.index]) : NaN;
  }

  /** Any integer, or an unscaled decimal; a number when that is exact. */
  get integer(): number | bigint {
    const { vector, words, index } = this;
    if (vector.kind === 'int128') return int128At(vector.values, index);
    if (!words) return this.number;
    const value = numberAt(words, index);
    return Number.isSafeInteger(value) ? value : at(expectKind(vector, 'int64').values, index);
  }

  get bytes(): Uint8Array {
    const strings = expectKind(this.vector, 'bytes');
    return entryAt(strings, strings.indexes?.[this.index] ?? this.index);
  }

  get seconds(): number {
    return at(expectKind(this.vector, 'times').seconds, this.index);
  }

  get nanos(): number {
    return at(expectKind(this.vector, 'times').nanos, this.index);
  }

  get listLength(): number {
    return at(expectKind(this.vector, 'list').lengths, this.index);
  }

  /** Moves every child of a union on, and gives the tag. The member that it names may still be NULL. */
  nextMember(): { tag: number; member: ColumnWalker | undefined } {
    const moved = this.children.map((child) => child.next());
    const tag = at(this.children, 0).number;
    return { tag, member: moved[tag + 1] ? this.children[tag + 1] : undefined };
  }
}

/** Two's complement, highest byte first, in `size` bytes or else as few as possible. */
export function twosComplement(
  value: bigint,
  size = ((value < 0n ? ~value : value).toString(2).length >> 3) + 1,
): Buffer {
  if (BigInt.asIntN(size * 8, value) !== value) throw new Error(`The decimal ${value} does not fit in ${size} bytes`);
  return Buffer.from(
    BigInt.asUintN(size * 8, value)
      .toString(16)
      .padStart(size * 2, '0'),
    'hex',
  );
}
