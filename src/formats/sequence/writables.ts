// Hadoop's encodings of numbers and text, for writing. `Cursor` reads them.
import type { ByteSink } from '../byte-sink.js';
import type { Write } from '../rows/walker.js';

/** Its first byte gives the sign and the size of the rest, which is the value or its complement, highest byte first. */
export function writeVLong(sink: ByteSink, value: number | bigint): void {
  if (typeof value === 'bigint' && BigInt.asIntN(32, value) !== value)
    return writeWords(sink, Number(value >> 32n), Number(BigInt.asIntN(32, value)));
  const number = Number(value);
  if (number >= -112 && number <= 127) sink.byte(number);
  else writeWords(sink, Math.floor(number / 2 ** 32) | 0, number | 0);
}

function writeWords(sink: ByteSink, high: number, low: number): void {
  const sign = high >> 31;
  high ^= sign;
  low ^= sign;
  const size = high === 0 ? 4 - (Math.clz32(low) >> 3) : 8 - (Math.clz32(high) >> 3);
  const buffer = sink.reserve(9);
  buffer[sink.length++] = (sign < 0 ? -120 : -112) - size;
  for (let byte = size - 1; byte >= 0; byte--) buffer[sink.length++] = (byte < 4 ? low : high) >> (8 * (byte & 3));
}

export function writeInt32(sink: ByteSink, value: number): void {
  sink.reserve(4);
  sink.view.setInt32(sink.length, value);
  sink.length += 4;
}

export function writeSized(sink: ByteSink, bytes: Uint8Array): void {
  writeVLong(sink, bytes.length);
  sink.bytes(bytes);
}

export const writeText = (sink: ByteSink, text: string): void => writeSized(sink, Buffer.from(text));

/** Puts four bytes with its size before what `write` appends. */
export const sized =
  (write: Write): Write =>
  (sink) => {
    const start = sink.length;
    writeInt32(sink, 0);
    write(sink);
    sink.view.setInt32(start, sink.length - start - 4);
  };
