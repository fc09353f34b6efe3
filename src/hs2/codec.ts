// Thrift's binary protocol over whole messages in memory.
import thrift from 'thrift';
import { ProtocolError, valueCounter } from './framing.js';

/** The methods that every generated struct has, and its declarations leave out. */
export interface Struct {
  read(input: thrift.TProtocol): void;
  write(output: thrift.TProtocol): void;
}

export const asStruct = (generated: object): Struct => generated as Struct;

/** The part of a transport that the protocol reads through. */
class MessageBytes {
  private position = 0;

  constructor(
    private readonly message: Buffer,
    private readonly countValue: () => void,
  ) {}

  read(length: number): Buffer {
    return this.message.subarray(this.past(length), this.position);
  }

  readByte(): number {
    return this.message.readInt8(this.past(1));
  }

  readI16(): number {
    return this.message.readInt16BE(this.past(2));
  }

  readI32(): number {
    return this.message.readInt32BE(this.past(4));
  }

  readDouble(): number {
    return this.message.readDoubleBE(this.past(8));
  }

  readString(length: number): string {
    return this.message.toString('utf8', this.past(length), this.position);
  }

  /** Moves past a value, and gives its start. */
  private past(length: number): number {
    this.countValue();
    if (length < 0 || this.position + length > this.message.length) throw new ProtocolError('a message ends too soon');
    return (this.position += length) - length;
  }
}

const asTransport = (part: MessageBytes | MessagePieces) => part as unknown as thrift.TTransport;

export const protocolReading = (message: Buffer, maxValues?: number): thrift.TProtocol =>
  new thrift.TBinaryProtocol(asTransport(new MessageBytes(message, valueCounter(maxValues))), true, true);

const FIRST_ROOM = 512;
const LARGE_PIECE = 16 * 1024;

/** The part of a transport that the protocol writes to. */
class MessagePieces {
  private readonly pieces: Buffer[] = [];
  /** Gathers small values, in its first `length` bytes. */
  private buffer = Buffer.allocUnsafe(FIRST_ROOM);
  private length = 0;

  setCurrSeqId(): void {
    // Only a client's transport matches replies to calls.
  }

  write(bytes: Buffer): void {
    if (bytes.length >= LARGE_PIECE) {
      this.pieces.push(this.buffer.subarray(0, this.length), bytes);
      [this.buffer, this.length] = [this.buffer.subarray(this.length), 0];
      return;
    }
    this.makeRoom(bytes.length);
    this.buffer.set(bytes, this.length);
    this.length += bytes.length;
  }

  writeInteger(value: number, size: number): void {
    this.makeRoom(size);
    for (let shift = 8 * size - 8; shift >= 0; shift -= 8) this.buffer[this.length++] = value >> shift;
  }

  finish(): Buffer[] {
    this.pieces.push(this.buffer.subarray(0, this.length));
    return this.pieces;
  }

  private makeRoom(size: number): void {
    if (this.length + size > this.buffer.length)
      this.buffer = Buffer.concat([this.buffer.subarray(0, this.length)], 2 * this.length + size + FIRST_ROOM);
  }
}

/** The package's protocol would allocate a buffer for each integer, and its `new Buffer` takes a stack trace. */
class WritingProtocol extends thrift.TBinaryProtocol {
  constructor(private readonly pieces: MessagePieces) {
    super(asTransport(pieces), true, true);
  }

  override writeByte(value: number): void {
    this.pieces.writeInteger(value, 1);
  }

  override writeI16(value: number): void {
    this.pieces.writeInteger(value, 2);
  }

  override writeI32(value: number): void {
    this.pieces.writeInteger(value, 4);
  }

  override writeString(value: string | Buffer): void {
    super.writeString(typeof value === 'string' ? Buffer.from(value) : value);
  }
}

/** The bytes that `write` produces. Large pieces, such as columns, are passed on without a copy. */
export function encodeMessage(write: (output: thrift.TProtocol) => void): Buffer[] {
  const pieces = new MessagePieces();
  write(new WritingProtocol(pieces));
  return pieces.finish();
}
