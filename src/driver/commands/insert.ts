import { analyzeInsert } from '../../compiler/analyzer/inserts.js';
import { indent } from '../../compiler/explain.js';
import type { StatementOf } from '../../compiler/syntax/statements.js';
import { unsupported } from '../../core/errors.js';
import { mapConcurrently, sumOf } from '../../core/lists.js';
import { fullName } from '../../core/names.js';
import { outputOf, type Plan } from '../../spi/plan.js';
import type { TableHandle } from '../../spi/storage-handler.js';
import type { Command, StatementContext } from '../command.js';
import { openTable, resolveTable } from '../lookup.js';
import { beginAnalysis, explain, withPrepared } from '../planning.js';

/** Writes the plan's rows and commits them; returns how many there were. */
async function write(table: TableHandle, analyzed: Plan, context: StatementContext): Promise<number> {
  const pending = await table.beginWrite?.({ columns: outputOf(analyzed), settings: context.settings });
  if (!pending) throw unsupported(`Writing to ${fullName(table.table)}`);
  try {
    const files = await withPrepared(analyzed, context, (plan) => context.engine.write(plan, pending.target, context));
    context.beginCommit();
    await pending.commit(files);
    return sumOf(files, (file) => file.rows);
  } finally {
    await pending.close();
  }
}

export async function insert(statement: StatementOf<'insert'>, context: StatementContext): Promise<Command> {
  const analysis = await beginAnalysis(statement, context);
  const inserts = await mapConcurrently(statement.clauses, async (clause) => {
    if (clause.overwrite) throw unsupported('INSERT OVERWRITE', undefined, clause.at);
    const table = await openTable(resolveTable(clause.table, context), context);
    return { table, plan: analyzeInsert(clause, table, analysis) };
  });
  const inTurn = <T>(work: (table: TableHandle, plan: Plan) => Promise<T>) =>
    mapConcurrently(inserts, ({ table, plan }) => work(table, plan), 1);
  return {
    run: async () => ({ modifiedRows: sumOf(await inTurn((table, plan) => write(table, plan, context)), Number) }),
    async explain(analyze) {
      const plans = await inTurn(async ({ table }, plan) => [
        `Insert into ${fullName(table)}`,
        ...indent(await explain(plan, analyze, context)),
      ]);
      return plans.flat();
    },
  };
}
