// Hadoop's compression codecs: what a compressed text file is, and a compressed block of a SequenceFile or RCFile.
import path from 'node:path';
import { deflateSync, gunzipSync, gzipSync, inflateSync } from 'node:zlib';
import { messageOf } from '../core/errors.js';
import { corrupt } from './codec.js';
import { compressor, decompressor, type Compress, type Decompress } from './compression.js';
import { memoryFile, type InputFile } from './files.js';
import { bytesOf } from './vectors.js';

const CODECS = [
  { name: 'deflate', extension: '.deflate', classes: ['DefaultCodec', 'DeflateCodec'] },
  { name: 'gzip', extension: '.gz', classes: ['GzipCodec'] },
  { name: 'bzip2', extension: '.bz2', classes: ['BZip2Codec'] },
  { name: 'zstd', extension: '.zst', classes: ['ZStandardCodec'] },
  { name: 'snappy', extension: '.snappy', classes: ['SnappyCodec'] },
  { name: 'lz4', extension: '.lz4', classes: ['Lz4Codec'] },
  { name: 'lzo', extension: '.lzo_deflate', classes: ['LzoCodec'] },
] as const;

export type HadoopCodec = (typeof CODECS)[number]['name'];
export type WritableCodec = Exclude<HadoopCodec, 'bzip2' | 'lzo'>;

/** Hadoop's 6 takes twice as long, for files that are smaller by about a tenth. */
export const ZLIB_LEVEL = 4;

const PIECE_BYTES = 1 << 20;
/** Hadoop's readers have a buffer of 256 KB for a compressed frame. */
const FRAME_BYTES = 128 << 10;
const MAX_FRAME_BYTES = 256 << 20;

/** As in Hadoop, the ending of a text file's name picks its codec. */
export const codecOfFile = (file: string): HadoopCodec | undefined =>
  CODECS.find(({ extension }) => extension === path.extname(file))?.name;

export const extensionOfCodec = (codec: HadoopCodec): string =>
  CODECS.find(({ name }) => name === codec)?.extension ?? '';

export const codecOfClass = (className: string): HadoopCodec | undefined =>
  CODECS.find(({ classes }) => classes.some((name) => className.endsWith(`.${name}`)))?.name;

export const classOfCodec = (codec: HadoopCodec): string =>
  `org.apache.hadoop.io.compress.${CODECS.find(({ name }) => name === codec)?.classes[0]}`;

/** Hands over the contents piece by piece, so that they need not fit in memory. */
export type Expand = (file: InputFile, emit: (piece: Uint8Array) => void) => void;

/** Each block is its plain size, then frames of a size and compressed bytes until that much has come out. */
const framed =
  (decompress: Decompress): Expand =>
  (file, emit) => {
    let position = 0;
    const take = (count: number) => file.read((position += count) - count, count);
    while (position < file.size) {
      for (let missing = take(4).readUInt32BE(); missing > 0;) {
        const piece = decompress(take(take(4).readUInt32BE()), Math.min(missing, MAX_FRAME_BYTES));
        missing -= piece.length;
        emit(piece);
      }
    }
  };

async function expandBzip2(): Promise<Expand> {
  const bzip = (await import('seek-bzip')).default;
  return (file, emit) => {
    let [input, used, position]: [Buffer, number, number] = [Buffer.alloc(0), 0, 0];
    let [output, filled] = [Buffer.allocUnsafe(1 << 16), 0];
    const readByte = () => {
      if (used === input.length) {
        if (position === file.size) throw new Error('it ends too soon');
        [input, used] = [file.read(position, Math.min(PIECE_BYTES, file.size - position)), 0];
        position += input.length;
      }
      return input[used++] ?? 0;
    };
    const read = (into: Buffer, offset: number, length: number) => {
      for (let i = 0; i < length; i++) into[offset + i] = readByte();
      return length;
    };
    const writeByte = (byte: number) => {
      output[filled++] = byte;
      if (filled < output.length) return;
      emit(output);
      [output, filled] = [Buffer.allocUnsafe(output.length), 0];
    };
    // The library asks for the end between blocks too, where it would hide that the rest is missing.
    const isAtEnd = () => position === file.size && used === input.length;
    while (!isAtEnd()) bzip.decode({ readByte, read, eof: () => false }, { writeByte }, false);
    emit(output.subarray(0, filled));
  };
}

/** The library of `compression.ts` is quicker, but cannot stream, and Node 20 has no Zstandard of its own. */
async function expandZstd(): Promise<Expand> {
  const { Decompress } = await import('fzstd');
  return (file, emit) => {
    // A copy, since the library may go on to use the memory.
    const stream = new Decompress((piece) => emit(piece.slice()));
    for (let start = 0; start < file.size; start += PIECE_BYTES) {
      const end = Math.min(start + PIECE_BYTES, file.size);
      stream.push(file.read(start, end - start), end === file.size);
    }
  };
}

/** For the codecs that Node has no stream for. */
export async function expander(codec: Exclude<HadoopCodec, 'gzip' | 'deflate'>): Promise<Expand> {
  if (codec === 'bzip2') return expandBzip2();
  return codec === 'zstd' ? expandZstd() : framed(await decompressor(codec));
}

async function loadDecompress(codec: HadoopCodec): Promise<Decompress> {
  if (codec === 'gzip' || codec === 'deflate') {
    const inflate = codec === 'gzip' ? gunzipSync : inflateSync;
    return (bytes, limit) => inflate(bytes, { maxOutputLength: Math.max(limit, 1) });
  }
  const expand = await expander(codec);
  return (bytes, limit) => {
    const pieces: Uint8Array[] = [];
    expand(memoryFile(bytesOf(bytes)), (piece) => {
      if ((limit -= piece.length) < 0) throw new Error('it is larger than it may be');
      pieces.push(piece);
    });
    return Buffer.concat(pieces);
  };
}

export async function hadoopDecompressor(codec: HadoopCodec): Promise<(bytes: Uint8Array, limit: number) => Buffer> {
  const decompress = await loadDecompress(codec);
  return (bytes, limit) => {
    try {
      return bytesOf(decompress(bytes, limit));
    } catch (error) {
      throw corrupt(`a ${codec} block does not decompress (${messageOf(error)})`);
    }
  };
}

export async function hadoopCompressor(codec: WritableCodec): Promise<Compress> {
  if (codec === 'gzip' || codec === 'deflate')
    return (bytes) => (codec === 'gzip' ? gzipSync : deflateSync)(bytes, { level: ZLIB_LEVEL });
  const compress = await compressor(codec);
  if (codec === 'zstd') return compress;
  return (bytes) => {
    const pieces: Uint8Array[] = [];
    for (let start = 0; start < bytes.length; start += FRAME_BYTES) {
      const plain = bytes.subarray(start, start + FRAME_BYTES);
      const [sizes, frame] = [Buffer.alloc(8), compress(plain)];
      sizes.writeUInt32BE(plain.length);
      sizes.writeUInt32BE(frame.length, 4);
      pieces.push(sizes, frame);
    }
    return pieces.length > 0 ? Buffer.concat(pieces) : Buffer.alloc(4);
  };
}
