import assert from 'node:assert/strict';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { startServer } from '../../dist/index.js';
import { basic, HttpClient, tokenIssuer, writePasswords } from '../security/support.js';
import '../support/s3.js';
import { temporaryDirectory, useServer } from '../support/server.js';
import { httpReply, startProxy } from './proxy.js';
import { catalogUrl, idsIn, register, restCall, storedIn } from './support.js';

const TABLE = 'namespaces/default/tables/t';

describe('Logins to catalogs', () => {
  const open = useServer({
    hiveconf: { 'iceberg.catalog.far.type': 'rest', 'iceberg.catalog.far.token': 'configured-token' },
  });
  const issuer = tokenIssuer();
  const allowed = temporaryDirectory();
  let guarded, proxy, ann;

  before(async () => {
    const file = path.join(temporaryDirectory(), 'passwd');
    await writePasswords(file, { ann: 'ann:secret', reader: 'reader-secret' });
    guarded = await startServer({
      allowPaths: [allowed],
      hiveconf: {
        'hive.server2.authentication': 'FILE,JWT',
        'skep.authentication.password.file': file,
        'hive.server2.authentication.jwt.jwks.url': pathToFileURL(issuer.file).href,
        'skep.users.readonly': 'reader',
        'iceberg.catalog.open.type': 'rest',
        'iceberg.catalog.open.uri': catalogUrl(open.server.webPort),
      },
    });
    proxy = await startProxy(guarded.webPort);
    ann = await HttpClient.connect(guarded.port, { headers: basic('ann', 'ann:secret') });
    await ann.run('CREATE TABLE t STORED BY ICEBERG AS SELECT 1 AS id');
    const client = await sessionWith({ credential: 'ann:ann:secret' });
    await client.run(`CREATE EXTERNAL TABLE t ${storedIn('far')}`);
  });
  after(async () => {
    proxy.close();
    await guarded.stop();
  });

  async function sessionWith(keys) {
    const client = await open.connect();
    await client.run(...register('far', { uri: catalogUrl(proxy.port), ...keys }));
    return client;
  }

  it('serves nobody without a login, and lets a read-only user change nothing', async () => {
    for (const headers of [
      {},
      basic('ann', 'wrong'),
      { authorization: `Bearer YW5u.9999999999999.${'A'.repeat(43)}` },
    ]) {
      const { status, error } = await restCall(guarded, 'GET config', undefined, headers);
      assert.deepEqual([status, error.type], [401, 'NotAuthorizedException']);
    }
    const asReader = (line, body) => restCall(guarded, line, body, basic('reader', 'reader-secret'));
    assert.equal((await asReader(`GET ${TABLE}`)).status, 200);
    const writes = (await asReader('GET config')).endpoints.filter((endpoint) => /^(POST|DELETE)/.test(endpoint));
    assert.equal(writes.length, 8);
    for (const endpoint of writes) {
      const line = endpoint.replace('/v1/{prefix}/', '').replace('{namespace}', 'default').replace('{table}', 't');
      assert.equal((await asReader(line, {})).error.type, 'ForbiddenException', line);
    }
  });

  it('logs in with a token, a password or OAuth2, as the user that they name', async () => {
    const token = issuer.token({ sub: 'jo', aud: 'skep', exp: Date.now() / 1000 + 3600 });
    const password = {
      'rest.auth.type': 'basic',
      'rest.auth.basic.username': 'ann',
      'rest.auth.basic.password': 'ann:secret',
    };
    await (await sessionWith({ token })).run('INSERT INTO t VALUES (2)');
    await (await sessionWith(password)).run('INSERT INTO t VALUES (3)');
    const reader = await sessionWith({ credential: 'reader:reader-secret' });
    await assert.rejects(reader.run('INSERT INTO t VALUES (4)'), /status 403: The user reader may only read/);
    assert.deepEqual(await idsIn(reader, 't'), [1, 2, 3]);
    await assert.rejects((await sessionWith({ credential: 'ann:wrong' })).run('DESCRIBE t'), /status 401/);
  });

  it('keeps an OAuth2 token until it is refused', async () => {
    const client = await sessionWith({ credential: 'ann:ann:secret' });
    proxy.sent = '';
    await client.run('DESCRIBE t');
    proxy.on('GET /iceberg', { before: () => httpReply(401, {}) });
    await client.run('DESCRIBE t');
    assert.equal(proxy.sent.match(/oauth\/tokens/g).length, 1);
  });

  it('neither stores nor shows a secret, even one that the catalog repeats', async () => {
    const client = await sessionWith({ credential: 'ann:ann:secret', 'header.x-key': 'header-secret' });
    const shown = [];
    for (const statement of ['SET', 'SHOW CREATE TABLE t', 'DESCRIBE FORMATTED t'])
      shown.push(await client.rows(statement));
    proxy.on('GET /iceberg', {
      before: () => httpReply(400, { error: { message: 'bad ann:secret and header-secret' } }),
    });
    await client.run('DESCRIBE t').catch(({ message }) => shown.push(message));
    assert.match(shown.at(-1), /status 400: bad/);
    assert.doesNotMatch(shown.join(), /secret\b(?![.=])|configured-token/);
  });

  it("does not send the configuration's token to a host that a session names", async () => {
    await assert.rejects((await sessionWith({})).run('DESCRIBE t'), /status 401/);
    assert.doesNotMatch(proxy.sent, /configured-token/);
  });

  it('lets only the configuration name hosts while authentication is on', async () => {
    await ann.run(
      `CREATE TABLE there (id INT) ${storedIn('open')}`,
      'SET iceberg.catalog.open.token=mine',
      'DESCRIBE there',
    );
    await assert.rejects(
      ann.run(`SET iceberg.catalog.open.uri=${catalogUrl(proxy.port)}`),
      /while authentication is on/,
    );
    await ann.run(`SET iceberg.catalog.open.oauth2-server-uri=${catalogUrl(proxy.port)}`);
    await assert.rejects(ann.run('DESCRIBE there'), /only the server's configuration may set .*oauth2-server-uri/);
    const glue = { type: 'glue', 'glue.endpoint': catalogUrl(proxy.port), 'client.region': 'us-east-1' };
    await ann.run(
      ...register('aws', { ...glue, 'client.access-key-id': 'test-key', 'client.secret-access-key': 'test-secret' }),
    );
    await assert.rejects(ann.run(`CREATE EXTERNAL TABLE g ${storedIn('aws')}`), /only the server's configuration/);
    await ann.run(...register('disk', { type: 'hadoop', warehouse: allowed }));
    await ann.run(`CREATE TABLE d (id INT) ${storedIn('disk')}`);
  });
});
