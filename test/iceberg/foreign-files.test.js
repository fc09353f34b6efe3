// Schemas and files that HiveQL cannot make, and other writers can.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { deleteEqual } from '../support/equality-deletes.js';
import { replaceDataFile } from '../support/foreign-files.js';
import { useServer } from '../support/server.js';
import { metadataLocation } from '../support/taxis.js';

const local = (location) => location.replace('file:', '');

describe('Iceberg tables of other writers', () => {
  const fixture = useServer();

  async function editFields(table, edit) {
    const location = await metadataLocation(fixture.client, table);
    const metadata = JSON.parse(readFileSync(local(location), 'utf8').replace(/\b\d{17,}\b(?=[,}])/g, '"big $&"'));
    edit(metadata.schemas.at(-1).fields);
    const edited = location.replace('.metadata.json', '-edited.metadata.json');
    writeFileSync(local(edited), JSON.stringify(metadata).replace(/"big (\d+)"/g, '$1'));
    await fixture.client.run(`ALTER TABLE ${table} SET TBLPROPERTIES ('metadata_location' = '${edited}')`);
  }

  it('refuses a NULL where a list, a map or a struct within them requires a value', async () => {
    const { client } = fixture;
    await client.run(
      'CREATE TABLE strict (l ARRAY<STRUCT<a: INT>>, m MAP<INT, STRING>, n ARRAY<INT>) STORED BY ICEBERG',
    );
    await editFields('strict', ([l, m, n]) => {
      l.type.element.fields[0].required = m.type['value-required'] = n.type['element-required'] = true;
    });
    const insert = (a, value, element) =>
      client.run(`INSERT INTO strict SELECT array(named_struct('a', ${a})), map(1, ${value}), array(1, ${element})`);
    await assert.rejects(insert('int(NULL)', "'x'", 2), /NOT NULL constraint violated.* column l /);
    await assert.rejects(insert(1, 'string(NULL)', 2), /column m /);
    await assert.rejects(insert(1, "'x'", 'NULL'), /column n /);
    await insert(1, "'x'", 2);
    await client.run("INSERT INTO strict SELECT array(if(false, named_struct('a', 1), NULL)), NULL, NULL");
    assert.deepEqual(await client.rows('SELECT * FROM strict ORDER BY size(n)'), [
      ['[null]', null, null],
      ['[{"a":1}]', '{1:"x"}', '[1,2]'],
    ]);
  });

  it('reads a Parquet file without field ids only through a name mapping', async () => {
    const { client } = fixture;
    await client.run('CREATE TABLE bare (id INT) STORED BY ICEBERG', 'INSERT INTO bare VALUES (1)');
    await replaceDataFile(client, 'bare', 'SELECT 1 AS old_id');
    await assert.rejects(client.rows('SELECT * FROM bare'), /\.parquet has no field ids.*schema.name-mapping.default/);
    const mapping = JSON.stringify([{ 'field-id': 1, names: ['old_id'] }]);
    await client.run(`ALTER TABLE bare SET TBLPROPERTIES ('schema.name-mapping.default' = '${mapping}')`);
    assert.deepEqual(await client.rows('SELECT * FROM bare'), [[1]]);
  });

  it('reads uuid, time and fixed, and refuses to write them', async () => {
    const { client } = fixture;
    const uuid = 'f79c3e09-677c-4bbd-a479-3f349cb785e7';
    await client.run(
      'CREATE TABLE exotic (u STRING, t STRING, f BINARY) STORED BY ICEBERG',
      "INSERT INTO exotic VALUES ('', '', '')",
    );
    await editFields('exotic', (fields) => ['uuid', 'time', 'fixed[2]'].forEach((type, i) => (fields[i].type = type)));
    await replaceDataFile(
      client,
      'exotic',
      `SELECT UUID '${uuid}' u, TIME '13:05:07.25' t, unhex('00ff') f`,
      ', FIELD_IDS {u: 1, t: 2, f: 3}',
    );
    assert.deepEqual(await client.rows(`SELECT u, t, hex(f) FROM exotic WHERE u = '${uuid}'`), [
      [uuid, '13:05:07.25', '00FF'],
    ]);
    await assert.rejects(client.run('INSERT INTO exotic SELECT * FROM exotic'), /Writing the Iceberg type uuid/);
  });

  it('reads an identity partition of uuid, time or fixed that a file lacks', async () => {
    const { client } = fixture;
    const uuid = 'f79c3e09-677c-4bbd-a479-3f349cb785e7';
    await client.run(
      'CREATE TABLE parted (id INT) PARTITIONED BY (u BINARY, t BIGINT, f BINARY) STORED BY ICEBERG',
      `INSERT INTO parted SELECT 1, unhex('${uuid.replaceAll('-', '')}'), 47107250000, unhex('00ff')`,
    );
    await replaceDataFile(client, 'parted', 'SELECT 1 AS id', ', FIELD_IDS {id: 1}');
    await editFields('parted', (fields) =>
      ['uuid', 'time', 'fixed[2]'].forEach((type, i) => (fields[i + 1].type = type)),
    );
    const query = `SELECT id, u, t, hex(f) FROM parted WHERE u = '${uuid}'`;
    const expected = [[1, uuid, '13:05:07.25', '00FF']];
    assert.deepEqual(await client.rows(query), expected);
    await client.run(`ALTER TABLE parted SET TBLPROPERTIES ('schema.name-mapping.default' = '[]')`);
    assert.deepEqual(await client.rows(query), expected);
  });

  for (const format of ['PARQUET', 'ORC', 'AVRO']) {
    it(`keeps a dropped key of equality deletes apart from a new column of its name, in ${format}`, async () => {
      const [{ client }, table] = [fixture, `rekeyed_${format}`];
      await client.run(
        `CREATE TABLE ${table} (id INT, k STRING) STORED BY ICEBERG STORED AS ${format}`,
        `INSERT INTO ${table} VALUES (1, 'a'), (2, 'b')`,
      );
      await deleteEqual(client, table, [2], "(0, 'a')");
      await client.run(`ALTER TABLE ${table} DROP COLUMN k`, `ALTER TABLE ${table} ADD COLUMNS (k STRING)`);
      assert.deepEqual(await client.rows(`SELECT id, k FROM ${table}`), [[2, null]]);
    });

    it(`gives a LIMIT its rows when the first ones are deleted, in ${format}`, async () => {
      const [{ client }, table] = [fixture, `limited_${format}`];
      await client.run(
        `CREATE TABLE ${table} (id INT) STORED BY ICEBERG STORED AS ${format}`,
        ...[1, 2].map(() => `INSERT INTO ${table} VALUES (1), (1), (2)`),
      );
      assert.equal((await client.rows(`SELECT id FROM ${table} LIMIT 4`)).length, 4);
      await client.run(`DELETE FROM ${table} WHERE id = 1`);
      assert.deepEqual(await client.rows(`SELECT id FROM ${table} LIMIT 2`), [[2], [2]]);
    });
  }

  it('writes no plain file into a table that is to be encrypted', async () => {
    await fixture.client.run("CREATE TABLE sealed (id INT) STORED BY ICEBERG TBLPROPERTIES ('encryption.key-id'='k')");
    await assert.rejects(
      fixture.client.run('INSERT INTO sealed VALUES (1)'),
      /encrypted Iceberg table is not supported/,
    );
  });

  it('registers a metadata file only as the table that it describes', async () => {
    const { client } = fixture;
    await client.run('CREATE TABLE described (id INT) STORED BY ICEBERG');
    const stored = `STORED BY ICEBERG TBLPROPERTIES ('metadata_location'='${await metadataLocation(client, 'described')}')`;
    await assert.rejects(client.run(`CREATE TABLE again (other STRING) ${stored}`), /has the columns \(id int\)/);
    await assert.rejects(client.run(`CREATE TABLE again ${stored} AS SELECT 1 AS id`), /already an Iceberg table/);
    await client.run(`CREATE TABLE again (id INT) ${stored}`);
    assert.deepEqual(await client.rows('SELECT * FROM again'), []);
  });
});
