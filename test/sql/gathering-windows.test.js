// The engine's own `sum` of a bit for each row says which rows a frame has, and so what a gathering call must give.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { ROUNDS, sample } from '../support/filters.js';
import { useServer } from '../support/server.js';

const COUNT = 48;
const small = (max) => fc.option(fc.integer({ min: 0, max }), { freq: 5 });
const ROWS = sample(fc.record({ part: small(1), k: small(12), v: small(5) }), COUNT).map((row, id) => ({ id, ...row }));

const EDGES = ['UNBOUNDED PRECEDING', '20 PRECEDING', '3 PRECEDING', 'CURRENT ROW', '2 FOLLOWING', '15 FOLLOWING'];
const FRAMES = EDGES.flatMap((start, i) =>
  [...EDGES.slice(Math.max(i, 1)), 'UNBOUNDED FOLLOWING'].map((end) => `BETWEEN ${start} AND ${end}`),
);
const ORDERS = ['id', 'id DESC', 'k', 'k DESC', 'k NULLS FIRST', 'k / 2', 'string(k)'];
const windows = fc.record({
  partition: fc.constantFrom('', 'PARTITION BY part', 'PARTITION BY id % 3'),
  order: fc.constantFrom(...ORDERS),
  unit: fc.constantFrom('ROWS', 'RANGE'),
  frame: fc.constantFrom(...FRAMES),
});

function percentile(values, fraction) {
  const [sorted, position] = [values.toSorted((a, b) => a - b), (values.length - 1) * fraction];
  const [low, high] = [Math.floor(position), Math.ceil(position)];
  if (values.length === 0) return null;
  return sorted[low] === sorted[high] ? sorted[low] : (high - position) * sorted[low] + (position - low) * sorted[high];
}

describe('calls that gather a window', function () {
  this.timeout(300_000);
  const fixture = useServer();
  const rows = (statement) => fixture.client.rows(statement);

  before(() =>
    fixture.client.run(
      'CREATE TABLE t (id INT, part INT, k INT, v INT) STORED AS PARQUET',
      `INSERT INTO t VALUES ${ROWS.map(({ id, part, k, v }) => `(${id}, ${part}, ${k}, ${v})`)}`,
    ),
  );

  function callsOver({ partition, order, unit, frame }) {
    const over = `OVER (${partition} ORDER BY ${order} ${unit} ${frame})`;
    const calls = ['sum(shiftleft(1L, id))', 'collect_list(id)', 'collect_list(v)', 'collect_set(v)'];
    const others = [
      'percentile(v, 0.3)',
      'sum(DISTINCT string(v))',
      'percentile(v, array(0.3))',
      'percentile_disc(0.3) WITHIN GROUP (ORDER BY v DESC)',
    ];
    const digests = [`size(collect_set(v) ${over})`, `sort_array(collect_list(v) ${over})[0]`];
    return [...[...calls, ...others].map((call) => `${call} ${over}`), ...digests];
  }

  function check(window, [bits, ...results]) {
    const [ids, list, set] = results.slice(0, 3).map((each) => JSON.parse(each));
    const members = ROWS.filter(({ id }) => ((bits ?? 0n) >> BigInt(id)) & 1n);
    const values = members.map(({ v }) => v).filter((v) => v !== null);
    const ascending = (numbers) => numbers.toSorted((a, b) => a - b);
    const message = JSON.stringify(window);
    assert.deepEqual(
      ascending(ids),
      members.map(({ id }) => id),
      message,
    );
    assert.deepEqual([ascending(list), ascending(set)], [ascending(values), ascending([...new Set(values)])], message);
    if (window.order.startsWith('id')) {
      const ordered = window.order === 'id' ? values : values.toReversed();
      assert.deepEqual([list, set], [ordered, [...new Set(ordered)]], message);
    }
    const [third, total] = [percentile(values, 0.3), set.length > 0 ? set.reduce((a, b) => a + b) : null];
    assert.deepEqual(
      results.slice(3).map((each) => (typeof each === 'string' ? JSON.parse(each) : each)),
      [
        third,
        total,
        third === null ? null : [third],
        ascending(values).at(-1 - Math.ceil((values.length - 1) * 0.3)) ?? null,
        set.length,
        ascending(values)[0] ?? null,
      ],
      message,
    );
  }

  it('give the values of any frame, beside those of another', async () => {
    for (const pair of sample(fc.tuple(windows, windows), 12 * ROUNDS)) {
      const found = await rows(`SELECT ${pair.flatMap(callsOver)} FROM t`);
      assert.equal(found.length, COUNT);
      for (const row of found)
        pair.forEach((window, i) => check(window, row.slice((i * row.length) / 2, ((i + 1) * row.length) / 2)));
    }
  });

  it('keep a histogram up to date over a running frame, as if each frame were a group', async () => {
    const calls = [
      'histogram_numeric(v, 3)',
      'histogram_numeric(DISTINCT k, 4)',
      'percentile_approx(k, 0.3, 4)',
      'percentile_approx(v, array(0.2, 0.5))',
    ];
    const over = (start) => `OVER (PARTITION BY part ORDER BY id ROWS BETWEEN ${start} PRECEDING AND 2 PRECEDING)`;
    const answers = (start) => rows(`SELECT ${calls.map((call) => `${call} ${over(start)}`)} FROM t ORDER BY id`);
    assert.deepEqual(await answers('UNBOUNDED'), await answers(COUNT));
  });

  it('take linear time over the running frames of a large partition', async () => {
    const calls = [
      'percentile(id, array(0.5, 1))',
      'percentile_approx(id % 100, array(0.5))',
      'histogram_numeric(id % 2, 2)',
    ];
    const running = `SELECT id, ${calls.map((call, i) => `${call} OVER (ORDER BY id) c${i}`)}
      FROM (SELECT posexplode(split(space(199999), ' ')) AS (id, blank)) x`;
    assert.deepEqual(await rows(`SELECT c0[0], c0[1], c1[0], c2[1].y FROM (${running}) q WHERE id = 199999`), [
      [99999.5, 199999, 49, 100000],
    ]);
  });

  it('take the rows as they come when the window has no order', async () => {
    const found = await rows('SELECT id, collect_list(id) OVER (ROWS 20 PRECEDING) FROM t');
    for (const [id, ids] of found)
      assert.deepEqual(
        JSON.parse(ids),
        ROWS.slice(Math.max(id - 20, 0), id + 1).map((row) => row.id),
      );
  });

  it('make nothing that can fail of the arrays that a filter rules out', async () => {
    const arrays =
      'SELECT id, collect_list(id) OVER (PARTITION BY id < 2 ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) a FROM t';
    const found = await rows(
      `SELECT DISTINCT array_slice(a, size(a) - 3, 3), a[0] FROM (${arrays}) q WHERE size(a) > 3`,
    );
    assert.deepEqual(found, [['[45,46,47]', 2]]);
  });

  it('join whole partitions of different keys, in a correlated subquery too', async () => {
    const arrays = 'collect_list(u.id) OVER (PARTITION BY u.id % 2) a, collect_set(u.id % 3) OVER () b';
    const found = `SELECT sum(int(array_contains(a, id)) + int(array_contains(b, id))) FROM (SELECT id, ${arrays} FROM t u WHERE u.id <= t.id) q`;
    assert.deepEqual(await rows(`SELECT (${found}) FROM t WHERE id IN (0, 9) ORDER BY id`), [[2n], [13n]]);
  });

  it('count NaNs in one bin of a running histogram, and keep the sign of a zero', async () => {
    const values = "SELECT id, double(CASE id WHEN 0 THEN '-0.0' WHEN 3 THEN '2' ELSE 'NaN' END) x FROM t WHERE id < 6";
    const calls = 'histogram_numeric(x, 3) OVER w, percentile_approx(x, 0.1) OVER w';
    const found = await rows(`SELECT id, ${calls} FROM (${values}) q WINDOW w AS (ORDER BY id) ORDER BY id`);
    assert.deepEqual(found.at(-1), [5, '[{"x":-0.0,"y":1.0},{"x":2.0,"y":1.0},{"x":NaN,"y":4.0}]', -0]);
  });

  it('work in a correlated subquery', async () => {
    const longest =
      "SELECT max(concat_ws('', a)) FROM (SELECT collect_list(string(id)) OVER (ORDER BY id) a FROM t u WHERE u.id <= t.id) q";
    assert.deepEqual(await rows(`SELECT (${longest}) FROM t WHERE id < 3 ORDER BY id`), [['0'], ['01'], ['012']]);
  });
});
