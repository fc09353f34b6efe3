import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { projectRoot, temporaryDirectory, useServer } from '../support/server.js';
import { TAXI_ROWS, TAXI_STATEMENTS } from '../support/taxis.js';

const serveArguments = (...flags) => [
  path.join(projectRoot, 'bin/skep.cjs'),
  ...['serve', '--port=0', '--web-port=0', `--data-dir=${temporaryDirectory()}`, ...flags],
];

function complaint(flags, env) {
  const { status, stderr } = spawnSync(process.execPath, serveArguments(...flags), {
    env: { ...process.env, ...env },
    encoding: 'utf8',
  });
  assert.equal(status, 1);
  return stderr.trim();
}

describe('skep serve', () => {
  const fixture = useServer();

  it('still answers after it is killed and restarted', async () => {
    await fixture.client.run(...TAXI_STATEMENTS);
    await fixture.stop('SIGKILL');
    await fixture.start();
    assert.deepEqual((await fixture.client.rows('SELECT * FROM nyc.taxis ORDER BY trip_id')).map(String), TAXI_ROWS);
  });

  it('serves /health', async () => {
    assert.deepEqual(await (await fetch(`http://127.0.0.1:${fixture.server.webPort}/health`)).json(), { status: 'UP' });
  });

  it('logs the JDBC URL as JSON, and exits cleanly on SIGTERM', async () => {
    const child = spawn(process.execPath, serveArguments());
    const [line] = await once(child.stdout, 'data');
    child.kill();
    assert.match(JSON.parse(line).msg, /^Skep is ready at jdbc:hive2:\/\/localhost:\d+\/$/);
    assert.deepEqual(await once(child, 'exit'), [0, null]);
  });

  it('says in one sentence why it cannot start', () => {
    const { server, dataDir } = fixture;
    assert.equal(
      complaint([`--port=${server.port}`]),
      `Port ${server.port} is already in use; choose another with --port.`,
    );
    assert.equal(
      complaint([`--data-dir=${dataDir}`]),
      `Another Skep server is using ${dataDir}; stop it or choose another --data-dir.`,
    );
    assert.equal(
      complaint(['--port=x']),
      "The setting hive.server2.thrift.port must be a whole number from 0 to 65535, not 'x'.",
    );
    assert.equal(complaint(['--hiveconf=skep.typo=1']), 'There is no setting named skep.typo.');
    assert.equal(complaint(['--nope']), "Unknown option '--nope'");
  });

  it('reads hive-site.xml', () => {
    const directory = temporaryDirectory();
    const property = '<property><name>hive.default.nulls.last</name><value>a &amp; b</value></property>';
    writeFileSync(path.join(directory, 'hive-site.xml'), `<configuration>${property}</configuration>`);
    assert.match(complaint([], { HIVE_CONF_DIR: directory }), /must be true or false, not 'a & b'/);
  });

  it('keeps statements out of its own state and off its roots, through links too', async () => {
    const link = path.join(temporaryDirectory(), 'link');
    symlinkSync(fixture.dataDir, link);
    const create = (location) =>
      fixture.client.execute(`CREATE TABLE t (a INT) STORED BY ICEBERG LOCATION '${location}'`);
    await assert.rejects(create(`${link}/t`), /the server's own state/);
    await assert.rejects(create(`${fixture.warehouse}/../t`), /the server's own state/);
    await assert.rejects(create(fixture.warehouse), /no statement may replace/);
  });
});
