// A Hive string is bytes, and the engine's must be UTF-8. So a stray byte, one that is no part of a UTF-8 character,
// travels as an escape, together with the bytes above 127 that follow it:
//
//   anchor  MARK  a private-use character for each byte  SEPARATOR  what Java decodes the bytes to  MARK
//
// The anchor is the last character that sorts before the bytes, so escaped strings compare as their bytes do. The mark is
// random, so no text has it and none needs escaping. For the same reason an escape must never outlast the process.
import { isUtf8 } from 'node:buffer';
import { randomInt } from 'node:crypto';
import { getEnvironmentData, setEnvironmentData } from 'node:worker_threads';

/** The mark starts with the last code point, so that it sorts after any text, and after any anchor. */
const [MARK_START, MAX_ANCHOR] = [0x10ffff, 0x10fffd];
const PLANE_16 = 0x100000;
const BYTE_BASE = 0xe000;
const SEPARATOR = '\ue000';

/** Worker threads inherit it. */
function markOfProcess(): string {
  const key = 'skep.stray-bytes.mark';
  const inherited: unknown = getEnvironmentData(key);
  if (typeof inherited === 'string') return inherited;
  const mark = String.fromCodePoint(MARK_START, ...[1, 2, 3].map(() => PLANE_16 + randomInt(0xfffe)));
  setEnvironmentData(key, mark);
  return mark;
}

export const MARK = markOfProcess();
const MARK_BYTES = Buffer.from(MARK);

/** For RE2 and JavaScript alike. Its group has what Java decodes. */
export const ESCAPE_PATTERN = `[^\\x00]${MARK}[\ue080-\ue0ff]+${SEPARATOR}(.*?)${MARK}`;
const ESCAPE = new RegExp(ESCAPE_PATTERN, 'gsu');

/** A character that is not ASCII, in text that has a character for each byte. */
export const UTF8_SEQUENCE = [
  '[\xc2-\xdf][\x80-\xbf]',
  '(?:\xe0[\xa0-\xbf]|[\xe1-\xec\xee\xef][\x80-\xbf]|\xed[\x80-\x9f])[\x80-\xbf]',
  '(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf]{2}',
].join('|');
const SEQUENCE_OR_STRAYS = new RegExp(`${UTF8_SEQUENCE}|([\x80-\xff]+)`, 'g');

/** As Java decodes: U+FFFD for what is no character. Node alone would give one for each byte of a surrogate. */
export function replaced(bytes: Buffer): Buffer {
  if (isUtf8(bytes)) return bytes;
  const shortened = bytes.toString('latin1').replace(/\xed[\xa0-\xbf][\x80-\xbf]?/g, '\xff');
  return Buffer.from(Buffer.from(shortened, 'latin1').toString());
}

/** The last code point whose UTF-8 sorts before these bytes, which start with no character. */
function codePointBefore(strays: Buffer): number {
  const lead = strays[0] ?? 0;
  if (lead < 0xc2) return 0x7f;
  if (lead > 0xf4) return MAX_ANCHOR;
  const [following, least] = lead < 0xe0 ? [1, 0x80] : lead < 0xf0 ? [2, 0x800] : [3, 0x10000];
  let next = (lead & (0x3f >> following)) << (6 * following);
  for (let i = 1; i <= following; i++) {
    const byte = strays[i] ?? 0;
    if (byte >= 0x80) next += Math.min(byte - 0x80, 0x40) << (6 * (following - i));
    if (byte < 0x80 || byte > 0xbf) break;
  }
  return next > 0xd800 && next <= 0xe000 ? 0xd7ff : Math.min(Math.max(next, least) - 1, MAX_ANCHOR);
}

function escapeOf(strays: Buffer): string {
  const before = codePointBefore(strays);
  // Tables split their fields at DEL and at \377, so the next character stands in for those.
  let escape = String.fromCodePoint(before === 0x7f || before === 0xff ? before + 1 : before) + MARK;
  for (const byte of strays) escape += String.fromCharCode(BYTE_BASE + byte);
  return escape + SEPARATOR + replaced(strays).toString() + MARK;
}

// Text in another encoding has an escape for each word, and words repeat.
const [MAX_REMEMBERED_ESCAPES, MAX_REMEMBERED_BYTES] = [50_000, 32];
const knownEscapes = new Map<string, string>();

/** Both have a character for each byte. */
function bytewiseEscapeOf(strays: string): string {
  const known = knownEscapes.get(strays);
  if (known) return known;
  const bytes = Buffer.from(strays, 'latin1');
  const escape = Buffer.from(escapeOf(bytes)).toString('latin1');
  if (knownEscapes.size === MAX_REMEMBERED_ESCAPES) knownEscapes.clear();
  // A new string, since a slice would keep its whole chunk in memory.
  if (bytes.length <= MAX_REMEMBERED_BYTES) knownEscapes.set(bytes.toString('latin1'), escape);
  return escape;
}

/** The UTF-8 from which `unescaped` gets the same bytes back. */
export function escaped(bytes: Buffer): Buffer {
  if (isUtf8(bytes)) return bytes;
  const escape = (found: string, strays: string | undefined) => (strays ? bytewiseEscapeOf(strays) : found);
  return Buffer.from(bytes.toString('latin1').replace(SEQUENCE_OR_STRAYS, escape), 'latin1');
}

/** Turns the UTF-8 of escaped text into the bytes that it stands for. */
export function unescaped(utf8: Buffer): Buffer {
  let start = utf8.indexOf(MARK_BYTES);
  if (start < 0) return utf8;
  const bytes = Buffer.allocUnsafe(utf8.length);
  let [done, size] = [0, 0];
  for (; start >= 0; start = utf8.indexOf(MARK_BYTES, done)) {
    let anchor = start - 1;
    while (((utf8[anchor] ?? 0) & 0xc0) === 0x80) anchor--;
    size += utf8.copy(bytes, size, done, anchor);
    // Each character has three bytes, with the stray one in the low bits of the last two. The separator has zero there.
    for (let i = start + MARK_BYTES.length; ((utf8[i + 1] ?? 0) & 3) !== 0; i += 3)
      bytes[size++] = ((utf8[i + 1] ?? 0) << 6) | ((utf8[i + 2] ?? 0) & 0x3f);
    const end = utf8.indexOf(MARK_BYTES, start + 1);
    if (end < 0) throw new Error('A string was cut within bytes that are not UTF-8');
    done = end + MARK_BYTES.length;
  }
  return bytes.subarray(0, size + utf8.copy(bytes, size, done));
}

/** With U+FFFD for the stray bytes, as Hive shows them. */
export const withoutEscapes = (text: string): string => (text.includes(MARK) ? text.replace(ESCAPE, '$1') : text);

export const hasEscapes = (utf8: Buffer): boolean => utf8.includes(MARK_BYTES);
