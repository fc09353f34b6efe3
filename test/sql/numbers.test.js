// Each shortcut in the arithmetic against the same sum in big integers, on seeded values near the shortcut's limits.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { useServer } from '../support/server.js';

const sample = (arbitrary) => fc.sample(arbitrary, { seed: 7, numRuns: 300 });
const ten = (exponent) => 10n ** BigInt(exponent);
const size = (value) => (value < 0n ? -value : value);

/** `numerator / denominator` with `scale` digits after the point, unscaled. */
function rounded(numerator, denominator, scale, { toEven = false } = {}) {
  const [top, bottom] = [size(numerator) * ten(scale), size(denominator)];
  const excess = 2n * (top % bottom) - bottom;
  const isUp = excess > 0n || (excess === 0n && (!toEven || (top / bottom) % 2n === 1n));
  return (top / bottom + BigInt(isUp)) * (numerator < 0n === denominator < 0n ? 1n : -1n);
}

/** Up to `precision` digits, often with a tail that makes a tie. */
const digits = (precision) =>
  fc
    .tuple(
      fc.integer({ min: 1, max: precision }),
      fc.noBias(fc.bigInt(ten(37), ten(38) - 1n)),
      fc.constantFrom(1n, 2n, 5n, 8n, 15n, 125n, 0n, undefined, undefined, undefined, undefined),
      fc.constantFrom(1n, -1n),
    )
    .map(([length, all, round, sign]) => {
      const value = round === undefined ? all / ten(38 - length) : round * ten(length - 1);
      return sign * (value % ten(precision));
    });

describe('arithmetic', () => {
  const fixture = useServer();

  /** Evaluates `items` over rows of text in the columns `a` and `b`. */
  async function evaluate(items, pairs) {
    const values = pairs.map(([a, b], id) => `(${id}, '${a}', '${b}')`);
    return fixture.client.execute(`SELECT ${items} FROM (VALUES ${values}) t (id, a, b) ORDER BY id`);
  }

  for (const [p, s, q, t] of [
    [2, 1, 2, 0],
    [7, 2, 7, 2],
    [9, 0, 3, 0],
    [18, 18, 1, 0],
    [20, 18, 20, 18],
    [30, 20, 18, 0],
    [38, 0, 18, 17],
    [38, 12, 1, 0],
    [12, 2, 7, 2],
    [17, 2, 17, 2],
    [17, 2, 19, 0],
    [38, 18, 38, 18],
    [38, 2, 20, 10],
    [38, 38, 10, 0],
  ]) {
    it(`is exact for decimal(${p},${s}) and decimal(${q},${t})`, async () => {
      const pairs = sample(fc.tuple(digits(p), digits(q)));
      const operators = ['+', '-', '*', '/', '%'];
      const { columns, rows } = await evaluate(
        operators.map((operator) => `CAST(a AS DECIMAL(${p},${s})) ${operator} CAST(b AS DECIMAL(${q},${t}))`),
        pairs.map(([a, b]) => [`${a}e-${s}`, `${b}e-${t}`]),
      );
      pairs.forEach(([a, b], row) => {
        const [x, y, unit] = [a * ten(t), b * ten(s), ten(s + t)];
        const fractions = [[x + y, unit], [x - y, unit], [a * b, unit], [x, y], y === 0n ? [0n, 0n] : [x % y, unit]];
        fractions.forEach(([numerator, denominator], column) => {
          const [precision, scale] = columns[column].type.match(/\d+/g).map(Number);
          const exact = denominator === 0n ? null : rounded(numerator, denominator, scale);
          const got = rows[row][column];
          assert.equal(
            got === null ? null : BigInt(got.replace('.', '')),
            exact !== null && size(exact) < ten(precision) ? exact : null,
            `${a}e-${s} ${operators[column]} ${b}e-${t} gave ${got}`,
          );
        });
      });
    });
  }

  for (const [p, s] of [
    [7, 2],
    [18, 0],
    [30, 10],
    [38, 4],
  ]) {
    it(`divides decimal(${p},${s}) by constants exactly`, async () => {
      const dividends = sample(digits(p));
      const divisors = ['1', '2', '-4', '3', '64', '128', '100', '1024', '0.5', '0.001', '2.50', '1000000000'];
      const { columns, rows } = await evaluate(
        divisors.map((divisor) => `CAST(a AS DECIMAL(${p},${s})) / ${divisor}BD`),
        dividends.map((a) => [`${a}e-${s}`, '']),
      );
      divisors.forEach((divisor, column) => {
        const [precision, scale] = columns[column].type.match(/\d+/g).map(Number);
        const [b, t] = [BigInt(divisor.replace('.', '')), divisor.split('.')[1]?.length ?? 0];
        const expected = dividends.map((a) => rounded(a * ten(t), b * ten(s), scale));
        assert.deepEqual(
          rows.map((row) => row[column] && BigInt(row[column].replace('.', ''))),
          expected.map((exact) => (size(exact) < ten(precision) ? exact : null)),
          divisor,
        );
      });
    });
  }

  it('takes a tie in a quotient or a mean away from zero', async () => {
    const pairs = [1, -1, 3, -3, 5].flatMap((a) => [128, -128].map((b) => [a, b]));
    const { rows } = await evaluate(['CAST(a AS DECIMAL(3,0)) / CAST(b AS DECIMAL(3,0))'], pairs);
    assert.deepEqual(
      rows.map(([text]) => BigInt(text.replace('.', ''))),
      pairs.map(([a, b]) => rounded(BigInt(a), BigInt(b), 6)),
    );
    const means = `SELECT avg(CAST(if(i = 0, 1, 0) AS DECIMAL(3,0))), avg(CAST(if(i = 0, -1, 0) AS DECIMAL(3,0)))
      FROM (SELECT posexplode(split(space(31), ' ')) AS (i, x)) t`;
    assert.deepEqual(await fixture.client.rows(means), [['0.0313', '-0.0313']]);
  });

  for (const [p, s, q, t] of [
    [36, 2, 38, 6],
    [38, 38, 38, 0],
    [38, 1, 38, 0],
  ]) {
    it(`compares decimal(${p},${s}) and decimal(${q},${t}), which no type holds both of`, async () => {
      const edges = (precision, scale) =>
        [0n, ten(scale), ten(precision) - 1n, ten(precision - 1), ten(precision - 4)]
          .filter((value) => value < ten(precision))
          .flatMap((value) => [value, -value]);
      const pairs = [
        ...edges(p, s).flatMap((a) => [...edges(q, t), null].map((b) => [a, b])),
        ...edges(q, t).map((b) => [null, b]),
        ...sample(fc.tuple(digits(p), digits(q))),
      ];
      const { rows } = await evaluate(
        ['=', '<>', '<', '<=', '>', '>='].map(
          (operator) => `CAST(a AS DECIMAL(${p},${s})) ${operator} CAST(b AS DECIMAL(${q},${t}))`,
        ),
        pairs.map(([a, b]) => [`${a}e-${s}`, `${b}e-${t}`]),
      );
      const compared = (x, y) => [x === y, x !== y, x < y, x <= y, x > y, x >= y];
      assert.deepEqual(
        rows,
        pairs.map(([a, b]) => (a === null || b === null ? Array(6).fill(null) : compared(a * ten(t), b * ten(s)))),
      );
    });
  }

  it('joins on decimals that no type holds both of', async () => {
    const side = (type, values) =>
      `(SELECT CAST(v AS ${type}) AS v FROM (VALUES ${values.map((v) => `('${v}')`)}) t (v))`;
    const [coarse, fine] = [side('DECIMAL(38,0)', ['1', '1e37', '-1e37']), side('DECIMAL(38,6)', ['1', '1.5'])];
    const count = (operator) =>
      fixture.client.rows(`SELECT int(count(*)) FROM ${coarse} a JOIN ${fine} b ON a.v ${operator} b.v`);
    assert.deepEqual([await count('='), await count('<'), await count('>')], [[[1]], [[3]], [[2]]]);
  });

  it('rounds a double as its shortest text', async () => {
    const cases = sample(fc.tuple(digits(17), fc.integer({ min: 0, max: 12 }), fc.integer({ min: 0, max: 3 })));
    const pairs = cases.map(([value, scale, dropped]) => [Number(`${value}e-${scale + dropped}`), scale]);
    const { rows } = await evaluate(
      ['round', 'bround'].map((name) => `${name}(CAST(a AS DOUBLE), CAST(b AS INT))`),
      pairs,
    );
    pairs.forEach(([value, scale], row) => {
      const [mantissa, exponent] = value.toExponential().split('e');
      const shift = Number(exponent) - (mantissa.split('.')[1] ?? '').length;
      const numerator = BigInt(mantissa.replace('.', '')) * ten(Math.max(shift, 0));
      const expected = [false, true].map((toEven) =>
        Number(`${rounded(numerator, ten(Math.max(-shift, 0)), scale, { toEven })}e-${scale}`),
      );
      assert.deepEqual(rows[row], expected, `${value} to ${scale} places`);
    });
  });
});
