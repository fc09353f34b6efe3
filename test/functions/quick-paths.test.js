// Usual values take a short way through the engine, which must give what the general way gives.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { JavaRandom } from '../../dist/functions/java-random.js';
import { useServer } from '../support/server.js';

const sample = (arbitrary) => fc.sample(arbitrary, { seed: 18, numRuns: 300, unbiased: true });
const spelled = (...patterns) =>
  sample(fc.oneof(...patterns.map((pattern) => fc.stringMatching(pattern, { size: 'medium' }))));

describe('quick paths', () => {
  const fixture = useServer();

  async function rowsFor(values, columns) {
    const source = `(VALUES ${values.map((value) => `('${value}')`)}) t (s)`;
    return (await fixture.client.execute(`SELECT s, ${columns} FROM ${source}`)).rows;
  }

  async function assertAgree(values, quick, general) {
    const rows = await rowsFor(values, [quick, general]);
    for (const [value, ours, expected] of rows) assert.equal(ours, expected, `${quick} of '${value}'`);
    assert.ok(rows.some(([, result]) => result !== null));
  }

  it('converts between constant bases as between computed ones', async () => {
    const edges = [
      '0',
      '00',
      '',
      'f'.repeat(16),
      'f'.repeat(17),
      '9'.repeat(19),
      '9'.repeat(20),
      '1'.repeat(64),
      '0x1',
    ];
    const values = [...edges, ...spelled(/^[01]{1,66}$/, /^-?\d{1,21}$/, /^[\da-fA-F]{1,18}$/, /^[01a_ x.-]{1,5}$/)];
    for (const from of [2, 10, 16])
      for (const to of [2, 10, 16])
        await assertAgree(values, `conv(s, ${from}, ${to})`, `conv(s, ${from} + 0 * length(s), ${to})`);
  });

  it('rounds a decimal half away from zero', async () => {
    const values = [
      '9.9995',
      '-0.0005',
      '0.5000',
      '9999999999.9950',
      '10000000000.0050',
      ...spelled(/^-?[0-9]{1,14}\.[0459]{4}$/, /^-?9{14}\.9[459]{3}$/),
    ];
    for (const [type, places] of [
      ['DECIMAL(18,4)', 3],
      ['DECIMAL(18,4)', 0],
      ['DECIMAL(19,4)', 3],
      ['DECIMAL(30,8)', 2],
      ['DECIMAL(38,18)', 0],
      ['DECIMAL(38,24)', 2],
    ]) {
      const rounded = `round(CAST(s AS ${type}), ${places})`;
      for (const [value, result] of await rowsFor(values, `CAST(${rounded} * ${10 ** places} AS BIGINT) || ''`)) {
        const [digits, unit] = [BigInt(value.replace(/[-.]/g, '')), 10n ** BigInt(4 - places)];
        assert.equal(BigInt(result), ((digits + unit / 2n) / unit) * (value[0] === '-' ? -1n : 1n), value);
      }
    }
  });

  it('drops the fraction of text that is cast to an integer', async () => {
    const values = spelled(/^ ?[+-]?\d{0,11}\.\d{0,3} ?$/, /^[\d.e_x +-]{1,5}$/, /^-?214748364[789]\.[059]$/);
    for (const [value, result] of await rowsFor(values, 'CAST(s AS INT)')) {
      const whole = /^ *[+-]?(\d+\.?\d*|\.\d+) *$/.test(value) ? Math.trunc(Number(value)) + 0 : NaN;
      assert.equal(result, (whole | 0) === whole ? whole : null, `'${value}'`);
    }
  });

  it('reads a plain timestamp as it reads one with a space before it', async () => {
    const values = spelled(
      /^(0000|0001|1899|2024|9999)-[01][0-3]-[0-3][0139][ T][0-2][0-4]:[056]0:[056]0$/,
      /^2024-(03-10|11-03) 0[0-3]:30:00$/,
    );
    for (const zone of ['UTC', 'America/New_York']) {
      await fixture.client.run(`SET hive.local.time.zone=${zone}`);
      await assertAgree(values, 'unix_timestamp(s)', "unix_timestamp(concat(' ', s))");
    }
  });

  it('makes a map of constant keys as one of computed keys', async () => {
    const values = spelled(/^\d{1,3}$/, /^[a-z]{0,20}$/);
    const members = [
      's',
      'CAST(s AS INT)',
      'CAST(s AS DECIMAL(5,1))',
      "CAST('2024-01-01 00:00:00.0000' || s AS TIMESTAMP)",
      'NULL',
    ];
    for (const keys of [
      ['z', 'A b', '1'],
      ['a', 'A', ''],
    ]) {
      for (const member of members) {
        const made = (key) => `map(${keys.map((name, i) => `${key(name)}, ${[member, 'NULL', member][i]}`)})`;
        const sometimes = (map) => `if(length(s) % 3 = 0, NULL, ${map})`;
        const [quick, general] = [(name) => `'${name}'`, (name) => `concat('${name}', substr(s, 99))`].map(made);
        await assertAgree(values, sometimes(quick), sometimes(general));
      }
    }
  });

  it('sums decimals whose total fits, in whatever order they come', async () => {
    const wide = "CAST(i || repeat('0', 37) AS DECIMAL(38, 0))";
    const rows = await fixture.client.rows(`SELECT sum(${wide}) / 1e37, sum(DISTINCT ${wide}) / 1e37
      FROM (SELECT explode(array(9, 8, 7, 6, 9, -9, -9, -8, -7, -5)) i) t`);
    assert.deepEqual(rows, [[1, 1]]);
  });

  it('reads JSON in the order of its type as it reads the same with text after it', async () => {
    const numbers =
      '0 -0 7 -99 300 70000 123456789 12345678901 1234567890123456789012 -0.0 1.50 0.1234567890123456789 2e3';
    const others = ['null', 'true', '"12"', '""', String.raw`"é\n\"\/"`, String.raw`"\ud83d"`];
    const plain = fc.constantFrom(...numbers.split(' '), ...others);
    const kinds = 'tinyint smallint int bigint float double decimal(20,6) boolean string varchar(2)'.split(' ');
    for (const kind of kinds) {
      const documents = sample(
        fc.oneof(
          fc.tuple(plain, fc.array(plain, { maxLength: 2 })).map(([a, b]) => `{"a": ${a},\n"b":[${b}] }`),
          fc.tuple(plain, plain).map(([a, b]) => `{"a":${a},"a":${b}}`),
          plain.map((a) => `{"b":null,"A":${a}}`),
        ),
      );
      const read = (json) => `json_read(${json}, 'struct<a:${kind},b:array<${kind}>>')`;
      const list = documents.map((json) => `decode(unhex('${Buffer.from(json).toString('hex')}'), 'UTF-8')`);
      const rows = await fixture.client.rows(
        `SELECT j, ${read('j')}, ${read("concat(j, ' x')")} FROM (SELECT explode(array(${list})) j) t`,
      );
      assert.equal(rows.length, documents.length);
      for (const [json, quick, slow] of rows) assert.equal(quick, slow, `${kind} ${json}`);
    }
  });

  it('refuses JSON with a comma too many or too few', async () => {
    for (const json of ['{"a":1,}', '{,"a":1}', '{"b":[1,]}', '{"b":[,1]}', '{"b":[1 2]}', '{"a":1 "b":[]}'])
      await assert.rejects(
        fixture.client.rows(`SELECT json_read('${json}', 'struct<a:int,b:array<int>>')`),
        /Error parsing json/,
      );
  });

  it('shifts by a zone from a column as by a constant one, also around its changes', async () => {
    // Every 30 minutes and the second before, over a year and some days.
    const times = `SELECT CAST(from_unixtime(1698000000 + (n DIV 2) * 1800 - n % 2) AS TIMESTAMP) t, n
      FROM (SELECT posexplode(split(space(36000), ' ')) AS (n, blank)) numbers`;
    for (const zone of ['Europe/Berlin', 'America/Santiago', 'Australia/Lord_Howe']) {
      const differs = (name) => `${name}(t, '${zone}') <> ${name}(t, if(n < 0, '', '${zone}'))`;
      const query = `SELECT count(*), sum(int(${differs('to_utc_timestamp')} OR ${differs('from_utc_timestamp')})) FROM (${times}) t`;
      assert.deepEqual((await fixture.client.rows(query))[0].map(Number), [36001, 0], zone);
    }
  });

  it('casts a double to a decimal as it casts its text', async () => {
    const edges = '0 -0.0 1.005 2.5 -2.5 0.125 99.995 -99.994 1e-99 9e-100 1e-300 1e300 NaN Infinity 9007199254740993';
    const values = [
      ...edges.split(' '),
      ...spelled(/^-?[0-9]{1,16}\.[0-9]{0,6}$/, /^-?[09]{1,3}\.[0459]{1,4}$/, /^[0-9]\.[0-9]{0,2}(49{13}|50{13}1)$/),
      ...sample(fc.double({ min: -1e6, max: 1e6 })),
    ];
    for (const type of ['(4,2)', '(10,0)', '(12,1)', '(18,18)', '(20,6)', '(38,10)', '(38,20)']) {
      const asDecimal = (value) => `CAST(${value} AS DECIMAL${type})`;
      await assertAgree(values, asDecimal('double(s)'), asDecimal('string(double(s))'));
    }
  });

  it('pads to a constant length as to a computed one', async () => {
    const values = spelled(/^[a é😀]{0,8}$/u);
    for (const [length, pad] of [0, 1, 5].flatMap((each) => [' ', 'é😀', 'abcdefg'].map((text) => [each, text])))
      await assertAgree(values, `rpad(s, ${length}, '${pad}')`, `rpad(s, ${length} + 0 * length(s), '${pad}')`);
  });

  it('does not repeat a long pad for each character that is wanted', async () => {
    const pad = 'ab'.repeat(2_500_000);
    assert.deepEqual(await rowsFor(['x'], `rpad(s, 1000, '${pad}')`), [['x', `x${pad.slice(0, 999)}`]]);
  });

  it('unpivots by a map of constant keys as by one of computed keys', async () => {
    const source = "(VALUES ('1', 2), (NULL, 3), ('x', NULL)) t (s, n)";
    const rowsOf = (call) => fixture.client.rows(`SELECT s, k, v FROM ${source} LATERAL VIEW ${call} e AS k, v`);
    for (const keys of ['abc', 'aba']) {
      for (const cells of [
        ['s', 'n', 'NULL'],
        ['array(n)', 'array(1, n)', 'NULL'],
      ]) {
        const exploded = (key) => rowsOf(`explode(map(${cells.map((cell, i) => `${key(keys[i])}, ${cell}`)}))`);
        const expected = await exploded((key) => `if(n < 0, '', '${key}')`);
        assert.equal(expected.length, 3 * new Set(keys).size);
        assert.deepEqual(await exploded((key) => `'${key}'`), expected);
      }
    }
    const stacked = (await rowsOf("stack(2, 'a', n, 'b')")).slice(0, 2);
    assert.deepEqual(stacked, [
      ['1', 'a', 2],
      ['1', 'b', null],
    ]);
  });

  it('collects the same set where its order does not show', async () => {
    const values = spelled(/^[a-c]{0,2}$/);
    const source = `(VALUES ${values.map((value, i) => `(${i % 7}, nullif('${value}', 'a'))`)}, (7, NULL)) t (k, s)`;
    const rowsOf = (more) =>
      fixture.client
        .rows(`SELECT sort_array(collect_set(s)), size(collect_set(s)), array_contains(collect_set(s), 'bb')${more}
        FROM ${source} GROUP BY k ORDER BY k`);
    const expected = (await rowsOf(', collect_set(s)')).map((row) => row.slice(0, 3));
    assert.deepEqual(expected.at(-1), ['[]', 0, false]);
    assert.deepEqual(await rowsOf(''), expected);
  });

  it("draws the numbers of Java's generator", () => {
    for (const seed of sample(fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n))) {
      let state = seed ^ 0x5deece66dn;
      const bits = (count) => Number((state = BigInt.asUintN(48, state * 0x5deece66dn + 11n)) >> BigInt(48 - count));
      const random = new JavaRandom(seed);
      for (let i = 0; i < 20; i++) assert.equal(random.nextDouble(), (bits(26) * 2 ** 27 + bits(27)) / 2 ** 53);
    }
  });
});
