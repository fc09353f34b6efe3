// Host functions run on the main thread, a batch of rows at a time. Those whose work can outgrow their input count it here.
import { createContext, Script } from 'node:vm';
import { systemCodeOf } from '../../../core/errors.js';

const STEPS_PER_BATCH = 50_000_000;
const STEPS_PER_CHARACTER = 50;

let remaining = 0;
let inBatch = false;

/** Starts on a row. Its size earns steps, so that work which is linear in the input never runs out. */
export function startRow(characters: number): void {
  if (!inBatch) {
    inBatch = true;
    remaining = STEPS_PER_BATCH;
    queueMicrotask(() => (inBatch = false));
  }
  remaining += characters * STEPS_PER_CHARACTER;
}

/** False once the batch has used up its steps. */
export const spend = (steps: number): boolean => (remaining -= steps) >= 0;

export const MAX_RESULT_LENGTH = 1 << 26;

export function checkResultLength(functionName: string, length: number): void {
  if (length > MAX_RESULT_LENGTH) {
    throw new Error(`The result of ${functionName} would have more than ${MAX_RESULT_LENGTH} characters`);
  }
}

const STEPS_PER_MILLISECOND = 10_000;
let runner: { readonly script: Script; readonly context: { work?: () => unknown } } | undefined;

/** Runs library code that counts no steps, and charges its time. Undefined when it had to be stopped. */
export function runWithinLimit<T>(work: () => T): { readonly result: T } | undefined {
  runner ??= { script: new Script('work()'), context: createContext() };
  const { script, context } = runner;
  const timeout = Math.max(1, Math.ceil(remaining / STEPS_PER_MILLISECOND));
  const started = performance.now();
  try {
    context.work = work;
    return { result: script.runInContext(context, { timeout }) as T };
  } catch (error) {
    if (systemCodeOf(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return undefined;
    throw error;
  } finally {
    context.work = undefined;
    spend((performance.now() - started) * STEPS_PER_MILLISECOND);
  }
}
