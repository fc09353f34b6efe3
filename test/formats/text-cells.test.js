// A worker cuts CSV and JSON lines into cells. A query that asks for offsets has the engine read them, and must agree.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { temporaryDirectory, useServer } from '../support/server.js';

const seed = Number(process.env.SKEP_SEED ?? 3);
const CSV = "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'";
const joined = (parts, separator = '', maxLength = 6) =>
  fc.array(parts, { maxLength }).map((some) => some.join(separator));

const number = fc.oneof(
  fc.constantFrom('0', '-0', '-0.0', '1.50', '1e3', '1E-2', '0.00000001', '100000000.5', '128', '2147483648'),
  fc.constantFrom('999999999999999', '9007199254740993', '18446744073709551617', '0.1234567890123456789', '99999.995'),
  fc.integer().map(String),
  fc.double({ noNaN: true, min: -1e9, max: 1e9 }).map((value) => value.toFixed(3)),
);
const word = fc.constantFrom(
  'a',
  ' ',
  'é',
  '7',
  '.5',
  'true',
  '\\n',
  '\\"',
  '\\\\',
  '\\u00e9',
  '\\ud83d\\ude00',
  '\\/',
);
const string = fc.oneof(joined(word), fc.constant('2024-02-29 10:00:00.123456789')).map((text) => `"${text}"`);
const primitive = fc.oneof(number, string, fc.constantFrom('true', 'false', 'null'));
const list = joined(primitive, ' , ', 3).map((items) => `[ ${items}]`);
const record = fc.tuple(number, string).map(([x, y]) => `{"x" : ${x}, "Y":${y}}`);
const JSON_COLUMNS = {
  t: ['TINYINT', primitive],
  i: ['INT', primitive],
  l: ['BIGINT', primitive],
  f: ['FLOAT', primitive],
  d: ['DOUBLE', primitive],
  m: ['DECIMAL(7,2)', primitive],
  b: ['BOOLEAN', primitive],
  s: ['STRING', fc.oneof(primitive, list, record)],
  c: ['CHAR(3)', primitive],
  ts: ['TIMESTAMP', primitive],
  dt: ['DATE', fc.constantFrom('"2024-02-29"', '"2024\\u002d01-01"', 'null')],
  a: ['ARRAY<STRING>', list],
  v: ['ARRAY<VARCHAR(2)>', list],
  n: ['ARRAY<SMALLINT>', list],
  r: ['STRUCT<x:DOUBLE,y:STRING>', record],
};
const member = fc.oneof(
  ...Object.entries(JSON_COLUMNS).map(([name, [, value]]) =>
    fc.tuple(fc.constantFrom(name, name, name.toUpperCase()), value),
  ),
  fc.tuple(fc.constantFrom('other', 'É', '_col7', '\\u0073', 'another'), primitive),
);
const jsonLine = fc
  .tuple(fc.array(member, { maxLength: 12 }), fc.constantFrom('', '', ' ', '\t'), fc.constantFrom('', '', '', '', ' x'))
  .map(
    ([members, gap, rest]) => `${gap}{${members.map(([key, value]) => `"${key}"${gap}:${gap}${value}`)}${gap}}${rest}`,
  );

describe('lines that a worker cuts into cells', () => {
  const fixture = useServer();
  let tableCount = 0;

  async function tableOf(columns, format) {
    const [name, directory] = [`t${tableCount++}`, temporaryDirectory()];
    const [, storage, properties = ''] = /^(.*?)( TBLPROPERTIES.*)?$/s.exec(format);
    await fixture.client.run(
      `CREATE EXTERNAL TABLE ${name} (${columns}) ${storage} LOCATION '${directory}'${properties}`,
    );
    return { name, write: (contents, file = 'data') => writeFileSync(path.join(directory, file), contents) };
  }

  /** Gives the rows, or the error's message. */
  async function agreedRows({ name }, context) {
    const read = (items) => fixture.client.rows(`SELECT ${items} FROM ${name}`).catch(({ message }) => message);
    const [cut, uncut] = [await read('*'), await read('BLOCK__OFFSET__INSIDE__FILE, *')];
    if (typeof uncut === 'string') assert.equal(cut, uncut, context);
    else {
      assert.equal(cut.length, uncut.length, `${context} ${cut}`.slice(0, 1000));
      for (const [i, row] of uncut.entries()) assert.deepEqual(cut[i], row.slice(1), context?.split('\n')[i]);
    }
    return cut;
  }

  for (const wide of ['DECIMAL(9,8)', 'DECIMAL(38,19)']) {
    it(`give the values of JSON, beside a ${wide}`, async () => {
      const columns = Object.entries(JSON_COLUMNS).map(([name, [type]]) => `${name} ${type}`);
      const table = await tableOf([...columns, `other ${wide}`], 'STORED AS JSONFILE');
      const text = fc.sample(jsonLine, { seed, numRuns: 3000 }).join('\n');
      table.write(text);
      assert.equal((await agreedRows(table, text)).length, 3000);
    });
  }

  it('fail on the same lines of JSON', async () => {
    const table = await tableOf('s STRING', 'STORED AS JSONFILE');
    const values = [
      '01',
      '1.',
      '-',
      '1e',
      '.5',
      'tru',
      'nul',
      'NaN',
      '[1,]',
      '[1',
      '{"a"}',
      '"\\x"',
      '"\\u12"',
      '"\t"',
      '"a',
    ];
    for (const line of [...values.map((value) => `{"x":${value},"s":1}`), '{"s":1,}', '{"s" 1}', '[]', 'null', '']) {
      table.write(`{"s":"first"}\n${line}\n`);
      await agreedRows(table);
    }
  });

  for (const [dialect, properties] of [
    ['the usual dialect', ''],
    ['another dialect', " WITH SERDEPROPERTIES ('separatorChar' = ' ', 'quoteChar' = 'a', 'escapeChar' = ',')"],
  ]) {
    it(`give the fields of CSV in ${dialect}`, async () => {
      const table = await tableOf('a STRING, b STRING, c STRING', CSV + properties);
      const text = joined(fc.constantFrom('a', 'aa', 'é', ' ', ',', '"', '""', '\\', '\\"', 'x', 'x'), '', 4);
      const line = joined(
        fc.oneof(
          text,
          text.map((each) => `"${each}"`),
          fc.constant('x'),
        ),
        ',',
        5,
      );
      const lines = fc.sample(line, { seed, numRuns: 5000 }).join('\n') + '\n';
      table.write(lines);
      assert.equal((await agreedRows(table, lines)).length, 5000);
    });
  }

  it('are found after a byte order mark and a header, between any line breaks, and in compressed files', async () => {
    const table = await tableOf('a STRING, b STRING', `${CSV} TBLPROPERTIES ('skip.header.line.count' = '2')`);
    const contents = Buffer.concat([Buffer.from('\ufeffa,b\r\n\n1,2\r3,4\r\n\r\n"5",'), Buffer.of(0xff, 0x0a, 0x36)]);
    table.write(contents);
    table.write(gzipSync(contents), 'more.gz');
    const rows = [
      ['1', '2'],
      ['3', '4'],
      [null, null],
      ['5', '\ufffd'],
      ['6', null],
    ];
    assert.deepEqual(await agreedRows(table), [...rows, ...rows]);
  });

  it('are each read once in a file of several pieces, whose header may be longer than the first', async () => {
    const table = await tableOf('n STRING, pad STRING', `${CSV} TBLPROPERTIES ('skip.header.line.count' = '60')`);
    table.write(Array.from({ length: 200 }, (_, n) => `${n},${'x'.repeat(300_000)}\r\n`).join(''));
    const numbers = (await fixture.client.rows(`SELECT n FROM ${table.name}`)).map(Number);
    assert.deepEqual(
      numbers,
      Array.from({ length: 140 }, (_, i) => 60 + i),
    );
  });
});
