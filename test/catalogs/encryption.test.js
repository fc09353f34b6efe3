import assert from 'node:assert/strict';
import { useMockS3 } from '../s3/mock-s3.js';
import { useServer } from '../support/server.js';
import { httpReply, startProxy } from './proxy.js';
import { catalogUrl, idsIn, register, restCall, storedIn } from './support.js';

describe("A catalog that asks for S3's encryption", () => {
  const [s3, plain, encrypting] = [useMockS3(), {}, {}];
  before(() => {
    Object.assign(plain, s3.hiveconf);
    const own = { 'fs.s3a.bucket.lake.encryption.algorithm': 'SSE-KMS', 'fs.s3a.encryption.key': 'k1' };
    Object.assign(encrypting, s3.hiveconf, own);
  });
  const [bare, keyed] = [plain, encrypting].map((hiveconf) => useServer({ hiveconf, allowPaths: ['s3://lake/t'] }));
  const puts = () => s3.requests.filter(({ method }) => method === 'PUT');
  const kms = (key) => ({ 's3.sse.type': 'kms', 's3.sse.key': key });
  let proxy;

  before(async () => {
    proxy = await startProxy(keyed.server.webPort);
    await keyed.client.run("CREATE TABLE served STORED BY ICEBERG LOCATION 's3a://lake/t/served' AS SELECT 1 AS id");
  });
  beforeEach(() => (s3.requests = []));
  after(() => proxy.close());

  function overlay({ client }, name, defaults, table = 'default.served') {
    proxy.on(`config?warehouse=${name}`, { before: () => httpReply(200, { defaults }) });
    return client.run(
      ...register(name, { type: 'rest', uri: catalogUrl(proxy.port), warehouse: name }),
      `CREATE EXTERNAL TABLE ${name} ${storedIn(name, { name: table })}`,
    );
  }

  it('in its configuration is read, and takes no file from a server without that setting', async () => {
    await overlay(bare, 'allover', { 's3.sse.type': 's3' });
    assert.deepEqual(await idsIn(bare.client, 'allover'), [1]);
    for (const statement of ['INSERT INTO allover VALUES (2)', 'UPDATE allover SET id = 2'])
      await assert.rejects(bare.client.run(statement), /fs.s3a.bucket.lake.encryption.algorithm=AES256/);
    assert.deepEqual(puts(), []);
  });

  it('for one table takes no file from such a server either', async () => {
    await overlay(bare, 'single', {});
    const { status, ...table } = await restCall(keyed.server, 'GET namespaces/default/tables/served');
    proxy.on('tables/served', { before: () => httpReply(status, { ...table, config: kms('k1') }) });
    await assert.rejects(bare.client.run('INSERT INTO single VALUES (2)'), /algorithm=SSE-KMS, and the catalog's/);
    assert.deepEqual(puts(), []);
  });

  it('takes only files that are encrypted with its key', async () => {
    await overlay(keyed, 'wrong', kms('k2'));
    await assert.rejects(keyed.client.run('INSERT INTO wrong VALUES (2)'), /s3.sse.key as fs.s3a.bucket.lake/);
    await overlay(keyed, 'same', kms('k1'));
    await keyed.client.run('INSERT INTO same VALUES (2)');
    const keys = puts().map(({ headers }) => headers['x-amz-server-side-encryption-aws-kms-key-id']);
    assert.deepEqual(new Set(keys), new Set(['k1']));
  });

  it('takes any file outside S3', async () => {
    await keyed.client.run('CREATE TABLE on_disk (id INT) STORED BY ICEBERG');
    await overlay(bare, 'near', kms('k1'), 'default.on_disk');
    await bare.client.run('INSERT INTO near VALUES (1)');
    assert.deepEqual(await idsIn(keyed.client, 'on_disk'), [1]);
  });
});
