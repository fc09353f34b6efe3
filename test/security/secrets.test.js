import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import fc from 'fast-check';
import { redactText } from '../../dist/core/settings/redaction.js';
import { Client } from '../support/client.js';
import { exchange, SKEP } from './support.js';

describe('settings and secrets', () => {
  let child, client, port, webPort;
  let log = '';
  const shown = async (statement) => JSON.stringify(await client.execute(statement).catch((error) => error.message));

  before(async () => {
    const hiveconf = [
      'hive.server2.authentication.ldap.bindpw=hush-1',
      'javax.jdo.option.ConnectionPassword=hush-2',
      'team.url=jdbc:mysql://me:hush-3@db/x?password=hush-4&ssl=true',
      'hive.conf.hidden.list=team.private',
      'team.private.note=hush-5',
      'hive.conf.restricted.list=team.fixed',
    ];
    const flags = ['--temporary', '--port=0', '--web-port=0', ...hiveconf.map((each) => `--hiveconf=${each}`)];
    child = fork(SKEP, ['serve', ...flags], { silent: true });
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (log += text));
    [{ port, webPort }] = await once(child, 'message');
    client = await Client.connect(port);
  });
  after(() => child.kill());

  for (const key of [
    'hive.server2.authentication',
    'hive.server2.authentication.ldap.url',
    'hive.server2.authentication.kerberos.keytab',
    'hive.metastore.warehouse.dir',
    'hive.conf.hidden.list',
    'team.fixed.size',
  ]) {
    it(`protects ${key} from SET, the URL and an overlay`, async () => {
      const refusal = new RegExp(`Cannot modify ${key} at runtime`);
      for (const name of [key, `hiveconf:${key}`]) await assert.rejects(client.run(`SET ${name}=NONE`), refusal);
      for (const name of [key, `set:hiveconf:${key}`])
        await assert.rejects(Client.connect(port, { configuration: { [name]: 'NONE' } }), refusal);
      await assert.rejects(client.start('SELECT 1', { confOverlay: { [key]: 'NONE' } }), refusal);
    });
  }

  it('shows no secret in SET', async () => {
    await client.run('SET my.api.token=hush-6', 'SET hivevar:db_password=hush-7', 'RESET -d hive.conf.hidden.list');
    for (const statement of ['SET', 'SET -v', 'SET hiveconf:team.private.note', 'SET hivevar:db_password'])
      assert.doesNotMatch(await shown(statement), /hush/, statement);
    assert.deepEqual(await client.rows('SET my.api.token'), [['my.api.token is a hidden config']]);
    assert.deepEqual(await client.rows('SET team.url'), [['team.url=jdbc:mysql://me:***@db/x?password=***&ssl=true']]);
  });

  it("substitutes a session's own secrets, and not the server's", async () => {
    await client.run('SET own.password=mine', 'SET hivevar:key=hive.server2.authentication.ldap.bindpw');
    assert.deepEqual(await client.rows("SELECT '${hiveconf:own.password}'"), [['mine']]);
    for (const key of ['${key}', 'team.url', 'team.private.note'])
      await assert.rejects(client.run(`SELECT '\${hiveconf:${key}}'`), /is a hidden config, and cannot be substituted/);
    assert.doesNotMatch(await shown("SELECT '${hiveconf:hiveconf:team.private.note}'"), /hush/);
  });

  it('shows no secret among the properties of a table, its SerDe or a database', async () => {
    const properties = "('a.password'='hush-8', 'url'='https://me:hush-9@host/', 'tokenizer'='plain')";
    await client.run(
      `CREATE DATABASE d WITH DBPROPERTIES ${properties}`,
      `CREATE TABLE t (a INT) TBLPROPERTIES ${properties}`,
      `ALTER TABLE t SET SERDEPROPERTIES ${properties}`,
      `CREATE TABLE i (a INT) STORED BY ICEBERG TBLPROPERTIES ${properties}`,
    );
    const ofTables = ['SHOW CREATE TABLE', 'SHOW TBLPROPERTIES', 'DESCRIBE FORMATTED', 'DESCRIBE EXTENDED'];
    const statements = ofTables.flatMap((verb) => [`${verb} t`, `${verb} i`]);
    for (const statement of [...statements, 'SHOW CREATE DATABASE d', 'DESCRIBE DATABASE EXTENDED d']) {
      const text = await shown(statement);
      assert.doesNotMatch(text, /hush/, statement);
      assert.match(text, /a\.password.*\*\*\*.*plain.*me:\*\*\*@host/, statement);
    }
    assert.deepEqual(await client.rows("SHOW TBLPROPERTIES t ('a.password')"), [['a.password', '***']]);
  });

  it('repeats no secret in an error', async () => {
    await client.run('SET hivevar:my_secret=hush-11');
    for (const statement of [
      "SELECT 1 WHERE password = 'hush-10' x",
      "CREATE TABLE u (a INT) LOCATION 'ftp://me:hush-12@host/x'",
      "SELECT '${my_secret}' 1",
    ])
      assert.match(await shown(statement), /^"Error(?!.*hush).*\*\*\*/, statement);
  });

  it('has let none of them into the log or the web UI', async () => {
    const queries = await exchange(webPort, {
      path: '/api/activity',
      body: '{}',
      headers: { 'content-type': 'application/json' },
    });
    assert.match(queries.text, /a\.password/);
    assert.doesNotMatch(queries.text, /hush/);
    assert.match(log, /SET my\.api\.token=\*\*\*/);
    assert.doesNotMatch(log, /hush/);
  });
});

describe('redaction', () => {
  for (const [text, expected = text] of [
    ["/* a */ -- b\n set fs.s3a.secret.key = a b;'c' ", '/* a */ -- b\n set fs.s3a.secret.key = *** '],
    [
      'SET hiveconf:hive.server2.authentication.ldap.bindpw=x',
      'SET hiveconf:hive.server2.authentication.ldap.bindpw=***',
    ],
    ["('dbcp.password' = 'it\\'s', \"s3.access-key\"=\"k\")", '(\'dbcp.password\' = \'***\', "s3.access-key"="***")'],
    ['SET -- why\n my.secret=x', 'SET -- why\n my.secret=***'],
    ["CALL p(token => 'cut sho", "CALL p(token => '***"],
    ['{"client_secret": "s", "id": "1"}', '{"client_secret": "***", "id": "1"}'],
    ['jdbc:sqlserver://h;password={a;b};user=u', 'jdbc:sqlserver://h;password=***;user=u'],
    [
      'postgres://u:p@ss@h:5432/db https://h/?X-Amz-Signature=ab&x=1',
      'postgres://u:***@h:5432/db https://h/?X-Amz-Signature=***&x=1',
    ],
    ['SELECT * FROM a JOIN b ON a.token = b.token AND a.secret=b.id'],
    ['SET skep.authentication.password.file=/etc/skep/passwd'],
    ['http://host:8080/a@b'],
  ])
    it(`gives ${JSON.stringify(expected)}`, () => assert.equal(redactText(text), expected));

  it('hides any quoted value of a secret key, and nothing around it', () => {
    const statement = (value) => `ALTER TABLE t SET TBLPROPERTIES ('a'='b', 'x.password'='${value}', 'c'='d')`;
    const isHidden = (value) => redactText(statement(value.replace(/['\\]/g, '\\$&'))) === statement('***');
    fc.assert(fc.property(fc.string({ minLength: 1 }), isHidden), { seed: 8 });
  });
});
