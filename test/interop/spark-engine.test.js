import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { TPCH_QUERIES } from '../../bench/tpch/queries.js';
import { tpchFiles, tpchTables } from '../../bench/tpch/tables.js';
import { startServer } from '../../dist/index.js';
import { Client, wire } from '../support/client.js';
import { cuttingFront } from '../support/cutting-front.js';
import { useServer } from '../support/server.js';
import { freePort } from '../support/ports.js';
import { startCluster, until } from './spark/cluster.js';
import { restCall } from '../catalogs/support.js';
import { deleteEqual } from '../support/equality-deletes.js';
import { replaceDataFile } from '../support/foreign-files.js';
import { ORDERED_QUERIES, ORDERED_ROWS } from '../sql/row-order.js';
import { catalogFront, tlsFront } from './spark/fronts.js';
import { onEngine, ranOnSpark, REFUSALS, runOnSpark } from './spark/scripts.js';

/** As many as there is time for; spark-scripts.test.js runs all. */
const SCRIPTS = [
  'functions/casts.slt',
  'functions/operators.slt',
  'functions/text/hashes.slt',
  'queries/grouping.slt',
  'statements/shared-sources.slt',
];

/** Each of the two tasks hashes `count` times for each of its 30,000 rows. */
const hashing = (count, from = 'lineitem') => `SELECT l_linenumber AS line, max(md5(concat(l_comment, pos))) AS digest
  FROM ${from} LATERAL VIEW posexplode(split(space(${count}), ' ')) numbers AS pos, piece GROUP BY l_linenumber`;
const ENDLESS = hashing(5000);

/** The servers that a test starts trust the certificates in this file. */
const ROOTS = 'GRPC_DEFAULT_SSL_ROOTS_FILE_PATH';
const usualRoots = process.env[ROOTS];
const trustAsUsual = () => (usualRoots ? (process.env[ROOTS] = usualRoots) : delete process.env[ROOTS]);

describe('Spark as the engine, on a standalone cluster', () => {
  const options = { hiveconf: { 'hive.local.time.zone': 'UTC' } };
  let cluster, tpch, client, catalog, network, secured;
  before(async () => {
    tpch = tpchFiles(0.01, 2);
    options.webPort = await freePort();
    catalog = await catalogFront(options.webPort);
    cluster = await startCluster(catalog.port, 'spark.connect.authenticate.token open-sesame');
    network = await cuttingFront(cluster.port);
    const { port, certificateFile } = await tlsFront(network.port);
    process.env[ROOTS] = certificateFile;
    secured = `sc://localhost:${port}/;use_ssl=true`;
    options.hiveconf['skep.spark.remote'] = `${secured};token=open-sesame`;
    options.allowPaths = [tpch];
  });
  const fixture = useServer(options);
  before(async () => {
    client = await fixture.connect({ configuration: { 'set:hiveconf:hive.execution.engine': 'spark' } });
    await client.run(...tpchTables(tpch));
  });
  after(() => {
    trustAsUsual();
    cluster?.stop();
  });

  const embedded = async (query) => (await onEngine(client, 'tez', query)).rows;
  async function onSpark(statement) {
    const result = await client.execute(statement);
    assert.ok(ranOnSpark(result), result.log.join('\n'));
    return result;
  }
  async function sameOnBoth(query) {
    const [{ rows }, expected] = await Promise.all([onSpark(query), embedded(query)]);
    assert.deepEqual(rows, expected);
    return rows;
  }
  async function fromListedFiles(query) {
    const confOverlay = { 'skep.spark.iceberg.catalog': 'absent' };
    const result = await client.drain(await client.start(query, { confOverlay }));
    assert.ok(ranOnSpark(result));
    assert.doesNotMatch(result.log.join(), /REST catalog/);
    return result.rows;
  }
  const logged = (words) => cluster.workers.map((worker) => worker.count(words));
  const idle = () => until('the tasks to end', () => cluster.workers.every((worker) => worker.runningTasks() === 0));

  const isEveryWorkerBusy = () => cluster.workers.every((worker) => worker.runningTasks() > 0);

  /** Gives up as soon as the statement ends. */
  const whileRunning = (operationHandle, what, test) =>
    until(what, async () => {
      const status = await client.call('GetOperationStatus', { operationHandle, getProgressUpdate: true });
      assert.equal(status.operationState, wire.TOperationState.RUNNING_STATE, status.errorMessage);
      return test(status);
    });

  /** Starts a statement, and waits until both workers are at it. */
  async function underWay(statement) {
    await idle();
    const operationHandle = await client.start(statement);
    await until('a task on each worker', isEveryWorkerBusy);
    return operationHandle;
  }

  TPCH_QUERIES.forEach((query, i) => {
    it(`gives the embedded engine's rows for TPC-H query ${i + 1}`, async () => {
      assert.notEqual((await sameOnBoth(query))[0][0], null);
    });
  });

  it('has run tasks on both workers', () => {
    for (const finished of logged('Finished task')) assert.ok(finished > 10, `${finished} tasks`);
  });

  for (const name of SCRIPTS) {
    it(`gives Hive's answers in ${name}, or refuses as listed`, async () => {
      const { ran, refused, failures } = await runOnSpark(name, await fixture.connect());
      assert.deepEqual(failures, []);
      assert.ok(ran > refused.length);
      const listed = readFileSync(REFUSALS, 'utf8').split('\n');
      assert.deepEqual(
        refused.filter((feature) => !listed.includes(feature)),
        [],
      );
    });
  }

  it('keeps the orders that scripts count on', async () => {
    await client.run(...ORDERED_ROWS);
    for (const [name, query] of Object.entries(ORDERED_QUERIES))
      assert.deepEqual((await onSpark(query)).rows.map(String), ['0'], name);
  });

  it('plans a long chain that recomputes the filtered column at each step', async () => {
    const step = (i) => `c${i + 1} AS (SELECT CASE WHEN s = 'a${i}' THEN 'a${i + 1}' ELSE s END s FROM c${i})`;
    const steps = Array.from({ length: 200 }, (_, i) => step(i));
    const first = "c0 AS (SELECT concat('a', l_linenumber) s FROM lineitem LIMIT 10)";
    assert.deepEqual(await sameOnBoth(`WITH ${first}, ${steps} SELECT count(*) FROM c200 WHERE s = 'a200'`), [[10n]]);
  });

  it('streams a result of many batches, in order', async () => {
    const rows = await sameOnBoth(
      'SELECT l_orderkey, l_linenumber, l_comment, l_shipdate, l_tax > 0 FROM lineitem ORDER BY 1, 2',
    );
    assert.equal(rows.length, 60_175);
  });

  it('keeps text as text', async () => {
    const odd = String.raw`'\' \\ ` + "$' '{env:HOME} ` \\u0000 é😀'";
    await client.run('CREATE TABLE odd (`a``b` STRING) PARTITIONED BY (p STRING) STORED AS PARQUET');
    await onSpark(`INSERT INTO odd VALUES (${odd}, 'a b%20[*]?#é+{x}'), ('x', NULL)`);
    const rows = await sameOnBoth(`SELECT *, ${odd}, INPUT__FILE__NAME FROM odd ORDER BY 1`);
    assert.deepEqual(rows[0].slice(0, 3), [rows[0][2], 'a b%20[*]?#é+{x}', "' \\ ${env:HOME} ` \0 é😀"]);
  });

  for (const format of ['PARQUET', 'ORC', 'TEXTFILE']) {
    it(`writes a ${format} table that both engines read`, async () => {
      const source = `SELECT o_orderkey AS id, o_totalprice, o_orderdate, CAST(o_orderdate AS TIMESTAMP) AS placed,
        array(o_clerk, NULL) AS clerks, o_orderstatus AS status FROM orders WHERE o_orderkey < 200`;
      await onSpark(`CREATE TABLE copy_${format} PARTITIONED BY (status) STORED AS ${format} AS ${source}`);
      assert.deepEqual(
        await sameOnBoth(`SELECT * FROM copy_${format} ORDER BY id`),
        await embedded(`${source} ORDER BY id`),
      );
    });
  }

  it('puts rows in the same sorted buckets as the embedded engine', async () => {
    const layouts = [];
    for (const engine of ['spark', 'tez']) {
      await client.run(
        `CREATE TABLE buckets_${engine} (name STRING, id BIGINT) CLUSTERED BY (name) SORTED BY (id DESC) INTO 3 BUCKETS`,
      );
      await onEngine(client, engine, `INSERT INTO buckets_${engine} SELECT n_name, n_nationkey FROM nation`);
      layouts.push(
        [0, 1, 2].map((bucket) =>
          readFileSync(path.join(fixture.warehouse, `buckets_${engine}/00000${bucket}_0`), 'utf8'),
        ),
      );
    }
    assert.deepEqual(layouts[0], layouts[1]);
  });

  it('changes an Iceberg table as the embedded engine does, with one snapshot for each statement', async () => {
    const outcomes = [];
    for (const engine of ['spark', 'tez']) {
      const table = `lake_${engine}`;
      const statements = [
        `CREATE TABLE ${table} PARTITIONED BY SPEC (bucket(2, name)) STORED BY ICEBERG AS
           SELECT n_nationkey AS id, n_name AS name, map('region', array(n_regionkey)) AS facts FROM nation`,
        `DELETE FROM ${table} WHERE id % 5 = 0`,
        `UPDATE ${table} SET name = lower(name) WHERE id > 20`,
        `MERGE INTO ${table} t USING region ON id = r_regionkey WHEN MATCHED THEN UPDATE SET name = r_name
           WHEN NOT MATCHED THEN INSERT VALUES (r_regionkey, r_name, NULL)`,
      ];
      const results = [];
      for (const statement of statements) results.push(await onEngine(client, engine, statement));
      const rows = (await onEngine(client, engine, `SELECT * FROM ${table} ORDER BY id`)).rows;
      results.push(await onEngine(client, engine, `OPTIMIZE TABLE ${table} REWRITE DATA`));
      assert.ok(results.every((result) => ranOnSpark(result) === (engine === 'spark')));
      assert.deepEqual(await embedded(`SELECT * FROM ${table} ORDER BY id`), rows);
      outcomes.push({
        rows,
        counts: results.map(({ modifiedRows }) => modifiedRows),
        snapshots: await client.rows(`SELECT operation FROM default.${table}.snapshots ORDER BY committed_at`),
        files: await client.rows(
          `SELECT record_count, null_value_counts[1], lower_bounds[2], upper_bounds[2] FROM default.${table}.files ORDER BY 3`,
        ),
      });
    }
    assert.deepEqual(outcomes[0], outcomes[1]);
    assert.equal(outcomes[0].snapshots.length, 5);
  });

  it('records bounds that skip no file with a NaN or a negative zero', async () => {
    await client.run('CREATE TABLE floats (x DOUBLE) STORED BY ICEBERG');
    for (const rows of ["(1D), (CAST('NaN' AS DOUBLE)), (2D)", '(-0D), (3D)'])
      await onSpark(`INSERT INTO floats VALUES ${rows}`);
    const { rows, log } = await onEngine(client, 'tez', 'SELECT x FROM floats WHERE x > 5');
    assert.deepEqual(rows, [[NaN]]);
    assert.match(log.join(), /files 1\/2/);
    assert.deepEqual(await embedded('SELECT count(*) FROM floats WHERE x = 0'), [[1n]]);
    assert.deepEqual(await client.rows('SELECT max(x) FROM floats'), [[NaN]]);
  });

  it("reads Iceberg through Skep's REST catalog, at the snapshot that the statement pinned", async () => {
    await fixture.client.run(
      'CREATE TABLE served (id INT, at TIMESTAMP) PARTITIONED BY (p STRING) STORED BY ICEBERG STORED AS ORC',
      "INSERT INTO served VALUES (1, '2024-03-10 02:30:00', 'a'), (2, NULL, 'a'), (3, '2024-01-01', 'b')",
      'ALTER TABLE served CREATE TAG early',
      'DELETE FROM served WHERE id = 1',
    );
    const [[pinned]] = await embedded("SELECT snapshot_id FROM default.served.refs WHERE name = 'main'");
    const query = "SELECT id FROM served WHERE p = 'a' ORDER BY id";
    catalog.beforeLoad = () => fixture.client.run("INSERT INTO served VALUES (4, NULL, 'a')");
    const { rows, log } = await onSpark(query);
    assert.deepEqual(rows, [[2]]);
    assert.match(log.join(), new RegExp(`skep.default.served through the REST catalog, at snapshot ${pinned}`));
    assert.deepEqual(await client.rows('SELECT id FROM served ORDER BY id'), [[2], [3], [4]]);
    assert.deepEqual(await client.rows("SELECT * FROM default.served.tag_early WHERE at > '2024-02-01'"), [
      [1, '2024-03-10 02:30:00', 'a'],
    ]);
    assert.deepEqual(await client.rows('SELECT facts FROM lake_spark WHERE id = 7'), [['{"region":[3]}']]);
    await assert.rejects(fromListedFiles(query), /orc files on Spark is not supported/);
  });

  it('applies equality deletes by partition and sequence, through the catalog and from lists of files', async () => {
    await fixture.client.run(
      'CREATE TABLE equal (id INT, k STRING) PARTITIONED BY (p STRING) STORED BY ICEBERG',
      "INSERT INTO equal VALUES (1, 'a', 'x'), (2, NULL, 'x'), (3, 'b', 'x'), (4, 'a', 'y'), (5, NULL, 'y')",
    );
    await deleteEqual(fixture.client, 'equal', [2], "(0, 'a', 'x'), (0, NULL, 'x')");
    await fixture.client.run("INSERT INTO equal VALUES (6, 'a', 'x')", 'DELETE FROM equal WHERE id = 4');
    const query = 'SELECT id FROM equal ORDER BY id';
    assert.deepEqual(await sameOnBoth(query), [[3], [5], [6]]);
    assert.deepEqual(await fromListedFiles(query), [[3], [5], [6]]);
  });

  it('projects identity partitions and mapped names from lists of files', async () => {
    await fixture.client.run(
      'CREATE TABLE projected (id INT, s STRUCT<k: STRING, n: INT>, p STRING, x DOUBLE) STORED BY ICEBERG',
      "CREATE TABLE renamed STORED AS PARQUET AS SELECT 1 AS a, array(named_struct('b', 2)) AS l",
      'ALTER TABLE renamed CONVERT TO ICEBERG',
      'ALTER TABLE renamed CHANGE a b INT',
      'ALTER TABLE renamed CHANGE l.b a INT',
    );
    const fields = Object.entries({ p: 3, x: 4, 's.k': 5 }).map(([name, id]) => ({
      name,
      transform: 'identity',
      'source-id': id,
    }));
    const updates = [
      { action: 'add-spec', spec: { fields } },
      { action: 'set-default-spec', 'spec-id': -1 },
    ];
    await restCall(fixture.server, 'POST namespaces/default/tables/projected', { requirements: [], updates });
    for (const id of [1, 2])
      await embedded(`INSERT INTO projected SELECT ${id}, named_struct('k', 'k${id}', 'n', 5), 'p${id}', ${id}.5`);
    const ids = ', FIELD_IDS {id: 1, s: {__duckdb_field_id: 2, n: 6}}';
    await replaceDataFile(fixture.client, 'projected', 'SELECT 1 AS id, {n: 5} AS s', ids, "file_path LIKE '%p=p1%'");
    assert.deepEqual(await fromListedFiles('SELECT * FROM projected ORDER BY id'), [
      [1, '{"k":"k1","n":5}', 'p1', 1.5],
      [2, '{"k":"k2","n":5}', 'p2', 2.5],
    ]);
    assert.deepEqual(await fromListedFiles('SELECT * FROM renamed'), [[1, '[{"a":2}]']]);
  });

  it('clusters along the Hilbert curve into the same files as the embedded engine', async () => {
    const layouts = [];
    for (const engine of ['spark', 'tez']) {
      await fixture.client.run(`CREATE TABLE grid_${engine} STORED BY ICEBERG
        TBLPROPERTIES ('skep.clustering.max-rows-per-file' = '32') AS
        SELECT pos % 8 AS x, pos DIV 8 AS y FROM (SELECT posexplode(split(space(63), ' ')) AS (pos, piece)) cells`);
      const result = await onEngine(client, engine, `OPTIMIZE TABLE grid_${engine} REWRITE DATA HILBERT BY (x, y)`);
      assert.equal(ranOnSpark(result), engine === 'spark');
      const rows = await embedded(`SELECT INPUT__FILE__NAME, x, y FROM grid_${engine}`);
      const files = [...new Set(rows.map(([file]) => file))];
      layouts.push(files.map((name) => rows.flatMap(([file, ...cell]) => (file === name ? [cell] : []))).sort());
    }
    assert.equal(layouts[0].length, 2);
    assert.deepEqual(layouts[0], layouts[1]);
  });

  it('upserts into a Hudi table, and reads its latest files', async () => {
    await fixture.client.run(
      `CREATE TABLE trips (id INT, fare DECIMAL(6, 2), ts BIGINT) PARTITIONED BY (city STRING) STORED BY HUDI
         TBLPROPERTIES ('primaryKey' = 'id', 'preCombineField' = 'ts')`,
      "INSERT INTO trips VALUES (1, 1.5, 5, 'rome'), (2, 2.5, 5, 'rome'), (3, 3.5, 5, 'a/b')",
    );
    await onSpark("INSERT INTO trips VALUES (1, 9, 4, 'rome'), (2, 7.25, 6, 'rome'), (4, 4, 1, 'rome')");
    assert.deepEqual(await sameOnBoth('SELECT id, fare, city FROM trips ORDER BY id'), [
      [1, '1.50', 'rome'],
      [2, '7.25', 'rome'],
      [3, '3.50', 'a/b'],
      [4, '4.00', 'rome'],
    ]);
  });

  it('reads only the files in which an index has hits', async () => {
    await fixture.client.run(
      'CREATE TABLE people (id INT, name STRING)',
      "INSERT INTO people VALUES (1, 'ann'), (2, 'bob')",
      "INSERT INTO people VALUES (3, 'cy')",
      "CREATE INDEX by_id ON TABLE people (id) AS 'COMPACT'",
    );
    const { rows, log } = await onSpark('SELECT name FROM people WHERE id = 2');
    assert.deepEqual(rows, [['bob']]);
    assert.match(log.join(), /files 1\/2/);
  });

  it('filters an ORC file by the type that its column has now', async () => {
    await fixture.client.run(
      'CREATE TABLE widened (n INT) STORED AS ORC',
      'INSERT INTO widened VALUES (1)',
      'ALTER TABLE widened CHANGE n n DOUBLE',
    );
    assert.deepEqual(await sameOnBoth('SELECT n FROM widened WHERE n < 1.5'), [[1]]);
  });

  it('says so when Spark does not take the token, or its certificate is not trusted', async () => {
    async function assertRefused(token, message) {
      const server = await startServer({ hiveconf: { 'skep.spark.remote': `${secured};token=${token}` } });
      const session = await Client.connect(server.port);
      await assert.rejects(onEngine(session, 'spark', 'SELECT 1'), message).finally(server.close);
    }
    await assertRefused('wrong', /did not take the token in skep.spark.remote/);
    trustAsUsual();
    await assertRefused('open-sesame', /cannot be reached.*self.signed certificate/);
  });

  it('lets `auto` pick by size, and fall back on what Spark refuses', async () => {
    const auto = await fixture.connect();
    await auto.run('SET hive.execution.engine=auto', 'SET skep.spark.auto.threshold.bytes=100000');
    assert.ok(!ranOnSpark(await auto.execute('SELECT max(n_name) FROM nation')));
    assert.ok(ranOnSpark(await auto.execute('SELECT max(o_clerk) FROM orders')));
    const { rows, log } = await auto.execute('SELECT max(soundex(o_clerk)) FROM orders');
    assert.deepEqual(rows, [['C462']]);
    assert.match(log.join(), /Engine: embedded, because Spark refuses this: The function soundex/);
  });

  it("reports progress, and cancelling stops Spark's tasks", async () => {
    await idle();
    // The endless stage cannot start before that of the subquery has finished.
    const operationHandle = await client.start(
      hashing(
        'times',
        '(SELECT * FROM lineitem, (SELECT int(max(r_regionkey)) * 1250 AS times FROM region) once) joined',
      ),
    );
    await whileRunning(operationHandle, 'progress', (status) => status.progressUpdateResponse.progressedPercentage > 0);
    await whileRunning(operationHandle, 'a task on each worker', isEveryWorkerBusy);
    await client.call('CancelOperation', { operationHandle });
    assert.equal((await client.finish(operationHandle)).operationState, wire.TOperationState.CANCELED_STATE);
    await idle();
  });

  it('stops a write soon after it has too many partitions', async () => {
    await client.run(
      'CREATE TABLE scattered (n INT) PARTITIONED BY (p BIGINT)',
      'SET hive.exec.max.dynamic.partitions=5',
    );
    await assert.rejects(
      client.run('INSERT INTO scattered SELECT count(*), l_orderkey FROM lineitem GROUP BY l_orderkey'),
      /partitions created is at least \d{2,3}, which is more than 5/,
    );
    await client.run('RESET hive.exec.max.dynamic.partitions');
    await idle();
    assert.deepEqual(await embedded('SHOW PARTITIONS scattered'), []);
  });

  it("stops Spark's tasks at a time-out", async () => {
    const operationHandle = await client.start(ENDLESS, { queryTimeout: 3 });
    assert.equal((await client.finish(operationHandle)).operationState, wire.TOperationState.TIMEDOUT_STATE);
    await idle();
  });

  it('gives each row once, and runs a write once, when its connection is cut', async () => {
    const query = 'SELECT l_orderkey, l_linenumber, l_comment FROM lineitem ORDER BY l_orderkey, l_linenumber';
    network.cutAfter(1, 900_000);
    await sameOnBoth(query).finally(() => network.cutAfter(Infinity));
    assert.ok(network.cuts > 2, `${network.cuts} cuts`);

    await client.run('CREATE TABLE written_once (line INT, digest STRING) STORED AS PARQUET');
    const started = () => cluster.workers.reduce((sum, worker) => sum + worker.count('Running task'), 0);
    async function tasksOfWrite(bytesBeforeCut) {
      await idle();
      const before = started();
      network.cutAfter(bytesBeforeCut);
      await onSpark(`INSERT INTO written_once ${hashing(3)}`);
      return started() - before;
    }
    const [cuts, usual] = [network.cuts, await tasksOfWrite(Infinity)];
    assert.deepEqual([await tasksOfWrite(1), await tasksOfWrite(500)], [usual, usual]);
    assert.equal(network.cuts, cuts + 2);
    assert.deepEqual(await embedded('SELECT DISTINCT count(*) FROM written_once GROUP BY line'), [[3n]]);
  });

  it('gives the same rows when a worker is killed during a query', async () => {
    const query = `${hashing(60)} ORDER BY line`;
    const operationHandle = await underWay(query);
    cluster.workers[0].kill();
    assert.deepEqual((await client.drain(operationHandle)).rows, await embedded(query));
    assert.equal(cluster.workers[0].runningTasks(), 1);
    cluster.workers.shift();
  });

  it('fails a write clearly when the cluster dies, and leaves the table whole', async () => {
    await client.run('CREATE TABLE kept (line INT, digest STRING) STORED BY ICEBERG');
    await embedded("INSERT INTO kept VALUES (0, 'before')");
    const operationHandle = await underWay(`INSERT OVERWRITE TABLE kept ${ENDLESS}`);
    cluster.connect.kill();
    await assert.rejects(client.drain(operationHandle), /Spark at localhost:\d+ cannot be reached, or was lost/);
    await assert.rejects(client.execute('SELECT * FROM kept'), /cannot be reached/);
    assert.deepEqual(await embedded('SELECT * FROM kept'), [[0, 'before']]);
  });
});
