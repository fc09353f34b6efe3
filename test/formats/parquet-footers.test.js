import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { useServer } from '../support/server.js';

describe('Parquet footers', () => {
  const fixture = useServer();

  for (const format of ['STORED AS PARQUET', 'STORED BY ICEBERG']) {
    it(`does not take a file's columns for those of an earlier one of its name: ${format}`, async () => {
      const { client } = fixture;
      for (const [columns, values, row] of [
        ['a INT, b STRING', "1, 'x'", [1, 'x']],
        ['a STRING, b INT', "'y', 2", ['y', 2]],
        ['b INT, a STRING', "3, 'z'", ['z', 3]],
        ['a DECIMAL(5,1), b STRING', "1.5, 'x'", ['1.5', 'x']],
        ['a DECIMAL(5,2), b STRING', "1.25, 'x'", ['1.25', 'x']],
      ]) {
        await client.run(`CREATE TABLE t (${columns}) ${format}`, `INSERT INTO t VALUES (${values})`);
        assert.deepEqual(await client.rows('SELECT a, b FROM t'), [row]);
        await client.run('DROP TABLE t');
      }
    });
  }

  it('reads one that is longer than the first read', async () => {
    const items = Array.from({ length: 400 }, (_, i) => `${i} AS column_${i}`);
    await fixture.client.run(`CREATE TABLE wide STORED AS PARQUET AS SELECT ${items}`);
    const file = readFileSync(path.join(fixture.warehouse, 'wide', '000000_0'));
    assert.ok(file.readUInt32LE(file.length - 8) > 16 * 1024);
    assert.deepEqual(await fixture.client.rows('SELECT column_0, column_399 FROM wide'), [[0, 399]]);
  });

  it('names a file whose footer is missing, cut or too long', async () => {
    await fixture.client.run('CREATE TABLE damaged STORED AS PARQUET AS SELECT 1 AS a');
    const file = path.join(fixture.warehouse, 'damaged', '000000_0');
    const whole = readFileSync(file);
    const withLength = (length) => {
      const bytes = Buffer.from(whole);
      bytes.writeUInt32LE(length, bytes.length - 8);
      return bytes;
    };
    for (const bytes of [
      Buffer.from('1\n'),
      whole.subarray(0, -3),
      withLength(0),
      withLength(20),
      withLength(2 ** 31),
    ]) {
      writeFileSync(file, bytes);
      await assert.rejects(fixture.client.rows('SELECT a FROM damaged'), /warehouse\/damaged\/000000_0/);
    }
    writeFileSync(file, Buffer.concat([whole.subarray(0, -4), Buffer.from('PARE')]));
    await assert.rejects(fixture.client.rows('SELECT a FROM damaged'), /000000_0\. It is encrypted/);
  });
});
