import assert from 'node:assert/strict';
import fc from 'fast-check';
import { optimize } from '../../dist/compiler/optimizer/optimize.js';
import { ROUNDS, sample } from '../support/filters.js';
import { analyzed, sizeOf, useEngine } from './plans.js';

const condition = fc.constantFrom(
  'a.p = 1',
  'a.p > 1 + 0',
  'a.p IS NULL',
  'a.id <> 2',
  'a.id IN (1, 2, NULL)',
  "a.s = 'a'",
  "a.s <> 'b' OR a.p = 2",
  "nvl(a.s, 'a') < 'c' AND a.id < 4",
  'a.id >= a.p',
  '1 < 2',
);
const joinType = fc.constantFrom('INNER', 'LEFT', 'RIGHT', 'FULL');
const setOperator = fc.constantFrom('UNION ALL', 'UNION', 'INTERSECT', 'EXCEPT', 'EXCEPT ALL');

/** Each makes a query with the columns `id`, `s` and `p` of another, `a`. */
const STEPS = [
  (a, { test }) => `SELECT * FROM ${a} WHERE ${test}`,
  (a) => `SELECT id, CASE WHEN s = 'a' THEN 'b' ELSE s END s, p FROM ${a}`,
  (a) => `SELECT p id, substr(s || s, 2, 1) s, id p FROM ${a}`,
  (a, { test }) => `SELECT if(${test}, id, p) id, 'a' s, coalesce(p, id, p) p FROM ${a}`,
  (a, { test, join }) => `SELECT a.id, b.s, a.p FROM ${a} ${join} JOIN u b ON a.id = b.id AND (${test})`,
  (a, { join }) => `SELECT b.id, a.s, b.p FROM u b ${join} JOIN ${a} ON a.p = b.p AND a.id = b.p`,
  (a, { test }) => `SELECT a.* FROM ${a} LEFT SEMI JOIN u b ON a.p = b.p AND (${test})`,
  (a, { test }) => `SELECT a.* FROM ${a} LEFT ANTI JOIN u b ON a.id = b.id AND (${test})`,
  (a, { operator }) => `SELECT * FROM ${a} ${operator} SELECT id, s, p FROM u`,
  (a) => `SELECT max(id) id, s, p FROM ${a} GROUP BY s, p`,
  (a) => `SELECT int(count(*)) id, s, p FROM ${a} GROUP BY s, p WITH ROLLUP`,
  (a) => `SELECT int(count(*)) id, min(s) s, 1 p FROM ${a}`,
  (a) => `SELECT rank() OVER (PARTITION BY p ORDER BY id) id, s, p FROM ${a}`,
  (a) => `SELECT * FROM ${a} ORDER BY id, s, p LIMIT 4`,
  (a) => `SELECT id, e s, p FROM ${a} LATERAL VIEW OUTER explode(split(s, 'b')) l AS e`,
  (a, { test }) => `SELECT * FROM ${a} WHERE EXISTS (SELECT 1 FROM u b WHERE b.p = a.p AND (${test}))`,
  (a) => `SELECT * FROM ${a} WHERE s NOT IN (SELECT s FROM u b WHERE b.p = a.p)`,
  (a) => `SELECT id, (SELECT max(s) FROM u b WHERE b.id <= a.id AND b.p = 1) s, p FROM ${a}`,
];

const choices = fc.record({ test: condition, join: joinType, operator: setOperator });
const step = fc.tuple(fc.constantFrom(...STEPS), choices).map(
  ([make, chosen]) =>
    (a) =>
      make(a, chosen),
);

const chainOf = (steps, test) =>
  `WITH c0 AS (SELECT * FROM t), ${steps.map((make, i) => `c${i + 1} AS (${make(`c${i} a`)})`)}
    SELECT id, s FROM c${steps.length} a WHERE ${test}`;

describe('an optimized plan', () => {
  const { evaluate, rowsOf } = useEngine();

  it('gives the rows of the plan as it was analyzed', async () => {
    let withRows = 0;
    const chains = fc.tuple(fc.array(step, { minLength: 1, maxLength: 5 }), condition);
    for (const [steps, test] of sample(chains, 200 * ROUNDS)) {
      const query = chainOf(steps, test);
      const plan = await analyzed(query);
      const expected = await rowsOf(plan);
      assert.deepEqual(await rowsOf(await optimize(plan, evaluate)), expected, query);
      withRows += Number(expected.length > 0);
    }
    assert.ok(withRows > 100 * ROUNDS, `only ${withRows} queries had rows`);
  });

  it('grows no faster than a chain that repeats a few steps', async () => {
    const cycles = fc.tuple(fc.array(step, { minLength: 1, maxLength: 3 }), condition);
    const alone = STEPS.map((make) => [[(a) => make(a, sample(choices, 1)[0])], "a.s = 'a' AND a.p = 1"]);
    for (const [cycle, test] of [...alone, ...sample(cycles, 20 * ROUNDS)]) {
      const steps = Array.from({ length: 100 }, (_, i) => cycle[i % cycle.length]);
      const plan = await analyzed(chainOf(steps, test));
      const [before, after] = [sizeOf(plan), sizeOf(await optimize(plan, evaluate))];
      assert.ok(after < 20 * before, `${before} became ${after} with ${chainOf(cycle, test)}`);
    }
  });
});
