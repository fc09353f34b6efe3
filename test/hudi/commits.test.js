import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdirSync, readdirSync, renameSync, utimesSync, watch, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { encodeRecord } from '../../dist/storage/hudi/format/avro-records.js';
import { temporaryDirectory, useServer } from '../support/server.js';
import { numbers } from '../support/taxis.js';
import { comparable } from './model.js';

describe('Hudi commits', () => {
  const fixture = useServer();
  const rowsOf = async (query) => comparable(await fixture.client.rows(query));

  /** A table `(id, n)` with the row `1, 0`. */
  async function create(table, properties = {}) {
    const root = temporaryDirectory();
    const pairs = Object.entries({ primaryKey: 'id', ...properties }).map(([key, value]) => `'${key}' = '${value}'`);
    await fixture.client.run(
      `CREATE TABLE ${table} (id INT, n INT) STORED BY HUDI LOCATION '${root}' TBLPROPERTIES (${pairs})`,
      `INSERT INTO ${table} VALUES (1, 0)`,
    );
    const named = (pattern) =>
      readdirSync(root, { recursive: true })
        .filter((name) => pattern.test(name))
        .sort();
    const markers = (ending) => readdirSync(path.join(root, '.hoodie')).filter((name) => name.endsWith(ending)).length;
    return {
      root,
      named,
      markers,
      dataFiles: () => named(/^[^.].*\.parquet$/),
      timeline: (name) => path.join(root, '.hoodie', name),
    };
  }

  /** Looks often, to catch a write halfway. */
  async function until(condition) {
    for (const deadline = Date.now() + 30_000; !condition(); await sleep(1)) assert.ok(Date.now() < deadline);
  }

  describe('from two servers', () => {
    const other = useServer();

    it('lose no insert, update or clustering', async () => {
      const { root } = await create('shared', {
        'hoodie.clustering.inline': true,
        'hoodie.parquet.small.file.limit': 0,
      });
      await other.client.run(`CREATE TABLE shared STORED BY HUDI LOCATION '${root}'`);
      const clients = await Promise.all([fixture, fixture, other, other].map((server) => server.connect()));
      await Promise.all(
        clients.map((client, i) =>
          client.run(
            'UPDATE shared SET n = n + 1 WHERE id = 1',
            `INSERT INTO shared VALUES (2, 2), (${10 + i}, 0)`,
            'UPDATE shared SET n = n + 1 WHERE id = 1',
          ),
        ),
      );
      assert.deepEqual(await rowsOf('SELECT * FROM shared'), ['10|0', '11|0', '12|0', '13|0', '1|8', '2|2']);
      assert.notDeepEqual(await rowsOf("CALL show_clustering('shared')"), []);
    });
  });

  /** Turns the update of the row to `1, 1` into a write that has not completed. */
  async function withUnfinishedWrite(table) {
    const created = await create(table);
    await fixture.client.run(`UPDATE ${table} SET n = 1`);
    const completed = created.named(/\.commit$/).at(-1);
    const [time] = completed.match(/\d{17}/);
    const [file, aside] = [path.join(created.root, completed), path.join(temporaryDirectory(), 'commit')];
    renameSync(file, aside);
    const leaveHeartbeat = (contents) => {
      writeFileSync(created.timeline(`.heartbeat/${time}`), contents);
      utimesSync(created.timeline(`.heartbeat/${time}`), 0, 0);
    };
    const files = () => created.named(new RegExp(`${time}\\.`));
    return { ...created, time, files, leaveHeartbeat, complete: () => renameSync(aside, file) };
  }

  it("neither rolls back another engine's unfinished write nor commits after it", async () => {
    const { time, files, complete } = await withUnfinishedWrite('unfinished');
    const before = files();
    assert.deepEqual(await rowsOf('SELECT * FROM unfinished'), ['1|0']);
    for (const statement of [
      'INSERT INTO unfinished VALUES (2, 2)',
      'DELETE FROM unfinished',
      'TRUNCATE TABLE unfinished',
      'OPTIMIZE TABLE unfinished REWRITE DATA',
      'ALTER TABLE unfinished ADD COLUMNS (more INT)',
    ])
      await assert.rejects(fixture.client.run(statement), new RegExp(`has not finished its commit ${time}`));
    await fixture.stop('SIGKILL');
    await fixture.start();
    assert.deepEqual(files(), before);
    complete();
    await fixture.client.run('INSERT INTO unfinished VALUES (2, 2)');
    assert.deepEqual(await rowsOf('SELECT * FROM unfinished'), ['1|1', '2|2']);
  });

  it("goes on past another engine's write whose heartbeat has expired, and leaves its files", async () => {
    const { files, leaveHeartbeat, named } = await withUnfinishedWrite('expired');
    const before = files();
    leaveHeartbeat('');
    await fixture.client.run('INSERT INTO expired VALUES (2, 2)');
    assert.deepEqual(await rowsOf('SELECT * FROM expired'), ['1|0', '2|2']);
    assert.deepEqual(files(), before);
    assert.equal(named(/\.heartbeat\/\d/).length, 1);
  });

  it('rolls back the write of a Skep server that has stopped', async () => {
    const { time, named, leaveHeartbeat } = await withUnfinishedWrite('abandoned');
    leaveHeartbeat('the id of the table in another catalog');
    const { log } = await fixture.client.execute('INSERT INTO abandoned VALUES (2, 2)');
    assert.match(log.join('\n'), new RegExp(`Rolled back the unfinished commit ${time}`));
    assert.deepEqual(named(new RegExp(time)), []);
    assert.deepEqual(await rowsOf('SELECT * FROM abandoned'), ['1|0', '2|2']);
  });

  it('gives way to a write that another engine begins meanwhile', async () => {
    const { markers, timeline } = await create('overtaken', { 'hoodie.parquet.max.file.size': 2000 });
    const insert = await fixture.client.start(`INSERT INTO overtaken SELECT n + 2, 1 FROM (${numbers(4)}) t`);
    // The second scratch directory is for the new base files, so the write has read the timeline by then.
    await until(() => readdirSync(timeline('.temp')).length === 2);
    writeFileSync(timeline('29990101000000000.commit.requested'), '');
    await assert.rejects(fixture.client.drain(insert), /Another engine wrote to .* at the same time/);
    assert.deepEqual(await rowsOf('SELECT count(*) FROM overtaken'), ['1']);
    assert.equal(markers('.requested'), 2);
  });

  it('has all of a write or none after a kill, and nothing left of it after the next write', async () => {
    const { markers, named } = await create('killed', { 'hoodie.parquet.max.file.size': 2000 });
    await fixture.client.start(`INSERT INTO killed SELECT n + 2, 1 FROM (${numbers(4)}) t`);
    await until(() => markers('.inflight') > 1);
    await fixture.stop('SIGKILL');
    const isCommitted = markers('.commit') > 1;
    await fixture.start();
    assert.deepEqual(await rowsOf('SELECT count(*) FROM killed'), [isCommitted ? '10001' : '1']);
    await fixture.client.run('UPDATE killed SET n = 7 WHERE id = 1');
    const times = named(/\.commit$/).map((name) => name.match(/\d{17}/)[0]);
    assert.deepEqual(
      named(/\d{17}|\.temp\/./).filter((name) => !times.some((time) => name.includes(time))),
      [],
    );
    assert.deepEqual(named(/\.heartbeat\/\d/), []);
  });

  it('waits for a writer whose heartbeat is alive, and then overwrites no rows that came meanwhile', async () => {
    const { timeline } = await create('busy');
    const heartbeat = timeline('.heartbeat/20200101000000000');
    writeFileSync(heartbeat, '');
    const { client } = fixture;
    const watcher = watch(timeline('.heartbeat'));
    const isWaiting = once(watcher, 'change');
    const insert = await client.start('INSERT INTO busy VALUES (2, 2)');
    await isWaiting.finally(() => watcher.close());
    const cancelled = await client.start('INSERT INTO busy VALUES (3, 3)');
    const overwrite = await client.start('INSERT OVERWRITE TABLE busy SELECT id, n + 1 FROM busy');
    await until(() => readdirSync(timeline('.temp')).length === 3);
    await client.call('CancelOperation', { operationHandle: cancelled });
    assert.deepEqual(await rowsOf('SELECT * FROM busy'), ['1|0']);
    utimesSync(heartbeat, 0, 0);
    await client.drain(insert);
    await assert.rejects(client.drain(overwrite), /Another commit changed the rows/);
    assert.deepEqual(await rowsOf('SELECT * FROM busy'), ['1|0', '2|2']);
  });

  it('reports a write as done when it is cancelled during the clustering that follows', async () => {
    const { markers } = await create('late', {
      'hoodie.clustering.inline': true,
      'hoodie.clustering.inline.max.commits': 2,
      'hoodie.clustering.plan.strategy.sort.columns': 'n',
    });
    const operationHandle = await fixture.client.start(`INSERT INTO late SELECT n + 2, n FROM (${numbers(4)}) t`);
    await until(() => markers('.commit') === 2);
    await fixture.client.call('CancelOperation', { operationHandle });
    assert.equal((await fixture.client.drain(operationHandle)).modifiedRows, 10000);
    assert.deepEqual(await rowsOf('SELECT count(*) FROM late'), ['10001']);
  });

  it("leaves alone the files of another engine's clustering plan", async () => {
    const { dataFiles, timeline } = await create('planned');
    const slices = [{ version: 1, fileId: dataFiles()[0].split('_')[0], partitionPath: '' }];
    const clusteringPlan = { version: 1, inputGroups: [{ version: 1, numOutputFileGroups: 1, slices }] };
    const plan = timeline('29990101000000000.replacecommit.requested');
    writeFileSync(plan, await encodeRecord('replaceRequest', { operationType: 'CLUSTER', clusteringPlan }));
    await assert.rejects(fixture.client.run('DELETE FROM planned'), /clustering plan 29990101000000000 holds files/);
    await fixture.client.run('INSERT INTO planned VALUES (2, 2)');
    assert.deepEqual(
      await rowsOf('SELECT count(DISTINCT _hoodie_record_key), count(DISTINCT INPUT__FILE__NAME) FROM planned'),
      ['2|2'],
    );
    assert.deepEqual(await rowsOf("CALL show_clustering('planned')"), ['29990101000000000|1|REQUESTED|*']);
  });

  it('cleans the versions that no retained commit or savepoint needs', async () => {
    const { dataFiles, timeline } = await create('cleaned', { 'hoodie.cleaner.commits.retained': 2 });
    const update = () => fixture.client.run('UPDATE cleaned SET n = n + 1');
    const commits = async () =>
      (await fixture.client.rows("CALL show_commits('cleaned')")).map(([time]) => time).reverse();
    const asOf = async (commit) =>
      rowsOf(`SELECT n FROM cleaned FOR SYSTEM_VERSION AS OF ${(await commits())[commit]}`);
    writeFileSync(timeline(`${(await commits())[0]}.savepoint`), '');
    for (let i = 0; i < 4; i++) await update();
    assert.equal(dataFiles().length, 4);
    assert.deepEqual([await asOf(0), await asOf(2)], [['0'], ['2']]);
    await assert.rejects(asOf(1), /has been cleaned/);
    const cleaning =
      "CALL run_clean('cleaned', clean_policy => 'KEEP_LATEST_FILE_VERSIONS', file_versions_retained => 1)";
    assert.equal((await fixture.client.rows(cleaning))[0][2], 2);
    assert.deepEqual([await asOf(0), await asOf(4)], [['0'], ['4']]);
  });

  it("drops only Hudi's own files", async () => {
    const { root, named } = await create('dropped');
    mkdirSync(path.join(root, 'notes'));
    writeFileSync(path.join(root, 'notes/mine.parquet'), '');
    await fixture.client.run('DROP TABLE dropped');
    assert.deepEqual(named(/./), ['notes', 'notes/mine.parquet']);
  });
});
