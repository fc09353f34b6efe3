import assert from 'node:assert/strict';
import fc from 'fast-check';
import { withLateProjection } from '../../dist/engine/duckdb/late-projection.js';
import { projectOnto, outputOf } from '../../dist/spi/plan.js';
import { ROUNDS, sample } from '../support/filters.js';
import { analyzed, assertPrinted, useEngine } from './plans.js';

const value = fc.constantFrom('id', 's', 'p', 'id / p', 'p * 1.5', 'upper(s)', "'x'", 'p IN (1, 3)', 'abs(-id)');

describe('a late projection', () => {
  const { rowsOf } = useEngine();

  it('leaves below the sort its keys, and what is made from text', async () => {
    const plan = await analyzed('SELECT id + 1 n, p * 2, length(s), s FROM t ORDER BY n, s LIMIT 3');
    assertPrinted(
      withLateProjection(plan),
      `
      Project: n, (p * 2), _c2, s
        Limit: 3
          Sort: n, s
            Project: (id + 1), length(s), p, s
              Scan db.t
                columns: id, s, p, input__file__name`,
    );
  });

  it('gives the rows of a plan that computes all columns first', async () => {
    const lists = fc.array(value, { minLength: 1, maxLength: 4 });
    for (const [items, keys, count] of sample(fc.tuple(lists, lists, fc.nat(4)), 60 * ROUNDS)) {
      const query = `SELECT ${items.map((item, i) => `${item} c${i}`)} FROM t ORDER BY ${keys}, id, p LIMIT ${count}`;
      const plan = await analyzed(query);
      // Only a LIMIT at the root is rewritten.
      const hidden = projectOnto(plan, outputOf(plan));
      assert.deepEqual(await rowsOf(plan), await rowsOf(hidden), query);
    }
  });
});
