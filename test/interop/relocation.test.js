import assert from 'node:assert/strict';
import { existsSync, readFileSync, renameSync, statSync } from 'node:fs';
import path from 'node:path';
import { comparable } from '../iceberg/model.js';
import { temporaryDirectory, useServer } from '../support/server.js';
import { metadataLocation } from '../support/taxis.js';
import { startSpark } from './spark-iceberg.js';
import { python, run } from './tools.js';

const OURS = [1, 2, 3].flatMap((version) =>
  ['parquet', 'orc', 'avro'].map((format) => [`our${version}_${format}`, version, format]),
);
const THEIRS = [
  ['their1', 1, 'parquet'],
  ['their2_parquet', 2, 'parquet', "'write.delete.granularity' = 'partition'"],
  ['their2_orc', 2, 'orc', "'write.metadata.compression-codec' = 'gzip'"],
  ['their2_avro', 2, 'avro', "'write.delete.granularity' = 'partition'"],
  ['their3', 3, 'parquet'],
];

const local = (location) => location.replace(/^file:/, '');

const properties = (version, format, ...others) =>
  `TBLPROPERTIES (${[
    `'format-version' = '${version}'`,
    `'write.format.default' = '${format}'`,
    ...(version > 1 ? ['delete', 'update'].map((operation) => `'write.${operation}.mode' = 'merge-on-read'`) : []),
    ...others,
  ]})`;

const changes = (table) => [
  `INSERT INTO ${table} VALUES (1, 'a', 'x'), (2, 'b', 'x'), (3, 'c', 'y')`,
  `INSERT INTO ${table} VALUES (4, 'd', 'y'), (5, 'e', 'y'), (6, 'f', 'y'), (7, 'g', 'y'), (8, 'h', 'y')`,
  `DELETE FROM ${table} WHERE id IN (1, 3, 6, 7, 8)`,
  `UPDATE ${table} SET s = 'new' WHERE id = 4`,
];
const CHANGED = [
  [2, 'b', 'x'],
  [4, 'new', 'y'],
  [5, 'e', 'y'],
];

describe('Iceberg tables of a moved data directory, with Spark and PyIceberg', () => {
  const root = temporaryDirectory();
  const [former, present] = ['former', 'the present é place'].map((name) => path.join(root, name));
  const lakeIn = (dataDir) => path.join(dataDir, 'warehouse', 'lake');
  const fixture = useServer();
  let spark, lineage;

  async function inSpark(...statements) {
    let rows;
    for (const statement of statements) rows = await spark.ask('sql', statement);
    return rows;
  }

  const readWith = async (reader, table) =>
    comparable(await spark.ask(reader, await metadataLocation(fixture.client, table), 'true'));
  const readWithSkep = async (table) => comparable(await fixture.client.rows(`SELECT * FROM ${table}`));
  const lineageOf = async (table) =>
    comparable(await inSpark(`SELECT id, _row_id, _last_updated_sequence_number FROM ${table}`));

  before(async () => {
    await fixture.stop();
    fixture.dataDir = former;
    await fixture.start();
    const { client, server } = fixture;
    const columns = '(id BIGINT, s STRING, p STRING)';
    for (const [table, version, format] of OURS) {
      await client.run(
        `CREATE TABLE ${table} ${columns} PARTITIONED BY SPEC (p) STORED BY ICEBERG ${properties(version, format)}`,
        ...changes(table),
      );
    }

    await client.run(`CREATE TABLE pythons ${columns} PARTITIONED BY SPEC (p) STORED BY ICEBERG`);
    const program = `import pyarrow, pyiceberg.catalog
table = pyiceberg.catalog.load_catalog("skep", uri="${server.webUrl}iceberg").load_table("default.pythons")
table.append(pyarrow.table({"id": [1, 2, 4, 5], "s": ["a", "b", "new", "e"], "p": ["x", "x", "y", "y"]}))
table.delete("id = 1")`;
    await run(python(), ['-c', program]);

    spark = startSpark(root);
    await inSpark(
      'SET spark.sql.catalog.former = org.apache.iceberg.spark.SparkCatalog',
      'SET spark.sql.catalog.former.type = hadoop',
      `SET spark.sql.catalog.former.warehouse = ${lakeIn(former)}`,
    );
    for (const [table, ...options] of THEIRS) {
      await inSpark(
        `CREATE TABLE former.db.${table} ${columns} USING iceberg PARTITIONED BY (p) ${properties(...options)}`,
        ...changes(`former.db.${table}`),
      );
      await client.run(
        `CREATE EXTERNAL TABLE ${table} STORED BY ICEBERG LOCATION '${lakeIn(former)}/db/${table}'
         TBLPROPERTIES ('iceberg.catalog' = 'location_based_table')`,
      );
    }
    await inSpark(
      ...['table', 'partition'].map((kind) => `CALL former.system.compute_${kind}_stats('db.their2_parquet')`),
    );
    lineage = await lineageOf('former.db.their3');

    await fixture.stop();
    renameSync(former, present);
    fixture.dataDir = present;
    await fixture.start();
    await inSpark(
      'SET spark.sql.catalog.present = org.apache.iceberg.spark.SparkCatalog',
      'SET spark.sql.catalog.present.type = hadoop',
      `SET spark.sql.catalog.present.warehouse = ${lakeIn(present)}`,
    );
  });
  after(() => spark?.stop());

  for (const [table, , format] of [...OURS, ...THEIRS, ['pythons', 2, 'parquet']]) {
    it(`gives every reader the rows of ${table}`, async () => {
      assert.deepEqual(await readWithSkep(table), CHANGED);
      assert.deepEqual(await readWith('read', table), CHANGED);
      if (format === 'parquet') assert.deepEqual(await readWith('pyiceberg', table), CHANGED);
    });
  }

  it("keeps the row lineage of Spark's table", async () => {
    assert.deepEqual(await lineageOf('present.db.their3'), lineage);
  });

  it("points to Spark's statistics at their new place", async () => {
    const metadata = JSON.parse(readFileSync(local(await metadataLocation(fixture.client, 'their2_parquet')), 'utf8'));
    for (const [file] of [metadata.statistics, metadata['partition-statistics']])
      assert.equal(statSync(local(file['statistics-path'])).size, file['file-size-in-bytes']);
  });

  for (const [name, version] of THEIRS) {
    it(`lets Spark carry on with ${name}`, async () => {
      const table = `present.db.${name}`;
      const formats = (await inSpark(`SELECT DISTINCT file_format FROM ${table}.delete_files`)).flat();
      assert.equal(formats.length, version > 1 ? 1 : 0);
      await inSpark(`DELETE FROM ${table} WHERE id = 5`);
      if (version > 1)
        await inSpark(`CALL present.system.rewrite_position_delete_files('db.${name}', map('rewrite-all', 'true'))`);
      assert.deepEqual(comparable(await inSpark(`SELECT * FROM ${table}`)), CHANGED.slice(0, 2));
      assert.deepEqual(await readWithSkep(name), CHANGED.slice(0, 2));
      assert.ok(!existsSync(former));
    });
  }
});
