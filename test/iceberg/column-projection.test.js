// How a field finds its values in a file that lacks it, or has no ids.
import assert from 'node:assert/strict';
import { propertyOf, restCall } from '../catalogs/support.js';
import { replaceDataFile } from '../support/foreign-files.js';
import { useServer } from '../support/server.js';

const MAPPING = 'schema.name-mapping.default';

describe("Iceberg's column projection", () => {
  const fixture = useServer();
  const run = (...statements) => fixture.client.run(...statements);
  const rows = (query) => fixture.client.rows(query);
  const commit = (table, ...updates) =>
    restCall(fixture.server, `POST namespaces/default/tables/${table}`, { requirements: [], updates });

  async function namesOf(table) {
    const pairs = (fields = []) =>
      fields.flatMap((each) => [[each['field-id'], each.names.join()], ...pairs(each.fields)]);
    return Object.fromEntries(pairs(JSON.parse(await propertyOf(fixture.client, table, MAPPING))));
  }

  const converted = (table, columns, values, format = 'PARQUET') =>
    run(
      `CREATE TABLE ${table} (${columns}) STORED AS ${format}`,
      `INSERT INTO ${table} SELECT ${values}`,
      `ALTER TABLE ${table} CONVERT TO ICEBERG`,
    );

  it('takes an identity partition column that a file lacks from the partition, and OPTIMIZE keeps it', async () => {
    await run(
      'CREATE TABLE lacking (id INT) PARTITIONED BY (p STRING, x DOUBLE) STORED BY ICEBERG',
      "INSERT INTO lacking VALUES (1, 'a', 1.5), (2, 'b', -0D)",
    );
    await replaceDataFile(fixture.client, 'lacking', 'SELECT 1 AS id', ', FIELD_IDS {id: 1}', "`partition`.p = 'a'");
    await run('ALTER TABLE lacking SET PARTITION SPEC (id)', "INSERT INTO lacking VALUES (3, 'c', 3)");
    const expected = [
      [1, 'a', 1.5],
      [2, 'b', -0],
      [3, 'c', 3],
    ];
    assert.deepEqual(await rows('SELECT * FROM lacking ORDER BY id'), expected);
    assert.deepEqual(await rows("SELECT id FROM lacking WHERE p = 'a' AND x = 1.5"), [[1]]);
    await run('OPTIMIZE TABLE lacking REWRITE DATA');
    assert.deepEqual(await rows('SELECT * FROM lacking ORDER BY id'), expected);
  });

  it('puts the partition before an initial default', async () => {
    await run(
      "CREATE TABLE defaulted (id INT) STORED BY ICEBERG TBLPROPERTIES ('format-version'='3')",
      "ALTER TABLE defaulted ADD COLUMNS (p STRING DEFAULT 'none')",
      'ALTER TABLE defaulted SET PARTITION SPEC (p)',
      "INSERT INTO defaulted VALUES (1, 'a')",
    );
    await replaceDataFile(fixture.client, 'defaulted', 'SELECT 1 AS id', ', FIELD_IDS {id: 1}');
    assert.deepEqual(await rows('SELECT * FROM defaulted'), [[1, 'a']]);
  });

  it("takes the partition's value for a struct's field too", async () => {
    await run('CREATE TABLE within (id INT, s STRUCT<k: STRING, n: INT>) STORED BY ICEBERG');
    const spec = { fields: [{ name: 's.k', transform: 'identity', 'source-id': 3 }] };
    await commit('within', { action: 'add-spec', spec }, { action: 'set-default-spec', 'spec-id': -1 });
    await run(
      "INSERT INTO within SELECT 1, named_struct('k', 'a', 'n', 5)",
      "INSERT INTO within SELECT 2, if(false, named_struct('k', 'b', 'n', 6), NULL)",
    );
    const ids = ', FIELD_IDS {id: 1, s: {__duckdb_field_id: 2, n: 4}}';
    await replaceDataFile(fixture.client, 'within', 'SELECT 1 AS id, {n: 5} AS s', ids, "file_path LIKE '%k=a%'");
    assert.deepEqual(await rows('SELECT * FROM within ORDER BY id'), [
      [1, '{"k":"a","n":5}'],
      [2, null],
    ]);
  });

  it('maps the names that statements add and change, at every depth', async () => {
    const item = "named_struct('a', 3)";
    await converted(
      'mapped',
      'a INT, s STRUCT<a: INT>, l ARRAY<STRUCT<a: INT>>',
      `1, named_struct('a', 2), array(${item})`,
    );
    await run(
      'ALTER TABLE mapped CHANGE a b INT',
      'ALTER TABLE mapped CHANGE l.a b INT',
      'ALTER TABLE mapped ADD COLUMNS (m MAP<INT, STRUCT<v: INT>>)',
    );
    const names = { 1: 'a,b', 2: 's', 3: 'l', 4: 'a', 5: 'element', 6: 'a,b', 7: 'm', 8: 'key', 9: 'value', 10: 'v' };
    assert.deepEqual(await namesOf('mapped'), names);
    assert.deepEqual(await rows('SELECT * FROM mapped'), [[1, '{"a":2}', '[{"b":3}]', null]]);
  });

  it('looks for a name among the fields of its own struct', async () => {
    await run(
      'CREATE TABLE scoped (a INT, s STRUCT<b: INT>) STORED BY ICEBERG',
      "INSERT INTO scoped SELECT 1, named_struct('b', 2)",
    );
    const mapping = [
      { 'field-id': 1, names: ['a', 'b'] },
      { 'field-id': 2, names: ['s'], fields: [{ 'field-id': 3, names: ['b', 'a'] }] },
    ];
    await run(`ALTER TABLE scoped SET TBLPROPERTIES ('${MAPPING}'='${JSON.stringify(mapping)}')`);
    await replaceDataFile(fixture.client, 'scoped', 'SELECT 1 AS b, {a: 2} AS s');
    assert.deepEqual(await rows('SELECT * FROM scoped'), [[1, '{"b":2}']]);
  });

  it("maps the names of a REST client's schema", async () => {
    await converted('served', 'a INT', 1);
    const fields = ['Renamed', 'added'].map((name, i) => ({ id: i + 1, name, type: 'int', required: false }));
    await commit(
      'served',
      { action: 'add-schema', schema: { type: 'struct', fields } },
      { action: 'set-current-schema', 'schema-id': -1 },
    );
    assert.deepEqual(await namesOf('served'), { 1: 'a,Renamed', 2: 'added' });
  });

  it('gives a name to another field only once no file may have it for the first', async () => {
    await converted('reused', 'a INT, b INT', '1, 2');
    await run('ALTER TABLE reused CHANGE a c INT', 'ALTER TABLE reused CHANGE b a INT');
    assert.deepEqual(await rows('SELECT c, a FROM reused'), [[1, 2]]);
    await run(
      'OPTIMIZE TABLE reused REWRITE DATA ORDER BY a',
      "ALTER TABLE reused EXECUTE EXPIRE_SNAPSHOTS('2999-01-01 00:00:00')",
      'ALTER TABLE reused ADD COLUMNS (b INT)',
    );
    assert.deepEqual(await namesOf('reused'), { 1: 'c', 2: 'a', 3: 'b' });
    assert.deepEqual(await rows('SELECT * FROM reused'), [[1, 2, null]]);
  });

  it('reads a name that came back as the new field only in the files that were added since', async () => {
    await converted('again', 'id INT, a STRING, s STRUCT<b: INT>', "1, 'first', named_struct('b', 1)");
    for (const id of [2, 3]) {
      await run(
        'ALTER TABLE again DROP COLUMN a',
        'ALTER TABLE again DROP COLUMN s',
        'ALTER TABLE again ADD COLUMNS (a STRING, s STRUCT<b: INT>)',
        `INSERT INTO again SELECT ${id}, 'v${id}', named_struct('b', ${id})`,
      );
      const imported = `SELECT ${id} AS id, 'v${id}' AS a, {b: ${id}} AS s`;
      await replaceDataFile(fixture.client, 'again', imported, '', `readable_metrics.id.lower_bound = ${id}`);
      assert.deepEqual(await rows('SELECT id, a, s.b FROM again WHERE a IS NOT NULL'), [[id, `v${id}`, id]]);
    }
    await run(
      "ALTER TABLE again EXECUTE EXPIRE_SNAPSHOTS('2999-01-01 00:00:00')",
      'ALTER TABLE again CHANGE a z STRING',
      'OPTIMIZE TABLE again REWRITE DATA',
    );
    assert.deepEqual(await rows('SELECT * FROM again ORDER BY id'), [
      [1, null, null],
      [2, null, null],
      [3, 'v3', '{"b":3}'],
    ]);
  });

  for (const format of ['PARQUET', 'ORC', 'AVRO']) {
    it(`shows no old value in the field that replaces a struct's only one, in ${format}`, async () => {
      const [own, adopted] = [`own_${format}`, `adopted_${format}`];
      const values = "1 AS id, named_struct('ssn', '123') AS s, array(named_struct('ssn', '4')) AS l";
      await run(`CREATE TABLE ${own} STORED BY ICEBERG STORED AS ${format} AS SELECT ${values}`);
      await converted(adopted, 'id INT, s STRUCT<ssn: STRING>, l ARRAY<STRUCT<ssn: STRING>>', values, format);
      for (const table of [own, adopted]) {
        const change = (fields) =>
          run(
            `ALTER TABLE ${table} CHANGE s s STRUCT<${fields}>`,
            `ALTER TABLE ${table} CHANGE l l ARRAY<STRUCT<${fields}>>`,
          );
        await assert.rejects(change('email: STRING'), /Cannot tell whether email is a new name for s.ssn/);
        await change('ssn: STRING, email: STRING');
        await change('email: STRING');
        assert.deepEqual(await rows(`SELECT id, s.email, l[0].email, size(l) FROM ${table}`), [[1, null, null, 1]]);
      }
    });
  }
});
