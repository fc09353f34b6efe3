import assert from 'node:assert/strict';
import { readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { useMockS3 } from '../s3/mock-s3.js';
import { useServer } from '../support/server.js';
import { directoryWith } from './directories.js';

const MANIFESTS = `STORED AS INPUTFORMAT 'org.apache.hadoop.hive.ql.io.SymlinkTextInputFormat'
  OUTPUTFORMAT 'org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat'`;
const FILES = { 'd1/a': '1\n', 'd2/a': '2\n', 'd2/_b': '8\n', dfile: '3\n', 'e/a': '4\n', '_d/a': '9\n' };

describe('the files that a native table borrows', () => {
  const fixture = useServer();
  const run = (...statements) => fixture.client.run(...statements);
  const column = async (query) => (await fixture.client.rows(query)).flat();
  const contents = (directory) => readdirSync(directory, { recursive: true }).sort();

  for (const [i, [pattern, rows]] of Object.entries({
    'd*': [1, 2, 3],
    '*d*': [1, 2, 3],
    'd[2-9]': [2],
    '{e,d1,absent}': [1, 4],
    '*/a': [1, 2, 4],
    'z*': [],
  }).entries()) {
    it(`are those that the location ${pattern} matches`, async () => {
      await run(`CREATE EXTERNAL TABLE matched${i} (n INT) LOCATION '${directoryWith(FILES)}/${pattern}'`);
      assert.deepEqual(await column(`SELECT n FROM matched${i}`), rows);
    });
  }

  it("are matched for a partition's location too, which MSCK keeps and ANALYZE counts", async () => {
    await run(
      'CREATE EXTERNAL TABLE parted (n INT) PARTITIONED BY (k INT)',
      `ALTER TABLE parted ADD PARTITION (k = 1) LOCATION '${directoryWith(FILES)}/d?'`,
      'MSCK REPAIR TABLE parted SYNC PARTITIONS',
      'ANALYZE TABLE parted PARTITION (k = 1) COMPUTE STATISTICS',
    );
    assert.deepEqual(await column('SELECT n + k FROM parted'), [2, 3]);
    assert.match((await column('DESCRIBE FORMATTED parted PARTITION (k = 1)')).join(), /numRows *,2\b/);
    await assert.rejects(run('INSERT OVERWRITE TABLE parted PARTITION (k = 1) VALUES (5)'), /is a pattern/);
    await run('CREATE TABLE taker (n INT) PARTITIONED BY (k INT)');
    await assert.rejects(run('ALTER TABLE taker EXCHANGE PARTITION (k = 1) WITH TABLE parted'), /is a pattern/);
    assert.deepEqual(await column('SELECT n + k FROM parted'), [2, 3]);
  });

  it('are never written or deleted through a pattern', async () => {
    const directory = directoryWith(FILES);
    const before = contents(directory);
    await run(`CREATE EXTERNAL TABLE reader (n INT) LOCATION '${directory}/d*'`);
    for (const statement of [
      'INSERT INTO reader VALUES (5)',
      'INSERT OVERWRITE TABLE reader VALUES (5)',
      `LOAD DATA INPATH '${directory}/e/a' INTO TABLE reader`,
      'TRUNCATE TABLE reader FORCE',
    ])
      await assert.rejects(run(statement), /is a pattern/);
    await run("ALTER TABLE reader SET TBLPROPERTIES ('external.table.purge' = 'true')");
    await assert.rejects(run('SELECT * FROM reader'), /only an external table that does not purge/);
    await run('DROP TABLE reader');
    assert.deepEqual(contents(directory), before);
  });

  it("are not a Delta table's, unless a manifest lists them", async () => {
    const directory = directoryWith({ '_delta_log/0.json': '{}', 'k=1/a': '1\n', 'k=1/deleted': '2\n' });
    await assert.rejects(
      run(`CREATE EXTERNAL TABLE raw (n INT) LOCATION '${directory}*/k=*'`, 'SELECT * FROM raw'),
      /Delta Lake files/,
    );
    directoryWith({ '_symlink_format_manifest/manifest': `file:${directory}/k=1/a\n` }, directory);
    await run(`CREATE EXTERNAL TABLE live (n INT) ${MANIFESTS} LOCATION '${directory}/_symlink_format_manifest'`);
    assert.deepEqual(await column('SELECT n FROM live'), [1]);
  });

  it('leave a directory with brackets in its name its own files', async () => {
    const directory = directoryWith({ 'd[1]/a': '5\n', 'd1/a': '1\n' });
    await run(
      `CREATE EXTERNAL TABLE bracketed (n INT) LOCATION '${directory}/d[1]'`,
      `CREATE EXTERNAL TABLE fresh (n INT) LOCATION '${directory}/d[2]'`,
      'INSERT INTO bracketed VALUES (6)',
      'INSERT INTO fresh VALUES (7)',
    );
    assert.deepEqual(await column('SELECT n FROM bracketed UNION ALL SELECT n FROM fresh ORDER BY n'), [5, 6, 7]);
  });

  it('are those that its manifests list, once for each mention', async () => {
    const data = directoryWith(FILES);
    const manifests = directoryWith({ a: `${data}/d1/a\r\nfile:${data}/d2\r\n`, b: `${data}/dfi*\n${data}/dfile` });
    await run(`CREATE TABLE listed (n INT) ${MANIFESTS} LOCATION '${manifests}'`);
    assert.deepEqual(await column('SELECT n FROM listed'), [1, 2, 3, 3]);
    assert.deepEqual(await column('SELECT INPUT__FILE__NAME FROM listed WHERE n = 2'), [`file:${data}/d2/a`]);
    writeFileSync(path.join(manifests, 'c'), `${data}/gone\n`);
    await assert.rejects(run('SELECT * FROM listed'), /The manifest .*\/c lists .*gone, which does not exist/);
    const before = contents(data);
    await run('DROP TABLE listed');
    assert.deepEqual(contents(data), before);
  });

  it('can be Parquet files, which then stay as they are', async () => {
    const file = path.join(fixture.warehouse, 'columnar/000000_0');
    await run(
      "CREATE TABLE columnar STORED AS PARQUET AS SELECT 1 n, 'a' s",
      `CREATE TABLE shown (s STRING) ROW FORMAT SERDE 'org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe' ${MANIFESTS}`,
      `LOAD DATA LOCAL INPATH '${directoryWith({ manifest: `${file}\n${file}\n` })}' INTO TABLE shown`,
    );
    assert.deepEqual(await column('SELECT s FROM shown'), ['a', 'a']);
    await assert.rejects(run("INSERT INTO shown VALUES ('b')"), /are manifests/);
    await assert.rejects(run('ALTER TABLE shown CONCATENATE'), /cannot be rewritten/);
    await assert.rejects(run('ALTER TABLE shown CONVERT TO ICEBERG'), /through a pattern or a manifest/);
  });

  it('must each be under an allowed path', async () => {
    const [directory, secret] = [directoryWith(FILES), path.join(fixture.dataDir, 'metastore.sqlite')];
    await run(
      `CREATE EXTERNAL TABLE starred (s STRING) LOCATION '${directory}/d*'`,
      `CREATE EXTERNAL TABLE pointed (s STRING) ${MANIFESTS} LOCATION '${directoryWith({ manifest: secret })}'`,
    );
    symlinkSync(secret, path.join(directory, 'd3'));
    for (const table of ['starred', 'pointed'])
      await assert.rejects(run(`SELECT * FROM ${table}`), /Permission denied/);
  });
});

describe('the objects in S3 that a native table borrows', () => {
  const s3 = useMockS3();
  const hiveconf = { 'hive.metastore.warehouse.dir': 's3://lake/w' };
  before(() => Object.assign(hiveconf, s3.hiveconf));
  const fixture = useServer({ hiveconf });
  const run = (...statements) => fixture.client.run(...statements);
  const column = async (query) => (await fixture.client.rows(query)).flat();
  const keys = () => [...s3.objects.keys()].filter((key) => key.startsWith('w/data/')).sort();

  before(async () => {
    for (const [name, rows] of Object.entries(FILES)) await s3.put(`s3://lake/w/data/${name}`, rows);
  });

  it('are those that its location matches, and stay as they are', async () => {
    const before = keys();
    await run("CREATE EXTERNAL TABLE matched (n INT) LOCATION 's3://lake/w/data/d*'");
    assert.deepEqual(await column('SELECT n FROM matched ORDER BY n'), [1, 2, 3]);
    for (const statement of ['INSERT OVERWRITE TABLE matched VALUES (5)', 'TRUNCATE TABLE matched FORCE'])
      await assert.rejects(run(statement), /is a pattern/);
    await run("ALTER TABLE matched SET TBLPROPERTIES ('external.table.purge' = 'true')", 'DROP TABLE matched');
    assert.deepEqual(keys(), before);
  });

  it('are those that its manifests list, under an allowed path', async () => {
    const before = keys();
    await run(
      `CREATE TABLE listed (n STRING) ${MANIFESTS}`,
      "INSERT INTO listed VALUES ('s3://lake/w/data/d1/a'), ('s3a://lake/w/data/d2'), ('s3://lake/w/data/{e,f}/?')",
    );
    assert.deepEqual(await column('SELECT n FROM listed ORDER BY n'), ['1', '2', '4']);
    await run("INSERT OVERWRITE TABLE listed VALUES ('s3://lake/other/a')");
    await assert.rejects(run('SELECT * FROM listed'), /Permission denied/);
    await run('DROP TABLE listed');
    assert.deepEqual(keys(), before);
  });
});
