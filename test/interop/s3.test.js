import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { Settings } from '../../dist/core/settings/settings.js';
import { FileStore } from '../../dist/fs/file-store.js';
import { isTaken } from '../../dist/fs/file-system.js';
import { PathGuard } from '../../dist/fs/path-guard.js';
import { startServer } from '../../dist/index.js';
import { Client } from '../support/client.js';
import { fetchedBy } from '../support/s3.js';
import { runScript } from '../support/script.js';
import { projectRoot, temporaryDirectory, useServer } from '../support/server.js';
import { startSeaweed } from './seaweedfs.js';
import { python, run } from './tools.js';

const WAREHOUSE = 's3a://lake/warehouse';
const SCRIPTS = [
  ...['alter', 'create', 'partitions'].map((name) => `tables/${name}`),
  ...['avro', 'json', 'orc', 'parquet'].map((name) => `formats/${name}`),
  ...['history', 'migration', 'row-changes', 'taxis'].map((name) => `iceberg/${name}`),
  ...['writes', 'clustering'].map((name) => `hudi/${name}`),
  'indexes/compact',
  ...['databases', 'inserts', 'inspection'].map((name) => `statements/${name}`),
];

const peer = async (...args) => (await run(python(), [path.join(import.meta.dirname, 's3_peer.py'), ...args])).stdout;

/** Names in S3 have a unique part, and so need no `_copy_N`. */
const withLocalNames = (client) => ({
  async execute(statement) {
    const plain = (text) => (typeof text === 'string' ? text.replace(/\.[\da-z]{18}\d{4}\b/g, '') : text);
    const result = await client.execute(statement).catch((error) => {
      throw Object.assign(error, { message: plain(error.message) });
    });
    return { ...result, rows: result.rows?.map((row) => row.map(plain)) };
  },
});

describe('SeaweedFS', () => {
  let s3;
  const hiveconf = {
    'hive.metastore.warehouse.dir': WAREHOUSE,
    'hive.local.time.zone': 'UTC',
    'fs.s3a.paging.maximum': '7',
    'fs.s3a.multipart.size': '5M',
    'skep.s3.whole.file.size': '0',
    // Each statement fetches for itself.
    'skep.s3.cache.megabytes': '0',
  };
  before(async () => {
    s3 = await startSeaweed(['lake', 'landing']);
    Object.assign(hiveconf, s3.hiveconf);
  });
  const fixture = useServer({ hiveconf, allowPaths: ['s3://landing/in'] });
  after(() => s3.stop());
  const execute = (...statements) => fixture.client.run(...statements);
  const rows = (statement) => fixture.client.rows(statement);

  for (const name of SCRIPTS) {
    it(`holds the warehouse of ${name}.slt`, async () => {
      const database = name.replace(/\W/g, '_');
      const client = await fixture.connect();
      await client.run(`CREATE DATABASE ${database}`, `USE ${database}`);
      const text = readFileSync(path.join(projectRoot, `test/sql/${name}.slt`), 'utf8')
        .replaceAll(/file:\/?…(\/warehouse)?/g, `${WAREHOUSE}…`)
        .replaceAll(/_0_copy_\d+/g, '_0');
      // In S3 an index rules out only whole files.
      const records = text
        .split('\n\n')
        .filter((record) => !name.startsWith('indexes') || !/EXPLAIN ANALYZE|FROM people, other/.test(record));
      await runScript(records.join('\n\n'), withLocalNames(client), { directory: temporaryDirectory(), database });
    });
  }

  it('holds tables that PyIceberg and PyArrow read', async () => {
    const kinds = { iceberg: 'BY ICEBERG', parquet: 'AS PARQUET', orc: 'AS ORC' };
    for (const [kind, storage] of Object.entries(kinds)) {
      await execute(
        `CREATE TABLE t_${kind} (id INT) PARTITIONED BY (p STRING) STORED ${storage}`,
        `INSERT INTO t_${kind} PARTITION (p) VALUES (1, 'a b'), (2, 'c/d+é'), (3, 'e')`,
        `INSERT OVERWRITE TABLE t_${kind} PARTITION (p = 'e') VALUES (4), (5)`,
      );
    }
    await execute('DELETE FROM t_iceberg WHERE id = 5');
    const metadata = (await rows("SHOW TBLPROPERTIES t_iceberg ('metadata_location')"))[0].at(-1);
    const sources = [`iceberg:${metadata}`, ...['parquet', 'orc'].map((kind) => `${kind}:${WAREHOUSE}/t_${kind}`)];
    const expected = [1, 2, 4, 5].map((id, i) => [id, ['a b', 'c/d+é'][i] ?? 'e']);
    assert.deepEqual(JSON.parse(await peer('read', JSON.stringify(s3), ...sources)), [
      expected.slice(0, 3),
      expected,
      expected,
    ]);
    for (const kind of Object.keys(kinds)) {
      await execute(
        `ALTER TABLE t_${kind} SET TBLPROPERTIES ('external.table.purge' = 'true')`,
        `DROP TABLE t_${kind}`,
      );
      assert.deepEqual(await s3.names(`${WAREHOUSE}/t_${kind}`), []);
    }
  });

  it('loads from and exports to another bucket, as far as that is allowed', async () => {
    for (const name of ['a.txt', 'b.txt', 'c.csv', '_SUCCESS'])
      await s3.put(`s3://landing/in/day/${name}`, `${name}\n`);
    await execute(
      'CREATE TABLE loaded (s STRING)',
      `CREATE TABLE on_disk (s STRING) LOCATION '${temporaryDirectory()}/t'`,
      'CREATE TABLE converted (s STRING) STORED BY ICEBERG',
      "LOAD DATA INPATH 's3://landing/in/d*/{a,x}.txt' INTO TABLE loaded",
      "LOAD DATA INPATH 's3://landing/in/day/b.txt' INTO TABLE on_disk",
      "LOAD DATA INPATH 's3://landing/in/day' INTO TABLE converted",
    );
    assert.deepEqual(await s3.names('s3://landing/in/day'), ['_SUCCESS']);
    await s3.put('s3://landing/in/out/stale', 'stale\n');
    const all = ['loaded', 'on_disk', 'converted'].map((table) => `SELECT s FROM ${table}`).join(' UNION ALL ');
    await execute(`INSERT OVERWRITE DIRECTORY 's3://landing/in/out' SELECT * FROM (${all}) u ORDER BY s`);
    const names = await s3.names('s3://landing/in/out');
    assert.deepEqual(
      [names.length, String(await s3.get(`s3://landing/in/out/${names[0]}`))],
      [1, 'a.txt\nb.txt\nc.csv\n'],
    );
    await assert.rejects(execute("INSERT OVERWRITE DIRECTORY 's3://landing/out' SELECT 1"), /--allow-path/);
    await assert.rejects(
      execute("CREATE EXTERNAL TABLE h (s STRING) LOCATION 'hdfs://nn/t'"),
      /file:, s3:\/\/ or s3a:\/\//,
    );
  });

  it("finds another writer's partitions and schema, and sees its changes", async () => {
    const root = 's3://landing/in/theirs';
    for (let day = 0; day < 20; day++) await s3.put(`${root}/day=${day}/data`, '1\n');
    await execute(
      `CREATE EXTERNAL TABLE theirs (n INT) PARTITIONED BY (day INT) LOCATION '${root}'`,
      'MSCK REPAIR TABLE theirs',
    );
    await s3.put(`${root}/day=3/data`, '5\n');
    await execute('ALTER TABLE theirs ADD PARTITION (day = 99)', 'MSCK REPAIR TABLE theirs SYNC PARTITIONS');
    assert.deepEqual(
      [(await rows('SHOW PARTITIONS theirs')).length, String(await rows('SELECT sum(n) FROM theirs'))],
      [21, '24'],
    );
    const limited = await fixture.client.execute('SELECT n FROM theirs LIMIT 3');
    assert.deepEqual([limited.rows.length, fetchedBy(limited).bytes], [3, 6]);

    await s3.put(
      's3://landing/in/a.avsc',
      JSON.stringify({ type: 'record', name: 'r', fields: [{ name: 'x', type: 'int' }] }),
    );
    await execute("CREATE TABLE described STORED AS AVRO TBLPROPERTIES ('avro.schema.url' = 's3://landing/in/a.avsc')");
    assert.equal((await rows('DESCRIBE described'))[0][0].trim(), 'x');
  });

  it('uploads and copies a large file in parts', async () => {
    const [file, contents] = [path.join(temporaryDirectory(), 'large'), randomBytes(5_500_000).toString('hex')];
    writeFileSync(file, contents.replace(/.{1000}/g, '$&\n'));
    await execute('CREATE TABLE large (s STRING)', `LOAD DATA LOCAL INPATH '${file}' INTO TABLE large`);
    const [name] = await s3.names(`${WAREHOUSE}/large`);
    assert.match((await s3.head(`${WAREHOUSE}/large/${name}`)).ETag, /-3"$/);
    await execute('ALTER TABLE large RENAME TO moved');
    assert.ok((await s3.get(`${WAREHOUSE}/moved/${name}`)).equals(readFileSync(file)));
    assert.equal(String(await rows('SELECT sum(length(s)) FROM moved')), String(contents.length));
    assert.deepEqual(await s3.names(`${WAREHOUSE}/large`), []);
  });

  describe('encryption', () => {
    const file = path.join(temporaryDirectory(), 'lines');
    before(() => writeFileSync(file, `${'x'.repeat(999)}\n`.repeat(6000)));
    const key = randomBytes(32).toString('base64');
    const expectations = {
      AES256: async (object) => assert.equal((await s3.head(object)).ServerSideEncryption, 'AES256', object),
      'SSE-C': (object) => assert.rejects(s3.get(object), /encrypt/i, object),
    };

    for (const [algorithm, expectEncrypted] of Object.entries(expectations)) {
      it(`covers small objects, parts and copies with ${algorithm}, by Hadoop's older keys`, async () => {
        const warehouse = `s3a://lake/${algorithm}`;
        const server = await startServer({
          hiveconf: {
            ...hiveconf,
            'hive.metastore.warehouse.dir': warehouse,
            'fs.s3a.server-side-encryption-algorithm': algorithm,
            'fs.s3a.bucket.lake.server-side-encryption.key': algorithm === 'SSE-C' ? key : '',
          },
        });
        try {
          const client = await Client.connect(server.port);
          await client.run(
            'CREATE TABLE loaded (s STRING)',
            `LOAD DATA LOCAL INPATH '${file}' INTO TABLE loaded`,
            "INSERT INTO loaded VALUES ('small')",
            'CREATE TABLE moving (s STRING)',
            `LOAD DATA LOCAL INPATH '${file}' INTO TABLE moving`,
            "INSERT INTO moving VALUES ('small')",
            'ALTER TABLE moving RENAME TO moved',
            'CREATE TABLE ice STORED BY ICEBERG AS SELECT * FROM moved',
          );
          for (const table of ['loaded', 'moved', 'ice']) {
            const counts = await client.rows(`SELECT s, count(*) FROM ${table} GROUP BY s ORDER BY s`);
            assert.equal(counts.join(' '), `small,1 ${'x'.repeat(999)},6000`, table);
            const names = await s3.names(`${warehouse}/${table}`);
            assert.ok(names.length >= 2);
            for (const name of names) await expectEncrypted(`${warehouse}/${table}/${name}`);
          }
        } finally {
          await server.stop();
        }
      });
    }
  });

  it('lets one of several writers create a file, and refuses a wrong key', async () => {
    const guard = new PathGuard({ warehouse: WAREHOUSE, writable: [], readable: [], forbidden: [] });
    const open = (values) => new FileStore(guard, temporaryDirectory(), new Settings(new Map(Object.entries(values))));
    const store = open(s3.hiveconf);
    const outcomes = await Promise.allSettled([...'abcd'].map((text) => store.create(`${WAREHOUSE}/v1`, text)));
    const winners = [...'abcd'].filter((_, i) => !isTaken(outcomes[i].reason));
    assert.deepEqual(winners, [String(await s3.get(`${WAREHOUSE}/v1`))]);
    await assert.rejects(
      open({ ...s3.hiveconf, 'fs.s3a.secret.key': 'wrong' }).list(WAREHOUSE),
      /403 SignatureDoesNotMatch/,
    );
  });

  describe('ranges', () => {
    const COLUMNS = `id BIGINT, nested STRUCT<a:INT,b:ARRAY<STRING>>, small SMALLINT, ratio DOUBLE, price DECIMAL(12,2),
      word STRING, day DATE, moment TIMESTAMP, late BOOLEAN, noise STRING`;
    const time = (millis) => new Date(Date.UTC(2020, 0, 1) + millis).toISOString();
    const valueAt = {
      id: (i) => i,
      small: (i) => `CAST(${i - 10_000} AS SMALLINT)`,
      ratio: (i) => `${i / 4}D`,
      price: (i) => ((i - 10_000) / 100).toFixed(2),
      word: (i) => `'${[...'azé😀'][Math.floor(i / 5000)]}${String(i).padStart(5, '0')}'`,
      day: (i) => `DATE '${time(i * 864e5).slice(0, 10)}'`,
      moment: (i) =>
        `TIMESTAMP '${time(i * 1000)
          .slice(0, 19)
          .replace('T', ' ')}'`,
      late: (i) => i > 15_000,
    };
    const directory = temporaryDirectory();
    before(() => peer('write', directory));

    for (const format of ['parquet', 'orc']) {
      it(`fetches little of a file of ${format}, and finds the rows that the whole file gives`, async () => {
        const contents = readFileSync(path.join(directory, format));
        await s3.put(`${WAREHOUSE}/far_${format}/data`, contents);
        mkdirSync(path.join(directory, `near_${format}`));
        writeFileSync(path.join(directory, `near_${format}/data`), contents);
        await execute(
          `CREATE EXTERNAL TABLE far_${format} (${COLUMNS}) STORED AS ${format}`,
          `CREATE EXTERNAL TABLE near_${format} (${COLUMNS}) STORED AS ${format} LOCATION '${directory}/near_${format}'`,
        );
        const compare = async (query) => {
          const far = await fixture.client.execute(query.replace('$', `far_${format}`));
          assert.deepEqual(far.rows, await rows(query.replace('$', `near_${format}`)), query);
          return fetchedBy(far).bytes / contents.length;
        };
        assert.ok((await compare('SELECT count(*), max(small) FROM $')) < 0.1);
        for (const column of ['id', 'small', 'price', 'word', 'day', 'moment']) {
          const share = await compare(`SELECT * FROM $ WHERE ${column} = ${valueAt[column](12_000)}`);
          assert.ok(share < 0.15, `${column}: ${share}`);
        }
        // Row groups begin and end at multiples of 1000.
        const row = fc.tuple(fc.nat(19), fc.constantFrom(0, 500, 999)).map(([group, offset]) => 1000 * group + offset);
        const operator = fc.constantFrom('=', '<>', '<', '<=', '>', '>=', 'IS NULL', 'IS NOT NULL');
        const test = fc
          .tuple(fc.constantFrom(...Object.keys(valueAt)), operator, row)
          .map(
            ([column, compares, i]) => `${column} ${compares} ${compares.startsWith('IS') ? '' : valueAt[column](i)}`,
          );
        const conditions = fc.tuple(fc.array(test, { minLength: 1, maxLength: 2 }), fc.constantFrom(' AND ', ' OR '));
        for (const [tests, joiner] of fc.sample(conditions, { seed: 9, numRuns: 15 }))
          await compare(`SELECT count(*), sum(id), max(nested.b[0]) FROM $ WHERE ${tests.join(joiner)}`);
      });
    }

    it('deletes the right rows of a file whose other row groups it does not want', async () => {
      await s3.put(`${WAREHOUSE}/merged/file`, readFileSync(path.join(directory, 'parquet')));
      await execute('CREATE EXTERNAL TABLE merged (id BIGINT, noise STRING) STORED AS PARQUET');
      await execute('ALTER TABLE merged CONVERT TO ICEBERG', 'DELETE FROM merged WHERE id = 4001');
      await execute(
        "ALTER TABLE merged SET TBLPROPERTIES ('format-version' = '3')",
        'DELETE FROM merged WHERE id = 4003',
      );
      assert.equal(
        String(await rows('SELECT id FROM merged WHERE id BETWEEN 4000 AND 4004 ORDER BY id')),
        '4000,4002,4004',
      );
      assert.equal(String(await rows('SELECT count(id) FROM merged')), '19998');
    });
  });
});
