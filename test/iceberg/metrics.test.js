import assert from 'node:assert/strict';
import { propertyOf, restCall } from '../catalogs/support.js';
import { useServer } from '../support/server.js';

const KEY = 'write.metadata.metrics.column.';

describe("Iceberg's metrics modes", () => {
  const fixture = useServer();
  const run = (...statements) => fixture.client.run(...statements);
  const commit = (table, ...updates) =>
    restCall(fixture.server, `POST namespaces/default/tables/${table}`, { requirements: [], updates });
  const keysOf = async (table) =>
    (await fixture.client.rows(`SHOW TBLPROPERTIES ${table}`)).flatMap(([key]) => key.split(KEY)[1] ?? []).sort();

  /** The text among the bounds of every file that the table has had. */
  async function boundsOf(table) {
    const bounds = await fixture.client.rows(
      `SELECT string(bound) FROM default.${table}.all_data_files LATERAL VIEW explode(map_values(lower_bounds)) b AS bound`,
    );
    return [...new Set(bounds.flat())].sort();
  }

  for (const format of ['PARQUET', 'ORC', 'AVRO']) {
    it(`hold in any letter case and through renames, for every write of ${format}`, async () => {
      const table = `t_${format}`;
      const row = (n) =>
        `SELECT 'open', 'secret${n}', named_struct('a', 'secret', 'b', 'open'), named_struct('c', 'secret')`;
      await run(
        `CREATE TABLE ${table} (k STRING, SSN STRING, s STRUCT<a: STRING, b: STRING>, whole STRUCT<c: STRING>) STORED BY ICEBERG STORED AS ${format}
           TBLPROPERTIES ('${KEY}SSN'='none', '${KEY}S.A'='counts', '${KEY}whole'='none')`,
        `INSERT INTO ${table} ${row(1)}`,
        `ALTER TABLE ${table} CHANGE ssn tax STRING`,
        `ALTER TABLE ${table} CHANGE s.a z STRING`,
        `ALTER TABLE ${table} CHANGE s u STRUCT<z: STRING, b: STRING>`,
        `INSERT INTO ${table} ${row(2)}`,
        `UPDATE ${table} SET tax = 'secret3' WHERE tax = 'secret1'`,
        `OPTIMIZE TABLE ${table} REWRITE DATA`,
      );
      assert.deepEqual(
        (await boundsOf(table)).filter((bound) => bound !== 'open'),
        [],
      );
      assert.equal(format === 'AVRO' || (await boundsOf(table)).length > 0, true);
      assert.deepEqual(await keysOf(table), ['tax', 'u.z', 'whole']);
      await run(`ALTER TABLE ${table} DROP COLUMN whole`, `ALTER TABLE ${table} UNSET TBLPROPERTIES ('${KEY}TAX')`);
      assert.deepEqual(await keysOf(table), ['u.z']);
    });
  }

  it('hold for the files of a converted table', async () => {
    await run(
      "CREATE TABLE adopted STORED AS ORC AS SELECT 'open' AS k, 'secret' AS ssn",
      `ALTER TABLE adopted CONVERT TO ICEBERG TBLPROPERTIES ('${KEY}SSN'='none')`,
    );
    assert.deepEqual(await boundsOf('adopted'), ['open']);
  });

  it('leave whole the paths by which deletes find their files', async () => {
    await run(
      "CREATE TABLE thinned (file_path STRING) STORED BY ICEBERG TBLPROPERTIES ('write.metadata.metrics.default'='none')",
      "INSERT INTO thinned VALUES ('secret1'), ('secret2')",
      "DELETE FROM thinned WHERE file_path = 'secret1'",
    );
    assert.deepEqual(await boundsOf('thinned'), []);
    assert.deepEqual(
      await fixture.client.rows('SELECT string(lower_bounds[2147483546]) FROM default.thinned.delete_files'),
      await fixture.client.rows('SELECT file_path FROM default.thinned.data_files'),
    );
  });

  it('must name a column', () =>
    assert.rejects(run(`ALTER TABLE adopted SET TBLPROPERTIES ('${KEY}snn'='none')`), /column.snn names no column/));

  it("hold as another writer left them: in upper case, under a column's old name, or misspelt", async () => {
    await run(
      'CREATE TABLE stale (a STRING, b STRING, c STRING, d STRING) STORED BY ICEBERG',
      'ALTER TABLE stale CHANGE b e STRING',
    );
    await commit('stale', { action: 'set-properties', updates: { [`${KEY}A`]: 'none', [`${KEY}b`]: 'none' } });
    await run("INSERT INTO stale VALUES ('secret', 'secret', 'open', 'open')");
    const updates = { 'write.metadata.metrics.default': 'none', [`${KEY}c`]: 'non' };
    await commit('stale', { action: 'set-properties', updates });
    await run("INSERT INTO stale VALUES ('secret', 'secret', 'secret', 'secret')");
    assert.deepEqual(await boundsOf('stale'), ['open']);
  });

  it("follow a REST client's rename once, whether or not the client renames the keys", async () => {
    await run(`CREATE TABLE served (a STRING, b STRING) STORED BY ICEBERG TBLPROPERTIES ('${KEY}a'='none')`);
    const named = (...names) => [
      {
        action: 'add-schema',
        schema: {
          type: 'struct',
          fields: names.map((name, i) => ({ id: i + 1, name, type: 'string', required: false })),
        },
      },
      { action: 'set-current-schema', 'schema-id': -1 },
    ];
    await commit('served', ...named('B', 'a'));
    assert.deepEqual(await keysOf('served'), ['B']);
    await commit(
      'served',
      ...named('a', 'B'),
      { action: 'set-properties', updates: { [`${KEY}a`]: 'none' } },
      { action: 'remove-properties', removals: [`${KEY}B`] },
    );
    assert.deepEqual([await keysOf('served'), await propertyOf(fixture.client, 'served', `${KEY}a`)], [['a'], 'none']);
  });
});
