import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import Sqlite from 'better-sqlite3';
import { useServer } from '../support/server.js';
import { restCall } from './support.js';

const TABLES = 'namespaces/default/tables';
const METRICS = 'write.metadata.metrics.column.password';
const SECRETS = { 's3.secret-access-key': 'hunter2', source: 'jdbc:postgresql://ann:hunter2@db/x' };
const MASKED = { 's3.secret-access-key': '***', source: 'jdbc:postgresql://ann:***@db/x' };

describe('Secrets in the REST catalog', () => {
  const fixture = useServer();
  const call = (...request) => restCall(fixture.server, ...request);
  const set = (updates) =>
    call(`POST ${TABLES}/t`, { requirements: [], updates: [{ action: 'set-properties', updates }] });
  const schema = { type: 'struct', fields: [{ id: 1, name: 'password', type: 'string', required: false }] };
  const stored = (reply) => JSON.parse(readFileSync(reply['metadata-location'].replace('file:', ''))).properties;

  it('are masked in every answer about a table, and survive being sent back', async () => {
    const created = await call(`POST ${TABLES}`, { name: 't', schema, properties: { ...SECRETS, [METRICS]: 'none' } });
    const loaded = await call(`GET ${TABLES}/t`);
    const committed = await set({ ...loaded.metadata.properties, more: '1' });
    const registered = await call('POST namespaces/default/register', {
      name: 'twin',
      'metadata-location': committed['metadata-location'],
    });
    for (const { metadata } of [created, loaded, committed, registered])
      assert.deepEqual(metadata.properties, { ...metadata.properties, ...MASKED, [METRICS]: 'none' });
    assert.deepEqual(stored(committed), { ...stored(created), ...SECRETS, more: '1' });
    assert.equal(stored(await set({ 's3.secret-access-key': 'new' }))['s3.secret-access-key'], 'new');
  });

  it('are not replaced by a mask that stands for nothing', async () => {
    for (const { status, error } of [
      await set({ source: MASKED.source.replace('@db', '@other') }),
      await call(`POST ${TABLES}`, { name: 'copy', schema, properties: MASKED }),
      await call('POST namespaces', { namespace: ['copy'], properties: MASKED }),
    ]) {
      assert.equal(status, 400);
      assert.match(error.message, /has a mask in the place of its secret/);
    }
  });

  it('are masked in a namespace, and survive being sent back', async () => {
    await call('POST namespaces', { namespace: ['n'], properties: { token: 'hunter3' } });
    const { properties } = await call('GET namespaces/n');
    assert.equal(properties.token, '***');
    assert.equal((await call('POST namespaces/n/properties', { updates: properties })).status, 200);
    await fixture.stop();
    const metastore = new Sqlite(path.join(fixture.dataDir, 'metastore.sqlite'));
    assert.match(JSON.stringify(metastore.prepare('SELECT * FROM databases').all()), /hunter3/);
    metastore.close();
    await fixture.start();
  });
});
