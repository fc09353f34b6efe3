// How Iceberg commits and planning hold up as a table grows. Usage: node bench/iceberg.js [commits|planning] [--share 1]
import { parseArgs } from 'node:util';
import { startServer } from '../dist/index.js';
import { FileStore } from '../dist/fs/file-store.js';
import { IntentLog } from '../dist/catalog/intent-log.js';
import { readMetadata, writeMetadataFile } from '../dist/storage/iceberg/format/metadata-file.js';
import { NewFiles } from '../dist/storage/iceberg/write/new-files.js';
import { addSnapshot } from '../dist/storage/iceberg/write/snapshots.js';
import { localPath } from '../dist/fs/location.js';
import { startSpark } from '../test/interop/spark-iceberg.js';
import { Client } from '../test/support/client.js';
import { temporaryDirectory } from '../test/support/server.js';
import { metadataLocation } from '../test/support/taxis.js';
import { median, timed } from './peers/timing.js';

const { values, positionals } = parseArgs({
  options: { share: { type: 'string', default: '1' } },
  allowPositionals: true,
});
const [COMMITS, FILES, RUNS] = [2000, 100_000, 21].map((count) => Math.ceil(count * Number(values.share)));
const PARTITIONS = 1000;

/** The late commits alternate with the early ones of other tables, so that both see the same machine. */
async function commits(client) {
  const create = (table) => client.run(`CREATE TABLE ${table} (id INT) STORED BY ICEBERG`);
  const insert = (table) => timed(() => client.run(`INSERT INTO ${table} VALUES (1)`));
  await create('old');
  for (let i = 0; i < COMMITS - RUNS / 2; i++) await insert('old');
  await create('young');
  const [early, late] = [[], []];
  for (let i = 0; i < RUNS; i++) {
    early.push(await insert('young'));
    late.push(await insert('old'));
  }
  const [tenth, last] = [median(early), median(late)];
  console.log(
    `around commit 10: ${tenth.toFixed(1)} ms; around ${COMMITS}: ${last.toFixed(1)} ms; ${(last / tenth).toFixed(2)}x`,
  );
}

/** The files are only entries in manifests. */
async function planning(client) {
  await client.run('CREATE TABLE wide (id INT) PARTITIONED BY (p INT) STORED BY ICEBERG');
  const fileStore = new FileStore({ readable: localPath, writable: localPath }, temporaryDirectory());
  const pointer = await metadataLocation(client, 'wide');
  const base = await readMetadata(pointer, fileStore);
  const added = Array.from({ length: FILES }, (_, i) => ({
    content: 0,
    file_path: `${base.location}/data/${i}.parquet`,
    file_format: 'PARQUET',
    spec_id: 0,
    partition: [i % PARTITIONS],
    record_count: 1n,
    file_size_in_bytes: 1000n,
  }));
  const context = { fileStore, catalog: { intents: new IntentLog({ write() {} }) } };
  const commit = {
    files: new NewFiles({
      table: { id: 'wide', database: 'default', name: 'wide', location: base.location, properties: new Map() },
      metadata: base,
      context,
    }),
    now: Date.now(),
  };
  const grown = await addSnapshot(base, 'main', { operation: 'append', added }, commit);
  const location = `${base.location}/metadata/00001-grown.metadata.json`;
  await writeMetadataFile(location, { ...grown, 'last-updated-ms': commit.now }, fileStore);
  await client.run(`ALTER TABLE wide SET TBLPROPERTIES ('metadata_location' = '${location}')`);

  // Both engines answer a count of one partition from the manifests, so the time is that of planning.
  const spark = startSpark(temporaryDirectory());
  await spark.ask('sql', `CALL lake.system.register_table('db.wide', '${location}')`);
  const query = (table) => `SELECT count(*) FROM ${table} WHERE p = ${PARTITIONS / 2}`;
  const [ours, theirs] = [[], []];
  for (let i = 0; i < RUNS; i++) {
    ours.push(await timed(() => client.rows(query('wide'))));
    theirs.push(await timed(() => spark.ask('sql', query('db.wide'))));
  }
  await spark.stop();
  const [skep, peer] = [median(ours), median(theirs)];
  console.log(
    `one partition of ${FILES} files: Skep ${skep.toFixed(0)} ms, Spark ${peer.toFixed(0)} ms; ${(skep / peer).toFixed(2)}x`,
  );
}

const server = await startServer({ dataDir: temporaryDirectory() });
const client = await Client.connect(server.port);
try {
  for (const bench of [commits, planning]) if ((positionals[0] ?? bench.name) === bench.name) await bench(client);
} finally {
  await client.close();
  await server.stop();
}
