import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { Settings } from '../../dist/core/settings/settings.js';
import { webHost } from '../../dist/session/auth/exposure.js';
import { Client } from '../support/client.js';
import { eventually } from '../support/eventually.js';
import { temporaryDirectory, useServer } from '../support/server.js';
import { basic, HttpClient, SKEP } from './support.js';

const property = ([name, value]) => `<property><name>${name}</name><value>${value}</value></property>`;
const site = (values, more = '') =>
  `<?xml version="1.0"?>\n<?xml-stylesheet type="text/xsl" href="configuration.xsl"?>
   <configuration xmlns:xi="http://www.w3.org/2001/XInclude">${Object.entries(values).map(property).join('\n')}${more}</configuration>`;

/** A home like that of Hive's image, with these files, and the options to run a command in it. */
function home(files = {}, env = {}) {
  const cwd = temporaryDirectory();
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(cwd, name)), { recursive: true });
    writeFileSync(path.join(cwd, name), text);
  }
  return { cwd, env: { ...process.env, HIVE_CONF_DIR: path.join(cwd, 'conf'), ...env }, encoding: 'utf8' };
}

const serve = (flags) => [SKEP, 'serve', '--port=0', '--web-port=0', ...flags];

function complaint(options, ...flags) {
  const { status, stderr } = spawnSync(process.execPath, serve(flags), { ...options, timeout: 60_000 });
  assert.equal(status, 1, stderr);
  return stderr;
}

/** Gives `work` a client, and the warnings that the server has logged. */
async function whileServing(options, flags, work) {
  const child = spawn(process.execPath, serve(flags), { ...options, stdio: ['ignore', 'pipe', 'inherit'] });
  const warnings = [];
  const closed = once(child, 'close');
  const ready = new Promise((resolve) =>
    createInterface(child.stdout).on('line', (line) => {
      const { level, msg } = JSON.parse(line);
      if (level === 40) warnings.push(msg);
      if (msg.startsWith('Skep is ready')) resolve(Number(/:(\d+)\//.exec(msg)[1]));
    }),
  );
  try {
    const port = await Promise.race([ready, closed.then(() => assert.fail('The server did not start'))]);
    await work(await Client.connect(port), warnings);
  } finally {
    child.kill('SIGKILL');
    await closed;
  }
}

const valueOf = async (client, key) => (await client.rows(`SET ${key}`))[0][0].slice(key.length + 1);

describe('the configuration of the Hive that Skep replaces', () => {
  const URIS = { 'hive.metastore.uris': 'thrift://127.0.0.1:1' };
  const DERBY = { 'javax.jdo.option.ConnectionURL': 'jdbc:derby:;databaseName=metastore_db;create=true' };

  for (const [place, files, env, expected] of [
    ['hive-site.xml', { 'conf/hive-site.xml': site(URIS) }, {}, /hive.metastore.uris is not supported.*hive-site.xml/],
    ['hiveserver2-site.xml', { 'conf/hiveserver2-site.xml': site(URIS) }, {}, /hive.metastore.uris.*hiveserver2-site/],
    [
      'metastore-site.xml',
      { 'conf/metastore-site.xml': site({ 'metastore.thrift.uris': 'thrift://127.0.0.1:1' }) },
      {},
      /hive.metastore.uris.*metastore-site.xml as metastore.thrift.uris/,
    ],
    [
      "Hadoop's core-site.xml",
      { 'hadoop/core-site.xml': site({ 'fs.default.name': 'hdfs://127.0.0.1:1' }) },
      { HADOOP_CONF_DIR: 'hadoop' },
      /fs.defaultFS is not supported with this value.*core-site.xml as fs.default.name/,
    ],
    [
      'a file that the custom directory does not replace',
      { 'conf/hive-site.xml': site(URIS), 'custom/core-site.xml': site({}) },
      { HIVE_CUSTOM_CONF_DIR: 'custom' },
      /hive.metastore.uris.*conf\/hive-site.xml/,
    ],
    [
      'an included file',
      { 'conf/hive-site.xml': site({}, '<xi:include href="more/hms.xml"/>'), 'conf/more/hms.xml': site(URIS) },
      {},
      /hive.metastore.uris.*hms.xml/,
    ],
    [
      'a Derby database that exists',
      { 'conf/hive-site.xml': site(DERBY), 'metastore_db/service.properties': '' },
      {},
      /ConnectionURL is not supported/,
    ],
    [
      "the image's variables, all at once and without the password",
      {},
      {
        DB_DRIVER: 'postgres',
        SERVICE_OPTS: '-Xmx1G\n -Djavax.jdo.option.ConnectionURL=jdbc:postgresql://127.0.0.1:1/hms?password=sesame',
        CORE_CONF_fs_defaultFS: 's3a://lake',
      },
      /^(?![^]*sesame)(?=[^]*db.type.*\$DB_DRIVER)(?=[^]*ConnectionURL.*\$SERVICE_OPTS)(?=[^]*\$CORE_CONF_fs_defaultFS)/,
    ],
    ['HIVE_OPTS', {}, { HIVE_OPTS: '--hiveconf fs.trash.interval=1440' }, /fs.trash.interval.*There is no trash/],
  ])
    it(`stops the start for what stands in ${place}`, () => assert.match(complaint(home(files, env)), expected));

  it('stops the start for the command line, and for what would weaken S3', () => {
    const keys = [
      'hive.metastore.uris=thrift://127.0.0.1:1',
      'javax.jdo.option.ConnectionURL=jdbc:derby://127.0.0.1:1/metastore_db',
      'hive.metastore.warehouse.external.dir=/elsewhere',
      'hive.metastore.warehouse.dir=/data/${nobody}',
      'hive.server2.use.SSL=ture',
      'hadoop.security.authentication=kerberos',
      'hive.server2.webui.auth.method=LDAP',
      'fs.s3a.bucket.my.lake.assumed.role.arn=arn:aws:iam::1:role/r',
      'fs.s3a.aws.credentials.provider=org.apache.hadoop.fs.s3a.auth.AssumedRoleCredentialProvider',
      'fs.s3a.bucket.lake.server-side-encryption-algorithm=CSE-KMS',
      'fs.s3a.proxy.host=127.0.0.1',
    ];
    const lines = complaint(home(), ...keys.map((key) => `--hiveconf=${key}`))
      .trim()
      .split('\n');
    assert.deepEqual(
      lines.map((line) => /^The setting (\S+)/.exec(line)[1]),
      keys.map((key) => key.split('=')[0]),
    );
    assert.match(
      complaint(home(), '--hiveconf=fs.s3a.server-side-encryption.key=k'),
      /needs fs.s3a.encryption.algorithm/,
    );
  });

  it('starts with harmless values, and with a refused one that the command line takes back', () => {
    const stock = {
      'javax.jdo.option.ConnectionURL': 'jdbc:derby:/opt/nowhere/metastore_db;create=true',
      'hive.metastore.uris': '',
      'hive.server2.authentication.ldap.guidKey': '',
      'hive.exec.max.dynamic.partitions': '',
      'hive.metastore.warehouse.dir': 'file://${user.dir}/${env.SKEP_TEST_FOLDER}/${env.SKEP_TEST_UNSET:-house}',
      'hive.metastore.warehouse.external.dir': '${hive.metastore.warehouse.dir}/',
      'hive.exec.scratchdir': '${system:java.io.tmpdir}/${system:user.name}',
      'hive.default.fileformat': 'Parquet',
    };
    const final = '<property><name>hive.default.fileformat</name><value>ORC</value><final>true</final></property>';
    const options = home(
      {
        'conf/hive-site.xml': site(stock),
        'conf/core-site.xml': site({ 'fs.defaultFS': 'file:///', 'fs.trash.interval': '60' }, final),
        'conf/mapred-site.xml': '<configuration>\n</configuration>',
      },
      { DB_DRIVER: 'derby', IS_RESUME: 'true', SKEP_TEST_FOLDER: 'ware', SERVICE_OPTS: '-Duser.timezone=Asia/Tokyo' },
    );
    return whileServing(options, ['--hiveconf=fs.trash.interval='], async (client, warnings) => {
      assert.equal(await valueOf(client, 'hive.metastore.warehouse.dir'), `file://${options.cwd}/ware/house`);
      assert.equal(await valueOf(client, 'hive.exec.scratchdir'), `${os.tmpdir()}/${os.userInfo().username}`);
      assert.equal(await valueOf(client, 'hive.default.fileformat'), 'ORC');
      assert.deepEqual(await client.rows('SELECT from_unixtime(0)'), [['1970-01-01 09:00:00']]);
      assert.deepEqual(warnings, []);
    });
  });

  it("leaves other programs' variables alone where no directory of Hive's is named", () => {
    const others = { DB_DRIVER: 'mysql', S3_ENDPOINT_URL: 'http://127.0.0.1:1', HADOOP_OPTS: '-Dfs.trash.interval=1' };
    return whileServing(home({}, { ...others, HIVE_CONF_DIR: '' }), [], async (client) =>
      assert.equal(await valueOf(client, 'fs.s3a.endpoint'), ''),
    );
  });

  it("warns of a new catalog over another's files", async () => {
    for (const file of ['skep-data/warehouse/sales/000000_0', 'metastore_db/service.properties'])
      await whileServing(home({ [file]: '1\n' }), [], (_, warnings) =>
        assert.match(warnings.join(), /The catalog is new and empty/),
      );
  });

  it('starts each session with .hiverc, before its own settings', () => {
    const hiverc = '-- For all\nSET hivevar:a=1;\nSELECT nonsense;\nSET hive.default.nulls.last=false;\n';
    return whileServing(home({ 'conf/.hiverc': hiverc }), [], async (client, warnings) => {
      assert.deepEqual(await client.rows('SELECT ${a}, ${hiveconf:hive.default.nulls.last}'), [[1, false]]);
      await eventually(() => assert.match(warnings.join(), /Statement 2 of the global init file failed/));
    });
  });

  it('does not keep skep passwd from working', () => {
    const options = { ...home({ 'conf/hive-site.xml': site(URIS) }), input: 'sesame\n' };
    assert.equal(spawnSync(process.execPath, [SKEP, 'passwd', 'ann'], options).status, 0);
  });

  it('lets hive.server2.webui.host only narrow who reaches the web port', () => {
    const host = ([thrift, web]) =>
      webHost(
        new Settings(
          new Map([
            ['hive.server2.thrift.bind.host', thrift],
            ['hive.server2.webui.host', web],
          ]),
        ),
      );
    const pairs = [
      ['0.0.0.0', '127.0.0.1'],
      ['192.0.2.1', '0.0.0.0'],
      ['127.0.0.1', '192.0.2.1'],
    ];
    assert.deepEqual(pairs.map(host), ['127.0.0.1', '192.0.2.1', '127.0.0.1']);
  });
});

describe("Hive's settings that restrict sessions", () => {
  const fixture = useServer({
    hiveconf: {
      'hive.security.command.whitelist': 'SET',
      'hive.server2.builtin.udf.blacklist': 'in_file, MD5',
      'hive.conf.locked.list': 'hive.default.nulls.last',
      'hive.server2.allow.user.substitution': 'false',
      'hive.server2.limit.connections.per.user': '3',
      'hive.strict.checks.orderby.no.limit': 'true',
      'skep.exposed.environment': 'PATH',
      'lake.password': 'sesame',
      'fs.s3a.server-side-encryption-algorithm': 'SSE-KMS',
      'fs.s3a.server-side-encryption.key': 'sesame',
    },
  });
  const run = (...statements) => fixture.client.run(...statements);

  it('keeps to the lists of commands, functions and locked keys', async () => {
    for (const statement of ['RESET', 'ADD JAR a.jar']) await assert.rejects(run(statement), /Insufficient privileges/);
    await assert.rejects(run("SELECT Md5('a')"), /UDF md5 is not allowed/);
    const { log } = await fixture.client.execute('SET hive.default.nulls.last=false');
    assert.match(log.join(), /stays as it is/);
    assert.equal(await valueOf(fixture.client, 'hive.default.nulls.last'), 'true');
  });

  it("limits each user's sessions, and lets nobody act as another", async () => {
    const connect = (user, configuration) =>
      HttpClient.connect(fixture.server.port, { headers: basic(user, 'x'), configuration });
    await assert.rejects(connect('ann', { 'hive.server2.proxy.user': 'bob' }), /proxy privilege/);
    await assert.rejects(
      connect('ann', { 'set:hiveconf:fs.defaultFS': 'hdfs://127.0.0.1:1' }),
      /fs.defaultFS is not supported/,
    );
    const [first] = await Promise.all([connect('ann'), connect('ann'), connect('ann'), connect('bob')]);
    await assert.rejects(connect('ann'), /per.user is 3/);
    await first.call('CloseSession', { sessionHandle: first.opened.sessionHandle });
    await connect('ann');
  });

  it("lets a script repeat the server's value of an S3 key, unless that is a secret", async () => {
    await run('SET fs.s3a.server-side-encryption-algorithm=SSE-KMS');
    for (const change of ['-algorithm=AES256', '.key=sesame'])
      await assert.rejects(run(`SET fs.s3a.server-side-encryption${change}`), /Cannot modify/);
  });

  it('lets no misspelling switch off a check that the server has on', async () => {
    await assert.rejects(run('SET hive.strict.checks.orderby.no.limit=ture'), /must be true or false/);
    await assert.rejects(run('SET hive.mapred.mode=stict'), /must be strict or nonstrict/);
  });

  it('gives the listed variables of the environment, and no secret under any spelling', async () => {
    const { rows, log } = await fixture.client.execute("SELECT '${env:PATH}', '${env:HOME}'");
    assert.deepEqual(rows, [[process.env.PATH, '${env:HOME}']]);
    assert.match(log.join(), /skep.exposed.environment/);
    await run(
      'SET hive.variable.substitute=false',
      'SET indirect=${lake.password}',
      'SET hive.variable.substitute=true',
    );
    for (const name of ['system:lake.password', 'metaconf:lake.password', 'hiveconf:indirect']) {
      await assert.rejects(run(`SELECT '\${${name}}'`), /hidden config/);
      const shown = await fixture.client.rows(`SET ${name}`).catch(({ message }) => message);
      assert.match(String(shown), /hidden config/);
    }
  });
});
