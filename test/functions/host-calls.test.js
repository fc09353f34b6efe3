import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createCipheriv, createHash } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { crc32 } from 'node:zlib';
import { WorkerPool } from '../../dist/core/runtime/worker-pool.js';
import { wire } from '../support/client.js';
import { projectRoot, temporaryDirectory, useServer } from '../support/server.js';

const ROWS = 7000;
const PIECES = ['', 'a', 'twelve bytes', 'thirteen byte', 'é', '😀 and a longer text', 'x'.repeat(300)];
// Some are NULL, some are empty, and they lie on both sides of the length that the engine keeps inline.
const textOf = (n) => (n % 11 === 3 ? null : PIECES[n % 7] + (n % 3 === 0 ? '' : n));
const numbers = (count) => `(SELECT posexplode(split(space(${count - 1}), ' ')) AS (n, blank)) numbers`;
const javaHash = (text) => new Int8Array(Buffer.from(text)).reduce((hash, byte) => (Math.imul(hash, 31) + byte) | 0, 0);

describe('host functions', function () {
  this.timeout(120_000);
  const fixture = useServer({ hiveconf: { 'skep.engine.memory.limit': '256MiB' } });
  before(() =>
    fixture.client.run(`CREATE TABLE texts STORED AS PARQUET AS
      SELECT n, if(n % 11 = 3, NULL, concat(array(${PIECES.map((piece) => `'${piece}'`)})[n % 7], if(n % 3 = 0, '', n))) AS s
      FROM ${numbers(ROWS)}`),
  );

  const encrypted = (text) => {
    const cipher = createCipheriv('aes-128-ecb', '0123456789abcdef', null);
    return Buffer.concat([cipher.update(text), cipher.final()])
      .toString('hex')
      .toUpperCase();
  };
  const CALLS = {
    'string(crc32(s))': (text) => String(crc32(text)),
    'sha2(s, 512)': (text) => createHash('sha512').update(text).digest('hex'),
    "hex(aes_encrypt(s, '0123456789abcdef'))": encrypted,
    "string(aes_decrypt(aes_encrypt(s, '0123456789abcdef'), '0123456789abcdef'))": (text) => text,
    // These always run in workers.
    "xpath_string(concat('<a>', s, '</a>'), 'a')": (text) => text,
    "xpath_boolean(concat('<a>', s, '</a>'), 'contains(a, 7)')": (text) => text.includes('7'),
    "xpath_double(concat('<a>', length(s), '.5</a>'), 'a')": (text) => [...text].length + 0.5,
  };
  for (const [call, expected] of Object.entries(CALLS)) {
    it(`give each row its own result of ${call}`, async () => {
      const wanted = Array.from({ length: ROWS }, (_, n) => [n, textOf(n) === null ? null : expected(textOf(n))]);
      assert.deepEqual(await fixture.client.rows(`SELECT n, ${call} FROM texts ORDER BY n`), wanted);
    });
  }

  it('read strings that a join has put in another order than that of their memory', async () => {
    const rows = await fixture.client.rows(
      `SELECT t.n, hash(t.s), t.s FROM ${numbers(3 * ROWS)} JOIN texts t ON t.n = numbers.n * 4999 % ${ROWS}`,
    );
    assert.equal(rows.length, 3 * ROWS);
    for (const [n, ...cells] of rows) assert.deepEqual(cells, [javaHash(textOf(n) ?? ''), textOf(n)]);
  });

  it('read strings that repeat, among NULLs', async () => {
    const rows = await fixture.client.rows(
      `SELECT t.n, hex(encode(t.s, 'UTF-16LE')) FROM ${numbers(ROWS)} JOIN texts t ON t.n = numbers.n * 7919 % 90`,
    );
    assert.equal(rows.length, ROWS);
    for (const [n, hex] of rows)
      assert.equal(hex, textOf(n) && Buffer.from(textOf(n), 'utf16le').toString('hex').toUpperCase());
  });

  it('run only for the rows that reach them, also inside lambdas', async () => {
    const guarded = "if(n % 2 = 0, xpath_int(if(n % 2 = 0, concat('<a>', n, '</a>'), '<broken'), 'a'), 0)";
    const [[sum]] = await fixture.client.rows(`SELECT string(sum(${guarded})) FROM texts`);
    assert.equal(sum, String((ROWS / 2) * (ROWS / 2 - 1)));
    const rows = await fixture.client.rows('SELECT n, hash(array(s, NULL, s)) FROM texts');
    for (const [n, hash] of rows) assert.equal(hash, Math.imul(javaHash(textOf(n) ?? ''), 31 * 31 + 1));
  });

  it('hash cells of megabytes within the memory limit', async () => {
    const cell = (n) => `${n}é`.repeat(1_000_000);
    assert.deepEqual(
      await fixture.client.rows(`SELECT hash(s), string(crc32(s)), murmur_hash(s) = murmur_hash(binary(s))
        FROM (SELECT n, repeat(concat(n, 'é'), 1000000) AS s FROM ${numbers(10)}) cells ORDER BY n`),
      Array.from({ length: 10 }, (_, n) => [javaHash(cell(n)), String(crc32(cell(n))), true]),
    );
  });

  it('stop when their statement is cancelled, and leave the workers to the next one', async () => {
    const { client } = fixture;
    const document = "concat('<a>', repeat('<b>1</b>', 200), a.n, b.n, '</a>')";
    const operationHandle = await client.start(`SELECT max(xpath_int(${document}, 'sum(//b)')) FROM texts a, texts b`);
    const other = await fixture.connect();
    assert.deepEqual(await other.rows("SELECT xpath_int('<a>1</a>', 'a')"), [[1]]);
    await client.call('CancelOperation', { operationHandle });
    assert.equal((await client.finish(operationHandle)).operationState, wire.TOperationState.CANCELED_STATE);
    await client.call('CloseOperation', { operationHandle });
    assert.deepEqual(await client.rows("SELECT max(xpath_int(concat('<a>', n, '</a>'), 'a')) FROM texts"), [
      [ROWS - 1],
    ]);
  });

  it('are all defined by modules that a worker loads', () => {
    const dist = path.join(projectRoot, 'dist');
    const defining = readdirSync(dist, { recursive: true })
      .map((file) => path.join(dist, file))
      .filter((file) => file.endsWith('.js') && /\.hostFunction\)\(/.test(readFileSync(file, 'utf8')));
    const program = `require('./engine/duckdb/host-calls/worker.js'); JSON.stringify(Object.keys(require.cache))`;
    const loaded = JSON.parse(execFileSync(process.execPath, ['-p', program], { cwd: dist }));
    assert.ok(defining.length > 10);
    assert.deepEqual(
      defining.filter((file) => !loaded.includes(file)),
      [],
    );
  });
});

describe('a pool of worker threads', () => {
  it('ends a thread whose cancelled task does not stop, and starts another', async function () {
    this.timeout(60_000);
    const script = path.join(temporaryDirectory(), 'worker.cjs');
    writeFileSync(
      script,
      `const { parentPort } = require('node:worker_threads');
       parentPort.on('message', (task) => { while (task === 'endless'); parentPort.postMessage({ result: task }); });
       parentPort.postMessage('ready');`,
    );
    const [pool, abort] = [new WorkerPool(script, 1, { terminatesAfterMs: 1 }), new AbortController()];
    assert.equal(await pool.run('first'), 'first');
    const [endless, next] = [pool.run('endless', abort.signal), pool.run('next')];
    abort.abort();
    await assert.rejects(endless, /stopped/);
    assert.equal(await next, 'next');
  });
});
