import assert from 'node:assert/strict';
import { useServer } from '../support/server.js';
import { numbers } from '../support/taxis.js';

describe('clustering', () => {
  const fixture = useServer();

  for (const curve of ['ZORDER', 'HILBERT']) {
    it(`${curve} BY keeps the rows, and cuts files whose boxes do not overlap`, async () => {
      const { client } = fixture;
      await client.run(
        `CREATE TABLE ${curve} (x DOUBLE, y INT, n BIGINT) STORED BY ICEBERG TBLPROPERTIES ('skep.clustering.max-rows-per-file' = '125')`,
        `INSERT INTO ${curve} SELECT pow(n * 37 % 1000, 3) - 500, n * 611 % 1000, n FROM (${numbers(3)}) t`,
        `OPTIMIZE TABLE ${curve} REWRITE DATA ${curve} BY (x, y)`,
      );
      const boxes = await client.rows(
        `SELECT min(x), max(x), min(y), max(y), count(*), sum(n) FROM ${curve} GROUP BY INPUT__FILE__NAME`,
      );
      assert.deepEqual(
        boxes.map((box) => box[4]),
        Array(8).fill(125n),
      );
      assert.equal(
        boxes.reduce((sum, box) => sum + box[5], 0n),
        499500n,
      );
      const overlap = (a, b) => a !== b && a[0] <= b[1] && b[0] <= a[1] && a[2] <= b[3] && b[2] <= a[3];
      assert.deepEqual(
        boxes.filter((a) => boxes.some((b) => overlap(a, b))),
        [],
      );
      assert.match(
        (await client.rows(`EXPLAIN ANALYZE SELECT * FROM ${curve} WHERE y < 100`)).join('\n'),
        /files 4\/8/,
      );
    });
  }
});
