import assert from 'node:assert/strict';
import { useServer } from '../support/server.js';

const chain = (count, term, operator) => Array.from({ length: count }, (_, i) => term(i)).join(operator);

describe('long chains of operations', function () {
  this.timeout(120_000);
  const fixture = useServer();
  const value = async (expression) => (await fixture.client.rows(`SELECT ${expression} FROM one`))[0][0];

  before(() => fixture.client.run("CREATE VIEW one AS SELECT int(rand() * 0) + 1000000007 AS i, '1.5' AS s"));

  it('wrap integers around at each step', async () => {
    assert.equal(await value(chain(300, () => 'i', ' + ')), Math.imul(1000000007, 300));
  });

  it('keep their order, and round decimals at each step', async () => {
    let expected = 1500000n;
    for (let step = 0; step < 14; step++) expected = (expected * 2n + 3n) / 6n + 2000000n;
    const steps = `${'('.repeat(14)}CAST(s AS DECIMAL(38,6))${' / 3 + 2)'.repeat(14)}`;
    assert.equal(await value(steps), String(expected).replace(/\d{6}$/, '.$&'));
  });

  it('may hold subqueries, other chains, and branches that are not taken', async () => {
    const ones = chain(30, () => 'i % 2', ' + ');
    assert.equal(await value(`${ones} + (SELECT 100) + ${ones} - (${ones})`), 130);
    const untaken = `${'coalesce('.repeat(30)}s${', string(assert_true(i < 0)))'.repeat(30)}`;
    assert.equal(await value(untaken), '1.5');
  });

  it('may test one computed value in each branch', async () => {
    const arms = chain(300, (i) => `WHEN ${i} THEN concat(s, '/${i}')`, ' ');
    assert.equal(await value(`CASE i % 100 ${arms} ELSE string(assert_true(i < 0)) END`), '1.5/7');
    assert.equal(await value(`CASE int(upper(s || 'x')) ${arms} ELSE 'none' END`), 'none');
    const tests = (subject) => chain(9, (i) => `${subject} LIKE '%${i + 6}'`, ' OR ');
    const answers = [tests('concat(s, i)'), tests('reverse(s)'), tests("nullif(s, '1.5')")];
    assert.deepEqual(await Promise.all(answers.map(value)), [true, false, null]);
    const nested = `${`CASE i % 100 ${chain(4, (i) => `WHEN ${i} THEN 0`, ' ')} ELSE `.repeat(40)}1${' END'.repeat(40)}`;
    assert.equal(await value(nested), 1);
  });

  it('may pass a value through many calls that share another argument', async () => {
    assert.equal(await value(`${'substr('.repeat(20)}s${', i % 2)'.repeat(20)}`), '1.5');
  });
});
