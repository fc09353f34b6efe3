import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { useServer } from '../support/server.js';
import { numbers } from '../support/taxis.js';

const FUTURE = "'2999-01-01 00:00:00'";
const SLOW = `(SELECT max(hash(a.n * b.n)) FROM (${numbers(4)}) a, (${numbers(3)}) b) IS NOT NULL`;

describe('Concurrent changes to an Iceberg table', () => {
  const fixture = useServer();

  /** Runs `meanwhile` after `statement` has opened its table, and before it commits. */
  async function racing(table, statement, meanwhile) {
    const slow = await fixture.connect();
    const outcome = slow.execute(statement);
    const isWriting = () =>
      readdirSync(path.join(fixture.warehouse, table)).some((name) => name.startsWith('.staging'));
    let hasEnded = false;
    void Promise.allSettled([outcome]).then(() => (hasEnded = true));
    while (!isWriting() && !hasEnded) await setTimeout(1);
    await fixture.client.run(...meanwhile);
    return outcome;
  }

  const create = (table) =>
    fixture.client.run(
      `CREATE TABLE ${table} (id INT, n INT) STORED BY ICEBERG`,
      `INSERT INTO ${table} VALUES (1, 0), (2, 0)`,
    );

  it('loses none of many updates of one row, during compaction and upkeep', async () => {
    await create('counter');
    const statements = [
      ...Array(8).fill('UPDATE counter SET n = n + 1 WHERE id = 1'),
      'OPTIMIZE TABLE counter REWRITE DATA',
      `ALTER TABLE counter EXECUTE DELETE ORPHAN-FILES OLDER THAN (${FUTURE})`,
      'INSERT INTO counter VALUES (3, 0)',
    ];
    await Promise.all(statements.map(async (statement) => (await fixture.connect()).run(statement)));
    await fixture.client.run(`ALTER TABLE counter EXECUTE EXPIRE_SNAPSHOTS(${FUTURE})`);
    assert.deepEqual(await fixture.client.rows('SELECT n FROM counter ORDER BY id'), [[8], [0], [0]]);
  });

  it('runs an update again when a matching row is inserted meanwhile', async () => {
    await create('again');
    const { modifiedRows, log } = await racing('again', `UPDATE again SET n = 5 WHERE id = 1 AND ${SLOW}`, [
      'INSERT INTO again VALUES (1, 0)',
    ]);
    // Either order is serializable, as long as the count tells which it was.
    assert.deepEqual(await fixture.client.rows('SELECT count(*) FROM again WHERE n = 5'), [[BigInt(modifiedRows)]]);
    assert.equal(
      log.some((line) => line.includes('runs again')),
      modifiedRows === 2,
    );
  });

  it('fails an overwrite rather than lose a row that it never saw', async () => {
    await create('replaced');
    const overwrite = `INSERT OVERWRITE TABLE replaced SELECT * FROM replaced WHERE ${SLOW}`;
    await racing('replaced', overwrite, ['INSERT INTO replaced VALUES (3, 0)']).catch(({ message }) =>
      assert.match(message, /Found conflicting files/),
    );
    assert.deepEqual(await fixture.client.rows('SELECT id FROM replaced ORDER BY id'), [[1], [2], [3]]);
  });

  it('takes no file of a write in progress for an orphan', async () => {
    await create('busy');
    await racing('busy', `INSERT INTO busy SELECT 3, 0 WHERE ${SLOW}`, [
      `ALTER TABLE busy EXECUTE DELETE ORPHAN-FILES OLDER THAN (${FUTURE})`,
    ]);
    assert.deepEqual(await fixture.client.rows('SELECT sum(id) FROM busy'), [[6n]]);
  });
});
