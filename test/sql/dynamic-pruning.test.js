// Joins of partitioned tables against the same joins of a table that has no partitions to prune.
import assert from 'node:assert/strict';
import { useServer } from '../support/server.js';

const DAYS = 20;

describe('a join on a partition column', () => {
  const fixture = useServer();
  const TABLES = ['sales', 'ice_sales', 'hudi_sales'];

  before(async () => {
    const numbers = `(SELECT posexplode(split(space(${DAYS - 1}), ' ')) AS (n, blank)) numbers`;
    for (const statement of [
      `CREATE TABLE days AS SELECT n AS day, n div 7 AS week FROM ${numbers} UNION ALL SELECT NULL, 1`,
      'CREATE TABLE flat STORED AS PARQUET AS SELECT day * 10 AS amount, day FROM days',
      'CREATE TABLE sales PARTITIONED BY (day) STORED AS PARQUET AS SELECT * FROM flat',
      'CREATE TABLE ice_sales PARTITIONED BY SPEC (day) STORED BY ICEBERG AS SELECT * FROM flat',
      'CREATE TABLE hudi_sales PARTITIONED BY (day) STORED BY HUDI AS SELECT * FROM flat',
    ])
      await fixture.client.execute(statement);
  });

  const ALL = DAYS + 1;
  const WEEK = '(SELECT day FROM days WHERE week = 1) d';
  const FILES_READ = {
    'SELECT amount FROM $ s, days d WHERE s.day = d.day AND week = 1': 7,
    'SELECT amount FROM $ s, days d WHERE s.day = d.day AND week = 9': 0,
    'SELECT amount FROM $ s, days d WHERE s.day = d.day': ALL,
    [`SELECT amount FROM $ s LEFT SEMI JOIN ${WEEK} ON s.day = d.day`]: 7,
    [`SELECT amount FROM $ s LEFT ANTI JOIN ${WEEK} ON s.day = d.day`]: ALL,
    [`SELECT amount FROM $ s LEFT JOIN ${WEEK} ON s.day = d.day`]: ALL,
    [`SELECT amount FROM $ s RIGHT JOIN ${WEEK} ON s.day = d.day`]: 7,
    [`SELECT amount FROM $ s FULL JOIN ${WEEK} ON s.day = d.day`]: ALL,
    [`SELECT amount FROM $ s JOIN ${WEEK} ON s.day <=> d.day`]: ALL,
    [`SELECT amount FROM $ s JOIN ${WEEK} ON s.day = d.day OR amount = 0`]: ALL,
    [`SELECT amount FROM flat f LEFT JOIN (SELECT day FROM $) s ON f.day = s.day + 1 JOIN ${WEEK} ON s.day = d.day`]: 7,
    [`SELECT amount FROM (SELECT * FROM flat UNION ALL SELECT amount, day FROM $) s JOIN ${WEEK} ON s.day = d.day`]: 7,
    [`SELECT r FROM (SELECT day, rank() OVER (ORDER BY amount) r FROM $) s JOIN ${WEEK} ON s.day = d.day`]: ALL,
    [`SELECT amount FROM (SELECT * FROM $ ORDER BY amount LIMIT 9) s JOIN ${WEEK} ON s.day = d.day`]: ALL,
    [`SELECT amount FROM $ s JOIN (SELECT day FROM days WHERE week = 1 UNION ALL SELECT 0) d ON s.day = d.day`]: ALL,
  };

  for (const [query, files] of Object.entries(FILES_READ)) {
    it(`reads ${files} files for ${query}`, async () => {
      const sorted = async (table) => (await fixture.client.rows(query.replace('$', table))).map(String).sort();
      const expected = await sorted('flat');
      for (const table of TABLES) {
        assert.deepEqual(await sorted(table), expected, table);
        const lines = await fixture.client.rows(`EXPLAIN ANALYZE ${query.replace('$', table)}`);
        assert.match(lines.join('\n'), new RegExp(`\\.${table}: files ${files}/${ALL}`));
      }
    });
  }
});
