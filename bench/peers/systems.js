// The systems that are compared. `start` gives `connect`, `stop` and, for a server, its `port` and `pid`.
// `declare` has the statements that differ among them; a system that lacks one sits that work out.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { openSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DuckDBInstance } from '@duckdb/node-api';
import { Settings } from '../../dist/core/settings/settings.js';
import { startServer } from '../../dist/index.js';
import { java } from '../../test/interop/java.js';
import { icebergRuntime } from '../../test/interop/spark-iceberg.js';
import { cache, sparkHome } from '../../test/interop/tools.js';
import { hiveLauncher } from '../../test/oracle/hive.js';
import { freePort } from '../../test/support/ports.js';
import { projectRoot, temporaryDirectory } from '../../test/support/server.js';
import { Client } from './client.js';
import { EVENT_COLUMNS } from './data.js';

const SERVE_NICENESS = new Settings().text('skep.engine.niceness');
const JVM_HEAP = '4g';
const START_LIMIT_MS = 300_000;

const HIVEQL = {
  events: (directory) => `CREATE EXTERNAL TABLE events (${EVENT_COLUMNS}) STORED AS PARQUET LOCATION '${directory}'`,
  native: { table: 'notes', create: 'CREATE TABLE notes (id INT, note STRING) STORED AS PARQUET' },
};

const skepIcebergTable = (name, metadata) =>
  `CREATE EXTERNAL TABLE ${name} STORED BY ICEBERG TBLPROPERTIES ('metadata_location'='${metadata}')`;

const sparkIcebergTable = (name, metadata) =>
  `CALL lake.system.register_table('${name.replace('lake.', '')}', '${metadata}')`;

const skep = ({ memoryLimit }) => ({
  name: 'Skep',
  starts: 9,
  async start() {
    const hiveconf = { 'skep.engine.memory.limit': memoryLimit, 'skep.engine.niceness': SERVE_NICENESS };
    const server = await startServer({ allowPaths: [cache, path.join(projectRoot, 'bench')], hiveconf });
    return { ...server, connect: () => Client.connect(server.port) };
  },
  declare: {
    ...HIVEQL,
    iceberg: { table: 'ice_notes', create: 'CREATE TABLE ice_notes (id INT, note STRING) STORED BY ICEBERG' },
    icebergTable: skepIcebergTable,
    tpch: (tables) => tables.map(({ name, metadata }) => skepIcebergTable(name, metadata)),
    logs: ['SET hive.local.time.zone=UTC'],
  },
});

/** Resolves once the server that `child` is gives a session. */
async function jvmServer(child, port, log) {
  const closed = once(child, 'close');
  const kill = () => child.kill('SIGKILL');
  process.prependOnceListener('exit', kill);
  const connect = () => Client.connect(port);
  // An idle JVM still compiles and collects, which would slow the system whose turn it is.
  const [suspend, resume] = [() => child.kill('SIGSTOP'), () => child.kill('SIGCONT')];
  const server = { port, pid: child.pid, connect, suspend, resume, stop: () => (kill(), closed) };
  for (const deadline = Date.now() + START_LIMIT_MS; ; await sleep(25)) {
    const client = await connect().catch(() => undefined);
    if (client) return client.close().then(() => server);
    if (child.exitCode !== null || Date.now() > deadline)
      throw new Error(`The server did not start:\n${readFileSync(log, 'utf8').slice(-4000)}`);
  }
}

function spark() {
  const [home, runtime] = [sparkHome(), icebergRuntime()];
  return {
    name: 'Spark',
    starts: 3,
    async start() {
      const [directory, port] = [temporaryDirectory(), await freePort()];
      const settings = {
        'spark.master': 'local[*]',
        'spark.driver.memory': JVM_HEAP,
        'spark.driver.extraClassPath': runtime,
        'spark.ui.enabled': false,
        // It must not take its executor for dead after the other systems' turns.
        'spark.network.timeout': '1h',
        'spark.log.level': 'ERROR',
        'spark.sql.shuffle.partitions': 4,
        'spark.sql.extensions': 'org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions',
        'spark.sql.catalog.lake': 'org.apache.iceberg.spark.SparkCatalog',
        'spark.sql.catalog.lake.type': 'hadoop',
        'spark.sql.catalog.lake.warehouse': path.join(directory, 'lake'),
      };
      const hiveconf = { 'hive.server2.thrift.bind.host': '127.0.0.1', 'hive.server2.thrift.port': port };
      const flags = (flag, values) => Object.entries(values).flatMap((pair) => [flag, pair.join('=')]);
      const server = ['--class', 'org.apache.spark.sql.hive.thriftserver.HiveThriftServer2', 'spark-internal'];
      const log = path.join(directory, 'spark.log');
      const output = openSync(log, 'w');
      const child = spawn(
        path.join(home, 'bin/spark-submit'),
        [...flags('--conf', settings), ...server, ...flags('--hiveconf', hiveconf)],
        {
          cwd: directory,
          env: {
            ...process.env,
            JAVA_HOME: path.resolve(java(), '../..'),
            SPARK_HOME: home,
            SPARK_LOCAL_IP: '127.0.0.1',
          },
          stdio: ['ignore', output, output],
        },
      );
      return jvmServer(child, port, log);
    },
    declare: {
      ...HIVEQL,
      iceberg: {
        table: 'lake.bench.notes',
        create: 'CREATE TABLE lake.bench.notes (id INT, note STRING) USING iceberg',
      },
      tpch: (tables) => [
        ...tables.map(({ name, metadata }) => sparkIcebergTable(`lake.tpch.${name}`, metadata)),
        'USE lake.tpch',
      ],
      icebergTable: sparkIcebergTable,
      // As in Hive, a bad cast is then NULL and no error.
      logs: [
        'SET spark.sql.ansi.enabled=false',
        'SET TIME ZONE "UTC"',
        'SET hive.exec.dynamic.partition.mode=nonstrict',
      ],
    },
  };
}

/** It has only local MapReduce, on which Hive 4 does not support Iceberg. */
function hive() {
  const launch = hiveLauncher([`-Xmx${JVM_HEAP}`]);
  return {
    name: 'Hive',
    starts: 1,
    async start() {
      const port = await freePort();
      const { child, log } = launch(port);
      return jvmServer(child, port, log);
    },
    declare: HIVEQL,
  };
}

/** In this process, with no protocol, catalog or commit: the limit of what Skep could do. */
const duckdb = ({ memoryLimit }) => ({
  name: 'DuckDB',
  async start() {
    const options = { temp_directory: temporaryDirectory(), ...(memoryLimit && { memory_limit: memoryLimit }) };
    const instance = await DuckDBInstance.create(':memory:', options);
    const inDialect = (statement) => statement.replace(/date_sub\((DATE '[\d-]+'), (\d+)\)/, '$1 - $2');
    async function connect() {
      const connection = await instance.connect();
      return {
        /** Fetches the chunks, and reads no value. */
        async execute(statement) {
          const result = await connection.stream(inDialect(statement));
          while ((await result.fetchChunk())?.rowCount);
          result.closeSync();
        },
        rows: async (statement) => (await connection.runAndReadAll(inDialect(statement))).getRowsJson(),
        close: () => connection.closeSync(),
      };
    }
    return { connect, stop: () => instance.closeSync() };
  },
  declare: {
    events: (directory) => `CREATE VIEW events AS FROM read_parquet('${directory}/*')`,
    tpch: (tables) => tables.map(({ name, data }) => `CREATE VIEW ${name} AS FROM read_parquet('${data}/*.parquet')`),
  },
});

export const SYSTEMS = { skep, duckdb, spark, hive };
