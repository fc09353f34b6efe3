// Hadoop's encodings of numbers and text, for writing. `Cursor` reads them.
import type { ByteSink } from '../byte-sink.js';

export function writeVLong(sink: ByteSink, value: number | bigint): void {
  if (value >= -112 && value <= 127) return sink.byte(Number(value) & 0xff);
  const bytes: number[] = [];
  if (typeof value === 'bigint')
    for (let rest = value < 0 ? ~value : value; rest > 0; rest >>= 8n) bytes.push(Number(rest & 255n));
  else for (let rest = value < 0 ? -value - 1 : value; rest > 0; rest = Math.floor(rest / 256)) bytes.push(rest % 256);
  sink.byte(((value < 0 ? -120 : -112) - bytes.length) & 0xff);
  for (const byte of bytes.reverse()) sink.byte(byte);
}

export function writeInt32(sink: ByteSink, value: number): void {
  sink.length = sink.reserve(4).writeInt32BE(value, sink.length);
}

export function writeSized(sink: ByteSink, bytes: Uint8Array): void {
  writeVLong(sink, bytes.length);
  sink.bytes(bytes);
}

export const writeText = (sink: ByteSink, text: string): void => writeSized(sink, Buffer.from(text));

/** Puts four bytes with its size before what `write` appends. */
export function writeWithSize(sink: ByteSink, write: () => void): void {
  const start = sink.length;
  writeInt32(sink, 0);
  write();
  sink.buffer.writeInt32BE(sink.length - start - 4, start);
}
