// Data directories as earlier versions wrote them. `node test/reliability/stored-directory.js` adds this version's.
//
// A directory is written at a fixed path, so that it can be opened there as after an upgrade, or elsewhere as a copy.
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { startServer } from '../../dist/index.js';
import { METASTORE_MIGRATIONS } from '../../dist/metastore/migrations.js';
import { Client } from '../support/client.js';
import { eventually } from '../support/eventually.js';
import { projectRoot } from '../support/server.js';

export const ARCHIVES = path.join(import.meta.dirname, 'stored');
const HOME = '/tmp/skep-stored-directory';
const STALE_MILLIS = 300_000;

const ROWS = `(1, 'ünï', 1.50, TIMESTAMP '2024-02-29 12:00:00.123456', 'a'), (2, NULL, -2.25, NULL, 'a'), (3, 'c', 3.00, NULL, 'b')`;
const table = (name, stored) => [
  `CREATE TABLE ${name} (id INT, name STRING, price DECIMAL(6,2), ts TIMESTAMP) PARTITIONED BY (p STRING) ${stored}`,
  `INSERT INTO ${name} VALUES ${ROWS}`,
];
const changed = (name) => [
  `INSERT INTO ${name} VALUES (4, 'gone', 4, NULL, 'a')`,
  `DELETE FROM ${name} WHERE id = 4`,
  `UPDATE ${name} SET price = 9.99 WHERE id = 2`,
];

const STATEMENTS = [
  "CREATE DATABASE shop COMMENT 'kept' WITH DBPROPERTIES ('team' = 'data')",
  'USE shop',
  ...table('as_text', "ROW FORMAT DELIMITED FIELDS TERMINATED BY '|'"),
  ...table('as_orc', 'CLUSTERED BY (id) INTO 2 BUCKETS STORED AS ORC'),
  ...table('as_parquet', 'STORED AS PARQUET'),
  ...table('as_iceberg', 'STORED BY ICEBERG'),
  'ALTER TABLE as_iceberg CREATE TAG first',
  ...changed('as_iceberg'),
  ...table('as_hudi', "STORED BY HUDI TBLPROPERTIES ('primaryKey' = 'id')"),
  ...changed('as_hudi'),
  "CREATE TABLE ruled (id INT NOT NULL, tags ARRAY<STRING>, n INT DEFAULT 7 COMMENT 'seven') STORED AS AVRO",
  "INSERT INTO ruled (id, tags) SELECT 1, array('x', 'y')",
  'CREATE VIEW dear AS SELECT i.id, h.price FROM as_iceberg i JOIN as_hudi h ON i.id = h.id WHERE i.price > 2',
  "CREATE INDEX by_id ON TABLE as_text (id) AS 'COMPACT' IN TABLE ids",
];

/** Other checkouts may want the path at the same time. */
export async function atFixedPath(work) {
  await eventually(() => {
    if (statSync(HOME, { throwIfNoEntry: false })?.mtimeMs < Date.now() - STALE_MILLIS)
      rmSync(HOME, { recursive: true });
    mkdirSync(HOME);
  }, 2 * STALE_MILLIS);
  try {
    return await work(path.join(HOME, 'data'));
  } finally {
    rmSync(HOME, { recursive: true });
  }
}

export async function withServer(dataDir, work, hiveconf = {}) {
  const server = await startServer({ dataDir, hiveconf });
  try {
    const client = await Client.connect(server.port);
    await work(client).finally(() => client.close());
  } finally {
    await server.stop();
  }
}

export const fill = (dataDir) => withServer(dataDir, (client) => client.run(...STATEMENTS));

/** One file, since git keeps no empty directories. */
function pack(directory) {
  const entries = readdirSync(directory, { recursive: true }).map((name) => {
    const entry = path.join(directory, name);
    return statSync(entry).isDirectory() ? { name } : { name, base64: readFileSync(entry, 'base64') };
  });
  return gzipSync(JSON.stringify(entries));
}

export function unpack(archive, directory) {
  for (const { name, base64 } of JSON.parse(gunzipSync(readFileSync(archive)))) {
    const entry = path.join(directory, name);
    mkdirSync(base64 === undefined ? entry : path.dirname(entry), { recursive: true });
    if (base64 !== undefined) writeFileSync(entry, base64, 'base64');
  }
}

if (process.argv[1] === import.meta.filename) {
  const { version } = JSON.parse(readFileSync(path.join(projectRoot, 'package.json')));
  await atFixedPath(async (dataDir) => {
    await fill(dataDir);
    writeFileSync(path.join(ARCHIVES, `${version}-schema-${METASTORE_MIGRATIONS.length}.json.gz`), pack(dataDir), {
      flag: 'wx',
    });
  });
}
