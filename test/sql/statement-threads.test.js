// Large statements run on threads of their own. With a threshold of 0 every statement does.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { repeated } from '../reliability/large-statements.js';
import { wire } from '../support/client.js';
import { eventually } from '../support/eventually.js';
import { runScript } from '../support/script.js';
import { temporaryDirectory, useServer } from '../support/server.js';

const THRESHOLD = 'skep.statement.thread.threshold';
const SCRIPTS = [
  'hudi/deletes.slt',
  'iceberg/history.slt',
  'iceberg/row-changes.slt',
  'indexes/compact.slt',
  'statements/inserts.slt',
  'statements/prepared.slt',
  'statements/session.slt',
  'statements/shared-sources.slt',
  'tables/views.slt',
];
const numbers = (count) => `(SELECT posexplode(split(space(${count - 1}), ' ')) AS (n, x))`;
const ENDLESS = `SELECT sum(hash(a.n, b.n, c.n)) FROM ${numbers(9000)} a, ${numbers(9000)} b, ${numbers(9000)} c`;
const MANY_ROWS = `SELECT a.n, b.n FROM ${numbers(3000)} a, ${numbers(3000)} b`;

describe('a statement on a thread of its own', () => {
  const fixture = useServer({ hiveconf: { 'hive.local.time.zone': 'UTC' } });
  const threaded = (configuration) => fixture.connect({ configuration: { [THRESHOLD]: '0', ...configuration } });
  /** Each such statement has a directory for its engine. */
  const engines = () => readdirSync(path.join(fixture.dataDir, 'scratch')).filter((name) => name.startsWith('thread-'));
  const close = (client, operationHandle) => client.call('CloseOperation', { operationHandle });
  afterEach(() => eventually(() => assert.deepEqual(engines(), [])));

  for (const name of SCRIPTS) {
    it(`gives the answers of ${name}`, async () => {
      const database = name.replace('.slt', '').replace(/\W/g, '_');
      const client = await threaded();
      await client.run(`CREATE DATABASE ${database}`, `USE ${database}`);
      const text = readFileSync(path.join(import.meta.dirname, name), 'utf8');
      await runScript(text, client, { directory: temporaryDirectory(), database });
    });
  }

  it('is one that is large as written, or through a view, a macro or a variable', async () => {
    const client = await fixture.connect();
    const sum = (name) => `greatest(${repeated(1500, (i) => `${name} + ${i}`)})`;
    await client.run(
      `CREATE VIEW large AS SELECT ${sum('n')} AS m FROM ${numbers(1)} t`,
      `CREATE TEMPORARY MACRO large(x INT) ${sum('x')}`,
      `SET hivevar:list=${repeated(300_000, () => 1, ',')}`,
    );
    const isThreaded = async (condition) => {
      const operationHandle = await client.start(`${ENDLESS} WHERE ${condition}`);
      const count = engines().length;
      await close(client, operationHandle);
      await eventually(() => assert.deepEqual(engines(), []));
      return count === 1;
    };
    assert.equal(await isThreaded('a.n + 1 > 0'), false);
    for (const condition of [
      `a.n IN (${repeated(200_000, (i) => i)})`,
      'a.n IN (${list})',
      'a.n < (SELECT max(u.m) FROM large u, large v, large w)',
      'large(a.n) + large(b.n) + large(c.n) > 0',
    ])
      assert.equal(await isThreaded(condition), true, condition.slice(0, 60));
  });

  it('changes its session', async () => {
    const client = await threaded();
    await client.run('CREATE TEMPORARY MACRO twice(x INT) 2 * x', 'CREATE TEMPORARY TABLE kept AS SELECT twice(4) n');
    await client.run(`SET ${THRESHOLD}=1000`);
    assert.deepEqual(await client.rows('SELECT twice(n) FROM kept'), [[16]]);
    await client.close();
    assert.deepEqual(
      readdirSync(fixture.warehouse).filter((name) => name.startsWith('.temporary')),
      [],
    );
  });

  it("fails with Hive's codes, and without the statement's secrets", async () => {
    const client = await threaded();
    await assert.rejects(client.rows('SELECT * FROM nowhere'), { errorCode: 10001, sqlState: '42S02' });
    await assert.rejects(client.rows('SELECT 1 +'), /ParseException line 1:10/);
    const padding = `/* ${' '.repeat(1_100_000)} */`;
    for (const failing of ["SELECT raise_error('password=hunter22')", "SELECT 1 'password'='hunter22' hunter22"])
      await assert.rejects(client.rows(padding + failing), ({ message }) => !message.includes('hunter22'));
  });

  it('stops when it is cancelled or times out, and commits nothing', async () => {
    const client = await threaded();
    const operationHandle = await client.start(`CREATE TABLE never AS ${ENDLESS}`);
    await client.call('CancelOperation', { operationHandle });
    const { operationState } = await client.call('GetOperationStatus', { operationHandle });
    assert.equal(operationState, wire.TOperationState.CANCELED_STATE);
    await close(client, operationHandle);
    await client.run('SET hive.query.timeout.seconds=1ms');
    await assert.rejects(client.rows(ENDLESS), /timed out/);
    assert.deepEqual(await fixture.client.rows("SHOW TABLES LIKE 'never'"), []);
  });

  it('shows its steps while it runs', async () => {
    const client = await threaded({ 'hive.server2.long.polling.timeout': '20ms' });
    const operationHandle = await client.start(ENDLESS);
    await eventually(async () => {
      const status = await client.call('GetOperationStatus', { operationHandle, getProgressUpdate: true });
      assert.deepEqual(status.progressUpdateResponse.rows[0].slice(0, 3), ['Query', 'engine', 'RUNNING']);
    });
    await close(client, operationHandle);
  });

  it('waits while eight others have rows to fetch', async () => {
    const [client, other] = [await threaded(), await threaded()];
    const open = [];
    while (open.length < 8) open.push(await client.start(MANY_ROWS));
    const ninth = other.rows('SELECT abs(-9)');
    assert.deepEqual(await fixture.client.rows('SELECT abs(-1)'), [[1]]);
    assert.equal(engines().length, 8);
    await close(client, open.pop());
    assert.deepEqual(await ninth, [[9]]);
    await client.close();
  });

  it("takes turns with the main thread's changes of a table", async () => {
    const [client, plain] = [await threaded({ 'skep.conflict.retries': '0' }), await fixture.connect()];
    await plain.run('SET skep.conflict.retries=0', 'CREATE TABLE counter STORED BY ICEBERG AS SELECT 0 AS n');
    const bump = (each) => each.run(...Array(5).fill('UPDATE counter SET n = n + 1'));
    await Promise.all([bump(client), bump(plain)]);
    assert.deepEqual(await plain.rows('SELECT n FROM counter'), [[10]]);
  });

  it('finds its rows by lists that are too long for a handler', async () => {
    const { client } = fixture;
    const list = repeated(30_000, (i) => 2 * i);
    await client.run(
      'CREATE TABLE by_key (s STRING) PARTITIONED BY (k INT)',
      "INSERT INTO by_key VALUES ('below', -2), ('first', 0), ('odd', 7), ('last', 59998), ('above', 60000), ('none', NULL)",
      'CREATE TABLE versioned PARTITIONED BY (k) STORED BY ICEBERG AS SELECT * FROM by_key',
    );
    const found = async (table, test) => (await client.rows(`SELECT s FROM ${table} WHERE ${test} ORDER BY k`)).flat();
    for (const table of ['by_key', 'versioned']) {
      assert.deepEqual(await found(table, `k IN (${list})`), ['first', 'last']);
      assert.deepEqual(await found(table, `k NOT IN (${list})`), ['below', 'odd', 'above']);
    }
    await client.run(`DELETE FROM versioned WHERE k IN (${list})`);
    assert.deepEqual(await found('versioned', 'true'), ['below', 'odd', 'above', 'none']);
  });

  it('gives the default partition of a text column the same answer for a long NOT IN as for a short one', async () => {
    const { client } = fixture;
    await client.run(
      'CREATE TABLE by_text (n INT) PARTITIONED BY (k STRING)',
      "INSERT INTO by_text VALUES (1, 'v0'), (2, 'other'), (3, NULL)",
    );
    const found = (count) =>
      client.rows(`SELECT n FROM by_text WHERE k NOT IN (${repeated(count, (i) => `'v${i}'`)}) ORDER BY n`);
    assert.deepEqual(await found(3), [[2], [3]]);
    assert.deepEqual(await found(30_000), [[2], [3]]);
  });
});

describe('a server that stops', () => {
  const fixture = useServer({ hiveconf: { [THRESHOLD]: '0' } });

  it('ends the statements of its threads', async () => {
    await fixture.client.start(`CREATE TABLE never AS ${ENDLESS}`);
    await fixture.stop();
    await fixture.start();
    assert.deepEqual(await fixture.client.rows('SHOW TABLES'), []);
  });
});
