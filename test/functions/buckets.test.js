// The expected hashes and buckets are those of Hive 4.0.1.
import assert from 'node:assert/strict';
import { readdirSync, renameSync } from 'node:fs';
import path from 'node:path';
import { Client } from '../support/client.js';
import { serving } from '../support/programs.js';
import { projectRoot, temporaryDirectory } from '../support/server.js';

/** With the JVM in America/Los_Angeles: a repeated hour, a skipped one, and times before that zone's rules. */
const HASHES = {
  '2020-02-03 04:05:06': -1752300772,
  '2020-07-03 04:05:06.123456789': -1864103635,
  '2020-11-01 01:30:00': 401055750,
  '2020-03-08 02:30:00': 395915850,
  '2050-07-01 00:00:00': 635067900,
  '1900-01-01 00:00:00': -552240000,
  '1899-12-31 23:00:00': -552240900,
  '1800-01-01 00:00:00': -1341158400,
  '1582-10-10 00:00:00': 1240259296,
  '1500-01-02 03:04:05.5': 2127419817,
  '0001-01-01 00:00:00': 1645933984,
};
const TIMES = Object.keys(HASHES);
const BUCKETS = 7;
const bucketOf = (time) => (HASHES[time] & 0x7fffffff) % BUCKETS;

describe('buckets of timestamps, on a server in Los Angeles', () => {
  const dataDir = temporaryDirectory();
  let server;
  let client;
  before(async () => {
    const args = ['serve', '--host=127.0.0.1', '--port=0', '--web-port=0', `--data-dir=${dataDir}`];
    const env = { ...process.env, TZ: 'America/Los_Angeles' };
    server = await serving(process.execPath, [path.join(projectRoot, 'bin/skep.cjs'), ...args], { env });
    client = await Client.connect(Number(/:(\d+)/.exec(server.url)[1]));
  });
  after(async () => {
    await client?.close();
    await server?.stop();
  });

  const fill = (table, zone) =>
    client.run(
      `SET hive.local.time.zone=${zone}`,
      `CREATE TABLE ${table} (p TIMESTAMP) CLUSTERED BY (p) INTO ${BUCKETS} BUCKETS TBLPROPERTIES ('bucketing_version'='1')`,
      `INSERT INTO ${table} VALUES ${TIMES.map((time) => `('${time}')`).join(', ')}`,
    );

  async function assertSamples(table) {
    for (let bucket = 0; bucket < BUCKETS; bucket++) {
      const rows = await client.rows(`SELECT p FROM ${table} TABLESAMPLE (BUCKET ${bucket + 1} OUT OF ${BUCKETS})`);
      assert.deepEqual(rows.flat().sort(), TIMES.filter((time) => bucketOf(time) === bucket).sort());
    }
  }

  for (const [i, zone] of ['LOCAL', 'UTC', 'Asia/Kolkata'].entries()) {
    it(`writes and samples Hive's buckets in a session in ${zone}`, async () => {
      await fill(`written${i}`, zone);
      const rows = await client.rows(`SELECT p, INPUT__FILE__NAME FROM written${i}`);
      assert.equal(rows.length, TIMES.length);
      for (const [time, file] of rows) assert.equal(parseInt(path.basename(file)), bucketOf(time), time);
      await assertSamples(`written${i}`);
    });
  }

  it("gives the hashes of a JVM in the session's zone", async () => {
    await fill('hashed', 'America/Los_Angeles');
    assert.deepEqual(Object.fromEntries(await client.rows('SELECT p, hash(p) FROM hashed')), HASHES);
  });

  it('samples a table that names no version by the hash that it is written with', async () => {
    await fill('unversioned', 'UTC');
    await client.run("ALTER TABLE unversioned UNSET TBLPROPERTIES ('bucketing_version')");
    await assertSamples('unversioned');
  });

  it('finds rows that lie in the file of another bucket', async () => {
    await fill('misplaced', 'UTC');
    const directory = path.join(dataDir, 'warehouse/misplaced');
    const [first, second] = readdirSync(directory).filter((name) => /^\d/.test(name));
    for (const [from, to] of [
      [first, 'swapped'],
      [second, first],
      ['swapped', second],
    ])
      renameSync(path.join(directory, from), path.join(directory, to));
    for (const time of TIMES)
      assert.deepEqual(await client.rows(`SELECT p FROM misplaced WHERE p = '${time}'`), [[time]]);
    await assertSamples('misplaced');
  });
});
