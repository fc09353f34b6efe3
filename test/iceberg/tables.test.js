import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { useServer } from '../support/server.js';
import { metadataLocation } from '../support/taxis.js';

describe('Iceberg tables', () => {
  const fixture = useServer();
  const filesOf = (table, suffix) => {
    const directory = path.join(fixture.warehouse, table);
    return readdirSync(directory, { recursive: true })
      .filter((name) => name.endsWith(suffix))
      .map((name) => path.join(directory, name));
  };

  it('never opens a pruned file or manifest', async () => {
    const { client } = fixture;
    await client.run(
      'CREATE TABLE pruned (id INT) PARTITIONED BY (p INT) STORED BY ICEBERG',
      'INSERT INTO pruned VALUES (1, 1)',
    );
    const otherPartition = [...filesOf('pruned', '.avro'), ...filesOf('pruned', '.parquet')];
    await client.run('INSERT INTO pruned VALUES (2, 2)');
    const outOfBounds = filesOf('pruned', '.parquet');
    await client.run('INSERT INTO pruned VALUES (3, 2)');
    for (const file of new Set([...otherPartition, ...outOfBounds])) rmSync(file);
    assert.deepEqual(await client.rows('SELECT * FROM pruned WHERE p = 2 AND id >= 3'), [[3, 2]]);
    await assert.rejects(client.rows('SELECT * FROM pruned'), /Cannot read file:.*-m\d+.avro/);
  });

  it('lands every one of many concurrent appends', async () => {
    await fixture.client.run('CREATE TABLE busy (id INT) STORED BY ICEBERG');
    const append = async (id) => (await fixture.connect()).run(`INSERT INTO busy VALUES (${id})`);
    await Promise.all(Array.from({ length: 16 }, (_, id) => append(id)));
    assert.deepEqual(await fixture.client.rows('SELECT count(*), sum(id) FROM busy'), [[16n, 120n]]);
    const metadata = JSON.parse(readFileSync((await metadataLocation(fixture.client, 'busy')).replace('file:', '')));
    assert.deepEqual(
      [
        metadata['format-version'],
        metadata['last-sequence-number'],
        metadata.snapshots.at(-1).summary['total-records'],
      ],
      [2, 16, '16'],
    );
  });

  it('drops the files of a table that owns them, and no others', async () => {
    const { client, warehouse } = fixture;
    for (const [name, kind] of [
      ['owned', ''],
      ['shared', ''],
      ['kept', 'EXTERNAL'],
    ]) {
      await client.run(`CREATE ${kind} TABLE ${name} (id INT) STORED BY ICEBERG`, `INSERT INTO ${name} VALUES (1)`);
    }
    writeFileSync(path.join(warehouse, 'shared/notes.txt'), 'mine');
    await client.run('DROP TABLE owned', 'DROP TABLE shared', 'DROP TABLE kept');
    assert.equal(existsSync(path.join(warehouse, 'owned')), false);
    assert.deepEqual(readdirSync(path.join(warehouse, 'shared')), ['notes.txt']);
    assert.equal(filesOf('kept', '.parquet').length, 1);
  });
});
