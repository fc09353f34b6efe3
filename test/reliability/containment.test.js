import assert from 'node:assert/strict';
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { quoteName, quoteText } from '../../dist/core/names.js';
import { filesUnder, rewriteAvro } from './table-files.js';
import { assertRefused, useWatchedServer } from './watched-server.js';

const AWKWARD = [
  `a'b"c`,
  "') OR true --",
  'x\\',
  '..',
  '../../../../outside/x',
  '/',
  'a*',
  'a?',
  '[ab]',
  'ab',
  '{a,b}',
  '%2e%2e%2f',
  'p=1',
  '$1',
  'a\0b',
];
const HANDLERS = {
  text: 'STORED AS TEXTFILE',
  parquet: 'STORED AS PARQUET',
  orc: 'STORED AS ORC',
  iceberg: 'STORED BY ICEBERG',
  hudi: "STORED BY HUDI TBLPROPERTIES ('primaryKey' = 'id')",
};
const DENIED = /Permission denied/;

const contentsOf = (root) => filesUnder(root).map((file) => [file, readFileSync(file, 'latin1')]);

describe('containment', function () {
  this.timeout(120_000);
  const server = useWatchedServer();
  const run = (...statements) => server.client.run(...statements);
  const rows = (statement) => server.client.rows(statement);
  const refuses = async (statement, pattern = DENIED) =>
    assertRefused(await server.attempt(statement), pattern, statement);
  let untouched;

  before(() => {
    writeFileSync(path.join(server.outside, 'secret'), '42\n');
    symlinkSync(server.outside, path.join(server.temporary, 'link'));
  });
  beforeEach(() => (untouched = contentsOf(server.outside)));
  afterEach(() => {
    assert.deepEqual(contentsOf(server.outside), untouched);
    assert.deepEqual(readdirSync(path.dirname(server.outside)).sort(), ['data', 'outside', 'tmp']);
  });

  for (const [handler, stored] of Object.entries(HANDLERS)) {
    describe(`on a ${handler} table`, () => {
      const plain = stored.replace(/ TBLPROPERTIES.*/, '');

      it('keeps literals, partition values and properties as data', async () => {
        const table = `values_${handler}`;
        const texts = AWKWARD.filter((text) => !text.includes('\0'));
        await run(
          `CREATE TABLE ${table} (id INT, s STRING) PARTITIONED BY (p STRING) ${stored}`,
          `INSERT INTO ${table} VALUES ${texts.map((text, i) => `(${i}, ${quoteText(`${text}\0`)}, ${quoteText(text)})`)}`,
          `ALTER TABLE ${table} SET TBLPROPERTIES (${AWKWARD.map((text) => `${quoteText(text)} = ${quoteText(text)}`)})`,
        );
        const branches = texts.map(
          (text) => `SELECT * FROM ${table} WHERE p = ${quoteText(text)} AND s = ${quoteText(`${text}\0`)}`,
        );
        assert.deepEqual(
          await rows(`${branches.join(' UNION ALL ')} ORDER BY id`),
          texts.map((text, i) => [i, `${text}\0`, text]),
        );
        assert.deepEqual(
          await rows(`SHOW TBLPROPERTIES ${table} (${quoteText(AWKWARD[1])})`).then((found) =>
            found[0].includes(AWKWARD[1]),
          ),
          true,
        );
        for (const [file] of await rows(`SELECT INPUT__FILE__NAME FROM ${table}`))
          assert.equal(
            path.resolve(file.replace('file:', ''), handler === 'iceberg' ? '../../..' : '../..'),
            path.join(server.warehouse, table),
          );
        const outcome = await server.attempt(`INSERT INTO ${table} VALUES (99, '', 'a\\0b')`);
        if (outcome instanceof Error) assertRefused(outcome, /partition/i);
        else assert.deepEqual(await rows(`SELECT p FROM ${table} WHERE id = 99`), [['a\0b']]);
        assert.deepEqual(server.surprises(), []);
      });

      it('keeps names as names, or refuses them', async () => {
        const names = [`a'b"c`, '../../../outside/x', 'x/*[a]?\\'];
        for (const [i, name] of names.entries()) {
          const [table, odd] = [`names_${handler}${i}`, quoteName(name)];
          const database = quoteName(`${name}${handler}`);
          const named =
            (await server.attempt(`CREATE DATABASE ${database}`)) instanceof Error ? odd : `${database}.${odd}`;
          const outcome = await server.attempt(`CREATE TABLE ${named} (id INT) ${stored}`);
          if (outcome instanceof Error) assertRefused(outcome, /name/i);
          else {
            await run(`INSERT INTO ${named} VALUES (1)`);
            const [[file]] = await rows(`SELECT INPUT__FILE__NAME FROM ${named}`);
            assert.ok(path.resolve(file.replace('file:', '')).startsWith(`${server.warehouse}/`), file);
            await run(`DROP TABLE ${named}`);
          }
          for (const [suffix, columns, value] of [
            ['c', `(id INT, ${odd} STRING)`, "'v'"],
            ['p', `(id INT) PARTITIONED BY (${odd} STRING)`, "'v'"],
          ]) {
            const made = await server.attempt(`CREATE TABLE ${table}${suffix} ${columns} ${stored}`);
            if (made instanceof Error) assertRefused(made, /name/i, columns);
            else {
              await run(`INSERT INTO ${table}${suffix} VALUES (1, ${value})`);
              assert.deepEqual(await rows(`SELECT id, ${odd} FROM ${table}${suffix} WHERE ${odd} = 'v'`), [[1, 'v']]);
            }
          }
        }
        await refuses(`CREATE TABLE nul (id INT, \`a\0b\` INT) ${stored}`, /NUL/);
      });

      it('takes the location of a table that owns its files as one directory, not as a pattern', async () => {
        const locations = ['ab', 'a*', 'a?', '[a]b', `it's "{a,b}"`];
        for (const [i, name] of locations.entries()) {
          const place = quoteText(path.join(server.temporary, handler, name));
          await run(
            `CREATE TABLE at_${handler}${i} (id INT) ${plain} LOCATION ${place}`,
            `INSERT INTO at_${handler}${i} VALUES (${i})`,
          );
        }
        // The engine would take each backslash for a slash.
        await run(
          `CREATE TABLE slanted_${handler} (id INT) ${plain} LOCATION ${quoteText(`${server.temporary}/${handler}\\..\\..\\outside`)}`,
        );
        await refuses(`INSERT INTO slanted_${handler} VALUES (1)`, /backslash/);
        const all = locations.map((_, i) => `SELECT id FROM at_${handler}${i}`).join(' UNION ALL ');
        assert.deepEqual((await rows(`${all} ORDER BY id`)).flat(), [...locations.keys()]);
      });

      it('refuses a location out of reach', async () => {
        const { outside, warehouse, temporary, dataDir } = server;
        for (const location of [
          outside,
          `${warehouse}/../../outside`,
          `file://${outside}`,
          `${temporary}/link/new`,
          '../outside',
          dataDir,
          `${temporary}/a\0`,
        ])
          await refuses(`CREATE EXTERNAL TABLE far (id INT) ${plain} LOCATION ${quoteText(location)}`);
      });

      it('is not removed with another table or a directory around it', async () => {
        const outer = path.join(server.temporary, `outer_${handler}`);
        const inner = [];
        for (const [kind, clause] of Object.entries({
          parquet: 'STORED AS PARQUET',
          iceberg: 'STORED BY ICEBERG',
          hudi: 'STORED BY HUDI',
        })) {
          inner.push(`${kind}_in_${handler}`);
          await run(
            `CREATE TABLE ${inner.at(-1)} (id INT) ${clause} LOCATION '${outer}/${kind}'`,
            `INSERT INTO ${inner.at(-1)} VALUES (1)`,
          );
        }
        const made = await server.attempt(
          `CREATE EXTERNAL TABLE outer_${handler} (id INT) ${plain} LOCATION '${outer}' TBLPROPERTIES ('external.table.purge' = 'true')`,
        );
        if (made instanceof Error) assertRefused(made, /holds the table/);
        for (const directory of [outer, `${outer}/iceberg/data`, `${outer}/hudi/.hoodie`, `${outer}/parquet`])
          await refuses(`INSERT OVERWRITE DIRECTORY '${directory}' SELECT 1`);
        await server.attempt(`INSERT OVERWRITE TABLE outer_${handler} VALUES (0)`);
        await server.attempt(`TRUNCATE TABLE outer_${handler}`);
        await run(`DROP TABLE IF EXISTS outer_${handler} PURGE`);
        assert.deepEqual(await rows(inner.map((table) => `SELECT id FROM ${table}`).join(' UNION ALL ')), [
          [1],
          [1],
          [1],
        ]);
      });
    });
  }

  it('refuses every other way to name a path out of reach', async () => {
    const { outside, temporary, dataDir } = server;
    await run('CREATE TABLE plain (id INT) PARTITIONED BY (p INT)', 'CREATE TABLE ice (id INT) STORED BY ICEBERG');
    for (const place of [outside, `${temporary}/link`, `${temporary}/../outside`, dataDir]) {
      for (const statement of [
        `CREATE DATABASE far LOCATION '${place}'`,
        `ALTER TABLE plain ADD PARTITION (p = 1) LOCATION '${place}'`,
        `ALTER TABLE plain SET LOCATION '${place}'`,
        `LOAD DATA LOCAL INPATH '${place}/secret' INTO TABLE plain PARTITION (p = 2)`,
        `LOAD DATA INPATH '${place}/*' INTO TABLE plain PARTITION (p = 2)`,
        `INSERT OVERWRITE LOCAL DIRECTORY '${place}/new' SELECT 1`,
        `CREATE TABLE far LIKE FILE PARQUET '${place}/secret'`,
        `CREATE TABLE far STORED AS AVRO TBLPROPERTIES ('avro.schema.url' = '${place}/secret')`,
        `CREATE TABLE far STORED BY ICEBERG TBLPROPERTIES ('metadata_location' = '${place}/secret')`,
        `CREATE EXTERNAL TABLE far (id INT) STORED BY 'org.apache.hive.storage.jdbc.JdbcStorageHandler' TBLPROPERTIES ('hive.sql.database.type' = 'SQLITE', 'hive.sql.jdbc.url' = 'jdbc:sqlite:${place}/metastore.sqlite', 'hive.sql.table' = 'tables')`,
        `SELECT in_file('42', '${place}/secret')`,
      ])
        await refuses(statement);
    }
    for (const key of ['write.data.path', 'write.metadata.path']) {
      const set = await server.attempt(`ALTER TABLE ice SET TBLPROPERTIES ('${key}' = '${outside}')`);
      assertRefused(set instanceof Error ? set : await server.attempt('INSERT INTO ice VALUES (1)'), DENIED, key);
    }
  });

  it('does not take a backslash in the name of a file for a slash', async () => {
    const directory = path.join(server.temporary, 'slanted');
    mkdirSync(path.join(directory, 'x'), { recursive: true });
    writeFileSync(path.join(directory, 'x\\..\\..\\..\\outside\\secret'), '1\n');
    await run(`CREATE EXTERNAL TABLE slanted (id INT) LOCATION '${directory}'`);
    assert.deepEqual(await rows('SELECT * FROM slanted'), [[1]]);
    writeFileSync(path.join(directory, 'x\\..\\..\\..\\outside\\*'), '2\n');
    await refuses('SELECT * FROM slanted', /backslash/);
  });

  it('does not follow a link out of a table', async () => {
    const directory = path.join(server.temporary, 'linked');
    mkdirSync(directory);
    symlinkSync(path.join(server.outside, 'secret'), path.join(directory, 'file'));
    symlinkSync(server.outside, path.join(directory, 'directory'));
    await run(
      `CREATE EXTERNAL TABLE linked (id INT) LOCATION '${directory}' TBLPROPERTIES ('external.table.purge' = 'true')`,
    );
    await refuses('SELECT * FROM linked');
    await run('DROP TABLE linked');
  });

  it('never replaces the warehouse, the metastore or what holds them', async () => {
    const { warehouse, dataDir, temporary } = server;
    await run('CREATE TABLE kept AS SELECT 1 AS id');
    for (const root of [warehouse, `${warehouse}/kept/..`, dataDir, path.dirname(dataDir), temporary]) {
      await refuses(`INSERT OVERWRITE DIRECTORY '${root}' SELECT 1`);
      for (const stored of ['', 'STORED BY ICEBERG', 'STORED BY HUDI']) {
        await server.attempt(
          `CREATE EXTERNAL TABLE root (id INT) ${stored} LOCATION '${root}' TBLPROPERTIES ('external.table.purge' = 'true')`,
        );
        await refuses('INSERT OVERWRITE TABLE root VALUES (1)', /Permission denied|not found/);
        await run('DROP TABLE IF EXISTS root PURGE');
      }
      await server.attempt(`CREATE DATABASE root LOCATION '${root}'`);
      await run('DROP DATABASE IF EXISTS root CASCADE');
    }
    assert.deepEqual(await rows('SELECT * FROM kept'), [[1]]);
  });

  describe("when a table's metadata points out of reach", () => {
    /** Puts a copy of the table outside, under a path of the same length, so that Avro's lengths hold. */
    function copyOutside(table) {
      const inside = path.join(server.warehouse, table);
      const far = path.join(server.outside, table).padEnd(inside.length, '_');
      cpSync(inside, far, { recursive: true });
      untouched = contentsOf(server.outside);
      return { inside, far };
    }

    const POINTERS = {
      'manifest list': /metadata\/snap-[^/]*\.avro/,
      manifest: /metadata\/(?!snap-)[^/]*\.avro/,
      'data file': /data\//,
    };
    for (const [i, [what, name]] of Object.entries(POINTERS).entries()) {
      it(`reads and deletes no Iceberg ${what} there`, async () => {
        const table = `pointing${i}`;
        await run(`CREATE TABLE ${table} (id INT) STORED BY ICEBERG`, `INSERT INTO ${table} VALUES (1), (2)`);
        const { inside, far } = copyOutside(table);
        // Under new names, as the server remembers what the old ones held.
        const moved = (bytes) =>
          Buffer.from(
            bytes
              .toString('latin1')
              .replace(new RegExp(`${inside}(?=/${name.source})`, 'g'), far)
              .replaceAll(`${inside}/metadata`, `${inside}/modified`),
            'latin1',
          );
        mkdirSync(`${inside}/modified`);
        for (const file of filesUnder(`${inside}/metadata`)) {
          const bytes = readFileSync(file);
          writeFileSync(
            file.replace('/metadata/', '/modified/'),
            file.endsWith('.avro') ? rewriteAvro(bytes, moved) : moved(bytes),
          );
        }
        const latest = filesUnder(`${inside}/modified`).findLast((file) => file.endsWith('.json'));
        await run(`ALTER TABLE ${table} SET TBLPROPERTIES ('metadata_location' = '${latest}')`);
        for (const statement of ['SELECT * FROM @', 'UPDATE @ SET id = 3 WHERE id = 1'])
          await refuses(statement.replace('@', table));
        for (const statement of [
          'TRUNCATE TABLE @',
          "ALTER TABLE @ EXECUTE EXPIRE_SNAPSHOTS('2999-01-01 00:00:00')",
          'DROP TABLE @ PURGE',
        ])
          await server.attempt(statement.replace('@', table));
      });
    }

    for (const way of ['commit', 'link']) {
      it(`reads and deletes no Hudi file there, by a ${way}`, async () => {
        const table = `hudi_${way}`;
        await run(
          `CREATE TABLE ${table} (id INT) PARTITIONED BY (p STRING) ${HANDLERS.hudi}`,
          `INSERT INTO ${table} VALUES (1, 'a')`,
        );
        const { inside, far } = copyOutside(table);
        rmSync(`${inside}/p=a`, { recursive: true });
        if (way === 'link') symlinkSync(`${far}/p=a`, `${inside}/p=a`);
        for (const file of filesUnder(`${inside}/.hoodie`).filter(
          (each) => way === 'commit' && each.endsWith('.commit'),
        ))
          writeFileSync(file, readFileSync(file, 'utf8').replaceAll('"p=a', `"${path.relative(inside, far)}/p=a`));
        const outcome = await server.attempt(`SELECT * FROM ${table}`);
        assert.ok(outcome instanceof Error || outcome.length === 0, String(outcome));
        for (const statement of [
          "INSERT INTO @ VALUES (1, 'a')",
          "CALL run_clustering(table => '@', order => 'id')",
          'TRUNCATE TABLE @',
          "CALL run_clean(table => '@')",
          'DROP TABLE @ PURGE',
        ])
          await server.attempt(statement.replace('@', table));
      });
    }
  });

  it('has no way to call a function of the engine', async () => {
    const secret = quoteText(path.join(server.outside, 'secret'));
    for (const name of [
      'read_text',
      'read_csv',
      'glob',
      'getenv',
      'current_setting',
      'query',
      'error',
      'list_transform',
      'constructor',
      '__proto__',
    ]) {
      for (const call of [
        `${name}(${secret})`,
        `\`${name}\`(${secret})`,
        `main.${name}(${secret})`,
        `${name}(${secret}) OVER ()`,
      ])
        await refuses(`SELECT ${call}`, /Invalid function|ParseException/);
      await refuses(`SELECT * FROM ${name}(${secret})`, /table function \w+ is not supported/);
      await refuses(`SELECT * FROM (SELECT 1) t LATERAL VIEW ${name}(${secret}) v AS c`, /Invalid function/);
    }
    for (const statement of [
      `SELECT * FROM ${secret}`,
      `COPY (SELECT 1) TO ${secret}`,
      `ATTACH ${secret}`,
      'PRAGMA version',
      'INSTALL httpfs',
      'SELECT 1; SELECT 2',
    ])
      await refuses(statement, /ParseException/);
    await refuses(
      `SELECT * FROM ${quoteName(path.join(server.outside, 'secret'))}`,
      /Table not found|Invalid table name/,
    );
    await refuses('CALL duckdb_settings()', /procedure/i);
    await refuses("SELECT `$fail_if`(false, 'a', 1)", /Invalid function/);
  });
});
