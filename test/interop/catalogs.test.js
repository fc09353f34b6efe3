import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { behavesLikeACatalog, REST_MARKS, survivesLostAnswers, tablesOf } from '../catalogs/any-catalog.js';
import { httpReply, startProxy } from '../catalogs/proxy.js';
import { catalogUrl, filesIn, idsIn, propertyOf, register, storedIn } from '../catalogs/support.js';
import { temporaryDirectory, useServer } from '../support/server.js';
import { startCatalogServers, startPyIceberg } from './catalog-peers.js';
import { startSpark } from './spark-iceberg.js';

const AWS = { region: 'us-east-1', 'access-key-id': 'test-key', 'secret-access-key': 'test-secret' };
const prefixed = (prefix, keys) =>
  Object.fromEntries(Object.entries(keys).map(([key, value]) => [prefix + key, value]));
const loopback = (port) => `http://127.0.0.1:${port}`;
const range = (from, count) => Array.from({ length: count }, (_, i) => from + i);

describe('Catalogs, with other implementations', () => {
  const fixture = useServer();
  const [warehouse, elsewhere] = [temporaryDirectory(), temporaryDirectory()];
  const run = (...statements) => fixture.client.run(...statements);
  const ids = (table) => idsIn(fixture.client, table);
  let spark, servers, py, ports;

  async function inSpark(...statements) {
    let rows;
    for (const statement of statements) rows = await spark.ask('sql', statement);
    return rows;
  }
  const idsInSpark = async (table) => (await inSpark(`SELECT id FROM ${table} ORDER BY id`)).flat();

  function addToSpark(name, keys) {
    const settings = {
      '': 'org.apache.iceberg.spark.SparkCatalog',
      ...prefixed('.', { ...keys, 'cache-enabled': false }),
    };
    return inSpark(
      ...Object.entries(settings).map(([key, value]) => `SET \`spark.sql.catalog.${name}${key}\`=${value}`),
    );
  }

  const catalogsAt = ({ hive, rest, glue }) => [
    ...register('disk', { type: 'hadoop', warehouse }),
    ...register('hms', { type: 'hive', uri: `thrift://127.0.0.1:${hive}` }),
    ...register('ref', { type: 'rest', uri: loopback(rest) }),
    ...register('aws', {
      type: 'glue',
      'glue.endpoint': loopback(glue),
      warehouse: elsewhere,
      ...prefixed('client.', AWS),
    }),
  ];

  before(async () => {
    [spark, servers, py] = [startSpark(warehouse), startCatalogServers(elsewhere), startPyIceberg()];
    ports = { glue: await py.ask('start_glue'), ...(await servers.ask()) };
    const [hms, ref, aws] = await Promise.all([ports.hive, ports.rest, ports.glue].map(startProxy));
    fixture.proxies = { hms, ref, aws };
    fixture.rival = async () => {
      const rival = await fixture.connect();
      await rival.run(...catalogsAt(ports));
      return rival;
    };
    await run(...catalogsAt({ hive: hms.port, rest: ref.port, glue: aws.port }));
    await py.ask('connect', 'skep', { type: 'rest', uri: catalogUrl(fixture.server.webPort) });
    await py.ask('connect', 'ref', { type: 'rest', uri: loopback(ports.rest) });
    await py.ask('connect', 'aws', {
      type: 'glue',
      'glue.endpoint': loopback(ports.glue),
      warehouse: elsewhere,
      ...prefixed('glue.', AWS),
    });
    for (const catalog of ['skep', 'ref', 'aws']) await py.ask('call', catalog, 'create_namespace', 'lake');
    await addToSpark('skep', {
      type: 'rest',
      uri: catalogUrl(fixture.server.webPort),
      credential: 'sparky:any',
      'rest-page-size': 1,
    });
    await addToSpark('hms', { type: 'hive', uri: `thrift://127.0.0.1:${ports.hive}` });
    await inSpark('CREATE NAMESPACE hms.lake');
  });
  after(async () => {
    for (const proxy of Object.values(fixture.proxies ?? {})) proxy.close();
    await Promise.all([spark, servers, py].map((peer) => peer?.stop()));
  });

  describe("Skep's REST catalog", () => {
    it('lets Spark create, change, rename and drop tables, and shows each change at once', async () => {
      await inSpark(
        "CREATE NAMESPACE skep.sp COMMENT 'from Spark'",
        'CREATE TABLE skep.sp.t (id INT, s STRUCT<a: INT>) USING iceberg PARTITIONED BY (bucket(2, id))',
        'INSERT INTO skep.sp.t VALUES (1, struct(1)), (2, struct(2))',
      );
      await run("INSERT INTO sp.t VALUES (3, named_struct('a', 3))");
      await inSpark(
        'ALTER TABLE skep.sp.t ADD COLUMN n BIGINT',
        'ALTER TABLE skep.sp.t RENAME COLUMN s.a TO b',
        'ALTER TABLE skep.sp.t ADD PARTITION FIELD n',
        'ALTER TABLE skep.sp.t WRITE ORDERED BY id',
        'ALTER TABLE skep.sp.t CREATE TAG early RETAIN 3 DAYS',
        "ALTER TABLE skep.sp.t SET TBLPROPERTIES ('format-version'='3', 'write.update.mode'='merge-on-read')",
        'UPDATE skep.sp.t SET n = 7 WHERE id = 3',
        'ALTER TABLE skep.sp.t RENAME TO sp.u',
      );
      await run('DELETE FROM sp.u WHERE id = 1');
      const rows = [
        [2, 2, null],
        [3, 3, 7],
      ];
      assert.deepEqual(await fixture.client.rows('SELECT id, s.b, CAST(n AS INT) FROM sp.u ORDER BY id'), rows);
      assert.deepEqual(await inSpark('SELECT id, s.b, n FROM skep.sp.u ORDER BY id'), rows);
      assert.deepEqual(await ids('sp.u.tag_early'), [1, 2, 3]);
      assert.deepEqual(await inSpark('SELECT count(*) FROM skep.sp.u.snapshots'), [[4]]);
      assert.match((await fixture.client.rows('DESCRIBE FORMATTED sp.u')).join(), /Owner:\s*,sparky/);
      await inSpark('DROP TABLE skep.sp.u');
      await assert.rejects(ids('sp.u'), /Table not found/);
    });

    it('takes the staged tables of CREATE and REPLACE TABLE AS, and the expiry of snapshots', async () => {
      await inSpark(
        'CREATE TABLE skep.sp.a USING iceberg AS SELECT 1 AS id',
        "CREATE TABLE skep.sp.b USING iceberg TBLPROPERTIES ('format-version'='1') AS SELECT 5 AS id",
      );
      assert.deepEqual(
        [await ids('sp.a'), await ids('sp.b'), await propertyOf(fixture.client, 'sp.b', 'format-version')],
        [[1], [5], '1'],
      );
      await inSpark("REPLACE TABLE skep.sp.a USING iceberg PARTITIONED BY (s) AS SELECT 'x' AS s, 2 AS id");
      assert.deepEqual(await fixture.client.rows('SELECT * FROM sp.a'), [['x', 2]]);
      await inSpark(
        "CALL skep.system.expire_snapshots(table => 'sp.a', older_than => TIMESTAMP '2999-01-01', clean_expired_metadata => true)",
      );
      assert.equal(await propertyOf(fixture.client, 'sp.a', 'snapshot-count'), '1');
      assert.deepEqual(
        (await inSpark('SHOW TABLES IN skep.sp')).map(([, name]) => name),
        ['a', 'b'],
      );
    });

    it('lets PyIceberg create, change, rename, register and purge tables', async () => {
      const call = (...request) => py.ask('call', 'skep', ...request);
      await py.ask('create', 'skep', 'lake.py', [1, 2]);
      await run('INSERT INTO lake.py VALUES (3)');
      await py.ask('evolve', 'skep', 'lake.py');
      await call('rename_table', 'lake.py', 'lake.renamed');
      await run("INSERT INTO lake.renamed VALUES (4, 'x')");
      assert.deepEqual(await ids('lake.renamed.tag_evolved'), [2, 3]);
      const pointer = await propertyOf(fixture.client, 'lake.renamed', 'metadata_location');
      await call('drop_table', 'lake.renamed');
      await call('register_table', 'lake.back', pointer);
      assert.deepEqual(await call('list_tables', 'lake'), [['lake', 'back']]);
      assert.deepEqual(await py.ask('scan', 'skep', 'lake.back'), [
        [2, null],
        [3, null],
        [4, 'x'],
      ]);
      await call('purge_table', 'lake.back');
      assert.equal(await call('table_exists', 'lake.back'), false);
      assert.equal(existsSync(path.join(fixture.warehouse, 'lake.db/py')), false);
    });

    it("shows Spark no secret, loses none to its REPLACE TABLE, and keeps a column's values out of its manifests", async () => {
      await run(
        `CREATE TABLE lake.guarded (id INT, ssn STRING, password STRING) STORED BY ICEBERG TBLPROPERTIES ('api.token'='hunter2',
           'write.metadata.metrics.column.SSN'='none', 'write.metadata.metrics.column.password'='none')`,
        'ALTER TABLE lake.guarded CHANGE ssn tax STRING',
      );
      await inSpark(
        'ALTER TABLE skep.lake.guarded RENAME COLUMN tax TO code',
        "INSERT INTO skep.lake.guarded VALUES (1, 'a', 'b')",
      );
      await run("INSERT INTO lake.guarded VALUES (2, 'c', 'd')");
      assert.deepEqual(await inSpark('SELECT map_keys(lower_bounds) FROM skep.lake.guarded.files'), [[[1]], [[1]]]);
      assert.equal((await py.ask('properties', 'skep', 'lake.guarded'))['api.token'], '***');
      await inSpark('REPLACE TABLE skep.lake.guarded USING iceberg AS SELECT * FROM skep.lake.guarded');
      const pointer = await propertyOf(fixture.client, 'lake.guarded', 'metadata_location');
      assert.equal(JSON.parse(readFileSync(new URL(pointer))).properties['api.token'], 'hunter2');
    });

    it('loses nothing when Spark, PyIceberg and statements race', async () => {
      await run("CREATE TABLE lake.raced (id INT) STORED BY ICEBERG TBLPROPERTIES ('commit.retry.num-retries'='50')");
      let [isRacing, own] = [true, []];
      const others = Promise.all([
        inSpark(...range(1, 6).map((id) => `INSERT INTO skep.lake.raced VALUES (${id})`)),
        py.ask('append', 'skep', 'lake.raced', range(7, 6)),
      ]).finally(() => (isRacing = false));
      for (let id = 13; isRacing && id < 60; id++) {
        await run(`INSERT INTO lake.raced VALUES (${id})`);
        own = [...own, id];
      }
      await others;
      const all = [...range(1, 12), ...own];
      assert.deepEqual([await ids('lake.raced'), await idsInSpark('skep.lake.raced')], [all, all]);
    });
  });

  describe("Spark's Hadoop tables", () => {
    it('are overlaid by name and by location, and Spark reads the commits back', async () => {
      const directory = path.join(warehouse, 'db/t');
      await inSpark('CREATE TABLE lake.db.t USING iceberg AS SELECT 1 AS id');
      await run(
        `CREATE EXTERNAL TABLE by_name ${storedIn('disk', { name: 'db.t' })}`,
        `CREATE EXTERNAL TABLE by_place STORED BY ICEBERG LOCATION '${directory}' TBLPROPERTIES ('iceberg.catalog'='location_based_table')`,
        'INSERT INTO by_name VALUES (2)',
      );
      await inSpark('INSERT INTO lake.db.t VALUES (3)');
      await run('UPDATE by_place SET id = 4 WHERE id = 3', 'DROP TABLE by_name', 'DROP TABLE by_place');
      assert.deepEqual(await idsInSpark('lake.db.t'), [1, 2, 4]);
    });

    it('are made by Skep too, and go whole with the table that made them', async () => {
      await run(`CREATE TABLE made ${storedIn('disk', { name: 'db.made' })} AS SELECT 1 AS id`);
      await inSpark('INSERT INTO lake.db.made VALUES (2)');
      assert.deepEqual(await ids('made'), [1, 2]);
      await run('DROP TABLE made');
      assert.deepEqual(
        filesIn(path.join(warehouse, 'db')).filter((file) => file.includes('/made/')),
        [],
      );
    });
  });

  describe('a Hive Metastore', () => {
    const { create, overlay } = tablesOf(fixture, 'hms');
    behavesLikeACatalog(fixture, 'hms');
    survivesLostAnswers(fixture, 'hms', {
      text: 'alter_table',
      first: '\x04lock',
      load: 'get_table_req',
      create: 'create_table',
      drop: 'drop_table',
    });

    it('shares tables with Spark, and loses nothing in a race under its lock', async () => {
      await inSpark(
        "CREATE TABLE hms.lake.shared (id INT) USING iceberg TBLPROPERTIES ('commit.retry.num-retries'='50')",
      );
      const table = await overlay('shared');
      await Promise.all([
        inSpark(...range(1, 4).map((id) => `INSERT INTO hms.lake.shared VALUES (${id})`)),
        run(...range(5, 8).map((id) => `INSERT INTO ${table} VALUES (${id})`)),
      ]);
      assert.deepEqual([await ids(table), await idsInSpark('hms.lake.shared')], [range(1, 12), range(1, 12)]);
    });

    it('sends back the fields of a table that it does not know', async () => {
      const table = await create('fields');
      let request;
      fixture.proxies.hms.on('alter_table', { before: (sent) => void (request = sent) });
      await run(`INSERT INTO ${table} VALUES (1)`);
      // The metastore adds `skewedInfo` and `rewriteEnabled`, a struct with the id 11 and a boolean with the id 15.
      assert.ok(['\x0c\x00\x0b', '\x02\x00\x0f', 'transient_lastDdlTime'].every((field) => request.includes(field)));
      assert.deepEqual(await idsInSpark('hms.lake.fields'), [1]);
    });

    it('commits by conditional update where locks are turned off', async () => {
      const table = await create('unlocked', '(id INT)', { 'engine.hive.lock-enabled': false });
      fixture.proxies.hms.sent = '';
      fixture.proxies.hms.on('alter_table', {
        before: async () => void (await inSpark('INSERT INTO hms.lake.unlocked VALUES (2)')),
      });
      await run(`INSERT INTO ${table} VALUES (1)`);
      assert.deepEqual(await ids(table), [1, 2]);
      assert.ok(!fixture.proxies.hms.sent.includes('\x04lock'));
    });

    it('waits for a lock only so long, and leaves none behind, even one whose grant was lost', async () => {
      const [table, rival] = [await create('locked'), await fixture.rival()];
      const other = await overlay('locked');
      await rival.run('SET iceberg.hive.lock-timeout-ms=200');
      let refusal;
      const blocked = () => rival.run(`INSERT INTO ${other} VALUES (2)`).catch((error) => void (refusal = error));
      fixture.proxies.hms.on('\x04lock', { lose: 'reply', after: blocked });
      await run(`INSERT INTO ${table} VALUES (1)`);
      assert.match(refusal.message, /did not grant the lock/);
      await rival.run(`INSERT INTO ${other} VALUES (3)`);
      assert.deepEqual(await ids(table), [1, 3]);
    });
  });

  describe("Iceberg's REST test server", () => {
    behavesLikeACatalog(fixture, 'ref');
    survivesLostAnswers(fixture, 'ref', { ...REST_MARKS, load: 'GET /v1' });

    it('is reached at the uri that a configuration gives', async () => {
      const config = { overrides: { uri: loopback(ports.rest) }, defaults: { 'table-default.team': 'data' } };
      fixture.proxies.ref.sent = '';
      fixture.proxies.ref.on('config?warehouse=moved', { before: () => httpReply(200, config) });
      await run(
        ...register('moved', { type: 'rest', uri: loopback(fixture.proxies.ref.port), warehouse: 'moved' }),
        `CREATE TABLE redirected ${storedIn('moved', { name: 'lake.redirected' })} AS SELECT 1 AS id`,
      );
      assert.deepEqual(await py.ask('scan', 'ref', 'lake.redirected'), [[1]]);
      assert.equal(await propertyOf(fixture.client, 'redirected', 'team'), 'data');
      assert.doesNotMatch(fixture.proxies.ref.sent, /namespaces/);
    });

    it("shares PyIceberg's table, whose name has capitals", async () => {
      await py.ask('create', 'ref', 'lake.Orders', [1]);
      await run('SET iceberg.catalog.ref.rest-page-size=1');
      await run(`INSERT INTO ${await tablesOf(fixture, 'ref').overlay('orders')} VALUES (2)`);
      assert.deepEqual(await py.ask('scan', 'ref', 'lake.Orders'), [[1], [2]]);
    });
  });

  describe('Glue, as moto has it', () => {
    behavesLikeACatalog(fixture, 'aws');
    // moto ignores an update's VersionId, so a rival's commit is put before it and its refusal comes from the proxy.
    const refusal = httpReply(400, { __type: 'ConcurrentModificationException', Message: 'Update table failed' });
    survivesLostAnswers(fixture, 'aws', {
      text: 'TableInput',
      load: 'GetTable',
      create: 'TableInput',
      drop: 'DeleteTable',
      refusal,
      conflict: refusal,
    });

    it("shares PyIceberg's table, on the condition of the version that it read", async () => {
      await py.ask('create', 'aws', 'lake.shared', [1]);
      const before = await py.ask('glue_table', 'aws', 'lake', 'shared');
      fixture.proxies.aws.sent = '';
      await run(`INSERT INTO ${await tablesOf(fixture, 'aws').overlay('shared')} VALUES (2)`);
      assert.ok(fixture.proxies.aws.sent.includes(`"VersionId":"${before.VersionId}"`));
      assert.deepEqual(
        (await py.ask('glue_table', 'aws', 'lake', 'shared')).StorageDescriptor,
        before.StorageDescriptor,
      );
      await py.ask('append', 'aws', 'lake.shared', [3]);
      assert.deepEqual(await py.ask('scan', 'aws', 'lake.shared'), [[1], [2], [3]]);
    });
  });
});
