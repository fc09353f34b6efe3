import { randomUUID } from 'node:crypto';
import { DuckDBInstance } from '@duckdb/node-api';
import { encodingOf, type BatchStream } from '../../core/data/column-batch.js';
import type { Value } from '../../core/data/values.js';
import { at, sumOf } from '../../core/lists.js';
import { Pacer } from '../../core/runtime/pacer.js';
import { decodesBytes } from '../../functions/duckdb/utf8.js';
import { identifier, sql, typed, type Operand, type Sql } from '../../functions/sql.js';
import type { ExecutionContext, ExecutionEngine } from '../../spi/engine.js';
import type { ColumnRef } from '../../spi/expr.js';
import { nodesOf } from '../../spi/plan-traversal.js';
import { outputOf, type Plan, type StoredRows } from '../../spi/plan.js';
import { scanLimits } from '../../spi/scan-limits.js';
import type { WriteTarget, WrittenFile } from '../../spi/write.js';
import { bytesOf, mostThreadsUnder } from '../memory-limit.js';
import { columnName, storedRowsOf } from '../relations.js';
import { batchReader, toBatchForm } from './batches.js';
import { ConnectionPool } from './connection-pool.js';
import { connected, Connection } from './connection.js';
import { chooseSubqueryJoins } from './correlated-subqueries.js';
import { fromExactText, toExactText } from './exact-text.js';
import { HostCalls } from './host-calls/host-calls.js';
import { withLateProjection } from './late-projection.js';
import { lowerExpr, type Lowering } from './lower-expr.js';
import { createLowering, onlyRenames } from './lower-plan.js';
import { lowerScan } from './lower-scan.js';
import { isLongValues, lowerLongValues } from './lower-values.js';
import { runWithRetry, streamWithRetry } from './parquet-retry.js';
import { shareRepeatedWork } from './shared-work.js';
import { convertsBinary } from './stray-bytes.js';
import { DecodedCache } from './transcoding/decoded-cache.js';
import { queryInPortions, shortenedScans } from './transcoding/portions.js';
import { writeFiles } from './writers/write-files.js';

export interface DuckDbOptions {
  /** Where the engine spills. */
  readonly scratchDirectory: string;
  readonly memoryLimit: string;
}

async function prepareLowering(plan: Plan, connection: Connection): Promise<Lowering> {
  const pacer = new Pacer(connection);
  const evaluate = async (count: Plan) =>
    Number((await connection.rows(await selectEach(count, connection, toExactText)))[0]?.[0]);
  const shortened = await shortenedScans(plan, evaluate, connection);
  const sources = new Map<Plan, Sql>();
  const lowering = createLowering(plan, connection.settings, sources, () => connection.mayHaveStrayBytes);
  const [limits, nodes] = [scanLimits(plan), nodesOf(plan)];
  const splits = nodes.flatMap((node) => (node.kind === 'scan' && node.planned?.splits) || []);
  connection.reportProgress(sumOf(splits, ({ bytes }) => bytes));
  connection.convertsBinary = nodes.some(
    (node) => convertsBinary(node) || (node.kind === 'materialize' && storedRowsOf(node).mayHaveStrayBytes),
  );
  for (const node of new Set(nodes)) {
    if (pacer.isDue()) await pacer.pause();
    if (node.kind === 'scan')
      sources.set(node, await lowerScan(shortened.get(node) ?? node, connection, limits.get(node)));
    else if (node.kind === 'materialize')
      storedRowsOf(node).layoutsWithStrayBytes?.forEach((layout) => connection.layoutsWithStrayBytes.add(layout));
    else if (isLongValues(node)) sources.set(node, await lowerLongValues(node, lowering, connection));
  }
  connection.convertsBinary ||= [...sources.values()].some(decodesBytes);
  await chooseSubqueryJoins(nodes, connection);
  shareRepeatedWork(plan, lowering, sources);
  if (pacer.isOverdue()) await pacer.pause();
  connection.measureProgress();
  return lowering;
}

async function selectEach(query: Plan, connection: Connection, form: (value: Operand) => Sql): Promise<Sql> {
  const plan = withLateProjection(query);
  const isInForm = (column: ColumnRef) => form(typed(columnName(column), column.type)).text === columnName(column).text;
  // Each SELECT takes time to plan.
  if (plan.kind === 'project' && outputOf(plan).every(isInForm))
    return (await prepareLowering(plan, connection)).plan(plan);
  // A result's type may spell the names of fields in its own way.
  const [source, results] = onlyRenames(plan)
    ? [plan.input, plan.assignments.map(({ column, expr }) => ({ ...expr, type: column.type }))]
    : [plan, outputOf(plan)];
  const lowering = await prepareLowering(source, connection);
  return sql`SELECT ${results.map((result) => form(lowerExpr(result, lowering)))} FROM (${lowering.plan(source)})`;
}

/** Executes on this machine. It keeps nothing past a statement: every table is files that a handler names. */
export class DuckDbEngine implements ExecutionEngine {
  private readonly hostFunctions = new Set<string>();
  private readonly connections = new Set<Connection>();
  private hostCalls: Promise<HostCalls> | undefined;

  private constructor(
    private readonly pool: ConnectionPool,
    private readonly scratchDirectory: string,
    private readonly memoryLimit: string,
  ) {}

  static async start({ scratchDirectory, memoryLimit }: DuckDbOptions): Promise<DuckDbEngine> {
    const instance = await DuckDBInstance.create(':memory:', {
      temp_directory: scratchDirectory,
      autoinstall_known_extensions: 'false',
      autoload_known_extensions: 'false',
      // It stores nothing, so one statement's internal error need not fail every later one.
      disable_database_invalidation: 'true',
      // It would keep every file that was read in memory.
      enable_external_file_cache: 'false',
      // It gets only local files, which are quicker to read than to hand to another thread.
      async_threads: '0',
      ...(memoryLimit === '' ? {} : { memory_limit: memoryLimit }),
    });
    const setup = await instance.connect();
    // Time zones are explicit in the SQL, so the engine's own must never show.
    await setup.run("SET GLOBAL TimeZone = 'UTC'; SET GLOBAL Calendar = 'gregorian'");
    // Past this many partitions DuckDB starts second files, and a bucket must be one file.
    await setup.run('SET GLOBAL partitioned_write_max_open_files = 4096');
    if (memoryLimit !== '')
      await setup.run(`SET GLOBAL threads = least(current_setting('threads'), ${mostThreadsUnder(memoryLimit)})`);
    setup.closeSync();
    return new DuckDbEngine(new ConnectionPool(instance), scratchDirectory, memoryLimit);
  }

  query(plan: Plan, context: ExecutionContext): Promise<BatchStream> {
    return queryInPortions(plan, (...args) => this.queryAtOnce(...args), context);
  }

  private async queryAtOnce(plan: Plan, context: ExecutionContext): Promise<BatchStream> {
    const encodings = outputOf(plan).map(({ type }) => encodingOf(type));
    const chunks = await streamWithRetry(
      plan,
      () => this.connect(context),
      (connection) => selectEach(plan, connection, (value) => toBatchForm(value, context.settings)),
    );
    return { next: batchReader(chunks.next, encodings), close: chunks.close };
  }

  values(plan: Plan, context: ExecutionContext): Promise<Value[][]> {
    const columns = outputOf(plan);
    return this.execute(plan, context, async (connection) => {
      const rows = await connection.rows(await selectEach(plan, connection, toExactText));
      return rows.map((row) =>
        row.map((cell, i) => (typeof cell === 'string' ? fromExactText(cell, at(columns, i).type) : null)),
      );
    });
  }

  write(plan: Plan, target: WriteTarget, context: ExecutionContext): Promise<WrittenFile[]> {
    return this.execute(plan, context, async (connection) =>
      writeFiles(plan, target, await prepareLowering(plan, connection), connection),
    );
  }

  /** In a table in memory, which spills as a sort does. */
  store(plan: Plan, context: ExecutionContext): Promise<StoredRows> {
    const name = `stored_${randomUUID()}`;
    const connect = () => this.connect({ settings: context.settings, signal: new AbortController().signal });
    const release = () =>
      connected(connect, async (connection) => {
        await connection.run(sql`DROP TABLE IF EXISTS ${identifier(name)}`);
      });
    return this.execute(plan, context, async (connection) => {
      const lowering = await prepareLowering(plan, connection);
      await connection.run(sql`CREATE TABLE ${identifier(name)} AS ${lowering.plan(plan)}`);
      const { mayHaveStrayBytes, layoutsWithStrayBytes } = connection;
      return { plan, name, isOnCluster: false, mayHaveStrayBytes, layoutsWithStrayBytes, release };
    });
  }

  async forgetFiles(locations: readonly string[]): Promise<void> {
    await DecodedCache.find(this.scratchDirectory)?.discard(locations);
  }

  forgetChangedFiles(): void {
    DecodedCache.find(this.scratchDirectory)?.sweep();
  }

  async memoryInUse(): Promise<number> {
    return Number(await this.administer(sql`SELECT sum(memory_usage_bytes) FROM duckdb_memory()`));
  }

  async leaveMemory(bytes: number): Promise<void> {
    const whole = bytesOf(this.memoryLimit);
    await this.administer(sql`SET GLOBAL memory_limit = '${Math.floor(Math.max(whole - bytes, whole / 4))} bytes'`);
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.connections].map((connection) => connection.close()));
    this.pool.close();
    DecodedCache.find(this.scratchDirectory)?.close();
  }

  /** Runs a statement that is no user's, and gives its first value. */
  private async administer({ text }: Sql): Promise<unknown> {
    const pooled = await this.pool.take();
    try {
      return (await pooled.raw.runAndReadAll(text)).getRowsJS()[0]?.[0];
    } finally {
      this.pool.giveBack(pooled, true);
    }
  }

  /** On a connection of its own, which no cancel interrupts. */
  private async installHostCalls(): Promise<HostCalls> {
    const [hostCalls, setup] = [new HostCalls(), await this.pool.take()];
    await hostCalls.install(setup.raw);
    this.pool.giveBack(setup, true);
    return hostCalls;
  }

  private execute<T>(plan: Plan, context: ExecutionContext, work: (connection: Connection) => Promise<T>): Promise<T> {
    return runWithRetry(plan, () => this.connect(context), work);
  }

  private async connect(context: ExecutionContext): Promise<Connection> {
    const pooled = await this.pool.take();
    const connection = new Connection(
      pooled,
      (isReusable) => this.pool.giveBack(pooled, isReusable),
      this.hostFunctions,
      () => (this.hostCalls ??= this.installHostCalls()),
      this.scratchDirectory,
      context,
    );
    this.connections.add(connection);
    connection.onClose(() => void this.connections.delete(connection));
    return connection;
  }
}
