/** The peer closed its connection. */
export class EndOfStream extends Error {}

/** Reads exact numbers of bytes from a stream, which is paused while nothing is wanted. */
export class ByteReader {
  private readonly chunks: AsyncIterator<Buffer>;
  private buffered: Buffer = Buffer.alloc(0);

  constructor(stream: AsyncIterable<Buffer>) {
    this.chunks = stream[Symbol.asyncIterator]();
  }

  async peek(length: number): Promise<Buffer> {
    if (this.buffered.length < length) {
      const parts = [this.buffered];
      for (let total = this.buffered.length; total < length;) {
        const chunk = await this.chunks.next().catch(() => undefined);
        if (!chunk || chunk.done) throw new EndOfStream();
        parts.push(chunk.value);
        total += chunk.value.length;
      }
      this.buffered = Buffer.concat(parts);
    }
    return this.buffered.subarray(0, length);
  }

  async read(length: number): Promise<Buffer> {
    const bytes = await this.peek(length);
    this.buffered = this.buffered.subarray(length);
    return bytes;
  }
}
