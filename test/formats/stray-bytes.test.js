// Strings with bytes that are not UTF-8. The expected values are those of Hive 4.0.1.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { temporaryDirectory, useServer } from '../support/server.js';

const STORED = ['636166E9', '636166E8', '636166C3A9', '636166EFBFBD', 'A378E282', '6361667A', 'EDA08041'];
const REPLACED = STORED.map((hex) => hex.replace(/E9$|E8$|^A3|E282|EDA080/g, 'EFBFBD'));
const SHOWN = REPLACED.map((hex) => Buffer.from(hex, 'hex').toString());
const LINES = Buffer.from(STORED.map((hex, i) => `3${i}01${hex}0A`).join(''), 'hex');

describe('strings that are not UTF-8', () => {
  const fixture = useServer();
  const run = (...statements) => fixture.client.run(...statements);
  const column = async (query) => (await fixture.client.rows(query)).flat();
  const each = (expression, table = 'raw') => column(`SELECT ${expression} FROM ${table} ORDER BY id`);
  const tableOver = async (name, contents, declaration) => {
    const directory = temporaryDirectory();
    writeFileSync(path.join(directory, 'data'), contents);
    await run(`CREATE EXTERNAL TABLE ${name} ${declaration} LOCATION '${directory}'`);
  };
  const filesOf = (table) =>
    readdirSync(path.join(fixture.warehouse, table), { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile() && !entry.name.startsWith('.'))
      .map((entry) => path.join(entry.parentPath, entry.name));
  /** As a writer that checks nothing would have left a table's uncompressed Parquet files. */
  const spoil = (files) => {
    for (const file of files) {
      const stored = readFileSync(file, 'latin1');
      if (stored.startsWith('PAR1'))
        writeFileSync(file, stored.replaceAll('cafQ', 'caf\xe9').replaceAll('cafP', 'caf\xe8'), 'latin1');
    }
  };

  before(() => tableOver('raw', LINES, '(id INT, s STRING)'));

  it('shows U+FFFD to the client, also in a nested value', async () => {
    assert.deepEqual(await each('s'), SHOWN);
    assert.deepEqual(
      await each('array(s)'),
      SHOWN.map((text) => `["${text}"]`),
    );
  });

  it('keeps them distinct, joins them and orders them by their bytes', async () => {
    assert.deepEqual(await column('SELECT count(DISTINCT s) FROM raw'), [7n]);
    assert.deepEqual(await column('SELECT count(*) FROM raw a JOIN raw b ON a.s = b.s'), [7n]);
    assert.deepEqual(await column('SELECT hex(s) FROM raw ORDER BY s'), STORED.toSorted());
    assert.deepEqual(await column("SELECT hex(min(s)) FROM raw WHERE s > 'café'"), ['636166E8']);
  });

  it('gives the bytes to casts, digests and hashes', async () => {
    for (const same of ['s', 'binary(s)', 'string(binary(s))', 'coalesce(s, "")', 'map_keys(map(s, 1))[0]'])
      assert.deepEqual(await each(`hex(${same})`), STORED);
    const query =
      'SELECT md5(s), crc32(s), hash(s), murmur_hash(s), substr(sha1(s), 1, 6), ascii(s) FROM raw WHERE id = 4';
    assert.deepEqual(await column(query), [
      '1282003f2d879ac77d9d40fd0597ea70',
      1267082109n,
      -2656299,
      -361786681,
      '782f37',
      -93,
    ]);
  });

  it('gives U+FFFD to what works on characters', async () => {
    for (const same of [
      'concat(s, "")',
      'trim(s)',
      'CAST(s AS VARCHAR(4))',
      'encode(s, "UTF-8")',
      'concat_ws("", array(s))',
    ])
      assert.deepEqual(await each(`hex(${same})`), REPLACED);
    assert.deepEqual(await each('length(s)'), [4, 4, 4, 4, 3, 4, 2]);
    assert.deepEqual(await each("regexp_replace(s, '\\uFFFD', '')"), ['caf', 'caf', 'café', 'caf', 'x', 'cafz', 'A']);
    assert.deepEqual(await column("SELECT hex(CAST(unhex('61E9') AS STRING))"), ['61EFBFBD']);
  });

  const serde = (name) => `ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.${name}'`;
  for (const [i, [storage, expected]] of [
    ['STORED AS TEXTFILE', STORED],
    ["ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\177' ESCAPED BY '\\\\'", STORED],
    ["ROW FORMAT DELIMITED FIELDS TERMINATED BY '-2'", STORED],
    ["ROW FORMAT DELIMITED FIELDS TERMINATED BY '-2' STORED AS SEQUENCEFILE", STORED],
    [`${serde('MultiDelimitSerDe')} WITH SERDEPROPERTIES ('field.delim' = '€€')`, STORED],
    ["TBLPROPERTIES ('hive.serialization.extend.additional.nesting.levels' = 'true')", STORED],
    ['STORED AS SEQUENCEFILE', STORED],
    [`${serde('lazybinary.LazyBinarySerDe')} STORED AS SEQUENCEFILE`, STORED],
    ['STORED AS RCFILE', STORED],
    [`${serde('columnar.ColumnarSerDe')} STORED AS RCFILE`, STORED],
    ['STORED AS ORC', STORED],
    ['STORED AS PARQUET', REPLACED],
    ['STORED AS AVRO', REPLACED],
    ['STORED AS JSONFILE', REPLACED],
    ["TBLPROPERTIES ('serialization.encoding' = 'UTF-16')", REPLACED],
    ['STORED BY ICEBERG', REPLACED],
    ['STORED BY ICEBERG STORED AS ORC', REPLACED],
    ['STORED BY HUDI', REPLACED],
  ].entries()) {
    it(`${expected === STORED ? 'keeps' : 'replaces'} the bytes in a copy ${storage}`, async () => {
      await run(
        `CREATE TABLE copy${i} ${storage} AS SELECT id, s, named_struct('f', array(map('k', s))) AS n FROM raw`,
      );
      assert.deepEqual(await each('hex(s)', `copy${i}`), expected);
      assert.deepEqual(await each("hex(n.f[0]['k'])", `copy${i}`), expected);
      assert.deepEqual(await each('length(s)', `copy${i}`), [4, 4, 4, 4, 3, 4, 2]);
    });
  }

  it('keeps the last of the keys of a map that become equal', async () => {
    await tableOver(
      'keyed',
      Buffer.from('\xe9\x031\x02\xe8\x032\x02a\x033\n\\N\n\n', 'latin1'),
      '(m MAP<STRING, INT>)',
    );
    await run('CREATE TABLE merged STORED AS PARQUET AS SELECT * FROM keyed');
    assert.deepEqual(await column('SELECT m FROM merged'), ['{"\ufffd":2,"a":3}', null, '{}']);
  });

  it('copies a text file byte for byte, also from BINARY', async () => {
    await tableOver('blobs', LINES, '(id INT, b BINARY)');
    await run("ALTER TABLE blobs SET SERDEPROPERTIES ('hive.serialization.decode.binary.as.base64' = 'false')");
    await run('CREATE TABLE same AS SELECT * FROM raw', 'CREATE TABLE recast AS SELECT id, string(b) FROM blobs');
    for (const table of ['same', 'recast']) assert.deepEqual(readFileSync(filesOf(table)[0]), LINES);
  });

  it("replaces them where Hive reads Java's strings, and in the name of a partition", async () => {
    await tableOver(
      'csv',
      LINES,
      `(id STRING, s STRING) ${serde('OpenCSVSerde')} WITH SERDEPROPERTIES ('separatorChar' = '\\001')`,
    );
    await tableOver('bounded', LINES, '(id INT, s VARCHAR(4))');
    await run('CREATE TABLE parts (id INT) PARTITIONED BY (s STRING)', 'INSERT INTO parts SELECT * FROM raw');
    for (const table of ['csv', 'bounded', 'parts']) assert.deepEqual(await each('hex(s)', table), REPLACED);
  });

  it('finds them through an index', async () => {
    await run('CREATE TABLE indexed AS SELECT * FROM raw', "CREATE INDEX by_s ON TABLE indexed (s) AS 'COMPACT'");
    assert.deepEqual(await column("SELECT id FROM indexed WHERE s > 'z' AND s < 'é'"), [4]);
    assert.deepEqual(await column("SELECT id FROM indexed WHERE CAST(s AS BINARY) = unhex('636166E9')"), [0]);
  });

  it('neither skips nor deletes a file by its bounds once it is an Iceberg table', async () => {
    await run(
      'CREATE EXTERNAL TABLE converted STORED AS ORC AS SELECT * FROM raw WHERE id = 0',
      'ALTER TABLE converted CONVERT TO ICEBERG',
      "DELETE FROM converted WHERE s > 'caf\uF000'",
    );
    assert.deepEqual(await column("SELECT hex(s) FROM converted WHERE s < 'caf\uF000'"), [STORED[0]]);
  });

  const UNCOMPRESSED = {
    native: "STORED AS PARQUET TBLPROPERTIES ('parquet.compression' = 'uncompressed')",
    iceberg: "STORED BY ICEBERG TBLPROPERTIES ('write.parquet.compression-codec' = 'uncompressed')",
    hudi: "STORED BY HUDI TBLPROPERTIES ('hoodie.parquet.compression.codec' = 'uncompressed')",
  };
  for (const [kind, storage] of Object.entries(UNCOMPRESSED)) {
    const create = async (table) => {
      await run(`CREATE TABLE ${table} (id INT, s STRING, n STRUCT<f: ARRAY<MAP<STRING, STRING>>, g: INT>) ${storage}`);
      for (const [id, s] of ['cafQ', 'café', 'cafP'].entries())
        await run(`INSERT INTO ${table} SELECT ${id}, '${s}', named_struct('f', array(map('k', '${s}')), 'g', 1)`);
      spoil(filesOf(table));
    };
    const expected = ['636166E9', '636166C3A9', '636166E8'];

    it(`reads them from the Parquet files of a ${kind} table`, async () => {
      await create(`${kind}_read`);
      assert.deepEqual(await each('hex(s)', `${kind}_read`), expected);
      assert.deepEqual(await each("hex(n.f[0]['k'])", `${kind}_read`), expected);
      assert.deepEqual(await each('upper(s)', `${kind}_read`), ['CAF\ufffd', 'CAFÉ', 'CAF\ufffd']);
      assert.deepEqual(await column(`SELECT id FROM ${kind}_read WHERE s = 'café'`), [1]);
    });

    it(`starts a write again that meets them in a ${kind} table`, async () => {
      await create(`${kind}_source`);
      await run(
        `CREATE TABLE ${kind}_target (s STRING) PARTITIONED BY (id INT) STORED AS ORC`,
        `INSERT INTO ${kind}_target SELECT s, id FROM ${kind}_source`,
      );
      assert.deepEqual(await each('hex(s)', `${kind}_target`), expected);
    });
  }

  it('warns of a format that replaces them, also among the targets of a multi-insert', async () => {
    await run('CREATE TABLE kept (id INT, s STRING)', 'CREATE TABLE warned (id INT, s STRING) STORED AS PARQUET');
    const { log } = await fixture.client.execute(
      'FROM (SELECT * FROM raw WHERE rand() < 2) r INSERT INTO kept SELECT * INSERT INTO warned SELECT *',
    );
    assert.deepEqual([await each('hex(s)', 'kept'), await each('hex(s)', 'warned')], [STORED, REPLACED]);
    assert.match(log.join('\n'), /WARN.*not UTF-8.*U\+FFFD/);
  });

  for (const [table, rewrite] of [
    ['iceberg_source', 'ALTER TABLE iceberg_source COMPACT "major"'],
    ['hudi_source', 'UPDATE hudi_source SET id = id + 10'],
  ]) {
    it(`refuses to lose those that are stored: ${rewrite}`, async () => {
      await assert.rejects(run(rewrite), /would lose bytes that are not UTF-8, in 'caf\ufffd'/);
      assert.deepEqual(await each('hex(s)', table), ['636166E9', '636166C3A9', '636166E8']);
      await run(`UPDATE ${table} SET s = decode(binary(s), 'ISO-8859-1'), n = NULL WHERE id <> 1`, rewrite);
      assert.deepEqual(await each('s', table), ['café', 'café', 'cafè']);
    });
  }

  it('refuses to lose those that are stored when it concatenates Parquet files', async () => {
    await assert.rejects(run('ALTER TABLE native_source CONCATENATE'), /would lose bytes that are not UTF-8/);
    assert.deepEqual(await each('hex(s)', 'native_source'), ['636166E9', '636166C3A9', '636166E8']);
  });

  describe('in a Parquet file that is reached after the first rows were sent', () => {
    // More than the engine reads ahead.
    const ROWS = 300_000;
    const create = async (table) => {
      await run(`CREATE TABLE ${table} (id INT, s STRING) ${UNCOMPRESSED.native}`);
      for (const i of [0, 1, 2, 3])
        await run(
          `INSERT INTO ${table} SELECT pos + ${i * ROWS}, 'cafQ' FROM (SELECT posexplode(split(space(${ROWS - 1}), ' '))) p`,
        );
      spoil(filesOf(table).sort().slice(-1));
    };
    const assertWhole = (rows) => {
      assert.equal(rows.length, 4 * ROWS);
      assert.equal(new Set(rows.map(([id]) => id)).size, 4 * ROWS);
      assert.equal(rows.filter(([, s]) => s === 'caf\ufffd').length, ROWS);
    };

    it('goes on where it was', async () => {
      await create('late');
      assertWhole(await fixture.client.rows('SELECT * FROM late'));
    });

    it('asks for a second run if the rows may come in another order', async () => {
      await create('joined');
      const query = 'SELECT id, s FROM joined WHERE id + 9 NOT IN (1, 2, 3, 4, 5, 6, 8)';
      await assert.rejects(fixture.client.rows(query), /has a string that is not UTF-8.*Run the query again/);
      assertWhole(await fixture.client.rows(query));
    });
  });
});
