import assert from 'node:assert/strict';
import { readdirSync, renameSync } from 'node:fs';
import path from 'node:path';
import { COLUMNS, comparable, Model } from '../hudi/model.js';
import { KEY_TYPES, writeBareKeys } from '../hudi/tables.js';
import { temporaryDirectory, useServer } from '../support/server.js';
import { startPeer } from './python-peer.js';
import { jars, python } from './tools.js';

const STEPS = Number(process.env.MODEL_STEPS ?? 8);

describe('Hudi with hudi-rs and Spark', () => {
  const fixture = useServer({ hiveconf: { 'hive.local.time.zone': 'UTC' } });
  const warehouse = temporaryDirectory();
  let peers;
  // Hudi has no bundle for the Spark of the other tests, so this one has an environment of its own.
  before(() => {
    const bundle = jars('hudi-spark', ['org.apache.hudi:hudi-spark4.0-bundle_2.13:1.2.1']);
    peers = startPeer(python('hudi'), 'hudi_peers.py', [bundle, warehouse], warehouse);
  });
  after(() => peers.stop());

  const ours = (table) => path.join(fixture.warehouse, table);
  const inSkep = async (query) => comparable(await fixture.client.rows(query));
  const inSpark = async (...statements) => comparable(await peers.ask('sql', ...statements));
  const readBySpark = async (location, columns, options = {}) =>
    comparable(await peers.ask('read', location, columns, options));
  const readByRust = async (location, columns) => comparable(await peers.ask('read_rust', location, columns));

  const model = new Model('random', 3, { properties: { 'skep.clustering.max-rows-per-file': 2 } });

  async function step() {
    const { statement } = model.next();
    await fixture.client.run(statement);
    assert.deepEqual(await readByRust(ours('random'), COLUMNS), model.expected(), statement);
    assert.deepEqual(await readBySpark(ours('random'), COLUMNS), model.expected(), statement);
  }

  it('read our rows after inserts, upserts, updates, merges, deletes, clustering, overwrites and cleaning', async () => {
    await fixture.client.run(model.create());
    while (model.step < STEPS) await step();
    const [[commit], before] = [(await fixture.client.rows("CALL show_commits('random', 1)"))[0], model.expected()];
    await fixture.client.run(model.insert().statement);
    assert.deepEqual(await readBySpark(ours('random'), COLUMNS, { 'as.of.instant': commit }), before);
  });

  it('Spark finds our keys and our clusterings, and we go on after its commits', async () => {
    await inSpark(`CREATE TABLE random USING HUDI LOCATION '${ours('random')}'`);
    assert.deepEqual(
      await inSpark("CALL show_clustering(table => 'random')"),
      await inSkep("CALL show_clustering('random')"),
    );
    const changed = [...model.rows.values()].map((row) => ({ ...row, ts: 9, v: 1 }));
    model.upsert(changed);
    await inSpark(
      'SET hoodie.spark.sql.insert.into.operation=upsert',
      'INSERT INTO random SELECT id, tag, 9, 1, p FROM random',
    );
    assert.deepEqual(await inSkep('SELECT * FROM random'), model.expected());
    await fixture.client.run(model.merge().statement);
    await step();
  });

  it('every type keeps its values when Spark copies our rows to a new file', async () => {
    const columns = `id INT, b BOOLEAN, l BIGINT, f FLOAT, x DOUBLE, n1 DECIMAL(5, 2), n2 DECIMAL(15, 2), n3 DECIMAL(30, 4),
      d DATE, t TIMESTAMP, y BINARY, a ARRAY<STRUCT<n: DECIMAL(3, 1), t: TIMESTAMP>>, m MAP<STRING, ARRAY<INT>>`;
    const values = `true, 2, 1.5, 2.5, -1.25, -123456.78, 12345678901234567890.1234, '2024-02-29', '2024-01-01 01:02:03.5', 'hi',
      array(named_struct('n', -2.5, 't', TIMESTAMP '2020-01-01 00:00:00')), map('k', array(7))`;
    await fixture.client.run(
      `CREATE TABLE typed (${columns}) STORED BY HUDI TBLPROPERTIES ('primaryKey' = 'id')`,
      `INSERT INTO typed SELECT id, ${values} FROM (VALUES (1), (2)) v (id)`,
    );
    const texts = ['b', 'l', 'f', 'x', 'n1', 'n2', 'n3', 'd', 't', 'y', 'a[0].n', 'a[0].t', "m['k'][0]"].map(
      (value) => `lower(CAST(${value} AS STRING))`,
    );
    const row =
      'true|2|1.5|2.5|-1.25|-123456.78|12345678901234567890.1234|2024-02-29|2024-01-01 01:02:03.5|hi|-2.5|2020-01-01 00:00:00|7';
    assert.deepEqual(await readBySpark(ours('typed'), texts), [row, row]);
    const inRust = '-1.25|-123456.78|12345678901234567890.1234|2024-01-01 01:02:03.500000+00:00';
    assert.deepEqual(await readByRust(ours('typed'), ['n1', 'n2', 'n3', 't']), [inRust, inRust]);
    await inSpark(`CREATE TABLE typed USING HUDI LOCATION '${ours('typed')}'`, 'DELETE FROM typed WHERE id = 1');
    assert.deepEqual(await inSkep(`SELECT ${texts} FROM typed`), [row]);
  });

  it("read Spark's table of the newest version after we have changed, clustered and cleaned it", async () => {
    const location = path.join(warehouse, 'theirs');
    await inSpark(
      `CREATE TABLE theirs (id INT, fareTotal DECIMAL(8, 2), ts BIGINT, s STRUCT<tipShare: INT>, day DATE) USING HUDI PARTITIONED BY (day)
       TBLPROPERTIES (primaryKey = 'id', preCombineField = 'ts')`,
      "INSERT INTO theirs SELECT CAST(id AS INT), id + 0.5, 5, named_struct('tipShare', 7), date_add('2024-01-01', CAST(id % 2 AS INT)) FROM range(4)",
    );
    await fixture.client.run(
      `CREATE TABLE theirs STORED BY HUDI LOCATION '${location}'`,
      "INSERT INTO theirs (id, fareTotal, ts, day) VALUES (0, 10, 6, '2024-01-01'), (2, 99, 4, '2024-01-01'), (4, 4.5, 1, '2024-01-03')",
      "DELETE FROM theirs WHERE day = '2024-01-02'",
      'OPTIMIZE TABLE theirs REWRITE DATA ZORDER BY (id, fareTotal)',
      'ALTER TABLE theirs ADD COLUMNS (note STRING)',
      "UPDATE theirs SET note = 'new' WHERE id = 4",
      "CALL run_clean('theirs', retain_commits => 1)",
    );
    const [columns, rows] = [
      ['id', 'fareTotal', 'day'],
      ['0|10.00|2024-01-01', '2|2.50|2024-01-01', '4|4.50|2024-01-03'],
    ];
    assert.deepEqual(await inSkep(`SELECT ${columns} FROM theirs`), rows);
    assert.deepEqual(await readByRust(location, columns), rows);
    assert.deepEqual(
      await readBySpark(location, [...columns, 'note']),
      rows.map((row, i) => `${row}|${i === 2 ? 'new' : null}`),
    );
    // Java matches nested names by their exact letter case when it copies a row.
    await inSpark('REFRESH TABLE theirs', 'DELETE FROM theirs WHERE id = 0');
    assert.deepEqual(await inSkep('SELECT id, fareTotal, s.tipShare FROM theirs'), ['2|2.50|7', '4|4.50|null']);
  });

  describe('taking turns with Spark', () => {
    const UPSERT = 'SET hoodie.spark.sql.insert.into.operation=upsert';
    let tables = 0;
    before(() => inSpark(UPSERT));

    /** One engine makes the table, and the other declares it. */
    async function shared(maker, columns, partitions, properties) {
      const [name, location] = [`shared${tables++}`, temporaryDirectory()];
      const ending = `LOCATION '${location}' TBLPROPERTIES (${Object.entries(properties).map(([key, value]) => `'${key}' = '${value}'`)})`;
      const partitioning = partitions && `PARTITIONED BY (${partitions})`;
      if (maker === 'Spark') {
        await inSpark(`CREATE TABLE ${name} (${columns}) USING HUDI ${partitioning} ${ending}`);
        await fixture.client.run(`CREATE TABLE ${name} STORED BY HUDI LOCATION '${location}'`);
      } else {
        await fixture.client.run(`CREATE TABLE ${name} (${columns}) ${partitioning} STORED BY HUDI ${ending}`);
        await inSpark(`CREATE TABLE ${name} USING HUDI LOCATION '${location}'`);
      }
      return {
        name,
        location,
        bySkep: (rows) => fixture.client.run(`INSERT INTO ${name} VALUES ${rows}`),
        bySpark: (rows) => inSpark(`INSERT INTO ${name} VALUES ${rows}`),
        async has(selected, expected) {
          assert.deepEqual(await inSkep(`SELECT ${selected} FROM ${name}`), expected);
          assert.deepEqual(await readBySpark(location, selected), expected);
        },
      };
    }

    for (const [maker, zone] of [
      ['Spark', 'America/Los_Angeles'],
      ['Spark', 'Asia/Tokyo'],
      ['Skep', 'America/Los_Angeles'],
      ['Skep', 'Asia/Tokyo'],
    ]) {
      it(`loses no upsert in a table of ${maker}'s, with Spark in ${zone}`, async () => {
        await peers.ask('move_to', zone);
        const table = await shared(maker, 'id INT, n INT', '', { primaryKey: 'id' });
        for (const [n, write] of [table.bySkep, table.bySpark, table.bySkep, table.bySpark].entries()) {
          await write(`(1, ${n})`);
          await table.has(['n'], [String(n)]);
        }
      });
    }

    it("loses no upsert after Spark's ALTER TABLE has put the time of its own zone in our timeline", async () => {
      await peers.ask('move_to', 'Asia/Tokyo');
      const table = await shared('Skep', 'id INT', '', { primaryKey: 'id' });
      await table.bySpark('(1)');
      // Hudi keeps the zone of the last table that it made or wrote.
      await (await shared('Spark', 'id INT', '', { primaryKey: 'id' })).bySpark('(1)');
      await inSpark(`ALTER TABLE ${table.name} ADD COLUMNS (n INT)`);
      await peers.ask('move_to', 'Asia/Tokyo');
      await table.bySkep('(1, 1)');
      await table.bySpark('(1, 2)');
      await table.has(['n'], ['2']);
    });

    describe('in one zone', () => {
      before(() => peers.ask('move_to', 'UTC'));
      const COMPLEX = { 'hoodie.table.keygenerator.class': 'org.apache.hudi.keygen.ComplexKeyGenerator' };
      const OLD = { 'hoodie.write.auto.upgrade': false, 'hoodie.write.complex.keygen.validation.enable': false };
      const BARE = { ...OLD, 'hoodie.write.complex.keygen.new.encoding': true };
      const LAYOUTS = [
        ['id INT, k INT, n INT, a INT, b INT', ''],
        ['id INT, k INT, n INT, a INT', 'b INT'],
        ['id INT, k INT, n INT', 'a INT, b INT'],
      ];

      for (const [maker, partitions, primaryKey, properties, key] of [
        ['Skep', 0, 'id', COMPLEX, 'id:2'],
        ['Skep', 0, 'id,k', {}, 'id:2,k:0'],
        ['Skep', 1, 'id', {}, '2'],
        ['Skep', 2, 'id', {}, 'id:2'],
        ['Skep', 2, 'id,k', {}, 'id:2,k:0'],
        ['Spark', 0, 'id', {}, '2'],
        ['Spark', 1, 'id', COMPLEX, 'id:2'],
        ['Spark', 1, 'id,k', {}, 'id:2,k:0'],
        ['Spark', 2, 'id', {}, 'id:2'],
        ['Spark', 2, 'id', { ...OLD, 'hoodie.write.table.version': 6 }, 'id:2'],
        ['Spark', 2, 'id', { ...BARE, 'hoodie.write.table.version': 8 }, '2'],
      ]) {
        it(`has the key ${key} in ${maker}'s table with ${partitions} partition columns and ${JSON.stringify(properties)}`, async () => {
          const table = await shared(maker, ...LAYOUTS[partitions], { primaryKey, ...properties });
          if (maker === 'Spark') await table.bySpark('(1, 0, 0, 3, 4)');
          await table.bySkep('(1, 0, 1, 3, 4), (2, 0, 1, 3, 4)');
          await table.bySpark('(1, 0, 2, 3, 4), (2, 0, 2, 3, 4)');
          await table.has(['_hoodie_record_key', 'n'], [`${key.replace('2', '1')}|2`, `${key}|2`]);
        });
      }

      it('lets Spark write to a table with the keys of Skep 0.1, once Skep has written to it again', async () => {
        const location = ours('bare');
        await fixture.client.run(
          "CREATE TABLE bare (id INT, n INT) PARTITIONED BY (a INT, b INT) STORED BY HUDI TBLPROPERTIES ('primaryKey' = 'id')",
        );
        await writeBareKeys(fixture.client, location, 'INSERT INTO bare VALUES (1, 0, 3, 4)');
        const upsert = 'INSERT INTO bare VALUES (1, 1, 3, 4), (2, 1, 3, 4)';
        await assert.rejects(inSpark(`CREATE TABLE bare USING HUDI LOCATION '${location}'`, upsert), /HUDI-7001/);
        await fixture.client.run('INSERT INTO bare VALUES (2, 0, 3, 4)');
        await inSpark(upsert, 'DELETE FROM bare WHERE id = 1');
        assert.deepEqual(await inSkep('SELECT _hoodie_record_key, n FROM bare'), ['2|1']);
      });

      it('lets a DataFrame be the first to write to our table with two partition columns', async () => {
        const table = await shared('Skep', ...LAYOUTS[2], { primaryKey: 'id' });
        await table.bySkep('(1, 0, 0, 3, 4)');
        await peers.ask('append', table.location, 'SELECT 1 AS id, 0 AS k, 1 AS n, 3 AS a, 4 AS b');
        await table.has(['_hoodie_record_key', 'n'], ['id:1|1']);
      });

      it('spells a key of every type alike', async () => {
        const table = await shared('Skep', KEY_TYPES.columns, '', { primaryKey: KEY_TYPES.key });
        await table.bySkep(KEY_TYPES.rows);
        await table.bySpark(KEY_TYPES.rows);
        await table.has(['_hoodie_record_key'], KEY_TYPES.keys);
      });

      it("does not write keys that have a timestamp as the clock of Spark's zone", async () => {
        const option = 'hoodie.datasource.write.keygenerator.consistent.logical.timestamp.enabled';
        const table = await shared('Spark', 't TIMESTAMP, n INT', '', { primaryKey: 't', [option]: true });
        const row = "(TIMESTAMP '2024-01-02 03:04:05', 1)";
        await table.bySpark(row);
        await assert.rejects(table.bySkep(row), /read-only: its record keys have t as the clock/);
      });

      it('deletes the same rows for _hoodie_is_deleted', async () => {
        const columns = 'id INT, ts INT, _hoodie_is_deleted BOOLEAN';
        const properties = { primaryKey: 'id', preCombineField: 'ts' };
        const statements = (name) => [
          `INSERT INTO ${name} VALUES ${[1, 2, 3, 4, 5, 6, 10, 11].map((id) => `(${id}, 5, false)`)}, (7, 5, true)`,
          `INSERT INTO ${name} VALUES (1, 6, true), (2, 5, true), (3, 4, true), (4, 0, true), (5, 6, true), (5, 7, NULL), (6, 7, true), (6, 6, false)`,
          `UPDATE ${name} SET _hoodie_is_deleted = true WHERE id = 10`,
          `MERGE INTO ${name} t USING (SELECT 11 AS id, 9 AS ts, true AS _hoodie_is_deleted UNION ALL SELECT 13, 9, true) s
           ON t.id = s.id WHEN MATCHED THEN UPDATE SET ts = s.ts, _hoodie_is_deleted = s._hoodie_is_deleted
           WHEN NOT MATCHED THEN INSERT (id, ts, _hoodie_is_deleted) VALUES (s.id, s.ts, s._hoodie_is_deleted)`,
        ];
        for (const [maker, write] of [
          ['Skep', inSpark],
          ['Spark', (...all) => fixture.client.run(...all)],
        ]) {
          const table = await shared(maker, columns, '', properties);
          await write(...statements(table.name));
          await table.has(['id', 'ts', '_hoodie_is_deleted'], ['11|9|true', '3|5|false', '5|7|null']);
        }
      });

      it("leaves Spark's unfinished write to complete, or to be rolled back by Spark", async () => {
        const table = await shared('Spark', 'id INT, n INT', '', { primaryKey: 'id' });
        await table.bySkep('(1, 0)');
        await table.bySpark('(1, 1)');
        const timeline = path.join(table.location, '.hoodie/timeline');
        const last = readdirSync(timeline).findLast((name) => /^\d+_\d+\.commit$/.test(name));
        const [completed, aside] = [path.join(timeline, last), path.join(temporaryDirectory(), last)];
        renameSync(completed, aside);
        await assert.rejects(table.bySkep('(2, 2)'), /Another engine has not finished its commit/);
        renameSync(aside, completed);
        await table.has(['id', 'n'], ['1|1']);
        renameSync(completed, aside);
        await table.bySpark('(3, 3)');
        await table.bySkep('(2, 2)');
        await table.has(['id', 'n'], ['1|0', '2|2', '3|3']);
      });
    });
  });
});
