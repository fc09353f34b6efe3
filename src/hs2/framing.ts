// How messages are delimited on a TCP connection, in either direction: in SASL's frames, or not at all.
import thrift from 'thrift';
import { sumOf } from '../core/lists.js';
import type { ByteReader } from './byte-reader.js';

const { Type } = thrift.Thrift;

/** The peer does not speak the protocol; the connection is closed. */
export class ProtocolError extends Error {}

export interface Framing {
  readMessage(reader: ByteReader, limit: number, maxValues?: number): Promise<Buffer>;
  /** What goes on the wire for a message that is in pieces. */
  frame(message: readonly Buffer[]): readonly Buffer[];
}

export const Sasl = { start: 1, ok: 2, bad: 3, complete: 5 } as const;
export const STRICT_BINARY = 0x80;
export const TLS_HANDSHAKE = 0x16;
export const MAX_HANDSHAKE_BYTES = 64 * 1024;
const MAX_NESTING = 32;
/** Lengths and field headers count too. Real requests have a few dozen, and each costs far more than its bytes. */
export const MAX_REQUEST_VALUES = 200_000;

/** Counts the values of one message as they are read. */
export function valueCounter(maxValues = Infinity): () => void {
  let count = 0;
  return () => {
    if (++count > maxValues) throw new ProtocolError(`a message has more than ${maxValues} values`);
  };
}

const FIXED_SIZES = new Map<number, number>([
  [Type.BOOL, 1],
  [Type.BYTE, 1],
  [Type.I16, 2],
  [Type.I32, 4],
  [Type.I64, 8],
  [Type.DOUBLE, 8],
]);

function checked(length: number, limit: number): number {
  if (length < 0 || length > limit)
    throw new ProtocolError(`a message of ${length} bytes is over the limit of ${limit}`);
  return length;
}

function int32(value: number): Buffer {
  const bytes = Buffer.allocUnsafe(4);
  bytes.writeInt32BE(value);
  return bytes;
}

/** Yields a length when it needs more of the message than has arrived, and is then given at least so much. */
type Walk<Result> = Generator<number, Result, Buffer>;

/** With no length before it, the only way to find a message's end is to walk through it. */
class MessageWalker {
  private arrived: Buffer = Buffer.alloc(0);
  private length = 0;

  constructor(
    private readonly limit: number,
    private readonly countValue: () => void,
  ) {}

  /** Gives the message's length. */
  *message(): Walk<number> {
    if ((yield* this.integer(4)) >>> 24 !== STRICT_BINARY)
      throw new ProtocolError('a message does not start as a Thrift call does');
    for (const part of [Type.STRING, Type.I32, Type.STRUCT]) yield* this.value(part, 0);
    return this.length;
  }

  private pass(count: number): void {
    this.countValue();
    this.length = checked(this.length + checked(count, this.limit), this.limit);
  }

  private *integer(size: number): Walk<number> {
    this.pass(size);
    if (this.length > this.arrived.length) this.arrived = yield this.length;
    return this.arrived.readIntBE(this.length - size, size);
  }

  private *value(type: number, depth: number): Walk<void> {
    const fixed = FIXED_SIZES.get(type);
    if (fixed !== undefined) return this.pass(fixed);
    if (depth > MAX_NESTING) throw new ProtocolError('a message is nested too deeply');
    if (type === Number(Type.STRING)) return this.pass(yield* this.integer(4));
    if (type === Number(Type.STRUCT)) {
      for (let field; (field = yield* this.integer(1)) !== Number(Type.STOP);) {
        this.pass(2);
        yield* this.value(field, depth + 1);
      }
    } else if ([Type.MAP, Type.SET, Type.LIST].includes(type)) {
      const members = [yield* this.integer(1), ...(type === Number(Type.MAP) ? [yield* this.integer(1)] : [])];
      for (let count = checked(yield* this.integer(4), this.limit); count > 0; count--)
        for (const member of members) yield* this.value(member, depth + 1);
    } else {
      throw new ProtocolError(`${type} is not a Thrift type`);
    }
  }
}

async function readUnframed(reader: ByteReader, limit: number, maxValues?: number): Promise<Buffer> {
  const walk = new MessageWalker(limit, valueCounter(maxValues)).message();
  let step = walk.next();
  while (!step.done) step = walk.next(await reader.peek(step.value));
  return reader.read(step.value);
}

export const UNFRAMED: Framing = { readMessage: readUnframed, frame: (message) => message };

export const SASL_FRAMES: Framing = {
  readMessage: async (reader, limit) => reader.read(checked((await reader.read(4)).readInt32BE(), limit)),
  frame: (message) => [int32(sumOf(message, (piece) => piece.length)), ...message],
};

/** A step of SASL's handshake. */
export const saslStep = (status: number, payload = ''): Buffer =>
  Buffer.concat([Buffer.of(status), int32(Buffer.byteLength(payload)), Buffer.from(payload)]);

export async function readSaslStep(reader: ByteReader): Promise<{ status: number; payload: string }> {
  const status = (await reader.read(1)).readUInt8();
  if (status > Sasl.complete) throw new ProtocolError('the peer does not speak SASL');
  return { status, payload: (await SASL_FRAMES.readMessage(reader, MAX_HANDSHAKE_BYTES)).toString() };
}
