import { analyzeInsert } from '../../compiler/analyzer/inserts.js';
import { indent } from '../../compiler/explain.js';
import type { InsertClause, StatementOf } from '../../compiler/syntax/statements.js';
import { invalid } from '../../core/errors.js';
import { mapConcurrently } from '../../core/lists.js';
import { fullName } from '../../core/names.js';
import type { Value } from '../../core/values.js';
import type { TableHandle } from '../../spi/storage-handler.js';
import type { Command, StatementContext } from '../command.js';
import { openTable, resolveTable } from '../lookup.js';
import { beginAnalysis, evaluateConstant, explain } from '../planning.js';
import { runWrites, tableWrite } from '../writing.js';

async function partitionValues({ partition }: InsertClause, table: TableHandle, context: StatementContext) {
  const values = new Map<string, Value | undefined>();
  for (const { column, value } of partition) {
    const type = table.columns.find(({ name }) => name === column)?.type;
    values.set(column, value && (await evaluateConstant(value, type, context)));
  }
  return values;
}

export async function insert(statement: StatementOf<'insert'>, context: StatementContext): Promise<Command> {
  const analysis = await beginAnalysis(statement, context);
  const writes = await mapConcurrently(statement.clauses, async (clause) => {
    const target = resolveTable(clause.table, context);
    if (target.view) throw invalid('A view cannot be used as target table for LOAD or INSERT', clause.at);
    const table = await openTable(target, context, { part: clause.table.part });
    const plan = analyzeInsert(clause, table, analysis);
    const { overwrite, ifNotExists } = clause;
    const mode = { overwrite, ifNotExists, partition: await partitionValues(clause, table, context) };
    return { ...tableWrite(table, plan, mode, context), title: `Insert into ${fullName(target)}` };
  });
  return {
    run: async () => ({ modifiedRows: await runWrites(writes, context) }),
    async explain(analyze) {
      const lines: string[] = [];
      for (const { title, plan } of writes) lines.push(title, ...indent(await explain(plan, analyze, context)));
      return lines;
    },
  };
}
