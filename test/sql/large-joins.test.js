// Joins with no plain key, on so many rows that comparing every pair would not end, or not fit in memory.
import assert from 'node:assert/strict';
import { useServer } from '../support/server.js';

const N = 300_000;

describe('a large join', () => {
  const fixture = useServer();
  before(() =>
    fixture.client.run(`CREATE TABLE t STORED AS PARQUET AS
      SELECT id, nullif(id, 0) k, string(id DIV 2) s, timestamp(from_unixtime(id * 10)) ts
      FROM (SELECT posexplode(split(space(${N - 1}), ' ')) AS (id, blank)) x`),
  );

  const COUNTS = {
    'LEFT JOIN t b ON (a.k = b.k OR (a.k IS NULL AND b.k IS NULL)) WHERE a.id = b.id + int(rand() * 0)': N,
    'JOIN t b ON a.id = b.id OR a.s = b.s': 2 * N,
    'LEFT JOIN t b ON b.k IN (a.id + 1, a.id + 2)': 2 * (N - 2) + 2,
    "JOIN t b ON a.ts >= b.ts AND a.ts < b.ts + INTERVAL '20' SECOND": 2 * N - 1,
    'JOIN t b ON int(a.s) BETWEEN b.id AND b.id + 1': 2 * N - 2,
    'WHERE EXISTS (SELECT 1 FROM t b WHERE b.id % 2 = a.id % 2 AND b.id <> a.id)': N,
    'WHERE NOT EXISTS (SELECT 1 FROM t b WHERE b.ts > a.ts)': 1,
    'WHERE a.id = 0 OR NOT EXISTS (SELECT 1 FROM t b WHERE b.id % 2 = a.id % 2 AND b.ts > a.ts)': 3,
  };
  for (const [clauses, count] of Object.entries(COUNTS))
    it(clauses, async () =>
      assert.deepEqual(await fixture.client.rows(`SELECT int(count(*)) FROM t a ${clauses}`), [[count]]),
    );
});
