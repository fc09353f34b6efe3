// One record of all the steps of a large commit would hold the thread while it is written. So they go into the intent log
// ahead of the commit's own intent, in chunks that count only while that intent names them.
import type { Intent, IntentLog } from '../../catalog/intent-log.js';
import { chunksOf } from '../../core/lists.js';
import { giveWay } from '../../core/runtime/pacer.js';
import type { NativeIntent, Step } from './steps.js';

const OWNER = 'native-steps';
export const STEPS_PER_CHUNK = 1000;

export class StepChunks {
  private readonly chunks: Intent<readonly Step[]>[] = [];

  constructor(private readonly log: IntentLog) {}

  get ids(): string[] {
    return this.chunks.map(({ id }) => id);
  }

  /** They are flushed with the intent that names them. */
  async record(steps: readonly Step[]): Promise<void> {
    for (const chunk of chunksOf(steps, STEPS_PER_CHUNK)) {
      this.chunks.push(this.log.begin(OWNER));
      this.chunks.at(-1)?.record(chunk);
      await giveWay();
    }
  }

  /** Records again the chunk that has the step at `index`. */
  update(steps: readonly Step[], index: number): void {
    const number = Math.floor(index / STEPS_PER_CHUNK);
    this.chunks[number]?.record(steps.slice(number * STEPS_PER_CHUNK, (number + 1) * STEPS_PER_CHUNK));
  }

  async remove(): Promise<void> {
    for (const chunk of this.chunks.splice(0)) {
      chunk.remove();
      await giveWay();
    }
  }
}

/** For recovery: the steps of each intent, and what removes all chunks once no intent names one. */
export function recordedSteps(log: IntentLog): { stepsOf: (intent: NativeIntent) => Step[]; remove: () => void } {
  const chunks = log.pending<readonly Step[]>(OWNER);
  const byId = new Map(chunks.map(([{ id }, steps]) => [id, steps]));
  return {
    stepsOf: ({ steps, chunkIds = [] }) => [...chunkIds.flatMap((id) => byId.get(id) ?? []), ...steps],
    remove: () => chunks.forEach(([chunk]) => chunk.remove()),
  };
}
