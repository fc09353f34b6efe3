import assert from 'node:assert/strict';
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { failure, useMockS3 } from '../s3/mock-s3.js';
import { temporaryDirectory, useServer } from '../support/server.js';
import { behavesLikeACatalog, REST_MARKS, survivesLostAnswers } from './any-catalog.js';
import { httpReply, startProxy } from './proxy.js';
import { catalogUrl, directoryOf, filesIn, idsIn, propertyOf, register, restCall, storedIn } from './support.js';

const BY_LOCATION = "TBLPROPERTIES ('iceberg.catalog'='location_based_table')";

describe('Tables of other catalogs', () => {
  const [s3, hiveconf] = [useMockS3(), { 'fs.s3a.attempts.maximum': '1' }];
  before(() => Object.assign(hiveconf, s3.hiveconf));
  const [fixture, second] = [useServer({ hiveconf, allowPaths: ['s3://lake/tables'] }), useServer()];
  const run = (...statements) => fixture.client.run(...statements);
  const refused = (statement, text) => assert.rejects(run(statement), text);
  const warehouse = temporaryDirectory();
  let proxy;

  before(async () => {
    proxy = await startProxy(second.server.webPort);
    const registered = async (client, port) => {
      await client.run(
        ...register('disk', { type: 'hadoop', warehouse }),
        ...register('far', { type: 'rest', uri: catalogUrl(port) }),
      );
      return client;
    };
    await registered(fixture.client, proxy.port);
    await second.client.run('CREATE DATABASE lake', ...register('disk', { type: 'hadoop', warehouse }));
    fixture.proxies = { far: proxy };
    fixture.rival = async () => registered(await fixture.connect(), second.server.webPort);
  });
  after(() => proxy.close());

  describe('in a Hadoop catalog', () => {
    behavesLikeACatalog(fixture, 'disk');

    it('loses nothing when two servers race', async () => {
      const create = `CREATE EXTERNAL TABLE raced (id INT) ${storedIn('disk', { 'commit.retry.min-wait-ms': 5, 'commit.retry.num-retries': 50 })}`;
      const write = async (client, ids) => client.run(create, ...ids.map((id) => `INSERT INTO raced VALUES (${id})`));
      await Promise.all([write(fixture.client, [1, 2, 3, 4, 5]), write(second.client, [6, 7, 8, 9, 10])]);
      assert.deepEqual(await idsIn(fixture.client, 'raced'), [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
    });

    it('keeps a table only at its own place', () =>
      refused(
        `CREATE TABLE astray (id INT) STORED BY ICEBERG LOCATION '${warehouse}/x' TBLPROPERTIES ('iceberg.catalog'='disk')`,
        /can have no other LOCATION/,
      ));
  });

  describe('by location', () => {
    const directory = path.join(temporaryDirectory(), 'table');
    const at = (name, place, columns = '') =>
      `CREATE EXTERNAL TABLE ${name} ${columns} STORED BY ICEBERG LOCATION '${place}' ${BY_LOCATION}`;
    const hint = path.join(directory, 'metadata/version-hint.text');

    it('numbers its versions, and reads past a hint that lags, lies or is missing', async () => {
      await run(at('placed', directory, '(id INT)'), 'INSERT INTO placed VALUES (1)', 'INSERT INTO placed VALUES (2)');
      assert.equal(readFileSync(hint, 'utf8'), '3');
      for (const spoil of [() => writeFileSync(hint, '1'), () => writeFileSync(hint, '99'), () => rmSync(hint)]) {
        spoil();
        assert.deepEqual(await idsIn(fixture.client, 'placed'), [1, 2]);
      }
      await run(
        "ALTER TABLE placed SET TBLPROPERTIES ('write.metadata.compression-codec'='gzip')",
        'INSERT INTO placed VALUES (3)',
      );
      assert.match(await propertyOf(fixture.client, 'placed', 'metadata_location'), /v5.gz.metadata.json$/);
    });

    it('commits once in S3, whether the reply or the request is lost', async () => {
      await run(at('remote', 's3a://lake/tables/t', '(id INT)'));
      for (const [id, isStored] of [
        [1, true],
        [2, false],
      ]) {
        s3.intercept = ({ method, key }, serve) => {
          if (method !== 'PUT' || !key.endsWith('.metadata.json')) return serve();
          s3.intercept = undefined;
          if (isStored) serve();
          return failure(500, 'InternalError');
        };
        await run(`INSERT INTO remote VALUES (${id})`);
        assert.equal(s3.intercept, undefined);
      }
      assert.deepEqual(await idsIn(fixture.client, 'remote'), [1, 2]);
      assert.equal(String(s3.objects.get('tables/t/metadata/version-hint.text').body), '3');
    });

    it('keeps the files of a commit in S3 until it knows that the commit did not land', async () => {
      const version = (number) => `tables/t/metadata/v${number}.metadata.json`;
      const dataFiles = () => [...s3.objects.keys()].filter((key) => /^tables\/t\/data\/.*parquet$/.test(key)).length;
      /** `instead` answers the request that creates the version. */
      const commitWith = (number, instead) => {
        s3.intercept = ({ method, key }, serve) => {
          if (method !== 'PUT' || key !== version(number)) return serve();
          s3.intercept = undefined;
          return instead(serve);
        };
        return run(`INSERT INTO remote VALUES (${number})`);
      };
      const [taken, unknown] = [failure(412, 'PreconditionFailed'), /did not say whether the commit landed/];

      await commitWith(4, (serve) => (serve(), taken));
      const unreadable = commitWith(5, (serve) => {
        serve();
        s3.intercept = ({ key }, next) => (key === version(5) ? failure(503, 'SlowDown') : next());
        return taken;
      });
      await assert.rejects(unreadable, unknown);
      const overtaken = commitWith(6, (serve) => {
        serve();
        s3.objects.set(version(7), s3.objects.get(version(6)));
        for (const number of [1, 2, 3, 4, 5, 6]) s3.objects.delete(version(number));
        return taken;
      });
      await assert.rejects(overtaken, /did not say whether the commit landed \(Cannot write s3a:/);
      await commitWith(8, () => taken);
      assert.deepEqual(await idsIn(fixture.client, 'remote'), [1, 2, 4, 5, 6, 8]);
      assert.equal(dataFiles(), 6);
    });

    it('refuses a copy, whose metadata names the files of the original', async () => {
      cpSync(directory, `${directory}-copy`, { recursive: true });
      await refused(at('copied', `${directory}-copy`), /is a copy/);
    });

    it("removes orphans only where they cannot be another writer's or another table's", async () => {
      const orphan = path.join(directory, 'data/orphan.parquet');
      writeFileSync(orphan, '');
      utimesSync(orphan, 0, 0);
      const remove = 'ALTER TABLE placed EXECUTE DELETE ORPHAN-FILES';
      await refused(`${remove} OLDER THAN ('2999-01-01 00:00:00')`, /may belong to another engine's write/);
      await second.client.run(at('nested', `${directory}/nested`, '(id INT)'));
      await refused(remove, /also holds another table/);
      rmSync(`${directory}/nested`, { recursive: true });
      await run(remove);
      assert.equal(existsSync(orphan), false);
      assert.deepEqual(await idsIn(fixture.client, 'placed'), [1, 2, 3]);
    });
  });

  describe('in a REST catalog', () => {
    behavesLikeACatalog(fixture, 'far');
    survivesLostAnswers(fixture, 'far', { ...REST_MARKS, load: 'GET /iceberg' });

    it("finds a change without a snapshot after its reply is lost, under another's commit", async () => {
      await run(`CREATE TABLE altered (id INT) ${storedIn('far', { name: 'lake.altered' })}`);
      proxy.on('add-schema', {
        lose: 'reply',
        after: () => second.client.run('INSERT INTO lake.altered VALUES (1, 2)'),
      });
      await run('ALTER TABLE altered ADD COLUMNS (n INT)');
      assert.deepEqual(await fixture.client.rows('SELECT * FROM altered'), [[1, 2]]);
    });

    it('commits once when a gateway repeats the request and passes on the refusal', async () => {
      await run(`CREATE TABLE repeated (id INT) ${storedIn('far')}`);
      proxy.on('add-snapshot', { after: () => httpReply(409, {}) });
      await run('INSERT INTO repeated VALUES (1)');
      assert.deepEqual(await idsIn(second.client, 'repeated'), [1]);
    });

    it('does not commit again when expiry has hidden whether the first request landed', async () => {
      const expiry = "ALTER TABLE repeated EXECUTE EXPIRE_SNAPSHOTS('2999-01-01 00:00:00')";
      const buriedUnder = (...ids) => ({
        lose: 'reply',
        after: () => second.client.run(...ids.map((id) => `INSERT INTO repeated VALUES (${id})`), expiry),
      });
      proxy.on('add-snapshot', buriedUnder(3));
      await run('INSERT INTO repeated VALUES (2)');
      proxy.on('add-snapshot', buriedUnder(5, 6));
      await refused('INSERT INTO repeated VALUES (4)', /did not say whether the commit landed/);
      assert.deepEqual(await idsIn(second.client, 'repeated'), [1, 2, 3, 4, 5, 6]);
    });

    it('deletes the files of a commit that is refused, and repeats one that meets a failing server', async () => {
      const files = async () => filesIn(await directoryOf(fixture.client, 'altered'));
      const before = await files();
      proxy.on('add-snapshot', { before: () => httpReply(403, { error: { message: 'Not you' } }) });
      await refused('INSERT INTO altered VALUES (3, 4)', /'far' refused the call with status 403: Not you/);
      assert.deepEqual(await files(), before);
      proxy.on('add-snapshot', { before: () => httpReply(503, {}) });
      await run('INSERT INTO altered VALUES (5, 6)');
      assert.deepEqual(await idsIn(second.client, 'lake.altered'), [1, 5]);
    });

    it('gives up on a silent catalog after its time-out and retries', async () => {
      await run('SET skep.catalog.timeout.ms=250', 'SET skep.catalog.retries=1');
      proxy.on('GET /iceberg', { before: () => new Promise(() => {}) }, 5);
      await refused('SELECT * FROM altered', /'far' does not answer: .*timeout/);
      assert.ok(proxy.clear() >= 3);
      await run('RESET skep.catalog.timeout.ms', 'RESET skep.catalog.retries');
    });

    it('reads every page to say which tables there are', async () => {
      await run('SET iceberg.catalog.far.rest-page-size=1');
      await refused(
        `CREATE EXTERNAL TABLE typo ${storedIn('far', { name: 'lake.typo' })}`,
        /Beside it are altered, changes\./,
      );
      assert.match(proxy.sent, /pageToken=\w+&pageSize=1/);
    });

    it('finds a name that differs in case, under the prefix that the catalog gives', async () => {
      const { status, ...table } = await restCall(second.server, 'GET namespaces/lake/tables/altered');
      proxy.on('/v1/config?warehouse=w', { before: () => httpReply(status, { overrides: { prefix: 'p' } }) });
      proxy.on('/p/namespaces/lake/tables?', { before: () => httpReply(status, { identifiers: [{ name: 'Cased' }] }) });
      proxy.on('/p/namespaces/lake/tables/Cased', { before: () => httpReply(status, table) }, 2);
      await run(...register('cased', { type: 'rest', uri: catalogUrl(proxy.port), warehouse: 'w' }));
      await run(`CREATE EXTERNAL TABLE cased ${storedIn('cased', { name: 'lake.cased' })}`);
      assert.deepEqual(await idsIn(fixture.client, 'cased'), [1, 5]);
    });
  });

  describe('together', () => {
    it('joins the tables of several catalogs, and fills one from a query', async () => {
      await run(
        'CREATE TABLE own STORED BY ICEBERG AS SELECT 1 AS id',
        `CREATE TABLE joined ${storedIn('far', { name: 'lake.joined' })} AS
       SELECT id FROM own JOIN raced USING (id) JOIN placed USING (id) JOIN altered USING (id)`,
      );
      assert.deepEqual(await idsIn(second.client, 'lake.joined'), [1]);
    });

    it('neither fills nor misdescribes a table that is there, and leaves nothing of a failed query', async () => {
      const joined = storedIn('far', { name: 'lake.joined' });
      await refused(`CREATE TABLE twice ${joined} AS SELECT 2 AS id`, /already an Iceberg table lake.joined/);
      await refused(`CREATE TABLE twice (id STRING) ${joined}`, /has the columns \(id int\)/);
      await refused(
        `CREATE TABLE failed ${storedIn('disk')} AS SELECT assert_true(id < 0) IS NULL AS b FROM own`,
        /ASSERT_TRUE/,
      );
      assert.deepEqual(readdirSync(`${warehouse}/default`), ['raced']);
    });

    it('deletes nothing that it did not make, whatever the statement or the metadata say', async () => {
      const theirs = 'CREATE TABLE lake.theirs STORED BY ICEBERG AS SELECT 1 AS id';
      await second.client.run(theirs);
      const updates = [{ action: 'set-properties', updates: { 'external.table.purge': 'TRUE' } }];
      await restCall(second.server, 'POST namespaces/lake/tables/theirs', { requirements: [], updates });
      const create = `CREATE TABLE mine (id INT) ${storedIn('far', { name: 'lake.theirs' })}`;
      await run(create, 'DROP TABLE mine PURGE');
      await second.client.run('DROP TABLE lake.theirs');
      await run(create);
      await second.client.run('DROP TABLE lake.theirs');
      await refused('SELECT * FROM mine', /no longer in its catalog/);
      await second.client.run(theirs);
      await run('DROP TABLE mine');
      assert.deepEqual(await idsIn(second.client, 'lake.theirs'), [1]);
    });

    it('keeps a catalog that SET registers to its session, where another can still drop an overlay', async () => {
      const stranger = await fixture.connect();
      await assert.rejects(
        stranger.run('SELECT * FROM joined'),
        /'far' is not registered. Set iceberg.catalog.far.type/,
      );
      await assert.rejects(stranger.run('DROP TABLE joined'), /not registered/);
      await stranger.run("ALTER TABLE joined UNSET TBLPROPERTIES ('external.table.purge')", 'DROP TABLE joined');
      assert.deepEqual(await idsIn(second.client, 'lake.joined'), [1]);
    });

    it('takes a hive catalog with no uri for its own, and refuses what it cannot honour', async () => {
      await run(
        'SET iceberg.catalog.here.type=hive',
        `CREATE TABLE here (id INT) ${storedIn('here')}`,
        'CREATE TABLE native (id INT) STORED AS ORC',
      );
      assert.equal((await restCall(fixture.server, 'HEAD namespaces/default/tables/here')).status, 204);
      assert.equal((await restCall(fixture.server, 'HEAD namespaces/default/tables/altered')).status, 404);
      await run('SET iceberg.catalog.odd.catalog-impl=com.example.Catalog');
      await refused(`CREATE TABLE odd (id INT) ${storedIn('odd')}`, /type 'com.example.Catalog' is not supported/);
      await refused(
        `CREATE TABLE odd (id INT) ${storedIn('disk', { name: '../up' })}`,
        /must be a namespace and a table/,
      );
      await refused(
        `CREATE TABLE odd (id INT) ${storedIn('far', { 'iceberg.catalog.far.token': 't' })}`,
        /no table property/,
      );
      await refused("ALTER TABLE here SET TBLPROPERTIES ('iceberg.catalog'='disk')", /only to CREATE TABLE/);
      await refused("ALTER TABLE altered SET TBLPROPERTIES ('name'='lake.joined')", /only to CREATE TABLE/);
      await refused(
        "ALTER TABLE native CONVERT TO ICEBERG TBLPROPERTIES ('iceberg.catalog'='disk')",
        /into another catalog/,
      );
    });

    it('starts after a crash in CREATE TABLE AS without the overlay, and leaves the other catalog alone', async () => {
      proxy.on('add-snapshot', { lose: 'reply', after: () => fixture.stop('SIGKILL') });
      await refused(`CREATE TABLE crashed ${storedIn('far')} AS SELECT 1 AS id`, /disconnected/);
      await fixture.stop();
      Object.assign(hiveconf, {
        'iceberg.catalog.far.type': 'rest',
        'iceberg.catalog.far.uri': catalogUrl(proxy.port),
      });
      await fixture.start();
      await run('CREATE TABLE crashed (id INT)');
      assert.deepEqual(await idsIn(second.client, 'crashed'), [1]);
    });
  });
});
