import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { eventually } from '../support/eventually.js';
import { useServer } from '../support/server.js';
import { failure, useMockS3 } from './mock-s3.js';

describe('native tables in S3', () => {
  const s3 = useMockS3();
  const hiveconf = { 'hive.metastore.warehouse.dir': 's3://lake/w', 'fs.s3a.attempts.maximum': '1' };
  before(() => Object.assign(hiveconf, s3.hiveconf));
  const fixture = useServer({ hiveconf });

  const OLD = ['a old', 'b old'];
  const NEW = ['a new', 'b new', 'c new'];
  let table;
  let count = 0;
  const overwrite = (rows, client = fixture.client) =>
    client.execute(
      `INSERT OVERWRITE TABLE ${table} PARTITION (p) VALUES ${rows.map((row) => row.replace(/(.) (.*)/, "('$2', '$1')"))}`,
    );
  const rows = async (client = fixture.client) =>
    (await client.execute(`SELECT concat(p, ' ', s) FROM ${table}`)).rows.flat().sort();
  /** What another engine finds. */
  const stored = () =>
    [...s3.objects]
      .filter(([key, { body }]) => key.startsWith(`w/${table}/`) && body.length > 0)
      .map(([key, { body }]) => `${/p=(.)/.exec(key)[1]} ${String(body).trim()}`)
      .sort();
  /** Resolves, to the function that lets them go on, once `wanted` requests of this kind wait. */
  const holdBack = (isHeld, wanted = 1) =>
    new Promise((arrived) => {
      const waiting = [];
      s3.intercept = async (request, serve) => {
        if (waiting.length >= wanted || !isHeld(request)) return serve();
        const reply = request.method === 'PUT' ? serve() : undefined;
        await new Promise((resume) => waiting.push(resume) === wanted && arrived(() => waiting.forEach((go) => go())));
        return reply ?? serve();
      };
    });
  const restart = async (running) => {
    running.catch(() => undefined);
    await fixture.stop('SIGKILL');
    s3.intercept = undefined;
    await fixture.start();
  };

  beforeEach(async () => {
    table = `t${count++}`;
    await fixture.client.run(`CREATE TABLE ${table} (s STRING) PARTITIONED BY (p STRING)`);
    await overwrite(OLD);
  });

  it('shows the old rows while the new are uploaded, and keeps them through a crash then', async () => {
    const uploaded = holdBack(({ method }) => method === 'PUT', NEW.length);
    const running = overwrite(NEW, await fixture.connect());
    await uploaded;
    assert.deepEqual([await rows(), stored()], [OLD, [...OLD, ...NEW].sort()]);
    await restart(running);
    assert.deepEqual(await rows(), OLD);
    await eventually(() => assert.deepEqual(stored(), OLD));
  });

  it('shows the new rows while the old are deleted, and keeps them through a crash then', async () => {
    const deleting = holdBack(({ method }) => method === 'DELETE');
    const running = overwrite(NEW, await fixture.connect());
    await deleting;
    assert.deepEqual(await rows(), NEW);
    await restart(running);
    assert.deepEqual(await rows(), NEW);
    await eventually(() => assert.deepEqual(stored(), NEW));
  });

  it('keeps replaced objects until a query that listed them has fetched them', async () => {
    const fetching = holdBack(({ method, key }) => method === 'GET' && key !== '');
    const reading = rows(await fixture.connect());
    const resume = await fetching;
    const writing = overwrite(NEW, await fixture.connect());
    while ((await rows()).length < NEW.length);
    assert.equal(stored().length, OLD.length + NEW.length);
    resume();
    await writing;
    assert.deepEqual([await reading, stored()], [OLD, NEW]);
  });

  it('stops fetching for a statement that is cancelled', async () => {
    const asked = new Promise((resolve) => {
      s3.intercept = ({ key }, serve, response) => (key === '' ? serve() : resolve(response));
    });
    const operationHandle = await fixture.client.start(`SELECT s FROM ${table} WHERE p = 'a'`);
    const abandoned = once(await asked, 'close');
    await fixture.client.call('CancelOperation', { operationHandle });
    await abandoned;
    await assert.rejects(fixture.client.drain(operationHandle), /cancel/i);
  });

  it('leaves nothing of a write that S3 refuses in part', async () => {
    s3.intercept = ({ method, key }, serve) =>
      method === 'PUT' && key.includes('p=b') ? failure(403, 'AccessDenied') : serve();
    await assert.rejects(overwrite(NEW), /Cannot write s3:.*p=b.*AccessDenied/);
    assert.deepEqual([await rows(), stored()], [OLD, OLD]);
  });

  it("hides what it cannot delete yet, tries again, and spares another writer's object of the same name", async () => {
    const [reused] = await s3.names(`s3://lake/w/${table}`);
    s3.intercept = ({ method }, serve) => (method === 'DELETE' ? failure(503, 'SlowDown') : serve());
    await overwrite(NEW);
    assert.deepEqual(await rows(), NEW);
    await s3.put(`s3://lake/w/${table}/${reused}`, 'theirs\n');
    s3.intercept = undefined;
    while (stored().includes('b old')) await setTimeout(10);
    assert.deepEqual(await rows(), [...NEW, 'a theirs'].sort());
  });

  describe('an upload that S3 carries out late', () => {
    /** Drops the connection of the first `wanted` uploads. Resolves to the function that carries them out after all. */
    const loseUploads = (wanted, drop = (response) => response.destroy()) =>
      new Promise((arrived) => {
        const lost = [];
        s3.intercept = ({ method, key }, serve, response) => {
          if (method !== 'PUT' || key.endsWith('/') || lost.length === wanted) return serve();
          serve();
          lost.push([key, s3.objects.get(key)]);
          s3.objects.delete(key);
          if (lost.length === wanted) arrived(() => lost.forEach((object) => s3.objects.set(...object)));
          drop(response);
        };
      });
    /** Deleting is refused at first, so that the objects are there while the rows are read. */
    async function expectUnseen(land, expected) {
      s3.intercept = ({ method }, serve) => (method === 'DELETE' ? failure(503, 'SlowDown') : serve());
      land();
      assert.notDeepEqual(stored(), expected);
      assert.deepEqual(await rows(), expected);
      await fixture.stop('SIGKILL');
      await fixture.start();
      await fixture.client.run(`MSCK REPAIR TABLE ${table}`);
      assert.deepEqual(
        [await rows(), await fixture.client.rows(`SHOW PARTITIONS ${table}`)],
        [expected, [['p=a'], ['p=b']]],
      );
      s3.intercept = undefined;
      await eventually(() => assert.deepEqual(stored(), expected));
    }

    it('never shows after its statement failed', async () => {
      const lost = loseUploads(NEW.length);
      await assert.rejects(overwrite(NEW), /S3 did not answer/);
      await expectUnseen(await lost, OLD);
    });

    it('never shows after a crash', async () => {
      const lost = loseUploads(NEW.length, () => undefined);
      const running = overwrite(NEW, await fixture.connect());
      const land = await lost;
      await restart(running);
      await eventually(() =>
        assert.equal(s3.requests.filter(({ method }) => method === 'DELETE').length >= NEW.length, true),
      );
      await expectUnseen(land, OLD);
    });

    it('does not bring back rows that its retry wrote and a later statement replaced', async () => {
      hiveconf['fs.s3a.attempts.maximum'] = '2';
      await restart(Promise.resolve()).finally(() => (hiveconf['fs.s3a.attempts.maximum'] = '1'));
      const lost = loseUploads(1);
      await overwrite(['a retried']);
      assert.deepEqual(await rows(), ['a retried', 'b old']);
      await overwrite(['a last']);
      await expectUnseen(await lost, ['a last', 'b old']);
    });

    it("doubles no row when a failed rename is repeated, and spares another writer's object of its name", async () => {
      const names = await s3.names(`s3://lake/w/${table}`);
      const lost = loseUploads(OLD.length);
      const rename = `ALTER TABLE ${table} RENAME TO ${(table += '_moved')}`;
      await assert.rejects(fixture.client.run(rename), /S3 did not answer/);
      await fixture.client.run(rename);
      await expectUnseen(await lost, OLD);
      await s3.put(`s3://lake/w/${table}/${names[0]}`, 'theirs\n');
      assert.deepEqual(await rows(), ['a old', 'a theirs', 'b old']);
    });
  });

  it('loses none of the writes that race', async () => {
    const added = [1, 2, 3, 4].map((n) => `a ${n}`);
    await Promise.all(
      added.map(async (row) =>
        (await fixture.connect()).run(`INSERT INTO ${table} PARTITION (p = 'a') VALUES ('${row[2]}')`),
      ),
    );
    assert.deepEqual(await rows(), [...added, ...OLD]);
  });

  it('protects a table from a statement that spells its location with the other scheme', async () => {
    const replacing = fixture.client.run(`INSERT OVERWRITE DIRECTORY 's3a://lake/w/${table}' SELECT 1`);
    await assert.rejects(replacing, /holds the table/);
  });

  it('takes the settings from the server alone, and never shows its keys', async () => {
    await assert.rejects(fixture.client.run('SET fs.s3a.bucket.lake.endpoint=127.0.0.1'), /Cannot modify/);
    assert.doesNotMatch(JSON.stringify((await fixture.client.execute('SET -v')).rows), /test-key\b(?!-)|test-secret/);
  });

  it('keeps one decoded copy of an ORC object, whichever columns were fetched, until the object is replaced', async () => {
    const { client } = fixture;
    const decoded = () => readdirSync(path.join(fixture.dataDir, 'scratch/decoded'));
    await client.run(
      'SET skep.s3.whole.file.size=0',
      "CREATE TABLE columnar STORED AS ORC AS SELECT n, concat('s', n) AS s FROM (SELECT posexplode(split(space(4999), ' ')) AS (n, blank)) t",
    );
    assert.deepEqual(await client.rows('SELECT max(n) FROM columnar'), [[4999]]);
    assert.deepEqual(await client.rows('SELECT max(s) FROM columnar'), [['s999']]);
    assert.deepEqual(await client.rows('SELECT s FROM columnar WHERE n = 7'), [['s7']]);
    assert.equal(decoded().length, 1);
    await client.run("INSERT OVERWRITE TABLE columnar VALUES (1, 'new')", 'RESET skep.s3.whole.file.size');
    await eventually(() => assert.deepEqual(decoded(), []));
    assert.deepEqual(await client.rows('SELECT * FROM columnar'), [[1, 'new']]);
  });
});
