import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { filesIn } from '../catalogs/support.js';
import { temporaryDirectory, useServer } from '../support/server.js';

describe('CONVERT TO ICEBERG', () => {
  const fixture = useServer();
  const run = (...statements) => fixture.client.run(...statements);

  /** An INT96 file that says it was written in WET, which is UTC in winter only. */
  async function shiftedTable(table, type, values) {
    const directory = path.join(temporaryDirectory(), table);
    mkdirSync(directory);
    await run(
      `CREATE EXTERNAL TABLE ${table} (t ${type}) STORED AS PARQUET LOCATION '${directory}'`,
      `INSERT INTO ${table} SELECT explode(array(${values}))`,
    );
    const [file] = filesIn(directory);
    const bytes = readFileSync(file, 'latin1');
    const zoned = bytes.replace(/(writer\.time\.zone..)UTC/s, '$1WET');
    assert.notEqual(zoned, bytes);
    writeFileSync(file, zoned, 'latin1');
  }

  const times = (...months) => months.map((month) => `TIMESTAMP '2024-${month}-01 12:00:00'`);

  for (const [name, type, values] of [
    ['between two that stay', 'TIMESTAMP', times('01', '07', '12')],
    ['in a list of structs', 'ARRAY<STRUCT<t: TIMESTAMP>>', `array(named_struct('t', ${times('07')}))`],
  ]) {
    it(`refuses a timestamp that Iceberg would read in another zone, ${name}`, async () => {
      const table = name.replaceAll(' ', '_');
      await shiftedTable(table, type, values);
      const before = await fixture.client.rows(`SELECT * FROM ${table}`);
      assert.match(before.join(), /2024-07-01 13:00:00/);
      await assert.rejects(
        run(`ALTER TABLE ${table} CONVERT TO ICEBERG`),
        /other values for the column t .*writer's zone/,
      );
      assert.deepEqual(await fixture.client.rows(`SELECT * FROM ${table}`), before);
    });
  }

  it('refuses a timestamp with nanoseconds', async () => {
    await run("CREATE TABLE nanos STORED AS PARQUET AS SELECT TIMESTAMP '2024-01-01 12:00:00.123456789' AS t");
    await assert.rejects(run('ALTER TABLE nanos CONVERT TO ICEBERG'), /column t .*nanoseconds/);
  });

  it('takes timestamps that the zone does not shift', async () => {
    await shiftedTable('winter', 'TIMESTAMP', times('01', '12'));
    await run('ALTER TABLE winter CONVERT TO ICEBERG');
    assert.deepEqual(await fixture.client.rows('SELECT * FROM winter'), [
      ['2024-01-01 12:00:00'],
      ['2024-12-01 12:00:00'],
    ]);
  });

  for (const format of ['PARQUET', 'ORC', 'AVRO']) {
    it(`takes nested values of every type in ${format}`, async () => {
      const table = `nested_${format}`;
      const fields = `'i', 1Y, 'c', CAST('a' AS CHAR(3)), 'v', CAST('b' AS VARCHAR(3)), 'm', 1.50BD, 'f', float(1.5), 'b', binary('x'),
        'd', DATE '2024-01-01', 't', TIMESTAMP '2024-01-01 01:02:03.456', 'kv', map('k', array(1L, NULL))`;
      await run(`CREATE TABLE ${table} STORED AS ${format} AS SELECT array(named_struct(${fields})) AS l`);
      const query = `SELECT l[0].i + 0, rtrim(l[0].c), l[0].t, l[0].kv FROM ${table}`;
      const before = await fixture.client.rows(query);
      await run(`ALTER TABLE ${table} CONVERT TO ICEBERG`);
      assert.deepEqual(await fixture.client.rows(query), before);
    });
  }
});
