import assert from 'node:assert/strict';
import { Settings } from '../../dist/core/settings/settings.js';
import { BIGINT, BOOLEAN, DATE, decimal, DOUBLE, INT, STRING } from '../../dist/core/data/types.js';
import { DuckDbEngine } from '../../dist/engine/duckdb/duckdb-engine.js';
import { call, literal } from '../../dist/spi/expr.js';
import { temporaryDirectory } from '../support/server.js';

describe('curve keys', () => {
  let engine;
  before(async () => (engine = await DuckDbEngine.start({ scratchDirectory: temporaryDirectory(), memoryLimit: '' })));
  after(() => engine.close());

  async function keysOf(rows, type, key) {
    const columns = rows[0].map((_, id) => ({ kind: 'column', id, name: '', type }));
    const input = { kind: 'values', columns, rows: rows.map((row) => row.map((value) => literal(value, type))) };
    const assignments = [{ column: { kind: 'column', id: 99, name: '', type: BIGINT }, expr: key(columns) }];
    const context = { settings: new Settings(), signal: new AbortController().signal };
    return (await engine.values({ kind: 'project', input, assignments }, context)).map(Number);
  }

  const grid = (dimensions, bits) =>
    Array.from({ length: 2 ** (dimensions * bits) }, (_, n) =>
      Array.from({ length: dimensions }, (__, d) => BigInt((n >> (d * bits)) % 2 ** bits)),
    );
  const curveKeys = (name, points, bits) =>
    keysOf(points, BIGINT, (columns) => call(name, [literal(bits, INT), ...columns], BIGINT));

  it('interleaves bits for z-order', async () => {
    assert.deepEqual(
      await curveKeys(
        'zorder_key',
        [
          [0b11n, 0b00n],
          [0b01n, 0b10n],
        ],
        2,
      ),
      [0b1010, 0b0110],
    );
  });

  for (const [dimensions, bits] of [
    [2, 4],
    [3, 3],
  ]) {
    it(`visits each cell of ${dimensions} dimensions once along the Hilbert curve, always moving to a neighbour`, async () => {
      const points = grid(dimensions, bits);
      const path = [];
      (await curveKeys('hilbert_key', points, bits)).forEach((key, i) => (path[key] = points[i]));
      const steps = Array.from(path)
        .slice(1)
        .map((point, i) => point.reduce((sum, x, d) => sum + Math.abs(Number(x - path[i][d])), 0));
      assert.deepEqual(steps, Array(points.length - 1).fill(1));
    });
  }

  it('takes leading bits that keep the order of every type', async () => {
    const ascending = [
      [INT, [null, -2e9, -1e6, 0, 2e9]],
      [DOUBLE, [null, -Infinity, -2.5, -0.1, 0, 0.1, 1e300]],
      [decimal(38, 2), [null, -500n, 0n, 10n ** 30n]],
      [STRING, [null, 'a', 'ab', 'b', 'é']],
      [DATE, [null, -700000, 0, 700000]],
      [BOOLEAN, [false, true]],
    ];
    for (const [type, values] of ascending) {
      const keys = await keysOf(
        values.map((value) => [value]),
        type,
        ([column]) => call('leading_bits', [column, literal(20, INT)], BIGINT),
      );
      assert.ok(
        keys.every((key, i) => i === 0 || key > keys[i - 1]),
        `${type.kind}: ${keys}`,
      );
    }
  });
});
