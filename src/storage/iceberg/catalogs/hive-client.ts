// Calls a Hive Metastore: Thrift's binary protocol on a plain socket, one for each call.
import { once } from 'node:events';
import net from 'node:net';
import thrift from 'thrift';
import { invalid } from '../../../core/errors.js';
import { NoAnswer, noAnswer, type Remote } from './remote.js';
import { fieldOf, readValue, struct, textOf, writeValue, type Fields, type ThriftValue } from './thrift-values.js';

const { MessageType, Type } = thrift.Thrift;
const DEFAULT_PORT = 9083;
const MAX_REPLY_BYTES = 16 * 1024 * 1024;

/** The exceptions of each method, in the order of their ids in hive_metastore.thrift. */
const EXCEPTIONS = {
  get_database: ['NoSuchObject', 'Meta'],
  get_table_req: ['Meta', 'NoSuchObject'],
  create_table: ['AlreadyExists', 'InvalidObject', 'Meta', 'NoSuchObject'],
  alter_table_with_environment_context: ['InvalidOperation', 'Meta'],
  drop_table: ['NoSuchObject', 'Meta'],
  lock: ['NoSuchTxn', 'TxnAborted'],
  check_lock: ['NoSuchTxn', 'TxnAborted', 'NoSuchLock'],
  unlock: ['NoSuchLock', 'TxnOpen'],
  show_locks: [],
} as const;

type Method = keyof typeof EXCEPTIONS;

interface Reply {
  readonly isFault: boolean;
  readonly body: ThriftValue;
}

function encode(method: Method, args: Fields): Buffer {
  let message: Buffer = Buffer.alloc(0);
  const output = new thrift.TBinaryProtocol(
    new thrift.TBufferedTransport(undefined, (bytes) => (message = bytes ?? message)),
  );
  output.writeMessageBegin(method, MessageType.CALL, 0);
  writeValue(output, struct(args));
  output.flush();
  return message;
}

/** Undefined until the bytes are all there: the protocol does not say how many there will be. */
function decode(bytes: Buffer): Reply | undefined {
  const input = new thrift.TBinaryProtocol(new thrift.TFramedTransport(bytes));
  try {
    return { isFault: input.readMessageBegin().mtype === MessageType.EXCEPTION, body: readValue(input, Type.STRUCT) };
  } catch (error) {
    if (error instanceof Error && error.name === 'InputBufferUnderrunError') return undefined;
    throw error;
  }
}

async function exchange(socket: net.Socket, request: Buffer): Promise<Reply> {
  let received = Buffer.alloc(0);
  socket.write(request);
  for await (const chunk of socket as AsyncIterable<Buffer>) {
    received = Buffer.concat([received, chunk]);
    if (received.length > MAX_REPLY_BYTES) throw new Error('the reply is too long');
    const reply = decode(received);
    if (reply) return reply;
  }
  throw new Error('it closed the connection, as one that requires Kerberos or TLS does');
}

export class HiveClient {
  private readonly addresses: readonly { host: string; port: number }[];

  constructor(private readonly remote: Remote) {
    this.addresses = remote
      .required('uri')
      .split(',')
      .map((uri) => {
        const [, host, port = DEFAULT_PORT] =
          /^thrift:\/\/([\w.-]+|\[[\da-f:]+\])(?::(\d{1,5}))?\/?$/i.exec(uri.trim()) ?? [];
        if (host !== undefined && Number(port) <= 0xffff)
          return { host: host.replace(/[[\]]/g, ''), port: Number(port) };
        throw invalid(`The uri of the Iceberg catalog '${remote.name}' must be like thrift://host:${DEFAULT_PORT}`);
      });
  }

  /** Undefined for an exception that `expected` finds in its name and message. An empty struct for no result. */
  async call(method: Method, args: Fields, expected?: RegExp): Promise<ThriftValue | undefined> {
    const socket = await this.connect();
    const { isFault, body } = await exchange(socket, encode(method, args))
      .catch((error: unknown) => Promise.reject(noAnswer(error)))
      .finally(() => socket.destroy());
    if (isFault) throw new NoAnswer(`${method} failed: ${textOf(fieldOf(body, 1))}`);
    const [id, value] = [...(body.fields ?? [])][0] ?? [0, body];
    if (id === 0) return value;
    const exception = `${EXCEPTIONS[method][id - 1] ?? 'Unknown'}Exception: ${textOf(fieldOf(value, 1))}`;
    if (expected?.test(exception)) return undefined;
    // A MetaException can be anything, even a commit whose answer the metastore's own database lost.
    throw exception.startsWith('Meta')
      ? new NoAnswer(exception)
      : this.remote.failure(`refused ${method}: ${exception}`);
  }

  private async connect(): Promise<net.Socket> {
    let failure: unknown;
    for (const address of this.addresses) {
      const socket = net.connect({ ...address, noDelay: true, signal: AbortSignal.timeout(this.remote.timeoutMillis) });
      try {
        await once(socket, 'connect');
        return socket.on('error', () => undefined);
      } catch (error) {
        failure = error;
      }
    }
    throw new NoAnswer(noAnswer(failure).message, 'unsent');
  }
}
