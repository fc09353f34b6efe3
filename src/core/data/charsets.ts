// The character sets that Java names, as Java converts them.
import type Iconv from 'iconv-lite';
import { lazyModule } from '../runtime/lazy-module.js';

const iconv = lazyModule<typeof Iconv>('iconv-lite');

const BYTE_ORDER_MARK = '\ufeff';

export const isUtf8Charset = (name: string): boolean => /^utf[-_]?8$/i.test(name);

interface Form {
  /** By the library's names: the one that is written and assumed, and any other that a byte-order mark can choose. */
  readonly encodings: readonly [string, ...string[]];
  readonly mark?: 'dropped' | 'written';
}

/** The library would write little-endian, and guess the order of bytes that have no mark. */
const UNICODE_FORMS: readonly (readonly [names: RegExp, Form])[] = [
  [/^(utf16|unicode|unicodebig)$/, { encodings: ['utf16be', 'utf16le'], mark: 'written' }],
  [/^(xutf16lebom|unicodelittle)$/, { encodings: ['utf16le', 'utf16be'], mark: 'written' }],
  [/^(x?utf16be|unicodebigunmarked|iso10646ucs2)$/, { encodings: ['utf16be'] }],
  [/^(x?utf16le|unicodelittleunmarked)$/, { encodings: ['utf16le'] }],
  [/^(utf32|ucs4)$/, { encodings: ['utf32be', 'utf32le'], mark: 'dropped' }],
  [/^x?utf32be$/, { encodings: ['utf32be'], mark: 'dropped' }],
  [/^x?utf32le$/, { encodings: ['utf32le'], mark: 'dropped' }],
  [/^x?utf32bebom$/, { encodings: ['utf32be'], mark: 'written' }],
  [/^x?utf32lebom$/, { encodings: ['utf32le'], mark: 'written' }],
];

export interface Decoder {
  /** The first piece must hold the whole byte-order mark. */
  write(bytes: Buffer): string;
  end(): string;
}

export class Charset {
  /** The bytes that a character takes at least. */
  readonly unitBytes: number;

  private constructor(private readonly form: Form) {
    this.unitBytes = iconv().encode('\n', form.encodings[0]).length;
  }

  static find(name: string): Charset | undefined {
    const plain = name.toLowerCase().replace(/[-_]/g, '');
    const form = UNICODE_FORMS.find(([names]) => names.test(plain))?.[1];
    if (form) return new Charset(form);
    const known = plain.replace(/^8859/, 'iso8859');
    // The library also knows encodings of bytes as text, which are no character sets.
    const exists: boolean = !/^(hex|base64|binary)$/.test(known) && iconv().encodingExists(known);
    return exists ? new Charset({ encodings: [known] }) : undefined;
  }

  /** For a text that comes in pieces of whole characters. One that the set lacks becomes `?`. */
  encoder(): (piece: string) => Buffer {
    let mark = this.form.mark === 'written' ? BYTE_ORDER_MARK : '';
    return (piece) => {
      if (piece === '') return Buffer.alloc(0);
      const marked = mark + piece;
      mark = '';
      return iconv().encode(marked, this.form.encodings[0]);
    };
  }

  /** Bytes that are no character become U+FFFD. */
  decoder(): Decoder {
    let decoder: ReturnType<typeof Iconv.getDecoder> | undefined;
    let size = 0;
    return {
      write: (bytes) => {
        size += bytes.length;
        decoder ??= iconv().getDecoder(this.encodingOf(bytes), { stripBOM: this.form.mark !== undefined });
        return decoder.write(bytes);
      },
      end: () => decoder?.end() || (size % this.unitBytes === 0 ? '' : '\ufffd'),
    };
  }

  decode(bytes: Buffer): string {
    const decoder = this.decoder();
    // The round trip replaces half a surrogate pair.
    return Buffer.from(decoder.write(bytes) + decoder.end()).toString();
  }

  /** The first character of the text that the set lacks. */
  missingFrom(text: string): string | undefined {
    const [encoding] = this.form.encodings;
    if (encoding.startsWith('utf16')) return undefined;
    const survives = (piece: string) =>
      iconv().decode(iconv().encode(piece, encoding), encoding, { stripBOM: false }) === piece;
    return survives(text) ? undefined : [...text].find((character) => !survives(character));
  }

  /** Whether any U+FFFD in `decoded` is really in the bytes. */
  isValid(bytes: Buffer, decoded: string): boolean {
    if (!decoded.includes('\ufffd')) return true;
    const encoding = this.encodingOf(bytes);
    return [decoded, BYTE_ORDER_MARK + decoded].some((text) => iconv().encode(text, encoding).equals(bytes));
  }

  private encodingOf(start: Buffer): string {
    const { encodings } = this.form;
    const isMarked = (other: string) =>
      iconv().encode(BYTE_ORDER_MARK, other).equals(start.subarray(0, this.unitBytes));
    return encodings.slice(1).find(isMarked) ?? encodings[0];
  }
}
