import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { isReadOnlyUser } from '../../dist/core/settings/access.js';
import { Settings } from '../../dist/core/settings/settings.js';
import { startServer } from '../../dist/index.js';
import { exposureWarning } from '../../dist/session/auth/exposure.js';
import { jwtCheck } from '../../dist/session/auth/jwt.js';
import { Client } from '../support/client.js';
import { temporaryDirectory } from '../support/server.js';
import { basic, exchange, HttpClient, passwd, saslSession, standIns, tokenIssuer, writePasswords } from './support.js';

const settingsOf = (values) => new Settings(new Map(Object.entries(values)));

describe('authentication', () => {
  const allowed = temporaryDirectory();
  const file = path.join(allowed, 'passwd');
  const issuer = tokenIssuer();
  const claims = { sub: 'jo', iss: 'tests', aud: 'skep', exp: Date.now() / 1000 + 3600 };
  const bearer = (token) => ({ authorization: `Bearer ${token}` });
  let server;
  const connect = (headers, options) => HttpClient.connect(server.port, { headers, ...options });
  const as = (user, options) => connect(basic(user, `${user}:päss`), options);
  const userOf = async (client) => (await (await client).rows('SELECT current_user()'))[0][0];

  before(async () => {
    await writePasswords(file, { ann: 'ann:päss', bob: 'bob:päss', reader: 'reader:päss', gateway: 'gateway:päss' });
    server = await startServer({
      allowPaths: [allowed],
      hiveconf: {
        'hive.server2.authentication': 'file,JWT',
        'skep.authentication.password.file': file,
        'hive.server2.authentication.jwt.jwks.url': pathToFileURL(issuer.file).href,
        'skep.authentication.jwt.issuer': 'tests',
        'hive.server2.thrift.http.cookie.auth.enabled': 'true',
        'skep.users.readonly': 'Reader',
        'skep.users.proxy': 'gateway, reader',
        'iceberg.catalog.lake.uri': 'http://127.0.0.1:1',
      },
    });
  });
  after(() => server.stop());

  it('takes a right password on both transports, whatever name the session asks for', async () => {
    assert.equal(await saslSession(server.port, 'ann', 'ann:päss'), 'ann');
    assert.equal(await userOf(as('bob')), 'bob');
  });

  it('refuses a wrong password, an unknown user and no login alike on every transport', async () => {
    await assert.rejects(saslSession(server.port, 'ann', 'bob:päss'), /Error validating the login/);
    await assert.rejects(Client.connect(server.port), /needs a login; connect with SASL PLAIN or HTTP, not NOSASL/);
    for (const headers of [basic('ann', 'wrong'), basic('nobody', 'x'), basic('ann', ''), basic('', '')])
      await assert.rejects(connect(headers), {
        status: 401,
        message: 'Authentication Error: Error validating the login\n',
      });
    await assert.rejects(connect({}), { status: 401 });
  });

  it('guards every web route but /health', async () => {
    const status = async (route, headers) => (await exchange(server.webPort, { path: route, headers })).status;
    for (const route of ['/', '/metrics', '/iceberg/v1/config', '/api/activity', '/health/../metrics', '/nothing'])
      assert.equal(await status(route), 401, route);
    assert.deepEqual([await status('/health'), await status('/metrics', basic('ann', 'ann:päss'))], [200, 200]);
  });

  it('takes a signed token, and no other', async () => {
    assert.equal(await userOf(connect(bearer(issuer.token(claims)))), 'jo');
    for (const [token, reason] of [
      [issuer.token({ ...claims, exp: 1 }), /"exp"/],
      [issuer.token({ ...claims, exp: undefined }), /missing required "exp"/],
      [issuer.token({ ...claims, aud: undefined }), /missing required "aud"/],
      [issuer.token({ ...claims, iss: 'other' }), /"iss"/],
      [issuer.token({ ...claims, aud: 'other' }), /"aud"/],
      [issuer.token({ ...claims, sub: undefined }), /names no user/],
      [issuer.token(claims, { alg: 'none' }), /not valid/],
      [tokenIssuer().token(claims), /signature verification failed/],
      ['nonsense', /not valid/],
    ])
      await assert.rejects(connect(bearer(token)), { status: 401, message: reason });
  });

  it('fetches the keys of tokens from a URL', async () => {
    const keys = http.createServer((_, response) => response.end(issuer.keys)).listen(0, '127.0.0.1');
    await once(keys, 'listening');
    const url = `http://127.0.0.1:${keys.address().port}/keys`;
    const check = jwtCheck(settingsOf({ 'hive.server2.authentication.jwt.jwks.url': url }));
    assert.equal(await check(issuer.token(claims)).finally(() => keys.close()), 'jo');
  });

  it('takes the cookie of a login in its place, unless it was changed', async () => {
    const [cookie] = (await as('ann')).reply.headers['set-cookie'][0].split(';');
    assert.equal(await userOf(connect({ cookie })), 'ann');
    assert.doesNotMatch(Buffer.from(cookie.split('=')[1], 'base64url').toString(), /ann/);
    for (const changed of [cookie.slice(0, -4), cookie.slice(0, 30), `${cookie}AAAA`])
      await assert.rejects(connect({ cookie: changed }), { status: 401 });
  });

  it("ends a user's cookies and tokens at once with a new password or a removal, and nobody else's", async () => {
    const ann = await standIns(server, 'ann', 'ann:päss');
    passwd(file, 'eve', 'first');
    const first = await standIns(server, 'eve', 'first');
    assert.deepEqual(await first(), [200, 200]);
    passwd(file, 'eve', 'second');
    const second = await standIns(server, 'eve', 'second');
    assert.deepEqual(
      [await first(), await second()],
      [
        [401, 401],
        [200, 200],
      ],
    );
    passwd(file, 'eve', '', '--delete');
    assert.deepEqual(
      [await second(), await ann()],
      [
        [401, 401],
        [200, 200],
      ],
    );
    await assert.rejects(connect(basic('eve', 'second')), { status: 401 });
  });

  it('takes a token for any of the listed audiences, or with * for none', async () => {
    const check = (audience, aud) =>
      jwtCheck(
        settingsOf({
          'hive.server2.authentication.jwt.jwks.url': pathToFileURL(issuer.file).href,
          'skep.authentication.jwt.audience': audience,
        }),
      )(issuer.token({ ...claims, aud }));
    assert.deepEqual([await check('hive, lake', ['mail', 'lake']), await check('*', undefined)], ['jo', 'jo']);
    await assert.rejects(check('hive, lake', 'skep'), /"aud"/);
  });

  it('opens neither the start directory nor the temporary one, but for what is allowed by name', async () => {
    const ann = await as('ann');
    const outside = temporaryDirectory();
    for (const directory of [outside, allowed]) writeFileSync(path.join(directory, 'lines'), 'x\n');
    await ann.run(
      'CREATE TEMPORARY TABLE lines (s STRING)',
      `LOAD DATA LOCAL INPATH '${allowed}/lines' INTO TABLE lines`,
    );
    for (const statement of [
      "LOAD DATA LOCAL INPATH 'package.json' INTO TABLE lines",
      `LOAD DATA LOCAL INPATH '${outside}/lines' INTO TABLE lines`,
      `SELECT in_file('x', '${outside}/lines')`,
      `CREATE EXTERNAL TABLE outside (s STRING) LOCATION '${outside}'`,
      `INSERT OVERWRITE LOCAL DIRECTORY '${outside}/out' SELECT 1`,
    ])
      await assert.rejects(ann.run(statement), /Permission denied.*--allow-path/, statement);
    assert.deepEqual(await ann.rows('SELECT * FROM lines'), [['x']]);
  });

  it('lets a handle work only for the user who opened it', async () => {
    const [ann, annAgain, bob] = await Promise.all([as('ann'), as('ann'), as('bob')]);
    const { sessionHandle } = ann.opened;
    const operationHandle = await ann.start('SELECT 42');
    await assert.rejects(bob.start('SELECT 1', { sessionHandle }), /Invalid SessionHandle/);
    await assert.rejects(bob.call('GetTables', { sessionHandle }), /Invalid SessionHandle/);
    await assert.rejects(bob.fetch(operationHandle), /Invalid OperationHandle/);
    for (const method of ['GetOperationStatus', 'GetResultSetMetadata', 'CancelOperation'])
      await assert.rejects(bob.call(method, { operationHandle }), /Invalid OperationHandle/);
    assert.equal((await bob.call('GetQueryId', { operationHandle })).queryId, '');
    await bob.call('CloseOperation', { operationHandle });
    await bob.call('CloseSession', { sessionHandle });
    assert.deepEqual((await annAgain.drain(operationHandle)).rows, [[42]]);
  });

  it('lets only a listed user who can write act as another', async () => {
    const asAnn = { configuration: { 'hive.server2.proxy.user': 'ann' } };
    assert.equal(await userOf(as('gateway', asAnn)), 'ann');
    await assert.rejects(as('bob', asAnn), /Failed to validate proxy privilege of bob for ann/);
    await assert.rejects(as('reader', { path: '/cliservice?doAs=ann' }), /proxy privilege of reader/);
  });

  it('lets a read-only user read, and change nothing', async () => {
    const [ann, reader] = await Promise.all([as('ann'), as('reader')]);
    await ann.run('CREATE TABLE t (a INT) STORED BY ICEBERG', 'INSERT INTO t VALUES (1)');
    await reader.run('USE default', 'SET x=1', 'RESET', 'SHOW TABLES', 'DESCRIBE FORMATTED t', 'SHOW CREATE TABLE t');
    await reader.run('SHOW INDEX ON t', 'EXPLAIN ANALYZE SELECT * FROM t', 'CREATE TEMPORARY MACRO twice(x INT) x * 2');
    for (const statement of [
      'INSERT INTO t VALUES (2)',
      'WITH w AS (SELECT 2) INSERT OVERWRITE TABLE t SELECT * FROM w',
      `FROM t INSERT OVERWRITE DIRECTORY '${temporaryDirectory()}/out' SELECT a`,
      'EXPLAIN ANALYZE INSERT INTO t VALUES (2)',
      'DELETE FROM t',
      'TRUNCATE TABLE t',
      'DROP TABLE t',
      'ALTER TABLE t EXECUTE EXPIRE_SNAPSHOTS RETAIN LAST 1',
      'ANALYZE TABLE t COMPUTE STATISTICS',
      'CREATE TEMPORARY TABLE u AS SELECT 1',
      'CREATE VIEW v AS SELECT 1',
      'CREATE DATABASE d',
    ])
      await assert.rejects(reader.run(statement), /Permission denied: user reader is read-only/, statement);
    await assert.rejects(reader.run('SET skep.users.readonly='), /Cannot modify/);
    assert.deepEqual(await reader.rows('SELECT twice(a) FROM t'), [[2]]);
  });

  it('keeps sessions from choosing where the server connects', async () => {
    const ann = await as('ann');
    await assert.rejects(
      ann.run('SET iceberg.catalog.lake.uri=http://127.0.0.1:2'),
      /Cannot modify iceberg.catalog.lake.uri/,
    );
    await ann.run('RESET -d iceberg.catalog.lake.uri');
    assert.deepEqual(await ann.rows('SET iceberg.catalog.lake.uri'), [['iceberg.catalog.lake.uri=http://127.0.0.1:1']]);
  });

  it('keeps the password file from statements', async () => {
    await assert.rejects((await as('ann')).run(`SELECT in_file('x', '${file}')`), /the server's own state/);
  });

  it('follows skep passwd while it runs', async () => {
    assert.match(passwd(file, 'cy', 'first'), /Set the password of cy/);
    assert.equal(await saslSession(server.port, 'cy', 'first'), 'cy');
    passwd(file, 'dee', 'first');
    const [cy, dee] = readFileSync(file, 'utf8').trim().split('\n').slice(-2);
    assert.match(cy, /^cy:\$scrypt\$ln=15,r=8,p=1\$/);
    assert.notEqual(cy.split('$').at(-1), dee.split('$').at(-1));
    passwd(file, 'dee', '', '--delete');
    await assert.rejects(saslSession(server.port, 'dee', 'first'), /Error validating the login/);
  });
});

describe('skep passwd', () => {
  it('makes a private file, and leaves it whole when it refuses', () => {
    const file = path.join(temporaryDirectory(), 'new', 'passwd');
    passwd(file, 'ann', 'x');
    assert.equal(statSync(file).mode & 0o777, 0o600);
    assert.throws(() => passwd(file, 'a:b', 'x'), /cannot have a space, a colon or a comma/);
    assert.throws(() => passwd(file, 'bob', ''), /cannot be empty/);
    assert.throws(() => passwd(file, 'bob', '', '--delete'), /There is no user bob/);
    assert.equal(passwd(file, 'ann', '', '--list'), 'ann\n');
    writeFileSync(file, 'root:x:0:0\n');
    assert.throws(() => passwd(file, 'bob', 'x'), /Line 1 of .* is not as skep passwd writes it/);
    assert.equal(readFileSync(file, 'utf8'), 'root:x:0:0\n');
  });
});

describe('the configuration of authentication', () => {
  const ldap = {
    'hive.server2.authentication': 'LDAP',
    'hive.server2.authentication.ldap.url': 'ldap://127.0.0.1:1',
    'hive.server2.authentication.ldap.baseDN': 'dc=example',
  };

  it('stops the start when it could not be kept to', () =>
    Promise.all(
      [
        [{ 'hive.server2.authentication': 'KERBEROS' }, /Kerberos is not supported/],
        [{ 'hive.server2.authentication': 'NONE,LDAP' }, /must be NONE, NOSASL, or any of/],
        [{ 'hive.server2.authentication': 'FILE' }, /add a user with skep passwd/],
        [{ 'hive.server2.authentication': 'JWT' }, /needs an https: or file: URL/],
        [{ 'skep.authentication.jwt.audience': '' }, /a list of audiences/],
        [{ 'hive.security.authorization.enabled': 'true' }, /skep.users.readonly/],
        [{ ...ldap, 'hive.server2.authentication.ldap.customLDAPQuery': '(a=b)' }, /customLDAPQuery is not supported/],
      ].map(([hiveconf, reason]) => assert.rejects(startServer({ hiveconf }), reason)),
    ));

  it('takes every spelling of a read-only user for that user', () => {
    const isReadOnly = (user) => isReadOnlyUser(settingsOf({ 'skep.users.readonly': 'bob' }), user);
    assert.deepEqual(['BOB', 'böb', 'bob@example.org', 'bobby', 'ann'].map(isReadOnly), [
      true,
      true,
      true,
      false,
      false,
    ]);
  });

  it('warns of listening beyond loopback without authentication, or without TLS', () => {
    const warning = (host, others) => exposureWarning(settingsOf({ 'hive.server2.thrift.bind.host': host, ...others }));
    for (const host of ['', '127.0.0.1', 'localhost', '::1']) assert.equal(warning(host), undefined);
    for (const host of ['0.0.0.0', '::', '127.example']) assert.match(warning(host), /without authentication/);
    assert.match(warning('0.0.0.0', ldap), /without TLS/);
    assert.equal(warning('0.0.0.0', { ...ldap, 'hive.server2.use.SSL': 'true' }), undefined);
  });
});
