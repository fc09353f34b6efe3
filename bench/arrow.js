// The server's processor time for one result as Thrift columns and as Arrow. Linux only. Usage: node bench/arrow.js [rows]
import { readFileSync } from 'node:fs';
import { startServer } from '../dist/index.js';
import { Client } from '../test/support/client.js';
import { numbers } from '../test/support/taxis.js';

const MS_PER_TICK = 10;
const RUNS = 3;
const DIGITS = Math.round(Math.log10(Number(process.argv[2] ?? 1_000_000)));
const ARROW = {
  canReadArrowResult: true,
  useArrowNativeTypes: { timestampAsArrow: true, decimalAsArrow: true, complexTypesAsArrow: true },
};

const server = await startServer();
const client = await Client.connect(server.port);
await client.run(`CREATE TABLE t STORED BY ICEBERG AS SELECT n, n / 7 AS amount, concat('label number ', n) AS label,
  CAST(n / 100 AS DECIMAL(12,2)) AS price, CAST(from_unixtime(n * 1000) AS TIMESTAMP) AS seen, array(n, n + 1) AS pair
  FROM (${numbers(DIGITS)}) t`);

function processorMs() {
  const [user, system] = readFileSync(`/proc/${server.pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 13);
  return (Number(user) + Number(system)) * MS_PER_TICK;
}

async function costOf(columns, format) {
  const before = processorMs();
  const operationHandle = await client.start(`SELECT ${columns} FROM t`, { runAsync: false, ...format });
  while ((await client.call('FetchResults', { operationHandle, orientation: 0, maxRows: 10000 })).hasMoreRows);
  await client.call('CloseOperation', { operationHandle });
  return processorMs() - before;
}

for (const columns of ['n, amount, label', 'price, seen, pair']) {
  const costs = { thrift: [], arrow: [] };
  for (let run = 0; run < RUNS; run++) {
    costs.thrift.push(await costOf(columns, {}));
    costs.arrow.push(await costOf(columns, ARROW));
  }
  const [thrift, arrow] = Object.values(costs).map((each) => each.sort((a, b) => a - b)[RUNS >> 1]);
  console.log(
    `${columns}: Thrift ${thrift} ms, Arrow ${arrow} ms (${(arrow / thrift).toFixed(2)}×) for ${10 ** DIGITS} rows`,
  );
}
await client.close();
await server.close();
