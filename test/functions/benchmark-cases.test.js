import assert from 'node:assert/strict';
import { FUNCTIONS } from '../../bench/logs/functions.js';
import { FAMILIES } from '../../dist/functions/registry.js';

describe('the benchmark of functions', () => {
  it('has a case for each function that users can call', () => {
    const untimed = Object.values(FAMILIES)
      .flat()
      .filter(({ internal, names }) => !internal && !(names[0] in FUNCTIONS));
    assert.deepEqual(
      untimed.map(({ names }) => names[0]),
      [],
      'Add a case to bench/logs/functions.js',
    );
  });
});
