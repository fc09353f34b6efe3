// A data directory works anywhere, and a copy leaves its original alone. Iceberg's own files are in iceberg/relocation.test.js.
import assert from 'node:assert/strict';
import { cpSync, mkdirSync, readdirSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { idsIn } from '../catalogs/support.js';
import { assertTidy, filesIn } from '../reliability/disk.js';
import { withServer } from '../reliability/stored-directory.js';
import { Victim } from '../reliability/victim.js';
import { temporaryDirectory } from '../support/server.js';
import { contentsOf, DELETE_ORPHANS, EXPIRE, FORMATS, locationOf } from './support.js';

const TABLES = Object.keys(FORMATS);
const copy = (from, to) => cpSync(from, to, { recursive: true });
/** A step of an overwrite at which some of its files are in place. */
const MIDDLES = {
  native: { at: 3, within: 'p=' },
  iceberg: { at: 2, within: '/metadata/' },
  hudi: { at: 1, within: '.parquet' },
};

const filling = (name, stored, clause = '') => [
  `CREATE TABLE ${name} (id INT) PARTITIONED BY (p INT) ${stored} ${clause}`,
  `INSERT INTO ${name} VALUES (1, 1), (2, 2), (3, 2)`,
];

describe('a data directory in another place', function () {
  this.timeout(600_000);
  let [root, original, other] = [];

  beforeEach(() => {
    root = temporaryDirectory();
    [original, other] = ['original', 'other'].map((name) => path.join(root, name));
  });

  const fill = (client) =>
    client.run(
      ...Object.entries(FORMATS).flatMap(([name, stored]) => filling(name, stored)),
      'DELETE FROM iceberg WHERE id = 3',
      'INSERT INTO iceberg VALUES (3, 3)',
      'CREATE VIEW joined AS SELECT id FROM native JOIN iceberg USING (id) JOIN hudi USING (id)',
      "CREATE INDEX by_id ON TABLE native (id) AS 'COMPACT'",
      'CREATE DATABASE shop',
    );

  async function assertWhole(client) {
    for (const table of [...TABLES, 'joined']) assert.deepEqual(await idsIn(client, table), [1, 2, 3], table);
    assert.deepEqual(await client.rows('SELECT p FROM native WHERE id = 3'), [[2]]);
  }

  async function changeEverything(client, dataDir) {
    await client.run('ALTER INDEX by_id ON native REBUILD', 'CREATE TABLE shop.t AS SELECT 1 AS id');
    for (const table of [...TABLES, 'shop.t'])
      assert.ok((await locationOf(client, table)).startsWith(`${dataDir}/`), table);
    for (const table of TABLES) {
      await client.run(`INSERT OVERWRITE TABLE ${table} VALUES (4, 2)`, `ALTER TABLE ${table} DROP PARTITION (p <> 2)`);
      assert.deepEqual(await idsIn(client, table), [4], table);
    }
    await client.run(
      `ALTER TABLE iceberg ${EXPIRE}`,
      `ALTER TABLE iceberg ${DELETE_ORPHANS}`,
      'DROP DATABASE shop CASCADE',
    );
    await client.run(...TABLES.map((table) => `DROP TABLE ${table}`));
    assert.deepEqual(filesIn(path.join(dataDir, 'warehouse')), []);
  }

  it('works after a move, even into a directory of its old name', async () => {
    await withServer(original, fill);
    renameSync(original, other);
    await withServer(other, assertWhole);
    const inner = path.join(other, 'inner');
    renameSync(other, original);
    mkdirSync(other);
    renameSync(original, inner);
    await withServer(inner, (client) => assertWhole(client).then(() => changeEverything(client, inner)));
  });

  it('is the same directory through a symbolic link', async () => {
    await withServer(original, fill);
    symlinkSync(original, other);
    await withServer(other, assertWhole);
    await withServer(original, (client) => assertWhole(client).then(() => changeEverything(client, original)));
  });

  it('changes no file of its original as a copy, or as a copy of that copy', async () => {
    await withServer(original, fill);
    const [before, third] = [contentsOf(original), path.join(root, 'third')];
    copy(original, other);
    await withServer(other, assertWhole);
    copy(other, third);
    for (const dataDir of [third, other]) {
      await withServer(dataDir, async (client) => {
        await assertWhole(client);
        await changeEverything(client, dataDir);
        await assert.rejects(
          client.run(`INSERT OVERWRITE DIRECTORY '${original}/warehouse/native' SELECT 1`),
          /runs on a copy/,
        );
      });
    }
    assert.deepEqual(contentsOf(original), before);
  });

  it('only reads the tables that it shares with its original, until it is told that that is gone', async () => {
    const outside = path.join(root, 'outside');
    await withServer(original, (client) =>
      client.run(
        ...Object.entries(FORMATS).flatMap(([name, stored]) => filling(name, stored, `LOCATION '${outside}/${name}'`)),
        `CREATE EXTERNAL TABLE shown LOCATION '${outside}/shown' AS SELECT 1 AS id`,
      ),
    );
    const [before, third] = [contentsOf(outside), path.join(root, 'third')];
    for (const each of [other, third]) copy(original, each);
    await withServer(other, async (client) => {
      for (const table of TABLES) {
        assert.deepEqual(await idsIn(client, table), [1, 2, 3]);
        for (const statement of [
          'INSERT INTO @ VALUES (4, 1)',
          'INSERT OVERWRITE TABLE @ VALUES (4, 1)',
          'TRUNCATE TABLE @',
        ])
          await assert.rejects(
            client.run(statement.replace('@', table)),
            new RegExp(`table default.${table} of the data directory ${original}`),
          );
      }
      await assert.rejects(client.run('INSERT OVERWRITE TABLE shown VALUES (2)'), /default.shown/);
      await assert.rejects(client.run(`ALTER TABLE iceberg ${DELETE_ORPHANS}`), /default.iceberg/);
      await client.run('ALTER TABLE native DROP PARTITION (p = 1)', ...TABLES.map((table) => `DROP TABLE ${table}`));
      assert.deepEqual(contentsOf(outside), before);
      await client.run('INSERT INTO shown VALUES (2)');
    });
    await withServer(third, (client) => assert.rejects(client.run('TRUNCATE TABLE native'), /runs on a copy/));
    renameSync(original, path.join(root, 'moved'));
    await withServer(third, (client) => assert.rejects(client.run('TRUNCATE TABLE native'), /skep.copy.takeover=true/));
    await withServer(third, (client) => client.run('SELECT 1'), { 'skep.copy.takeover': 'true' });
    await withServer(third, (client) =>
      client.run(...[...TABLES].flatMap((table) => [`INSERT INTO ${table} VALUES (4, 1)`, `DROP TABLE ${table}`])),
    );
    assert.deepEqual(readdirSync(outside), ['shown']);
  });

  it('keeps apart the tables that it and its original make later in a database that they share', async () => {
    await withServer(original, (client) => client.run(`CREATE DATABASE x LOCATION '${root}/x'`));
    copy(original, other);
    const create = (name, id) => (client) =>
      client.run(`CREATE TABLE x.${name} (id INT)`, `INSERT INTO x.${name} VALUES (${id})`);
    await withServer(original, create('t', 1));
    for (const name of ['t', 'u']) await withServer(other, create(name, 2));
    await withServer(original, create('u', 1));
    await withServer(other, async (client) => {
      assert.deepEqual([await idsIn(client, 'x.t'), await idsIn(client, 'x.u')], [[2], [2]]);
      await client.run('DROP DATABASE x CASCADE');
    });
    await withServer(original, async (client) =>
      assert.deepEqual([await idsIn(client, 'x.t'), await idsIn(client, 'x.u')], [[1], [1]]),
    );
  });

  it('only reads what a symbolic link shares with its original', async () => {
    const disk = path.join(root, 'disk');
    for (const directory of [original, disk]) mkdirSync(directory);
    symlinkSync(disk, path.join(original, 'warehouse'));
    await withServer(original, fill);
    const before = contentsOf(disk);
    copy(original, other);
    await withServer(other, async (client) => {
      await assertWhole(client);
      for (const table of TABLES) await assert.rejects(client.run(`TRUNCATE TABLE ${table}`), /runs on a copy/);
      await client.run(...TABLES.map((table) => `DROP TABLE ${table}`));
    });
    assert.deepEqual(contentsOf(disk), before);
  });

  it('does not give a new table the files of a dropped one, although the copy has given them new times', async () => {
    await withServer(original, (client) => client.run('CREATE EXTERNAL TABLE t AS SELECT 1 AS id', 'DROP TABLE t'));
    copy(original, other);
    await withServer(other, async (client) =>
      assert.deepEqual(await client.run('CREATE TABLE t (id INT)').then(() => idsIn(client, 't')), []),
    );
  });

  it('is no copy of a new data directory in its old place', async () => {
    await withServer(original, (client) => client.run(...filling('t', FORMATS.native, `LOCATION '${root}/outside'`)));
    renameSync(original, other);
    await withServer(original, (client) => client.run('SELECT 1'));
    await withServer(other, (client) => client.run('TRUNCATE TABLE t'));
    assert.deepEqual(filesIn(`${root}/outside`), []);
  });

  it('follows a schema file in the warehouse', async () => {
    const schema = { type: 'record', name: 'r', fields: [{ name: 'id', type: 'int' }] };
    mkdirSync(path.join(original, 'warehouse'), { recursive: true });
    writeFileSync(path.join(original, 'warehouse/r.avsc'), JSON.stringify(schema));
    await withServer(original, (client) =>
      client.run(
        `CREATE TABLE t STORED AS AVRO TBLPROPERTIES ('avro.schema.url' = 'file://${original}/warehouse/r.avsc')`,
        'INSERT INTO t VALUES (1)',
      ),
    );
    renameSync(original, other);
    await withServer(other, async (client) => assert.deepEqual(await idsIn(client, 't'), [1]));
  });

  it("drops a Hudi table's pending clean, whose plan names the files of the original", async () => {
    await withServer(original, fill);
    const plan = 'warehouse/hudi/.hoodie/20990101000000000.clean.requested';
    writeFileSync(path.join(original, plan), '');
    copy(original, other);
    await withServer(other, assertWhole);
    assert.deepEqual(
      [original, other].map((dataDir) => filesIn(dataDir).includes(path.join(dataDir, plan))),
      [true, false],
    );
  });

  it('names a table whose files could not follow, serves the others, and tries again at the next start', async () => {
    await withServer(original, fill);
    copy(original, other);
    const manifest = filesIn(path.join(other, 'warehouse/iceberg')).find((file) => /-m\d+\.avro$/.test(file));
    writeFileSync(manifest, 'damaged');
    await withServer(other, async (client) => {
      await assert.rejects(client.run('SELECT * FROM iceberg'), /default.iceberg cannot be used.*-m\d+\.avro/);
      assert.deepEqual(await idsIn(client, 'native'), [1, 2, 3]);
    });
    cpSync(manifest.replace(other, original), manifest);
    await withServer(other, assertWhole);
  });

  describe('after a crash', () => {
    let victim;
    afterEach(() => victim.stop());

    async function startOn(dataDir, plan) {
      await victim?.stop();
      victim = new Victim(dataDir);
      return victim.start(plan);
    }

    for (const [table, isOutside] of [...TABLES.map((each) => [each, false]), ['native', true]]) {
      it(`recovers a copy taken in the middle of a ${table} commit${isOutside ? ' outside it' : ''}, and not the original`, async () => {
        await startOn(original);
        const outside = path.join(root, 'outside');
        await victim.client.run(...filling('t', FORMATS[table], isOutside ? `LOCATION '${outside}'` : ''));
        await victim.client.run(`CREATE TEMPORARY TABLE fleeting LOCATION '${root}/fleeting' AS SELECT 1`);
        await victim.arm({ fault: 'kill', ...MIDDLES[table] });
        await assert.rejects(victim.client.run('INSERT OVERWRITE TABLE t VALUES (4, 1), (5, 2)'), /disconnected/);
        await victim.stop();
        const theirs = () => [original, outside, `${root}/fleeting`].map(contentsOf);
        const before = theirs();
        copy(original, other);
        await startOn(other);
        if (!isOutside) assert.deepEqual(await idsIn(victim.client, 't'), [1, 2, 3]);
        assertTidy(victim);
        assert.deepEqual(theirs(), before);
        await startOn(original);
        assert.deepEqual(await idsIn(victim.client, 't'), [1, 2, 3]);
      });
    }

    it('finishes relocating, even if it is moved again after each attempt', async () => {
      await withServer(original, fill);
      const stride = Number(process.env.SKEP_STRIDE ?? 7);
      let kills = 0;
      for (let at = 0; ; at += stride, kills++) {
        const [first, second] = ['a', 'b'].map((name) => path.join(root, `${name}${at}`));
        copy(original, first);
        if (await startOn(first, { fault: 'kill', at })) break;
        renameSync(first, second);
        await withServer(second, assertWhole);
        assertTidy({ dataDir: second, warehouse: path.join(second, 'warehouse') });
      }
      assert.ok(kills > 3);
    });
  });
});
