// What a start clears after a crash, where that takes the network.
import assert from 'node:assert/strict';
import { idsIn, register, storedIn } from '../catalogs/support.js';
import { failure, useMockS3 } from '../s3/mock-s3.js';
import { eventually } from '../support/eventually.js';
import { useServer } from '../support/server.js';
import { STORED } from './commit-paths.js';
import { intentsIn } from './disk.js';

describe('leftovers in S3', function () {
  this.timeout(600_000);
  const s3 = useMockS3();
  const hiveconf = {
    'hive.metastore.warehouse.dir': 's3://lake/w',
    'fs.s3a.attempts.maximum': '1',
    // Each stalled statement keeps its slot.
    'hive.server2.async.exec.threads': '32',
    'iceberg.catalog.other.type': 'hadoop',
    'iceberg.catalog.other.warehouse': 's3://lake/w/other',
  };
  before(() => Object.assign(hiveconf, s3.hiveconf));
  const fixture = useServer({ hiveconf });

  const keysOf = (table) =>
    [...s3.objects.keys()].filter((key) => key.includes(`/${table}/`) && !key.endsWith('/')).sort();
  const create = (table, stored) =>
    fixture.client.run(`CREATE TABLE ${table} (id INT) ${stored}`, `INSERT INTO ${table} VALUES (1)`);
  const ids = (table) => idsIn(fixture.client, table);

  // The record of a native table's unanswered upload stays for a day, in case it lands.
  const isWatch = (intent) => 'uploads' in JSON.parse(intent);
  const intents = () => intentsIn(fixture.dataDir).filter((intent) => !isWatch(intent));
  const watched = () =>
    intentsIn(fixture.dataDir)
      .filter(isWatch)
      .flatMap((intent) =>
        JSON.parse(intent).uploads.map(({ path, isDeleted }) => [path.split('/').at(-2), isDeleted]),
      );

  /** Runs statements up to a request that gets no answer, and gives the function that makes S3 act on it. */
  async function stall(statements, request) {
    const client = await fixture.connect();
    return new Promise((stalled, failed) => {
      const earlier = s3.intercept ?? ((_, serve) => serve());
      s3.intercept = (each, serve) =>
        request.test(`${each.method} ${each.key}`) ? stalled(serve) : earlier(each, serve);
      client.run(...statements).then(() => failed(new Error(`No request matched ${request}`)), failed);
    });
  }

  async function crash(intercept) {
    await fixture.stop('SIGKILL');
    s3.intercept = intercept;
    await fixture.start();
  }

  it('starts while S3 is silent, and clears uncommitted files and no others once it answers', async () => {
    const written = {
      own: [STORED.iceberg, /PUT .*\/own\/metadata\/snap-/],
      versioned: [STORED.iceberg, /PUT .*\/versioned\/.*\.metadata\.json/],
      foreign_table: [storedIn('other'), /PUT .*\/foreign_table\/metadata\/snap-/],
      hoodie: [STORED.hudi, /PUT .*\/hoodie\/[^/]*\.parquet/],
    };
    const all = [...Object.keys(written), 'gone', 'kept', 'dropped_iceberg', 'dropped_hudi'];
    for (const [table, [stored]] of Object.entries(written)) await create(table, stored);
    await create('gone', STORED.iceberg);
    await create('kept', `${STORED.iceberg} TBLPROPERTIES ('external.table.purge' = 'false')`);
    for (const format of ['iceberg', 'hudi']) await create(`dropped_${format}`, STORED[format]);
    const expected = Object.fromEntries(all.map((table) => [table, /gone|dropped/.test(table) ? [] : keysOf(table)]));

    for (const [table, [, request]] of Object.entries(written))
      (await stall([`INSERT INTO ${table} VALUES (2)`], request))();
    for (const table of ['gone', 'kept']) {
      (await stall([`INSERT INTO ${table} VALUES (2)`], new RegExp(`PUT .*/${table}/data/`)))();
      await fixture.client.run(`DROP TABLE ${table}`);
    }
    for (const table of ['dropped_iceberg', 'dropped_hudi'])
      await stall([`DROP TABLE ${table}`], new RegExp(`DELETE .*/${table}/`));
    for (const format of Object.keys(STORED)) {
      const table = `half_${format}`;
      (
        await stall(
          [`CREATE TABLE ${table} ${STORED[format]} AS SELECT 1 AS id`],
          new RegExp(`PUT .*/${table}/(data/)?\\w[^/]*$`),
        )
      )();
      expected[table] = [];
    }
    const stored = () => Object.fromEntries(Object.keys(expected).map((table) => [table, keysOf(table)]));
    for (const [table, keys] of Object.entries(stored())) assert.notDeepEqual(keys, expected[table], table);

    const waiting = [];
    await crash(() => new Promise((answer) => waiting.push(answer)));
    assert.deepEqual(await fixture.client.rows('SELECT 1'), [[1]]);
    await eventually(() => assert.ok(waiting.length > 0));
    s3.intercept = undefined;
    for (const answer of waiting) answer(failure(503, 'SlowDown'));
    await fixture.client.run(`CREATE TABLE half_native (id INT)`);
    await eventually(() => assert.deepEqual([stored(), intents()], [expected, []]));
    assert.deepEqual(watched(), [['half_native', true]]);
    for (const table of Object.keys(written)) assert.deepEqual(await ids(table), [1], table);
  });

  it('keeps the files of a commit that may yet land, and of one that it cannot ask about', async () => {
    const session = register('private', { type: 'hadoop', warehouse: 's3://lake/w/private' });
    await fixture.client.run(...session);
    await create('unknown', storedIn('private'));
    await create('late_iceberg', storedIn('other'));
    await create('late_hudi', STORED.hudi);
    await create('timed_out', STORED.hudi);
    const late = [];
    s3.intercept = ({ method, key }, serve) =>
      method === 'PUT' && /timed_out.*\d\.commit$/.test(key) ? late.push(serve) && failure(504, 'Timeout') : serve();
    await assert.rejects(fixture.client.run('INSERT INTO timed_out VALUES (2)'), /did not say whether/);
    late.push(
      await stall(['INSERT INTO late_iceberg VALUES (2)'], /PUT .*\/v\d+\.metadata\.json/),
      await stall(['INSERT INTO late_hudi VALUES (2)'], /PUT .*\/\d+\.commit$/),
    );
    await stall([...session, 'INSERT INTO unknown VALUES (2)'], /PUT .*\/unknown\/metadata\/snap-/);
    const before = [...s3.objects.keys()];
    await crash();
    const looksAtHudi = () => s3.requests.filter(({ key }) => /late_hudi.*heartbeat\/\d/.test(key)).length;
    const earlier = looksAtHudi();
    await eventually(() =>
      assert.ok(looksAtHudi() > earlier + 1 && !intents().some((intent) => intent.includes('writeId'))),
    );
    assert.deepEqual([...s3.objects.keys()], before);

    for (const land of late) land();
    await eventually(() => assert.deepEqual(intents(), []));
    for (const table of ['late_iceberg', 'late_hudi', 'timed_out']) assert.deepEqual(await ids(table), [1, 2], table);
  });
});
