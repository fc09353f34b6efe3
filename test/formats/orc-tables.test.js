// ORC files under a table, through the protocol: the scratch Parquet, the cache, the workers and their errors.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { typeFromText, typeToText } from '../../dist/core/data/type-text.js';
import { wire } from '../support/client.js';
import { temporaryDirectory, useServer } from '../support/server.js';
import { anyTable } from './orc-arbitraries.js';
import { decode, encode } from './orc-support.js';

const fieldsOf = (text) => typeFromText(`struct<${text}>`).fields;
const range = (count, valueAt) => Array.from({ length: count }, (_, i) => valueAt(i));

describe('an ORC table', () => {
  const fixture = useServer({ hiveconf: { 'skep.decoded.cache.megabytes': '1' } });
  let tableCount = 0;

  async function tableOver(columns, files = {}) {
    const [name, directory] = [`t${tableCount++}`, temporaryDirectory()];
    for (const [file, bytes] of Object.entries(files)) writeFileSync(path.join(directory, file), bytes);
    const declared = columns.map((column) => `${column.name} ${typeToText(column.type)}`);
    await fixture.client.run(`CREATE EXTERNAL TABLE ${name} (${declared}) STORED AS ORC LOCATION '${directory}'`);
    return { name, directory };
  }

  function cachedFiles() {
    const directory = path.join(fixture.dataDir, 'scratch/decoded');
    return readdirSync(directory).map((name) => path.join(directory, name));
  }

  it('keeps every value of random schemas on the way through the engine', () =>
    fc.assert(
      fc.asyncProperty(anyTable, async ({ columns, rows }) => {
        fc.pre(rows.length > 0);
        const from = await tableOver(columns, { data: await encode(columns, rows, { stripeBytes: 5000 }) });
        const to = await tableOver(columns);
        await fixture.client.run(`INSERT INTO ${to.name} SELECT * FROM ${from.name}`);
        const [file] = readdirSync(to.directory).filter((name) => !/^[._]/.test(name));
        assert.deepEqual((await decode(readFileSync(path.join(to.directory, file)), columns)).rows, rows);
      }),
      { seed: Number(process.env.SEED ?? 4), numRuns: 40, endOnFailure: true },
    ));

  it('reads large and small dictionaries, and bytes that are not UTF-8', async () => {
    const columns = fieldsOf('few:string,many:string,broken:string');
    const broken = [Buffer.from([0x61, 0xc3]), Buffer.from([0xa9, 0x62])];
    const rows = range(20_000, (i) => [`f${i % 3}`, i % 10 === 0 ? null : `m${i % 1000}`, broken[i % 2]]);
    for (const dictionaryThreshold of [0, 1]) {
      const { name } = await tableOver(columns, { data: await encode(columns, rows, { dictionaryThreshold }) });
      const summary = `count(DISTINCT few), count(many), sum(CAST(substr(many, 2) AS int)), min(broken), max(broken)`;
      assert.deepEqual(await fixture.client.rows(`SELECT ${summary} FROM ${name}`), [
        [3n, 18_000n, 9_000_000n, 'a\ufffd', '\ufffdb'],
      ]);
    }
  });

  it('keeps whole numbers that rise or fall in small steps, up to the ends of their types', async () => {
    const columns = fieldsOf('i:int,l:bigint');
    const walk = (bits) =>
      fc
        .record({
          first: fc.constantFrom(
            0n,
            -(2n ** 31n),
            2n ** 32n - 99n,
            2n ** 51n - 99n,
            2n ** 53n,
            2n ** BigInt(bits - 1) - 99n,
          ),
          step: fc.constantFrom(0n, 1n, -7n, 2n ** 20n, -(2n ** 30n), 2n ** 31n),
          jitter: fc.constantFrom(1, 255, 256, 257, 65_536, 65_537),
        })
        .map(
          ({ first, step, jitter }) =>
            (row) =>
              BigInt.asIntN(bits, first + step * BigInt(row) + BigInt(((row % 3) >> 1) * (jitter >> 1))),
        );
    const walks = fc.sample(fc.tuple(walk(32), walk(64)), { seed: 5, numRuns: 100 });
    const parts = walks.map(([i, l], file) => range(129 + file, (row) => [Number(i(row)), l(row)]));
    const files = await Promise.all(parts.map(async (rows, i) => [`part${1000 + i}`, await encode(columns, rows)]));
    const { name } = await tableOver(columns, Object.fromEntries(files));
    assert.deepEqual(await fixture.client.rows(`SELECT * FROM ${name}`), parts.flat());
    for (const operator of ['<', '>=']) {
      const expected = parts.flat().filter(([i, l]) => i < 0 && l < 2n ** 32n === (operator === '<')).length;
      const query = `SELECT count(*) FROM ${name} WHERE i < 0 AND l ${operator} ${2 ** 32}`;
      assert.deepEqual(await fixture.client.rows(query), [[BigInt(expected)]]);
    }
  });

  it('names a damaged file, gives no rows, and reads again once it is gone', async () => {
    const columns = fieldsOf('a:int');
    const good = await encode(columns, [[1]]);
    for (const [bad, cause] of [
      [good.subarray(0, -5), 'truncated or corrupt'],
      ['1,2\n', 'not an ORC file'],
    ]) {
      const { name, directory } = await tableOver(columns, { good, bad, empty: '' });
      await assert.rejects(
        fixture.client.rows(`SELECT * FROM ${name}`),
        new RegExp(`Cannot read \\S*${directory}/bad\\. It is ${cause}`),
      );
      rmSync(path.join(directory, 'bad'));
      assert.deepEqual(await fixture.client.rows(`SELECT * FROM ${name}`), [[1]]);
    }
  });

  it('refuses the files of a transactional table', async () => {
    const stored = fieldsOf(
      'operation:int,originalTransaction:bigint,bucket:int,rowId:bigint,currentTransaction:bigint,row:struct<a:int>',
    );
    const { name } = await tableOver(fieldsOf('a:int'), { data: await encode(stored, [[0, 1n, 0, 0n, 1n, [5]]]) });
    await assert.rejects(fixture.client.rows(`SELECT * FROM ${name}`), /transactional table/);
  });

  it('reuses what it decoded, but not for another filter or a changed file', async () => {
    const columns = fieldsOf('a:int');
    const write = (first) =>
      encode(
        columns,
        range(100, (i) => [first + i]),
        { rowIndexStride: 10, compression: 'none' },
      );
    const { name, directory } = await tableOver(columns, { data: await write(0) });
    const sum = async (condition) => (await fixture.client.rows(`SELECT sum(a) FROM ${name} WHERE ${condition}`))[0][0];
    assert.deepEqual([await sum('a < 3'), await sum('a > 97'), await sum('true')], [3n, 197n, 4950n]);
    const before = cachedFiles();
    assert.deepEqual([await sum('true'), await sum('a = 50')], [4950n, 50n]);
    assert.deepEqual(
      cachedFiles().filter((file) => !before.includes(file)),
      [],
    );
    writeFileSync(path.join(directory, 'data'), await write(1));
    assert.equal(await sum('true'), 5050n);
  });

  it('serves concurrent scans larger than its cache, and shrinks back', async () => {
    const columns = fieldsOf('a:bigint');
    const data = await encode(
      columns,
      range(20_000, (i) => [BigInt(i)]),
    );
    const { name } = await tableOver(columns, Object.fromEntries(range(20, (i) => [`part${i}`, data])));
    const clients = await Promise.all(range(3, () => fixture.connect()));
    const sums = await Promise.all(clients.map((client) => client.rows(`SELECT sum(a) FROM ${name}`)));
    assert.deepEqual(
      sums,
      range(3, () => [[20n * 199_990_000n]]),
    );
    const size = () =>
      cachedFiles().reduce((total, file) => total + (statSync(file, { throwIfNoEntry: false })?.size ?? 0), 0);
    for (let tries = 0; size() > 2 ** 20 && tries < 100; tries++) await setTimeout(20);
    assert.ok(size() <= 2 ** 20);
  });

  it('stops decoding when the statement is cancelled', async () => {
    const columns = fieldsOf('a:int');
    const data = await encode(
      columns,
      range(100_000, () => [1]),
    );
    const { name } = await tableOver(columns, Object.fromEntries(range(3000, (i) => [`part${i}`, data])));
    const before = cachedFiles();
    const operationHandle = await fixture.client.start(`SELECT sum(a) FROM ${name}`);
    while (cachedFiles().every((file) => before.includes(file))) await setTimeout(5);
    await fixture.client.call('CancelOperation', { operationHandle });
    assert.equal((await fixture.client.finish(operationHandle)).operationState, wire.TOperationState.CANCELED_STATE);
    await fixture.client.call('CloseOperation', { operationHandle });
    const small = await tableOver(columns, { data });
    assert.deepEqual(await fixture.client.rows(`SELECT sum(a) FROM ${small.name}`), [[100_000n]]);
    assert.ok(cachedFiles().length < 100);
  });
});
