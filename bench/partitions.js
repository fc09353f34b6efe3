// How statements on one table scale with its partitions, and how long they hold up another client.
// node bench/partitions.js [sizes, by default 1000,20000,500000]
import assert from 'node:assert/strict';
import { execFileSync, fork } from 'node:child_process';
import { once } from 'node:events';
import { linkSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '../test/support/client.js';
import { projectRoot, temporaryDirectory } from '../test/support/server.js';
import { startBystander } from './bystander.js';
import { median, timed } from './peers/timing.js';

const SIZES = (process.argv[2] ?? '1000,20000,500000').split(',').map(Number);
const HOURS = 20;
const RUNS = 9;

/** One file of one row in each partition. */
function fill(root, size) {
  let model;
  for (let i = 0; i < size; i++) {
    const directory = path.join(root, `day=${Math.floor(i / HOURS)}`, `hour=${i % HOURS}`);
    mkdirSync(directory, { recursive: true });
    if (i % 10_000 === 0) writeFileSync((model = path.join(directory, 'rows')), '1\n');
    else linkSync(model, path.join(directory, 'rows'));
  }
}

const hundred = (run) => `day >= ${run * 5}, day < ${run * 5 + 5}`;
const SHORT = {
  'One partition': (t, run) => `SELECT sum(n) FROM ${t} WHERE day = ${run} AND hour = 3`,
  'A range of 60': (t, run) => `SELECT sum(n) FROM ${t} WHERE day BETWEEN ${run} AND ${run + 2}`,
  'LIMIT 1': (t) => `SELECT * FROM ${t} LIMIT 1`,
  'LIMIT 1 with a filter': (t) => `SELECT * FROM ${t} WHERE day > 5 AND n = 1 LIMIT 1`,
  'SHOW PARTITIONS of a day': (t, run) => `SHOW PARTITIONS ${t} PARTITION (day = ${run})`,
  'INSERT into a new partition': (t, run) => `INSERT INTO ${t} PARTITION (day = -1, hour = ${run}) VALUES (1)`,
  'Dropping one partition': (t, run) => `ALTER TABLE ${t} DROP PARTITION (day = -1, hour = ${run})`,
  'Dropping 100 partitions': (t, run) => `ALTER TABLE ${t} DROP PARTITION (${hundred(run)})`,
};

const LONG = (t, size) => [
  `SHOW PARTITIONS ${t}`,
  `SHOW PARTITIONS ${t} WHERE hour < 10 ORDER BY hour DESC, day LIMIT 5`,
  `ALTER TABLE ${t} ADD COLUMNS (m INT) CASCADE`,
  `ALTER TABLE ${t} RENAME TO renamed`,
  `ALTER TABLE renamed DROP PARTITION (day < ${size / HOURS / 2})`,
  'DROP TABLE renamed',
];

async function main() {
  const dataDir = temporaryDirectory();
  const flags = ['serve', `--data-dir=${dataDir}`, '--host=127.0.0.1', '--port=0', '--web-port=0'];
  const server = fork(path.join(projectRoot, 'bin/skep.cjs'), flags, { stdio: ['ignore', 'ignore', 'inherit', 'ipc'] });
  const [{ port }] = await once(server, 'message');
  const client = await Client.connect(port);
  await client.run('CREATE TABLE bystander AS SELECT 1 AS n');
  const bystander = await startBystander(port, 'SELECT * FROM bystander');
  const tableless = await startBystander(port, 'SELECT abs(-1)');
  try {
    const worstWait = async () => `${await bystander.slowest()} ms, or ${await tableless.slowest()} without a table`;
    const watched = async (statement) => {
      await worstWait();
      const millis = await timed(() => client.run(statement));
      await sleep(200);
      console.log(`${statement}: ${millis.toFixed(0)} ms; another client's slowest query ${await worstWait()}`);
    };
    for (const size of SIZES) {
      await client.run(`CREATE TABLE t${size} (n INT) PARTITIONED BY (day INT, hour INT)`);
      fill(path.join(dataDir, 'warehouse', `t${size}`), size);
      // Else the kernel writes all that out in the middle of a statement.
      execFileSync('sync');
      await sleep(1000);
      await watched(`MSCK REPAIR TABLE t${size}`);
      assert.deepEqual(await client.rows(SHORT['A range of 60'](`t${size}`, 1)), [[60n]]);
    }
    // The tables take turns, so that all see the same machine.
    for (const [title, statement] of Object.entries(SHORT)) {
      await worstWait();
      const times = SIZES.map(() => []);
      for (let run = 0; run < RUNS; run++)
        for (const [i, size] of SIZES.entries())
          times[i].push(await timed(() => client.run(statement(`t${size}`, run))));
      const medians = times.map(median);
      const figures = medians.map(
        (millis, i) => `${SIZES[i]}: ${millis.toFixed(1)} ms (${(millis / medians[0]).toFixed(2)}x)`,
      );
      console.log(`${title}: ${figures.join(', ')}; another client's slowest query ${await worstWait()}`);
    }
    for (const statement of LONG(`t${SIZES.at(-1)}`, SIZES.at(-1))) await watched(statement);
  } finally {
    await Promise.all([bystander.stop(), tableless.stop()]);
    await client.close();
    server.kill();
    await once(server, 'close');
  }
}

await main();
