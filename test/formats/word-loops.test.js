// The loops that take several bytes, or half a number, at a time, against plain ones and against the engine.
import assert from 'node:assert/strict';
import path from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import fc from 'fast-check';
import { viewOf } from '../../dist/core/data/column-batch.js';
import { packBits } from '../../dist/engine/duckdb/transcoding/parquet-levels.js';
import { ScratchParquetWriter } from '../../dist/engine/duckdb/transcoding/scratch-parquet.js';
import { compressor } from '../../dist/formats/compression.js';
import { withOutputFile } from '../../dist/formats/files.js';
import { findSpecial } from '../../dist/formats/text/byte-search.js';
import { temporaryDirectory } from '../support/server.js';

const check = (numRuns, ...property) => fc.assert(fc.asyncProperty(...property), { seed: 5, numRuns });

describe('the search for the end of a field', () => {
  it('finds the first special byte, whatever its neighbours are', () => {
    const byte = fc.constantFrom(0, 1, 2, 0x1f, 0x20, 0x21, 0x22, 0x23, 0x5c, 0x7f, 0x80, 0x81, 0xa2, 0xdc, 0xff);
    const wanted = fc.constantFrom([0x22, 0x5c, 0x20], [1, 1, 0], [0, 0x7f, 0]);
    return check(2000, fc.array(byte), fc.nat(5), fc.nat(5), wanted, async (bytes, start, rest, [a, b, least]) => {
      const end = Math.max(bytes.length - rest, 0);
      const first = bytes.findIndex((each, i) => i >= start && i < end && (each === a || each === b || each < least));
      assert.equal(findSpecial(viewOf(Uint8Array.from(bytes)), start, end, a, b, least), first < 0 ? end : first);
    });
  });
});

describe('a scratch file', () => {
  it('packs levels of every width', () =>
    check(200, fc.integer({ min: 1, max: 8 }), fc.uint8Array({ maxLength: 40 }), async (width, bytes) => {
      const values = bytes.map((byte) => byte >> (8 - width));
      const bits = values.reduceRight((all, value) => (all << BigInt(width)) | BigInt(value), 0n);
      const length = Math.ceil(values.length / 8) * width;
      assert.deepEqual(
        packBits(values, width),
        Uint8Array.from({ length }, (_, i) => Number((bits >> BigInt(8 * i)) & 255n)),
      );
    }));

  for (const [kind, bits] of [
    ['int', 32],
    ['bigint', 64],
  ]) {
    it(`gives the engine the ${kind} values and their exact bounds, as they step across the ends of words`, async () => {
      const [engine, lz4] = [await (await DuckDBInstance.create()).connect(), await compressor('lz4')];
      const edge = fc.constantFrom(0n, 2n ** 31n, 2n ** 32n, -(2n ** 32n), 2n ** 53n, 2n ** 63n);
      const jump = fc.constantFrom(0n, 0n, 300n, 70_000n, 2n ** 31n, 2n ** 32n, 2n ** 63n);
      await check(80, edge, fc.bigInt(-300n, 300n), jump, fc.nat(199), async (middle, step, leap, place) => {
        const numbers = Array.from({ length: 200 }, (_, i) =>
          BigInt.asIntN(bits, middle + BigInt(i - 100) * step + BigInt(i % 3) + (i >= place ? leap : 0n)),
        );
        const values = bits === 32 ? Int32Array.from(numbers, Number) : BigInt64Array.from(numbers);
        const file = path.join(temporaryDirectory(), 'scratch');
        await withOutputFile(file, (output) => {
          const writer = new ScratchParquetWriter(output, [{ name: 'n', type: { kind } }], lz4);
          writer.write([{ rowCount: 200, columns: [{ kind: `int${bits}`, values, length: 200 }] }], () => undefined);
          writer.finish();
        });
        const read = async (query) => (await engine.runAndReadAll(query)).getRows().flat().map(BigInt);
        assert.deepEqual(await read(`FROM read_parquet('${file}')`), numbers);
        const sorted = BigInt64Array.from(numbers).sort();
        assert.deepEqual(await read(`SELECT stats_min_value, stats_max_value FROM parquet_metadata('${file}')`), [
          sorted[0],
          sorted.at(-1),
        ]);
      }).finally(() => engine.closeSync());
    });
  }
});
