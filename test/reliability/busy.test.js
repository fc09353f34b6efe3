import assert from 'node:assert/strict';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { Client, wire } from '../support/client.js';
import { eventually } from '../support/eventually.js';
import { numbers } from './load-mix.js';
import { startWatchedServer, useWatchedServer } from './watched-server.js';

const { RUNNING_STATE, FINISHED_STATE, CANCELED_STATE } = wire.TOperationState;
const MEMORY_MEGABYTES = 48;
const [ROWS, PADDING] = [1_500_000, 72];
const ENDLESS = 'SELECT sum(hash(a.id, b.id, c.id)) FROM ids a, ids b, ids c';
// Three times the memory limit, with the 16 bytes that the engine adds to a string.
const WIDE = `(SELECT id, concat(string(id), repeat(' ', ${PADDING})) AS s FROM ids)`;
const SORT = `SELECT s FROM ${WIDE} w ORDER BY id DESC`;
const createIds = (rows) => `CREATE TABLE ids STORED AS PARQUET AS
  SELECT a.pos * 1000 + b.pos AS id FROM ${numbers(rows / 1000, 'a')}, ${numbers(1000, 'b')}`;
const stateOf = async (client, operationHandle) =>
  (await client.call('GetOperationStatus', { operationHandle })).operationState;
const onLinux = process.platform === 'linux' ? it : it.skip;

describe('a busy server', function () {
  this.timeout(300_000);
  const server = useWatchedServer({
    'hive.server2.async.exec.threads': '1',
    'hive.server2.async.exec.wait.queue.size': '1',
    'hive.server2.long.polling.timeout': '20ms',
    'skep.engine.memory.limit': `${MEMORY_MEGABYTES}MiB`,
    'skep.engine.niceness': '1',
  });
  const scratchFiles = () =>
    readdirSync(path.join(server.dataDir, 'scratch'), { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile() && !/^server-url$|_owner$/.test(entry.name))
      .map(({ name }) => name);
  const isSpilled = () => scratchFiles().some((name) => name.startsWith('duckdb_temp'));
  const openFiles = () =>
    process.platform === 'linux'
      ? readdirSync(`/proc/${server.pid}/fd`).map((fd) => readlinkSync(`/proc/${server.pid}/fd/${fd}`))
      : [];
  const holdsNothing = () =>
    eventually(() =>
      assert.deepEqual([...scratchFiles(), ...openFiles().filter((to) => /scratch|warehouse/.test(to))], []),
    );

  before(() => server.client.run(createIds(ROWS)));
  afterEach(() => assert.deepEqual(server.surprises(), []));

  it('refuses a statement while the queue is full, and still answers light ones', async () => {
    const { client } = server;
    const running = await client.start(ENDLESS);
    const queued = await client.start('SELECT max(id) FROM ids');
    await assert.rejects(client.start('SELECT min(id) FROM ids'), /please retry.*wait\.queue\.size is 1/);
    assert.deepEqual(await client.rows('SELECT abs(-1)'), [[1]]);
    assert.deepEqual(await client.rows('SHOW TABLES'), [['ids']]);
    assert.equal(await stateOf(client, queued), RUNNING_STATE);
    await client.call('CloseOperation', { operationHandle: running });
    assert.deepEqual((await client.drain(queued)).rows, [[ROWS - 1]]);
  });

  onLinux("gives the engine's threads a lower priority than the event loop", async () => {
    // With little memory, or one core, the engine has no threads beyond the 64 of Node's pool.
    const { pid, stop } = await startWatchedServer({ 'skep.engine.niceness': '1' });
    try {
      const niceOf = (id) => Number(readFileSync(`/proc/${pid}/task/${id}/stat`, 'utf8').split(') ')[1].split(' ')[16]);
      const lowered = readdirSync(`/proc/${pid}/task`).filter((id) => niceOf(id) === Math.min(niceOf(pid) + 1, 19));
      assert.ok(lowered.length >= (availableParallelism() > 1 ? 65 : 64), String(lowered.length));
    } finally {
      await stop();
    }
  });

  it('frees the slot and the place in the queue of a client that vanishes', async () => {
    const other = await Client.connect(server.port);
    await other.start(`CREATE TABLE never AS ${ENDLESS}`);
    await other.start(ENDLESS);
    other.connection.destroy();
    await eventually(async () => assert.deepEqual(await server.client.rows('SELECT min(id) FROM ids'), [[0]]));
    assert.deepEqual(await server.client.rows('SHOW TABLES'), [['ids']]);
    await holdsNothing();
  });

  it('spills a sort, and frees its files when the client stops fetching', async () => {
    const other = await Client.connect(server.port, { configuration: { 'hive.server2.idle.operation.timeout': '3s' } });
    const operation = await other.start(SORT);
    const { operationState, errorMessage } = await other.finish(operation);
    assert.deepEqual([operationState, errorMessage, isSpilled()], [FINISHED_STATE, null, true]);
    const { rows } = await other.fetch(operation, { maxRows: 3 });
    assert.deepEqual(rows.flat().map(Number), [ROWS - 1, ROWS - 2, ROWS - 3]);
    // A result that waits for its client has no slot.
    assert.deepEqual(await server.client.rows('SELECT min(id) FROM ids'), [[0]]);
    await holdsNothing();
    await assert.rejects(other.fetch(operation), /Invalid OperationHandle/);
    await other.close();
  });

  it('finishes a sort and a join of three times its memory', async () => {
    const { client } = server;
    const numbered = `SELECT id, s, row_number() OVER (ORDER BY id DESC) AS n FROM ${WIDE} w`;
    const sorted = `SELECT int(count(*)), int(trim(max(s))) FROM (${numbered}) o WHERE id + n = ${ROWS}`;
    assert.deepEqual(await client.rows(sorted), [[ROWS, 999_999]]);
    const joined = `SELECT int(count(*)) FROM ${WIDE} a JOIN ${WIDE} b ON a.s = b.s`;
    assert.deepEqual(await client.rows(joined), [[ROWS]]);
    await holdsNothing();
  });
});

describe('a server that runs JavaScript functions', function () {
  this.timeout(200_000);
  const server = useWatchedServer({ 'hive.server2.long.polling.timeout': '20ms' });
  before(() => server.client.run(createIds(130_000)));

  it('closes a result while the engine waits for a JavaScript function', async () => {
    const { client } = server;
    for (const call of ["soundex(concat('a', id))", "string(id) RLIKE '(?=1)'"]) {
      const operationHandle = await client.start(`SELECT ${call}, space(300 + id % 2) FROM ids`);
      await client.finish(operationHandle);
      assert.equal((await client.fetch(operationHandle, { maxRows: 1 })).rows.length, 1);
      const closed = await server.outcomeOf(call, () => client.call('CloseOperation', { operationHandle }));
      assert.equal(closed.status.statusCode, 0);
    }
  });

  const backtracking = (length) =>
    String.raw`SELECT int(count(*)) FROM ids WHERE concat(repeat('a', ${length}), id) RLIKE '^(a+)+\\1b'`;

  it('answers others while a regular expression backtracks, and cancels it', async () => {
    const { client } = server;
    // Each row stays just below the limit for one text, so the statement would run for minutes.
    const operationHandle = await client.start(backtracking(15));
    for (let i = 0; i < 3; i++) {
      assert.deepEqual(await client.rows('SELECT abs(-1)'), [[1]]);
      assert.equal(await stateOf(client, operationHandle), RUNNING_STATE);
    }
    await client.call('CancelOperation', { operationHandle });
    assert.equal(await stateOf(client, operationHandle), CANCELED_STATE);
    assert.deepEqual(await client.rows(backtracking(1)), [[0]]);
  });

  it('refuses a text on which a regular expression backtracks past the limit', () =>
    assert.rejects(server.client.rows(backtracking(40)), /backtracks too much/));
});
