import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { checkSqlSize } from '../../dist/engine/duckdb/sql-size.js';
import { startServer } from '../../dist/index.js';
import { Client } from '../support/client.js';
import { temporaryDirectory } from '../support/server.js';

describe("the size of the engine's SQL", () => {
  const check = (text, mebibytes) => checkSqlSize({ text }, () => mebibytes * 2 ** 20);
  const wide = `SELECT ${'c1 + 1, '.repeat(300_000)}1`;

  it('is bounded by the memory that planning it takes', () => {
    assert.throws(() => check(wide, 1024), /too large: .* the server's 1024 MiB of memory/);
    assert.doesNotThrow(() => check(wide, 2048));
  });

  it('is checked before the engine gets a statement', async () => {
    const dataDir = temporaryDirectory();
    const smallMachine = path.join(dataDir, 'small-machine.cjs');
    writeFileSync(smallMachine, 'process.constrainedMemory = () => 100 * 2 ** 20;');
    const { NODE_OPTIONS = '' } = process.env;
    process.env.NODE_OPTIONS = `--require ${JSON.stringify(smallMachine)}`;
    const server = await startServer({ dataDir }).finally(() => (process.env.NODE_OPTIONS = NODE_OPTIONS));
    const client = await Client.connect(server.port);
    try {
      const columns = Array.from({ length: 2000 }, (_, i) => `CAST(concat(s, ${i}) AS INT)`);
      await assert.rejects(client.rows(`SELECT ${columns} FROM (VALUES ('1')) t (s)`), /too large: .* 100 MiB/);
    } finally {
      client.connection.destroy();
      await server.stop();
    }
  });

  it('leaves quoted text out', () => assert.doesNotThrow(() => check(`SELECT '${wide}'`, 64)));
});
