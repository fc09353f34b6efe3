import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { directoryWith } from './directories.js';
import { useServer } from '../support/server.js';

describe('files of native tables', () => {
  const fixture = useServer();
  const run = (...statements) => fixture.client.run(...statements);
  const column = async (query) => (await fixture.client.rows(query)).flat();
  const filesOf = (table) => readdirSync(path.join(fixture.warehouse, table), { recursive: true }).sort();

  it('reads files at any depth in order of name, and no hidden ones', async () => {
    const directory = directoryWith({ b: '2\n', a: '1\n', 'c/d': '3\n', e: '', _SUCCESS: '8\n', '.tmp/f': '9\n' });
    await run(`CREATE EXTERNAL TABLE nested (n INT) LOCATION '${directory}'`);
    assert.deepEqual(await column('SELECT n FROM nested'), [1, 2, 3]);
    mkdirSync(path.join(directory, 'delta_0000001_0000001_0000'));
    await assert.rejects(run('SELECT * FROM nested'), /Hive ACID files/);
  });

  it('writes a delimiter above 127 as one byte, as Hive does', async () => {
    await run(
      "CREATE TABLE thorn (a STRING, b STRING) ROW FORMAT DELIMITED FIELDS TERMINATED BY '-2'",
      "INSERT INTO thorn VALUES ('é', 'b')",
    );
    assert.equal(readFileSync(path.join(fixture.warehouse, 'thorn/000000_0')).toString('hex'), 'c3a9fe620a');
    assert.deepEqual(await column('SELECT * FROM thorn'), ['é', 'b']);
  });

  it('follows no link out of the allowed paths', async () => {
    const directory = directoryWith({});
    symlinkSync(path.join(fixture.dataDir, 'metastore.sqlite'), path.join(directory, 'rows'));
    await run(`CREATE EXTERNAL TABLE linked (s STRING) LOCATION '${directory}'`, 'CREATE TABLE sink (s STRING)');
    await assert.rejects(run('SELECT * FROM linked'), /Permission denied/);
    await assert.rejects(run(`LOAD DATA LOCAL INPATH '${directory}' INTO TABLE sink`), /Permission denied/);
  });

  it('copies LOCAL files, moves others, and expands patterns', async () => {
    const source = directoryWith({ 'a1.txt': '1\n', 'a2.txt': '2\n', 'b1.txt': '3\n', 'c.csv': '4\n' });
    await run('CREATE TABLE loaded (n INT)', `LOAD DATA LOCAL INPATH '${source}/{a,b}[1].*' INTO TABLE loaded`);
    await run(`LOAD DATA INPATH '${source}/a?.txt' INTO TABLE loaded`);
    assert.deepEqual(filesOf('loaded'), ['a1.txt', 'a1_copy_1.txt', 'a2.txt', 'b1.txt']);
    assert.deepEqual(readdirSync(source), ['b1.txt', 'c.csv']);
    await assert.rejects(run(`LOAD DATA INPATH '${source}/a*' OVERWRITE INTO TABLE loaded`), /No files matching/);
    await run(`LOAD DATA INPATH '${fixture.warehouse}/loaded/a2.txt' OVERWRITE INTO TABLE loaded`);
    assert.deepEqual(await column('SELECT n FROM loaded'), [2]);
  });

  it('loads rows into the partitions that they name, and refuses a file of another format', async () => {
    const source = directoryWith({ rows: '1,a\n2,b\n' });
    await run(
      `CREATE TABLE routed (n INT) PARTITIONED BY (p STRING) ROW FORMAT DELIMITED FIELDS TERMINATED BY ','`,
      `LOAD DATA LOCAL INPATH '${source}' INTO TABLE routed`,
      'CREATE TABLE columnar (n INT) STORED AS PARQUET',
    );
    assert.deepEqual(filesOf('routed'), ['p=a', 'p=a/000000_0', 'p=b', 'p=b/000000_0']);
    await assert.rejects(run(`LOAD DATA INPATH '${source}' INTO TABLE columnar`), /does not match the file format/);
    assert.deepEqual(readdirSync(source), ['rows']);
  });

  it('keeps the rows when a bucketed table is loaded from its own files', async () => {
    await run(
      'CREATE TABLE own (n INT) PARTITIONED BY (p INT) CLUSTERED BY (n) INTO 1 BUCKETS',
      'INSERT INTO own VALUES (1, 0)',
      'INSERT INTO own VALUES (2, 0)',
      `LOAD DATA INPATH '${fixture.warehouse}/own/p=0' OVERWRITE INTO TABLE own PARTITION (p = 0)`,
    );
    assert.deepEqual(await column('SELECT n FROM own ORDER BY n'), [1, 2]);
  });

  it('takes no files from an Iceberg table', async () => {
    await run(
      'CREATE TABLE tracked STORED BY ICEBERG AS SELECT 1 AS n',
      'CREATE TABLE taker (n INT) STORED AS PARQUET',
    );
    const data = `${fixture.warehouse}/tracked/data`;
    for (const statement of [
      `LOAD DATA INPATH '${data}' INTO TABLE taker`,
      `CREATE TABLE x (n INT) LOCATION '${data}'`,
    ])
      await assert.rejects(run(statement), /part of the iceberg table default.tracked/);
    await run(`LOAD DATA LOCAL INPATH '${data}' INTO TABLE tracked`);
    assert.deepEqual(await column('SELECT n FROM tracked'), [1, 1]);
  });

  it('counts the rows of loaded files on ANALYZE', async () => {
    const source = directoryWith({ rows: '1\n2\n3\n' });
    await run('CREATE TABLE counted (n INT)', `LOAD DATA LOCAL INPATH '${source}' INTO TABLE counted`);
    const summary = async () => (await fixture.client.execute('SELECT * FROM counted')).log.join();
    assert.match(await summary(), /rows \?\/\?/);
    await run('ANALYZE TABLE counted COMPUTE STATISTICS');
    assert.match(await summary(), /rows 3\/3/);
  });

  it('never empties or removes a directory that holds another table', async () => {
    await run(
      'CREATE TABLE holder (n INT)',
      `CREATE TABLE held LOCATION '${fixture.warehouse}/holder/held' AS SELECT 1 AS n`,
    );
    for (const statement of ['INSERT OVERWRITE TABLE holder VALUES (2)', 'TRUNCATE holder'])
      await assert.rejects(run(statement), /holds the table default.held/);
    await run('ALTER TABLE holder RENAME TO h');
    assert.deepEqual([await column('SELECT n FROM held'), await column('SELECT n FROM h')], [[1], [1]]);
    await assert.rejects(run(`CREATE TABLE root (n INT) LOCATION '${fixture.warehouse}'`), /no statement may replace/);
    await run('DROP TABLE h');
    assert.deepEqual(await column('SELECT n FROM held'), [1]);
    await run('DROP TABLE held');
    assert.deepEqual(filesOf('holder'), []);
  });

  it('keeps every row of writers that run at once', async () => {
    await run('CREATE TABLE busy (n INT) PARTITIONED BY (p INT)');
    const writers = await Promise.all([1, 2, 3, 4].map(() => fixture.connect()));
    await Promise.all(writers.map((writer, n) => writer.run(`INSERT INTO busy VALUES (${n}, 0), (${n}, 1)`)));
    assert.deepEqual(await column('SELECT n FROM busy ORDER BY n'), [0, 0, 1, 1, 2, 2, 3, 3]);
  });

  it('gives a running query its rows although the table is overwritten and dropped', async () => {
    const files = Array.from({ length: 40 }, (_, i) => [`f${i}`, `${'old'.repeat(20)}\n`.repeat(5000)]);
    const directory = directoryWith(Object.fromEntries(files));
    await run(`CREATE TABLE replaced (s STRING) LOCATION '${directory}'`);
    const reader = await fixture.connect();
    const operation = await reader.start('SELECT s FROM replaced');
    await reader.finish(operation);
    await run(`INSERT OVERWRITE TABLE replaced VALUES ('new')`, 'DROP TABLE replaced');
    assert.equal(existsSync(directory), false);
    const { rows } = await reader.drain(operation);
    assert.deepEqual([rows.length, new Set(rows.flat()).size], [200_000, 1]);
  });

  it('shows a temporary table to its session alone, and removes it afterwards or after a crash', async () => {
    const leftovers = () => readdirSync(fixture.warehouse).filter((name) => name.startsWith('.temporary'));
    const owner = await fixture.connect();
    await owner.run('CREATE TEMPORARY TABLE mine AS SELECT 1 AS n');
    await assert.rejects(run('SELECT * FROM mine'), /Table not found/);
    await owner.close();
    assert.deepEqual(leftovers(), []);
    await run('CREATE TEMPORARY TABLE mine AS SELECT 1 AS n');
    await fixture.stop('SIGKILL');
    assert.equal(leftovers().length, 1);
    await fixture.start();
    assert.deepEqual(leftovers(), []);
  });
});
