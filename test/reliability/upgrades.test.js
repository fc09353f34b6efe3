import assert from 'node:assert/strict';
import { cpSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import Sqlite from 'better-sqlite3';
import { startServer } from '../../dist/index.js';
import { contentsOf } from '../catalog/support.js';
import { scanOf } from '../support/scans.js';
import { temporaryDirectory } from '../support/server.js';
import { assertTidy, filesIn } from './disk.js';
import { ARCHIVES, atFixedPath, fill, unpack, withServer } from './stored-directory.js';
import { Victim } from './victim.js';

/** The first steps of a start, up to its recovery. */
const MIGRATION_STEPS = 8;

const rowsWith = (price) => [
  [1, 'ünï', '1.50', '2024-02-29 12:00:00.123456', 'a'],
  [2, null, price, null, 'a'],
  [3, 'c', '3.00', null, 'b'],
];
const PRICES = { as_text: '-2.25', as_orc: '-2.25', as_parquet: '-2.25', as_iceberg: '9.99', as_hudi: '9.99' };

async function assertWholeAndWritable(client) {
  await client.run('USE shop');
  assert.match(String(await client.rows('DESCRIBE DATABASE EXTENDED shop')), /kept.*team=data/);
  for (const [table, price] of Object.entries(PRICES))
    assert.deepEqual(await client.rows(`SELECT * FROM ${table} ORDER BY id`), rowsWith(price), table);
  assert.deepEqual(await client.rows('SELECT * FROM shop.as_iceberg.tag_first ORDER BY id'), rowsWith('-2.25'));
  assert.equal((await client.rows("CALL show_commits(table => 'as_hudi')")).length, 4);
  assert.equal(String(await client.rows('SELECT * FROM dear ORDER BY id')), '2,9.99,3,3.00');
  const lookup = 'SELECT name FROM as_text WHERE id = 3';
  assert.deepEqual(await client.rows(lookup), [['c']]);
  assert.deepEqual((await client.rows('SELECT id FROM ids ORDER BY id')).flat(), [1, 2, 3]);
  // Copied files make an index stale.
  await client.run('ALTER INDEX by_id ON as_text REBUILD');
  assert.equal((await scanOf(client, lookup)).files.kept, 1);

  for (const table of Object.keys(PRICES)) {
    await client.run(`INSERT INTO ${table} VALUES (5, 'new', 5, NULL, 'a')`);
    assert.deepEqual((await client.rows(`SELECT id FROM ${table} ORDER BY id`)).flat(), [1, 2, 3, 5], table);
  }
  await client.run('INSERT INTO ruled (id) VALUES (2)');
  assert.equal(String(await client.rows('SELECT * FROM ruled ORDER BY id')), '1,["x","y"],7,2,,7');
  await assert.rejects(client.run('INSERT INTO ruled (id) VALUES (NULL)'), /NOT NULL/i);
}

describe('upgrades and backups', function () {
  this.timeout(600_000);
  for (const archive of readdirSync(ARCHIVES)) {
    it(`opens the data directory that version ${path.basename(archive, '.json.gz')} wrote`, () =>
      atFixedPath((dataDir) => {
        unpack(path.join(ARCHIVES, archive), dataDir);
        return withServer(dataDir, assertWholeAndWritable);
      }));
  }

  for (const archive of readdirSync(ARCHIVES)) {
    it(`opens a copy of that of ${path.basename(archive, '.json.gz')} beside it, and one whose original is gone`, async () => {
      const [copy, moved] = [temporaryDirectory(), temporaryDirectory()];
      for (const dataDir of [copy, moved]) unpack(path.join(ARCHIVES, archive), dataDir);
      await atFixedPath(async (original) => {
        unpack(path.join(ARCHIVES, archive), original);
        const before = contentsOf(original);
        await withServer(copy, (client) =>
          assertWholeAndWritable(client).then(() => client.run('DROP DATABASE shop CASCADE')),
        );
        assert.deepEqual([contentsOf(original), filesIn(path.join(copy, 'warehouse'))], [before, []]);
      });
      await atFixedPath(() => withServer(moved, assertWholeAndWritable));
    });
  }

  it('leaves a table in the old place if version 0.1.0 wrote it there after a copy', () =>
    atFixedPath(async (original) => {
      const copy = temporaryDirectory();
      for (const dataDir of [original, copy]) unpack(path.join(ARCHIVES, '0.1.0.json.gz'), dataDir);
      for (const table of ['as_orc', 'as_iceberg'])
        rmSync(path.join(copy, 'warehouse/shop.db', table), { recursive: true });
      await withServer(copy, async (client) => {
        for (const [table, price] of Object.entries(PRICES))
          assert.deepEqual(await client.rows(`SELECT * FROM shop.${table} ORDER BY id`), rowsWith(price), table);
      });
    }));

  // Version 0.1.0 was killed halfway through an overwrite of `halfway`, with a temporary table open. It had set EXTERNAL
  // on the Hudi table `kept`, and `wandering` had changed its write.data.path from host/first to second. It had
  // also given `far` the write.data.path `outside`, beside the data directory.
  const CRASHED = path.join(import.meta.dirname, 'crashed/0.1.0.json.gz');

  async function assertRecovered(client, dataDir) {
    const warehouse = path.join(dataDir, 'warehouse');
    assertTidy({ dataDir, warehouse });
    assert.equal(String(await client.rows('SELECT * FROM parted ORDER BY id')), '1,1,2,2');
    assert.equal(String(await client.rows('SHOW PARTITIONS parted')), 'p=1');
    await client.run('DROP TABLE kept', 'DROP TABLE halfway', 'DROP TABLE host');
    assert.equal(String(await client.rows('SELECT * FROM wandering ORDER BY id')), '1,2');
    assert.equal(String(await client.rows('SELECT * FROM far')), '1');
    await client.run('DROP TABLE wandering', 'DROP TABLE far');
    assert.deepEqual(
      [...new Set(filesIn(warehouse).map((file) => path.relative(warehouse, file).split('/')[0]))],
      ['kept'],
    );
  }

  it('recovers what an earlier version left in a crash, in a copy and then in place', () =>
    atFixedPath(async (original) => {
      const copy = temporaryDirectory();
      const home = path.dirname(original);
      unpack(CRASHED, home);
      cpSync(original, copy, { recursive: true });
      const before = contentsOf(home);
      await withServer(copy, (client) => assertRecovered(client, copy));
      assert.deepEqual(contentsOf(home), before);
      await withServer(original, (client) => assertRecovered(client, original));
      assert.deepEqual(filesIn(path.join(home, 'outside')), []);
    }));

  it('migrates schema 1 whole after a kill at any step of that', () =>
    atFixedPath(async (original) => {
      unpack(CRASHED, path.dirname(original));
      for (let at = 0, isUp = false; !isUp; at += at < MIGRATION_STEPS ? 1 : Number(process.env.SKEP_STRIDE ?? 20)) {
        const victim = new Victim(temporaryDirectory());
        cpSync(original, victim.dataDir, { recursive: true });
        isUp = await victim.start({ fault: 'kill', at });
        await victim.stop();
        await withServer(victim.dataDir, (client) => assertRecovered(client, victim.dataDir));
      }
    }));

  it('restores a copy of a stopped server to the same path', async () => {
    const [dataDir, backup] = [temporaryDirectory(), temporaryDirectory()];
    const copy = (from, to) => cpSync(from, to, { recursive: true, preserveTimestamps: true });
    await fill(dataDir);
    copy(dataDir, backup);
    rmSync(dataDir, { recursive: true });
    copy(backup, dataDir);
    await withServer(dataDir, assertWholeAndWritable);
  });

  for (const journalMode of ['WAL', 'DELETE']) {
    it(`refuses the metastore of a later version in ${journalMode} mode, and changes no file`, async () => {
      const dataDir = temporaryDirectory();
      const metastore = new Sqlite(path.join(dataDir, 'metastore.sqlite'));
      metastore.exec(`PRAGMA journal_mode = ${journalMode}; CREATE TABLE later (x); PRAGMA user_version = 999`).close();
      mkdirSync(path.join(dataDir, 'scratch'));
      for (const file of ['scratch/later', 'server.lock']) writeFileSync(path.join(dataDir, file), '');
      const before = contentsOf(dataDir);
      await assert.rejects(startServer({ dataDir }), /schema version 999 .* upgrade Skep/);
      assert.deepEqual(contentsOf(dataDir), before);
    });
  }
});
