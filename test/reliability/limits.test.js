import assert from 'node:assert/strict';
import os from 'node:os';
import { defaultMemoryLimit, mostThreadsUnder } from '../../dist/engine/memory-limit.js';
import { Client } from '../support/client.js';
import { STORED } from './commit-paths.js';
import { chained, LARGE, nested, repeated, TABLE } from './large-statements.js';
import { numbers } from './load-mix.js';
import { SCALE } from './mutations.js';
import { assertRefused, useWatchedServer } from './watched-server.js';

describe('the limits on a statement', function () {
  this.timeout(200_000);
  const server = useWatchedServer();
  const refuses = async (statement, pattern) => assertRefused(await server.attempt(statement), pattern, statement);
  before(() => server.client.run(...TABLE));
  afterEach(() => assert.deepEqual(server.surprises(), []));

  for (const [name, { size, statements, rows }] of Object.entries(LARGE)) {
    const count = SCALE > 1 ? size : size / 10;
    it(`allow ${count} ${name}`, async () => {
      let outcome;
      for (const statement of statements(count)) outcome = await server.attempt(statement);
      assert.deepEqual(outcome, rows(count));
    });
  }

  it('give a long list the answers of a short one', async () => {
    const answers = (count) => {
      const [numbers, texts] = [repeated(count, (i) => i + 1), repeated(count, (i) => `'v${i}\\n"é'`)];
      const tests = [`n IN (${numbers})`, `n NOT IN (${numbers}, NULL)`, `x IN (${texts}, '')`];
      const rows = `(VALUES (1 AS n, 'v1\\n"é' AS x), (-1, 'v1'), (NULL, NULL), (0, '')) v`;
      return server.attempt(
        `SELECT ${tests} FROM ${rows} WHERE n IS NULL OR n NOT IN (${numbers}) OR n = 1 ORDER BY n`,
      );
    };
    const expected = [
      [false, null, false],
      [false, null, true],
      [true, false, true],
      [null, null, null],
    ];
    assert.deepEqual([await answers(3), await answers(3000)], [expected, expected]);
  });

  it('keep the NULL of a long AND', async () => {
    const many = repeated(300, (i) => `s <> 'k${i}'`, ' AND ');
    const tests = ['id = 1', 'id = 2', 'id = nullif(id, 1)'].map((last) => `${many} AND ${last}`);
    assert.deepEqual(await server.attempt(`SELECT ${tests} FROM t`), [[true, false, null]]);
  });

  it('keep the NULL of a long list of pairs', async () => {
    const pairs = repeated(200, (i) => `(${i}, 'v${i}')`);
    const tests = ['(id, s)', '(id + 1, s)', "(id, nullif(s, 'v1'))"].map((pair) => `${pair} IN (${pairs})`);
    assert.deepEqual(await server.attempt(`SELECT ${tests} FROM t`), [[true, false, null]]);
  });

  it('keep the meaning of joins that the engine orders in parts, and refuse too many', async () => {
    const joins = (n, join) => `FROM t ${repeated(n, (i) => `${join} t t${i} ON t${i}.id = t.id + ${i % 2}`, ' ')}`;
    assert.deepEqual(await server.attempt(`SELECT t0.s, t31.s, t33.s, t34.s ${joins(35, 'LEFT JOIN')}`), [
      ['v1', null, null, 'v1'],
    ]);
    assert.deepEqual(await server.attempt(`SELECT t0.s, t33.s, t298.s ${joins(300, 'LEFT JOIN')}`), [
      ['v1', null, 'v1'],
    ]);
    await refuses(`SELECT t.id ${joins(1001, 'JOIN')}`, /more than 1000 joins/);
    const correlated = `SELECT (SELECT max(t.id) ${joins(257, 'JOIN')} WHERE t.s = o.s) FROM t o`;
    await refuses(correlated, /more than 256 joins in one FROM clause/);
  });

  it('read a long VALUES as they do a short one', async () => {
    const padding = 'x'.repeat(500);
    const rows = (last) => `${repeated(120, (i) => `(${-i}, '${padding}')`, ',\n')},\n${last}`;
    const query = (last) => `SELECT int(sum(n)), min(s) FROM (VALUES (1 AS n, 'z' AS s), ${rows(last)}) v`;
    assert.deepEqual(await server.attempt(query("(2 * (3 + 4), 'a)'), (5 five, 'b'), (6, 'c')")), [[26 - 7140, 'a)']]);
    await refuses(query("(1 +, 'a')"), /line 121:4 cannot recognize input near ','/);
    await refuses(query("(nope, 'a')"), /121:1 Invalid table alias or column reference 'nope'/i);
    await server.client.run(`CREATE VIEW listed AS VALUES ${rows("(1, 'end')")}`);
    assert.deepEqual(await server.attempt('SELECT min(col2) FROM listed'), [['end']]);
  });

  for (const [format, stored] of Object.entries(STORED)) {
    it(`refuse an INSERT into too many ${format} partitions`, async () => {
      const setting = format === 'native' ? 'hive.exec.max.dynamic.partitions' : 'skep.write.max.partitions';
      const insert = `INSERT INTO ${format}_parts SELECT`;
      await server.client.run(`CREATE TABLE ${format}_parts (id INT) PARTITIONED BY (p INT) ${stored}`);
      await refuses(`${insert} pos, pos FROM ${numbers(30_000, 'n')}`, new RegExp(`set ${setting} to at least`));
      await server.client.run(`SET ${setting}=2`);
      await refuses(`${insert} pos, max(pos) FROM ${numbers(3, 'n')} GROUP BY pos`, /at least 3, which is more than 2/);
      await server.client.run(`${insert} pos, pos % 2 FROM ${numbers(5, 'n')}`, `RESET ${setting}`);
      assert.deepEqual(await server.attempt(`SELECT int(count(*)) FROM ${format}_parts`), [[5]]);
    });
  }

  // The count in the message shows how far the write got.
  const MANY = numbers(300_000, 'n');
  for (const [name, source] of Object.entries({
    'a join': `SELECT 1, a.pos * 600 + b.pos FROM ${numbers(500, 'a')}, ${numbers(600, 'b')}`,
    'an aggregate': `SELECT count(*), pos FROM ${MANY} GROUP BY pos`,
    'a window': `SELECT pos, row_number() OVER (ORDER BY pos) FROM ${MANY}`,
    'its last rows': `SELECT pos, if(pos < 260000, 0, pos) FROM ${MANY}`,
  })) {
    it(`stop an INSERT soon after ${name} gave too many partitions`, async () => {
      await server.client.run('CREATE TABLE IF NOT EXISTS early (id BIGINT) PARTITIONED BY (p INT)');
      await refuses(`INSERT INTO early ${source}`, /partitions created is at least \d{4}, which is more than 1000/);
    });
  }

  it('count only the partitions that are written', async () => {
    await server.client.run(
      'CREATE TABLE few (id INT) PARTITIONED BY (p INT)',
      `INSERT INTO few SELECT n.pos, n.pos FROM ${MANY} JOIN ${numbers(3, 'm')} ON n.pos = m.pos`,
    );
    assert.deepEqual(await server.attempt('SHOW PARTITIONS few'), [['p=0'], ['p=1'], ['p=2']]);
  });

  it('refuse results of a function that are too large together', () =>
    refuses(`SELECT length(printf('%60000000d', pos)) FROM ${numbers(500, 'n')}`, /results for one batch of rows/));

  it('stop a backtracking pattern for the partitions to cluster', async () => {
    const key = 'hoodie.clustering.plan.strategy.partition.regex.pattern';
    await server.client.run(
      `CREATE TABLE patterned (id INT) PARTITIONED BY (p STRING) ${STORED.hudi}`,
      "INSERT INTO patterned VALUES (1, repeat('a', 60))",
      `SET ${key}=(.*)*x`,
    );
    await refuses("CALL run_clustering(table => 'patterned')", /takes too long to match/);
    await server.client.run(`RESET ${key}`);
  });

  const NESTINGS = {
    parentheses: (n) => `SELECT ${nested(n, '(', 'id', ')')} FROM t`,
    calls: (n) => `SELECT ${nested(n, 'abs(', 'id', ')')} FROM t`,
    operators: (n) => `SELECT id${' * 1'.repeat(n)} FROM t`,
    signs: (n) => `SELECT ${'~ '.repeat(n)}id FROM t`,
    cases: (n) => `SELECT ${nested(n, 'CASE WHEN id = 1 THEN ', 'id', ' END')} FROM t`,
    subqueries: (n) => nested(n, 'SELECT id FROM (', 'SELECT id FROM t', ') x'),
    'common tables': (n) => chained(Math.min(n, 2000), (previous) => `SELECT * FROM ${previous}`),
  };
  for (const [name, statement] of Object.entries(NESTINGS)) {
    it(`allow 100 nested ${name}, and refuse over 500`, async () => {
      assert.deepEqual(await server.attempt(statement(100)), [[1]]);
      for (const depth of [502, 10_000]) await refuses(statement(depth), /nested too deeply: the limit is 500/);
    });
  }

  it('give the same reason when the engine finds the nesting too deep', () =>
    refuses(`SELECT ${nested(300, 'id + (', 'id', ')')} FROM t`, /nested too deeply: the limit is 500/));

  it('refuse what doubles at each step', async () => {
    const tooLarge = /The statement is too large/;
    const twice = repeated(40, (i) => `c${i + 1} AS (SELECT * FROM c${i} UNION ALL SELECT * FROM c${i})`);
    await refuses(`SELECT (WITH c0 AS (SELECT o.id), ${twice} SELECT max(id) FROM c40) FROM t o`, tooLarge);
    await refuses(`SELECT ${nested(40, 'nullif(', 'id', ', 2)')} FROM t`, tooLarge);
    await refuses(`SELECT ${nested(40, 'CASE ', 'id', ' WHEN 1 THEN 1 WHEN 2 THEN 2 END')} FROM t`, tooLarge);
    await server.client.run('CREATE TEMPORARY MACRO twice(x DOUBLE) x * x');
    await refuses(`SELECT ${nested(40, 'twice(', 'd', ')')} FROM t`, tooLarge);
    await server.client.run(`CREATE VIEW many AS ${repeated(60, () => 'SELECT id FROM t', ' UNION ALL ')}`);
    await refuses(
      repeated(60, () => 'SELECT id FROM many', ' UNION ALL '),
      /more than \d+ table references/,
    );
  });

  it('do not push a condition down to where it would double at each step', async () => {
    const layers = nested(40, 'SELECT d * d AS d FROM (', 'SELECT d FROM t', ') x');
    assert.deepEqual(await server.attempt(`SELECT d FROM (${layers}) y WHERE d > 0`), [[1]]);
  });

  if (SCALE > 1)
    it('refuse millions of tokens', () => refuses(`SELECT 1 IN (${'1,'.repeat(20_000_000)}1)`, /more than \d+ tokens/));
});

describe('the limits on a server', () => {
  const server = useWatchedServer({ 'skep.server.max.sessions': '2' });

  it('refuse a session while too many are open', async () => {
    const second = await Client.connect(server.port);
    await assert.rejects(Client.connect(server.port), /skep\.server\.max\.sessions is 2/);
    await second.close();
    await (await Client.connect(server.port)).close();
  });
});

describe("the engine's memory limit", () => {
  const [{ constrainedMemory }, { totalmem }] = [process, os];
  after(() => {
    Object.assign(process, { constrainedMemory });
    Object.assign(os, { totalmem });
  });

  it("follows the container's, or the machine's where there is none", () => {
    const limitIn = (container) => {
      os.totalmem = () => 10_000 * 2 ** 20;
      process.constrainedMemory = () => container * 2 ** 20;
      return defaultMemoryLimit();
    };
    assert.deepEqual([0, 2 ** 44, 5000, 1024, 400].map(limitIn), ['8000MiB', '8000MiB', '4000MiB', '512MiB', '100MiB']);
  });

  it("bounds the engine's threads", () =>
    assert.deepEqual(['100MiB', '512MiB', '1GB', '1.5 gib'].map(mostThreadsUnder), [1, 4, 7, 12]));
});
