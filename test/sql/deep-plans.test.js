// Long chains of steps and many subqueries, against the same work done in JavaScript.
import assert from 'node:assert/strict';
import { repeated } from '../reliability/large-statements.js';
import { useServer } from '../support/server.js';

const STEPS = 200;
const T = [
  { id: 1, s: 'a0', p: 1 },
  { id: 2, s: 'a150', p: 1 },
  { id: 3, s: 'x', p: 1 },
  { id: 4, s: null, p: 1 },
  { id: 5, s: 'a7', p: 2 },
];
const U = [
  { id: 1, n: 10 },
  { id: 2, n: 20 },
  { id: 2, n: null },
  { id: 3, n: 3 },
];
const valuesOf = (rows) => rows.map((row) => `(${Object.values(row).map((cell) => JSON.stringify(cell))})`).join();

/** After all steps, a row that began at any `a…` has the last one. */
const next = (i, s = 's') => `CASE WHEN ${s} = 'a${i}' THEN 'a${i + 1}' ELSE ${s} END`;

const CHAINS = {
  CASE: (c, i) => `SELECT id, p, ${next(i)} s FROM ${c}`,
  'other functions': (c, i) =>
    `SELECT id, p, if(s || s = 'a${i}a${i}', regexp_replace(s, '${i}', '${i + 1}'), nvl(s, s)) s FROM ${c}`,
  filters: (c, i) => `SELECT id, p, ${next(i)} s FROM ${c} WHERE s <> 'a${i - 1}'`,
  'outer joins': (c, i) => `SELECT a.id, a.p, ${next(i, 'a.s')} s FROM ${c} a LEFT JOIN u ON a.id = u.n`,
  unions: (c, i) => `SELECT id, p, ${next(i)} s FROM ${c} UNION ALL SELECT id, 2, 'a${i}' FROM u`,
  aggregates: (c, i) => `SELECT id, p, ${next(i)} s FROM ${c} GROUP BY id, p, s`,
  windows: (c, i) =>
    `SELECT id, p, ${next(i)} s FROM (SELECT *, rank() OVER (PARTITION BY p, id ORDER BY s) r FROM ${c}) x WHERE r = 1`,
  subqueries: (c, i) => `SELECT id, p, ${next(i)} s FROM ${c} a WHERE EXISTS (SELECT 1 FROM u WHERE u.id = a.id)`,
  'many clauses': (c, i) =>
    `SELECT DISTINCT a.id, a.p, max(${next(i, 'a.s')}) s, rank() OVER (PARTITION BY a.p ORDER BY a.id + 1) r
      FROM (SELECT id, p, s FROM ${c} UNION ALL SELECT id, 2, 'x' FROM u) a LEFT JOIN u ON a.id = u.n
      WHERE a.s <> 'q' GROUP BY a.id, a.p HAVING count(*) > 0`,
  'joins of a step with itself': (c, i) =>
    `SELECT a.id, a.p, ${next(i, 'b.s')} s FROM ${c} a JOIN ${c} b ON a.id = b.id AND a.p = b.p`,
  'unions of a step with itself': (c, i) =>
    `SELECT id, p, ${next(i)} s FROM ${c} WHERE id = 1 UNION ALL SELECT id, p, ${next(i)} FROM ${c} WHERE id > 1`,
};

const chainOf = (step, steps = STEPS) =>
  `WITH c0 AS (SELECT * FROM t), ${repeated(steps, (i) => `c${i + 1} AS (${step(`c${i}`, i)})`)}`;

describe('a deep plan', () => {
  const fixture = useServer();
  const rows = (query) => fixture.client.rows(query);
  before(() =>
    fixture.client.run(
      'CREATE TABLE t (id INT, s STRING) PARTITIONED BY (p INT) STORED AS PARQUET',
      `INSERT INTO t VALUES ${valuesOf(T)}`,
      'CREATE TABLE u (id INT, n INT) STORED AS PARQUET',
      `INSERT INTO u VALUES ${valuesOf(U)}`,
    ),
  );

  async function assertEndsChain(start, last, steps = STEPS) {
    const { rows: found, log } = await fixture.client.execute(
      `${start} SELECT id FROM ${last} WHERE s = 'a${steps}' AND p = 1 ORDER BY id`,
    );
    assert.deepEqual(found, steps > 150 ? [[1], [2]] : [[1]]);
    const scans = log.filter((line) => line.includes('Scan default.t:'));
    assert.ok(scans.length > 0 && scans.every((line) => line.includes('files 1/2')), scans.join('\n'));
  }

  for (const [name, step] of Object.entries(CHAINS))
    it(`of ${STEPS} steps with ${name} skips the other partition`, () => assertEndsChain(chainOf(step), `c${STEPS}`));

  it('may be a chain of views that each read the one before twice', async () => {
    await fixture.client.run('CREATE VIEW v0 AS SELECT * FROM t');
    for (let i = 0; i < 40; i++)
      await fixture.client.run(`CREATE VIEW v${i + 1} AS ${CHAINS['joins of a step with itself'](`v${i}`, i)}`);
    await assertEndsChain('', 'v40', 40);
  });

  it('is explained with each shared step once, and passes the strict checks', async () => {
    const query = `${chainOf(CHAINS['joins of a step with itself'], 60)} SELECT id FROM c60 WHERE p = 1`;
    for (const explain of ['EXPLAIN', 'EXPLAIN ANALYZE'])
      assert.equal((await rows(`${explain} ${query}`)).filter(([line]) => line.includes('Scan default.t')).length, 8);
    const strict = await fixture.connect({ configuration: { 'set:hiveconf:hive.mapred.mode': 'strict' } });
    assert.equal((await strict.rows(query)).length, 4);
    await assert.rejects(strict.rows(query.replace('WHERE p = 1', '')), /without a partition filter/);
  });

  it('keeps the meaning of a condition that is too large to move', async () => {
    const arms = `SELECT id, CASE ${repeated(300, (i) => `WHEN s = 'a${i}' THEN 'b${i}'`, ' ')} END s FROM t`;
    const branches = repeated(
      200,
      (i) => `SELECT id, ${i === 100 ? "'b' || substr(s, 2)" : 's'} s FROM t`,
      ' UNION ALL ',
    );
    const condition = repeated(500, (i) => `s LIKE 'b%${i + 1}'`, ' OR ');
    for (const source of [arms, branches])
      assert.deepEqual(await rows(`SELECT id FROM (${source}) x WHERE ${condition} ORDER BY id`), [[2], [5]]);
  });

  describe('whose shared steps have a column that fails for some rows', () => {
    const halves = (c) => `SELECT * FROM ${c} WHERE id % 2 = 0 UNION ALL SELECT * FROM ${c} WHERE id % 2 = 1`;
    const checked = (steps) => chainOf(halves, steps).replace('* FROM t', '*, string(assert_true(id < 3)) ok FROM t');

    it('does not fail for rows that no use reads', async () => {
      const query = `${checked(60)} SELECT id, ok FROM c60 WHERE id + p < 4 ORDER BY id`;
      assert.deepEqual((await rows(query)).join(), '1,,2,');
    });

    it('does not fail for rows of which only other columns are read', async () => {
      const uses = "SELECT id, ok FROM c7 WHERE id < 3 UNION ALL SELECT id, 'unread' FROM c7 WHERE id > 3";
      assert.deepEqual((await rows(`${checked(7)} ${uses} ORDER BY id`)).join(), '1,,2,,4,unread,5,unread');
    });

    it('fails for a row that is read, however long the chain', async () => {
      for (const steps of [6, 60])
        await assert.rejects(rows(`${checked(steps)} SELECT ok FROM c${steps}`), /assertion failed/);
    });
  });

  it('keeps the order of each sort for the ties of the next', async () => {
    const step = (c, i) => `SELECT id, p, s FROM ${c} ORDER BY ${i === 0 ? 'id DESC' : `p + ${i}, s IS NULL`} LIMIT 9`;
    assert.deepEqual(await rows(`${chainOf(step)} SELECT collect_list(id) FROM c${STEPS}`), [['[3,2,1,4,5]']]);
  });

  it('feeds a write', async () => {
    const query = `${chainOf(CHAINS['outer joins'], 80)} SELECT id, s FROM c80 WHERE p = 2`;
    await fixture.client.run(`CREATE TABLE written AS ${query}`);
    assert.deepEqual(await rows('SELECT * FROM written'), [[5, 'a80']]);
  });

  it("keeps a subquery's order past a long list and many subqueries", async () => {
    const sorted =
      '(SELECT * FROM (SELECT pos id FROM (SELECT posexplode(split(space(49), " "))) x) y ORDER BY id DESC LIMIT 20) o';
    const ids = Array.from({ length: 20 }, (_, i) => 49 - i);
    const count = (i) => `(SELECT count(*) FROM u WHERE u.id + ${i} < o.id)`;
    for (const query of [
      `SELECT id FROM ${sorted} WHERE id IN (${repeated(2500, String)})`,
      `SELECT id, ${repeated(20, count)} FROM ${sorted}`,
      `SELECT id FROM ${sorted} WHERE ${repeated(20, count, ' + ')} > 0`,
    ]) {
      const idsOf = async (clause) => (await rows(`${query} ${clause}`)).map(([id]) => id);
      assert.deepEqual([await idsOf(''), await idsOf('LIMIT 3')], [ids, ids.slice(0, 3)]);
    }
  });

  describe('of 80 correlated subqueries', () => {
    const matches = ({ id }, i) => U.filter((row) => row.id === id + (i % 3)).map(({ n }) => n);
    const from = (i) => `FROM u WHERE u.id = t.id + ${i % 3}`;
    const isIn = (row, i) => {
      const found = matches(row, i);
      return found.includes(row.id) || (found.includes(null) ? null : false);
    };
    const isNotIn = (row, i) => (isIn(row, i) === null ? null : !isIn(row, i));
    const FORMS = {
      aggregates: [(i) => `(SELECT count(n) ${from(i)}) < 1`, (row, i) => matches(row, i).every((n) => n === null)],
      'single rows': [
        (i) => `(SELECT n ${from(i)} AND n > 0) > 2`,
        (row, i) => (matches(row, i).some((n) => n > 0) ? true : null),
      ],
      EXISTS: [(i) => `EXISTS (SELECT 1 ${from(i)})`, (row, i) => matches(row, i).length > 0],
      IN: [(i) => `id IN (SELECT n ${from(i)})`, isIn],
      'NOT IN': [(i) => `id NOT IN (SELECT n ${from(i)})`, isNotIn],
    };
    const answers = (row, answer) => Array.from({ length: 80 }, (_, i) => answer(row, i));

    for (const [name, [test, answer]] of Object.entries(FORMS)) {
      it(`answers ${name} in SELECT and in WHERE`, async () => {
        const expected = T.map((row) => [row.id, ...answers(row, answer)]);
        assert.deepEqual(await rows(`SELECT id, ${repeated(80, test)} FROM t ORDER BY id`), expected);
        for (const [operator, passes] of Object.entries({ AND: 'every', OR: 'some' })) {
          const ids = T.filter((row) => answers(row, answer)[passes](Boolean)).map(({ id }) => [id]);
          assert.deepEqual(
            await rows(`SELECT id FROM t WHERE ${repeated(80, test, ` ${operator} `)} ORDER BY id`),
            ids,
          );
        }
      });
    }

    it('answers for NULL, repeated and random keys', async () => {
      const counts = repeated(80, (i) => `(SELECT int(count(*)) FROM u WHERE u.n <=> o.k OR u.id = ${i + 10})`);
      const outer = 'SELECT nullif(int(rand() * 3) * 10, 0) k FROM t CROSS JOIN u';
      const found = await rows(`SELECT ${counts} FROM (${outer}) o`);
      assert.deepEqual(found, Array(T.length * U.length).fill(Array(80).fill(1)));
    });

    it('fails on more than one row, but only for a row that is read', async () => {
      const query = `SELECT ${repeated(80, (i) => `(SELECT n FROM u WHERE u.id = t.id + ${i === 40 ? 0 : 9})`)} FROM t`;
      await assert.rejects(rows(query), /More than one row/);
      assert.equal((await rows(`${query} WHERE id = 3`))[0][40], 3);
    });
  });
});
