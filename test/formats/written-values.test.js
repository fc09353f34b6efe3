// Values at the edges of the writers' quick ways of encoding them.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { inflateRawSync } from 'node:zlib';
import fc from 'fast-check';
import { compressor } from '../../dist/formats/compression.js';
import { useServer } from '../support/server.js';

const aroundPowersOfTwo = (bits) =>
  Array.from({ length: bits }, (_, i) => 2n ** BigInt(i)).flatMap((power) => [power - 1n, power, -power, -power - 1n]);
const digits = (value, width) => String(value).padStart(width, '0');

describe('a written value', () => {
  const fixture = useServer();
  const tableOf = (name, storage, type, texts) =>
    fixture.client.run(
      `CREATE TABLE ${name} STORED AS ${storage} AS SELECT CAST(s AS ${type}) AS v
       FROM (SELECT explode(split('${texts.join()}', ',')) AS s) texts`,
    );

  for (const storage of ['ORC', 'AVRO', 'RCFILE']) {
    it(`is exact around each power of two in ${storage}`, async () => {
      for (const [type, bits] of Object.entries({ INT: 31, BIGINT: 63, 'DECIMAL(18)': 59, 'DECIMAL(38)': 126 })) {
        const [name, texts] = [`${storage}_${bits}`, aroundPowersOfTwo(bits).map(String)];
        await tableOf(name, storage, type, texts);
        assert.deepEqual((await fixture.client.rows(`SELECT v FROM ${name}`)).map(String), texts);
      }
    });
  }

  it("is Hive's text for a timestamp of any year and precision", async () => {
    const year = fc.oneof(fc.constantFrom(0, 1, 999, 1582, 1969, 9999), fc.nat(9999));
    const stamp = fc.tuple(year, fc.nat(59), fc.stringMatching(/^[0015]{0,9}$/)).map(([y, second, fraction]) => {
      const clock = `${digits(y, 4)}-${second % 2 ? '12-31 23:59' : '01-01 00:00'}:${digits(second, 2)}`;
      return `${clock}.${fraction}`.replace(/\.?0*$/, (end) => (end.startsWith('.') || fraction ? '' : end));
    });
    const texts = fc.sample(stamp, { seed: 7, numRuns: 500 });
    await tableOf('times', 'TEXTFILE', 'TIMESTAMP', texts);
    assert.deepEqual(readFileSync(path.join(fixture.warehouse, 'times/000000_0'), 'utf8').split('\n'), [...texts, '']);
  });
});

describe('deflate', () => {
  it('finds repeats as far back as it can look, and loses nothing where there are none', async () => {
    const compress = await compressor('deflate');
    const noise = Buffer.from(fc.sample(fc.noBias(fc.nat(255)), { seed: 7, numRuns: 200_000 }));
    assert.deepEqual(inflateRawSync(compress(noise)), noise);
    assert.ok(compress(Buffer.alloc(300_000, noise.subarray(0, 30_000))).length < 60_000);
  });
});
