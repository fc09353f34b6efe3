import assert from 'node:assert/strict';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { Attribute, Change } from 'ldapts';
import { Settings } from '../../dist/core/settings/settings.js';
import { startServer } from '../../dist/index.js';
import { ldapCheck } from '../../dist/session/auth/ldap.js';
import { basic, exchange, HttpClient, selfSigned, standIns, tokenIssuer } from '../security/support.js';
import { eventually } from '../support/eventually.js';
import { java } from './java.js';
import { freePort } from '../support/ports.js';
import { BASE, startSlapd } from './slapd.js';
import { hiveJdbc, run } from './tools.js';

const ldap = (values) =>
  Object.fromEntries(Object.entries(values).map(([key, value]) => [`hive.server2.authentication.ldap.${key}`, value]));

describe('LDAP, from slapd', () => {
  const directoryKeys = selfSigned();
  let slapd;
  before(async () => (slapd = await startSlapd(directoryKeys)));
  after(() => slapd?.stop());

  const checkWith = (values) => ldapCheck(new Settings(new Map(Object.entries(ldap({ url: slapd.url, ...values })))));
  const admitted = async (values) =>
    (await Promise.all(['ann', 'bob', 'etl'].map((user) => checkWith(values)(user, `${user}-pw`)))).filter(Boolean);
  const searcher = { baseDN: BASE, binddn: `uid=search,ou=robots,${BASE}`, bindpw: 'search-pw' };

  it('finds users under a base, by patterns or by a search', async () => {
    assert.deepEqual(await admitted({ baseDN: `ou=people,${BASE}` }), ['ann', 'bob']);
    const userDNPattern = `uid=%s,ou=people,${BASE}:uid=%s,ou=robots,${BASE}`;
    assert.deepEqual(await admitted({ userDNPattern }), ['ann', 'bob', 'etl']);
    assert.deepEqual(await admitted(searcher), ['ann', 'bob', 'etl']);
  });

  it('lets in only the listed users, or the members of the listed groups', async () => {
    assert.deepEqual(await admitted({ ...searcher, userFilter: 'Bob,etl' }), ['bob', 'etl']);
    assert.deepEqual(await admitted({ ...searcher, groupFilter: 'others,analysts' }), ['ann']);
    assert.deepEqual(
      await admitted({ baseDN: BASE, userDNPattern: `uid=%s,ou=people,${BASE}`, groupFilter: 'analysts' }),
      ['ann'],
    );
  });

  it('gives a user one name, and takes no part of a name for a DN or a filter', async () => {
    assert.equal(await checkWith(searcher)('ANN', 'ann-pw'), 'ann');
    for (const name of ['ann ', 'a*', 'ann,ou=people', 'ann\u00ad', 'ann\u034f', '\\61nn'])
      for (const values of [searcher, { baseDN: BASE }])
        assert.equal(await checkWith(values)(name, 'ann-pw'), undefined, name);
  });

  it('tries the next server, and tells a fault from a wrong password', async () => {
    const down = `ldap://127.0.0.1:${await freePort()}`;
    assert.deepEqual(await admitted({ ...searcher, url: `${down} ${slapd.url}`, userFilter: 'ann' }), ['ann']);
    assert.equal(await checkWith(searcher)('ann', 'wrong'), undefined);
    await assert.rejects(admitted({ ...searcher, url: down }), /LDAP failed at .*ECONNREFUSED/);
    await assert.rejects(admitted({ ...searcher, bindpw: 'wrong' }), /LDAP failed/);
    await assert.rejects(admitted({ ...searcher, url: slapd.secureUrl }), /self.signed certificate/);
  });

  describe('behind a server with a keystore from keytool', () => {
    const keystore = path.join(directoryKeys.directory, 'keystore.p12');
    const issuer = tokenIssuer();
    let server, ca;

    before(async () => {
      const keytool = (...args) =>
        run(path.join(path.dirname(java()), 'keytool'), [...args, '-keystore', keystore, '-storepass', 'store-pw']);
      await keytool(
        '-genkeypair',
        '-keyalg',
        'RSA',
        '-dname',
        'CN=localhost',
        '-ext',
        'san=dns:localhost,ip:127.0.0.1',
      );
      ca = (await keytool('-list', '-rfc')).stdout;
      process.env.NODE_EXTRA_CA_CERTS = directoryKeys.certificateFile;
      server = await startServer({
        hiveconf: {
          'hive.server2.use.SSL': 'true',
          'hive.server2.keystore.path': keystore,
          'hive.server2.keystore.password': 'store-pw',
          'hive.server2.authentication': 'LDAP,JWT',
          'hive.server2.authentication.jwt.jwks.url': pathToFileURL(issuer.file).href,
          'hive.server2.thrift.http.cookie.auth.enabled': 'true',
          'skep.users.readonly': 'bob',
          ...ldap({ url: slapd.secureUrl, baseDN: `ou=people,${BASE}` }),
        },
      }).finally(() => delete process.env.NODE_EXTRA_CA_CERTS);
    });
    after(() => server?.stop());

    it("takes JDBC's passwords and tokens over TLS, on both transports", async () => {
      const secure = `;sslTrustStore=${keystore};trustStorePassword=store-pw`;
      const http = `${secure};transportMode=http;httpPath=cliservice`;
      const logins = [
        [`${secure};user=ann;password=ann-pw`, /^ann$/],
        [`${http};user=bob;password=bob-pw`, /^bob$/],
        [`${http};auth=jwt;jwt=${issuer.token({ sub: 'jo', aud: 'skep', exp: Date.now() / 1000 + 600 })}`, /^jo$/],
        [`${http};auth=jwt;jwt=${issuer.token({ sub: 'jo' })}`, /401/],
        [`${secure};user=ann;password=bob-pw`, /Peer indicated failure: Error validating the login/],
        [`${http};user=ann;password=bob-pw`, /401/],
        [`${secure};auth=noSasl`, /needs a login/],
      ];
      const urls = logins.map(([options]) => server.jdbcUrl + options);
      const program = path.join(import.meta.dirname, 'JdbcLogins.java');
      const { stdout } = await run(java(), ['-XX:TieredStopAtLevel=1', '-cp', hiveJdbc(), program, ...urls]);
      const lines = stdout.split('\n');
      logins.forEach(([, expected], i) => assert.match(lines[i], expected));
    });

    it('refuses an empty password, which the directory would take', async () => {
      const status = async (password) =>
        (await exchange(server.webPort, { ca, path: '/metrics', headers: basic('ann', password) })).status;
      assert.deepEqual([await status(''), await status('ann-pw')], [401, 200]);
    });

    it('ends cookies and tokens when the directory changes a password or loses a user', async () => {
      const dn = (uid) => `uid=${uid},ou=people,${BASE}`;
      const objectClass = ['account', 'simpleSecurityObject'];
      const users = ['changed', 'removed', 'kept'];
      for (const uid of users)
        await slapd.administer((ldap) => ldap.add(dn(uid), { objectClass, uid, userPassword: 'pw' }));
      const calls = await Promise.all(users.map((user) => standIns(server, user, 'pw', { ca })));
      const statuses = async () => (await Promise.all(calls.map((call) => call()))).join(' ');
      assert.equal(await statuses(), '200,200 200,200 200,200');
      const modification = new Attribute({ type: 'userPassword', values: ['new'] });
      await slapd.administer((ldap) => ldap.modify(dn('changed'), new Change({ operation: 'replace', modification })));
      await slapd.administer((ldap) => ldap.del(dn('removed')));
      await eventually(async () => assert.equal(await statuses(), '401,401 401,401 200,200'));
    });

    it('keeps a user read-only under any spelling', async () => {
      const client = await HttpClient.connect(server.port, { ca, headers: basic('BOB', 'bob-pw') });
      await assert.rejects(client.run('CREATE DATABASE d'), /user bob is read-only/);
    });
  });
});
