// The engine splits its work only above some 100,000 rows, so these tables are larger.
import assert from 'node:assert/strict';
import { useServer } from '../support/server.js';
import { ORDERED_QUERIES, ORDERED_ROWS } from './row-order.js';

describe('the order that a script counts on', () => {
  const fixture = useServer();
  let client;
  const rows = async (query) => (await client.execute(query)).rows.map((row) => row.map(String));
  before(async () => {
    client = await fixture.connect();
    await client.run(...ORDERED_ROWS);
  });

  for (const [name, query] of Object.entries(ORDERED_QUERIES))
    it(`holds for ${name}`, async () => assert.deepEqual(await rows(query), [['0']]));

  it("gives a window's first rows to a LIMIT", async () => {
    assert.deepEqual(
      await rows('SELECT k, n, row_number() OVER (PARTITION BY k ORDER BY n DESC) FROM shuffled LIMIT 3'),
      await rows('SELECT k, n, row_number() OVER (ORDER BY n DESC) FROM shuffled WHERE k = 0 ORDER BY n DESC LIMIT 3'),
    );
  });

  it('holds for each target of a multi-insert', async () => {
    await client.run(
      'CREATE TABLE lists (l ARRAY<STRING>) STORED AS PARQUET',
      'CREATE TABLE plain (n STRING) STORED AS PARQUET',
      `FROM (SELECT k, n, rand() r FROM shuffled SORT BY n) s
        INSERT INTO lists SELECT collect_list(n) GROUP BY k
        INSERT INTO plain SELECT n`,
    );
    assert.deepEqual(await rows('SELECT count(*), sum(unsorted(l)) FROM lists'), [['2000', '0']]);
    assert.deepEqual(await rows('SELECT sum(if(p > n, 1, 0)) FROM (SELECT n, lag(n) OVER () p FROM plain) s'), [['0']]);
  });

  it("is that of a partition's file where a clause of a multi-insert sorts a window's rows", async () => {
    await client.run(
      'CREATE TABLE ranked (n STRING) PARTITIONED BY (p INT)',
      'CREATE TABLE rest (n STRING) STORED BY ICEBERG',
      `FROM (SELECT k, n, row_number() OVER (PARTITION BY k ORDER BY n DESC) r FROM shuffled) s
        INSERT INTO ranked SELECT n, k % 2 SORT BY n
        INSERT INTO rest SELECT n WHERE k = 0 SORT BY n`,
    );
    const read = 'SELECT n, lag(n) OVER () before FROM ranked WHERE p = 1';
    assert.deepEqual(await rows(`SELECT count(*), sum(if(before > n, 1, 0)) FROM (${read}) s`), [['150000', '0']]);
    assert.deepEqual(await rows('SELECT count(*) FROM rest'), [['150']]);
  });

  for (const storage of ['STORED AS PARQUET', 'STORED AS TEXTFILE', 'STORED AS ORC', 'STORED BY ICEBERG']) {
    for (const key of ['n', "concat(n, '.')"]) {
      it(`is that of each partition's file ${storage}, by ${key}`, async () => {
        await client.run(
          'DROP TABLE IF EXISTS parts',
          `CREATE TABLE parts (n STRING) PARTITIONED BY (p INT) ${storage}`,
          `INSERT INTO parts SELECT n, k % 2 FROM shuffled DISTRIBUTE BY k SORT BY ${key}`,
        );
        const read = 'SELECT n, lag(n) OVER () before FROM parts WHERE p = 1';
        assert.deepEqual(await rows(`SELECT count(*), sum(if(before > n, 1, 0)) FROM (${read}) s`), [['150000', '0']]);
      });
    }
  }
});
