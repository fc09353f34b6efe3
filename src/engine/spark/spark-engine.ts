import { encodingOf, type BatchStream } from '../../core/data/column-batch.js';
import type { Value } from '../../core/data/values.js';
import { at } from '../../core/lists.js';
import type { Settings } from '../../core/settings/settings.js';
import type { FileStore } from '../../fs/file-store.js';
import { sql, type Operand, type Sql } from '../../functions/sql.js';
import type { ExecutionContext, ExecutionEngine } from '../../spi/engine.js';
import { outputOf, type Plan, type StoredRows } from '../../spi/plan.js';
import type { WriteTarget, WrittenFile } from '../../spi/write.js';
import { batchesOf, textRows, toBatchForm } from './batches.js';
import { SparkClient } from './connect/client.js';
import { queryPlan, type PlanResponse } from './connect/messages.js';
import { parseRemote } from './connect/remote.js';
import { fromAsciiText, toAsciiText } from './exact-text.js';
import { lowerExpr } from './lower-expr.js';
import { prepareLowering } from './lower-plan.js';
import { Statement } from './statement.js';
import { storeRows } from './stored-rows.js';
import { writeFiles } from './writers/write-files.js';

type Form = (value: Operand, settings: Settings) => Sql;

async function selectEach(plan: Plan, statement: Statement, form: Form): Promise<Sql> {
  const lowering = await prepareLowering(plan, statement);
  const items = outputOf(plan).map(
    (column, i) => sql`${form(lowerExpr(column, lowering), statement.settings)} AS result${i}`,
  );
  return sql`SELECT ${items} FROM (${lowering.plan(plan)})`;
}

/** Executes on a Spark cluster, through Spark Connect. The executors read and write the tables' files themselves. */
export class SparkEngine implements ExecutionEngine {
  private readonly client: SparkClient;

  constructor(
    settings: Settings,
    private readonly fileStore: FileStore,
    private readonly scratchDirectory: string,
  ) {
    this.client = new SparkClient(
      parseRemote(settings.text('skep.spark.remote')),
      settings.millis('skep.spark.connect.timeout'),
    );
  }

  /** Throws what `query` would refuse the plan with before it sends it to the cluster. */
  async check(plan: Plan, context: ExecutionContext): Promise<void> {
    await selectEach(plan, this.statement(context), toBatchForm);
  }

  /** Waits for the first rows, so that the statement counts as running while the cluster works. */
  async query(plan: Plan, context: ExecutionContext): Promise<BatchStream> {
    const closing = new AbortController();
    const responses = await this.select(plan, toBatchForm, {
      ...context,
      signal: AbortSignal.any([context.signal, closing.signal]),
    });
    const encodings = outputOf(plan).map(({ type }) => encodingOf(type));
    const batches = batchesOf(responses, (column) => at(encodings, column));
    const early = [await batches.next()];
    return {
      next: async () => (early.pop() ?? (await batches.next())).value,
      async close() {
        closing.abort();
        await batches.return(undefined);
      },
    };
  }

  async values(plan: Plan, context: ExecutionContext): Promise<Value[][]> {
    const columns = outputOf(plan);
    const rows = await textRows(await this.select(plan, toAsciiText, context));
    return rows.map((row) =>
      row.map((cell, i) => (typeof cell === 'string' ? fromAsciiText(cell, at(columns, i).type) : null)),
    );
  }

  write(plan: Plan, target: WriteTarget, context: ExecutionContext): Promise<WrittenFile[]> {
    return writeFiles(plan, target, this.statement(context));
  }

  async store(plan: Plan, context: ExecutionContext): Promise<StoredRows> {
    const statement = this.statement(context);
    const select = (await prepareLowering(plan, statement)).plan(plan);
    return storeRows(plan, select, this.scratchDirectory, statement);
  }

  close(): Promise<void> {
    return this.client.close();
  }

  private statement(context: ExecutionContext): Statement {
    return new Statement(context, this.fileStore, this.client);
  }

  private async select(plan: Plan, form: Form, context: ExecutionContext): Promise<AsyncIterable<PlanResponse>> {
    const statement = this.statement(context);
    const select = await selectEach(plan, statement, form);
    return this.client.execute(queryPlan(select, statement.views), statement);
  }
}
