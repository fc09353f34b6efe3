import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import path from 'node:path';
import { temporaryDirectory, useServer } from '../support/server.js';
import { java } from './java.js';
import { python, run } from './tools.js';

const COLUMNS = `id int, flag boolean, tiny tinyint, big bigint, ratio double, price decimal(12,2), wide decimal(38,6),
  label string, kind string, raw binary, day date, ts timestamp, points array<struct<x:int,tags:array<string>>>,
  counts map<string,int>`;
const DIGEST =
  'count(*), sum(hash(id, flag, tiny, big, ratio, price, wide, label, kind, raw, day, ts, points, counts))';
const CODECS = ['NONE', 'ZLIB', 'SNAPPY', 'LZ4', 'ZSTD', 'LZO'];

describe('ORC with PyArrow and Spark', () => {
  const fixture = useServer({ hiveconf: { 'hive.local.time.zone': 'UTC' } });
  const [theirs, ours] = [temporaryDirectory(), temporaryDirectory()];
  const create = (name, directory, properties = "'orc.compress' = 'ZLIB'") =>
    `CREATE EXTERNAL TABLE ${name} (${COLUMNS}) STORED AS ORC LOCATION '${directory}' TBLPROPERTIES (${properties})`;

  async function peers(...args) {
    const env = { ...process.env, JAVA_HOME: path.resolve(java(), '../..'), SPARK_LOCAL_IP: '127.0.0.1' };
    const script = path.join(import.meta.dirname, 'orc_peers.py');
    return (await run(python(), [script, ...args], { env, cwd: temporaryDirectory() })).stdout;
  }

  before(async () => {
    await peers('write', theirs);
    for (const name of readdirSync(theirs)) await fixture.client.run(create(name, path.join(theirs, name)));
  });

  it('reads the same rows from each writer and codec', async () => {
    const { client } = fixture;
    assert.deepEqual(
      await client.rows('SELECT count(*), min(day), min(ts), min(price), max(length(kind)) FROM arrow_zstd'),
      [[25_000n, '1200-03-01', '1960-01-01 12:00:00', '-77.77', 1500]],
    );
    for (const condition of [
      'true',
      'id > 15000',
      "label = 'row 12345'",
      "ts > '2020-01-01 00:00:00'",
      'price > 22000',
    ]) {
      const all = await client.rows(`SELECT ${DIGEST} FROM arrow_zstd WHERE (${condition}) OR rand() < 0`);
      assert.notEqual(all[0][0], 0n);
      for (const name of readdirSync(theirs)) {
        assert.deepEqual(
          await client.rows(`SELECT ${DIGEST} FROM ${name} WHERE ${condition}`),
          all,
          `${name} where ${condition}`,
        );
      }
    }
  });

  it('writes files that both read, and that Spark filters through our indexes', async () => {
    for (const codec of CODECS) {
      const properties = `'orc.compress' = '${codec}', 'orc.compress.size' = '5000', 'orc.row.index.stride' = '1001', 'orc.stripe.size' = '1500000'`;
      await fixture.client.run(
        create(`copy_${codec}`, path.join(ours, codec), properties),
        `INSERT INTO copy_${codec} SELECT * FROM spark_zlib`,
      );
    }
    const printed = await peers(
      'read',

      ...CODECS.map((codec) => path.join(ours, codec)),
    );
    assert.deepEqual(JSON.parse(printed), Object.fromEntries(CODECS.map((codec) => [codec, []])));
  });
});
