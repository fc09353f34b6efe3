// A constant pattern or path runs in the engine where it can, and one from a column in the host. They must agree.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { useServer } from '../support/server.js';

const SEED = 7;

const quote = (text) => `'${text.replace(/[\\']/g, '\\$&').replaceAll('\n', '\\n').replaceAll('\r', '\\r')}'`;
const oneOf = (...values) => fc.constantFrom(...values);
const joined = (part, options, separator = '') => fc.array(part, options).map((parts) => parts.join(separator));

const { pattern } = fc.letrec((tie) => ({
  atom: fc.oneof(
    { maxDepth: 2 },
    oneOf('a', 'b', '.', 'é', '\\w', '\\s', '[^a]', '\\p{L}', '(?i:B)'),
    joined(tie('pattern'), { minLength: 1, maxLength: 2 }, '|').map((inside) => `(${inside})`),
  ),
  piece: fc.oneof(
    { weight: 4, arbitrary: fc.tuple(tie('atom'), oneOf('', '', '*', '+', '?', '+?', '{1,2}')).map((p) => p.join('')) },
    { weight: 1, arbitrary: oneOf('^', '$', '\\b', '(?m)', '(?s)') },
  ),
  pattern: joined(tie('piece'), { minLength: 1, maxLength: 3 }),
}));

const { document } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    oneOf('1', '-0', '1.50', '1e10', '0.0001', 'true', 'null', 'NaN', '"x"', '"\\u00e9\\u001f"', '"\\q"', '"a:"'),
    tie('document'),
  ),
  member: fc.tuple(oneOf('"a"', '"b"'), tie('value')).map((pair) => pair.join(': ')),
  document: fc.oneof(
    joined(tie('member'), { minLength: 1, maxLength: 3 }, ',').map((members) => `{${members}}`),
    joined(tie('value'), { maxLength: 2 }, ',').map((items) => `[${items}]`),
  ),
}));

describe('the engine and the host', () => {
  const fixture = useServer();

  async function assertAgree(inputs, argumentsToTry, calls) {
    const client = await fixture.connect();
    for (const argument of argumentsToTry) {
      const rows = inputs.map((input) => `(${quote(input)}, ${quote(argument)})`);
      const select = (given) => client.execute(`SELECT s, ${calls(given)} FROM (VALUES ${rows}) t (s, given)`);
      assert.deepEqual((await select(quote(argument))).rows, (await select('given')).rows, argument);
    }
  }

  it('agree on regular expressions', async () => {
    const text = joined(oneOf('a', 'a', 'b', ' ', 'é', '😀', '\n', '\r'), { maxLength: 6 });
    await assertAgree(
      fc.sample(text, { seed: SEED, numRuns: 40 }),
      fc.sample(pattern, { seed: SEED, numRuns: 60 }).map((each) => `${each}(b)?`),
      (regex) => `s RLIKE ${regex}, split(s, ${regex}), regexp_extract(s, ${regex}),
        regexp_replace(s, ${regex}, ''), regexp_replace(s, ${regex}, '<$0|$1>')`,
    );
  });

  it('agree on JSON paths', async () => {
    await assertAgree(
      fc.sample(document, { seed: SEED, numRuns: 300 }),
      ['$.a', '$.a.b', '$.a[0]', '$.a[1].a', '$[0]', '$.[0].b', '$[1][0]'],
      (path) => `get_json_object(s, ${path})`,
    );
  });
});
