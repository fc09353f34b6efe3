// Iceberg's files hold absolute paths, which a server rewrites when it finds that its data directory has moved.
import assert from 'node:assert/strict';
import { cpSync, linkSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { decodeContainer, encodeContainer } from '../../dist/formats/avro/container.js';
import { typeFor } from '../../dist/storage/iceberg/format/avro-files.js';
import { deleteEqual } from '../support/equality-deletes.js';
import { temporaryDirectory, useServer } from '../support/server.js';
import { metadataLocation } from '../support/taxis.js';

const FILE_PATH_ID = 2147483546;
const FORMATS = ['parquet', 'orc', 'avro'];
const VERSIONED = [1, 2, 3].flatMap((version) => FORMATS.map((format) => [`v${version}_${format}`, version, format]));
const TABLES = [
  ...VERSIONED.map(([table]) => table),
  'gzipped',
  'elsewhere',
  'converted',
  'overlay',
  'expired',
  'imitated',
];

const local = (location) => location.replace('file:', '');
const quoted = (text) => `'${text.replaceAll("'", "\\'")}'`;

const filesIn = (directory) =>
  readdirSync(directory, { recursive: true })
    .map((name) => path.join(directory, name))
    .filter((file) => statSync(file).isFile())
    .sort();

const contentsOf = (directory) => new Map(filesIn(directory).map((file) => [file, readFileSync(file)]));

async function textOf(file) {
  const bytes = readFileSync(file);
  if (file.endsWith('.gz.metadata.json')) return gunzipSync(bytes).toString();
  if (!file.endsWith('.avro')) return bytes.toString();
  const spelled = (_, value) =>
    value?.type === 'Buffer' ? Buffer.from(value.data).toString() : typeof value === 'bigint' ? String(value) : value;
  return JSON.stringify(await decodeContainer(bytes, typeFor), spelled);
}

/** Leaves the ids 2, 4 and 5, after a merge-on-read DELETE and UPDATE where the table's version has them. */
const changes = (table) => [
  `INSERT INTO ${table} VALUES (1, 'a', 'x'), (2, 'b', 'x'), (3, 'c', 'y'), (4, 'd', 'y'), (5, 'e', 'y')`,
  `DELETE FROM ${table} WHERE id IN (1, 3)`,
  `UPDATE ${table} SET s = 'new' WHERE id = 4`,
];
const CHANGED = [
  [2, 'b', 'x'],
  [4, 'new', 'y'],
  [5, 'e', 'y'],
];

describe('Iceberg tables in a data directory that changes its place', () => {
  const root = temporaryDirectory();
  const [first, second, third] = ["first é'%41 place", "a longer second 东京'%20 place", '3'].map((name) =>
    path.join(root, name),
  );
  const fixture = useServer();
  const recorded = new Map();
  let original, earlierMetadata, imitatedMetadata;

  const rowsOf = (table) => fixture.client.rows(`SELECT * FROM ${table} ORDER BY id`);
  const record = async (query) => recorded.set(query, await fixture.client.rows(query));

  async function restartAt(dataDir, prepare) {
    await fixture.stop();
    prepare?.();
    fixture.dataDir = dataDir;
    await fixture.start();
  }

  async function createTables() {
    const { client, warehouse } = fixture;
    const create = (table, properties = {}, clauses = '') => {
      const modes = ['delete', 'update'].map((operation) => [`write.${operation}.mode`, 'merge-on-read']);
      const pairs = [...modes, ...Object.entries(properties)].map((pair) => pair.map(quoted).join('='));
      return client.run(
        `CREATE TABLE ${table} (id INT, s STRING) PARTITIONED BY (p STRING) STORED BY ICEBERG ${clauses} TBLPROPERTIES (${pairs})`,
        ...changes(table),
      );
    };
    for (const [table, version, format] of VERSIONED)
      await create(table, { 'format-version': String(version) }, `STORED AS ${format}`);
    await create('gzipped', {
      'write.metadata.compression-codec': 'gzip',
      'write.metadata.previous-versions-max': '1',
    });
    await create('elsewhere', {
      'write.data.path': `file://${warehouse}/rows`,
      'write.metadata.path': `${warehouse}/books`,
    });
    await create(
      'overlay',
      { 'iceberg.catalog': 'location_based_table' },
      `LOCATION ${quoted(`${warehouse}/by_location`)}`,
    );
    await create('expired');
    await create('equal');
    await client.run(
      'OPTIMIZE TABLE expired REWRITE DATA',
      'ALTER TABLE expired EXECUTE EXPIRE_SNAPSHOTS RETAIN LAST 1',
      'CREATE EXTERNAL TABLE converted (id INT, s STRING) PARTITIONED BY (p STRING) STORED AS ORC',
      changes('converted')[0],
      "ALTER TABLE converted CONVERT TO ICEBERG TBLPROPERTIES ('write.delete.mode'='merge-on-read')",
      ...changes('converted').slice(1),
    );
    await deleteEqualRow(client);
    await create('imitated');
    await imitateOtherWriters(client);
    earlierMetadata = path.relative(first, local(await metadataLocation(client, 'v2_parquet')));
    for (const table of ['v2_parquet', 'v3_parquet']) {
      await client.run(
        `ALTER TABLE ${table} CREATE TAG kept`,
        `ALTER TABLE ${table} CREATE BRANCH side`,
        `DELETE FROM default.${table}.branch_side WHERE id = 5`,
      );
      for (const part of ['tag_kept', 'branch_side'])
        await record(`SELECT * FROM default.${table}.${part} ORDER BY id`);
      for (const [id] of await client.rows(`SELECT snapshot_id FROM default.${table}.snapshots`))
        await record(`SELECT * FROM ${table} FOR SYSTEM_VERSION AS OF ${id} ORDER BY id`);
    }
    for (const format of FORMATS)
      await record(`SELECT id, row__lineage__id, last__updated__sequence__number FROM v3_${format} ORDER BY id`);
  }

  async function deleteEqualRow(client) {
    // The helper puts a location into a statement as it is.
    const escaping = {
      rows: (statement) => client.rows(statement),
      run: (statement) => client.run(statement.replace(first, quoted(first).slice(1, -1))),
    };
    await deleteEqual(escaping, 'equal', [1], "(5, '', 'y')");
  }

  /** Truncates the bounds of position deletes, and adds to the metadata what Skep never writes. */
  async function imitateOtherWriters(client) {
    const prefix = `file:${path.join(root, 'fi')}`;
    for (const [manifest] of await client.rows('SELECT path FROM default.imitated.manifests WHERE content = 1')) {
      let schema;
      const entries = await decodeContainer(readFileSync(local(manifest)), (text) => typeFor((schema = text)));
      for (const { data_file: file } of entries) {
        file.lower_bounds.find(({ key }) => key === FILE_PATH_ID).value = Buffer.from(`${prefix}r`);
        file.upper_bounds.find(({ key }) => key === FILE_PATH_ID).value = Buffer.from(`${prefix}s`);
      }
      writeFileSync(local(manifest), await encodeContainer(schema, typeFor(schema), entries, {}));
    }
    imitatedMetadata = local(await metadataLocation(client, 'imitated'));
    const directory = JSON.stringify(`${fixture.warehouse}/imitated/{"other"}`);
    const edited = readFileSync(imitatedMetadata, 'utf8')
      .replace('{', '{ "unknown" : {"id": 9007199254740993, "share": 1.10, "note": "\\"}\\u00e9"},\n')
      .replace(
        '"properties":{',
        `$& "write.object-storage.path" : ${directory}, "write.folder-storage.path": ${directory},`,
      );
    writeFileSync(imitatedMetadata, edited);
  }

  async function assertSameRows() {
    for (const table of TABLES) assert.deepEqual(await rowsOf(table), CHANGED, table);
    assert.deepEqual(await rowsOf('equal'), CHANGED.slice(0, 2));
    for (const [query, rows] of recorded) assert.deepEqual(await fixture.client.rows(query), rows, query);
  }

  before(async () => {
    await restartAt(first);
    await createTables();
    await assertSameRows();
    await restartAt(second, () => {
      original = contentsOf(first);
      cpSync(first, second, { recursive: true });
      // As `cp -l` would, so that a write into a file of the copy shows in the original.
      for (const file of filesIn(path.join(first, 'warehouse'))) {
        const copy = path.join(second, path.relative(first, file));
        rmSync(copy);
        linkSync(file, copy);
      }
    });
  });

  it('reads the same rows in a copy, in every snapshot, branch and tag, with the same lineage', assertSameRows);

  it('leaves the former path in no file', async () => {
    // The helper for equality deletes leaves files behind that no metadata names.
    const files = filesIn(fixture.warehouse).filter((file) => !file.startsWith(path.join(fixture.warehouse, 'equal/')));
    const texts = await Promise.all(files.map(textOf));
    const holding = (name) => files.filter((_, i) => texts[i].includes(name));
    assert.deepEqual(holding(path.basename(first)), []);
    for (const suffix of ['.gz.metadata.json', '.avro', '-deletes.parquet', '.puffin'])
      assert.ok(
        holding(second).some((file) => file.endsWith(suffix)),
        suffix,
      );
  });

  it('changes nothing but the locations in a metadata file', () => {
    const copy = readFileSync(imitatedMetadata.replace(first, second), 'utf8');
    assert.equal(copy, readFileSync(imitatedMetadata, 'utf8').replaceAll(first, second));
  });

  it('records the new sizes of manifests and delete files', async () => {
    for (const table of ['v2_orc', 'v3_avro']) {
      for (const query of [
        `path, length FROM default.${table}.all_manifests`,
        `file_path, file_size_in_bytes FROM default.${table}.all_delete_files`,
      ]) {
        const files = await fixture.client.rows(`SELECT ${query}`);
        assert.ok(files.length > 1, query);
        for (const [file, bytes] of files) assert.equal(Number(bytes), statSync(local(file)).size, file);
      }
    }
  });

  it('reads the same rows after a further move, when neither former place exists', async () => {
    const aside = path.join(root, 'aside');
    await restartAt(third, () => {
      renameSync(second, third);
      renameSync(first, aside);
    });
    try {
      await assertSameRows();
    } finally {
      renameSync(aside, first);
    }
  });

  it('can go back to an earlier metadata file', async () => {
    const { client, dataDir } = fixture;
    const earlier = `file:${path.join(dataDir, earlierMetadata)}`;
    assert.ok((await client.rows('SELECT file FROM default.v2_parquet.metadata_log_entries')).flat().includes(earlier));
    await client.run(`ALTER TABLE v2_parquet SET TBLPROPERTIES ('metadata_location' = ${quoted(earlier)})`);
    assert.deepEqual(await client.rows('SELECT name FROM default.v2_parquet.refs'), [['main']]);
    assert.deepEqual(await rowsOf('v2_parquet'), CHANGED);
  });

  it('leaves the original as it was, whatever the copy does', async () => {
    const { client, warehouse } = fixture;
    for (const table of TABLES) {
      await client.run(`DELETE FROM ${table} WHERE id = 2`, `INSERT INTO ${table} VALUES (6, 'f', 'y')`);
      assert.deepEqual(await rowsOf(table), [...CHANGED.slice(1), [6, 'f', 'y']], table);
    }
    const written = (await client.rows('SELECT file_path FROM default.elsewhere.files')).flat();
    assert.deepEqual(
      written.filter((file) => !file.includes(`${warehouse}/rows/`)),
      [],
    );
    for (const table of TABLES) {
      await client.run(
        `INSERT OVERWRITE TABLE ${table} VALUES (7, 'g', 'y')`,
        `ALTER TABLE ${table} EXECUTE EXPIRE_SNAPSHOTS RETAIN LAST 1`,
        `DROP TABLE ${table}`,
      );
    }
    for (const directory of ['v2_orc', 'v3_avro', 'rows', 'books']) {
      const left = filesIn(warehouse).filter((file) => file.startsWith(path.join(warehouse, directory)));
      assert.deepEqual(left, []);
    }
    assert.deepEqual(contentsOf(first), original);
  });
});
