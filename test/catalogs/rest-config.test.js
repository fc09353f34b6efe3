import assert from 'node:assert/strict';
import { Remote } from '../../dist/storage/iceberg/catalogs/remote.js';
import { RestConfig } from '../../dist/storage/iceberg/catalogs/rest-config.js';
import { useServer } from '../support/server.js';
import { httpReply, startProxy } from './proxy.js';
import { catalogUrl, idsIn, propertyOf, register, restCall, storedIn } from './support.js';

describe("A REST catalog's configuration", () => {
  const [fixture, second] = [useServer(), useServer()];
  const run = (...statements) => fixture.client.run(...statements);
  let front, back;

  before(async () => {
    [front, back] = [await startProxy(second.server.webPort), await startProxy(second.server.webPort)];
    await second.client.run('CREATE TABLE t STORED BY ICEBERG AS SELECT 1 AS id');
  });
  beforeEach(() => (front.sent = back.sent = ''));
  after(() => [front, back].forEach((proxy) => proxy.close()));

  function configure(name, config, keys = {}) {
    front.on(`config?warehouse=${name}`, { before: () => httpReply(200, config) });
    return run(...register(name, { type: 'rest', uri: catalogUrl(front.port), warehouse: name, ...keys }));
  }
  const overlay = (name, table = 'default.t') =>
    run(`CREATE EXTERNAL TABLE ${name} ${storedIn(name, { name: table })}`);

  it("puts its defaults under the client's keys and its overrides over them, the uri too", async () => {
    const defaults = { 'header.x-a': 'default', 'header.x-b': 'default', uri: catalogUrl(front.port) };
    const overrides = { 'header.x-c': 'override', 'header.x-d': null, uri: catalogUrl(back.port), token: 'vended' };
    const keys = { 'header.x-b': 'client', 'header.x-c': 'client', 'header.x-d': 'client' };
    await configure('merged', { defaults, overrides }, keys);
    await overlay('merged');
    await run('INSERT INTO merged VALUES (2)');
    assert.deepEqual(await idsIn(second.client, 't'), [1, 2]);
    assert.doesNotMatch(front.sent, /namespaces/);
    assert.deepEqual(
      new Set(back.sent.match(/^(x-.|authorization): .*$/gm)),
      new Set(['x-a: default', 'x-b: client', 'x-c: override', 'authorization: Bearer vended']),
    );
  });

  it('says where and with what scope to log in', async () => {
    const overrides = { 'oauth2-server-uri': `${catalogUrl(back.port)}/v1/oauth/tokens`, scope: 'tables' };
    await configure('scoped', { overrides }, { credential: 'ann:secret' });
    await overlay('scoped');
    assert.match(back.sent, /scope=tables/);
  });

  it('separates the levels of a namespace', async () => {
    const { status, ...table } = await restCall(second.server, 'GET namespaces/default/tables/t');
    await configure('nested', { overrides: { 'namespace-separator': '%2E' } });
    front.on('/namespaces/a%2Eb/tables/t', { before: () => httpReply(status, table) });
    await overlay('nested', 'a.b.t');
    assert.equal(front.clear(), 0);
  });

  it('gives properties to new tables', async () => {
    const defaults = { 'table-default.format-version': '3', 'table-default.team': 'catalog' };
    await configure('propertied', { defaults, overrides: { 'table-override.tier': 'catalog' } });
    await run(`CREATE TABLE made (id INT) ${storedIn('propertied', { team: 'mine', tier: 'mine' })}`);
    const shown = [];
    for (const key of ['format-version', 'team', 'tier']) shown.push(await propertyOf(second.client, 'made', key));
    assert.deepEqual(shown, ['3', 'mine', 'catalog']);
  });

  it('lists the endpoints that may be called', async () => {
    await configure('limited', { endpoints: ['GET /v1/{prefix}/namespaces/{namespace}/tables/{table}'] });
    await overlay('limited');
    await assert.rejects(run('INSERT INTO limited VALUES (3)'), /'limited' does not offer POST .*\{table\}$/);
    assert.doesNotMatch(front.sent, /POST/);
  });

  it('cannot have a login that the client sends by https sent by http', () => {
    const keys = new Map([['uri', 'https://127.0.0.1/catalog']]);
    const overrides = { uri: 'http://127.0.0.1:8181', 'oauth2-server-uri': 'http://127.0.0.1:8182' };
    const { root, tokenUrl } = new RestConfig(new Remote('plain', keys), { overrides });
    assert.deepEqual([root, tokenUrl], ['https://127.0.0.1/catalog/v1', 'https://127.0.0.1/catalog/v1/oauth/tokens']);
  });
});
