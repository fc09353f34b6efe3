import assert from 'node:assert/strict';
import fc from 'fast-check';
import { useServer } from '../support/server.js';

const LONG = 'é'.repeat(16);
const DOMAINS = {
  INT: ['-2147483648', '-1', '0', '1', '2'],
  BIGINT: ['-1', '0', '9007199254740992', '9007199254740993'],
  DOUBLE: ["double('NaN')", "double('-Infinity')", '-0.0D', '0D', '0.1D', '1e300'],
  FLOAT: ["float('NaN')", '-0.1F', '0F', '0.1F', '16777216F'],
  'DECIMAL(20,2)': ['-128.00', '-0.01', '0', '1.28', '123456789012345678.9'],
  STRING: ["''", "'a'", "'a b\\n'", `'${LONG}a'`, `'${LONG}b'`, "'\\uFFFD'", "'😀'", `'${'z'.repeat(700)}'`],
  BINARY: ["binary('')", "binary('a')", `binary('${LONG}')`],
  DATE: ["DATE '0000-01-01'", "DATE '1969-12-31'", "DATE '1970-01-01'", "DATE '9999-12-31'"],
  TIMESTAMP: [
    "TIMESTAMP '1500-01-01 00:00:00'",
    "TIMESTAMP '1969-12-31 23:59:59.999999'",
    "TIMESTAMP '2024-01-01 00:00:00.5'",
  ],
  BOOLEAN: ['true', 'false'],
};
// Constants of another type, which put a cast on the column.
const NEIGHBOURS = {
  INT: ['0.5', '-0.5D', '3000000000', "'1'"],
  BIGINT: ['0.5', '9007199254740992D'],
  FLOAT: ['0.1', '0.1D', '16777217'],
  'DECIMAL(20,2)': ['-0.005', '1', '1.28D'],
  DATE: ["TIMESTAMP '1969-12-31 12:00:00'"],
  TIMESTAMP: ["'1969-12-31 23:59:59.9999995'", "DATE '2024-01-01'"],
};

const TRANSFORMS = {
  INT: ['bucket(3, p)', 'truncate(2, p)'],
  BIGINT: ['bucket(3, p)', 'truncate(10, p)'],
  'DECIMAL(20,2)': ['bucket(3, p)', 'truncate(50, p)'],
  STRING: ['bucket(3, p)', 'truncate(2, p)'],
  BINARY: ['bucket(3, p)', 'truncate(1, p)'],
  DATE: ['bucket(3, p)', 'year(p)', 'month(p)', 'day(p)'],
  TIMESTAMP: ['bucket(3, p)', 'year(p)', 'month(p)', 'day(p)', 'hour(p)'],
};

function conditions(type) {
  const value = fc.constantFrom('NULL', ...DOMAINS[type], ...(NEIGHBOURS[type] ?? []));
  const column = fc.constantFrom('v', 'p');
  const operator = fc.constantFrom('=', '<>', '<', '<=', '>', '>=');
  const test = fc.oneof(
    fc.tuple(column, operator, value).map((parts) => parts.join(' ')),
    fc.tuple(value, operator, column).map((parts) => parts.join(' ')),
    fc.tuple(column, value, value).map(([c, a, b]) => `${c} IN (${a}, ${b})`),
    fc.tuple(column, value, value).map(([c, a, b]) => `${c} BETWEEN ${a} AND ${b}`),
    column.map((c) => (type === 'STRING' ? `${c} LIKE '${LONG}b%'` : `${c} IS NULL`)),
  );
  const signed = fc.tuple(fc.constantFrom('', 'NOT'), test).map(([not, text]) => `${not} (${text})`);
  return fc.oneof(
    signed,
    fc.tuple(signed, fc.constantFrom('AND', 'OR'), signed).map((parts) => `NOT (${parts.join(' ')})`),
  );
}

describe('Iceberg pruning', () => {
  const fixture = useServer();

  Object.entries(DOMAINS).forEach(([type, values], index) => {
    it(`never drops a matching ${type} row`, async () => {
      const { client } = fixture;
      const table = `t${index}`;
      await client.run(`CREATE TABLE ${table} (id INT, v ${type}) PARTITIONED BY (p ${type}) STORED BY ICEBERG`);
      const cell = fc.constantFrom('NULL', ...values);
      let id = 0;
      const specs = ['p', ...(TRANSFORMS[type] ?? [])];
      for (const [p, cells] of fc.sample(fc.tuple(cell, fc.array(cell, { minLength: 1, maxLength: 3 })), {
        seed: index,
        numRuns: 7,
      })) {
        const row = (v, partition) => `(${++id}, ${v}, ${partition.length > 200 ? 'NULL' : partition})`;
        await client.run(`INSERT INTO ${table} VALUES ${cells.map((v) => [row(v, p), row(p, v)])}`);
        specs.push(specs.shift());
        await client.run(`ALTER TABLE ${table} SET PARTITION SPEC (${specs[0]})`);
      }
      for (const condition of fc.sample(conditions(type), { seed: index, numRuns: 25 })) {
        const [[pruned, full]] = await client.rows(
          `SELECT (SELECT sum(id * id) FROM ${table} WHERE ${condition}), (SELECT sum(if(${condition}, id * id, NULL)) FROM ${table})`,
        );
        assert.equal(pruned, full, condition);
      }
      // Deleting whole files goes by the same bounds, the other way round.
      await client.run(`ALTER TABLE ${table} CREATE TAG whole`);
      for (const condition of fc.sample(conditions(type), { seed: index, numRuns: 3 })) {
        const expected = await client.rows(`SELECT sum(if(${condition}, NULL, id * id)) FROM ${table}`);
        await client.run(`DELETE FROM ${table} WHERE ${condition}`);
        assert.deepEqual(await client.rows(`SELECT sum(id * id) FROM ${table}`), expected, condition);
        await client.run(`ALTER TABLE ${table} EXECUTE SET_CURRENT_SNAPSHOT('whole')`);
      }
    });
  });
});
