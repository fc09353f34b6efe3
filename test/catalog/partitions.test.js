// The cost of a statement follows the partitions that it touches. These check the parts that make it so, and no clock.
import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import * as types from '../../dist/core/data/types.js';
import { constantSummary, mightMatch } from '../../dist/core/filters/pruner.js';
import { collect } from '../../dist/core/lists.js';
import { openStores } from '../../dist/metastore/open.js';
import { partitionName, partitionValue, partitionValues } from '../../dist/spi/partition-values.js';
import { idsIn } from '../catalogs/support.js';
import { assertTidy } from '../reliability/disk.js';
import { Victim } from '../reliability/victim.js';
import { useMockS3 } from '../s3/mock-s3.js';
import { scanOf } from '../support/scans.js';
import { temporaryDirectory, useServer } from '../support/server.js';

const DEFAULT = '__HIVE_DEFAULT_PARTITION__';

describe('partitions in the metastore', () => {
  const COLUMNS = [
    { name: 's', type: types.STRING, texts: ['a', 'a\0', 'a\0b', 'ab', 'b', 'é', '\uffee', '😀', DEFAULT] },
    {
      name: 'n',
      type: types.BIGINT,
      texts: ['-9007199254740993', '-10', '-2', '0', '2', '10', '9007199254740992', '9007199254740993', DEFAULT],
    },
    {
      name: 'd',
      type: types.DOUBLE,
      texts: ['-Infinity', '-1.5', '-0.0', '0.0', '1.0E-300', 'Infinity', 'NaN', DEFAULT],
    },
  ];
  const partitionColumns = COLUMNS.map(({ name, type }) => ({ name, type }));
  const common = { owner: 'test', createdAt: 0, columns: [] };
  const all = COLUMNS.reduce(
    (lists, { texts }) => lists.flatMap((list) => texts.map((text) => [...list, text])),
    [[]],
  ).map((values) => ({
    ...{ ...common, values, name: partitionName(values, partitionColumns), location: '' },
    properties: new Map([['numFiles', '2']]),
  }));
  const view = {
    ...common,
    kind: 'view',
    id: 'v',
    database: 'd',
    name: 'v',
    version: 0,
    partitionColumns,
    properties: new Map(),
  };
  let stores;
  const names = async (filter) => (await collect(stores.metastore.partitions(view, filter))).map(({ name }) => name);
  const alter = async (partitions) =>
    stores.metastore.alterRelation({ relation: await stores.metastore.relationById('v'), partitions });

  beforeEach(async () => {
    const directory = temporaryDirectory();
    stores = openStores([directory], directory);
    await stores.metastore.createDatabase({ name: 'd', location: '', owner: '', properties: new Map() });
    await stores.metastore.createRelation(view);
    await alter({ put: all });
  });
  afterEach(() => stores.close());

  it('lists each partition that passes a filter once', async () => {
    const test = fc.constantFrom(...COLUMNS).chain(({ name: column, type, texts }) => {
      const value = fc.constantFrom(...texts.map((text) => partitionValue(text, type)).filter((each) => each !== null));
      const forms = [
        fc.record({ kind: fc.constant('compare'), operator: fc.constantFrom('=', '<>', '<', '<=', '>', '>='), value }),
        fc.record({ kind: fc.constantFrom('in', 'not-in'), values: fc.array(value, { maxLength: 3 }) }),
        fc.record({ kind: fc.constantFrom(...(column === 's' ? [] : ['is-null']), 'not-null') }),
        ...(column === 's'
          ? [fc.record({ kind: fc.constant('starts-with'), prefix: fc.oneof(value, fc.constant('')) })]
          : []),
      ];
      return fc.oneof(...forms).map((form) => ({ ...form, column, type }));
    });
    const combined = (part) =>
      fc.record({ kind: fc.constantFrom('and', 'and', 'or'), parts: fc.array(part, { maxLength: 3 }) });
    const property = fc.asyncProperty(combined(fc.oneof(test, combined(test))), async (filter) => {
      const listed = await names(filter);
      const passing = all.filter(({ values }) => {
        const typed = partitionValues(values, partitionColumns);
        return mightMatch(filter, (column) => constantSummary(typed[COLUMNS.findIndex(({ name }) => name === column)]));
      });
      const found = new Set(listed);
      assert.deepEqual([passing.filter(({ name }) => !found.has(name)), found.size], [[], listed.length]);
    });
    await fc.assert(property, { seed: Number(process.env.SKEP_SEED ?? 1), numRuns: 300 });
  });

  it('reads only those partitions, whichever columns the filter fixes', async () => {
    const equal = (column, value) => ({
      kind: 'compare',
      operator: '=',
      column,
      value,
      type: COLUMNS.find(({ name }) => name === column).type,
    });
    const count = async (...parts) => (await names({ kind: 'and', parts })).length;
    assert.equal(await count(equal('d', -1.5)), 9 * 9);
    assert.equal(await count(equal('s', 'a'), equal('d', -1.5)), 9);
    assert.equal(await count(equal('s', 'a'), equal('n', 2n), equal('d', -1.5)), 1);
    assert.equal(await count(equal('s', 'a'), { ...equal('n', -2n), operator: '<=' }), 3 * 8);
  });

  it('shows a large change at once, and nothing of one that fails', async () => {
    const [before, seen] = [await names(), []];
    async function* pages(fails) {
      for (let start = 0; start < 600; start += 100) {
        yield all.slice(start, start + 100).map(({ name }) => name);
        seen.push((await names()).length);
      }
      if (fails) throw new Error('halfway');
    }
    await assert.rejects(alter({ drop: pages(true) }), /halfway/);
    await alter({ put: all.slice(0, 1) });
    assert.deepEqual(await names(), before);
    await alter({ drop: pages(false) });
    assert.deepEqual([new Set(seen), (await names()).length], [new Set([all.length]), all.length - 600]);
    const { files, rows } = await stores.metastore.partitionTotals(view);
    assert.deepEqual([files, rows.unknown], [{ sum: 2 * (all.length - 600), unknown: 0 }, all.length - 600]);
  });

  it('refuses an alter of a version that has been replaced', async () => {
    assert.equal(
      await stores.metastore.alterRelation({ relation: view, partitions: { drop: all.map(({ name }) => name) } }),
      false,
    );
    assert.equal((await names()).length, all.length);
  });
});

/** The partition `p` has the one row `p`. */
async function createMany(client, warehouse, count) {
  await client.run('CREATE TABLE t (id INT) PARTITIONED BY (p INT)');
  for (let p = 0; p < count; p++) {
    mkdirSync(path.join(warehouse, `t/p=${p}`));
    writeFileSync(path.join(warehouse, `t/p=${p}/rows`), `${p}\n`);
  }
  await client.run('MSCK REPAIR TABLE t');
}

describe('a table of many partitions', () => {
  const fixture = useServer();
  before(() => createMany(fixture.client, fixture.warehouse, 600));

  it('stops listing once a LIMIT has its rows', async () => {
    assert.deepEqual((await scanOf(fixture.client, 'SELECT * FROM t LIMIT 1')).files, { kept: 4, total: 600 });
    assert.equal((await scanOf(fixture.client, 'SELECT * FROM t WHERE p > 100 AND id % 2 = 0 LIMIT 9')).files.kept, 32);
    for (const [query, count] of [
      ['SELECT * FROM t LIMIT 30, 20', 20],
      ['SELECT * FROM t WHERE id = 599 LIMIT 5', 1],
      ['SELECT * FROM (SELECT * FROM t LIMIT 1) a, t b', 600],
      ['SELECT * FROM (SELECT rand(1) AS r FROM t) a WHERE r < 0.5 LIMIT 3', 3],
      ['SELECT * FROM t WHERE id IN (SELECT max(id) FROM t) LIMIT 1', 1],
    ])
      assert.equal((await fixture.client.rows(query)).length, count, query);
  });

  it('finds its partitions by their values in the new type of their column', async () => {
    await fixture.client.run('ALTER TABLE t PARTITION COLUMN (p STRING)');
    assert.deepEqual(await idsIn(fixture.client, "t WHERE p BETWEEN '598' AND '60'"), [6, 60, 598, 599]);
    await fixture.client.run('ALTER TABLE t PARTITION COLUMN (p INT)');
    assert.deepEqual(await idsIn(fixture.client, 't WHERE p > 597'), [598, 599]);
  });

  it('does so for a few partitions too, which are changed in place', async () => {
    await fixture.client.run(
      'CREATE TABLE few (id INT) PARTITIONED BY (p STRING)',
      "INSERT INTO few VALUES (1, '1'), (2, '2')",
    );
    await fixture.client.run('ALTER TABLE few PARTITION COLUMN (p INT)');
    assert.deepEqual(await idsIn(fixture.client, 'few WHERE p = 1'), [1]);
  });

  it('gives a query one state of them while all are being changed', async () => {
    const reader = await fixture.connect();
    let isDone = false;
    const statements = ['ALTER TABLE t ADD COLUMNS (s STRING) CASCADE', 'ALTER TABLE t DROP PARTITION (p >= 100)'];
    const changing = fixture.client.run(...statements).finally(() => (isDone = true));
    while (!isDone) assert.match(String(await reader.rows('SELECT count(id) FROM t')), /^[16]00$/);
    await changing;
  });
});

describe('a commit of many partitions', function () {
  this.timeout(600_000);
  const COUNT = 1100;
  const victim = new Victim(temporaryDirectory());
  after(() => victim.stop());

  it('is absent after a kill among its renames or its slices, and whole after its last step', async () => {
    await victim.start();
    await createMany(victim.client, victim.warehouse, COUNT);
    const drop = 'ALTER TABLE t DROP PARTITION (p > 0)';
    // Between the intent's chunks, among the renames, and among the metastore's slices.
    for (const at of [3, COUNT - 50, COUNT + 8]) {
      await victim.arm({ fault: 'kill', at });
      await assert.rejects(victim.client.run(drop), /disconnected/);
      await victim.stop();
      await victim.start();
      assert.equal((await idsIn(victim.client, 't')).length, COUNT);
      assertTidy(victim);
    }
    await victim.client.run(drop);
    assert.deepEqual([await idsIn(victim.client, 't'), readdirSync(path.join(victim.warehouse, 't'))], [[0], ['p=0']]);
  });
});

describe('a slow commit', () => {
  const s3 = useMockS3();
  const hiveconf = { 'hive.metastore.warehouse.dir': 's3://lake/w' };
  before(() => Object.assign(hiveconf, s3.hiveconf));
  const fixture = useServer({ hiveconf });

  it('delays no read, of its own table or another, and no commit to another', async () => {
    const [{ client }, writer] = [fixture, await fixture.connect()];
    await client.run('CREATE TABLE slow AS SELECT 1 AS id', 'CREATE TABLE other AS SELECT 1 AS id');
    let renaming;
    const resume = await new Promise((stalled) => {
      s3.intercept = ({ method, key }, serve) =>
        method === 'PUT' && key.includes('/renamed/')
          ? new Promise((answer) => stalled(() => answer(serve())))
          : serve();
      renaming = writer.run('ALTER TABLE slow RENAME TO renamed');
    });
    await client.run('INSERT INTO other VALUES (2)');
    assert.deepEqual([await idsIn(client, 'other'), await idsIn(client, 'slow')], [[1, 2], [1]]);
    s3.intercept = undefined;
    resume();
    await renaming;
    assert.deepEqual(await idsIn(client, 'renamed'), [1]);
  });
});
