import assert from 'node:assert/strict';
import http from 'node:http';
import { Settings } from '../../dist/core/settings/settings.js';
import { foreignRequestProblem } from '../../dist/session/auth/foreign-requests.js';
import { useServer } from '../support/server.js';
import { basic, exchange, HttpClient } from './support.js';

describe('the HTTP transport', () => {
  const fixture = useServer({
    hiveconf: {
      'hive.server2.transport.mode': 'http',
      'hive.server2.thrift.http.port': '0',
      'hive.server2.thrift.max.message.size': '100000',
    },
  });
  const connect = (options) => HttpClient.connect(fixture.server.port, options);
  const userOf = async (options) => (await (await connect(options)).rows('SELECT current_user()'))[0][0];

  it('shares the port with the binary transport, keeps a session across connections and sets no cookie', async () => {
    const client = await connect({ headers: basic('ann', 'x') });
    await client.run('SET hivevar:n=30000');
    const rows = await client.rows("SELECT pos FROM (SELECT posexplode(split(space(${n} - 1), ' '))) t");
    assert.deepEqual([rows.length, rows.at(-1)], [30000, [29999]]);
    assert.equal(client.reply.headers['content-type'], 'application/x-thrift');
    assert.equal(client.reply.headers['set-cookie'], undefined);
    assert.deepEqual(await fixture.client.rows('SELECT 1'), [[1]]);
  });

  it("opens the port of Hive's own keys too", async () => {
    assert.notEqual(fixture.server.httpPort, fixture.server.port);
    assert.deepEqual(await (await HttpClient.connect(fixture.server.httpPort)).rows('SELECT 2'), [[2]]);
  });

  it('takes many calls on one connection, and Expect: 100-continue', async () => {
    const agent = new http.Agent({ keepAlive: true, maxSockets: 1 });
    const client = await connect({ agent, headers: { expect: '100-continue' } });
    assert.deepEqual(await client.rows('SELECT 3'), [[3]]);
    agent.destroy();
  });

  it('names the user from Basic or doAs, and takes any token while authentication is off', async () => {
    assert.equal(await userOf({ path: '/cliservice/', headers: basic('änn', 'a:b') }), 'änn');
    assert.equal(await userOf({ path: '/?doAs=bob', headers: basic('ann', 'x') }), 'bob');
    assert.equal(await userOf({ headers: { authorization: 'Bearer anything' } }), 'anonymous');
  });

  it('says what is wrong with a request', async () => {
    const answer = async (options) => {
      const { status, text } = await exchange(fixture.server.port, options);
      return `${status} ${text}`;
    };
    assert.match(await answer({ body: 'x', path: '/cliservices' }), /^404 Thrift calls go to \/cliservice/);
    assert.match(await answer({}), /^405 This port takes Thrift calls/);
    assert.match(await answer({ body: 'hello' }), /^400 The body is not a Thrift call/);
    assert.match(await answer({ body: Buffer.alloc(2_000_000) }), /^413 .* limit of 100000 bytes/);
    assert.match(await answer({ body: 'x', headers: { authorization: 'Negotiate e30=' } }), /^401 .*Kerberos is not/);
  });

  it("refuses other sites' pages, by Origin and by Host", async () => {
    await assert.rejects(connect({ headers: { origin: 'https://site.example' } }), { status: 403 });
    await assert.rejects(connect({ headers: { host: 'site.example' } }), /add it to skep.http.allowed.hosts/);
  });
});

describe('the check of Origin and Host', () => {
  const anywhere = { 'hive.server2.thrift.bind.host': '0.0.0.0' };
  const listed = { 'skep.http.allowed.hosts': 'Hive.example' };
  for (const [isAllowed, host, origin, settings = {}] of [
    [true, 'localhost:10002', 'http://localhost:10002'],
    [true, '[::1]:10002', 'http://[::1]:10002'],
    [true, '192.0.2.1'],
    [true, 'hive4:10000', undefined, anywhere],
    [true, 'skep.data.svc.cluster.local', undefined, anywhere],
    [true, 'hive.example:443', 'https://hive.example', listed],
    [true, 'localhost:10002', 'https://hive.example', listed],
    [true, 'site.example', undefined, { 'skep.http.allowed.hosts': '*' }],
    [false, 'localhost', 'https://site.example', { 'skep.http.allowed.hosts': '*' }],
    [false, 'localhost:10002', 'http://localhost:3000'],
    [false, 'localhost:10002', 'null'],
    [false, 'printer.local'],
    [false, 'localhost.site.example'],
    [false, 'site.example', 'http://site.example', anywhere],
    [false, undefined],
  ]) {
    it(`${isAllowed ? 'allows' : 'refuses'} Host ${host} with Origin ${origin}`, () => {
      const problem = foreignRequestProblem({ host, origin }, new Settings(new Map(Object.entries(settings))));
      assert.equal(problem === undefined, isAllowed);
    });
  }
});
