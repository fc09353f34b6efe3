// Between the bytes of a text SerDe's records and the engine's UTF-8: `serialization.encoding`, and stray bytes.
import { isUtf8 } from 'node:buffer';
import { unsupported } from '../../core/errors.js';
import { Charset, isUtf8Charset } from '../../core/data/charsets.js';
import type { StorageFormat } from '../../core/data/storage-format.js';
import { escaped, MARK, replaced, UTF8_SEQUENCE } from '../../core/data/stray-bytes.js';
import { classify } from '../hive-formats.js';
import { bytesOf } from '../vectors.js';
import { ADDITIONAL_LEVELS, delimitersOf, highDelimitersOf, splitsBytes } from './delimiters.js';

export const UTF8 = 'utf-8';

/** The charset of the file's records. A SerDe that splits bytes gets a character for each, and decodes them itself. */
export function charsetOf(storage: StorageFormat): string {
  const named = storage.properties.get('serialization.encoding')?.toLowerCase() ?? UTF8;
  if (!splitsBytes(storage)) return isUtf8Charset(named) ? UTF8 : named;
  if (!isUtf8Charset(named)) throw unsupported(`The encoding ${named} together with '${ADDITIONAL_LEVELS}'`);
  return 'iso-8859-1';
}

export function loadCharset(name: string): Charset {
  const charset = Charset.find(name);
  if (!charset) throw unsupported(`The encoding ${name}`);
  return charset;
}

/** Whether a table's strings can hold bytes that are not UTF-8. Hive's other formats and SerDes take Java's strings. */
export function keepsStrayBytes(storage: StorageFormat): boolean {
  const { container, encoding } = classify(storage);
  if (container === 'orc' || encoding === 'binary') return true;
  return encoding.endsWith('delimited') && (splitsBytes(storage) || charsetOf(storage) === UTF8);
}

export interface TextCoding {
  readonly encoding: string;
  readonly keepsStrayBytes: boolean;
  /** The delimiters that are one byte above 127. */
  readonly highDelimiters: string;
  /** Those that are not ASCII, which a file may have as UTF-8. */
  readonly wideDelimiters: readonly string[];
}

export function textCodingOf(storage: StorageFormat): TextCoding {
  const isDelimited = classify(storage).encoding.endsWith('delimited');
  return {
    encoding: charsetOf(storage),
    keepsStrayBytes: keepsStrayBytes(storage),
    highDelimiters: highDelimitersOf(storage.properties),
    wideDelimiters: isDelimited ? delimitersOf(storage).separators.filter((each) => /\P{ASCII}/u.test(each)) : [],
  };
}

/** Matches the UTF-8 of a text, where each character stands for a byte. */
const utf8Pattern = (text: string) => Buffer.from(text).toString('hex').replace(/../g, '\\x$&');

/** Makes valid what should be UTF-8. The delimiters are found first, so that none is taken for a stray byte. */
export function utf8Repair(coding: TextCoding): (bytes: Buffer) => Buffer {
  const { highDelimiters, wideDelimiters } = coding;
  const repair = coding.keepsStrayBytes ? escaped : replaced;
  if (highDelimiters === '' && wideDelimiters.length === 0) return repair;
  const wide = wideDelimiters.map(utf8Pattern).join('|') || '[]';
  const delimiterOrSequence = new RegExp(`(${wide})|([${highDelimiters}])|${UTF8_SEQUENCE}`, 'g');
  const decodeField = (bytes: Buffer) => {
    const text = repair(bytes).toString();
    const clash = wideDelimiters.find((delimiter) => text.includes(delimiter + MARK));
    if (clash) throw new Error(`It has bytes that are not UTF-8 and cannot be told from the delimiter '${clash}'`);
    return text;
  };
  return (bytes) => {
    if (isUtf8(bytes)) return bytes;
    let [text, done] = ['', 0];
    for (const { 0: found, 1: asUtf8, 2: asByte, index } of bytes.toString('latin1').matchAll(delimiterOrSequence)) {
      if (asUtf8 === undefined && asByte === undefined) continue;
      text += decodeField(bytes.subarray(done, index)) + (asByte ?? Buffer.from(found, 'latin1').toString());
      done = index + found.length;
    }
    return Buffer.from(text + decodeField(bytes.subarray(done)));
  };
}

type Recode = (bytes: Uint8Array) => Uint8Array;

/** For whole records. Undefined where they can stay as they are. */
export function recordDecoder(coding: TextCoding): ((bytes: Buffer) => Buffer) | undefined {
  if (coding.encoding !== UTF8) {
    const charset = loadCharset(coding.encoding);
    return (bytes) => Buffer.from(charset.decode(bytes));
  }
  const repair = utf8Repair(coding);
  const isSpecial = !coding.keepsStrayBytes || coding.wideDelimiters.length > 0;
  // Otherwise the stray bytes are escaped later, a whole column at a time.
  return isSpecial ? repair : undefined;
}

/** Each call of the result starts a file or a record. That comes in pieces of whole characters, with stray bytes raw. */
export function textEncoders({ encoding, highDelimiters }: TextCoding): () => Recode {
  if (encoding === UTF8) {
    const delimiter = new RegExp([...highDelimiters].map(utf8Pattern).join('|'), 'g');
    const asByte = (found: string) => Buffer.from(found, 'latin1').toString();
    const encode: Recode = (bytes) =>
      highDelimiters ? Buffer.from(bytesOf(bytes).toString('latin1').replace(delimiter, asByte), 'latin1') : bytes;
    return () => encode;
  }
  const charset = loadCharset(encoding);
  return () => {
    const encode = charset.encoder();
    return (bytes) => {
      const text = replaced(bytesOf(bytes)).toString();
      const missing = charset.missingFrom(text);
      if (missing) throw new Error(`The table's encoding, ${encoding}, has no character '${missing}'`);
      return encode(text);
    };
  };
}
