import assert from 'node:assert/strict';
import { once } from 'node:events';
import net from 'node:net';
import path from 'node:path';
import Database from 'better-sqlite3';
import { temporaryDirectory, useServer } from '../support/server.js';
import { createJdbc } from './support.js';

describe('the URLs of JDBC tables', () => {
  const fixture = useServer();
  const file = path.join(temporaryDirectory(), 'shop.db');
  const run = (...statements) => fixture.client.run(...statements);
  let connections;
  const listener = net.createServer((socket) => (connections++, socket.destroy()));
  const url = (scheme, parameters = '') => `jdbc:${scheme}://127.0.0.1:${listener.address().port}/db?${parameters}`;
  const create = (scheme, parameters, more) =>
    run(
      createJdbc('t', '', {
        'database.type': scheme,
        'jdbc.url': url(scheme, parameters),
        'dbcp.username': 'u',
        table: 't',
        ...more,
      }),
    );

  before(async () => {
    new Database(file).exec('CREATE TABLE t (n INT)').close();
    await once(listener.listen(0, '127.0.0.1'), 'listening');
  });
  beforeEach(() => (connections = 0));
  after(() => listener.close());

  it('refuses by name each security parameter that it does not honour', async () => {
    const refused = {
      postgresql: `sslcert sslkey sslpassword sslfactory sslhostnameverifier sslNegotiation channelBinding requireAuth
        gssEncMode jaasLogin kerberosServerName authenticationPluginClassName options service PGHOST host port dbname`,
      mysql: `trustCertificateKeyStoreUrl clientCertificateKeyStoreUrl fallbackToSystemTrustStore tlsCiphersuites tlsVersions
        serverRSAPublicKeyFile disabledAuthenticationPlugins password2 socksProxyHost dnsSrv sessionVariables paranoid`,
      mariadb: 'keyStore trustStore enabledSslCipherSuites restrictedAuth credentialType initSql localSocket pipe',
    };
    for (const [scheme, names] of Object.entries(refused)) {
      for (const name of names.split(/\s+/))
        await assert.rejects(create(scheme, `${name}=require`), new RegExp(`The parameter ${name} .* not supported`));
    }
    for (const [parameters, more, message] of [
      ['useSSL=on', {}, /useSSL .* must be true or false/],
      ['sslMode=VERIFY_CA&sslmode=disable', {}, /two values for sslmode/],
      ['user=other', {}, /parameter user .* differs/],
      ['', { 'dbcp.connectionProperties': 'a=b;tlsCiphersuites=x' }, /parameter tlsCiphersuites/],
      ['', { 'dbcp.connectionInitSqls': 'SET ROLE few' }, /connectionInitSqls is not supported/],
    ])
      await assert.rejects(create('mysql', parameters, more), message);
    assert.equal(connections, 0);
  });

  it('passes over parameters that only tune a driver', async () => {
    const parameters = 'tcpKeepAlive=true&sslResponseTimeout=5&gssEncMode=disable&useLocalSessionState=true&mine=1';
    await assert.rejects(create('postgresql', parameters), /Cannot connect to PostgreSQL/);
    assert.equal(connections, 1);
  });

  it('sends a stored password to no other server', async () => {
    const moved = (parameters) =>
      `'hive.sql.database.type' = 'POSTGRES', 'hive.sql.jdbc.url' = '${url('postgresql', parameters)}'`;
    const secrets = { 'dbcp.password': 'hunter2', 'dbcp.connectionProperties': 'password=hunter2' };
    for (const [key, secret] of Object.entries(secrets)) {
      const source = { 'database.type': 'SQLITE', 'jdbc.url': `jdbc:sqlite:${file}`, 'dbcp.username': 'u', table: 't' };
      await run('DROP TABLE IF EXISTS secret', createJdbc('secret', '', { ...source, [key]: secret }));
      connections = 0;
      for (const parameters of ['', 'sslmode=require'])
        await assert.rejects(
          run(`ALTER TABLE secret SET TBLPROPERTIES (${moved(parameters)})`),
          new RegExp(`stored password is not sent .* Set hive.sql.${key} again`),
        );
      await assert.rejects(run(`ALTER TABLE secret SET SERDEPROPERTIES (${moved()})`));
      await assert.rejects(
        run(`CREATE EXTERNAL TABLE twin LIKE secret TBLPROPERTIES (${moved()}, 'hive.sql.table' = 't')`),
        /needs the property hive.sql.dbcp.username/,
      );
      assert.equal(connections, 0);
      await assert.rejects(
        run(`ALTER TABLE secret SET TBLPROPERTIES (${moved()}, 'hive.sql.${key}' = 'password=mine')`),
        /Cannot connect to PostgreSQL/,
      );
    }
  });
});
