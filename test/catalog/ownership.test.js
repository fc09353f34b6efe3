// No statement on one table takes rows from another, or brings dropped rows back.
import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { idsIn, restCall } from '../catalogs/support.js';
import { filesIn } from '../reliability/disk.js';
import { Victim } from '../reliability/victim.js';
import { temporaryDirectory, useServer } from '../support/server.js';
import { DELETE_ORPHANS, EXPIRE, FORMATS, locationOf } from './support.js';

describe('who owns a directory', () => {
  const fixture = useServer();
  const run = (...statements) => fixture.client.run(...statements);
  const ids = (table) => idsIn(fixture.client, table);
  const place = (table) => locationOf(fixture.client, table);
  const refused = (statement, table) => assert.rejects(run(statement), new RegExp(`table ${database}\\.${table}\\b`));
  let [database, home, count] = ['', '', 0];

  beforeEach(async () => {
    database = `d${count++}`;
    home = path.join(fixture.warehouse, `${database}.db`);
    await run(`CREATE DATABASE ${database}`, `USE ${database}`);
  });

  for (const [before, stored] of Object.entries(FORMATS)) {
    for (const [after, next] of Object.entries(FORMATS)) {
      it(`gives a new ${after} table its own, where a renamed or dropped ${before} table has left files`, async () => {
        await run(
          `CREATE EXTERNAL TABLE e (id INT) ${stored}`,
          'INSERT INTO e VALUES (1)',
          'ALTER TABLE e RENAME TO e_old',
        );
        await run(`CREATE TABLE e (id INT) ${next}`, 'INSERT INTO e VALUES (2)');
        assert.deepEqual([await ids('e_old'), await ids('e')], [[1], [2]]);
        assert.ok(!`${await place('e')}/`.startsWith(`${home}/e/`));
        await run('DROP TABLE e', 'DROP TABLE e_old', `CREATE EXTERNAL TABLE e (id INT) ${next}`);
        assert.deepEqual(await ids('e'), []);
        await run('DROP TABLE e', `CREATE TABLE e ${next} AS SELECT 3 AS id`);
        assert.deepEqual(await ids('e'), [3]);
      });
    }

    it(`gives a ${before} table the usual one again once that is free`, async () => {
      await run(`CREATE TABLE t ${stored} AS SELECT 1 AS id`, 'DROP TABLE t', `CREATE TABLE t (id INT) ${stored}`);
      assert.equal(await place('t'), `${home}/t`);
    });

    it(`keeps the files of a ${before} table that was made external`, async () => {
      await run(`CREATE TABLE t ${stored} AS SELECT 1 AS id`);
      const files = filesIn(`${home}/t`);
      await run("ALTER TABLE t SET TBLPROPERTIES ('EXTERNAL'='TRUE', 'external.table.purge'='false')", 'DROP TABLE t');
      assert.deepEqual(
        files.filter((file) => !filesIn(`${home}/t`).includes(file)),
        [],
      );
    });
  }

  it('gives a table that a REST client creates or stages its own too', async () => {
    await run('CREATE EXTERNAL TABLE e STORED BY ICEBERG AS SELECT 1 AS id', 'ALTER TABLE e RENAME TO e_old');
    const schema = { type: 'struct', fields: [{ id: 1, name: 'id', type: 'int', required: false }] };
    const create = (rest) =>
      restCall(fixture.server, `POST namespaces/${database}/tables`, { name: 'e', schema, ...rest });
    assert.match((await create({ location: `${home}/e` })).error.message, /e_old/);
    for (const rest of [{ 'stage-create': true }, {}])
      assert.match((await create(rest)).metadata.location, /\/e-[\da-f-]{36}$/);
  });

  it('reads the files that someone has put in the usual directory, as Hive does', async () => {
    mkdirSync(`${home}/t`);
    writeFileSync(`${home}/t/rows`, '1\n');
    await run('CREATE TABLE t (id INT)');
    assert.deepEqual(await ids('t'), [1]);
  });

  it('reads new files in the place of those that a dropped table had left', async () => {
    await run('CREATE EXTERNAL TABLE t AS SELECT 1 AS id', 'DROP TABLE t');
    rmSync(`${home}/t/000000_0`);
    writeFileSync(`${home}/t/000000_0`, '2\n');
    await run('CREATE EXTERNAL TABLE t (id INT)');
    assert.deepEqual(await ids('t'), [2]);
  });

  it('adds a partition that an external table has staged, but inserts into none that another table has', async () => {
    await run('CREATE TABLE t (id INT) PARTITIONED BY (p INT)');
    for (const [p, kind] of [
      [1, 'EXTERNAL'],
      [2, 'EXTERNAL'],
      [3, ''],
    ])
      await run(`CREATE ${kind} TABLE s${p} LOCATION '${home}/t/p=${p}' AS SELECT ${p} AS id`);
    await run('DROP TABLE s1', 'ALTER TABLE t ADD PARTITION (p = 1)', 'INSERT INTO t VALUES (4, 2), (5, 3)');
    assert.deepEqual([await ids('t'), await ids('s2'), await ids('s3')], [[1, 4, 5], [2], [3]]);
  });

  it('does not bring back the rows of a dropped table in another of the same location', async () => {
    const create = `CREATE TABLE t (id INT) PARTITIONED BY (p INT) LOCATION '${home}/given'`;
    await run(create, 'INSERT INTO t VALUES (1, 1)', `CREATE EXTERNAL TABLE e (id INT) LOCATION '${home}/given/p=1'`);
    await run('DROP TABLE t', 'DROP TABLE e', create, 'INSERT INTO t VALUES (2, 1)');
    assert.deepEqual(await ids('t'), [2]);
  });

  it('gives a table its own in a database that lies in another table, or above dropped files', async () => {
    await run('CREATE TABLE big AS SELECT 1 AS id', `CREATE DATABASE ${database}_inner LOCATION '${home}/big'`);
    for (const [format, stored] of Object.entries(FORMATS))
      await run(`CREATE TABLE ${database}_inner.${format} ${stored} AS SELECT 2 AS id`);
    await run(
      `CREATE EXTERNAL TABLE low LOCATION '${home}/t/low' AS SELECT 3 AS id`,
      'DROP TABLE low',
      'CREATE TABLE t (id INT)',
    );
    assert.deepEqual([await ids('big'), await ids(`${database}_inner.hudi`), await ids('t')], [[1], [2], []]);
  });

  it('knows a partition under the path that its symbolic links lead to', async () => {
    await run('CREATE TABLE host AS SELECT 1 AS id', 'CREATE TABLE t (id INT) PARTITIONED BY (p INT)');
    symlinkSync(`${home}/host`, `${home}/link`);
    await run(`ALTER TABLE t ADD PARTITION (p = 1) LOCATION '${home}/link'`, 'DROP TABLE host');
    await refused(`INSERT OVERWRITE DIRECTORY '${home}/host' SELECT 2`, 't');
    assert.deepEqual(await ids('t'), [1]);
  });

  it("lets other tables be when write.data.path is their database's directory", async () => {
    await run(
      `CREATE TABLE ice PARTITIONED BY (p) STORED BY ICEBERG TBLPROPERTIES ('write.data.path' = '${home}') AS SELECT 1 AS id, 1 AS p`,
    );
    for (const stored of Object.values(FORMATS))
      await run(`CREATE TABLE t ${stored} AS SELECT 2 AS id`, 'INSERT OVERWRITE TABLE t VALUES (3)', 'DROP TABLE t');
    await refused(`INSERT OVERWRITE DIRECTORY '${home}/p=1' SELECT 2`, 'ice');
    assert.deepEqual([filesIn(`${home}/t`), await ids('ice')], [[], [1]]);
  });

  it('leaves a renamed table where it is when another reads its directory, or has the new one', async () => {
    await run(
      'CREATE TABLE t AS SELECT 1 AS id',
      `CREATE EXTERNAL TABLE e (id INT) LOCATION '${home}/t'`,
      'ALTER TABLE t RENAME TO u',
    );
    await run('CREATE TABLE v AS SELECT 2 AS id', 'ALTER TABLE v RENAME TO t');
    assert.deepEqual([await ids('e'), await ids('u'), await ids('t')], [[1], [1], [2]]);
  });

  it('protects the partition of a converted table that lies in the directory of another', async () => {
    await run(
      'CREATE TABLE host STORED AS PARQUET AS SELECT 1 AS id',
      'CREATE TABLE t (id INT) PARTITIONED BY (p INT) STORED AS PARQUET',
      `ALTER TABLE t ADD PARTITION (p = 1) LOCATION '${home}/host'`,
      'INSERT INTO t VALUES (2, 2)',
      'ALTER TABLE t CONVERT TO ICEBERG',
    );
    await refused('INSERT OVERWRITE TABLE host VALUES (3)', 't');
    await refused('TRUNCATE TABLE host', 't');
    await refused('ALTER TABLE host CONVERT TO ICEBERG', 't');
    await refused(`INSERT OVERWRITE DIRECTORY '${home}/host' SELECT 3`, '(t|host)');
    assert.deepEqual(await ids('t'), [1, 2]);
    await run(
      'DELETE FROM t WHERE p = 1',
      `ALTER TABLE t ${EXPIRE}`,
      `ALTER TABLE t ${DELETE_ORPHANS}`,
      'DROP TABLE t',
    );
    assert.deepEqual(await ids('host'), [1]);
  });

  it('refuses to convert a table that shares its directory', async () => {
    await run(
      'CREATE TABLE t STORED AS PARQUET AS SELECT 1 AS id',
      `CREATE EXTERNAL TABLE e (id INT) STORED AS PARQUET LOCATION '${home}/t'`,
    );
    await refused('ALTER TABLE t CONVERT TO ICEBERG', 'e');
    await refused('ALTER TABLE e CONVERT TO ICEBERG', 't');
    assert.deepEqual([await ids('t'), await ids('e')], [[1], [1]]);
  });

  it('refuses to convert a table whose partitions share a file', async () => {
    await run('CREATE TABLE t (id INT) PARTITIONED BY (p INT) STORED AS PARQUET', 'INSERT INTO t VALUES (1, 1)');
    await run(`ALTER TABLE t ADD PARTITION (p = 2) LOCATION '${home}/t/p=1'`);
    await refused('ALTER TABLE t CONVERT TO ICEBERG', 't');
    assert.deepEqual(await ids('t'), [1, 1]);
  });

  it('keeps the files under write.data.path from the tables around them', async () => {
    const writingTo = (name, directory) =>
      `CREATE TABLE ${name} STORED BY ICEBERG TBLPROPERTIES ('write.data.path' = '${home}/${directory}') AS SELECT 1 AS id`;
    await run(
      'CREATE TABLE plain (id INT)',
      'CREATE TABLE parted (id INT) PARTITIONED BY (p INT)',
      'CREATE TABLE ice (id INT) STORED BY ICEBERG',
    );
    await refused(writingTo('a', 'plain/a'), 'plain');
    await refused(`ALTER TABLE ice SET TBLPROPERTIES ('write.data.path' = '${home}/plain')`, 'plain');
    await run(writingTo('a', 'parted/a'), writingTo('b', 'ice/data/b'), writingTo('c', 'loose/c'));
    await run(`CREATE TABLE around (id INT) LOCATION '${home}/loose'`);
    await refused('INSERT OVERWRITE TABLE around VALUES (2)', 'c');
    await refused(`INSERT OVERWRITE DIRECTORY '${home}/parted/a' SELECT 2`, 'a');
    await run(`ALTER TABLE ice ${DELETE_ORPHANS}`, 'DROP TABLE ice', 'DROP TABLE parted', 'DROP TABLE around');
    assert.deepEqual([await ids('a'), await ids('b'), await ids('c')], [[1], [1], [1]]);
  });

  it('still deletes its own files from an earlier write.data.path, and no others', async () => {
    const sendTo = (directory) => `ALTER TABLE t SET TBLPROPERTIES ('write.data.path' = '${home}/${directory}')`;
    await run('CREATE TABLE t (id INT) STORED BY ICEBERG', sendTo('first'), 'INSERT INTO t VALUES (1)');
    const [written] = filesIn(`${home}/first`);
    await run('INSERT INTO t VALUES (2)', sendTo('second'), 'INSERT INTO t VALUES (3)', sendTo('third'));
    await run('DELETE FROM t WHERE id = 1', `ALTER TABLE t ${EXPIRE}`);
    assert.equal(filesIn(`${home}/first`).includes(written), false);
    for (const file of [written, `${home}/first/notes.parquet`]) writeFileSync(file, '');
    await run(`ALTER TABLE t ${DELETE_ORPHANS}`);
    assert.deepEqual([filesIn(`${home}/first`).includes(written), await ids('t')], [false, [2, 3]]);
    await run('DROP TABLE t');
    assert.deepEqual(filesIn(home), [`${home}/first/notes.parquet`]);
  });

  it("does not let a table that was made to own its files take Iceberg's", async () => {
    await run(
      'CREATE TABLE ice STORED BY ICEBERG AS SELECT 1 AS id',
      `CREATE EXTERNAL TABLE e (id INT) STORED AS PARQUET LOCATION '${home}/ice/data'`,
      "ALTER TABLE e SET TBLPROPERTIES ('external.table.purge' = 'true')",
    );
    await refused('TRUNCATE TABLE e', 'ice');
    await run('DROP TABLE e');
    assert.deepEqual(await ids('ice'), [1]);
  });

  for (const [name, comeback] of Object.entries({
    INSERT: ['INSERT INTO t VALUES (2, 1)'],
    'ADD PARTITION': ['ALTER TABLE t ADD PARTITION (p = 1)', 'INSERT INTO t VALUES (2, 1)'],
    'making the table external': [
      "ALTER TABLE t SET TBLPROPERTIES ('EXTERNAL' = 'TRUE')",
      'INSERT INTO t VALUES (2, 1)',
    ],
    MSCK: ['MSCK REPAIR TABLE t', 'INSERT INTO t VALUES (2, 1)', 'MSCK REPAIR TABLE t'],
    'a rename of the table': [
      'DROP TABLE e',
      'ALTER TABLE t RENAME TO u',
      'INSERT INTO u VALUES (2, 1)',
      'ALTER TABLE u RENAME TO t',
    ],
  })) {
    it(`does not bring back by ${name} the rows of a dropped partition that another table read`, async () => {
      await run('CREATE TABLE t (id INT) PARTITIONED BY (p INT)', 'INSERT INTO t VALUES (1, 1)');
      await run(
        `CREATE EXTERNAL TABLE e (id INT) LOCATION '${home}/t/p=1'`,
        'ALTER TABLE t DROP PARTITION (p = 1)',
        ...comeback,
      );
      assert.deepEqual(await fixture.client.rows('SELECT * FROM t'), [[2, 1]]);
      if (!comeback.includes('DROP TABLE e')) assert.deepEqual(await ids('e'), [1]);
    });
  }

  it('does not put a new partition in the directory that a renamed one has kept', async () => {
    await run('CREATE EXTERNAL TABLE t (id INT) PARTITIONED BY (p INT)', 'INSERT INTO t VALUES (1, 1)');
    await run('ALTER TABLE t PARTITION (p = 1) RENAME TO PARTITION (p = 2)', 'INSERT INTO t VALUES (2, 1)');
    assert.deepEqual(await fixture.client.rows('SELECT * FROM t ORDER BY id'), [
      [1, 2],
      [2, 1],
    ]);
  });

  it('replaces the files of an external table by INSERT OVERWRITE DIRECTORY, but not those of a managed one', async () => {
    await run(
      'CREATE EXTERNAL TABLE e AS SELECT 1 AS id',
      'CREATE TABLE m AS SELECT 1 AS id',
      'CREATE EXTERNAL TABLE parted (id INT) PARTITIONED BY (p INT)',
    );
    await run(
      'INSERT INTO parted VALUES (1, 1), (2, 2)',
      `INSERT OVERWRITE DIRECTORY '${home}/e' SELECT 3`,
      `INSERT OVERWRITE DIRECTORY '${home}/parted/p=1' SELECT 3`,
    );
    for (const directory of ['m', 'm/inner'])
      await refused(`INSERT OVERWRITE DIRECTORY '${home}/${directory}' SELECT 3`, 'm');
    assert.deepEqual([await ids('e'), await ids('parted'), await ids('m')], [[3], [2, 3], [1]]);
  });

  it('moves the files of an external table by LOAD DATA, but not those of a managed one', async () => {
    await run(
      'CREATE EXTERNAL TABLE e AS SELECT 1 AS id',
      'CREATE TABLE m AS SELECT 2 AS id',
      'CREATE TABLE t (id INT)',
    );
    await refused(`LOAD DATA INPATH '${home}/m' INTO TABLE t`, 'm');
    await run(`LOAD DATA INPATH '${home}/e' INTO TABLE t`);
    assert.deepEqual([await ids('e'), await ids('m'), await ids('t')], [[], [2], [1]]);
  });

  it('keeps every row that two servers insert into one directory at once', async () => {
    const [directory, servers] = [temporaryDirectory(), [0, 1].map(() => new Victim(temporaryDirectory()))];
    const INSERTS = 100;
    try {
      await Promise.all(servers.map((server) => server.start()));
      for (const { client } of servers) await client.run(`CREATE EXTERNAL TABLE t (id INT) LOCATION '${directory}'`);
      await Promise.all(
        servers.map(async ({ client }, n) => {
          for (let i = 0; i < INSERTS; i++) await client.run(`INSERT INTO t VALUES (${n * INSERTS + i})`);
        }),
      );
      assert.deepEqual(await idsIn(servers[0].client, 't'), [...Array(2 * INSERTS).keys()]);
      assert.equal(readdirSync(directory).length, 2 * INSERTS);
    } finally {
      await Promise.all(servers.map((server) => server.stop()));
    }
  });
});
