import assert from 'node:assert/strict';
import path from 'node:path';
import Database from 'better-sqlite3';
import { temporaryDirectory, useServer } from '../support/server.js';
import { createJdbc } from './support.js';

describe('the columns of JDBC tables', () => {
  const fixture = useServer({ hiveconf: { 'hive.local.time.zone': 'UTC' } });
  const file = path.join(temporaryDirectory(), 'shop.db');
  const source = { 'database.type': 'SQLITE', 'jdbc.url': `jdbc:sqlite:${file}` };
  const create = (name, columns, table = name) => fixture.client.run(createJdbc(name, columns, { ...source, table }));
  const rows = (query) => fixture.client.rows(query);
  let database;
  before(() => (database = new Database(file)));
  after(() => database.close());

  it('gives each column the nearest type that holds its values', async () => {
    const NOON = '2024-01-31 12:00:00';
    const cases = [
      ['INTEGER', ['9007199254740993', "''"], 'bigint', [9007199254740993n, null]],
      ['INTEGER', ['1', '1.5'], 'decimal(38,18)', ['1.000000000000000000', '1.500000000000000000']],
      ['INTEGER', ['1', "'many'"], 'string', ['1', 'many']],
      ['NUMERIC', ['1', '0.1'], 'double', [1, 0.1]],
      [
        'NUMERIC',
        ['9007199254740993', '0.5'],
        'decimal(38,18)',
        ['9007199254740993.000000000000000000', '0.500000000000000000'],
      ],
      ['NUMERIC', ['9007199254740993', '1e300'], 'string', ['9007199254740993', '1e+300']],
      ['REAL', ['1e999', '5e-324'], 'double', [Infinity, 5e-324]],
      ['DECIMAL(6,2)', ['100.1 - 100', '3'], 'decimal(6,2)', ['0.10', '3.00']],
      ['DECIMAL(6,2)', ['1.005', '12345'], 'decimal(38,18)', ['1.005000000000000000', '12345.000000000000000000']],
      ['BOOLEAN', ['1', "'false'"], 'boolean', [true, false]],
      ['BOOLEAN', ['1', '2'], 'bigint', [1n, 2n]],
      ['DATE', ["'1500-03-01'", "julianday('2024-01-31')"], 'date', ['1500-03-01', '2024-01-31']],
      ['DATE', ["'2024-01-31'", `'${NOON}'`], 'timestamp', ['2024-01-31 00:00:00', NOON]],
      ['DATE', ['20240131', 'NULL'], 'bigint', [20240131n, null]],
      ['DATE', ["'2023-02-29'", 'NULL'], 'string', ['2023-02-29', null]],
      ['DATETIME', [`unixepoch('${NOON}')`, '1706702400.25'], 'timestamp', [NOON, `${NOON}.25`]],
      ['DATETIME', [`julianday('${NOON}')`, `julianday('${NOON}.123')`], 'timestamp', [NOON, `${NOON}.123`]],
      ['DATETIME', ['1706702400123', '0'], 'timestamp', [`${NOON}.123`, '1970-01-01 00:00:00']],
      ['DATETIME', ['1706702400123', '31536000000'], 'bigint', [1706702400123n, 31536000000n]],
      ['DATETIME', ["'2024-01-31T14:00:00+02:00'", "'2024-01-31 06:30 -0530'"], 'timestamp', [NOON, NOON]],
      ['BLOB', ["x'00ff'", "x''"], 'binary', [Buffer.from([0, 255]), Buffer.alloc(0)]],
    ];
    database.exec(`CREATE TABLE kinds (${cases.map(([type], i) => `c${i} ${type}`)});
      INSERT INTO kinds VALUES ${[0, 1].map((row) => `(${cases.map(([, values]) => values[row])})`)}`);
    await create('kinds', '');
    const { columns, rows } = await fixture.client.execute('SELECT * FROM kinds');
    assert.deepEqual(
      columns.map(({ type }, i) => [...cases[i].slice(0, 2), type, rows.map((row) => row[i])]),
      cases,
    );
  });

  it('names a later value that does not fit a type of its choice, unless told to convert', async () => {
    const later = { n: '9007199254740993', i: '1.5', d: '1.005', day: "'2024-01-31 12:00'", at: "'noon'", t: "x'ff'" };
    database.exec('CREATE TABLE later (n NUMERIC, i INT, d DECIMAL(6,2), day DATE, at DATETIME, t TEXT)');
    await create('later', '');
    database.exec(`INSERT INTO later VALUES (${Object.values(later)})`);
    for (const name of Object.keys(later))
      await assert.rejects(rows(`SELECT \`${name}\` FROM later`), new RegExp(`column ${name} of .* cannot hold`));
    await rows("ALTER TABLE later SET TBLPROPERTIES ('skep.jdbc.exact' = 'false')");
    assert.deepEqual(await rows('SELECT i, d, `day`, `at` FROM later'), [[1n, '1.01', '2024-01-31', null]]);
  });

  it('pushes no filter that bytes which are not UTF-8 would pass otherwise', async () => {
    database.exec("CREATE TABLE broken (t TEXT); INSERT INTO broken VALUES (CAST(x'80' AS TEXT))");
    await create('broken', 't string');
    for (const filter of ["t = '\ufffd'", "t > 'é'"])
      assert.deepEqual(await rows(`SELECT count(*) FROM broken WHERE ${filter}`), [[1n]], filter);
  });

  it('keeps to the columns that it found, also in a copy of its definition', async () => {
    database.exec(`CREATE TABLE people (id INT, "E, ""mail" TEXT, ssn TEXT); INSERT INTO people VALUES (1, 'e', 's')`);
    await create('people', '');
    const definition = (await rows('SHOW CREATE TABLE people')).join('\n');
    database.exec('ALTER TABLE people DROP COLUMN "E, ""mail"; ALTER TABLE people ADD COLUMN phone TEXT');
    await assert.rejects(rows('SELECT * FROM people'), /has no column E, "mail/);
    database.exec(`ALTER TABLE people ADD COLUMN "E, ""mail" TEXT DEFAULT 'new'`);
    assert.deepEqual(await rows("SELECT * FROM people WHERE ssn = 's'"), [[1n, 'new', 's']]);
    await fixture.client.run('DROP TABLE people', definition);
    assert.deepEqual(await rows('SELECT * FROM people'), [[1n, 'new', 's']]);
  });

  it('matches listed columns by position, until their names show a shift', async () => {
    database.exec("CREATE TABLE pair (a TEXT, b TEXT); INSERT INTO pair VALUES ('a', 'b')");
    await create('pair', 'a string, b string');
    await create('swapped', 'b string, a string', 'pair');
    database.exec('ALTER TABLE pair RENAME a TO c');
    assert.deepEqual(await rows('SELECT a FROM pair'), [['a']]);
    database.exec('ALTER TABLE pair RENAME c TO a');
    assert.deepEqual(await rows('SELECT b FROM swapped'), [['a']]);
    database.exec("ALTER TABLE pair DROP a; ALTER TABLE pair ADD a TEXT DEFAULT 'new'");
    await assert.rejects(rows('SELECT a FROM pair'), /has the column a at another position/);
    await rows("ALTER TABLE pair SET TBLPROPERTIES ('skep.jdbc.columns' = 'a, b')");
    assert.deepEqual(await rows('SELECT * FROM pair'), [['new', 'b']]);
  });

  it('takes the columns of another source by name if it can, and else by position', async () => {
    database.exec(`CREATE VIEW one AS SELECT 'a' a, 'b' b; CREATE VIEW two AS SELECT 'B' b, 'A' a;
      CREATE VIEW three AS SELECT 'x' x, 'y' y`);
    await create('one', '');
    for (const [table, expected] of Object.entries({ two: ['A', 'B'], three: ['x', 'y'] })) {
      await rows(`ALTER TABLE one SET TBLPROPERTIES ('hive.sql.table' = '${table}')`);
      assert.deepEqual(await rows('SELECT * FROM one'), [expected]);
    }
  });
});
