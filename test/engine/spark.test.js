// The choice of engine, and the client against a stand-in for Spark Connect. test/interop has a real cluster.
import assert from 'node:assert/strict';
import { promisify } from 'node:util';
import { DuckDBInstance } from '@duckdb/node-api';
import grpc from '@grpc/grpc-js';
import { tableFromArrays, tableToIPC } from 'apache-arrow';
import { Message, MessageWriter } from '../../dist/formats/protobuf.js';
import { cuttingFront } from '../support/cutting-front.js';
import { temporaryDirectory, useServer } from '../support/server.js';

const response = (field, body) => new MessageWriter().bytes(field, body).finish();
const LAST = response(14, '');
const rowsResponse = (...numbers) =>
  response(2, new MessageWriter().bytes(2, tableToIPC(tableFromArrays({ n: Int32Array.from(numbers) }))));

async function startStandIn() {
  const standIn = { server: new grpc.Server(), requests: [], refusesOnce: new Set() };
  const register = (method, type, handle) =>
    standIn.server.register(
      `/spark.connect.SparkConnectService/${method}`,
      (call, reply) => {
        standIn.requests.push({ method, request: call.request, token: call.metadata.get('authorization')[0] });
        handle(call, reply);
      },
      (bytes) => bytes,
      (bytes) => new Message(bytes),
      type,
    );
  for (const method of ['Config', 'Interrupt', 'ReleaseExecute', 'ReleaseSession'])
    register(method, 'unary', (_, reply) =>
      standIn.refusesOnce.delete(method)
        ? reply({ code: grpc.status.UNAVAILABLE })
        : reply(null, response(method === 'Config' ? 4 : 2, 'an id')),
    );
  for (const method of ['ExecutePlan', 'ReattachExecute'])
    register(method, 'serverStream', (call) => standIn.answers.shift()(call));
  const bind = promisify(standIn.server.bindAsync).bind(standIn.server);
  standIn.port = await bind('127.0.0.1:0', grpc.ServerCredentials.createInsecure());
  return standIn;
}

const sending =
  (...responses) =>
  (call) => {
    for (const each of responses) call.write(each);
    call.end();
  };
const failing =
  (details, code = grpc.status.INTERNAL, metadata = undefined) =>
  (call) =>
    call.emit('error', { code, details, metadata });
const UNAVAILABLE = failing('upstream connect error', grpc.status.UNAVAILABLE);
const UNKNOWN_OPERATION = failing('[INVALID_HANDLE.OPERATION_NOT_FOUND] The handle is invalid.');
/** A response with one row, whose number is also its id. */
const numbered = (n) => Buffer.concat([rowsResponse(n), response(13, String(n))]);
const failingAfter = (first, fail) => (call) => call.write(first, () => fail(call));

function askingForRetry() {
  const delay = new MessageWriter().bytes(1, new MessageWriter().number(2, 1_000_000));
  const detail = new MessageWriter().bytes(1, 'type.googleapis.com/google.rpc.RetryInfo').bytes(2, delay);
  const metadata = new grpc.Metadata();
  metadata.set('grpc-status-details-bin', response(3, detail));
  return failing('too many requests', grpc.status.RESOURCE_EXHAUSTED, metadata);
}

describe('the Spark engine', () => {
  const hiveconf = { 'skep.spark.connect.timeout': '3s' };
  let spark, front, client;
  before(async () => {
    spark = await startStandIn();
    front = await cuttingFront(spark.port);
    hiveconf['skep.spark.remote'] = `sc://127.0.0.1:${front.port}/;token=open-sesame`;
  });
  const fixture = useServer({ hiveconf });
  before(async () => {
    client = fixture.client;
    await client.run('CREATE TABLE t (a INT) PARTITIONED BY (p INT)', 'INSERT INTO t VALUES (1, 1), (22, 2), (33, 2)');
  });
  beforeEach(() => client.run('SET hive.execution.engine=spark'));
  after(() => spark.server.forceShutdown());

  const engineOf = async (query) => (await client.rows(`EXPLAIN ${query}`))[0][0];
  const sent = (method) => spark.requests.filter((each) => each.method === method);

  it('is picked by `auto` from the bytes that pruning leaves', async () => {
    await client.run('SET hive.execution.engine=auto', 'SET skep.spark.auto.threshold.bytes=5');
    assert.equal(
      await engineOf('SELECT a FROM t'),
      'Engine: spark, because 8 bytes are left after pruning, above the threshold of 5',
    );
    assert.equal(
      await engineOf('SELECT a FROM t WHERE p = 1'),
      'Engine: embedded, because 2 bytes are left after pruning, within the threshold of 5',
    );
    assert.equal(
      await engineOf('SELECT soundex(CAST(a AS STRING)) FROM t'),
      'Engine: embedded, because Spark refuses this: The function soundex',
    );
    assert.deepEqual(await client.rows('SELECT max(conv(a, 10, 16)) FROM t'), [['21']]);
    assert.deepEqual(spark.requests, []);
  });

  it('refuses by name what it cannot do faithfully', async () => {
    await assert.rejects(client.rows('SELECT conv(a, 10, 2) FROM t'), /The function conv on Spark is not supported/);
    await assert.rejects(client.rows('SELECT rand(7) FROM t'), /This use of rand\(bigint\) on Spark is not supported/);
  });

  it('refuses a Parquet file whose unsigned integers Spark would read as negative', async () => {
    const directory = temporaryDirectory();
    const writer = await (await DuckDBInstance.create()).connect();
    await writer.run(`COPY (SELECT 4294967295::UINTEGER AS n) TO '${directory}/n.parquet'`);
    await client.run(`CREATE EXTERNAL TABLE unsigned (n INT) STORED AS PARQUET LOCATION '${directory}'`);
    await assert.rejects(client.rows('SELECT n FROM unsigned'), /The unsigned integers of n in Parquet on Spark/);
  });

  it('refuses a Parquet file whose decimals or dates Spark would read as integers', async () => {
    const directory = temporaryDirectory();
    const writer = await (await DuckDBInstance.create()).connect();
    await writer.run(`COPY (SELECT 1.5 AS n, [DATE '2024-01-01'] AS days) TO '${directory}/n.parquet'`);
    await client.run(`CREATE EXTERNAL TABLE other (n INT, days ARRAY<INT>) STORED AS PARQUET LOCATION '${directory}'`);
    for (const column of ['n', 'days'])
      await assert.rejects(client.rows(`SELECT ${column} FROM other`), /types are not the table's on Spark/);
  });

  it('sends the token, and never shows it', async () => {
    spark.answers = [sending(rowsResponse(7), LAST)];
    assert.deepEqual(await client.rows('SELECT a FROM t'), [[7]]);
    assert.ok(spark.requests.every(({ token }) => token === 'Bearer open-sesame'));
    assert.doesNotMatch(String(await client.rows('SET skep.spark.remote')), /sesame/);
    await assert.rejects(client.run('SET skep.spark.remote=sc://localhost'), /Cannot modify/);
  });

  it('asks for the rest when a stream ends early', async () => {
    spark.answers = [
      sending(Buffer.concat([rowsResponse(1, 2), response(13, 'first')])),
      sending(rowsResponse(3), LAST),
    ];
    assert.deepEqual(await client.rows('SELECT a FROM t'), [[1], [2], [3]]);
    assert.equal(sent('ReattachExecute')[0].request.text(5), 'first');
  });

  /** The calls that a query makes for its responses, each with the last one that it says it has. */
  async function callsOf(answers, check) {
    spark.answers = answers;
    const start = spark.requests.length;
    await check(client.rows('SELECT a FROM t').then((rows) => rows.flat()));
    const calls = spark.requests.slice(start).filter(({ method }) => /^(ExecutePlan|ReattachExecute)$/.test(method));
    const ids = calls.map(({ method, request }) => request.text(method === 'ExecutePlan' ? 6 : 3));
    assert.equal(new Set(ids).size, 1);
    return calls.map(({ method, request }) => (method === 'ExecutePlan' ? 'execute' : `after ${request.text(5)}`));
  }
  const giving = (expected) => async (rows) => assert.deepEqual(await rows, expected);

  it("reattaches after each error that Spark's own clients retry", async () => {
    const answers = [
      failingAfter(numbered(1), UNAVAILABLE),
      UNAVAILABLE,
      failingAfter(numbered(2), failing('[INVALID_CURSOR.DISCONNECTED] The cursor is invalid.')),
      failingAfter(numbered(3), askingForRetry()),
      failingAfter(LAST, UNAVAILABLE),
    ];
    assert.deepEqual(await callsOf(answers, giving([1, 2, 3])), [
      'execute',
      'after 1',
      'after 1',
      'after 2',
      'after 3',
    ]);
  });

  it('has each row once when the connection is cut', async () => {
    const all = [...new Array(300).keys()];
    const resume = (call) => {
      const from = call.getPath().endsWith('ExecutePlan') ? 0 : Number(call.request.text(5) ?? -1) + 1;
      sending(...all.slice(from).map(numbered), LAST)(call);
    };
    front.cutAfter(30_000, 30_000);
    const calls = await callsOf(new Array(50).fill(resume), giving(all)).finally(() => front.cutAfter(Infinity));
    assert.ok(calls.length > 2 && calls.lastIndexOf('execute') === 0, String(calls));
  });

  it('sends a plan again only when Spark says that it never came', async () => {
    const [done, first] = [sending(numbered(1), LAST), 'after undefined'];
    assert.deepEqual(await callsOf([UNAVAILABLE, done], giving([1])), ['execute', first]);
    assert.deepEqual(await callsOf([UNAVAILABLE, UNKNOWN_OPERATION, done], giving([1])), ['execute', first, 'execute']);
    const overtaken = [UNAVAILABLE, UNKNOWN_OPERATION, failing('[INVALID_HANDLE.OPERATION_ALREADY_EXISTS]'), done];
    assert.deepEqual(await callsOf(overtaken, giving([1])), ['execute', first, 'execute', first]);
  });

  it('fails when Spark has lost a statement that gave rows, or has an error of its own', async () => {
    for (const [answer, message] of [
      [UNKNOWN_OPERATION, /cannot be reached, or was lost/],
      [failing('[INVALID_HANDLE.SESSION_NOT_FOUND]'), /cannot be reached, or was lost/],
      [failing('[DIVIDE_BY_ZERO]'), /Spark failed: \[DIVIDE_BY_ZERO/],
    ]) {
      const answers = [failingAfter(numbered(1), UNAVAILABLE), answer];
      assert.deepEqual(await callsOf(answers, (rows) => assert.rejects(rows, message)), ['execute', 'after 1']);
    }
  });

  it('opens a session, and interrupts a cancelled statement, through an outage', async () => {
    spark.refusesOnce = new Set(['Config']);
    spark.answers = [failing('[INVALID_HANDLE.SESSION_NOT_FOUND]'), ...new Array(50).fill(UNAVAILABLE)];
    const before = sent('ReattachExecute').length;
    const operationHandle = await client.start('SELECT a FROM t');
    while (sent('ReattachExecute').length === before) await new Promise(setImmediate);
    spark.refusesOnce.add('Interrupt');
    await client.call('CancelOperation', { operationHandle });
    const id = sent('ExecutePlan').at(-1).request.text(6);
    while (sent('ReleaseExecute').at(-1)?.request.text(3) !== id) await new Promise(setImmediate);
    assert.equal(sent('Interrupt').filter(({ request }) => request.text(6) === id).length, 2);
    assert.equal(spark.refusesOnce.size, 0);
  });

  it('pins its settings again when Spark has lost the session', async () => {
    const before = sent('Config').length;
    spark.answers = [
      failing('[INVALID_HANDLE.SESSION_CHANGED] The handle is invalid.'),
      sending(rowsResponse(4), LAST),
    ];
    assert.deepEqual(await client.rows('SELECT a FROM t'), [[4]]);
    assert.equal(sent('Config').length, before + 1);
    assert.equal(sent('ExecutePlan').at(-1).request.text(8), 'an id');
  });

  it('takes rows no faster than the client does, and interrupts Spark when the client stops', async () => {
    const batch = rowsResponse(...new Array(50_000).keys());
    let written = 0;
    const interrupted = new Promise((resolve) => {
      const flood = (call) => {
        const next = (error) => !error && ++written < 1000 && call.write(batch, next);
        call.on('cancelled', resolve);
        next();
      };
      spark.answers = [flood];
    });
    const operationHandle = await client.start('SELECT a FROM t');
    await client.finish(operationHandle);
    for (let fetches = 0; fetches < 10; fetches++) await client.fetch(operationHandle);
    await client.call('CloseOperation', { operationHandle });
    await interrupted;
    assert.ok(written < 100, `${written} batches were sent`);
    while (sent('Interrupt').at(-1)?.request.text(6) !== sent('ExecutePlan').at(-1).request.text(6))
      await new Promise(setImmediate);
  });

  it('commits nothing when the executors wrote where Skep cannot see', async () => {
    const observed = new MessageWriter().bytes(2, new MessageWriter().number(7, 3));
    spark.answers = [sending(response(6, observed), LAST)];
    await assert.rejects(
      client.run('INSERT OVERWRITE TABLE t PARTITION (p = 1) SELECT a FROM t'),
      /Spark wrote 3 rows, and Skep finds 0/,
    );
    await client.run('SET hive.execution.engine=mr');
    assert.deepEqual(await client.rows('SELECT a FROM t WHERE p = 1'), [[1]]);
  });

  it('says so when Spark cannot be reached', async () => {
    spark.server.forceShutdown();
    await assert.rejects(
      client.rows('SELECT a FROM t'),
      new RegExp(`Spark at 127.0.0.1:${front.port} cannot be reached`),
    );
  });
});
