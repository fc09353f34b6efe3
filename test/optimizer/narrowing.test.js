import assert from 'node:assert/strict';
import fc from 'fast-check';
import { explainPlan } from '../../dist/compiler/explain.js';
import { optimize } from '../../dist/compiler/optimizer/optimize.js';
import { isVolatile } from '../../dist/functions/registry.js';
import { scansOf } from '../../dist/spi/plan-traversal.js';
import { repeatedWork } from '../../dist/spi/repeated-work.js';
import { ROUNDS, sample } from '../support/filters.js';
import { analyzed, assertPrinted, useEngine } from './plans.js';

describe('the optimizer', () => {
  const { evaluate, rowsOf } = useEngine();
  const optimized = async (query) => optimize(await analyzed(query), evaluate);
  const assertSameRows = async (query) =>
    assert.deepEqual(await rowsOf(await optimized(query)), await rowsOf(await analyzed(query)), query);

  describe('with an aggregation that is used twice', () => {
    const TOTALS = 'SELECT s, p, sum(id) n, max(id) m FROM t GROUP BY s, p';
    const twice = (table, a, b) =>
      `WITH c AS (${table}) SELECT a.s, a.n, b.m FROM c a, c b WHERE (${a.replaceAll('$', 'a.')}) AND (${b.replaceAll('$', 'b.')})`;
    const copies = async (...parts) =>
      repeatedWork(await optimized(twice(...parts)), isVolatile).map(({ length }) => length);

    it('keeps the copies alike, and reads what either use needs', async () => {
      assert.deepEqual(await copies(TOTALS, '$p = 1', '$p = 2 AND $m > 1'), [2]);
      assert.deepEqual(await copies(TOTALS, '$p = 1', '$m > 1'), [2]);
      const printed = explainPlan(await optimized(twice(TOTALS, '$p = 1', '$p = 2'))).join('\n');
      assert.equal(printed.match(/\(p = 1 or p = 2\)/g).length, 2, printed);
    });

    it('narrows each by itself where together they would read the whole table', async () => {
      assert.deepEqual(await copies(TOTALS, '$p = 1', "$s = 'a'"), []);
    });

    it('computes nothing that may fail for a row that only the other use reads', async () => {
      for (const value of [
        "max(regexp_extract(s, if(p = 1, '(.)', '('), 1))",
        'percentile(id, if(p = 1, 0.5, 3))',
        'max((SELECT id FROM u WHERE t.p <> 1))',
      ]) {
        const table = `SELECT p s, ${value} n, max(id) m FROM t GROUP BY p`;
        for (const other of ['true', '$s = 2']) {
          const apart = `SELECT a.s, a.n, b.m FROM (SELECT p s, ${value} n FROM t WHERE p = 1 GROUP BY p) a,
            (SELECT p s, max(id) m FROM t GROUP BY p) b WHERE ${other.replace('$', 'b.')}`;
          const [found, expected] = [await optimized(twice(table, '$s = 1', other)), await optimized(apart)];
          assert.deepEqual(await rowsOf(found), await rowsOf(expected), value);
        }
      }
    });

    it('gives the rows of the plan as it was analyzed', async () => {
      const table = fc.constantFrom(
        TOTALS,
        `${TOTALS} WITH ROLLUP`,
        'SELECT DISTINCT s, p, id n, id + 1 m FROM t',
        'SELECT s, p, id n, id m FROM t UNION SELECT s, p, id, p FROM u',
        'SELECT s, p, sum(id) n, rank() OVER (PARTITION BY p ORDER BY s) m FROM t GROUP BY s, p',
        `SELECT 'a' s, p, sum(id) n, 1 m FROM t GROUP BY p UNION ALL SELECT 'b', p, sum(id), 2 FROM u GROUP BY p`,
        `SELECT x.s, y.p, sum(x.n) n, min(y.m) m FROM (${TOTALS}) x, (${TOTALS}) y WHERE x.p = 1 GROUP BY x.s, y.p`,
      );
      const test = fc.constantFrom(
        ...['true', '$p = 1', '$p > 1', '$p IS NULL', "$s = 'a'", "$s IN ('b', 'c')", '$n > 1', '$m = 1', '$p < $n'],
        "$s = 'b' AND $p = 1",
        "$s = 'b' OR $p = 2",
        '$n > (SELECT avg(n) FROM c i WHERE i.p = $p)',
      );
      for (const parts of sample(fc.tuple(table, test, test), 80 * ROUNDS)) await assertSameRows(twice(...parts));
    });
  });

  it('drops the branches of a UNION ALL that a constant rules out', async () => {
    const marked = (test) => `SELECT n FROM (SELECT 'x' k, max(id) n FROM t GROUP BY p
      UNION ALL SELECT 'y', t.id FROM t LEFT JOIN u ON t.id = u.id UNION ALL SELECT 'z', count(*) FROM u) m WHERE ${test}`;
    const scans = { "k = 'z'": 1, "k = 'x'": 1, "k IN ('y', 'z')": 3, "k <> 'x'": 4 };
    for (const [test, count] of Object.entries(scans)) {
      assert.equal(scansOf(await optimized(marked(test))).length, count, test);
      await assertSameRows(marked(test));
    }
  });

  describe('with a cast of a column in a comparison', () => {
    it('gives the constant the type of the column', async () =>
      assertPrinted(
        await optimized('SELECT id FROM t WHERE id BETWEEN 1.5 AND 3.5'),
        `
        Project: id
          Filter: ((id > 1) and (id <= 3))
            Scan db.t
              columns: id
              pushed: (id > 1 and id <= 3)`,
      ));

    it('gives the rows of the plan as it was analyzed', async () => {
      const day = (time) => `TIMESTAMP '2020-01-0${time}'`;
      const columns = [
        ['id', ['2.0', '2.5', '-0.5', '1e10BD', '2.5D', 'NULL']],
        ['CAST(id / 4 AS DECIMAL(3,2))', ['0.5', '0.505', '10', '-10', '9.999', '1 + 0']],
        ["date_add(DATE '2020-01-01', id)", [day('3 00:00:00'), day('3 00:00:01'), day('1 23:59:59')]],
      ];
      for (const [value, constants] of columns) {
        const constant = fc.constantFrom(...constants);
        const test = fc
          .tuple(fc.constantFrom('=', '<>', '<', '<=', '>', '>='), constant, constant, fc.nat(4))
          .map(
            ([operator, a, b, form]) =>
              [
                `v ${operator} ${a}`,
                `${a} ${operator} v OR v IS NULL`,
                `NOT v ${operator} ${a}`,
                `v BETWEEN ${a} AND ${b}`,
                `v IN (${a}, ${b})`,
              ][form],
          );
        // The LIMIT keeps the expression out of the condition.
        for (const each of sample(test, 25 * ROUNDS))
          await assertSameRows(`SELECT v FROM (SELECT ${value} v FROM t LIMIT 9) x WHERE ${each}`);
      }
    });
  });
});
