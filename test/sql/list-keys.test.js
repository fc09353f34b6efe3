// Joins on arrays and maps, after a key that is the same for a whole chunk of rows, and with NULL keys among them.
import assert from 'node:assert/strict';
import { useServer } from '../support/server.js';

const ROWS = 300;
const KEYS = {
  'an array': 'array(n, NULL)',
  'a map': "map('n', n)",
  'a struct with an array': "named_struct('day', day, 'items', array(concat('n', n)))",
};

for (const [name, key] of Object.entries(KEYS)) {
  describe(`a join on ${name}`, () => {
    const fixture = useServer();
    before(() =>
      fixture.client.run(
        'CREATE TABLE numbers (id INT, n INT, rank INT) PARTITIONED BY (day INT) STORED AS PARQUET',
        `INSERT INTO numbers SELECT id, if(id % 3 = 0, NULL, id % 100), if(id % 4 = 0, NULL, id % 7), id % 2
         FROM (SELECT posexplode(split(space(${ROWS - 1}), ' ')) AS (id, blank)) ids`,
        `CREATE VIEW lists AS SELECT id, rank, day, if(n IS NULL, NULL, ${key}) k FROM numbers`,
        'CREATE VIEW plain AS SELECT id, rank, day, n k FROM numbers',
      ),
    );

    const joined = (type, on) => `SELECT a.id, b.id FROM $t a ${type} JOIN $t b ON ${on}`;
    const where = (test) => `SELECT id, 0 FROM $t a WHERE ${test}`;
    for (const query of [
      joined('INNER', 'a.day = b.day AND a.k = b.k'),
      joined('FULL', 'a.day = b.day AND a.k = b.k'),
      joined('INNER', 'a.day = b.day AND NOT (a.k <> b.k)'),
      joined('LEFT', 'a.day = b.day AND (a.k = b.k OR (a.k IS NULL AND b.k IS NULL)) AND a.rank > b.rank'),
      joined('RIGHT', '(a.k = b.k OR a.id = b.id + 1) AND a.rank > b.rank'),
      where('(a.day, a.k) IN (SELECT day, k FROM $t)'),
      where('(a.day, a.k) NOT IN (SELECT day, k FROM $t WHERE id < 50 AND k IS NOT NULL)'),
      where('a.k IN (SELECT k FROM $t b WHERE b.day = a.day)'),
      where('NOT EXISTS (SELECT 1 FROM $t b WHERE b.day = a.day AND b.k = a.k)'),
    ]) {
      it(`gives the rows of a join on numbers: ${query}`, async () => {
        const rowsFrom = (table) => fixture.client.rows(`${query.replaceAll('$t', table)} ORDER BY 1, 2`);
        const expected = await rowsFrom('plain');
        assert.ok(expected.length > 0);
        assert.deepEqual(await rowsFrom('lists'), expected);
      });
    }
  });
}
