import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Settings } from '../../dist/core/settings/settings.js';
import { FileStore } from '../../dist/fs/file-store.js';
import { isMissing, isTaken } from '../../dist/fs/file-system.js';
import { PathGuard } from '../../dist/fs/path-guard.js';
import { temporaryDirectory } from '../support/server.js';
import { failure, useMockS3 } from './mock-s3.js';

describe('the file store', () => {
  const s3 = useMockS3();
  const local = temporaryDirectory();
  const open = (more = {}, scratch = temporaryDirectory()) => {
    const guard = new PathGuard({
      warehouse: local,
      writable: ['s3://lake/ok', 's3://gone'],
      readable: [],
      forbidden: [],
    });
    const values = { ...s3.hiveconf, 'fs.s3a.attempts.maximum': '2', 'fs.s3a.paging.maximum': '2', ...more };
    return new FileStore(guard, scratch, new Settings(new Map(Object.entries(values))));
  };

  for (const root of [`file:${local}/same`, 's3a://lake/ok/same']) {
    it(`keeps its promises at ${root.split(':')[0]}:`, async () => {
      const store = open();
      for (const name of ['b', 'a 1%+&é', 'd/e/f', 'c']) await store.create(`${root}/${name}`, `of ${name}`);
      await assert.rejects(store.create(`${root}/b`, 'again'), isTaken);
      await assert.rejects(store.read(`${root}/none`), isMissing);
      await store.replace(`${root}/c`, 'replaced');
      await store.makeDirectory(`${root}/empty`);
      const read = async (...range) => String(await store.read(`${root}/c`, ...range));
      assert.deepEqual(
        [await read(), await read({ offset: 5, bytes: 9 }), await read({ offset: 8, bytes: 1 })],
        ['replaced', 'ced', ''],
      );
      const entries = async () =>
        (await store.list(root)).map(({ name, isDirectory }) => name + (isDirectory ? '/' : ''));
      assert.deepEqual(await entries(), ['a 1%+&é', 'b', 'c', 'd/', 'empty/']);
      assert.deepEqual(
        (await store.walk(root)).map(({ name, bytes }) => `${name}:${bytes}`),
        ['a 1%+&é:11', 'b:4', 'c:8', 'd/e/f:8'],
      );
      assert.deepEqual(await Promise.all(['b', 'empty', 'em'].map((name) => store.kindOf(`${root}/${name}`))), [
        'file',
        'directory',
        undefined,
      ]);
      assert.equal(await store.withLocalFile(`${root}/d/e/f`, (file) => readFileSync(file, 'utf8')), 'of d/e/f');
      await store.remove([`${root}/b`, `${root}/none`]);
      await store.removeEmptyDirectories(root);
      assert.deepEqual(await entries(), ['a 1%+&é', 'c', 'd/']);
      await store.removeTree(root);
      assert.equal(await store.kindOf(root), undefined);
    });
  }

  it('refuses other prefixes, buckets and schemes without a request', async () => {
    const store = open();
    for (const location of ['s3://lake/okay/x', 's3a://lake/ok/../x', 's3://lake', 's3://other/ok/x'])
      await assert.rejects(store.read(location), /Permission denied.*--allow-path/);
    await assert.rejects(store.removeTree('s3a://lake/ok/'), /no statement may replace/);
    await assert.rejects(
      store.read('s3://id:sec/ret@lake/ok/x'),
      /: *SemanticException An S3 location cannot hold credentials or a port$/,
    );
    await assert.rejects(store.read('s3:/lake/ok/x'), /name of a bucket/);
    for (const location of ['hdfs://namenode:8020/x', 'hdfs://namenode', 'gs://lake/x'])
      await assert.rejects(
        store.read(location),
        /is not supported. Use a local path, or a file:, s3:\/\/ or s3a:\/\/ URI/,
      );
    assert.deepEqual(s3.requests, []);
  });

  it('knows its own object when the reply to a conditional write is lost', async () => {
    s3.intercept = (_, serve, response) => (s3.requests.length > 1 ? serve() : void (serve(), response.destroy()));
    await open().create('s3://lake/ok/once', 'mine');
    assert.deepEqual(
      s3.requests.map(({ method }) => method),
      ['PUT', 'PUT', 'HEAD'],
    );
  });

  it('fetches again what was cut short, and gives up on a server that stalls', async () => {
    await s3.put('s3://lake/ok/slow', 'all of it');
    const begin = (response, then) => void response.writeHead(200, { 'content-length': 9 }).write('all', then);
    s3.intercept = (_, serve, response) =>
      s3.requests.length > 2 ? serve() : begin(response, () => response.destroy());
    assert.equal(String(await open().read('s3://lake/ok/slow')), 'all of it');
    const impatient = open({ 'fs.s3a.connection.timeout': '30ms' });
    for (const stall of [(response) => begin(response), () => undefined]) {
      s3.intercept = (_, __, response) => stall(response);
      await assert.rejects(impatient.read('s3://lake/ok/slow'), /Cannot read s3:\/\/lake\/ok\/slow: S3 did not answer/);
    }
  });

  it('retries a bounded number of times, and says what S3 answered', async () => {
    s3.intercept = () => failure(500, 'InternalError');
    await assert.rejects(
      open().replace('s3://lake/ok/x', 'x'),
      /Cannot write s3:\/\/lake\/ok\/x: S3 answered 500 InternalError/,
    );
    assert.equal(s3.requests.length, 2);
    s3.intercept = () => failure(403, 'AccessDenied');
    await assert.rejects(open().walk('s3://lake/ok'), /403 AccessDenied.*Check the credentials/);
    s3.intercept = undefined;
    await assert.rejects(open().walk('s3://gone/t'), /404 NoSuchBucket/);
  });

  it('signs as the settings of a bucket or the environment say', async () => {
    const signer = async (settings) => {
      await open(settings).replace('s3://lake/ok/x', 'x');
      return /Credential=([^/]+)/.exec(s3.requests.at(-1).headers.authorization)?.[1];
    };
    assert.equal(
      await signer({ 'fs.s3a.bucket.lake.access.key': 'own', 'fs.s3a.encryption.algorithm': 'SSE-KMS' }),
      'own',
    );
    assert.equal(s3.requests[0].headers['x-amz-server-side-encryption'], 'aws:kms');
    assert.equal(
      await signer({ 'fs.s3a.aws.credentials.provider': 'org.apache.hadoop.fs.s3a.AnonymousAWSCredentialsProvider' }),
      undefined,
    );
    await assert.rejects(signer({ 'fs.s3a.secret.key': '' }), /Set both/);
    assert.equal(await signer({ 'fs.s3a.access.key': '', 'fs.s3a.secret.key': '' }), process.env.AWS_ACCESS_KEY_ID);
  });

  it('signs as the first listed provider that has credentials, and as no other', async () => {
    const signer = async (providers, more) => {
      const classes = providers.map((name) => `org.apache.hadoop.fs.s3a.${name}CredentialsProvider`);
      await open({ 'fs.s3a.aws.credentials.provider': classes.join(',\n '), ...more }).replace('s3://lake/ok/x', 'x');
      return /Credential=([^/]+)/.exec(s3.requests.at(-1).headers.authorization)?.[1];
    };
    const noKeys = { 'fs.s3a.access.key': '', 'fs.s3a.secret.key': '' };
    assert.equal(await signer(['SimpleAWS', 'EnvironmentVariable']), s3.accessKey);
    assert.equal(await signer(['EnvironmentVariable', 'SimpleAWS']), process.env.AWS_ACCESS_KEY_ID);
    assert.equal(await signer(['SimpleAWS', 'DefaultAWS'], noKeys), process.env.AWS_ACCESS_KEY_ID);
    assert.equal(await signer(['SimpleAWS', 'AnonymousAWS'], noKeys), undefined);
    await assert.rejects(signer(['SimpleAWS'], noKeys), /No provider in fs.s3a.aws.credentials.provider gives/);
    await assert.rejects(signer(['Profile']), /those of the environment first/);
  });

  it("encrypts as the most particular key says, under Hadoop's old names and new", async () => {
    const [OLD, NEW] = ['server-side-encryption-algorithm', 'encryption.algorithm'];
    for (const [values, expected] of [
      [{ [OLD]: 'AES256' }, 'AES256'],
      [{ [OLD]: 'AES256', [NEW]: '' }, 'AES256'],
      [{ [OLD]: 'AES256', [NEW]: 'DSSE-KMS' }, 'aws:kms:dsse'],
      [{ [OLD]: 'SSE-KMS', 'server-side-encryption.key': 'k1' }, 'aws:kms k1'],
      [{ [NEW]: 'SSE-KMS', 'encryption.key': 'k1', 'bucket.lake.server-side-encryption.key': 'k2' }, 'aws:kms k2'],
      [{ [NEW]: 'AES256', [`bucket.lake.${OLD}`]: 'SSE-KMS' }, 'aws:kms'],
      [{ [OLD]: 'AES256', [`bucket.other.${OLD}`]: 'SSE-KMS' }, 'AES256'],
      [{ [NEW]: 'SSE-KMS', 'encryption.context': 'a = 1, b=x=y' }, `aws:kms ${btoa('{"a":"1","b":"x=y"}')}`],
      [{ 'acl.default': 'BucketOwnerFullControl' }, 'bucket-owner-full-control'],
    ]) {
      const store = open(Object.fromEntries(Object.entries(values).map(([key, value]) => [`fs.s3a.${key}`, value])));
      s3.requests = [];
      await store.replace('s3://lake/ok/x', 'x');
      await store.upload('s3://lake/ok/x', 's3://lake/ok/copy', 'id');
      await store.makeDirectory('s3://lake/ok/marker');
      const sent = s3.requests
        .filter(({ method }) => method === 'PUT')
        .map(({ headers }) => Object.entries(headers).filter(([name]) => /^x-amz-(server-side|acl)/.test(name)))
        .map((headers) =>
          headers
            .sort()
            .map(([, value]) => value)
            .join(' '),
        );
      assert.deepEqual(sent, [expected, expected, expected]);
    }
  });

  it('keeps the cache within its bounds, and never mixes versions', async () => {
    const scratch = temporaryDirectory();
    const store = open({ 'skep.s3.cache.megabytes': '1', 'skep.s3.cache.max.megabytes': '2' }, scratch);
    const objects = [];
    for (const name of 'abc') {
      await s3.put(`s3://lake/ok/big/${name}`, Buffer.alloc(800_000, name));
      objects.push(await store.existing(`s3://lake/ok/big/${name}`));
    }
    const lease = store.lease();
    const held = [await lease.file(objects[0]), await lease.file(objects[1])];
    await assert.rejects(lease.file(objects[2]), /more than 2 MB.*skep.s3.cache.max.megabytes/);
    assert.ok(held.every(existsSync));
    lease.release();
    while (readdirSync(path.join(scratch, 's3')).length > 1) await setTimeout(5);
    const again = store.lease();
    assert.deepEqual([await again.file(objects[1]), again.fetched.requests], [held[1], 0]);
    await s3.put(objects[0].path, Buffer.alloc(800_000, 'z'));
    await assert.rejects(again.file(objects[0]), /changed while it was read/);
  });
});
