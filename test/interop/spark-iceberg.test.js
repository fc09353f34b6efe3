import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { DELETE_ORPHANS, EXPIRE } from '../catalog/support.js';
import { comparable, Model } from '../iceberg/model.js';
import { writeParquet } from '../support/foreign-files.js';
import { temporaryDirectory, useServer } from '../support/server.js';
import { metadataLocation, numbers } from '../support/taxis.js';
import { startSpark } from './spark-iceberg.js';

const STEPS = Number(process.env.MODEL_STEPS ?? 30);

describe('Iceberg with Spark', () => {
  const fixture = useServer({ hiveconf: { 'hive.local.time.zone': 'UTC' } });
  const warehouse = temporaryDirectory();
  let spark;
  before(() => (spark = startSpark(warehouse)));
  after(() => spark.stop());

  async function inSpark(...statements) {
    let rows;
    for (const statement of statements) rows = await spark.ask('sql', statement);
    return rows;
  }

  /** Points our table of the same name at the newest version of Spark's. */
  async function follow(table) {
    const properties = `TBLPROPERTIES ('metadata_location' = '${await spark.ask('pointer', `db.${table}`)}')`;
    await fixture.client.run(
      `CREATE EXTERNAL TABLE IF NOT EXISTS ${table} STORED BY ICEBERG ${properties}`,
      `ALTER TABLE ${table} SET ${properties}`,
    );
  }

  async function assertSameRows(table, columns = '*', condition = 'true') {
    const query = (name) => `SELECT ${columns} FROM ${name} WHERE ${condition}`;
    const theirs = comparable(await inSpark(query(`db.${table}`)));
    assert.notDeepEqual(theirs, []);
    assert.deepEqual(comparable(await fixture.client.rows(query(table))), theirs);
  }

  const readOurs = async (table, condition = 'true', reader = 'read') =>
    comparable(await spark.ask(reader, await metadataLocation(fixture.client, table), condition));

  for (const [version, formats] of [
    [1, ['parquet']],
    [2, ['parquet', 'orc', 'avro']],
    [3, ['parquet']],
  ]) {
    const readers = formats.length === 1 ? ['read', 'pyiceberg'] : ['read'];
    it(`Spark${readers[1] ? ' and PyIceberg' : ''} read our rows after each random change, from version ${version}`, async () => {
      const model = new Model(`ours${version}`, { seed: 10 + version, version, formats });
      await fixture.client.run(model.create());
      while (model.step < STEPS) {
        const { statement } = model.next();
        await fixture.client.run(statement);
        const [condition, test] = model.step % 2 === 0 ? ['true'] : model.condition();
        for (const reader of readers) {
          const spelled = condition.replace(/'(\S{10}) (\S{8})'/, reader === 'read' ? 'TIMESTAMP_NTZ $&' : "'$1T$2'");
          const rows = await readOurs(model.table, spelled, reader).catch((error) =>
            assert.fail(`${statement}\n${error.message}`),
          );
          assert.deepEqual(rows, model.expected(test), `${reader} WHERE ${condition} after ${statement}`);
        }
      }
    });
  }

  for (const format of ['parquet', 'orc', 'avro']) {
    it(`agrees on types, buckets and nested evolution in ${format} files, both ways`, async () => {
      const columns =
        'id BIGINT, m DECIMAL(20,2), d DATE, f FLOAT, s STRING, n STRUCT<a: INT, b: ARRAY<STRUCT<c: INT>>>, kv MAP<INT, STRING>';
      const spec = 'bucket(5, id), bucket(5, m), truncate(100, m), bucket(5, d), bucket(5, s)';
      const row = (id) =>
        `${id}, ${id}.25, DATE '1969-0${Math.abs(id)}-01', 1.5, 'é${id}', named_struct('a', ${id}, 'b', array(named_struct('c', 7))), map(1, 'x')`;
      const values = [-3, 1, 2].map((id) => `SELECT ${row(id)}`).join(' UNION ALL ');
      const [ours, theirs] = [`our_${format}`, `their_${format}`];
      await fixture.client.run(
        `CREATE TABLE ${ours} (${columns}) PARTITIONED BY SPEC (${spec}) STORED BY ICEBERG STORED AS ${format}`,
        `INSERT INTO ${ours} ${values}`,
        `ALTER TABLE ${ours} CHANGE n.a z INT`,
        `ALTER TABLE ${ours} CHANGE n n STRUCT<z: BIGINT, b: ARRAY<STRUCT<c: INT, a: INT>>>`,
      );
      const condition = "id = -3 AND m = -3.25 AND d = DATE '1969-03-01' AND s = 'é-3' AND f > 1";
      assert.deepEqual(await readOurs(ours, condition), [
        [-3, '-3.25', '1969-03-01', 1.5, 'é-3', [-3, [[7, null]]], { 1: 'x' }],
      ]);

      await inSpark(
        `CREATE TABLE db.${theirs} (${columns}) USING iceberg PARTITIONED BY (${spec}) TBLPROPERTIES ('write.format.default' = '${format}')`,
        `INSERT INTO db.${theirs} ${values}`,
        `ALTER TABLE db.${theirs} RENAME COLUMN n.a TO z`,
        `ALTER TABLE db.${theirs} ADD COLUMN n.a INT`,
      );
      await follow(theirs);
      await assertSameRows(theirs, 'id, m, d, f, s, n.z, n.a, n.b[0].c, kv[1]', condition);
    });
  }

  for (const [version, format] of [
    [2, 'orc'],
    [3, 'parquet'],
  ]) {
    it(`reads Spark's deletes in version ${version} with gzipped metadata, and adds its own`, async () => {
      const table = `deletes${version}`;
      const modes = ['delete', 'update'].map((operation) => `'write.${operation}.mode' = 'merge-on-read'`);
      await inSpark(
        `CREATE TABLE db.${table} USING iceberg TBLPROPERTIES ('format-version' = '${version}', ${modes},
           'write.format.default' = '${format}', 'write.metadata.compression-codec' = 'gzip') AS SELECT id, id % 7 AS v FROM range(150000)`,
        // A run, a bitset and an array, as Roaring stores them.
        `DELETE FROM db.${table} WHERE id < 30000 OR (id BETWEEN 66000 AND 130000 AND v = 1) OR id = 140000`,
        `UPDATE db.${table} SET v = 100 WHERE id = 140001`,
      );
      await follow(table);
      await assertSameRows(table, 'count(*), sum(id), sum(v)');
      await assertSameRows(table, '*', 'id BETWEEN 139999 AND 140002');
      const more = 'v = 2 AND id > 50000';
      await fixture.client.run(`DELETE FROM ${table} WHERE ${more}`);
      const sampled = 'id % 97 = 0';
      const expected = await inSpark(`SELECT * FROM db.${table} WHERE NOT (${more}) AND ${sampled}`);
      assert.deepEqual(await readOurs(table, sampled), comparable(expected));
    });
  }

  it('applies equality deletes by partition and sequence, with NULL keys and a dropped key column', async () => {
    const deleteEqual = (file, partition, keys) =>
      spark.ask('delete_equal', 'db.equal', path.join(warehouse, `${file}.parquet`), partition, keys);
    await inSpark(
      'CREATE TABLE db.equal (id BIGINT, k STRING, p STRING) USING iceberg PARTITIONED BY (p)',
      "INSERT INTO db.equal VALUES (1, 'a', 'x'), (2, NULL, 'x'), (3, 'b', 'x'), (4, 'a', 'y'), (5, NULL, 'y')",
    );
    await deleteEqual('scoped', 'p=x', { k: ['a', null] });
    await inSpark("INSERT INTO db.equal VALUES (6, 'a', 'x')", 'ALTER TABLE db.equal DROP PARTITION FIELD p');
    await deleteEqual('global', null, { id: [4] });
    await follow('equal');
    await assertSameRows('equal');
    await inSpark('ALTER TABLE db.equal DROP COLUMN k');
    await follow('equal');
    const left = [
      [3, 'x'],
      [5, 'y'],
      [6, 'x'],
    ];
    assert.deepEqual(comparable(await fixture.client.rows('SELECT * FROM equal')), left);
    await fixture.client.run('OPTIMIZE TABLE equal REWRITE DATA');
    assert.deepEqual(await fixture.client.rows('SELECT count(*) FROM default.equal.delete_files'), [[0n]]);
    assert.deepEqual(await readOurs('equal'), left);
  });

  it('lets Spark carry on with our table, and keeps row ids through both engines', async () => {
    const { client } = fixture;
    await client.run(
      "CREATE TABLE relay (id BIGINT, v INT) STORED BY ICEBERG TBLPROPERTIES ('format-version' = '3')",
      `INSERT INTO relay SELECT n, 0 FROM (${numbers(1)}) digits`,
      'UPDATE relay SET v = 1 WHERE id = 3',
    );
    const lineage = comparable(await client.rows('SELECT id, row__lineage__id FROM relay WHERE id != 5'));
    await inSpark(
      `CALL lake.system.register_table('db.relay', '${await metadataLocation(client, 'relay')}')`,
      'DELETE FROM db.relay WHERE id = 5',
      'ALTER TABLE db.relay ADD COLUMN note STRING',
    );
    assert.deepEqual(comparable(await inSpark('SELECT id, _row_id FROM db.relay')), lineage);
    await follow('relay');
    await assertSameRows('relay');
    assert.deepEqual(
      (await client.rows('DESCRIBE relay')).map(([name]) => name.trim()),
      ['id', 'v', 'note'],
    );
  });

  for (const format of ['parquet', 'orc', 'avro']) {
    it(`reads a ${format} table that we converted in place`, async () => {
      const table = `native_${format}`;
      await fixture.client.run(
        `CREATE EXTERNAL TABLE ${table} (id INT, n STRUCT<a: STRING>) PARTITIONED BY (p STRING) STORED AS ${format}`,
        `INSERT INTO ${table} VALUES (1, named_struct('a', 'x'), 'a:b'), (2, named_struct('a', 'y'), 'a:b'), (3, named_struct('a', 'z'), NULL)`,
        `ALTER TABLE ${table} CONVERT TO ICEBERG`,
        `DELETE FROM ${table} WHERE id = 1`,
      );
      assert.deepEqual(await readOurs(table, 'id > 0'), [
        [2, ['y'], 'a:b'],
        [3, ['z'], null],
      ]);
    });
  }

  it("keeps the values of Spark's INT96 timestamps, or refuses to convert them", async () => {
    const [directory, client] = [path.join(warehouse, 'int96'), await fixture.connect()];
    const times = ['01', '07', '12'].map((month) => `(TIMESTAMP '2024-${month}-01 12:00:00')`);
    await inSpark(`INSERT OVERWRITE DIRECTORY '${directory}' USING parquet SELECT * FROM VALUES ${times} AS v(t)`);
    const [query, convert] = ['SELECT t FROM int96 ORDER BY t', 'ALTER TABLE int96 CONVERT TO ICEBERG'];
    await client.run(
      'SET hive.local.time.zone=Europe/London',
      `CREATE EXTERNAL TABLE int96 (t TIMESTAMP) STORED AS PARQUET LOCATION '${directory}'`,
    );
    await assert.rejects(client.run(convert), /other values for the column t /);
    assert.equal((await client.rows(query))[1][0], '2024-07-01 13:00:00');
    const inUtc = await fixture.client.rows(query);
    await fixture.client.run(convert);
    assert.deepEqual(await fixture.client.rows(query), inUtc);
    assert.deepEqual(await readOurs('int96'), inUtc);
  });

  it('leaves a registered table whole for Spark, whatever upkeep does', async () => {
    await inSpark('CREATE TABLE db.lent USING iceberg AS SELECT 1 AS id');
    await follow('lent');
    await inSpark('INSERT INTO db.lent VALUES (2)');
    await fixture.client.run(
      `ALTER TABLE lent ${DELETE_ORPHANS}`,
      'INSERT OVERWRITE TABLE lent VALUES (9)',
      `ALTER TABLE lent ${EXPIRE}`,
      "ALTER TABLE lent SET TBLPROPERTIES ('external.table.purge'='TRUE')",
      `ALTER TABLE lent ${DELETE_ORPHANS}`,
      'DROP TABLE lent',
    );
    assert.deepEqual(await inSpark('SELECT id FROM db.lent ORDER BY id'), [[1], [2]]);
  });

  it("keeps the name mapping current for Spark's add_files", async () => {
    const directory = path.join(warehouse, 'imported');
    await fixture.client.run(
      "CREATE TABLE mapped STORED AS PARQUET AS SELECT 1 AS a, named_struct('a', 2) AS s",
      'ALTER TABLE mapped CONVERT TO ICEBERG',
      'ALTER TABLE mapped CHANGE a b INT',
      'ALTER TABLE mapped CHANGE s.a z INT',
      'ALTER TABLE mapped ADD COLUMNS (c STRING)',
    );
    await inSpark(
      `INSERT OVERWRITE DIRECTORY '${directory}' USING parquet SELECT 3 AS b, named_struct('z', 4) AS s, 'new' AS c`,
      `CALL lake.system.register_table('db.mapped', '${await metadataLocation(fixture.client, 'mapped')}')`,
      `CALL lake.system.add_files('db.mapped', '\`parquet\`.\`${directory}\`')`,
    );
    await follow('mapped');
    await assertSameRows('mapped', 'b, s.z, c');
    assert.deepEqual(await fixture.client.rows('SELECT b, s.z, c FROM mapped ORDER BY b'), [
      [1, 2, null],
      [3, 4, 'new'],
    ]);
  });

  it('reads a column that was dropped and added again in the files that Spark imports afterwards', async () => {
    const directory = path.join(warehouse, 'reimported');
    await fixture.client.run(
      "CREATE TABLE readded STORED AS PARQUET AS SELECT 1 AS id, 'old' AS c",
      'ALTER TABLE readded CONVERT TO ICEBERG',
      'ALTER TABLE readded DROP COLUMN c',
      'ALTER TABLE readded ADD COLUMNS (c STRING)',
    );
    await inSpark(
      `INSERT OVERWRITE DIRECTORY '${directory}' USING parquet SELECT 2 AS id, 'new' AS c`,
      `CALL lake.system.register_table('db.readded', '${await metadataLocation(fixture.client, 'readded')}')`,
      `CALL lake.system.add_files('db.readded', '\`parquet\`.\`${directory}\`')`,
    );
    await follow('readded');
    assert.deepEqual(await fixture.client.rows('SELECT * FROM readded ORDER BY id'), [
      [1, null],
      [2, 'new'],
    ]);
    await fixture.client.run('OPTIMIZE TABLE readded REWRITE DATA');
    assert.deepEqual(await readOurs('readded', "c = 'new'"), [[2, 'new']]);
  });

  it('reads the partition column of imported files without a name mapping, as Spark does', async () => {
    const directory = path.join(warehouse, 'parted');
    mkdirSync(path.join(directory, 'p=x'), { recursive: true });
    await writeParquet(path.join(directory, 'p=x/0.parquet'), 'SELECT 1 AS id', ', FIELD_IDS {id: 1}');
    await inSpark(
      'CREATE TABLE db.parted (id INT, p STRING) USING iceberg PARTITIONED BY (p)',
      `CALL lake.system.add_files('db.parted', '\`parquet\`.\`${directory}\`')`,
      "ALTER TABLE db.parted UNSET TBLPROPERTIES ('schema.name-mapping.default')",
    );
    await follow('parted');
    await assertSameRows('parted');
    await fixture.client.run('OPTIMIZE TABLE parted REWRITE DATA ORDER BY id');
    assert.deepEqual(await readOurs('parted', 'true', 'pyiceberg'), [[1, 'x']]);
  });
});
