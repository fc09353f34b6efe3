// Host functions run on the main thread, a batch of rows at a time. Those whose work can outgrow their input count it here.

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

const MAX_RESULT_LENGTH = 1 << 26;

export function checkResultLength(functionName: string, length: number): void {
  if (length > MAX_RESULT_LENGTH) {
    throw new Error(`The result of ${functionName} would have more than ${MAX_RESULT_LENGTH} characters`);
  }
}
