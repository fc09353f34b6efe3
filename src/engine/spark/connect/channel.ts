// The gRPC calls to one Spark Connect server.
import { Client, credentials, Metadata, type ClientReadableStream } from '@grpc/grpc-js';
import type { MessageWriter } from '../../../formats/protobuf.js';
import type { Requests } from './messages.js';
import type { Remote } from './remote.js';
import { Backoff } from './retries.js';

type Method = Exclude<keyof typeof Requests, 'GetOption'>;

const pathOf = (method: Method) => `/spark.connect.SparkConnectService/${method}`;
const serialize = (request: MessageWriter) => request.finish();
const unparsed = (bytes: Buffer) => bytes;

const CHANNEL_OPTIONS = {
  'grpc.max_receive_message_length': -1,
  'grpc.max_reconnect_backoff_ms': 1000,
  'grpc.enable_http_proxy': 0,
  // gRPC servers hang up on a client that pings more often.
  'grpc.keepalive_time_ms': 300_000,
};

const START_PATIENCE_MILLIS = 5000;

export class Channel {
  private readonly client: Client;
  private readonly headers = new Metadata();

  constructor(
    remote: Remote,
    private readonly timeoutMillis: number,
  ) {
    const security = remote.usesTls ? credentials.createSsl() : credentials.createInsecure();
    this.client = new Client(`dns:${remote.address}`, security, CHANNEL_OPTIONS);
    for (const [name, value] of remote.headers) this.headers.set(name, value);
  }

  /** `isRunning` says whether Spark is known to be at work on the statement, which is then worth a longer wait. */
  backoff(isRunning: boolean): Backoff {
    return new Backoff(isRunning ? this.timeoutMillis : Math.min(this.timeoutMillis, START_PATIENCE_MILLIS));
  }

  /** For requests that are safe to repeat. */
  async call(method: Method, request: MessageWriter, backoff = this.backoff(false)): Promise<Buffer> {
    for (;;) {
      try {
        return await this.callOnce(method, request);
      } catch (error) {
        await backoff.waitOrThrow(error);
      }
    }
  }

  stream(method: Method, request: MessageWriter): ClientReadableStream<Buffer> {
    const stream = this.client.makeServerStreamRequest(pathOf(method), serialize, unparsed, request, this.headers);
    // Cancelling is an error too, and may come when nobody reads.
    return stream.on('error', () => undefined);
  }

  close(): void {
    this.client.close();
  }

  private callOnce(method: Method, request: MessageWriter): Promise<Buffer> {
    const options = { deadline: Date.now() + this.timeoutMillis };
    return new Promise((resolve, reject) => {
      this.client.makeUnaryRequest(
        pathOf(method),
        serialize,
        unparsed,
        request,
        this.headers,
        options,
        (error, response) => (error ? reject(error) : resolve(response ?? Buffer.alloc(0))),
      );
    });
  }
}
