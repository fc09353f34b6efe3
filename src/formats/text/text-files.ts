// Text files as Hadoop reads them, and copies of the odd ones in a form that the engine can read.
import { isUtf8 } from 'node:buffer';
import { createReadStream, createWriteStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import path from 'node:path';
import { pipeline as pipe, type Readable, type Transform } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGunzip, createInflate } from 'node:zlib';
import { invalid, unsupported } from '../../core/errors.js';

const CHUNK_BYTES = 1 << 20;
const [LF, CR] = [0x0a, 0x0d];
const MAX_CACHED_PROFILES = 10_000;

/** The width of the offset that a copy can put before each line. */
export const OFFSET_DIGITS = 15;

const DECOMPRESSORS: Readonly<Record<string, () => Transform>> = { '.gz': createGunzip, '.deflate': createInflate };
const OTHER_CODECS = ['.bz2', '.zst', '.snappy', '.lz4', '.lzo'];

/** As in Hadoop, the name's ending picks the codec. */
function open(file: string): Readable {
  const extension = path.extname(file);
  if (OTHER_CODECS.includes(extension)) throw unsupported(`The compression of ${file}`, 'Use gzip.');
  const bytes = createReadStream(file, { highWaterMark: CHUNK_BYTES });
  const decompressor = DECOMPRESSORS[extension]?.();
  return decompressor ? pipe(bytes, decompressor, () => undefined) : bytes;
}

/** Chunks that end where a line does, so that no character or line break is cut in two. */
async function* wholeLines(source: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let pending: Buffer[] = [];
  for await (const chunk of source) {
    const end = Math.max(chunk.lastIndexOf(LF), chunk.subarray(0, -1).lastIndexOf(CR)) + 1;
    if (end > 0) yield Buffer.concat([...pending.splice(0), chunk.subarray(0, end)]);
    pending = [...pending, chunk.subarray(end)];
  }
  if (pending.some((piece) => piece.length > 0)) yield Buffer.concat(pending);
}

export interface TextProfile {
  /** Uncompressed UTF-8, which the engine can read in place. */
  readonly isPlain: boolean;
  readonly hasEmptyLines: boolean;
  readonly hasNul: boolean;
  /** No line is longer. */
  readonly maxLineBytes: number;
}

const profiles = new Map<string, TextProfile>();

async function inspect(file: string, signal: AbortSignal): Promise<TextProfile> {
  const profile = {
    isPlain: !(path.extname(file) in DECOMPRESSORS),
    hasEmptyLines: false,
    hasNul: false,
    maxLineBytes: 0,
  };
  for await (const chunk of wholeLines(open(file))) {
    signal.throwIfAborted();
    const breaks = chunk.includes(CR) ? ['\n\n', '\n\r', '\r\r'] : ['\n\n'];
    profile.isPlain &&= isUtf8(chunk);
    profile.hasNul ||= chunk.includes(0);
    profile.hasEmptyLines ||=
      /^(\xef\xbb\xbf)?[\r\n]/.test(chunk.toString('latin1', 0, 4)) || breaks.some((pair) => chunk.includes(pair));
    profile.maxLineBytes = Math.max(profile.maxLineBytes, chunk.length);
  }
  return profile;
}

/** Reads the file once for as long as it stays the same. */
export async function profileOf(file: string, signal: AbortSignal): Promise<TextProfile> {
  const { ino, size, ctimeNs } = await stat(file, { bigint: true });
  const key = `${ino} ${size} ${ctimeNs} ${file}`;
  const profile = profiles.get(key) ?? (await inspect(file, signal));
  if (profiles.size >= MAX_CACHED_PROFILES) profiles.clear();
  profiles.set(key, profile);
  return profile;
}

export interface TextOptions {
  readonly encoding: string;
  readonly headerLines: number;
  readonly footerLines: number;
}

export function textOptionsOf(properties: ReadonlyMap<string, string>): TextOptions {
  const count = (key: string) => {
    const value = properties.get(key) ?? '0';
    if (!/^\d+$/.test(value)) throw invalid(`${key} must be a whole number, not '${value}'`);
    return Number(value);
  };
  const encoding =
    properties
      .get('serialization.encoding')
      ?.toLowerCase()
      .replace(/^utf8$/, 'utf-8') ?? 'utf-8';
  return { encoding, headerLines: count('skip.header.line.count'), footerLines: count('skip.footer.line.count') };
}

function decoderFor(encoding: string): (line: Buffer) => string {
  // The web's decoder for this label is windows-1252.
  if (/^(iso.?8859.1|latin.?1)$/.test(encoding)) return (line) => line.toString('latin1');
  if (encoding === 'utf-8') return (line) => line.toString();
  try {
    const decoder = new TextDecoder(encoding);
    if (!decoder.encoding.startsWith('utf-16')) return (line) => decoder.decode(line);
  } catch {
    // Refused below.
  }
  throw unsupported(`The encoding ${encoding}`);
}

/** Copies a file's records as UTF-8 lines, with U+FFFD for what doesn't decode, each after its offset if asked. */
export async function copyAsPlainText(
  file: string,
  copy: string,
  options: TextOptions,
  withOffsets: boolean,
  signal: AbortSignal,
): Promise<void> {
  const decode = decoderFor(options.encoding);
  async function* records(): AsyncGenerator<string> {
    const lines: string[] = [];
    let [start, toSkip] = [0, options.headerLines];
    for await (const chunk of wholeLines(open(file))) {
      for (const { 1: body = '', index } of chunk.toString('latin1').matchAll(/(?!$)([^\r\n]*)(?:\r\n?|\n|$)/g)) {
        const line = decode(chunk.subarray(index, index + body.length));
        const offset = withOffsets ? String(start + index).padStart(OFFSET_DIGITS, '0') : '';
        if (toSkip-- <= 0) lines.push(`${offset}${start + index === 0 ? line.replace(/^\uFEFF/, '') : line}\n`);
      }
      start += chunk.length;
      yield lines.splice(0, Math.max(lines.length - options.footerLines, 0)).join('');
    }
  }
  await pipeline(records, createWriteStream(copy), { signal });
}

/** Copies a file with empty lines where a reader will skip a header and a footer. */
export async function copyWithMargins(
  file: string,
  copy: string,
  { headerLines, footerLines }: TextOptions,
): Promise<void> {
  async function* contents(): AsyncGenerator<Buffer | string> {
    yield '\n'.repeat(headerLines);
    yield* createReadStream(file) as AsyncIterable<Buffer>;
    yield '\n'.repeat(footerLines);
  }
  await pipeline(contents, createWriteStream(copy));
}
