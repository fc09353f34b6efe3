// A seeded sample of what `crashes.js` does in full.
import assert from 'node:assert/strict';
import { eventually } from '../support/eventually.js';
import { temporaryDirectory } from '../support/server.js';
import { COMMIT_PATHS, STORED } from './commit-paths.js';
import { assertFlushedFirst } from './disk.js';
import { Trial } from './steps.js';
import { Victim } from './victim.js';
import { seeded, Workload } from './writers.js';

const SAMPLE = {
  full: ['native insert', 'native index rebuild', 'iceberg merge', 'iceberg clustering', 'hudi merge'],
  kill: ['native conversion', 'iceberg overwrite', 'iceberg drop', 'hudi overwrite', 'hudi drop'],
};

describe('crashes and full disks', function () {
  this.timeout(600_000);
  const victim = new Victim(temporaryDirectory());
  before(() => victim.start());
  after(() => victim.stop());

  async function rehearsed(name) {
    const trial = new Trial(
      victim,
      COMMIT_PATHS.find((path) => path.name === name),
    );
    await trial.rehearse();
    return trial;
  }

  const random = seeded(1);
  for (const [fault, names] of Object.entries(SAMPLE)) {
    for (const name of names) {
      const percent = 50 + random(35);
      it(`${name} flushes first, and is whole or absent after a fault: ${fault}`, async () => {
        const trial = await rehearsed(name);
        const at = Math.floor((trial.steps[fault] * percent) / 100);
        assert.ok(await (fault === 'kill' ? trial.kill(at) : trial.fill(at)), 'the step was not reached');
      });
    }
  }

  for (const format of Object.keys(STORED)) {
    it(`changes the column and the constraint of a ${format} table together, wherever it is killed`, async () => {
      const trial = await rehearsed(`${format} column change`);
      assert.notDeepEqual(trial.after.contents, trial.before.contents);
      for (let at = Math.max(0, trial.steps.kill - 6); await trial.kill(at);) at++;
    });
  }

  it('adds the constraint of a Hudi column without a restart, if the disk filled between the two', async () => {
    const trial = await rehearsed('hudi column change');
    const needingSpace = trial.trace.filter(({ kind }) => kind !== 'remove');
    assert.ok(await trial.fill(needingSpace.findLastIndex(({ kind }) => kind === 'link') + 1));
    assert.equal(trial.isSpent, true);
  });

  it('keeps a native commit whose intent has outlasted it', async () => {
    const trial = await rehearsed('native overwrite');
    const commit = trial.trace.filter(({ kind }) => kind !== 'flush').findIndex(({ kind }) => kind === 'catalog');
    assert.ok(await trial.kill(commit + 1));
    assert.deepEqual(await trial.state(), trial.after);
  });

  it('does not undo at the next start a rename that worked once there was space again', async () => {
    const trial = await rehearsed('native rename');
    assert.ok(await trial.fill(trial.steps.full - 2));
    await trial.finish();
  });

  it('leaves no empty instant when the disk fills as a Hudi commit gets its name', async () => {
    const trial = await rehearsed('hudi insert');
    const needingSpace = trial.trace.filter(({ kind }) => kind !== 'remove');
    assert.ok(await trial.fill(needingSpace.findLastIndex(({ kind }) => kind === 'link')));
    assert.equal(trial.isSpent, false);
    await trial.finish();
  });

  it('does not call a Hudi table committed that goes with its failed CREATE TABLE AS SELECT', async () => {
    const trial = await rehearsed('hudi create as select');
    const needingSpace = trial.trace.filter(({ kind }) => kind !== 'remove');
    assert.ok(await trial.fill(needingSpace.findLastIndex(({ kind }) => kind === 'link') + 1));
    assert.equal(trial.isSpent, false);
  });

  it('answers queries while the disk is full, and lets no commit take their files', async () => {
    const { client } = victim;
    await client.run('USE default');
    for (const [format, stored] of Object.entries(STORED))
      await client.run(`CREATE TABLE full_${format} ${stored} AS SELECT 1 AS id`);
    await victim.arm({ fault: 'full', at: 0 });
    await assert.rejects(client.run('INSERT INTO full_native VALUES (2)'), /no space left/);
    for (const format of Object.keys(STORED))
      assert.deepEqual(await client.rows(`SELECT * FROM full_${format}`), [[1]]);
    const reading = await client.start(
      'SELECT * FROM full_native LATERAL VIEW explode(split(space(99999), " ")) v AS c',
    );
    await client.finish(reading);
    await victim.arm();
    const overwrite = 'INSERT OVERWRITE TABLE full_native VALUES (3)';
    await assert.rejects(client.run(overwrite), /still reading/);
    await client.call('CloseOperation', { operationHandle: reading });
    await client.run(overwrite);
  });

  it('lets a statement end and its client hear of it after SIGTERM, and begins no other', async () => {
    await victim.stop();
    await victim.start({}, { hiveconf: { 'hive.server2.graceful.stop.timeout': '300s' } });
    const { client, child } = victim;
    await client.run('CREATE TABLE drained (id INT)');
    await victim.arm({ fault: 'pause' });
    const writing = await client.start('INSERT INTO drained VALUES (1)');
    child.kill('SIGTERM');
    await eventually(() => assert.rejects(client.run('SET a'), /is stopping/));
    await victim.arm();
    assert.equal((await client.drain(writing)).modifiedRows, 1);
    assert.equal((await victim.closed).code, 0);
    await victim.start();
    assert.deepEqual(await victim.client.rows('SELECT * FROM drained'), [[1]]);
  });

  it('keeps each acknowledged write through SIGKILL, and drains on SIGTERM', async () => {
    const workload = new Workload(victim, 1);
    await workload.renew();
    assert.equal((await workload.round('SIGKILL')).signal, 'SIGKILL');
    assert.equal((await workload.round('SIGTERM')).code, 0);
    await workload.audit();
  });

  it('starts after a kill while the metastore was being made', async () => {
    const first = new Victim(temporaryDirectory());
    try {
      for (const at of [0, 1]) assert.equal(await first.start({ fault: 'kill', at }), false);
      await first.start();
      assert.deepEqual(await first.client.rows('SHOW DATABASES'), [['default']]);
    } finally {
      await first.stop();
    }
  });

  it('has a check of the flushes that misses none', () => {
    const trace = [
      { kind: 'flush', path: '/t/staged' },
      { kind: 'mkdir', path: '/t/p' },
      { kind: 'rename', from: '/t/staged', path: '/t/p/file' },
      { kind: 'flush', path: '/t/p' },
      { kind: 'flush', path: '/t' },
      { kind: 'catalog', isFlushed: true },
    ];
    assertFlushedFirst(trace, [], ['/t/p/file']);
    for (const flush of [0, 3, 4])
      assert.throws(() => assertFlushedFirst(trace.toSpliced(flush, 1), [], ['/t/p/file']), /not flushed/);
  });
});
