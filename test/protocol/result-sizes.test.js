import assert from 'node:assert/strict';
import { useServer } from '../support/server.js';
import { numbers } from '../support/taxis.js';

const range = (length) => Array.from({ length }, (_, n) => n);

describe('results of every size', () => {
  const fixture = useServer();

  // Up to 2,048 rows are fetched from the engine whole, and more are streamed.
  for (const count of [0, 1, 2048, 2049])
    it(`gives the first ${count} rows in order`, async () => {
      assert.deepEqual(
        await fixture.client.rows(`SELECT CAST(n AS INT) FROM (${numbers(4)}) t ORDER BY 1 LIMIT ${count}`),
        range(count).map((n) => [n]),
      );
    });

  for (const ending of ['', 'LIMIT 1000'])
    it(`keeps values and NULLs in place where a chunk of long cells is cut ${ending}`, async () => {
      const rows = await fixture.client.rows(
        `SELECT if(n % 3 = 0, NULL, n), if(n % 5 = 0, NULL, repeat(concat(n, ';'), n % 4 * 7001)), if(n % 7 = 0, NULL, 'é')
         FROM (SELECT CAST(n AS INT) n FROM (${numbers(3)}) a ORDER BY n ${ending}) t`,
      );
      assert.equal(rows.length, 1000);
      rows.forEach((row, n) =>
        assert.deepEqual(row, [n % 3 ? n : null, n % 5 ? `${n};`.repeat((n % 4) * 7001) : null, n % 7 ? 'é' : null]),
      );
    });
});
