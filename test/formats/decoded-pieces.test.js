// Files that are decoded in pieces: how little a query decodes, what the cache keeps, and that the rows are Parquet's.
import assert from 'node:assert/strict';
import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import fc from 'fast-check';
import { rowsOf } from '../support/client.js';
import { eventually } from '../support/eventually.js';
import { temporaryDirectory, useServer } from '../support/server.js';

const ROWS = 650_000;
const COLUMNS = {
  id: ['BIGINT', 'range'],
  g: ['INT', 'CAST(range % 10 AS INT)'],
  label: ['STRING', "CASE WHEN range % 7 > 0 THEN 'label ' || range % 300 END"],
  note: ['STRING', "md5(CAST(range AS VARCHAR)) || repeat('é', range % 3)"],
  price: ['DECIMAL(12,2)', 'CAST(hash(range) % 100000 / 100 - 500 AS DECIMAL(12, 2))'],
  codes: ['ARRAY<INT>', 'list_transform(range(range % 3), lambda i: CAST(i - range AS INT))'],
};
const FORMATS = ['ORC', 'AVRO', 'SEQUENCEFILE', 'RCFILE'];

describe('a file that is decoded in pieces', () => {
  const fixture = useServer();
  const declared = Object.entries(COLUMNS).map(([name, [type]]) => `${name} ${type}`);
  const directories = {};
  let engine;

  before(async () => {
    engine = await (await DuckDBInstance.create()).connect();
    const source = temporaryDirectory();
    const values = Object.entries(COLUMNS).map(([name, [, value]]) => `${value} AS ${name}`);
    await engine.run(`COPY (SELECT ${values} FROM range(${ROWS})) TO '${source}/data'  (FORMAT parquet)`);
    await fixture.client.run(`CREATE EXTERNAL TABLE source (${declared}) STORED AS PARQUET LOCATION '${source}'`);
    for (const format of FORMATS) {
      directories[format] = temporaryDirectory();
      await withTable(format, () => fixture.client.run('INSERT INTO t SELECT * FROM source'));
    }
  });
  after(() => engine.closeSync());

  async function withTable(format, work) {
    const { client } = fixture;
    await client.run(`CREATE EXTERNAL TABLE t (${declared}) STORED AS ${format} LOCATION '${directories[format]}'`);
    await work(client).finally(() => client.run('DROP TABLE t'));
    await untilEmpty();
  }

  function scratchFiles() {
    const directory = path.join(fixture.dataDir, 'scratch/decoded');
    return existsSync(directory) ? readdirSync(directory).map((name) => path.join(directory, name)) : [];
  }

  const untilEmpty = () => eventually(() => assert.deepEqual(scratchFiles(), []));

  /** How many rows and leaf values are in scratch files. */
  async function decoded() {
    const files = scratchFiles().map((file) => `'${file}'`);
    const { rows, cells } = (
      await engine.runAndReadAll(`SELECT sum(row_group_num_rows) FILTER (column_id = 0) AS rows,
        sum(row_group_num_rows) AS cells FROM parquet_metadata([${files}])`)
    ).getRowObjects()[0];
    return { rows: Number(rows), cells: Number(cells) };
  }

  async function assertAsParquet(query) {
    assert.deepEqual(await fixture.client.rows(query('t')), await fixture.client.rows(query('source')), query('t'));
  }

  for (const format of FORMATS) {
    it(`decodes little of ${format} for a filtered LIMIT, wherever that stands`, async () => {
      for (const query of [
        (table) => `SELECT * FROM ${table} WHERE g = 5 LIMIT 1`,
        (table) => `SELECT id, code FROM ${table} LATERAL VIEW explode(codes) e AS code WHERE g = 5 LIMIT 20, 3`,
        (table) => `SELECT max(note) FROM (SELECT note FROM ${table} WHERE note LIKE '%a%' LIMIT 100) first`,
      ]) {
        await withTable(format, async () => {
          await assertAsParquet(query);
          assert.ok((await decoded()).rows < ROWS * 0.6);
        });
      }
    });

    it(`reads on in ${format} until a LIMIT has its rows`, () =>
      withTable(format, async () => {
        await assertAsParquet((table) => `SELECT id, label FROM ${table} WHERE id % 50000 = 7 LIMIT 11`);
        await assertAsParquet((table) => `SELECT id FROM ${table} WHERE id % 50000 = 7 LIMIT 3, 100`);
        await assertAsParquet((table) => `SELECT count(*), max(id) FROM (SELECT id FROM ${table} LIMIT 400000) first`);
      }));

    it(`gives the same rows of ${format} whichever columns and rows were read before`, () =>
      withTable(format, async () => {
        const query = fc.record({
          columns: fc.shuffledSubarray(Object.keys(COLUMNS), { minLength: 1, maxLength: 2 }),
          where: fc.constantFrom('true', 'true', 'id BETWEEN 115000 AND 135000', 'id = 640000', 'id > 5000'),
        });
        const summary = (name) => (name === 'codes' ? 'sum(codes[1])' : `count(${name}), max(${name}), min(${name})`);
        for (const { columns, where } of fc.sample(query, { seed: 7, numRuns: 8 }))
          await assertAsParquet((table) => `SELECT ${columns.map(summary)} FROM ${table} WHERE ${where}`);
        await assertAsParquet((table) => `SELECT * FROM ${table} WHERE id % 9973 = 0`);
      }));
  }

  for (const format of ['SEQUENCEFILE', 'RCFILE']) {
    it(`cuts a compressed ${format} by the likely size of its rows`, async () => {
      const client = await fixture.connect();
      await client.run(
        'SET hive.exec.compress.output=true',
        'SET mapreduce.output.fileoutputformat.compress.type=BLOCK',
        `CREATE TABLE t STORED AS ${format} AS SELECT id, note FROM source`,
      );
      await assertAsParquet((table) => `SELECT count(*), sum(id), max(note) FROM ${table}`);
      assert.ok(scratchFiles().length > 1);
      await client.run('DROP TABLE t');
      await untilEmpty();
    });
  }

  /** Runs a query, and adds its first column to `ids` as it arrives. `onceRun` comes before the first fetch. */
  async function fetchInto(ids, query, onceRun = () => undefined) {
    const { client } = fixture;
    const operationHandle = await client.start(query);
    try {
      await client.finish(operationHandle);
      await onceRun();
      for (let rows; (rows = rowsOf((await client.fetch(operationHandle, { maxRows: 10_000 })).results)).length > 0;)
        ids.push(...rows.map(Number));
      return ids;
    } finally {
      await client.call('CloseOperation', { operationHandle });
    }
  }

  it('gives all rows in order', () =>
    withTable('ORC', async () => {
      const ids = await fetchInto([], 'SELECT id FROM t');
      assert.ok(ids.length === ROWS && ids.every((id, i) => id === i));
    }));

  // The next portion is decoded ahead, so a count of scratch rows would race with it. Damage shows the order.
  it('gives the first rows before the last are decoded', async () => {
    const { client } = fixture;
    const [name] = readdirSync(directories.AVRO);
    const bytes = readFileSync(path.join(directories.AVRO, name));
    const directory = temporaryDirectory();
    writeFileSync(path.join(directory, name), bytes.fill(0xff, bytes.length - 100_000));
    await client.run(`CREATE EXTERNAL TABLE t (${declared}) STORED AS AVRO LOCATION '${directory}'`);
    const ids = [];
    await assert.rejects(fetchInto(ids, 'SELECT id FROM t'), /Cannot read/).finally(() => client.run('DROP TABLE t'));
    assert.ok(ids.length > 0 && ids.every((id, i) => id === i));
    await untilEmpty();
  });

  it('keeps the order of a query whose rows all cores make for one file', async () => {
    const { client } = fixture;
    const idsOf = async (query) => (await client.rows(`SELECT id FROM (${query}) q WHERE id % 997 = 0`)).flat();
    const ids = await idsOf('SELECT id FROM source');
    for (const [query, expected] of [
      ['SELECT id, md5(note) AS digest FROM source', ids],
      ['SELECT id, note FROM source ORDER BY id DESC', ids.toReversed()],
      ['SELECT id, note FROM source LIMIT 400000', ids.filter((id) => id < 400_000)],
    ]) {
      await client.run(`CREATE TABLE t STORED AS AVRO AS ${query}`);
      assert.deepEqual(await idsOf('SELECT id FROM t').finally(() => client.run('DROP TABLE t')), expected, query);
    }
    await untilEmpty();
  });

  it('does not start a seeded rand again in each portion', () =>
    withTable('ORC', async (client) => {
      const rows = await client.rows('SELECT rand(1) FROM t WHERE id % 60000 = 0');
      assert.equal(new Set(rows.flat()).size, 11);
    }));

  it('decodes no row group that statistics exclude', () =>
    withTable('ORC', async () => {
      await assertAsParquet((table) => `SELECT * FROM ${table} WHERE id IN (5, 333333)`);
      assert.equal((await decoded()).rows, 20_000);
    }));

  it('stores each column once, in little room where it is regular', () =>
    withTable('ORC', async (client) => {
      for (const columns of ['id', 'id, g', 'g, label', 'label, id', 'label'])
        await client.run(`SELECT count(hash(${columns})) FROM t`);
      assert.deepEqual(await decoded(), { rows: ROWS, cells: 3 * ROWS });
      assert.ok(scratchFiles().reduce((bytes, file) => bytes + statSync(file).size, 0) < 2 * ROWS);
    }));

  it('adds columns to a piece while other scans read it', () =>
    withTable('ORC', async () => {
      const query = (column) => (table) =>
        `SELECT max(a.${column}), max(b.g) FROM ${table} a JOIN ${table} b ON a.id = b.id WHERE b.label = 'label 5'`;
      const queries = ['note', 'price', 'label'].map(query);
      const clients = await Promise.all(queries.map(() => fixture.connect()));
      const results = await Promise.all(queries.map((each, i) => clients[i].rows(each('t'))));
      for (const [i, each] of queries.entries())
        assert.deepEqual(results[i], await fixture.client.rows(each('source')));
    }));

  it('decodes a piece anew for a column that is too large for its row groups', async () => {
    const { client } = fixture;
    await client.run(
      "CREATE TABLE wide STORED AS ORC AS SELECT id, repeat('x', 1500) AS pad FROM source WHERE id < 120000",
    );
    assert.deepEqual(await client.rows('SELECT sum(id) FROM wide'), [[7_199_940_000n]]);
    assert.deepEqual(await client.rows('SELECT sum(length(pad)) FROM wide'), [[180_000_000n]]);
    assert.deepEqual(await client.rows('SELECT max(id + length(pad)) FROM wide'), [[121_499n]]);
    assert.deepEqual(await decoded(), { rows: 120_000, cells: 240_000 });
    await client.run('DROP TABLE wide');
  });

  for (const format of ['orc', 'avro']) {
    it(`finds the rows that Iceberg has deleted in each piece of ${format}`, async () => {
      const { client } = fixture;
      await client.run(
        `CREATE TABLE t STORED BY ICEBERG TBLPROPERTIES ('format-version' = '2', 'write.format.default' = '${format}',
         'write.delete.mode' = 'merge-on-read') AS SELECT id, g FROM source WHERE id < 300000`,
        'SELECT max(g) FROM t',
        'DELETE FROM t WHERE id % 100000 = 5 OR id < 3',
      );
      const rows = await client.rows('SELECT id FROM t WHERE id % 100000 IN (5, 6) LIMIT 4');
      assert.deepEqual(
        rows.map(Number).sort((a, b) => a - b),
        [6, 100_006, 200_006],
      );
      assert.deepEqual(await client.rows('SELECT count(*) FROM (SELECT g FROM t LIMIT 130000) first'), [[130_000n]]);
      await client.run('DROP TABLE t');
      await untilEmpty();
    });
  }

  it('does not take a new Iceberg column for an old one of its name, in which a filter found nothing', async () => {
    const { client } = fixture;
    await client.run(
      `CREATE TABLE t (id INT, a INT) STORED BY ICEBERG STORED AS ORC
       TBLPROPERTIES ('write.metadata.metrics.default' = 'none')`,
      'INSERT INTO t VALUES (1, 1)',
    );
    assert.deepEqual(await client.rows('SELECT * FROM t WHERE a IS NULL'), []);
    await client.run('ALTER TABLE t REPLACE COLUMNS (id INT)', 'ALTER TABLE t ADD COLUMNS (a INT)');
    assert.deepEqual(await client.rows('SELECT * FROM t WHERE a IS NULL'), [[1, null]]);
    await client.run('DROP TABLE t');
    await untilEmpty();
  });

  it('is named once, and after one heading, when it is damaged', async () => {
    const { client } = fixture;
    const directory = temporaryDirectory();
    writeFileSync(path.join(directory, 'junk'), 'no ORC');
    await client.run(`CREATE EXTERNAL TABLE junk (n INT) STORED AS ORC LOCATION '${directory}'`);
    const heading = 'Error while compiling statement: FAILED: Execution Error, return code 2.';
    const message = `${heading} Cannot read file:${directory}/junk. It is not an ORC file: it does not start with ORC`;
    for (const item of ['n', 'max(n)']) await assert.rejects(client.rows(`SELECT ${item} FROM junk`), { message });
  });

  describe('and changes between the portions of a query', () => {
    const LINES = 40_000;
    const lines = (from, to, padding = 1000) =>
      Array.from({ length: to - from }, (_, i) => `${from + i},${'x'.repeat(padding)}\n`).join('');
    const QUERY = 'SELECT count(*), sum(CAST(id AS INT)) FROM log';
    let file;

    beforeEach(async () => {
      file = path.join(temporaryDirectory(), 'log.csv');
      writeFileSync(file, lines(0, LINES));
      await fixture.client.run(`CREATE EXTERNAL TABLE log (id STRING, padding STRING)
        ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde' LOCATION '${path.dirname(file)}'`);
    });
    afterEach(() => fixture.client.run('DROP TABLE log').then(untilEmpty));

    /** Under a LIMIT no portion is decoded ahead. */
    const idsAround = (change) => fetchInto([], 'SELECT id FROM log LIMIT 1000000', change);

    it('has the lines that were added, for later queries too', async () => {
      const ids = await idsAround(() => appendFileSync(file, lines(LINES, LINES + 1)));
      assert.deepEqual(await fixture.client.rows(QUERY), [[40_001n, 800_020_000n]]);
      assert.ok(ids.length === LINES + 1 && ids.every((id, i) => id === i));
    });

    it('fails the query if another program rewrote it', async () => {
      await assert.rejects(
        idsAround(() => writeFileSync(file, lines(0, LINES, 1100))),
        /log\.csv\. It changed while it was read/,
      );
      assert.deepEqual(await fixture.client.rows(QUERY), [[40_000n, 799_980_000n]]);
    });

    it('gives the old rows if a statement overwrote it', async () => {
      const other = await fixture.connect();
      const ids = await idsAround(() => other.run("INSERT OVERWRITE TABLE log VALUES ('7', 'new')"));
      assert.ok(ids.length === LINES && ids.every((id, i) => id === i));
      assert.deepEqual(await fixture.client.rows(QUERY), [[1n, 7n]]);
    });
  });

  it('is forgotten when its table is truncated or overwritten, or the file is deleted', async () => {
    const { client } = fixture;
    const directory = temporaryDirectory();
    await client.run(
      'CREATE TABLE small (n INT) PARTITIONED BY (p INT) STORED AS ORC',
      'CREATE TABLE other (n INT)',
      `ALTER TABLE small ADD PARTITION (p = 2) LOCATION '${directory}'`,
    );
    for (const [p, remove] of [
      [1, () => client.run('TRUNCATE TABLE small PARTITION (p = 1)')],
      [1, () => client.run('INSERT OVERWRITE TABLE small PARTITION (p = 1) VALUES (5)')],
      [1, () => client.run('ALTER TABLE small DROP PARTITION (p = 1)')],
      [2, () => (rmSync(directory, { recursive: true }), client.run('INSERT INTO other VALUES (1)'))],
    ]) {
      await client.run(`INSERT OVERWRITE TABLE small PARTITION (p = ${p}) VALUES (1), (2)`);
      assert.deepEqual(await client.rows('SELECT sum(n) FROM small'), [[3n]]);
      assert.equal(scratchFiles().length, 1);
      await remove();
      await untilEmpty();
    }
  });
});
