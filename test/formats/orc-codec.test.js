import assert from 'node:assert/strict';
import fc from 'fast-check';
import { formatDate, parseDate } from '../../dist/core/data/datetime.js';
import { typeFromText } from '../../dist/core/data/type-text.js';
import { isPrimitive } from '../../dist/core/data/types.js';
import { compareValues } from '../../dist/core/data/values.js';
import { ByteSink } from '../../dist/formats/byte-sink.js';
import { fromHybridDay, javaZone } from '../../dist/formats/calendars.js';
import { compressor, decompressor } from '../../dist/formats/compression.js';
import { memoryFile } from '../../dist/formats/files.js';
import { InputStream } from '../../dist/formats/orc/input-stream.js';
import { IntegerDecoder } from '../../dist/formats/orc/integer-decoder.js';
import { writeIntegers } from '../../dist/formats/orc/integer-encoder.js';
import { anyTable, anyWriteOptions, presentValue } from './orc-arbitraries.js';
import { decode, encode, startDecoding, tailOf } from './orc-support.js';

const seed = Number(process.env.SEED ?? 4);
const check = (numRuns, ...property) => fc.assert(fc.asyncProperty(...property), { seed, numRuns, endOnFailure: true });
const fieldsOf = (text) => typeFromText(`struct<${text}>`).fields;
const hex = (text) => Buffer.from(text.replaceAll(' ', ''), 'hex');
const range = (count, valueAt) => Array.from({ length: count }, (_, i) => valueAt(i));

const integersIn = (bytes, count, isSigned, version) => [
  ...new IntegerDecoder(new InputStream({ file: memoryFile(bytes) }, 0, bytes.length), isSigned, version).readInt64(
    count,
  ),
];

describe('ORC integers', () => {
  it("decodes the specification's examples", () => {
    for (const [version, bytes, values] of [
      [1, '61 ff 64', range(100, (i) => 100 - i)],
      [1, 'fb 02 03 06 07 0b', [2, 3, 6, 7, 11]],
      [2, '0a 27 10', range(5, () => 10000)],
      [2, '5e 03 5c a1 ab 1e de ad be ef', [23713, 43806, 57005, 48879]],
      [2, 'c6 09 02 02 22 42 42 46', [2, 3, 5, 7, 11, 13, 17, 19, 23, 29]],
      [
        2,
        '8e 13 2b 21 07 d0 1e 00 14 70 28 32 3c 46 50 5a 64 6e 78 82 8c 96 a0 aa b4 be fc e8',
        [2030, 2000, 2020, 1000000, ...range(16, (i) => 2040 + 10 * i)],
      ],
    ]) {
      assert.deepEqual(integersIn(hex(bytes), values.length, false, version).map(Number), values);
    }
  });

  it('unpacks every width', () => {
    for (const [code, width] of [...range(24, (i) => i + 1), 26, 28, 30, 32, 40, 48, 56, 64].entries()) {
      const values = range(11, (i) => BigInt.asUintN(width, 0x9e3779b97f4a7c15n * BigInt(i) - 1n));
      const bits = values.map((value) => value.toString(2).padStart(width, '0')).join('');
      const packed = bits.match(/.{1,8}/g).map((byte) => parseInt(byte.padEnd(8, '0'), 2));
      const decoded = integersIn(Buffer.from([0x40 | (code << 1), 10, ...packed]), 11, false, 2);
      assert.deepEqual(
        decoded.map((value) => BigInt.asUintN(64, value)),
        values,
        `${width} bits`,
      );
    }
  });

  it('reads back runs with any start and steps', () => {
    const step = fc.oneof(fc.bigInt(-3n, 3n), fc.bigInt(-(2n ** 51n), 2n ** 51n), fc.bigInt(-(2n ** 63n), 2n ** 63n));
    const run = fc.tuple(presentValue({ kind: 'bigint' }), step, fc.constantFrom(0, 1, 2, 1000), fc.nat(600));
    return check(150, fc.array(run, { maxLength: 3 }), (runs) => {
      const values = BigInt64Array.from(
        runs.flatMap(([value, by, wobble, count]) =>
          range(count, (i) => (value += by * BigInt(1 + ((i * i) % (wobble + 1))))),
        ),
      );
      const sink = new ByteSink();
      writeIntegers(sink, values, 'signed');
      assert.deepEqual(integersIn(sink.contents(), values.length, true, 2), [...values]);
    });
  });
});

describe('the ORC codec', () => {
  it('reads back what it wrote, once, however the file is cut into ranges', () =>
    check(100, anyTable, anyWriteOptions, fc.integer({ min: 1, max: 5 }), async ({ columns, rows }, options, cuts) => {
      const bytes = await encode(columns, rows, options);
      const edge = (i) => Math.ceil((bytes.length * i) / cuts);
      const parts = await Promise.all(
        range(cuts, (i) => decode(bytes, columns, { range: { start: edge(i), end: edge(i + 1) } })),
      );
      assert.deepEqual(
        parts.flatMap((part) => part.rows),
        rows,
      );
      assert.deepEqual(
        parts.flatMap((part) => part.positions),
        [...rows.keys()],
      );
    }));

  it('never skips a row that matches', () => {
    const SIGNS = { '=': [0], '<>': [-1, 1], '<': [-1], '<=': [-1, 0], '>': [1], '>=': [0, 1] };
    const table = anyTable.filter(({ columns, rows }) => isPrimitive(columns[0].type) && rows.length > 0);
    const operators = fc.constantFrom('is-null', 'not-null', ...Object.keys(SIGNS));
    return check(
      120,
      table,
      anyWriteOptions,
      operators,
      fc.nat(),
      async ({ columns, rows }, options, operator, pick) => {
        const [value] = rows[pick % rows.length];
        const kind = operator in SIGNS ? (value === null ? 'is-null' : 'compare') : operator;
        const predicate = { column: 'f0', type: columns[0].type, kind, operator, value };
        const matches = ([cell]) =>
          kind === 'compare'
            ? cell !== null && SIGNS[operator].includes(compareValues(cell, value))
            : (cell === null) === (kind === 'is-null');
        const read = await decode(await encode(columns, rows, options), columns, { predicate });
        assert.deepEqual(
          read.rows,
          read.positions.map((position) => rows[position]),
        );
        assert.deepEqual(read.rows.filter(matches), rows.filter(matches));
      },
    );
  });

  it('skips stripes and row groups by each type that has bounds', async () => {
    const columns = fieldsOf('i:int,b:bigint,d:double,m:decimal(10,2),s:string,day:date,t:timestamp');
    const rows = range(3000, (i) => [i, BigInt(i), i, BigInt(i), `v${1e4 + i}`, i, BigInt(i) * 10n ** 10n]);
    const bytes = await encode(columns, rows, { rowIndexStride: 100, stripeBytes: 50_000 });
    assert.equal((await tailOf(bytes)).stripes.length, 3);
    for (const [i, { name, type }] of columns.entries()) {
      const predicate = { column: name, type, kind: 'in', values: [rows[150][i], rows[2750][i]] };
      const read = await decode(bytes, columns, { predicate });
      assert.deepEqual(read.rows, [...rows.slice(100, 200), ...rows.slice(2700, 2800)], name);
    }
  });

  it('finds columns by field id at every depth, and reports their statistics', async () => {
    const id = (number, name, ...children) => ({ id: number, name, children });
    const fieldIds = [id(1, 'a'), id(2, 's', id(3, 'x'), id(4, 'y'))];
    const rows = [
      [5, ['p', NaN]],
      [-1, null],
      [null, ['é', 1.5]],
    ];
    const bytes = await encode(fieldsOf('a:int,s:struct<x:string,y:double>'), rows, { fieldIds });
    const fields = [id(2, 'renamed', id(4, 'x'), id(9, 'y')), id(8, 'a')];
    const read = await decode(bytes, fieldsOf('renamed:struct<x:double,y:int>,a:int'), {
      matching: { by: 'id', fields },
    });
    assert.deepEqual(read.rows, [
      [[NaN, null], null],
      [null, null],
      [[1.5, null], null],
    ]);
    const namesakes = await decode(bytes, fieldsOf('a:int').concat(fieldsOf('a:int')), {
      matching: { by: 'id', fields: [id(8, 'a'), id(1, 'a')] },
    });
    assert.deepEqual(namesakes.rows, [
      [null, 5],
      [null, -1],
      [null, null],
    ]);
    assert.deepEqual(
      bytes.statistics.map(({ path, values, nulls, nans, lower, upper }) => [
        path.join('.'),
        values,
        nulls,
        nans,
        lower,
        upper,
      ]),
      [
        ['a', 3, 1, undefined, -1, 5],
        ['s.x', 3, 1, undefined, 'p', 'é'],
        ['s.y', 3, 1, 1, 1.5, 1.5],
      ],
    );
  });
});

describe('a damaged ORC file', () => {
  // A TypeError or RangeError would mean that a bad number got past the checks.
  const isExplained = (error) => error.constructor === Error && /^(It |ORC does not support)/.test(error.message);
  async function drain(bytes, columns, options) {
    let rows = 0;
    for (const batch of (await startDecoding(bytes, columns, options)).batches) rows += batch.rowCount;
    return rows;
  }

  it('is refused wherever it is cut off', async () => {
    const columns = fieldsOf('a:int,b:string');
    for (const compression of ['none', 'deflate']) {
      const bytes = await encode(
        columns,
        range(50, (i) => [i, `row ${i}`]),
        { compression },
      );
      for (let length = 1; length < bytes.length; length++)
        await assert.rejects(drain(bytes.subarray(0, length), columns), isExplained);
    }
  });

  it('gives all of its rows or an explanation when bytes change', () => {
    const change = fc.tuple(
      fc.noBias(fc.nat()),
      fc.oneof(fc.nat(255), fc.constantFrom(0, 127, 255)),
      fc.constantFrom(1, 1, 6),
    );
    const damages = fc.array(fc.array(change, { minLength: 1, maxLength: 3 }), { minLength: 60, maxLength: 60 });
    return check(
      30,
      anyTable,
      anyWriteOptions,
      fc.boolean(),
      damages,
      async ({ columns, rows }, options, isPlain, all) => {
        const intact = await encode(columns, rows, isPlain ? { ...options, compression: 'none' } : options);
        for (const changes of all) {
          const bytes = Buffer.from(intact);
          for (const [place, byte, count] of changes)
            bytes
              .subarray(place % bytes.length)
              .subarray(0, count)
              .fill(byte);
          const explained = (error) => assert.ok(isExplained(error), error);
          await drain(bytes, columns).then((count) => assert.equal(count, rows.length), explained);
          const second = { range: { start: bytes.length >> 2, end: Infinity } };
          await drain(bytes, columns, {
            ...second,
            predicate: { column: 'f0', type: columns[0].type, kind: 'not-null' },
          }).catch(explained);
        }
      },
    );
  });

  it('cannot make a decompressor allocate more than a chunk', async () => {
    for (const [compression, bytes] of [
      ['snappy', 'ff ff ff ff 0f 00'],
      ['zstd', '28 b5 2f fd a0 ff ff ff 7f 01 00 00'],
      ['lzo', `12 61 20 ${'00'.repeat(50)} 01 00 00 11 00 00`],
    ]) {
      const decompress = await decompressor(compression);
      assert.throws(() => decompress(hex(bytes), 1000), /at most 1000|too long/);
    }
  });
});

describe('LZO', () => {
  it('comes back as it was, with matches and gaps of every length and distance', async () => {
    const [compress, decompress] = [await compressor('lzo'), await decompressor('lzo')];
    const size = fc.oneof(fc.nat(40), fc.nat(600), fc.integer({ min: 16_370, max: 16_390 }), fc.nat(50_000));
    await check(100, fc.array(fc.tuple(fc.uint8Array({ maxLength: 300 }), size, fc.nat(5))), async (pieces) => {
      const plain = Buffer.concat(
        pieces.flatMap(([bytes, gap, cut]) => [bytes, Buffer.alloc(gap, cut), bytes.subarray(cut), bytes]),
      );
      const packed = compress(plain);
      assert.ok(plain.equals(decompress(packed, plain.length)));
      assert.ok(plain.length < 50_000 || packed.length < plain.length / 2);
    });
  });
});

describe("Java's old time classes", () => {
  it('keep the name of a Julian day', () => {
    // The numbers are java.sql.Date's for these days.
    const days = {
      '1582-10-15': -141427,
      '1582-10-04': -141428,
      '1500-03-01': -171595,
      '1000-01-01': -354280,
      '0001-01-01': -719164,
    };
    for (const [name, hybrid] of Object.entries(days)) assert.equal(formatDate(fromHybridDay(hybrid)), name);
  });

  it('change a zone at the exact second, and know no history before 1900', () => {
    const spring = parseDate('2021-03-14') * 86400 + 10 * 3600;
    assert.deepEqual(
      [spring - 1, spring, parseDate('1850-07-01') * 86400].map(javaZone('US/Pacific')),
      [-28800, -25200, -28800],
    );
    assert.deepEqual(
      ['GMT+05:30', 'PST', 'EST', 'CTT'].map((name) => javaZone(name)(0)),
      [19800, -28800, -18000, 28800],
    );
    assert.throws(() => javaZone('Mars/Olympus'), /Mars\/Olympus/);
  });
});
