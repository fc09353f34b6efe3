import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import path from 'node:path';
import { temporaryDirectory, useServer } from '../support/server.js';
import { python, run } from './tools.js';

describe('tables that delta-rs wrote', () => {
  const fixture = useServer();

  it('refuses them as Parquet, and writes nothing', async () => {
    const root = temporaryDirectory();
    await fixture.client.run(
      `CREATE EXTERNAL TABLE early (id INT) PARTITIONED BY (p INT) STORED AS PARQUET LOCATION '${root}/parted'`,
      'ALTER TABLE early ADD PARTITION (p = 1)',
    );
    await run(python('delta'), [path.join(import.meta.dirname, 'write_delta.py'), root]);
    const contents = () => readdirSync(root, { recursive: true }).sort();
    const before = contents();
    for (const statement of [
      ...['flat', 'parted', 'parted/p=1'].map(
        (name) => `CREATE EXTERNAL TABLE t (id INT) STORED AS PARQUET LOCATION '${root}/${name}'`,
      ),
      'SELECT * FROM early',
      'INSERT OVERWRITE TABLE early VALUES (4, 1)',
    ])
      await assert.rejects(fixture.client.run(statement), /Delta Lake files/, statement);
    assert.deepEqual(contents(), before);
  });
});
