// Whole-column operations on text.
import { isAscii, isUtf8 } from 'node:buffer';
import { copyBytes } from '../core/data/column-batch.js';
import { hasEscapes, unescaped, withoutEscapes } from '../core/data/stray-bytes.js';
import { ByteSink } from './byte-sink.js';
import { bytesOf, type ByteStrings } from './vectors.js';

const BLANK = 0x20;

/** Strings whose buffer holds nothing else. */
export type OwnStrings = ByteStrings & { readonly bytes: Buffer };

export const entryAt = ({ bytes, offsets }: ByteStrings, index: number): Uint8Array =>
  bytes.subarray(offsets[index], offsets[index + 1]);

/** The bytes of all entries. */
export const allBytes = ({ bytes, offsets }: ByteStrings): Uint8Array => bytes.subarray(offsets[0], offsets.at(-1));

const continuesCharacter = (byte: number | undefined) => ((byte ?? 0) & 0xc0) === 0x80;

function rewrite(strings: ByteStrings, append: (sink: ByteSink, from: number, to: number) => void): OwnStrings {
  const sink = new ByteSink();
  const offsets = new Uint32Array(strings.offsets.length);
  for (let i = 1; i < offsets.length; i++) {
    append(sink, strings.offsets[i - 1] ?? 0, strings.offsets[i] ?? 0);
    offsets[i] = sink.length;
  }
  return { bytes: sink.contents(), offsets };
}

function cutsCharacter(bytes: Buffer, offsets: Uint32Array): boolean {
  const end = offsets[offsets.length - 1] ?? 0;
  for (let i = 0; i < offsets.length; i++) {
    const offset = offsets[i] ?? 0;
    if (offset < end && continuesCharacter(bytes[offset])) return true;
  }
  return false;
}

/** `repair` makes UTF-8 of an entry that may not be. */
export function toValidUtf8(strings: ByteStrings, repair: (bytes: Buffer) => Buffer): ByteStrings {
  const whole = allBytes(strings);
  if (isAscii(whole)) return strings;
  const bytes = bytesOf(strings.bytes);
  if (isUtf8(whole) && !cutsCharacter(bytes, strings.offsets)) return strings;
  return rewrite(strings, (sink, from, to) => sink.bytes(repair(bytes.subarray(from, to))));
}

function mapEscaped(strings: OwnStrings, map: (utf8: Buffer) => Buffer): OwnStrings {
  const bytes: Buffer = strings.bytes;
  if (!hasEscapes(bytes)) return strings;
  return rewrite(strings, (sink, from, to) => sink.bytes(map(bytes.subarray(from, to))));
}

/** The engine's strings as a client gets them, with U+FFFD for stray bytes. */
export const asShown = (strings: OwnStrings): OwnStrings =>
  mapEscaped(strings, (utf8) => Buffer.from(withoutEscapes(utf8.toString())));

/** The engine's strings as a file gets them, with their stray bytes. */
export const asStored = (strings: OwnStrings): OwnStrings => mapEscaped(strings, unescaped);

export const withoutTrailingBlanks = (strings: ByteStrings): ByteStrings =>
  rewrite(strings, (sink, from, to) => {
    while (to > from && strings.bytes[to - 1] === BLANK) to--;
    copyBytes(strings.bytes, from, sink.reserve(to - from), sink.length, to - from);
    sink.length += to - from;
  });

/** Adds blanks up to a number of characters. */
export const padded = (strings: ByteStrings, characters: number): ByteStrings =>
  rewrite(strings, (sink, from, to) => {
    let missing = characters;
    for (let i = from; i < to; i++) if (!continuesCharacter(strings.bytes[i])) missing--;
    const buffer = sink.reserve(to - from + characters);
    copyBytes(strings.bytes, from, buffer, sink.length, to - from);
    sink.length += to - from;
    for (; missing > 0; missing--) buffer[sink.length++] = BLANK;
  });

/** Orders the entries `i` and `j` of `text` by their bytes. */
export function compareEntries(text: DataView, offsets: Uint32Array, i: number, j: number): number {
  const p = (offsets[i] ?? 0) | 0;
  const q = (offsets[j] ?? 0) | 0;
  const leftLength = ((offsets[i + 1] ?? 0) - p) | 0;
  const rightLength = ((offsets[j + 1] ?? 0) - q) | 0;
  const shared = Math.min(leftLength, rightLength);
  let k = 0;
  while (k + 4 <= shared && text.getInt32(p + k, true) === text.getInt32(q + k, true)) k += 4;
  for (; k < shared; k++) {
    const difference = text.getUint8(p + k) - text.getUint8(q + k);
    if (difference !== 0) return difference;
  }
  return leftLength - rightLength;
}
