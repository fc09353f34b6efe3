import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import Database from 'better-sqlite3';
import { wire } from '../support/client.js';
import { eventually } from '../support/eventually.js';
import { temporaryDirectory, useServer } from '../support/server.js';
import { checkPushdown, createJdbc, quoted, remoteWork, TEXTS } from './support.js';

describe('JDBC tables', () => {
  const fixture = useServer();
  const file = path.join(temporaryDirectory(), 'shop.db');
  const source = { 'database.type': 'SQLITE', 'jdbc.url': `jdbc:sqlite:${file}` };
  const create = (name, columns, properties) =>
    fixture.client.run(createJdbc(name, columns, { ...source, ...properties }));
  const rows = (query) => fixture.client.rows(query);
  const counting = (end) => `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${end})`;

  before(async () => {
    const database = new Database(file);
    database.exec(`CREATE TABLE "Odd ""Names" (Id INTEGER, "the name" TEXT, price DECIMAL(6,2), weight REAL, sold BOOLEAN,
        day DATE, at DATETIME, picture BLOB);
      INSERT INTO "Odd ""Names" VALUES (9007199254740993, char(65279) || 'a' || char(1, 13, 10, 0) || '\\N', 1.005, 1e999, 1,
        '1500-03-01', '2024-02-29T23:59:59.123456789Z', x'00ff0a'), (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
        ('many', 12, 12345.6, 'heavy', 'maybe', '2023-02-29', 'noon', x'');
      CREATE TABLE numbers AS ${counting(5000)} SELECT i, 'n' || i AS name FROM n;
      CREATE TABLE mixed (id INTEGER, n NUMERIC, t TEXT COLLATE NOCASE, loose, affine INTEGER)`);
    const loose = [null, 1n, 0n, -5n, 12n, 300n, 2n ** 40n, 1.5, '12', ' 7 ', 'true', 'x', Buffer.from('12')];
    const insert = database.prepare('INSERT INTO mixed VALUES (?, ?, ?, ?, ?)');
    [...TEXTS, null].forEach((text, i) =>
      insert.run(i, loose[i % loose.length], text, loose[(i + 3) % loose.length], text),
    );
    database.close();
    await create('numbers', 'i int, name string', { table: 'numbers' });
  });

  it('converts values to the declared types, or to NULL where there is none', async () => {
    const columns =
      'id bigint, name string, price decimal(6,2), weight double, sold boolean, day date, at timestamp, picture binary';
    await create('odd', columns, { table: 'Odd "Names' });
    assert.deepEqual(await rows('SELECT * FROM odd'), [
      [
        9007199254740993n,
        '\ufeffa\x01\r\n\0\\N',
        '1.01',
        Infinity,
        true,
        '1500-03-01',
        '2024-02-29 23:59:59.123456789',
        Buffer.from([0, 255, 10]),
      ],
      Array(8).fill(null),
      [null, '12', null, null, null, null, null, Buffer.alloc(0)],
    ]);
  });

  it('keeps the same rows as a copy, whatever is pushed down', async () => {
    await create('mixed', 'id int, n tinyint, t string, loose boolean, affine varchar(2)', { table: 'mixed' });
    const texts = TEXTS.map(quoted);
    await checkPushdown(
      fixture.client,
      'mixed',
      { n: ['1', '7', '12', '-5', '1.5'], t: texts, loose: ['true', 'false'], affine: texts },
      16,
    );
  });

  it('fetches only the columns, rows and counts that it needs', async () => {
    const work = (query) => remoteWork(fixture.client, query);
    assert.deepEqual(await work('SELECT name FROM numbers LIMIT 2, 3'), {
      sql: 'SELECT "name" FROM "numbers" LIMIT 5',
      fetched: 5,
    });
    assert.deepEqual(await work('SELECT count(*), sum(2) FROM numbers'), {
      sql: 'SELECT count(*) FROM "numbers"',
      fetched: 1,
    });
    assert.equal((await work("SELECT i FROM numbers WHERE i > 4000 AND name LIKE 'n49%'")).fetched, 100);
    assert.equal((await work('SELECT i FROM numbers WHERE i > 10 LIMIT 1')).fetched, 1000);
    assert.equal((await work('SELECT i FROM numbers ORDER BY name LIMIT 1')).fetched, 5000);
    assert.deepEqual(await rows('SELECT count(*), sum(2) FROM numbers'), [[5000n, 10000n]]);
    const twice = 'WITH n AS (SELECT i FROM numbers) SELECT count(*) FROM (SELECT i FROM n LIMIT 2) a, n b';
    assert.deepEqual(await rows(twice), [[10000n]]);
    await eventually(() =>
      assert.deepEqual(
        readdirSync(path.join(fixture.dataDir, 'scratch')).filter((name) => /jdbc/.test(name)),
        [],
      ),
    );
  });

  it('runs a query as it was written, and filters after its own LIMIT', async () => {
    await create('top', 'n int', { query: 'SELECT i FROM numbers ORDER BY i DESC LIMIT 3 -- the last' });
    assert.deepEqual(await rows('SELECT n, name FROM top JOIN numbers ON i = n WHERE n < 4999'), [[4998, 'n4998']]);
  });

  it('takes only one SELECT as a query, also in ALTER TABLE', async () => {
    const refused = {
      'DELETE FROM numbers': /it is DELETE/,
      'SELECT 1; DROP TABLE numbers': /it has 2 statements/,
      'SELECT 1) a, (SELECT 2': /cannot be parsed at line 1/,
    };
    for (const [query, message] of Object.entries(refused)) await assert.rejects(create('bad', '', { query }), message);
    await assert.rejects(
      rows("ALTER TABLE top SET TBLPROPERTIES ('hive.sql.query' = 'DROP TABLE numbers')"),
      /it is DROP/,
    );
  });

  it('says what is wrong with a definition', async () => {
    const table = 'numbers';
    const postgres = { table, 'database.type': 'POSTGRES', 'dbcp.username': 'u' };
    for (const [columns, properties, message] of [
      ['', {}, /one of the properties hive.sql.table and hive.sql.query/],
      ['', { table: 'nope' }, /Cannot read from the SQLite file .*no such table: nope/],
      ['i int', { table }, /has 1 columns, but its source has 2: i, name/],
      ['i int, name array<int>', { table }, /The type array<int> in a JDBC table is not supported/],
      ['', { table, 'database.type': 'ORACLE' }, /ORACLE is not supported. Use POSTGRES, MYSQL or SQLITE/],
      ['', postgres, /must start with jdbc:postgresql:/],
      ['', { ...postgres, 'jdbc.url': 'jdbc:postgresql:///db' }, /must look like/],
      ['', { table, 'dbcp.password.keystore': 'jceks://x' }, /keystore is not supported/],
      ['', { table, 'jdbc.url': `jdbc:sqlite:${file}.missing` }, /unable to open database file/],
    ])
      await assert.rejects(create('bad', columns, properties), message);
    assert.ok(!existsSync(`${file}.missing`));
  });

  it('keeps SQLite files within the allowed paths', async () => {
    const [metastore, link] = [path.join(fixture.dataDir, 'metastore.sqlite'), `${file}.link`];
    symlinkSync(metastore, link);
    for (const target of [metastore, link, `file:${metastore}?mode=ro`])
      await assert.rejects(
        create('bad', '', { table: 'sqlite_master', 'jdbc.url': `jdbc:sqlite:${target}` }),
        /Permission denied/,
      );
  });

  it('never writes, and leaves the rows when it is renamed or dropped', async () => {
    await create('passing', 'i bigint, name string', { table: 'numbers' });
    for (const change of [
      "INSERT INTO passing VALUES (1, 'a')",
      'DELETE FROM passing',
      'TRUNCATE TABLE passing',
      `LOAD DATA LOCAL INPATH '${file}' INTO TABLE passing`,
      'ALTER TABLE passing ADD COLUMNS (x int)',
    ])
      await assert.rejects(rows(change), /SemanticException|Execution Error, return code (?!2)/, change);
    await fixture.client.run('ALTER TABLE passing RENAME TO renamed');
    const definition = (await rows('SHOW CREATE TABLE renamed')).join('\n');
    await fixture.client.run('DROP TABLE renamed', definition);
    assert.deepEqual(await rows('SELECT max(i) FROM renamed'), [[5000n]]);
  });

  it('never shows a password', async () => {
    await create('secret', '', {
      table: 'numbers',
      'dbcp.password': 'hunter2',
      'jdbc.url': `jdbc:sqlite:${file}?password=hunter3`,
    });
    for (const show of ['SHOW CREATE TABLE', 'DESCRIBE FORMATTED', 'DESCRIBE EXTENDED', 'SHOW TBLPROPERTIES']) {
      const shown = (await rows(`${show} secret`)).join();
      assert.match(shown, /hive.sql.dbcp.password/);
      assert.doesNotMatch(shown, /hunter/);
    }
  });

  it('stops a query that does not end, on a cancel or a timeout, and answers others meanwhile', async () => {
    await create('endless', '', { query: `${counting(1e15)} SELECT max(i) AS top FROM n` });
    const client = await fixture.connect();
    const operationHandle = await client.start('SELECT * FROM endless');
    assert.deepEqual(await rows('SELECT count(*) FROM numbers'), [[5000n]]);
    await client.call('CancelOperation', { operationHandle });
    assert.equal((await client.finish(operationHandle)).operationState, wire.TOperationState.CANCELED_STATE);
    await client.call('CloseOperation', { operationHandle });
    await client.run('SET skep.jdbc.read.timeout=200ms');
    await assert.rejects(client.rows('SELECT * FROM endless'), /No answer in 0.2 seconds \(skep.jdbc.read.timeout\)/);
  });

  it('gives up on a server that does not answer', async () => {
    const silent = net
      .createServer((socket) => socket.resume())
      .listen(0, '127.0.0.1')
      .unref();
    await once(silent, 'listening');
    const client = await fixture.connect({ configuration: { 'set:hiveconf:skep.jdbc.connect.timeout': '100ms' } });
    for (const type of ['postgresql', 'mysql']) {
      const url = `jdbc:${type}://127.0.0.1:${silent.address().port}/db`;
      const statement = createJdbc('bad', '', {
        'database.type': type,
        'jdbc.url': url,
        'dbcp.username': 'u',
        table: 't',
      });
      await assert.rejects(client.run(statement), /Cannot connect to \w+ at 127.0.0.1:\d+\. .*(timeout|ETIMEDOUT)/);
    }
    // It closes only once every connection has been dropped.
    await once(silent.close(), 'close');
  });
});
