// A table that is registered by its metadata file, while the catalog that owns it carries on.
import assert from 'node:assert/strict';
import { existsSync, renameSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import Sqlite from 'better-sqlite3';
import { DELETE_ORPHANS, EXPIRE } from '../catalog/support.js';
import { directoryOf, filesIn, idsIn, propertyOf } from '../catalogs/support.js';
import { temporaryDirectory, useServer } from '../support/server.js';
import { metadataLocation } from '../support/taxis.js';

describe('A registered Iceberg table', () => {
  const [fixture, owner] = [useServer(), useServer()];
  const run = (...statements) => fixture.client.run(...statements);
  const logOf = async (statement) => String((await fixture.client.execute(statement)).log);

  /** Gives the table's directory. */
  async function register(table, properties = '') {
    const directory = path.join(temporaryDirectory(), table);
    await owner.client.run(
      `CREATE TABLE ${table} (id INT) STORED BY ICEBERG LOCATION '${directory}'`,
      `INSERT INTO ${table} VALUES (1)`,
      `INSERT INTO ${table} VALUES (2)`,
    );
    const location = await metadataLocation(owner.client, table);
    await run(
      `CREATE TABLE ${table} STORED BY ICEBERG TBLPROPERTIES ('metadata_location'='${location}' ${properties})`,
    );
    return directory;
  }

  /** Does all that would delete the registered version's files. */
  const leaveBehind = (table) =>
    run(
      `ALTER TABLE ${table} SET TBLPROPERTIES ('write.metadata.previous-versions-max'='1', 'write.metadata.delete-after-commit.enabled'='true')`,
      ...[7, 8, 9].map((id) => `INSERT OVERWRITE TABLE ${table} VALUES (${id})`),
      `ALTER TABLE ${table} ${EXPIRE}`,
      `ALTER TABLE ${table} ${DELETE_ORPHANS}`,
    );

  const missing = (files) => files.filter((file) => !existsSync(file));

  it("keeps the owner's newer files, and those of a write that the owner has yet to commit", async () => {
    const directory = await register('newer');
    await owner.client.run('INSERT INTO newer VALUES (3)');
    writeFileSync(path.join(directory, 'data/uncommitted.parquet'), '');
    const files = filesIn(directory);
    assert.match(
      await logOf(`ALTER TABLE newer ${DELETE_ORPHANS}`),
      /Deleted 0 orphan files, and kept 5 .*external.table.purge/,
    );
    assert.deepEqual(missing(files), []);
    assert.deepEqual(await idsIn(owner.client, 'newer'), [1, 2, 3]);
  });

  it('deletes only what it wrote itself once it has moved on', async () => {
    const directory = await register('forked');
    const files = filesIn(directory);
    await leaveBehind('forked');
    assert.deepEqual(missing(files), []);
    assert.equal(filesIn(directory, '.parquet').length, 3);
    assert.deepEqual([await idsIn(owner.client, 'forked'), await idsIn(fixture.client, 'forked')], [[1, 2], [9]]);
  });

  it('deletes the rest once it is given the files', async () => {
    await run(
      "ALTER TABLE forked SET TBLPROPERTIES ('external.table.purge'='TRUE')",
      `ALTER TABLE forked ${DELETE_ORPHANS}`,
    );
    assert.equal(filesIn(await directoryOf(fixture.client, 'forked'), '.parquet').length, 1);
  });

  it('even then keeps all that a newer version of the owner reaches', async () => {
    const directory = await register('claimed', ", 'external.table.purge'='TRUE'");
    await owner.client.run('INSERT INTO claimed VALUES (3)');
    const files = filesIn(directory);
    const stray = path.join(directory, 'data/stray.parquet');
    writeFileSync(stray, '');
    await run(
      'INSERT OVERWRITE TABLE claimed VALUES (9)',
      `ALTER TABLE claimed ${EXPIRE}`,
      `ALTER TABLE claimed ${DELETE_ORPHANS}`,
      'DROP TABLE claimed',
    );
    assert.deepEqual(filesIn(directory), files);
  });

  it('is known by the age of its history when its entry does not say', async () => {
    const directory = await register('unmarked');
    const files = filesIn(directory);
    await fixture.stop();
    const metastore = new Sqlite(path.join(fixture.dataDir, 'metastore.sqlite'));
    metastore.exec(`UPDATE relations SET definition = json_set(replace(definition, 'skep.registered', 'unused'),
      '$.createdAt', definition ->> '$.createdAt' + 60000) WHERE name = 'unmarked'`);
    metastore.close();
    await fixture.start();
    assert.equal(await propertyOf(fixture.client, 'unmarked', 'skep.registered'), undefined);
    await leaveBehind('unmarked');
    assert.deepEqual(missing(files), []);
  });

  it('is not one that was pointed back at its own earlier version, even under the names of Skep 0.1', async () => {
    await run('CREATE TABLE undone STORED BY ICEBERG AS SELECT 1 AS id');
    const [earlier, directory] = [
      await metadataLocation(fixture.client, 'undone'),
      await directoryOf(fixture.client, 'undone'),
    ];
    await run('INSERT INTO undone VALUES (2)');
    const later = (await metadataLocation(fixture.client, 'undone')).replace('file:', '');
    await run(`ALTER TABLE undone SET TBLPROPERTIES ('metadata_location'='${earlier}')`);
    renameSync(later, path.join(directory, 'metadata/00002-unmarked.metadata.json'));
    await run(`ALTER TABLE undone ${DELETE_ORPHANS}`, 'DROP TABLE undone');
    assert.equal(existsSync(directory), false);
  });

  it("is also one of Skep's own that follows another catalog", async () => {
    const directory = path.join(temporaryDirectory(), 'lent');
    await run(
      `CREATE EXTERNAL TABLE lent (id INT) STORED BY ICEBERG LOCATION '${directory}'`,
      'INSERT INTO lent VALUES (1)',
    );
    const pointed = async ({ client }) =>
      `TBLPROPERTIES ('metadata_location'='${await metadataLocation(client, 'lent')}')`;
    await owner.client.run(
      `CREATE TABLE lent STORED BY ICEBERG ${await pointed(fixture)}`,
      'INSERT INTO lent VALUES (2)',
    );
    await run(`ALTER TABLE lent ${DELETE_ORPHANS}`, `ALTER TABLE lent SET ${await pointed(owner)}`);
    await leaveBehind('lent');
    assert.deepEqual(await idsIn(owner.client, 'lent'), [1, 2]);
  });
});
