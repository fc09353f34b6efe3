// Bounds the work of a host function, in steps of the pattern matcher. A worker can be cancelled, so there each row has
// the allowance. The main thread only compiles patterns and matches names, and has one for a turn of its event loop.
import { isMainThread } from 'node:worker_threads';
import { runForAtMost } from '../../../core/runtime/time-limit.js';

const ALLOWANCE = isMainThread ? 2_000_000 : 20_000_000;
const STEPS_PER_CHARACTER = 50;

// Time is charged at a low rate, since it also passes while a busy machine runs something else, above all for a worker.
const STEPS_PER_MILLISECOND = isMainThread ? 2000 : 500;
const MILLISECONDS_PER_ROW = 2000;

export const MAX_RESULT_LENGTH = 1 << 26;

let remaining = 0;
let earnedByRow = 0;
let inTurn = false;

/** Starts on a row. Its size earns steps, so that work which is linear in the input never runs out. */
export function startRow(characters: number): void {
  if (!isMainThread) remaining = ALLOWANCE;
  else if (!inTurn) {
    inTurn = true;
    remaining = ALLOWANCE;
    queueMicrotask(() => (inTurn = false));
  }
  earnedByRow = characters * STEPS_PER_CHARACTER;
  remaining = Math.min(remaining, ALLOWANCE) + earnedByRow;
}

/** False once the steps are used up. */
export const spend = (steps: number): boolean => (remaining -= Math.ceil(steps)) >= 0;

/** Runs code that counts no steps, and charges its time. Undefined when it had to be stopped. */
export function runWithinLimit<T>(work: () => T): { readonly result: T } | undefined {
  const steps = Math.min(remaining, MILLISECONDS_PER_ROW * STEPS_PER_MILLISECOND + earnedByRow);
  const timeout = Math.max(1, Math.ceil(steps / STEPS_PER_MILLISECOND));
  const started = performance.now();
  try {
    return runForAtMost(timeout, work);
  } finally {
    spend((performance.now() - started) * STEPS_PER_MILLISECOND);
  }
}

export function checkResultLength(functionName: string, length: number): void {
  if (length > MAX_RESULT_LENGTH) {
    throw new Error(`The result of ${functionName} would have more than ${MAX_RESULT_LENGTH} characters`);
  }
}
