// Converts text from and to the character sets that Java names.
import { lazyModule } from './lazy-module.js';

interface Iconv {
  encodingExists(name: string): boolean;
  encode(text: string, name: string): Buffer;
  decode(bytes: Uint8Array, name: string, options: { stripBOM: boolean }): string;
}

const iconv = lazyModule<Iconv>('iconv-lite');

// iconv-lite lists these as encodings, though they are no character sets.
const NOT_CHARSETS = /^(hex|base64|binary)$/i;

export const isCharset = (name: string): boolean => !NOT_CHARSETS.test(name) && iconv().encodingExists(name);

export const isUtf8 = (name: string): boolean => /^utf-?8$/i.test(name);

const isUtf16 = (name: string) => /^utf[-_]?16$/i.test(name);

/** Java's UTF-16 and UTF-32 are big-endian. */
function withByteOrder(name: string): string {
  if (!isCharset(name)) throw new Error(`There is no character set named ${name}`);
  return /^utf[-_]?(16|32)$/i.test(name) ? `${name}be` : name;
}

const decodeAs = (bytes: Uint8Array, charset: string) => iconv().decode(bytes, charset, { stripBOM: false });

/** When not strict, a character that the set lacks becomes `?`. */
export function encodeText(text: string, name: string, isStrict: boolean): Buffer {
  const charset = withByteOrder(name);
  const marked = isUtf16(name) && text !== '' ? `\ufeff${text}` : text;
  const bytes = iconv().encode(marked, charset);
  if (isStrict && decodeAs(bytes, charset) !== marked) throw new Error(`The text has a character that ${name} lacks`);
  return bytes;
}

/** When not strict, bytes that are no character become U+FFFD. */
export function decodeText(bytes: Uint8Array, name: string, isStrict: boolean): string {
  const isLittleEndian = isUtf16(name) && bytes[0] === 0xff && bytes[1] === 0xfe;
  const charset = isLittleEndian ? 'utf-16le' : withByteOrder(name);
  const text = Buffer.from(decodeAs(bytes, charset)).toString();
  const mayBeLossy = text.includes('\ufffd') || /^utf/i.test(charset);
  if (isStrict && mayBeLossy && !iconv().encode(text, charset).equals(bytes)) {
    throw new Error(`The bytes are not valid ${name}`);
  }
  return isUtf16(name) ? text.replace(/^\ufeff/, '') : text;
}
