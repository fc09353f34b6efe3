// The locations in the footer of a Puffin file. The blobs lie before the footer, so their offsets stay.
import { corrupt } from '../../../formats/codec.js';
import { FILE_MAGIC } from '../../../formats/puffin/deletion-vectors.js';
import type { Relocation } from '../../../spi/relocation.js';
import { mapStrings } from './json-strings.js';

/** The payload's size, the flags and the magic. */
const TRAILER_BYTES = 12;
const COMPRESSED_FLAG = 1;
const LOCATIONS = [['blobs', 'properties', 'referenced-data-file']];

export async function readFooter(file: Buffer): Promise<{ start: number; json: string; flags: number }> {
  const hasMagicBefore = (end: number) =>
    end >= FILE_MAGIC.length && file.subarray(end - FILE_MAGIC.length, end).equals(FILE_MAGIC);
  const end = file.length - TRAILER_BYTES;
  const start = end > 0 && hasMagicBefore(file.length) ? end - file.readUInt32LE(end) : 0;
  if (!hasMagicBefore(start)) throw corrupt('it does not end in a Puffin footer');
  const [payload, flags] = [file.subarray(start, end), file.readUInt32LE(end + 4)];
  const json = String(flags & COMPRESSED_FLAG ? await (await import('lz4-napi')).decompressFrame(payload) : payload);
  // Throws if the footer is damaged, which `mapStrings` would not notice.
  JSON.parse(json);
  return { start, json, flags };
}

export async function relocateVectors(file: Buffer, { move }: Relocation): Promise<Buffer | undefined> {
  const { start, json, flags } = await readFooter(file);
  const moved = mapStrings(json, LOCATIONS, move);
  if (moved === json) return undefined;
  const payload = Buffer.from(moved);
  const sizeAndFlags = Buffer.from(Uint32Array.of(payload.length, flags & ~COMPRESSED_FLAG).buffer);
  return Buffer.concat([file.subarray(0, start), payload, sizeAndFlags, FILE_MAGIC]);
}
