// Peak memory of the server while a client fetches a large result. Usage: node bench/streaming.js [rows]
import { readFileSync } from 'node:fs';
import { startServer } from '../dist/index.js';
import { Client } from '../test/support/client.js';
import { temporaryDirectory } from '../test/support/server.js';
import { numbers } from '../test/support/taxis.js';

const rows = Number(process.argv[2] ?? 50_000_000);
const dataDir = temporaryDirectory();

async function withServer(work) {
  const server = await startServer({ dataDir });
  const client = await Client.connect(server.port);
  await work(client, server);
  await client.close();
  await server.stop();
}

await withServer((client) =>
  client.run(
    'CREATE TABLE big (id BIGINT, amount DOUBLE, flag INT, label STRING) STORED BY ICEBERG',
    `CREATE TABLE seed (n BIGINT) STORED BY ICEBERG`,
    `INSERT INTO seed ${numbers(5)}`,
    `INSERT INTO big SELECT a.n, a.n / 7, CAST(b.n AS INT), concat('label number ', a.n)
     FROM seed a, seed b WHERE b.n < ${rows / 1e5}`,
  ),
);

// A fresh process, so that the peak is the query's alone.
await withServer(async (client, { pid }) => {
  const operationHandle = await client.start('SELECT * FROM big', { runAsync: false });
  let fetched = 0;
  for (let more = true; more;) {
    const { results, hasMoreRows } = await client.call('FetchResults', {
      operationHandle,
      orientation: 0,
      maxRows: 10000,
    });
    fetched += results.columns[0].i64Val.values.length;
    more = hasMoreRows;
  }
  const peakKb = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1];
  console.log(`${fetched} rows fetched; the server's peak resident memory was ${Math.round(peakKb / 1024)} MB`);
});
