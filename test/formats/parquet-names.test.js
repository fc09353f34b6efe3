// A Parquet file's columns are read by position, while their names are in scope of the expressions that convert them.
import assert from 'node:assert/strict';
import { useServer } from '../support/server.js';

const COLUMNS = 60;

describe("Parquet columns with the names of the engine's variables, such as v1 and v2", () => {
  const fixture = useServer();
  const numbers = Array.from({ length: COLUMNS }, (_, i) => i);
  const time = (i) => `2020-01-01 00:00:${String(i).padStart(2, '0')}`;
  const kinds = {
    timestamps: [(i) => `TIMESTAMP '${time(i)}'`, time],
    structs: [(i) => `array(named_struct('t', TIMESTAMP '${time(i)}'))`, (i) => `[{"t":"${time(i)}"}]`],
    bytes: [(i) => `concat(string(unhex('ff')), ${i})`, (i) => `\ufffd${i}`],
  };

  for (const [format, clause] of Object.entries({ native: 'STORED AS PARQUET', iceberg: 'STORED BY ICEBERG' }))
    for (const [kind, [valueOf, shown]] of Object.entries(kinds))
      it(`keep their ${kind} in a table that is ${format}`, async () => {
        const items = numbers.map((i) => `${valueOf(i)} AS v${i}`);
        await fixture.client.run(`CREATE TABLE ${format}_${kind} ${clause} AS SELECT ${items}`);
        // A server numbers its variables from 1.
        await fixture.stop();
        await fixture.start();
        assert.deepEqual(await fixture.client.rows(`SELECT * FROM ${format}_${kind}`), [numbers.map(shown)]);
      });
});
