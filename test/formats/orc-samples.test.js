// Apache ORC's own example files, when they lie beside the project.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { parse } from 'lossless-json';
import { parseDate, parseTimestamp } from '../../dist/core/data/datetime.js';
import { fitDecimal, parseDecimal } from '../../dist/core/data/decimals.js';
import { UNBOUNDED_DECIMAL } from '../../dist/formats/orc/schema.js';
import { projectRoot } from '../support/server.js';
import { columnsOf, decode, startDecoding } from './orc-support.js';

const samples = path.join(projectRoot, '../shared/samples/orc');

function expectedValue(json, type) {
  if (json === null) return null;
  switch (type.kind) {
    case 'boolean':
    case 'string':
    case 'varchar':
      return json;
    case 'char':
      return json.trimEnd();
    case 'bigint':
      return BigInt(json.value);
    case 'decimal':
      return fitDecimal(parseDecimal(json.value), type);
    case 'date':
      return parseDate(json);
    case 'timestamp':
      return parseTimestamp(json);
    case 'binary':
      return Uint8Array.from(json, ({ value }) => Number(value));
    case 'array':
      return json.map((item) => expectedValue(item, type.element));
    case 'map':
      return json.map(({ key, value }) => [expectedValue(key, type.key), expectedValue(value, type.value)]);
    case 'struct':
      return type.fields.map((field) => expectedValue(json[field.name], field.type));
    case 'uniontype':
      return [Number(json.tag.value), expectedValue(json.value, type.members[json.tag.value])];
    default:
      return type.kind === 'float' ? Math.fround(Number(json.value)) : Number(json.value);
  }
}

// The expected files print 7 digits of a float, 14 of a double, and 6 decimals where Hive 0.11 declared no scale.
function isSame(actual, expected, type) {
  if (type === UNBOUNDED_DECIMAL && actual !== null) return actual - (actual % 10n ** 12n) === expected;
  if (typeof actual !== 'number' || !['float', 'double'].includes(type.kind)) return false;
  return Math.abs(actual - expected) <= Math.abs(expected) * (type.kind === 'float' ? 1e-6 : 1e-13);
}

(existsSync(samples) ? describe : describe.skip)("Apache ORC's example files", () => {
  const files = existsSync(samples) ? readdirSync(samples).filter((name) => name.endsWith('.orc')) : [];
  const open = async (name) => {
    const bytes = readFileSync(path.join(samples, name));
    return [bytes, await columnsOf(bytes)];
  };

  for (const name of files) {
    const expected = path.join(samples, 'expected', name.replace('Zstd.0.12', 'Lz4').replace(/orc$/, 'jsn.gz'));
    if (!existsSync(expected)) continue;
    it(`${name} reads as expected, in three ranges`, async () => {
      const [bytes, columns] = await open(name);
      const edge = (i) => Math.ceil((bytes.length * i) / 3);
      const parts = [0, 1, 2].map((i) => decode(bytes, columns, { range: { start: edge(i), end: edge(i + 1) } }));
      const rows = (await Promise.all(parts)).flatMap((part) => part.rows);
      const lines = gunzipSync(readFileSync(expected)).toString().split('\n').filter(Boolean);
      assert.equal(rows.length, lines.length);
      for (const [row, line] of lines.entries()) {
        const json = parse(line);
        for (const [i, { name, type }] of columns.entries()) {
          const [actual, wanted] = [
            rows[row][i],
            expectedValue(typeof json === 'string' ? json : (json?.[name] ?? null), type),
          ];
          if (actual !== wanted && !isSame(actual, wanted, type))
            assert.deepEqual([row, name, actual], [row, name, wanted]);
        }
      }
    });
  }

  it('complextypes_iceberg.orc reads as expected', async () => {
    const nested = [-1, [-1], [[[[-1, 'nonnullable']]]], []];
    const { rows } = await decode(...(await open('complextypes_iceberg.orc')));
    assert.deepEqual(rows, [[8n, [-1], [[-1, -2], []], [['k1', -1]], [[], [['k1', 1]], [], []], nested]]);
  });

  it('demo-12-zlib.orc has the expected sum', async () => {
    let sum = 0;
    for (const { columns } of (await startDecoding(...(await open('demo-12-zlib.orc')))).batches) {
      sum = columns[0].values.reduce((total, value) => total + value, sum);
    }
    assert.equal(sum, 1844737280400);
  });

  it("are skipped by Java's row index", async () => {
    const [bytes, columns] = await open('TestOrcFile.testPredicatePushdown.orc');
    const predicate = { column: 'int1', type: columns[0].type, kind: 'compare', operator: '=', value: 600_300 };
    const { rows, positions } = await decode(bytes, columns, { predicate });
    assert.deepEqual([rows.length, positions[0], rows[1]], [1000, 2000, [600_300, (20_010).toString(16)]]);
  });
});
