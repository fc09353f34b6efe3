// One run of a plan on Spark. It outlives the streams that carry its responses, and each new one resumes after the last read.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { MessageWriter } from '../../../formats/protobuf.js';
import type { Channel } from './channel.js';
import { isOperationUnknown } from './errors.js';
import { didInterrupt, readPlanResponse, Requests, type PlanResponse, type SessionIds } from './messages.js';

const LATE_START_MILLIS = 2000;

export class Operation {
  /** Spark runs a plan once for an id, however often it is sent. */
  private readonly id = randomUUID();
  private lastResponseId: string | undefined;
  private hasResponse = false;
  private isComplete = false;

  constructor(
    private readonly channel: Channel,
    private readonly session: SessionIds,
    private readonly plan: MessageWriter,
  ) {}

  /** Spark's job ends when the signal aborts or the caller stops reading. */
  async *responses(signal: AbortSignal): AsyncGenerator<PlanResponse> {
    let stream = this.execute();
    let backoff = this.channel.backoff(false);
    let isEnded = false;
    // At once, since the reader may be waiting for its own client and not for Spark.
    const end = () => {
      if (isEnded) return;
      isEnded = true;
      stream.cancel();
      this.release().catch(() => undefined);
    };
    signal.addEventListener('abort', end);
    try {
      for (let isReattached = false; ;) {
        let hasArrived = true;
        try {
          for await (const bytes of stream as AsyncIterable<Buffer>) {
            signal.throwIfAborted();
            backoff = this.channel.backoff(true);
            yield this.take(bytes);
          }
        } catch (error) {
          if (this.isComplete) return;
          signal.throwIfAborted();
          // Only Spark can say whether a plan reached it before the connection broke.
          if (isReattached && !this.hasResponse && isOperationUnknown(error)) hasArrived = false;
          else await backoff.waitOrThrow(error, signal);
        }
        if (this.isComplete) return;
        signal.throwIfAborted();
        // Spark also ends a stream every two minutes, for the client to ask for the rest.
        isReattached = hasArrived;
        stream = isReattached ? this.reattach() : this.execute();
      }
    } finally {
      signal.removeEventListener('abort', end);
      end();
    }
  }

  private execute() {
    return this.channel.stream('ExecutePlan', Requests.ExecutePlan(this.session, this.id, this.plan));
  }

  private reattach() {
    return this.channel.stream('ReattachExecute', Requests.ReattachExecute(this.session, this.id, this.lastResponseId));
  }

  private take(bytes: Buffer): PlanResponse {
    const response = readPlanResponse(bytes);
    this.lastResponseId = response.id ?? this.lastResponseId;
    this.hasResponse = true;
    this.isComplete = response.isLast;
    return response;
  }

  /** If this fails, Spark ends the execution itself once nobody has read it for five minutes. */
  private async release(): Promise<void> {
    const { channel, session, id } = this;
    const backoff = channel.backoff(true);
    // An interrupt can overtake the plan that it is meant for.
    if (!this.isComplete && !didInterrupt(await channel.call('Interrupt', Requests.Interrupt(session, id), backoff)))
      await sleep(LATE_START_MILLIS, undefined, { ref: false });
    await channel.call('ReleaseExecute', Requests.ReleaseExecute(session, id), backoff);
  }
}
