import assert from 'node:assert/strict';
import { InliningFences } from '../../dist/engine/inlining-fences.js';
import { keyword, sql } from '../../dist/functions/sql.js';

describe('inlining fences', () => {
  /** The steps of a chain that get a fence, where `make` gives a column's SQL from the name of the one before. */
  function fencedSteps(make) {
    const fences = new InliningFences(50, (value) => sql`fence(${value})`);
    const steps = Array.from({ length: 12 }, (_, i) => i + 1);
    return steps.filter((id) => fences.define({ id }, keyword(make(`c${id - 1}`, id))).text.startsWith('fence'));
  }

  it('come every few steps where a column doubles', () =>
    assert.deepEqual(
      fencedSteps((before) => `${before} || ${before}`),
      [4, 8, 12],
    ));

  it('see through copies, and are never put on one', () =>
    assert.deepEqual(
      fencedSteps((before, id) => (id % 2 === 0 ? before : `${before} || ${before}`)),
      [7],
    ));

  it('leave a long expression over stored columns alone', () =>
    assert.deepEqual(
      fencedSteps(() => 'c0 || '.repeat(100) + 'c0'),
      [],
    ));
});
