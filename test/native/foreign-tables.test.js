import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { failure, useMockS3 } from '../s3/mock-s3.js';
import { temporaryDirectory, useServer } from '../support/server.js';
import { directoryWith } from './directories.js';

const DELTA_LOG = { '_delta_log/00000000000000000000.json': '{}\n' };

/** The files that show each format, in a table with the partition `p=1`. */
const FORMATS = {
  'Hive ACID': { 'p=1/delta_0000001_0000001_0000/000000_0': '2\n' },
  'Delta Lake': DELTA_LOG,
  Hudi: { '.hoodie/hoodie.properties': '#\n', 'p=1/.hoodie_partition_metadata': '#\n' },
};

for (const where of ['on disk', 'in S3']) {
  describe(`the directories of other table formats ${where}`, () => {
    const s3 = useMockS3();
    const hiveconf = {
      'hive.metastore.warehouse.dir': where === 'in S3' ? 's3://lake/w' : temporaryDirectory(),
      'fs.s3a.attempts.maximum': '1',
    };
    before(() => Object.assign(hiveconf, s3.hiveconf));
    const fixture = useServer({ hiveconf });
    const run = (...statements) => fixture.client.run(...statements);
    const column = async (query) => (await fixture.client.rows(query)).flat();

    let count = 0;
    const keyOf = (location) => `${location.slice('s3://lake/'.length)}/`;
    function put(files, location = where === 'in S3' ? `s3://lake/w/tables/t${count++}` : temporaryDirectory()) {
      if (where === 'on disk') return directoryWith(files, location);
      for (const [name, text] of Object.entries(files))
        s3.objects.set(keyOf(location) + name, { body: Buffer.from(text), headers: { etag: '"1"' } });
      return location;
    }
    const contents = (location) =>
      where === 'on disk'
        ? readdirSync(location, { recursive: true }).sort()
        : [...s3.objects.keys()].filter((key) => key.startsWith(keyOf(location))).sort();

    async function refused(title, location, statements) {
      const before = contents(location);
      for (const statement of statements) {
        await assert.rejects(run(statement), new RegExp(`the ${title} files in `), statement);
        assert.deepEqual(contents(location), before, statement);
      }
    }

    beforeEach(() => run(`CREATE DATABASE d${count}`, `USE d${count++}`));

    for (const [title, signs] of Object.entries(FORMATS)) {
      it(`lets no statement name one of ${title}`, async () => {
        const root = put({ 'p=1/a': '1\n', ...signs });
        await run(
          'CREATE EXTERNAL TABLE flat (n INT)',
          'CREATE EXTERNAL TABLE parted (n INT) PARTITIONED BY (p INT)',
          'ALTER TABLE parted ADD PARTITION (p = 0)',
          'CREATE TABLE ice (n INT) STORED BY ICEBERG',
        );
        await refused(title, root, [
          `CREATE EXTERNAL TABLE t (n INT) PARTITIONED BY (p INT) LOCATION '${root}'`,
          `CREATE TABLE t (n INT) LOCATION '${root}/p=1'`,
          `CREATE TABLE t (n INT) STORED BY ICEBERG LOCATION '${root}'`,
          ...(title === 'Hudi' ? [] : [`CREATE TABLE t (n INT) STORED BY HUDI LOCATION '${root}'`]),
          `ALTER TABLE flat SET LOCATION '${root}'`,
          `ALTER TABLE parted ADD PARTITION (p = 1) LOCATION '${root}/p=1'`,
          `ALTER TABLE parted PARTITION (p = 0) SET LOCATION '${root}/p=1'`,
          `INSERT OVERWRITE DIRECTORY '${root}' SELECT 1`,
          `LOAD DATA INPATH '${root}' INTO TABLE flat`,
          `LOAD DATA INPATH '${root}/p=1/*' INTO TABLE ice`,
          `LOAD DATA INPATH '${root}/p=1/a' INTO TABLE flat`,
        ]);
        assert.deepEqual(await column('SHOW TABLES'), ['flat', 'ice', 'parted']);
      });

      it(`stops reading and writing one that has become ${title}'s`, async () => {
        const root = put({ 'p=1/a': '1\n' });
        await run(
          `CREATE EXTERNAL TABLE parted (n INT) PARTITIONED BY (p INT) LOCATION '${root}'`,
          'MSCK REPAIR TABLE parted',
          `CREATE EXTERNAL TABLE whole (n INT) LOCATION '${root}'`,
          `CREATE EXTERNAL TABLE part (n INT) LOCATION '${root}/p=1'`,
        );
        const source = put({ b: '3\n' });
        put(signs, root);
        await refused(title, root, [
          ...['parted', 'whole', 'part'].flatMap((table) => [
            `SELECT * FROM ${table}`,
            `SELECT count(*) FROM ${table}`,
          ]),
          'INSERT INTO parted VALUES (3, 1)',
          'INSERT OVERWRITE TABLE part VALUES (3)',
          `LOAD DATA INPATH '${source}' INTO TABLE part`,
          'TRUNCATE TABLE part FORCE',
          'MSCK REPAIR TABLE parted',
        ]);
        await run('DROP TABLE parted', 'DROP TABLE part');
        await refused(title, root, ['INSERT OVERWRITE TABLE whole VALUES (3)']);
      });
    }

    it('keeps out of any visible directory of a Delta table, and reads its log', async () => {
      const root = put({ 'Xy/z/a': '1\n', ...DELTA_LOG });
      await run('CREATE EXTERNAL TABLE parted (n INT) PARTITIONED BY (p INT)');
      await refused('Delta Lake', root, [
        `CREATE EXTERNAL TABLE t (n INT) LOCATION '${root}/Xy/z'`,
        `CREATE TABLE t LOCATION '${root}/new' AS SELECT 1`,
        `ALTER TABLE parted ADD PARTITION (p = 1) LOCATION '${root}/Xy'`,
      ]);
      await run(`CREATE EXTERNAL TABLE log (line STRING) LOCATION '${root}/_delta_log'`);
      assert.deepEqual(await column('SELECT * FROM log'), ['{}']);
    });

    it('neither adds, drops nor moves the partitions of a table that has become a Delta table', async () => {
      const root = put({ 'p=1/a': '1\n' });
      await run(`CREATE TABLE t (n INT) PARTITIONED BY (p INT) LOCATION '${root}'`, 'MSCK REPAIR TABLE t');
      put(DELTA_LOG, root);
      await refused('Delta Lake', root, [
        'INSERT INTO t VALUES (1, 2)',
        'ALTER TABLE t ADD PARTITION (p = 2)',
        'ALTER TABLE t DROP PARTITION (p = 1)',
        'ALTER TABLE t PARTITION (p = 1) RENAME TO PARTITION (p = 2)',
      ]);
    });

    it("names the handler for an Iceberg table's directory", async () => {
      const root = put({ 'data/a': '1\n', 'metadata/v1.metadata.json': '{}\n' });
      await refused('Iceberg', root, [`CREATE EXTERNAL TABLE t (n INT) LOCATION '${root}'`]);
    });

    const transactional = (root) => `CREATE TABLE t (n INT) LOCATION '${root}'
      TBLPROPERTIES ('transactional' = 'true', 'transactional_properties' = 'insert_only')`;

    it("shows no transactional table empty over Hive's files, whichever came first", async () => {
      const names = ['000000_0', 'p=1/000000_0', 'base_0000002/000000_0', 'delta_0000001_0000001_0000/bucket_00000'];
      for (const name of names) {
        const [full, empty] = [put({ [name]: '1\n' }), put({})];
        await refused('Hive ACID', full, [transactional(full)]);
        await run(transactional(empty));
        put({ [name]: '1\n' }, empty);
        await refused('Hive ACID', empty, ['SELECT * FROM t', 'INSERT INTO t VALUES (2)']);
        await run('DROP TABLE t');
        assert.ok(contents(empty).some((each) => each.endsWith(name)));
      }
    });

    it("makes no empty transactional table beside Hive's files in its usual directory", async () => {
      const root = put({ 't/p=1/base_0000002/000000_0': '1\n', 'u/000000_0': '1\n' });
      await run(`CREATE DATABASE over${count} LOCATION '${root}'`, `USE over${count}`);
      await refused('Hive ACID', root, [
        `CREATE TABLE t (n INT) PARTITIONED BY (p INT) STORED AS ORC TBLPROPERTIES ('transactional' = 'true')`,
        'CREATE TRANSACTIONAL TABLE t (n INT)',
      ]);
      await run('CREATE TRANSACTIONAL TABLE u (n INT)');
      assert.deepEqual(await column('SELECT * FROM u'), []);
    });

    it('takes no ACID files for orphans', async () => {
      const root = put({});
      await run(transactional(root), 'INSERT INTO t VALUES (1)');
      put({ 'delta_0000001_0000001_0000/000000_0': '1\n' }, root);
      await refused('Hive ACID', root, ['ALTER TABLE t EXECUTE DELETE ORPHAN-FILES']);
    });

    if (where === 'on disk') {
      it('copies one file that is named', async () => {
        const root = put({ a: '1\n', ...DELTA_LOG });
        await run('CREATE TABLE t (n INT)', `LOAD DATA LOCAL INPATH '${root}/a' INTO TABLE t`);
        await refused('Delta Lake', root, [`LOAD DATA LOCAL INPATH '${root}' INTO TABLE t`]);
        assert.deepEqual(await column('SELECT * FROM t'), [1]);
      });
      return;
    }

    const isProbe = ({ query }) => query.get('prefix')?.includes('_delta_log');

    it('costs a scan one request for all partitions, and none without them', async () => {
      const root = put({ 'p=1/q=1/a': '1\n', 'p=1/q=2/a': '2\n', 'p=2/q=1/a': '3\n' });
      await run(
        `CREATE EXTERNAL TABLE parted (n INT) PARTITIONED BY (p INT, q INT) LOCATION '${root}'`,
        'MSCK REPAIR TABLE parted',
        `CREATE EXTERNAL TABLE whole (n INT) LOCATION '${root}'`,
      );
      for (const [table, probes] of Object.entries({ parted: 1, whole: 0 })) {
        s3.requests = [];
        assert.deepEqual(await column(`SELECT sum(n) FROM ${table}`), [6n]);
        assert.equal(s3.requests.filter(isProbe).length, probes);
      }
    });

    it('needs no right to look above a directory, but takes no failure for an answer', async () => {
      const root = put({ 'p=1/a': '1\n' });
      s3.intercept = (request, serve) => (isProbe(request) ? failure(403, 'AccessDenied') : serve());
      await run(`CREATE EXTERNAL TABLE t (n INT) LOCATION '${root}/p=1'`);
      assert.deepEqual(await column('SELECT * FROM t'), [1]);
      s3.intercept = (request, serve) => (isProbe(request) ? failure(503, 'SlowDown') : serve());
      await assert.rejects(run('SELECT * FROM t'), /S3 answered 503/);
    });
  });
}
