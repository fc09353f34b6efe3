import assert from 'node:assert/strict';
import { IntentLog } from '../../dist/catalog/intent-log.js';

describe('the intent log', () => {
  it('flushes on request unless its latest write was flushed', () => {
    let [writes, isFull] = [[], false];
    const log = new IntentLog({
      write(changes, flushes) {
        if (isFull) throw new Error('The disk is full');
        writes.push([changes.size, flushes]);
      },
    });
    const flushAfter = (work) => {
      work();
      [writes, isFull] = [[], false];
      log.flush();
      return writes;
    };
    const intent = log.begin('test');
    const steps = [
      [() => undefined, [[0, true]]],
      [() => intent.record({}), [[0, true]]],
      [() => intent.recordDurably({}), []],
      [() => ((isFull = true), intent.remove()), [[1, true]]],
    ];
    for (const [work, expected] of steps) assert.deepEqual(flushAfter(work), expected);
  });
});
