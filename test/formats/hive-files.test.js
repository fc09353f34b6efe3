import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { deflateSync, gzipSync } from 'node:zlib';
import avro from 'avsc';
import { memoryFile } from '../../dist/formats/files.js';
import { hadoopCompressor } from '../../dist/formats/hadoop-codecs.js';
import { withTrailer } from '../../dist/formats/parquet/footer.js';
import { Converted, ELEMENT, FILE } from '../../dist/formats/parquet/ids.js';
import { footerOf } from '../../dist/formats/parquet/schema.js';
import { temporaryDirectory, useServer } from '../support/server.js';
import { COLUMNS, ROWS, STORAGES } from './every-type.js';

describe("Hive's file formats", () => {
  const fixture = useServer();
  let tables = 0;
  const tableOver = async (files, declaration) => {
    const [directory, name] = [temporaryDirectory(), `t${tables++}`];
    for (const [file, bytes] of Object.entries(files)) writeFileSync(path.join(directory, file), bytes);
    await fixture.client.run(`CREATE EXTERNAL TABLE ${name} ${declaration} LOCATION '${directory}'`);
    return name;
  };
  const fileOf = (table) => {
    const directory = path.join(fixture.warehouse, table);
    const name = readdirSync(directory).find((entry) => !/^[._]/.test(entry));
    return readFileSync(path.join(directory, name));
  };

  for (const [name, storage] of Object.entries(STORAGES)) {
    it(`keeps every type in ${name}`, async () => {
      const { client } = fixture;
      await client.run(`CREATE TABLE ${name}_rows (${COLUMNS}) ${storage}`, `INSERT INTO ${name}_rows ${ROWS}`);
      const expected = await client.rows(`SELECT * FROM (${ROWS}) r ORDER BY id`);
      assert.deepEqual(await client.rows(`SELECT * FROM ${name}_rows ORDER BY id`), expected);
      assert.deepEqual(await client.rows(`SELECT count(*), max(id) FROM ${name}_rows WHERE s <> ''`), [[1n, 1]]);
    });
  }

  for (const [storage, codec, unit] of [
    ['SEQUENCEFILE', 'GzipCodec', 'RECORD'],
    ['SEQUENCEFILE', 'SnappyCodec', 'BLOCK'],
    ['RCFILE', 'Lz4Codec', 'BLOCK'],
    ['RCFILE', 'ZStandardCodec', 'BLOCK'],
  ]) {
    it(`compresses a ${storage} with ${codec}, and names it when it is cut short`, async () => {
      const [client, table] = [await fixture.connect(), codec.toLowerCase()];
      await client.run(
        'SET hive.exec.compress.output=true',
        `SET mapreduce.output.fileoutputformat.compress.codec=org.apache.hadoop.io.compress.${codec}`,
        `SET mapreduce.output.fileoutputformat.compress.type=${unit}`,
        `CREATE TABLE ${table} STORED AS ${storage} AS SELECT pos, repeat('x', 400) AS s FROM (SELECT posexplode(split(space(2999), ' '))) p`,
      );
      assert.deepEqual(await client.rows(`SELECT sum(pos), sum(length(s)) FROM ${table}`), [[4498500n, 1200000n]]);
      assert.ok(fileOf(table).length < 200_000);
      const cut = await tableOver({ cut: fileOf(table).subarray(0, -3) }, `(pos INT) STORED AS ${storage}`);
      await assert.rejects(client.rows(`SELECT * FROM ${cut}`), /Cannot read .*\/cut\. It is truncated or corrupt/);
    });
  }

  it('reads the text cells of an RCFile from before binary ones were the default', async () => {
    const { client } = fixture;
    await client.run(
      `CREATE TABLE old_rc (n INT, s STRING) ${STORAGES.rc_text}`,
      "INSERT INTO old_rc VALUES (7, ''), (42, NULL)",
    );
    const table = await tableOver({ old: fileOf('old_rc') }, '(n INT, s STRING) STORED AS RCFILE');
    assert.deepEqual(await client.rows(`SELECT * FROM ${table} ORDER BY n`), [
      [7, ''],
      [42, null],
    ]);
  });

  it("reads a Parquet value whole that is too wide for its column's UINT_8", async () => {
    await fixture.client.run('CREATE TABLE wide STORED AS PARQUET AS SELECT explode(array(7, 300)) n');
    const file = fileOf('wide');
    const footer = footerOf(memoryFile(file));
    const [root, column] = footer.structs(FILE.schema);
    const schema = [root, column.without([ELEMENT.logical]).withInt32(ELEMENT.converted, Converted.uint8)];
    const narrow = Buffer.concat([file, withTrailer(footer.with(FILE.schema, schema).encode())]);
    const table = await tableOver({ narrow }, '(n INT) STORED AS PARQUET');
    assert.deepEqual(await fixture.client.rows(`SELECT n FROM ${table}`), [[7], [300]]);
    assert.deepEqual(await fixture.client.rows(`SELECT n FROM ${table} WHERE n > 255`), [[300]]);
  });

  for (const [i, [field, value]] of [
    ['INT', '1'],
    ['STRUCT<y:INT>', '{"y":1}'],
    ['STRUCT<x:INT>', '{"x":1}'],
  ].entries()) {
    it(`reads a two-level Parquet list of STRUCT<x:${field}>, also as an Iceberg table`, async () => {
      // Spark's legacy form for elements that cannot be NULL: the struct itself repeats, under the name `array`.
      const made = value.replace(/\{(.*):(.*)\}/, 'named_struct($1, $2)');
      await fixture.client.run(`CREATE TABLE list${i} STORED AS PARQUET AS SELECT array(${made}, NULL) c`);
      const file = fileOf(`list${i}`);
      const footer = footerOf(memoryFile(file));
      const [root, list, repeated, element, ...rest] = footer.structs(FILE.schema);
      const named = (node, name) => node.with(ELEMENT.name, Buffer.from(name));
      const schema = [root, list, named(repeated, 'array'), named(element, 'x'), ...rest];
      const legacy = Buffer.concat([file, withTrailer(footer.with(FILE.schema, schema).encode())]);
      const table = await tableOver({ legacy }, `(c ARRAY<STRUCT<x:${field}>>) STORED AS PARQUET`);
      const expected = [[`[{"x":${value}},{"x":null}]`]];
      assert.deepEqual(await fixture.client.rows(`SELECT c FROM ${table}`), expected);
      await fixture.client.run(`ALTER TABLE ${table} CONVERT TO ICEBERG`);
      assert.deepEqual(await fixture.client.rows(`SELECT c FROM ${table}`), expected);
    });
  }

  it('reads and writes the Avro files of another library', async () => {
    const { client } = fixture;
    const fields = [
      { name: 'skipped', type: { type: 'map', values: { type: 'array', items: ['null', 'double'] } } },
      { name: 'N', type: 'long' },
      { name: 'at', type: { type: 'long', logicalType: 'timestamp-micros' } },
    ];
    const encoder = new avro.streams.BlockEncoder({ type: 'record', name: 'r', fields }, { codec: 'deflate' });
    encoder.end({ skipped: { k: [1.5, null] }, N: -(2 ** 40), at: -1 });
    const bytes = Buffer.concat(await encoder.toArray());
    const table = await tableOver({ 'a.avro': bytes }, '(n BIGINT, `at` TIMESTAMP) STORED AS AVRO');
    await client.run(
      'SET hive.local.time.zone=Asia/Tokyo',
      `CREATE TABLE copied STORED AS AVRO AS SELECT * FROM ${table}`,
    );
    assert.deepEqual(await client.rows(`SELECT * FROM ${table}`), [[-(2n ** 40n), '1970-01-01 08:59:59.999999']]);
    const records = await new avro.streams.BlockDecoder().end(fileOf('copied')).toArray();
    assert.deepEqual(
      records.map((record) => ({ ...record })),
      [{ n: -(2 ** 40), at: 9 * 3600_000 - 1 }],
    );
  });

  it('reads compressed text, and names a file that is cut short', async () => {
    const plain = Buffer.from('1\n2\n');
    const bzip2 = Buffer.from(
      '425a68393141592653594b950bbb000001480000103000200030cc0c7a8271772453850904b950bbb0',
      'hex',
    );
    const files = { 'a.gz': gzipSync(plain), 'a.deflate': deflateSync(plain), 'a.bz2': bzip2 };
    for (const [ending, codec] of [
      ['zst', 'zstd'],
      ['snappy', 'snappy'],
      ['lz4', 'lz4'],
    ]) {
      files[`a.${ending}`] = Buffer.from((await hadoopCompressor(codec))(plain));
    }
    const twice = { 'b.bz2': Buffer.concat([bzip2, bzip2]), _SUCCESS: 'x', '.a.crc': 'x', 'empty.gz': '' };
    const table = await tableOver({ ...files, ...twice }, '(n INT)');
    assert.deepEqual(await fixture.client.rows(`SELECT count(*), sum(n) FROM ${table}`), [[16n, 24n]]);
    for (const [name, bytes] of Object.entries(files)) {
      const cut = await tableOver({ [name]: bytes.subarray(0, -2) }, '(n INT)');
      await assert.rejects(
        fixture.client.rows(`SELECT * FROM ${cut}`),
        new RegExp(`${name}. It is truncated or corrupt`),
      );
    }
  });

  for (const [charset, word, hex] of [
    ['GBK', '中文', '312cd6d0cec40a'],
    ['ISO8859_1', 'Müller', '312c4dfc6c6c65720a'],
    ['UTF-16', '上', 'feff0031002c4e0a000a'],
    ['UTF-16LE', '上', '31002c000a4e0a00'],
    ['UTF-32', '上', '000000310000002c00004e0a0000000a'],
  ]) {
    it(`reads and writes ${charset}`, async () => {
      const table = charset.replace('-', '').toLowerCase();
      await fixture.client.run(
        `CREATE TABLE ${table} (n INT, s STRING) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' TBLPROPERTIES ('serialization.encoding'='${charset}')`,
        `INSERT INTO ${table} VALUES (1, '${word}')`,
      );
      assert.equal(fileOf(table).toString('hex'), hex);
      assert.deepEqual(await fixture.client.rows(`SELECT * FROM ${table}`), [[1, word]]);
    });
  }

  for (const [charset, origin, hex] of [
    ['UTF-16', 'little-endian, as Windows and earlier releases write it', 'fffe31002c00e9000a0032002c0062000a00'],
    ['UTF-16', 'big-endian when it has no mark', '0031002c00e9000d000a0032002c0062'],
    ['UTF-16', 'as Hive writes it', 'feff0031002c00e90afeff0032002c00620a'],
    ['UTF-16LE', 'as Hive writes it', '31002c00e9000a32002c0062000a'],
    ['UTF-16LE', 'with a mark', 'fffe31002c00e9000a0032002c006200'],
    ['UTF-16BE', 'as Hive writes it', '0031002c00e90a0032002c00620a'],
    ['GBK', "after UTF-8's mark", 'efbbbf312ca8a60a322c620a'],
    ['UTF-32', 'little-endian', 'fffe0000310000002c000000e90000000a000000320000002c00000062000000'],
  ]) {
    it(`reads ${charset} ${origin}`, async () => {
      const table = await tableOver(
        { data: Buffer.from(hex, 'hex') },
        `(n INT, s STRING) ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe'
        WITH SERDEPROPERTIES ('field.delim' = ',', 'serialization.encoding' = '${charset}')`,
      );
      assert.deepEqual(await fixture.client.rows(`SELECT concat(n, s) FROM ${table}`), [['1é'], ['2b']]);
    });
  }

  it('finds a record delimiter that overlaps itself, wherever the file is cut to be read', async () => {
    const records = Array.from({ length: 500_000 }, (_, i) => `|${'é'.repeat(i % 3)}x`);
    const table = await tableOver({ 'data.gz': gzipSync(records.join('|||')) }, '(s STRING)');
    await fixture.client.run(`ALTER TABLE ${table} SET TBLPROPERTIES ('textinputformat.record.delimiter' = '|||')`);
    assert.deepEqual(await fixture.client.rows(`SELECT s, count(*) FROM ${table} GROUP BY s ORDER BY s`), [
      ['|x', 166_667n],
      ['|éx', 166_667n],
      ['|ééx', 166_666n],
    ]);
  });

  it('reads a deflate file of several streams, and refuses other bytes after one', async () => {
    const streams = [deflateSync('a\n'.repeat(2_000_000)), deflateSync(''), deflateSync('b\n')];
    const merged = await tableOver({ 'a.deflate': Buffer.concat(streams) }, '(s STRING)');
    assert.deepEqual(await fixture.client.rows(`SELECT count(*), max(s) FROM ${merged}`), [[2_000_001n, 'b']]);
    const spoiled = await tableOver({ 'a.deflate': Buffer.concat([...streams, Buffer.from('junk')]) }, '(s STRING)');
    await assert.rejects(fixture.client.rows(`SELECT * FROM ${spoiled}`), /a.deflate. It is truncated or corrupt/);
  });

  it('reads a line that has every character but the line breaks', async () => {
    const points = Array.from({ length: 0x110000 }, (_, point) => String.fromCodePoint(point));
    const line = points.filter((each) => each.isWellFormed() && !'\n\r'.includes(each)).join('');
    const table = await tableOver({ data: Buffer.concat([Buffer.from(line), Buffer.of(0xe9)]) }, '(s STRING)');
    await fixture.client.run(
      `ALTER TABLE ${table} SET SERDEPROPERTIES ('serialization.last.column.takes.rest' = 'true')`,
    );
    const [[stored]] = await fixture.client.rows(`SELECT hex(s) FROM ${table}`);
    assert.ok(stored.toLowerCase() === `${Buffer.from(line).toString('hex')}e9`);
  });

  it('writes a delimiter above 127 to a SequenceFile as one byte', async () => {
    await fixture.client.run(
      "CREATE TABLE thorn ROW FORMAT DELIMITED FIELDS TERMINATED BY '-2' STORED AS SEQUENCEFILE AS SELECT 'a', 'b'",
    );
    assert.equal(fileOf('thorn').subarray(-3).toString('hex'), '61fe62');
  });

  it('refuses a character that the encoding lacks', () =>
    assert.rejects(
      fixture.client.run("INSERT INTO iso8859_1 VALUES (2, '中')"),
      /^[^.]*\. The table's .* has no character '中'/,
    ));

  it('reads any mix of line endings, after a byte-order mark and with none at the end', async () => {
    const files = { mixed: '\uFEFF1,a\r\n2,b\n3,c\r4,d', windows: '5,e\r\n6,f\r\n' };
    const expected = [...'abcdef'].map((letter, i) => [i + 1, letter]);
    for (const format of ["DELIMITED FIELDS TERMINATED BY ','", "DELIMITED FIELDS TERMINATED BY ',' ESCAPED BY '!'"]) {
      const table = await tableOver(files, `(n INT, s STRING) ROW FORMAT ${format}`);
      assert.deepEqual(await fixture.client.rows(`SELECT * FROM ${table} ORDER BY n`), expected);
    }
  });
});
