import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { startServer } from '../../dist/index.js';
import { selfSigned, tokenIssuer, writePasswords } from '../security/support.js';
import { temporaryDirectory, useServer } from '../support/server.js';
import { ENDLESS_QUERY, scriptFile, shell, startShell, until } from './support.js';

const BARE = ['--silent=true', '--outputformat=csv2', '--showHeader=false'];

describe('skep sql', () => {
  const fixture = useServer();
  const sql = (args, options) => shell(['-u', fixture.server.jdbcUrl, ...args], options);
  const outcome = async (args, options) => {
    const { code, out } = await sql([...BARE, ...args], options);
    return [code, out];
  };

  it('prints results to standard output, and all else to standard error', async () => {
    const { code, out, err } = await sql([
      '-e',
      "CREATE TABLE t (a INT, b STRING); INSERT INTO t VALUES (1, 'x;y'), (NULL, 'é'); SELECT * FROM t",
    ]);
    const rule = '+-------+------+';
    assert.equal(out, [rule, '|  t.a  | t.b  |', rule, '| 1     | x;y  |', '| NULL  | é    |', rule, ''].join('\n'));
    assert.match(
      err,
      /^Connected to: Apache Hive[^]*No rows affected[^]*INFO {2}: [^]*2 rows affected[^]*2 rows selected \([\d.]+ seconds\)\n$/,
    );
    assert.equal(code, 0);
  });

  it('takes the database, settings and variables from the URL and from flags, then runs -i before -f', async () => {
    await fixture.client.run('CREATE DATABASE other');
    const script = scriptFile(
      "\ufeff-- one; two\nSELECT current_database(), current_user(), -- it's\n '${a}${b}${c}', '${hiveconf:x}${hiveconf:y}'",
    );
    const flags = [
      '-n',
      'ann',
      '--hivevar',
      'b=2=',
      '-hiveconf',
      'y=5',
      '-i',
      scriptFile('SET hivevar:c=3; -- three\n'),
      '-f',
      script,
    ];
    const { out } = await shell([`${fixture.server.jdbcUrl}other;auth=noSasl?x=4#a=%201`, ...BARE, ...flags]);
    assert.equal(out, 'other,ann, 12=3,45\n');
  });

  it("exits as Beeline does, and stops a script at an error unless it's forced", async () => {
    const bad = scriptFile('SELECT 1;\nSELECT nope;\nSELECT 2;\n');
    const outcomes = await Promise.all([
      outcome(['-f', bad]),
      outcome(['--force=true', '-f', bad]),
      outcome(['-e', 'SELECT nope; SELECT 1', '-e', 'SELECT 2']),
      outcome(['-i', bad, '-e', 'SELECT 3']),
      outcome(['-f', 'missing.sql']),
      outcome(['--outputfromat=csv']),
    ]);
    assert.deepEqual(outcomes, [
      [2, '1\n'],
      [0, '1\n2\n'],
      [1, '2\n'],
      [1, '1\n'],
      [2, ''],
      [1, ''],
    ]);
  });

  it('runs what is piped in, with its ! commands', async () => {
    const input = `SELECT\n 'a\n;'; SELECT nope;\n!set showHeader true\n!columns t\n!run ${scriptFile('SELECT 7 AS n')}\n!nope\n!q\nSELECT 8;`;
    const { code, out, err } = await sql(BARE, { input });
    assert.match(out, /^a\n;\nTABLE_CAT,.*\nNULL,default,t,a,4,INT,.*\nNULL,default,t,b,12,STRING,.*\nn\n7\n$/);
    assert.match(err, /^Error: .*'nope'.* \(state=42000,code=10004\)\nError: There is no command !nope/);
    assert.equal(code, 0);
  });

  it('streams a long result whole, and stops quietly when its reader goes', async () => {
    const query = (count) => ['-e', `SELECT pos FROM (SELECT posexplode(split(space(${count - 1}), ' '))) t`];
    const [, out] = await outcome(query(25_000));
    assert.equal(out, Array.from({ length: 25_000 }, (_, i) => `${i}\n`).join(''));
    const { child, ended } = startShell(['-u', fixture.server.jdbcUrl, ...BARE, ...query(500_000)]);
    child.stdout.once('data', () => child.stdout.destroy());
    assert.deepEqual({ ...(await ended), out: '' }, { code: 141, out: '', err: '' });
  });

  it('cancels on SIGINT, and runs nothing after that', async () => {
    const { child, printed, ended } = startShell([
      '-u',
      fixture.server.jdbcUrl,
      '--force',
      '-e',
      `${ENDLESS_QUERY}; SELECT 1`,
    ]);
    await until(() => printed.err, /Executing command/);
    child.kill('SIGINT');
    const { code, out, err } = await ended;
    assert.deepEqual([code, out], [130, '']);
    assert.match(err, /Error: Query was cancelled \(state=01000,code=0\)\n$/);
  });

  it('finds the running server with no URL, by its data directory or by the configured port', async () => {
    const count = [...BARE, '-e', 'SELECT count(*) FROM t'];
    const env = { SERVICE_OPTS: `-Dhive.server2.thrift.port=${fixture.server.port}` };
    const found = await Promise.all([shell(['--data-dir', fixture.dataDir, ...count]), shell(count, { env })]);
    assert.deepEqual(
      found.map(({ out }) => out),
      ['2\n', '2\n'],
    );
  });

  it('opens the data directory itself when no server runs', async () => {
    const cwd = temporaryDirectory();
    const killed = await startServer({ dataDir: path.join(cwd, 'skep-data') });
    await killed.stop('SIGKILL');
    const options = { cwd, env: { SERVICE_OPTS: `-Dhive.server2.thrift.port=${killed.port}` } };
    const first = await shell(
      ['--hiveconf', 'skep.engine.memory.limit=1GB', '-e', 'CREATE TABLE here STORED BY ICEBERG AS SELECT 5 AS n'],
      options,
    );
    assert.match(first.err, /^Connected to: .* at .*skep-data\n/);
    assert.ok(existsSync(path.join(cwd, 'skep-data/warehouse/here')));
    assert.deepEqual(await shell([...BARE, '-e', 'SELECT n FROM here'], options), { code: 0, out: '5\n', err: '' });
  });
});

describe('skep sql on a server with TLS and authentication', () => {
  const { certificateFile, hiveconf } = selfSigned();
  const issuer = tokenIssuer();
  let server;
  before(async () => {
    const file = path.join(temporaryDirectory(), 'passwd');
    await writePasswords(file, { ann: 'hush' });
    server = await startServer({
      hiveconf: {
        ...hiveconf,
        'hive.server2.authentication': 'FILE,JWT',
        'skep.authentication.password.file': file,
        'hive.server2.authentication.jwt.jwks.url': pathToFileURL(issuer.file).href,
      },
    });
  });
  after(() => server.stop());

  const trust = `;sslTrustStore=${certificateFile}`;
  const whoAmI = (options, ...flags) =>
    shell([
      '-u',
      server.jdbcUrl + options,
      '--outputformat=csv2',
      '--showHeader=false',
      ...flags,
      '-e',
      'SELECT current_user()',
    ]);

  it('logs in over either transport, and shows no secret', async () => {
    const token = issuer.token({ sub: 'jo', aud: 'skep', exp: Date.now() / 1000 + 3600 });
    const runs = await Promise.all([
      whoAmI(trust, '-n', 'ann', '-w', scriptFile('hush\n')),
      whoAmI(`${trust};transportMode=http;user=ann;password=hush`),
      whoAmI(`${trust};transportMode=http;httpPath=cliservice;auth=jwt;jwt=${token}`),
    ]);
    assert.deepEqual(
      runs.map(({ out }) => out),
      ['ann\n', 'ann\n', 'jo\n'],
    );
    for (const { err } of runs) assert.ok(!err.includes('hush') && !err.includes(token), err);
  });

  it('says why it cannot', () =>
    Promise.all(
      [
        [whoAmI(trust, '-n', 'ann', '-p', 'wrong'), /Error validating the login/],
        [whoAmI(`${trust};transportMode=http`), /HTTP 401: Authentication Error/],
        [whoAmI('', '-n', 'ann', '-p', 'hush'), /self.signed certificate; name its certificate with sslTrustStore/],
        [whoAmI(';ssl=false'), /needs TLS/],
        [whoAmI(';principal=hive/_HOST@EXAMPLE'), /Kerberos is not supported/],
      ].map(async ([run, reason]) => {
        const { code, err } = await run;
        assert.match(err, reason);
        assert.equal(code, 1);
      }),
    ));
});
