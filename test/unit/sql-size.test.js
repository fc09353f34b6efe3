import assert from 'node:assert/strict';
import { checkSqlSize } from '../../dist/engine/duckdb/sql-size.js';

describe("the size of the engine's SQL", () => {
  const check = (text, mebibytes) => checkSqlSize({ text }, () => mebibytes * 2 ** 20);
  const wide = `SELECT ${'c1 + 1, '.repeat(300_000)}1`;

  it('is bounded by the memory that planning it takes', () => {
    assert.throws(() => check(wide, 1024), /too large: .* the server's 1024 MiB of memory/);
    assert.doesNotThrow(() => check(wide, 2048));
  });

  it('leaves quoted text out', () => assert.doesNotThrow(() => check(`SELECT '${wide}'`, 64)));
});
