// The files that every system reads. They are written once, into .cache/.
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { startServer } from '../../dist/index.js';
import { cache } from '../../test/interop/tools.js';
import { writeLogs } from '../logs/table.js';
import { TPCH_TABLES, tpchFiles, tpchTables } from '../tpch/tables.js';
import { Client } from './client.js';

export const EVENT_COUNT = 2_000_000;
export const EVENT_COLUMNS = 'id BIGINT, kind INT, amount DOUBLE, label STRING';

/** A directory of .cache/, which `write` fills unless an earlier run did. */
export async function cached(name, write) {
  const directory = path.join(cache, name);
  const stamp = path.join(directory, 'complete');
  if (existsSync(stamp)) return directory;
  rmSync(directory, { recursive: true, force: true });
  mkdirSync(directory, { recursive: true });
  await write(directory);
  writeFileSync(stamp, '');
  return directory;
}

/** The same, filled by statements on Skep. */
export const written = (name, statementsFor) =>
  cached(name, async (directory) => {
    const statements = await statementsFor(directory);
    const server = await startServer({ allowPaths: [cache] });
    const client = await Client.connect(server.port);
    for (const statement of statements) await client.execute(statement);
    await client.close();
    await server.stop();
  });

/** The directory of the Parquet files of `logs`. */
export async function logFiles(rows) {
  const directory = await cached(`bench-logs-${rows}`, (root) => {
    mkdirSync(path.join(root, 'logs'));
    return writeLogs(path.join(root, 'logs'), rows);
  });
  return path.join(directory, 'logs');
}

/** The newest metadata file of the Iceberg table in `directory`. */
export function icebergMetadata(directory) {
  const versions = readdirSync(path.join(directory, 'metadata')).filter((file) => file.endsWith('.metadata.json'));
  return path.join(directory, 'metadata', versions.sort().at(-1));
}

/** A directory of Parquet files, in the order of `id`. */
export async function eventFiles() {
  const numbers = (count) => `(SELECT posexplode(split(space(${count - 1}), ' ')) AS (n, blank))`;
  const directory = await written('bench-events', (root) => [
    `CREATE EXTERNAL TABLE events STORED AS PARQUET LOCATION '${root}/events' AS
     SELECT CAST(n AS BIGINT) AS id, n % 100 AS kind, CAST(n * 37 % 10000 AS DOUBLE) / 4 AS amount, concat('event-label-', n) AS label
     FROM (SELECT a.n * 1000 + b.n AS n FROM ${numbers(EVENT_COUNT / 1000)} a, ${numbers(1000)} b) numbers ORDER BY id`,
  ]);
  return path.join(directory, 'events');
}

/** The TPC-H tables in Iceberg: each one's name, metadata file and directory of data files. */
export async function icebergTables(scale) {
  const directory = await written(`bench-tpch-${scale}`, (root) => [
    ...tpchTables(tpchFiles(scale, Math.ceil(scale))),
    ...TPCH_TABLES.map(
      (name) =>
        `CREATE EXTERNAL TABLE ice_${name} STORED BY ICEBERG LOCATION '${root}/${name}' AS SELECT * FROM ${name}`,
    ),
  ]);
  return TPCH_TABLES.map((name) => ({
    name,
    metadata: icebergMetadata(path.join(directory, name)),
    data: path.join(directory, name, 'data'),
  }));
}
