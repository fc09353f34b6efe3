// Which failed calls are made again, and when. The rules are those of Spark's own clients (`DefaultPolicy`).
import { setTimeout as sleep } from 'node:timers/promises';
import { status } from '@grpc/grpc-js';
import { messageOf, systemCodeOf } from '../../../core/errors.js';
import { statusOf } from './errors.js';
import { retryDelayOf } from './messages.js';

const FIRST_WAIT_MILLIS = 50;
const MAX_WAIT_MILLIS = 1000;
const MAX_ASKED_WAIT_MILLIS = 600_000;

const PASSING_FAULTS = [
  // Another call has taken over the execution's responses.
  'INVALID_CURSOR.DISCONNECTED',
  // A plan that was sent again had arrived after all.
  'INVALID_HANDLE.OPERATION_ALREADY_EXISTS',
  // Node's gRPC gives this or CANCELLED for some broken connections, where the others give UNAVAILABLE.
  'Received RST_STREAM',
];

function isTransient(error: unknown): boolean {
  const code = systemCodeOf(error);
  if (code === status.UNAVAILABLE || code === status.CANCELLED) return true;
  return code === status.INTERNAL && PASSING_FAULTS.some((fault) => messageOf(error).includes(fault));
}

/** The waits between the attempts at one call. */
export class Backoff {
  private waited = 0;
  private next = FIRST_WAIT_MILLIS;

  constructor(private readonly patienceMillis: number) {}

  /** Throws the error if another attempt would not help, or if the waits so far have used up the patience. */
  async waitOrThrow(error: unknown, signal?: AbortSignal): Promise<void> {
    const asked = retryDelayOf(statusOf(error));
    if ((asked === undefined && !isTransient(error)) || this.waited >= this.patienceMillis) throw error;
    const millis = Math.max(this.next, Math.min(asked ?? 0, MAX_ASKED_WAIT_MILLIS));
    this.waited += millis;
    this.next = Math.min(this.next * 4, MAX_WAIT_MILLIS);
    await sleep(millis, undefined, { signal, ref: false });
  }
}
