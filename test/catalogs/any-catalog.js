// What holds for the tables of every catalog. The enclosing suite has registered `catalog`, with a database `lake`.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { temporaryDirectory } from '../support/server.js';
import { httpReply } from './proxy.js';
import { directoryOf, filesIn, idsIn, propertyOf, storedIn } from './support.js';

/** Functions that create `<catalog>_<name>` here as `lake.<name>` there, and a second overlay of it. */
export function tablesOf(fixture, catalog) {
  const create = async (local, name, definition, properties) => {
    await fixture.client.run(
      `CREATE ${definition.replace('?', local)} ${storedIn(catalog, { name: `lake.${name}`, ...properties })}`,
    );
    return local;
  };
  return {
    create: (name, columns = '(id INT)', properties) =>
      create(`${catalog}_${name}`, name, `TABLE ? ${columns}`, properties),
    overlay: (name) => create(`${catalog}_${name}_too`, name, 'EXTERNAL TABLE ?'),
  };
}

export function behavesLikeACatalog(fixture, catalog) {
  const { create, overlay } = tablesOf(fixture, catalog);

  it('commits every kind of change, which a second overlay then reads', async () => {
    const { client } = fixture;
    const table = await create('changes', '(id INT, s STRING) PARTITIONED BY SPEC (bucket(2, id))');
    const other = await overlay('changes');
    await client.run(
      `INSERT INTO ${table} VALUES (1, 'a'), (2, 'b'), (3, 'c')`,
      `ALTER TABLE ${table} CREATE TAG first`,
      `ALTER TABLE ${table} ADD COLUMNS (gone INT)`,
      `ALTER TABLE ${table} DROP COLUMN gone`,
      `ALTER TABLE ${table} ADD COLUMNS (n BIGINT)`,
      `ALTER TABLE ${table} SET PARTITION SPEC (s)`,
      `ALTER TABLE ${table} SET WRITE ORDERED BY id DESC`,
      `ALTER TABLE ${table} SET TBLPROPERTIES ('format-version'='3', 'kept'='yes', 'lost'='no')`,
      `ALTER TABLE ${table} UNSET TBLPROPERTIES ('lost')`,
      `UPDATE ${other} SET n = 7 WHERE id = 1`,
      `DELETE FROM ${table} WHERE id = 2`,
    );
    assert.deepEqual(await idsIn(client, `default.${other}.tag_first`), [1, 2, 3]);
    await client.run(
      `ALTER TABLE ${table} DROP TAG first`,
      `ALTER TABLE ${table} EXECUTE EXPIRE_SNAPSHOTS('2999-01-01 00:00:00')`,
    );
    assert.deepEqual(await client.rows(`SELECT * FROM ${other} ORDER BY id`), [
      [1, 'a', 7n],
      [3, 'c', null],
    ]);
    const shown = (keys) => Promise.all(keys.map((key) => propertyOf(client, other, key)));
    assert.deepEqual(await shown(['kept', 'lost', 'snapshot-count', 'format-version']), ['yes', undefined, '1', '3']);
  });

  it('leaves the table alone when an overlay is dropped, and removes it with the table that made it', async () => {
    const { client } = fixture;
    const table = await create('drops');
    const [other, directory] = [await overlay('drops'), await directoryOf(client, table)];
    await client.run(`INSERT INTO ${other} VALUES (1)`, `DROP TABLE ${other}`, `ALTER TABLE ${table} RENAME TO moved`);
    assert.deepEqual(await idsIn(client, 'moved'), [1]);
    await client.run('DROP TABLE moved');
    assert.deepEqual(existsSync(directory) ? filesIn(directory) : [], []);
    await assert.rejects(overlay('drops'), /There is no Iceberg table lake.drops in the catalog/);
  });
}

export const REST_MARKS = {
  text: 'add-snapshot',
  create: 'write-order',
  drop: 'DELETE /',
  conflict: httpReply(409, {}),
};

/**
 * For a catalog behind `fixture.proxies[catalog]`, which the session of `fixture.rival()` reaches directly. `commit` has
 * text that marks requests: `text` the one that commits, `first` the one that begins to, and `load` one that loads.
 * `refusal` is the reply to an overtaken commit, for a server that would not refuse it. `create` and `drop` mark those
 * requests, and `conflict` is an HTTP catalog's reply to a commit that it has had already.
 */
export function survivesLostAnswers(fixture, catalog, commit) {
  const { create, overlay } = tablesOf(fixture, catalog);
  const proxy = () => fixture.proxies[catalog];
  let table, other, rival;
  const insert = (id) => fixture.client.run(`INSERT INTO ${table} VALUES (${id})`);
  const rivalInsert = (id) => rival.run(`INSERT INTO ${other} VALUES (${id})`);

  describe('when a commit', () => {
    before(async () => {
      [table, other, rival] = [await create('faults'), await overlay('faults'), await fixture.rival()];
    });
    beforeEach(() => fixture.client.run(`TRUNCATE TABLE ${table}`));
    afterEach(() => assert.equal(proxy().clear(), 0, 'every fault happened'));

    it('is overtaken, commits on top of the other', async () => {
      proxy().on(commit.first ?? commit.text, { before: () => rivalInsert(2).then(() => commit.refusal) });
      await insert(1);
      assert.deepEqual(await idsIn(fixture.client, table), [1, 2]);
      const lists = filesIn(await directoryOf(fixture.client, table), '.avro').filter((file) =>
        file.includes('/snap-'),
      );
      assert.equal(String(lists.length), await propertyOf(fixture.client, table, 'snapshot-count'));
    });

    it('loses its reply, finds that it landed and keeps its files', async () => {
      proxy().on(commit.text, { lose: 'reply' });
      await insert(1);
      assert.deepEqual(await idsIn(fixture.client, table), [1]);
    });

    it('loses its request, sends it again', async () => {
      proxy().on(commit.text, { lose: 'request' });
      await insert(1);
      assert.deepEqual(await idsIn(fixture.client, table), [1]);
    });

    it('cannot learn its outcome, says so and deletes nothing', async () => {
      proxy().on(commit.text, { lose: 'reply', after: () => proxy().on(commit.load, { lose: 'request' }, 20) });
      await fixture.client.run('SET skep.catalog.retries=1');
      await assert.rejects(insert(1), /did not say whether the commit landed.*Its files are kept/);
      proxy().clear();
      await fixture.client.run('RESET skep.catalog.retries');
      assert.deepEqual(await idsIn(fixture.client, table), [1]);
    });

    if (!commit.conflict) return;

    for (const [name, reply] of [
      ['a conflict', commit.conflict],
      ['another refusal', httpReply(403, {})],
    ]) {
      it(`is repeated by a gateway and gets ${name}, looks until the catalog answers, and else deletes nothing`, async () => {
        const failing = (times) => ({
          after: () => (proxy().on(commit.load, { before: () => httpReply(503, {}) }, times), reply),
        });
        proxy().on(commit.text, failing(1));
        await insert(1);
        proxy().on(commit.text, failing(2));
        await fixture.client.run('SET skep.catalog.retries=1');
        await assert.rejects(insert(2), /did not say whether the commit landed.*Its files are kept/);
        await fixture.client.run('RESET skep.catalog.retries');
        assert.deepEqual(await idsIn(fixture.client, table), [1, 2]);
      });
    }

    for (const status of [408, 499]) {
      it(`gets the status ${status}, keeps its files for a request that lands later`, async () => {
        proxy().on(commit.text, { answerEarly: httpReply(status, {}) });
        await fixture.client.run('SET skep.catalog.retries=0');
        await assert.rejects(insert(1), /did not say whether the commit landed/);
        await fixture.client.run('RESET skep.catalog.retries');
        await proxy().deliver();
        assert.deepEqual(await idsIn(fixture.client, table), [1]);
      });
    }
  });

  describe('when the reply is lost', () => {
    afterEach(() => assert.equal(proxy().clear(), 0, 'every fault happened'));

    it('to a creation, knows the table for its own', async () => {
      proxy().on(commit.create, { lose: 'reply' });
      await fixture.client.run(`CREATE TABLE made_once ${storedIn(catalog, { name: 'lake.once' })} AS SELECT 1 AS id`);
      assert.deepEqual(await idsIn(fixture.client, 'made_once'), [1]);
      await fixture.client.run('DROP TABLE made_once');
      await assert.rejects(overlay('once'), /There is no Iceberg table/);
    });

    it('to a drop, leaves alone a table that has taken the name since', async () => {
      const [first, second] = [await create('reborn'), `${catalog}_successor`];
      const rival = await fixture.rival();
      const successor = `CREATE TABLE ${second} STORED BY ICEBERG LOCATION '${temporaryDirectory()}/t'
        TBLPROPERTIES ('iceberg.catalog'='${catalog}', 'name'='lake.reborn') AS SELECT 2 AS id`;
      proxy().on(commit.drop, { lose: 'reply', after: async () => void (await rival.run(successor)) });
      await fixture.client.run(`DROP TABLE ${first}`);
      assert.deepEqual(await idsIn(fixture.client, second), [2]);
      await fixture.client.run(`DROP TABLE ${second}`);
    });
  });
}
