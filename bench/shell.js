// Time to run a statement from the command line: `skep sql` beside the Beeline of the interoperability tests.
// Usage: node bench/shell.js [rows] [runs]
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { startServer } from '../dist/index.js';
import { java } from '../test/interop/java.js';
import { sparkHome } from '../test/interop/tools.js';
import { SKEP } from '../test/security/support.js';
import { temporaryDirectory } from '../test/support/server.js';

const [ROWS, RUNS] = [process.argv[2] ?? 200_000, process.argv[3] ?? 3].map(Number);
const STATEMENTS = {
  'one row': 'SELECT 1',
  [`${ROWS} rows`]: `SELECT pos, pos / 7, concat('row ', pos) FROM (SELECT posexplode(split(space(${ROWS - 1}), ' '))) t`,
};
const beeline = [`-Duser.home=${temporaryDirectory()}`, '-cp', path.join(sparkHome(), 'jars/*')];
const SHELLS = [
  [process.execPath, [SKEP, 'sql']],
  [java(), [...beeline, 'org.apache.hive.beeline.BeeLine']],
];

function medianMs(program, args) {
  const times = Array.from({ length: RUNS }, () => {
    const start = performance.now();
    execFileSync(program, args, { stdio: 'ignore' });
    return performance.now() - start;
  });
  return Math.round(times.sort((a, b) => a - b)[RUNS >> 1]);
}

const server = await startServer();
for (const [name, statement] of Object.entries(STATEMENTS)) {
  const flags = ['-u', server.jdbcUrl, '--silent=true', '--outputformat=csv2', '-e', statement];
  const [skep, peer] = SHELLS.map(([program, args]) => medianMs(program, [...args, ...flags]));
  console.log(`${name}: skep sql ${skep} ms, Beeline ${peer} ms: ${(peer / skep).toFixed(1)}×`);
}
await server.close();
