// Masks UTF-8 as Hive masks UTF-16 units: a character outside the basic plane is two units of the last class.
import { wellFormed } from '../../../core/data/surrogates.js';
import { hostFunction, type ByteOutput, type ByteRange } from '../../host.js';
import { text, type Sql } from '../../sql.js';
import { memoize } from '../memoize.js';

export const UNMASKED = -1;
export const CLASSES = [/\p{Lu}/u, /\p{Ll}/u, /\p{Nd}/u, /./s];
const OTHER = CLASSES.length - 1;
const [NOTHING, QUESTION_MARK] = [Buffer.from(''), Buffer.from('?')];

/** A value is cut in two at `cut`, which counts from the end when negative, and one of the parts is masked. */
export type Coverage = readonly [cut: number, masksHead: boolean];

interface Mask {
  readonly cut: number;
  readonly masksHead: boolean;
  /** For each class, the UTF-8 of its replacement, which is empty if it has none. */
  readonly replacements: readonly Uint8Array[];
  /** What each ASCII character becomes, where that is always ASCII too. */
  readonly ascii: Uint8Array | undefined;
}

/** One more than the class of each UTF-16 unit that has been met. */
const knownClasses = new Uint8Array(0x10000);

const classOf = (unit: number) =>
  (knownClasses[unit] ||= CLASSES.findIndex((members) => members.test(String.fromCharCode(unit))) + 1) - 1;

const maskOf = memoize((written): Mask => {
  const [cut = 0, masksHead, ...codes] = written.split(',').map(Number);
  const replacements = codes.map((code) =>
    Buffer.from(code === UNMASKED ? '' : wellFormed(String.fromCodePoint(code))),
  );
  const ascii = new Uint8Array(0x80).map((_, unit) => replacements[classOf(unit)]?.[0] ?? unit);
  const staysAscii = replacements.every(({ length }) => length <= 1);
  return { cut, masksHead: masksHead === 1, replacements, ascii: staysAscii ? ascii : undefined };
});

const sizeOf = (lead: number) => (lead < 0x80 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4);

function unitAt(view: DataView, at: number, size: number): number {
  let unit = view.getUint8(at) & (size === 1 ? 0x7f : 0x7f >> size);
  for (let i = 1; i < size; i++) unit = (unit << 6) | (view.getUint8(at + i) & 0x3f);
  return unit;
}

/** Where the cut falls among the bytes. Between the two units of a character, that is after its second byte. */
function cutOf({ view, start, end }: ByteRange, cut: number): number {
  let at = cut < 0 ? end : start;
  let left = Math.abs(cut);
  if (cut < 0) {
    while (left > 0 && at > start) {
      const byte = view.getUint8(--at);
      left -= byte >= 0xf0 ? 2 : Number((byte & 0xc0) !== 0x80);
    }
    return left < 0 ? at + 2 : at;
  }
  while (left > 0 && at < end) {
    const size = sizeOf(view.getUint8(at));
    at += size;
    left -= size === 4 ? 2 : 1;
  }
  return left < 0 ? at - 2 : at;
}

function put(bytes: Buffer, at: number, character: Uint8Array): number {
  for (let i = 0; i < character.length; i++) bytes[at + i] = character[i] ?? 0;
  return at + character.length;
}

function maskCharacters(output: ByteOutput, view: DataView, start: number, end: number, mask: Mask): void {
  const { ascii, replacements } = mask;
  const bytes = output.reserve(4 * (end - start));
  let to = output.length;
  for (let at = start; at < end;) {
    const lead = view.getUint8(at);
    if (lead < 0x80 && ascii) {
      bytes[to++] = ascii[lead] ?? 0;
      at++;
      continue;
    }
    const size = sizeOf(lead);
    const replacement = replacements[size === 4 ? OTHER : classOf(unitAt(view, at, size))] ?? NOTHING;
    if (replacement.length === 0) for (let i = 0; i < size; i++) bytes[to++] = view.getUint8(at + i);
    else to = put(bytes, size === 4 ? put(bytes, to, replacement) : to, replacement);
    at += size;
  }
  output.length = to;
}

function writeMasked(output: ByteOutput, value: ByteRange, mask: Mask): void {
  const { view, start, end } = value;
  const cut = cutOf(value, mask.cut);
  const partsPair = cut < end && (view.getUint8(cut) & 0xc0) === 0x80;
  const headEnd = partsPair ? cut - 2 : cut;
  const tailStart = partsPair ? cut + 2 : cut;
  if (mask.masksHead) maskCharacters(output, view, start, headEnd, mask);
  else output.copy(view, start, headEnd - start);
  if (partsPair) maskHalf(output, view, headEnd, mask);
  if (mask.masksHead) output.copy(view, tailStart, end - tailStart);
  else maskCharacters(output, view, tailStart, end, mask);
}

/** Java writes the half of a pair that is left as a question mark. */
function maskHalf(output: ByteOutput, view: DataView, at: number, { masksHead, replacements }: Mask): void {
  const replacement = replacements[OTHER] ?? NOTHING;
  if (replacement.length === 0) return output.copy(view, at, 4);
  const halves = Buffer.concat(masksHead ? [replacement, QUESTION_MARK] : [QUESTION_MARK, replacement]);
  output.length = put(output.reserve(halves.length), output.length, halves);
}

const hostMask = hostFunction({
  name: 'mask',
  takes: ['textBytes', 'text'],
  returns: 'text',
  write: (output) => (value, written) => writeMasked(output, value, maskOf(written)),
});

/** `codes` has the code point that replaces each of the `CLASSES`. The value must have no stray bytes. */
export const maskText = (value: Sql, [cut, masksHead]: Coverage, codes: readonly number[]): Sql =>
  hostMask(value, text([cut, Number(masksHead), ...codes.slice(0, CLASSES.length)].join()));
