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

/** For RE2 and JavaScript alike. The first group has the bytes, and the second their decoding. */
export const ESCAPE_PATTERN = `[^\\x00]${MARK}([\ue080-\ue0ff]+)${SEPARATOR}(.*?)${MARK}`;
const ESCAPE = new RegExp(ESCAPE_PATTERN, 'gsu');

/** A character that is not ASCII, in text that has a character for each byte. */
export const UTF8_SEQUENCE = [
  '[\xc2-\xdf][\x80-\xbf]',
  '(?:\xe0[\xa0-\xbf]|[\xe1-\xec\xee\xef][\x80-\xbf]|\xed[\x80-\x9f])[\x80-\xbf]',
  '(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf]{2}',
].join('|');
const SEQUENCE_OR_STRAYS = new RegExp(`${UTF8_SEQUENCE}|([\x80-\xff]+)`, 'g');

/** As Java decodes: U+FFFD for what is no character. Node alone would give one for each byte of a surrogate. */
export function decodeReplacing(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return Buffer.from(bytes.toString('latin1').replace(/\xed[\xa0-\xbf][\x80-\xbf]?/g, '\xff'), 'latin1').toString();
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
  return escape + SEPARATOR + decodeReplacing(strays) + MARK;
}

/** Text from which `encodeUnescaping` gets the same bytes back. */
export function decodeEscaping(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  let [text, done] = ['', 0];
  for (const { 1: strays, index } of bytes.toString('latin1').matchAll(SEQUENCE_OR_STRAYS)) {
    if (strays === undefined) continue;
    text += bytes.toString('utf8', done, index) + escapeOf(bytes.subarray(index, index + strays.length));
    done = index + strays.length;
  }
  return text + bytes.toString('utf8', done);
}

export function encodeUnescaping(text: string): Buffer {
  // A piece of plain text comes first, and after each escape's two groups. Latin-1 takes the low byte of a character.
  return Buffer.concat(
    text.split(ESCAPE).flatMap((piece, i) => (i % 3 === 2 ? [] : Buffer.from(piece, i % 3 ? 'latin1' : 'utf8'))),
  );
}

/** With U+FFFD for the stray bytes, as Hive shows them. */
export const withoutEscapes = (text: string): string => (text.includes(MARK) ? text.replace(ESCAPE, '$2') : text);

export const hasEscapes = (utf8: Buffer): boolean => utf8.includes(MARK_BYTES);
