// Raw blocks, with no container's framing. Each library loads when a file first needs it.
import { constants, deflateRawSync, inflateRawSync, brotliDecompressSync, type ZlibOptions } from 'node:zlib';
import { messageOf } from '../core/errors.js';
import { corrupt } from './codec.js';
import { compressLzo, decompressLzo } from './lzo.js';
import { bytesOf } from './vectors.js';

export type Compression = 'deflate' | 'snappy' | 'lz4' | 'zstd' | 'lzo';
export type ReadableCompression = Compression | 'brotli';

export type Compress = (bytes: Uint8Array) => Uint8Array;
/** Fails rather than allocate more than `limit` bytes. */
export type Decompress = (bytes: Uint8Array, limit: number) => Uint8Array;

const ZSTD_LEVEL = 3;
// Java's writer favours speed too: the default level takes three times as long to save a few percent.
const DEFLATE_LEVEL = 2;

async function startZstd() {
  const library = await import('@bokuweb/zstd-wasm');
  await library.init();
  return library;
}

let zstd: ReturnType<typeof startZstd> | undefined;

function checkSize(size: number, limit: number): void {
  if (size > limit) throw new Error(`it claims ${size} bytes, and at most ${limit} are possible`);
}

function snappySize(bytes: Uint8Array): number {
  let size = 0;
  for (const [i, byte] of bytes.subarray(0, 5).entries()) {
    size += (byte & 127) * 128 ** i;
    if (byte < 128) break;
  }
  return size;
}

/** The size in a frame's header (RFC 8878, section 3.1.1.1), or 0 when it has none. */
function zstdSize(bytes: Buffer): number {
  if (bytes.readUInt32LE(0) !== 0xfd2fb528) throw new Error('it is not a frame');
  const flags = bytes.readUInt8(4);
  const isSingleSegment = (flags & 0x20) !== 0;
  const at = (isSingleSegment ? 5 : 6) + ((1 << (flags & 3)) >> 1);
  const width = flags >> 6 === 0 ? Number(isSingleSegment) : 1 << (flags >> 6);
  if (width === 8) return Number(bytes.readBigUInt64LE(at));
  return width === 0 ? 0 : bytes.readUIntLE(at, width) + (width === 2 ? 256 : 0);
}

async function loadDecompress(compression: ReadableCompression): Promise<Decompress> {
  switch (compression) {
    case 'deflate':
      return (bytes, limit) =>
        inflateRawSync(bytes, { maxOutputLength: limit, chunkSize: 64 + Math.min(bytes.length * 32, 1 << 18) });
    case 'brotli':
      return (bytes, limit) => brotliDecompressSync(bytes, { maxOutputLength: limit });
    case 'lzo':
      return decompressLzo;
    case 'snappy': {
      const { uncompressSync } = await import('snappy');
      return (bytes, limit) => {
        checkSize(snappySize(bytes), limit);
        return uncompressSync(bytes, { asBuffer: true }) as Buffer;
      };
    }
    case 'lz4': {
      const { uncompressSync } = await import('lz4-napi');
      return (bytes, limit) => {
        // The library wants the size in front, and takes an upper bound for it.
        const sized = Buffer.concat([Buffer.alloc(4), bytes]);
        sized.writeUInt32LE(Math.min(limit, bytes.length * 255));
        return uncompressSync(sized);
      };
    }
    case 'zstd': {
      const { decompress } = await (zstd ??= startZstd());
      return (bytes, limit) => {
        checkSize(zstdSize(bytesOf(bytes)), limit);
        return decompress(bytes, { defaultHeapSize: limit });
      };
    }
  }
}

export async function decompressor(compression: ReadableCompression): Promise<Decompress> {
  const decompress = await loadDecompress(compression);
  return (bytes, limit) => {
    try {
      return decompress(bytes, limit);
    } catch (error) {
      throw corrupt(`a ${compression} block does not decompress (${messageOf(error)})`);
    }
  };
}

const [WINDOW_BYTES, SAMPLE_BYTES] = [32 << 10, 8 << 10];
const WITHOUT_SEARCH = { strategy: constants.Z_HUFFMAN_ONLY };

const deflateWith = (bytes: Uint8Array, options?: ZlibOptions) =>
  deflateRawSync(bytes, {
    level: DEFLATE_LEVEL,
    memLevel: bytes.length > WINDOW_BYTES ? 9 : 8,
    chunkSize: Math.min(bytes.length + 64, 1 << 17),
    ...options,
  });

/** The search for repeats is slowest where it finds few, as in numbers, hashes and random keys. A sample tells. */
function isWorthSearching(bytes: Uint8Array): boolean {
  if (bytes.length < 3 * WINDOW_BYTES) return true;
  const middle = bytes.length >> 1;
  const [dictionary, sample] = [
    bytes.subarray(middle - WINDOW_BYTES, middle),
    bytes.subarray(middle, middle + SAMPLE_BYTES),
  ];
  return deflateWith(sample, { dictionary }).length < 0.9 * deflateWith(sample, WITHOUT_SEARCH).length;
}

export async function compressor(compression: Compression): Promise<Compress> {
  switch (compression) {
    case 'deflate':
      return (bytes) => deflateWith(bytes, isWorthSearching(bytes) ? undefined : WITHOUT_SEARCH);
    case 'lzo':
      return compressLzo;
    case 'snappy':
      return (await import('snappy')).compressSync;
    case 'lz4': {
      const { compressSync } = await import('lz4-napi');
      return (bytes) => compressSync(bytesOf(bytes)).subarray(4);
    }
    case 'zstd': {
      const { compress } = await (zstd ??= startZstd());
      return (bytes) => compress(bytes, ZSTD_LEVEL);
    }
  }
}
