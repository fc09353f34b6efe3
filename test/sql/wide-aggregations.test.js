// Many calls or many grouping sets are lowered in another way than a few, and must give what a few at a time give.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { sample } from '../support/filters.js';
import { useServer } from '../support/server.js';

const small = (max) => fc.option(fc.integer({ min: 0, max }), { freq: 5 });
const ROWS = sample(fc.tuple(small(2), small(1), small(9), small(6)), 120);

const ALIKE = [
  (when) => `count(DISTINCT ${when('string(v)')})`,
  (when) => `count(DISTINCT ${when('v')}, b)`,
  (when) => `sum(DISTINCT ${when('v')})`,
  (when) => `avg(DISTINCT ${when('CAST(v AS DECIMAL(38,2))')})`,
  (when) => `sum(DISTINCT ${when('string(v)')})`,
  (when) => `approx_distinct(${when('array(v)')})`,
  (when) => `sort_array(collect_set(${when('a')}))`,
  (when) => `percentile(${when('v')}, array(0.25, 0.5))`,
];
const PLAIN = [
  ...['count(*)', 'count(v)', 'sum(a)', 'avg(v)', 'min(string(v))', 'max(array(v, k))', 'round(var_pop(v), 9)'],
  ...['sum(CAST(v AS DECIMAL(38,2)))', 'avg(CAST(v AS DECIMAL(9,2)))', 'round(corr(v, k), 9)', 'regr_count(v, k)'],
  ...['rank(3) WITHIN GROUP (ORDER BY v NULLS FIRST)', "max(CAST('2024-01-31 01:02:03.123456789' AS TIMESTAMP))"],
];

describe('a wide aggregation', function () {
  this.timeout(300_000);
  const fixture = useServer();
  const rows = (statement) => fixture.client.rows(statement);

  before(() =>
    fixture.client.run(
      'CREATE TABLE t (a INT, b INT, k INT, v INT) STORED AS PARQUET',
      `INSERT INTO t VALUES ${ROWS.map((row) => `(${row.map(String)})`)}`,
    ),
  );

  const slots = [0, 1, 2, 10].map((k) =>
    ALIKE.map((call) => call((value) => `CASE WHEN k % 3 = ${k} THEN ${value} END`)),
  );

  for (const rest of ['', 'GROUP BY a, b ORDER BY a, b', 'GROUP BY a, b WITH ROLLUP ORDER BY a, b, grouping__id']) {
    for (const condition of ['true', 'v > 100']) {
      it(`gives what its calls give apart, with WHERE ${condition} ${rest}`, async () => {
        const select = (calls) => rows(`SELECT ${calls} FROM t WHERE ${condition} ${rest}`);
        const batches = [PLAIN, ...slots.flatMap((calls) => [calls.slice(0, 4), calls.slice(4)])];
        const apart = [];
        for (const calls of batches) apart.push(await select(calls));
        const joined = apart[0].map((_, i) => apart.flatMap((batch) => batch[i]));
        assert.deepEqual(await select(batches.flat()), joined);
      });
    }
  }

  it('keeps the order of a subquery in each of many lists', async () => {
    const lists = Array.from({ length: 60 }, (_, k) => `collect_list(CASE WHEN k = ${k} THEN v END)`);
    const [found] = await rows(`SELECT ${lists} FROM (SELECT * FROM t ORDER BY v DESC LIMIT 1000) q`);
    const valuesOf = (k) => ROWS.filter((row) => row[2] === k && row[3] !== null).map((row) => row[3]);
    assert.deepEqual(
      found,
      lists.map((_, k) => JSON.stringify(valuesOf(k).sort().reverse())),
    );
  });

  for (const calls of [PLAIN, ['count(DISTINCT v)', 'sum(a)', 'percentile(v, 0.5)']]) {
    for (const condition of ['true', 'v > 100']) {
      it(`gives ${calls[0]} for a CUBE of many keys, with WHERE ${condition}`, async () => {
        const select = (keys, having) =>
          rows(
            `SELECT a, b, grouping(a, b) AS g, ${calls} FROM t WHERE ${condition} GROUP BY CUBE (${keys}) ${having} ORDER BY a, b, g`,
          );
        const more = Array.from({ length: 6 }, (_, i) => `k % ${i + 2}`);
        assert.deepEqual(await select(['a', 'b', ...more], 'HAVING grouping__id % 64 = 63'), await select('a, b', ''));
      });
    }
  }
});
