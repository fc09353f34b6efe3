// `serialization.encoding`.
import type * as Iconv from 'iconv-lite';
import { executionError, unsupported } from '../../core/errors.js';
import type { StorageFormat } from '../../core/data/storage-format.js';
import { ADDITIONAL_LEVELS, splitsBytes } from './delimiters.js';

export const UTF8 = 'utf-8';

/** The charset of the file's records. A SerDe that splits bytes gets a character for each, and decodes them itself. */
export function charsetOf(storage: StorageFormat): string {
  const named = (storage.properties.get('serialization.encoding') ?? UTF8).toLowerCase().replace(/^utf.?8$/, UTF8);
  if (!splitsBytes(storage)) return named;
  if (named !== UTF8) throw unsupported(`The encoding ${named} together with '${ADDITIONAL_LEVELS}'`);
  return 'iso-8859-1';
}

/** Converts a text that comes in pieces. */
export interface Charset {
  decoder(): { write(bytes: Buffer): string; end(): string | undefined };
  /** Its pieces must be whole characters. Throws for one that the charset lacks. */
  encoder(): (piece: string) => Buffer;
}

export async function loadCharset(name: string): Promise<Charset> {
  const iconv: typeof Iconv.default = (await import('iconv-lite')).default;
  // The library also knows encodings of bytes as text, which are no charsets.
  if (/^(hex|base64|binary)$/.test(name) || !iconv.encodingExists(name)) throw unsupported(`The encoding ${name}`);
  const survives = (piece: string) => iconv.decode(iconv.encode(piece, name), name) === piece;
  return {
    decoder: () => iconv.getDecoder(name),
    encoder() {
      const encoder = iconv.getEncoder(name);
      return (piece) => {
        const lost = name.startsWith('utf') || survives(piece) ? undefined : [...piece].find((one) => !survives(one));
        if (lost) throw executionError(`The table's encoding, ${name}, has no character '${lost}'`);
        return encoder.write(piece);
      };
    },
  };
}

type Recode = (bytes: Uint8Array) => Uint8Array;

/** Converts whole records. */
export async function recoders(name: string): Promise<{ toUtf8: Recode; fromUtf8: Recode }> {
  if (name === UTF8) return { toUtf8: (bytes) => bytes, fromUtf8: (bytes) => bytes };
  const charset = await loadCharset(name);
  return {
    toUtf8(bytes) {
      const decoder = charset.decoder();
      return Buffer.from(decoder.write(Buffer.from(bytes)) + (decoder.end() ?? ''));
    },
    fromUtf8: (bytes) => charset.encoder()(Buffer.from(bytes).toString()),
  };
}
