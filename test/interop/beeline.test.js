import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { temporaryDirectory, useServer } from '../support/server.js';
import { TAXI_ROWS, TAXI_STATEMENTS } from '../support/taxis.js';
import { java } from './java.js';
import { run, sparkHome } from './tools.js';

// The Beeline of pyspark. Hive 4's driver is tested in drivers.test.js.
describe('Beeline 2.3', () => {
  const fixture = useServer();

  async function beeline(statements, urlOptions = '') {
    const [program, classPath] = [java(), path.join(sparkHome(), 'jars/*')];
    const home = temporaryDirectory();
    writeFileSync(path.join(home, 'script.sql'), statements.map((statement) => `${statement};\n`).join(''));
    const flags = [
      '-u',
      fixture.server.jdbcUrl + urlOptions,
      '--outputformat=csv2',
      '--force=true',
      '-f',
      'script.sql',
    ];
    const launch = [`-Duser.home=${home}`, '-cp', classPath, 'org.apache.hive.beeline.BeeLine'];
    const { stdout, stderr } = await run(program, [...launch, ...flags], { cwd: home }).catch((failed) => failed);
    return `${stdout}\n${stderr}`;
  }

  function assertShows(output, lines) {
    for (const line of lines) assert.ok(output.includes(line), `no ${line} in\n${output}`);
  }

  it('creates, fills and queries an Iceberg table', async () => {
    const output = await beeline([
      'show databases',
      ...TAXI_STATEMENTS,
      'SELECT * FROM nyc.taxis',
      'DESCRIBE nyc.taxis',
      'EXPLAIN ANALYZE SELECT * FROM nyc.taxis WHERE vendor_id = 1',
      'SELECT * FROM nyc.missing',
    ]);
    assertShows(output, ['Apache Hive (version 4.', 'database_name', '4 rows affected', ...TAXI_ROWS]);
    assertShows(output, [
      '# Partition Transform Information',
      'vendor_id,IDENTITY',
      'Scan nyc.taxis: files 1/2, rows 2/4',
    ]);
    assertShows(output, ["Line 1:14 Table not found 'missing' (state=42S02,code=10001)"]);
  });

  it('gets the rows again after the server is killed and restarted, without SASL', async () => {
    await fixture.stop('SIGKILL');
    await fixture.start();
    assertShows(await beeline(['SELECT * FROM taxis'], 'nyc;auth=noSasl'), TAXI_ROWS);
  });
});
