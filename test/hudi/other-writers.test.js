// What Skep writes so that Hudi's own writers can go on from it. test/interop has the same with Spark.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, renameSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { temporaryDirectory, useServer } from '../support/server.js';
import { comparable } from './model.js';
import { changeConfig, KEY_TYPES, writeBareKeys } from './tables.js';

const HOUR = 3_600_000;
const clock = (millis) => new Date(millis).toISOString().slice(0, -1).replace('T', ' ');
const instant = (millis) => clock(millis).replace(/\D/g, '');
const configOf = (root) => readFileSync(path.join(root, '.hoodie/hoodie.properties'), 'utf8');

describe('A Hudi table with other writers', () => {
  const fixture = useServer({ hiveconf: { 'hive.local.time.zone': 'Asia/Tokyo' } });
  const run = (...statements) => fixture.client.run(...statements);
  const rowsOf = async (query) => comparable(await fixture.client.rows(query));
  const keysOf = (table) => rowsOf(`SELECT _hoodie_record_key FROM ${table}`);
  let tables = 0;

  async function create(definition, primaryKey, config = {}) {
    const [table, root] = [`t${tables++}`, temporaryDirectory()];
    await run(
      `CREATE TABLE ${table} ${definition} STORED BY HUDI LOCATION '${root}' TBLPROPERTIES ('primaryKey' = '${primaryKey}')`,
    );
    changeConfig(root, config);
    return { table, root };
  }

  describe('and no zone', () => {
    const LOCAL = { 'hoodie.table.timeline.timezone': 'LOCAL' };

    for (const version of [6, 9]) {
      it(`gets no instant that is ahead of any writer's clock, in version ${version}`, async () => {
        const { table } = await create('(id INT, n INT)', 'id', { ...LOCAL, 'hoodie.table.version': version });
        await run(`INSERT INTO ${table} VALUES (1, 1)`, `UPDATE ${table} SET n = 2`);
        const commits = await fixture.client.rows(`CALL show_commits('${table}')`);
        assert.equal(commits.length, 2);
        for (const [time] of commits) assert.ok(time <= instant(Date.now() - 12 * HOUR), time);
        assert.deepEqual(await rowsOf(`SELECT * FROM ${table}`), ['1|2']);
      });
    }

    it('follows the last instant closely, and goes back in time by when its commits were made', async () => {
      const { table, root } = await create('(id INT, n INT)', 'id');
      await run(`INSERT INTO ${table} VALUES (1, 0)`);
      changeConfig(root, LOCAL);
      const moments = [];
      for (const n of [1, 2]) {
        await run(`UPDATE ${table} SET n = ${n}`);
        moments.push(Date.now());
        await sleep(2);
      }
      const times = (await fixture.client.rows(`CALL show_commits('${table}')`)).map(([time]) => time);
      const millis = times.map((time) =>
        Date.parse(time.replace(/(....)(..)(..)(..)(..)(..)/, '$1-$2-$3T$4:$5:$6.') + 'Z'),
      );
      assert.deepEqual(millis, [millis[2] + 2, millis[2] + 1, millis[2]]);
      const asOf = (moment) => rowsOf(`SELECT n FROM ${table} FOR SYSTEM_TIME AS OF '${clock(moment + 9 * HOUR)}'`);
      assert.deepEqual([await asOf(millis[2]), await asOf(moments[0]), await asOf(moments[1])], [['0'], ['1'], ['2']]);
    });

    it('keeps its own commits for the hours that the cleaner is to', async () => {
      const { table } = await create('(id INT, n INT)', 'id', LOCAL);
      for (const n of [1, 2, 3]) await run(`INSERT INTO ${table} VALUES (1, ${n})`);
      const cleaning = `CALL run_clean('${table}', clean_policy => 'KEEP_LATEST_BY_HOURS', hours_retained => 1)`;
      assert.deepEqual(await rowsOf(cleaning), []);
    });
  });

  it('gets instants by the clock in UTC, after an upgrade has given it completion times in another zone', async () => {
    const { table, root } = await create('(id INT)', 'id', { 'hoodie.table.version': 9 });
    await run(`INSERT INTO ${table} VALUES (1)`);
    const timeline = path.join(root, '.hoodie/timeline');
    const completed = readdirSync(timeline).find((name) => name.endsWith('.commit'));
    const inTokyo = completed.replace(/_\d+/, `_${instant(Date.now() + 9 * HOUR)}`);
    renameSync(path.join(timeline, completed), path.join(timeline, inTokyo));
    await run(`INSERT INTO ${table} VALUES (2)`);
    for (const [time] of await fixture.client.rows(`CALL show_commits('${table}')`))
      assert.ok(time <= instant(Date.now()));
  });

  it('gets no files after an ALTER TABLE that Spark named by the clock of an eastern zone', async () => {
    const { table, root } = await create('(id INT)', 'id');
    await run(`INSERT INTO ${table} VALUES (1)`, `ALTER TABLE ${table} ADD COLUMNS (a INT)`);
    const [[altered]] = await fixture.client.rows(`CALL show_commits('${table}', 1)`);
    const [timeline, inTokyo] = [path.join(root, '.hoodie'), instant(Date.now() + 9 * HOUR)];
    for (const name of readdirSync(timeline).filter((each) => each.startsWith(altered)))
      renameSync(path.join(timeline, name), path.join(timeline, name.replace(altered, inTokyo)));
    await run(
      `INSERT INTO ${table} VALUES (2, 2)`,
      `ALTER TABLE ${table} ADD COLUMNS (b INT)`,
      `UPDATE ${table} SET b = 3`,
    );
    assert.deepEqual(await rowsOf(`SELECT * FROM ${table}`), ['1|null|3', '2|2|3']);
    const [[time]] = await fixture.client.rows(`SELECT max(_hoodie_commit_time) FROM ${table}`);
    assert.ok(time <= instant(Date.now()), time);
    assert.match(String(await rowsOf(`EXPLAIN ANALYZE SELECT * FROM ${table} WHERE b = 4`)), /files 0\/1/);
  });

  describe('has record keys', () => {
    const LAYOUTS = [
      '(id INT, k INT, a INT, b INT)',
      '(id INT, k INT, a INT) PARTITIONED BY (b INT)',
      '(id INT, k INT) PARTITIONED BY (a INT, b INT)',
    ];
    const GENERATOR = 'hoodie.table.keygenerator.class';
    const COMPLEX = { [GENERATOR]: 'org.apache.hudi.keygen.ComplexKeyGenerator' };
    const TYPED = { [GENERATOR]: undefined, 'hoodie.table.keygenerator.type': 'COMPLEX' };

    for (const [title, config, expected] of [
      ['of a new table', {}, ['1', '1', 'id:1']],
      ['where no generator is named', { [GENERATOR]: undefined }, ['1', '1', 'id:1']],
      ['of the complex generator', COMPLEX, ['id:1', 'id:1', 'id:1']],
      ['of version 8', { ...TYPED, 'hoodie.table.version': 8 }, ['id:1', 'id:1', 'id:1']],
      ['of version 9', { ...TYPED, 'hoodie.table.version': 9 }, ['id:1', 'id:1', 'id:1']],
    ]) {
      it(title, async () => {
        for (const [i, layout] of LAYOUTS.entries()) {
          for (const [key, text] of Object.entries({ id: expected[i], 'id,k': 'id:1,k:2' })) {
            const { table } = await create(layout, key, config);
            await run(`INSERT INTO ${table} VALUES (1, 2, 3, 4)`, `INSERT INTO ${table} VALUES (1, 2, 3, 4)`);
            assert.deepEqual(await keysOf(table), [text], layout);
          }
        }
      });
    }

    it('that Hudi is told it can trust', async () => {
      const { root } = await create(LAYOUTS[2], 'id');
      assert.match(configOf(root), /^hoodie.write.complex.keygen.validation.enable=false$/m);
    });

    it('without the name of their column, where its rows have them so', async () => {
      const { table, root } = await create(LAYOUTS[2], 'id');
      await writeBareKeys(fixture.client, root, `INSERT INTO ${table} VALUES (1, 0, 3, 4), (2, 0, 3, 4)`);
      await run(`INSERT INTO ${table} VALUES (2, 1, 3, 4), (3, 1, 5, 6)`);
      assert.deepEqual(await rowsOf(`SELECT _hoodie_record_key, k FROM ${table}`), ['1|0', '2|1', '3|1']);
      assert.match(configOf(root), /validation.enable=false\n.*new.encoding=true\n.*auto.upgrade=false\n$/);
      await run(`TRUNCATE TABLE ${table}`, `INSERT INTO ${table} VALUES (4, 0, 3, 4)`);
      assert.deepEqual(await keysOf(table), ['4']);
    });

    it("in that form without a change to another engine's configuration", async () => {
      const { table, root } = await create(LAYOUTS[2], 'id', { '#Updated at 2024-01-01': '' });
      await writeBareKeys(fixture.client, root, `INSERT INTO ${table} VALUES (1, 0, 3, 4)`);
      const before = configOf(root);
      await run(`INSERT INTO ${table} VALUES (2, 0, 3, 4)`);
      assert.deepEqual([await keysOf(table), configOf(root)], [['1', '2'], before]);
    });

    it('in the usual form, which it declares, where a table of Skep 0.1 has no rows', async () => {
      const { table, root } = await create(LAYOUTS[2], 'id', {
        'hoodie.write.complex.keygen.validation.enable': undefined,
      });
      await run(`INSERT INTO ${table} VALUES (1, 0, 3, 4)`);
      assert.deepEqual(await keysOf(table), ['id:1']);
      assert.match(configOf(root), /validation.enable=false\n$/);
    });

    it("with Java's text of each type", async () => {
      const { table } = await create(`(${KEY_TYPES.columns})`, KEY_TYPES.key);
      await run(`INSERT INTO ${table} VALUES ${KEY_TYPES.rows}`);
      assert.deepEqual(await keysOf(table), KEY_TYPES.keys);
    });

    it('or is read-only, if they are unique across partitions or a column marks deletes', async () => {
      for (const [config, message] of [
        [{ 'hoodie.index.type': 'GLOBAL_SIMPLE' }, /read-only: its index, GLOBAL_SIMPLE, keeps a key unique across/],
        [{ 'hoodie.record.merge.property.hoodie.payload.delete.field': 'k' }, /read-only: it marks deleted rows in/],
      ]) {
        const { table } = await create(LAYOUTS[1], 'id', config);
        await assert.rejects(run(`INSERT INTO ${table} VALUES (1, 2, 3, 4)`), message);
      }
    });
  });
});
