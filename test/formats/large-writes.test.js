// Writes that are large enough for several workers to encode the parts of one file.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { gunzipSync, inflateSync } from 'node:zlib';
import { memoryFile } from '../../dist/formats/files.js';
import { ELEMENT, FILE, Physical } from '../../dist/formats/parquet/ids.js';
import { footerOf } from '../../dist/formats/parquet/schema.js';
import { eventually } from '../support/eventually.js';
import { useServer } from '../support/server.js';
import { tailOf } from './orc-support.js';

const ROWS = 30_000;
const COLUMNS = 'id INT, s STRING, price DECIMAL(20,2), items ARRAY<STRUCT<n:INT,t:STRING>>';
const SMALL_STRIPES = "TBLPROPERTIES ('orc.stripe.size' = '8000000')";
const STORAGES = {
  orc: `STORED AS ORC ${SMALL_STRIPES}`,
  avro: 'STORED AS AVRO',
  text: 'STORED AS TEXTFILE',
  sequence: 'STORED AS SEQUENCEFILE',
  rc: 'STORED AS RCFILE',
};

const digestOf = (data) => createHash('md5').update(data).digest('hex');

describe('a large write', function () {
  this.timeout(120_000);
  const fixture = useServer();
  const filesOf = (table) =>
    readdirSync(path.join(fixture.warehouse, table), { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => path.join(entry.parentPath, entry.name));
  const rowsOf = async (from) =>
    (await fixture.client.rows(`SELECT id, md5(s), price, items FROM ${from}`)).map(String);
  const hasRows = async (from, expected) =>
    assert.equal(digestOf(String(await rowsOf(from))), digestOf(String(expected)));
  let source;

  before(async () => {
    await fixture.client.run(
      `CREATE TABLE source (${COLUMNS}) STORED AS PARQUET`,
      `INSERT INTO source SELECT id, if(id % 11 = 0, NULL, repeat(string(id), id % 7 * 50)), id * -1234567890.25,
         if(id % 5 = 0, NULL, array(named_struct('n', id, 't', repeat('é', id % 9)), named_struct('n', -id, 't', 'b')))
       FROM (SELECT posexplode(split(space(${ROWS - 1}), ' ')) AS (id, blank)) numbers`,
    );
    source = await rowsOf('source');
  });

  for (const [name, storage] of Object.entries(STORAGES)) {
    it(`keeps the order of the rows in one ${name} file`, async () => {
      await fixture.client.run(`CREATE TABLE ${name}_rows ${storage} AS SELECT * FROM source`);
      assert.equal(filesOf(`${name}_rows`).length, 1);
      await hasRows(`${name}_rows`, source);
    });

    it(`gives each ${name} partition one file, in the order of the source`, async () => {
      const table = `${name}_parts`;
      await fixture.client.run(
        `CREATE TABLE ${table} (${COLUMNS}) PARTITIONED BY (p INT) ${storage}`,
        `INSERT INTO ${table} SELECT *, if(id % 3 > 0, 50, nullif(id % 100, 0)) FROM source`,
      );
      assert.equal(filesOf(table).length, 100);
      await hasRows(
        `${table} WHERE p = 50`,
        source.filter((_, id) => id % 3 > 0 || id % 100 === 50),
      );
      await hasRows(
        `${table} WHERE p IS NULL`,
        source.filter((_, id) => id % 300 === 0),
      );
      await hasRows(`${table} ORDER BY id`, source);
    });
  }

  it('sorts each bucket', async () => {
    await fixture.client.run(
      `CREATE TABLE buckets (${COLUMNS}) CLUSTERED BY (id) SORTED BY (price) INTO 2 BUCKETS ${STORAGES.orc}`,
      'INSERT INTO buckets SELECT * FROM source',
    );
    const ids = (await fixture.client.rows('SELECT id FROM buckets')).flat();
    assert.deepEqual([ids.length, ids.filter((id, i) => id > ids[i - 1]).length], [ROWS, 1]);
  });

  it('merges the statistics of stripes that were encoded apart', async () => {
    const { stripes } = await tailOf(readFileSync(filesOf('orc_rows')[0]));
    assert.ok(stripes.length > 2);
    for (const format of ['ORC', 'AVRO']) {
      await fixture.client.run(
        `CREATE TABLE ice_${format} STORED BY ICEBERG STORED AS ${format} AS SELECT id, s FROM source`,
      );
      const [[rows, metrics]] = await fixture.client.rows(
        `SELECT record_count, null_value_counts FROM default.ice_${format}.files`,
      );
      assert.deepEqual(
        [Number(rows), JSON.parse(metrics.replace(/(\d+):/g, '"$1":'))],
        [ROWS, { 1: 0, 2: Math.ceil(ROWS / 11) }],
      );
      assert.deepEqual(await fixture.client.rows(`SELECT id FROM ice_${format} WHERE id IN (0, ${ROWS - 1})`), [
        [0],
        [ROWS - 1],
      ]);
    }
  });

  it('starts a new file at about the target size', async () => {
    await fixture.client.run(`CREATE TABLE rolled STORED BY ICEBERG STORED AS AVRO
      TBLPROPERTIES ('write.target-file-size-bytes' = '5000000', 'write.avro.compression-codec' = 'uncompressed')
      AS SELECT * FROM source`);
    const sizes = (await fixture.client.rows('SELECT file_size_in_bytes FROM default.rolled.files')).flat();
    assert.ok(
      sizes.length > 2 && sizes.every((size) => size < 10e6) && sizes.filter((size) => size < 5e6).length < 2,
      String(sizes),
    );
    await hasRows('rolled ORDER BY id', source);
  });

  for (const [codec, expand] of [
    ['GzipCodec', gunzipSync],
    ['DefaultCodec', inflateSync],
  ]) {
    it(`makes one stream of text with ${codec}`, async () => {
      const client = await fixture.connect();
      await client.run(
        'SET hive.exec.compress.output=true',
        `SET mapreduce.output.fileoutputformat.compress.codec=org.apache.hadoop.io.compress.${codec}`,
        `CREATE TABLE ${codec} AS SELECT * FROM source`,
      );
      const plain = readFileSync(filesOf('text_rows')[0]);
      assert.equal(digestOf(expand(readFileSync(filesOf(codec.toLowerCase())[0]))), digestOf(plain));
    });
  }

  it('has one byte order mark, one header and one footer', async () => {
    await fixture.client.run(
      `CREATE TABLE wide (s STRING) TBLPROPERTIES ('serialization.encoding' = 'UTF-16', 'skip.header.line.count' = '1',
        'skip.footer.line.count' = '2')`,
      "INSERT INTO wide SELECT repeat('a', 400) FROM source",
    );
    const stored = readFileSync(filesOf('wide')[0]).swap16().toString('utf16le');
    assert.equal(digestOf(stored), digestOf(`\ufeff\n${`${'a'.repeat(400)}\n`.repeat(ROWS)}\n\n`));
  });

  it('cuts a batch of large cells into several parts', async () => {
    const cells =
      "SELECT id, repeat(string(id), 1000000) AS s, split(repeat('x,', 100000 * id), ',') AS a FROM source WHERE id < 10";
    const shown = (from) => fixture.client.rows(`SELECT id, md5(s), size(a), a[100000 * id - 1] FROM ${from}`);
    await fixture.client.run(`CREATE TABLE cells ${STORAGES.orc} AS ${cells}`);
    assert.deepEqual(await shown('cells'), await shown(`(${cells}) q`));
  });

  it('leaves nothing when the engine or an encoder fails on a late row', async () => {
    const schema = { type: 'record', name: 'r', fields: [{ name: 's', type: 'string' }] };
    const { client } = fixture;
    await client.run(
      `CREATE TABLE required STORED AS AVRO TBLPROPERTIES ('avro.schema.literal' = '${JSON.stringify(schema)}')`,
    );
    const insert = (value) =>
      client.run(`INSERT INTO required SELECT if(id = 20000, ${value}, coalesce(s, '')) FROM source`);
    await assert.rejects(insert('NULL'), /The Avro field s cannot be NULL/);
    await assert.rejects(insert('string(assert_true(id <> 20000))'), /ASSERT_TRUE/);
    assert.deepEqual(readdirSync(path.join(fixture.warehouse, 'required')), []);
  });

  it('leaves nothing when it is cancelled while workers write', async () => {
    const { client } = fixture;
    await client.run(`CREATE TABLE endless (${COLUMNS}) ${STORAGES.orc}`);
    const operationHandle = await client.start('INSERT INTO endless SELECT a.* FROM source a, source b');
    await eventually(() => assert.equal(filesOf('endless').length, 1));
    await client.call('CancelOperation', { operationHandle });
    await eventually(() => assert.deepEqual(readdirSync(path.join(fixture.warehouse, 'endless')), []));
  });

  it('gives INT64 to just the Parquet file that has nanoseconds, however late they come', async () => {
    const late = '2020-01-01 00:00:00.000000001';
    await fixture.client.run(
      'CREATE TABLE times (id INT, t TIMESTAMP) PARTITIONED BY (p INT) STORED AS PARQUET',
      `INSERT INTO times SELECT id, timestamp(if(id = ${ROWS - 1}, '${late}', '2019-01-01 00:00:00.5')), id % 2 FROM source`,
    );
    assert.deepEqual(await fixture.client.rows('SELECT count(*), max(t) FROM times'), [[BigInt(ROWS), late]]);
    const types = filesOf('times')
      .sort()
      .map((file) =>
        footerOf(memoryFile(readFileSync(file)))
          .structs(FILE.schema)[2]
          .number(ELEMENT.type),
      );
    assert.deepEqual(types, [Physical.int96, Physical.int64]);
  });
});
