import assert from 'node:assert/strict';
import { cpSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { contentsOf } from '../catalog/support.js';
import { projectRoot, temporaryDirectory, useServer } from '../support/server.js';
import { numbers, TAXI_ROWS, TAXI_STATEMENTS } from '../support/taxis.js';
import { java, QUICK_START } from './java.js';
import { conda, hiveJdbc, jars, run, sparkHome } from './tools.js';

// What Beeline 4 needs besides the standalone driver, which goes first since it has Hive's classes with Thrift shaded.
const BEELINE_4_JARS = [
  'org.apache.hive:hive-beeline:4.2.1',
  'org.apache.hive:hive-common:4.2.1',
  'org.apache.hadoop:hadoop-common:3.4.1',
  'org.jline:jline:3.25.0',
  'org.fusesource.jansi:jansi:2.4.1',
  'net.sf.supercsv:super-csv:2.2.0',
  'commons-cli:commons-cli:1.5.0',
  'commons-io:commons-io:2.16.1',
  'org.apache.commons:commons-lang3:3.17.0',
  'com.google.guava:guava:22.0',
  'com.fasterxml.jackson.core:jackson-core:2.16.1',
];

const BEELINES = {
  'Beeline 2.3': () => [java(), '-cp', path.join(sparkHome(), 'jars/*')],
  // It is built for Java 21, and its Hadoop fails on Java 25. It does not start without a terminal.
  'Beeline 4': () => [
    ...['python3', '-c', 'import pty, sys; pty.spawn(sys.argv[1:])'],
    path.join(conda('jdk-21', ['openjdk=21.0.9']), 'java'),
    ...['-cp', [hiveJdbc(), jars('beeline-4', BEELINE_4_JARS)].join(path.delimiter)],
  ],
};

function assertShows(output, lines) {
  for (const line of lines) assert.ok(output.includes(line), `no ${line} in\n${output}`);
}

for (const [name, launcher] of Object.entries(BEELINES)) {
  describe(name, () => {
    const fixture = useServer();

    async function beeline(lines, urlOptions = '', flags = []) {
      const home = temporaryDirectory();
      const script = lines.map((line) => (line.startsWith('!') ? `${line}\n` : `${line};\n`));
      writeFileSync(path.join(home, 'script.sql'), script.join(''));
      const [program, ...launch] = launcher();
      launch.push(...QUICK_START, `-Duser.home=${home}`, 'org.apache.hive.beeline.BeeLine', ...flags);
      launch.push('-u', fixture.server.jdbcUrl + urlOptions, '--outputformat=csv2', '--force=true', '-f', 'script.sql');
      const { stdout, stderr } = await run(program, launch, { cwd: home }).catch((failed) => failed);
      return stripVTControlCharacters(`${stdout}\n${stderr}`);
    }

    it('runs a script that creates, fills, queries and lists an Iceberg table', async () => {
      const script = [
        'show databases',
        ...TAXI_STATEMENTS,
        'SELECT * FROM ${db}.taxis',
        "SELECT concat('${hivevar:db}', '/', '${hiveconf:team}')",
        'DESCRIBE nyc.taxis',
        'EXPLAIN ANALYZE SELECT * FROM nyc.taxis WHERE vendor_id = 1',
        'SELECT * FROM nyc.missing',
        '!tables',
        '!columns taxis',
      ];
      const output = await beeline(script, '', ['--hivevar', 'db=nyc', '--hiveconf', 'team=fleet']);
      assertShows(output, ['Apache Hive (version 4.', 'database_name', '4 rows affected', ...TAXI_ROWS, 'nyc/fleet']);
      assertShows(output, ['# Partition Transform Information', 'vendor_id,IDENTITY']);
      assertShows(output, ['Scan nyc.taxis: files 1/2, rows 2/4', 'INFO  : Executing command(queryId=skep_']);
      assertShows(output, ["Line 1:14 Table not found 'missing' (state=42S02,code=10001)"]);
      assertShows(output, [',nyc,taxis,TABLE,', ',nyc,taxis,trip_distance,6,FLOAT,7,']);
    });

    it('draws the progress bar, over HTTP', async () => {
      await fixture.client.run(`CREATE TABLE big STORED AS PARQUET AS ${numbers(6)}`);
      // Beeline draws nothing before it has shown a line of the log, which it reads once a second.
      const script = [
        'SET hive.query.timeout.seconds=3',
        'SELECT max(md5(CAST(a.n + b.n AS STRING))) FROM big a, big b',
      ];
      const output = await beeline(script, ';transportMode=http;httpPath=cliservice');
      assert.match(output, /VERTICES +MODE +STATUS +TOTAL +COMPLETED/);
      assert.match(output, /Query +engine +RUNNING +100 /);
      assert.match(output, /VERTICES: 00\/01 +\[=*>>-+\] \d+% +ELAPSED TIME/);
      assertShows(output, ['Query timed out after']);
    });

    it('gets the rows again after the server is killed and restarted, without SASL', async () => {
      await fixture.stop('SIGKILL');
      await fixture.start();
      assertShows(await beeline(['SELECT * FROM taxis'], 'nyc;auth=noSasl'), TAXI_ROWS);
    });

    it("runs the README's quickstart, and again on a copy of its data directory that was then moved", async () => {
      const [, block] = /^```sql\n(.*?)^```/ms.exec(readFileSync(path.join(projectRoot, 'README.md'), 'utf8'));
      const [create, ...statements] = block
        .replace(/--.*/g, '')
        .split(';')
        .map((each) => each.trim())
        .filter(Boolean);
      assertShows(await beeline([create, ...statements]), [
        '2 rows affected',
        'Scan default.taxis: files 1/2, rows 1/2',
      ]);
      await fixture.stop();
      const [original, copy, moved] = [fixture.dataDir, temporaryDirectory(), path.join(temporaryDirectory(), 'moved')];
      const before = contentsOf(original);
      cpSync(original, copy, { recursive: true });
      renameSync(copy, (fixture.dataDir = moved));
      await fixture.start();
      const output = await beeline([...statements, 'DROP TABLE taxis', create, ...statements]);
      assertShows(output, ['Scan default.taxis: files 2/4, rows 2/4', 'Scan default.taxis: files 1/2, rows 1/2']);
      assert.deepEqual(contentsOf(original), before);
    });
  });
}
