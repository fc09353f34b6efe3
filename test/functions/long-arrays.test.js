// A short array is searched and a long one is sorted. Both must give what a JavaScript Set gives.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { ROUNDS, sample } from '../support/filters.js';
import { useServer } from '../support/server.js';

const arrayOf = (max) => fc.array(fc.option(fc.nat(max), { freq: 30 }), { maxLength: 2 * max, size: 'max' });
const PAIRS = sample(
  fc.constantFrom(5, 60, 400).chain((max) => fc.tuple(arrayOf(max), arrayOf(max))),
  30 * ROUNDS,
);
const distinct = (values) => [...new Set(values)];

describe('arrays of any length', () => {
  const fixture = useServer();
  const spelled = (values) => `from_text('${JSON.stringify(values)}')`;

  before(() =>
    fixture.client.run(
      "CREATE TEMPORARY MACRO from_text(s STRING) json_read(s, 'array<int>')",
      `CREATE TABLE t STORED AS PARQUET AS ${PAIRS.map(([a, b], id) => `SELECT ${id} id, ${spelled(a)} a, ${spelled(b)} b`).join(' UNION ALL ')}`,
    ),
  );
  const arrays = async (statement) =>
    (await fixture.client.rows(statement)).map((row) => row.map((cell) => JSON.parse(cell)));

  it('keep the order of first appearance in set operations', async () => {
    assert.deepEqual(
      await arrays(
        'SELECT array_distinct(a), array_union(a, b), array_intersect(a, b), array_except(a, b) FROM t ORDER BY id',
      ),
      PAIRS.map(([a, b]) =>
        [a, [...a, ...b], a.filter((x) => b.includes(x)), a.filter((x) => !b.includes(x))].map(distinct),
      ),
    );
  });

  it('keep it in collect_set', async () => {
    const elements = 'SELECT id, i, x FROM t LATERAL VIEW OUTER posexplode(a) e AS i, x ORDER BY id, i LIMIT 10000000';
    assert.deepEqual(
      await arrays(`SELECT collect_set(x) FROM (${elements}) q GROUP BY id ORDER BY id`),
      PAIRS.map(([a]) => [distinct(a.filter((x) => x !== null))]),
    );
  });
});
