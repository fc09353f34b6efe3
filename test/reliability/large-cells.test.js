// Each of these would take far more memory than the server has, or hours, if it were quadratic.
import assert from 'node:assert/strict';
import { repeated } from './large-statements.js';
import { useWatchedServer } from './watched-server.js';

const numbersTo = (count) => `(SELECT posexplode(split(space(${count - 1}), ' ')) AS (id, blank)) numbers`;

describe('under a small memory limit', function () {
  this.timeout(300_000);
  const server = useWatchedServer({ 'skep.engine.memory.limit': '256MB' });
  const gives = async (statement, ...expected) =>
    assert.deepEqual(
      await server.attempt(statement).then((rows) => rows.map?.((row) => row.map(Number)) ?? rows),
      expected,
    );

  before(() =>
    server.client.run(
      `CREATE TABLE t STORED AS PARQUET AS SELECT id, id % 2 AS part, string(id) AS s FROM ${numbersTo(8000)}`,
      `CREATE TABLE cell STORED AS PARQUET AS
       SELECT collect_list(id) AS ids, collect_list(id div 2) AS halves,
         concat_ws(',', collect_list(concat(id div 2, ':', id))) AS pairs
       FROM (SELECT id FROM ${numbersTo(200_000)} ORDER BY id LIMIT 200000) q`,
    ),
  );
  afterEach(() => assert.deepEqual(server.surprises(), []));

  describe('an aggregation', () => {
    const calls = ['count', 'sum', 'avg'].map((name) =>
      repeated(150, (i) => `${name}(DISTINCT if(id % 150 = ${i}, id % 300, NULL))`),
    );
    const results = [() => 2, (i) => 2 * i + 150, (i) => i + 75].map((result) =>
      Array.from({ length: 150 }, (_, i) => result(i)),
    );

    it('has hundreds of DISTINCT calls', async () => {
      await gives(`SELECT ${calls} FROM t`, results.flat());
      const ofPart = (part) => results[0].map((count, i) => (i % 2 === part ? count : 0));
      await gives(`SELECT ${calls[0]} FROM t GROUP BY part ORDER BY part`, ofPart(0), ofPart(1));
    });

    it('has a CUBE of twelve keys', () => {
      const cube = `SELECT count(DISTINCT id) AS n FROM t WHERE id < 16 GROUP BY CUBE (${repeated(12, (i) => `id % ${i + 2}`)})`;
      return gives(`SELECT sum(n) FROM (${cube}) q`, [16 * 4096]);
    });
  });

  describe('a window', () => {
    const over = (call, window, outer) => `SELECT ${outer} FROM (SELECT id, ${call} OVER (${window}) AS a FROM t) q`;
    const DIGITS = 10 + 90 * 2 + 900 * 3 + 7000 * 4;

    for (const name of ['collect_list', 'collect_set']) {
      it(`has ${name} over 8,000 rows`, async () => {
        await gives(over(`${name}(s)`, '', "min(size(a)), min(length(concat_ws('', a)))"), [8000, DIGITS]);
        await gives(over(`${name}(s)`, 'ORDER BY id', "sum(size(a)), max(length(concat_ws('', a)))"), [
          4000 * 8001,
          DIGITS,
        ]);
        await gives(over(`${name}(id)`, 'ORDER BY id ROWS 500 PRECEDING', 'sum(id - a[0])'), [250 * 501 + 7499 * 500]);
        await gives(over(`${name}(id)`, 'PARTITION BY part', 'sum(int(array_contains(a, id)))'), [8000]);
      });
    }

    it('has a running percentile over 200,000 rows', () =>
      gives(`SELECT sum(p) FROM (SELECT percentile(id, 0.5) OVER (ORDER BY id) AS p FROM ${numbersTo(200_000)}) q`, [
        50_000 * 199_999,
      ]));
  });

  describe('a cell of 200,000 elements', () => {
    const ends = (array) => `size(${array}), ${array}[0], ${array}[99999]`;

    it('goes through the set operations', async () => {
      await gives(`SELECT ${ends('array_intersect(ids, halves)')} FROM cell`, [100_000, 0, 99_999]);
      await gives(`SELECT ${ends('array_except(ids, halves)')} FROM cell`, [100_000, 100_000, 199_999]);
      await gives(`SELECT ${ends('array_union(halves, ids)')} FROM cell`, [200_000, 0, 99_999]);
    });

    it('becomes a map, though its keys repeat', async () => {
      await gives("SELECT size(m), m['7'] FROM (SELECT str_to_map(pairs) AS m FROM cell) q", [100_000, 15]);
      await server.client.run(
        'CREATE TABLE line STORED AS TEXTFILE AS SELECT pairs FROM cell',
        `CREATE EXTERNAL TABLE maps (m MAP<INT,INT>)
         ROW FORMAT DELIMITED COLLECTION ITEMS TERMINATED BY ',' MAP KEYS TERMINATED BY ':' LOCATION '${server.warehouse}/line'`,
      );
      await gives('SELECT size(m), m[7] FROM maps', [100_000, 14]);
    });
  });
});
