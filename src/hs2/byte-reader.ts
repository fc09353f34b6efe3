import type { Readable } from 'node:stream';

/** The peer closed its connection. */
export class EndOfStream extends Error {}

const NOTHING = Buffer.alloc(0);

/** Reads exact numbers of bytes from a stream, which is paused when it sends what nobody waits for. */
export class ByteReader {
  /** What has arrived and is unread, and after its `unread` bytes room for more. */
  private buffer: Buffer = NOTHING;
  private unread = 0;
  private wake: (() => void) | undefined;

  constructor(private readonly stream: Readable) {
    const wake = () => {
      this.wake?.();
      this.wake = undefined;
    };
    stream.on('end', wake).on('close', wake);
    stream.on('data', (chunk: Buffer) => {
      this.append(chunk);
      if (this.wake) wake();
      else stream.pause();
    });
  }

  /** All that has arrived, once that is at least this much. */
  async peek(length: number): Promise<Buffer> {
    while (this.unread < length) await this.arrival();
    return this.buffer.subarray(0, this.unread);
  }

  async read(length: number): Promise<Buffer> {
    while (this.unread < length) await this.arrival();
    const bytes = this.buffer.subarray(0, length);
    this.unread -= length;
    this.buffer = this.unread > 0 ? this.buffer.subarray(length) : NOTHING;
    return bytes;
  }

  private arrival(): Promise<void> {
    const { stream } = this;
    if (stream.readableEnded || stream.destroyed) throw new EndOfStream();
    if (stream.isPaused()) stream.resume();
    return new Promise((resolve) => (this.wake = resolve));
  }

  /** The room doubles, so a long message costs linear time however it is peeked at. */
  private append(chunk: Buffer): void {
    const { unread } = this;
    this.unread += chunk.length;
    if (unread === 0) return void (this.buffer = chunk);
    if (this.unread > this.buffer.length)
      this.buffer = Buffer.concat([this.buffer.subarray(0, unread)], unread + this.unread);
    chunk.copy(this.buffer, unread);
  }
}
