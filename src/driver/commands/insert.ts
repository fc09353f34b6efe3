import type { Analysis } from '../../compiler/analyzer/analysis.js';
import { analyzeInsert, withSharedFrom } from '../../compiler/analyzer/inserts.js';
import { analyzeQuery } from '../../compiler/analyzer/queries.js';
import { indent } from '../../compiler/explain.js';
import { checkStrictly } from '../../compiler/strict-checks.js';
import type { DirectoryClause, InsertClause, StatementOf } from '../../compiler/syntax/statements.js';
import type { Value } from '../../core/data/values.js';
import { executionError, semanticError } from '../../core/errors.js';
import { at, mapConcurrently } from '../../core/lists.js';
import { fullName } from '../../core/names.js';
import { Pacer } from '../../core/runtime/pacer.js';
import type { Table } from '../../spi/catalog.js';
import { beginAnalysis } from '../analysis/analysis.js';
import { openTable, resolveTarget } from '../analysis/lookup.js';
import type { Command, StatementContext } from '../command.js';
import { explainEach } from '../execution/explaining.js';
import { runWrites, tableWrite, writeRequest, type Write } from '../execution/writing.js';
import { autoUpdateIndexes } from './indexes/rebuild.js';
import { evaluatePartitionValue } from './tables/partition-clauses.js';
import { resolveFormat } from './tables/storage-formats.js';

type TitledWrite = Write & { readonly title: string; readonly table?: Table };

const needingRows = (write: Write): Write => ({
  ...write,
  async begin() {
    const pending = await write.begin();
    return {
      ...pending,
      commit(files, runner) {
        if (files.length > 0) return pending.commit(files, runner);
        throw executionError('This query creates no partitions, and hive.error.on.empty.partition is true');
      },
    };
  },
});

async function intoTable(clause: InsertClause, analysis: Analysis, context: StatementContext): Promise<TitledWrite> {
  const target = await resolveTarget(clause.table, clause.at, context);
  if (target.isExternal && !context.settings.flag('hive.insert.into.external.tables'))
    throw semanticError(10071, `Inserting into a external table is not allowed ${target.name}`, clause.at);
  const table = await openTable(target, context, { part: clause.table.part });
  const plan = await analyzeInsert(clause, table, analysis, new Pacer(context.signal));
  const partition = new Map<string, Value | undefined>();
  for (const { column: name, value } of clause.partition) {
    const column = table.columns.find((each) => each.name === name);
    partition.set(name, value && column && (await evaluatePartitionValue(value, column, context)));
  }
  const { overwrite, ifNotExists } = clause;
  const write = tableWrite(table, plan, { overwrite, ifNotExists, partition }, context);
  const isDynamic = target.partitionColumns.some(({ name }) => partition.get(name) === undefined);
  const needsRows = isDynamic && context.settings.flag('hive.error.on.empty.partition');
  return { ...(needsRows ? needingRows(write) : write), title: `Insert into ${fullName(target)}`, table: target };
}

function intoDirectory(
  { directory, format, query }: DirectoryClause,
  analysis: Analysis,
  context: StatementContext,
): TitledWrite {
  const { plan } = analyzeQuery(query, analysis);
  const storage = resolveFormat(format, context.settings);
  const request = writeRequest(plan, { overwrite: true }, context);
  context.guard.replaceable(directory);
  return {
    plan,
    title: `Insert into ${directory}`,
    begin: () => context.catalog.nativeWriter.beginDirectoryWrite(directory, storage, request),
  };
}

export async function insert(statement: StatementOf<'insert'>, context: StatementContext): Promise<Command> {
  const analysis = withSharedFrom(statement, await beginAnalysis(statement, context));
  const writes = await mapConcurrently(statement.clauses, async (clause) => {
    const write =
      'directory' in clause ? intoDirectory(clause, analysis, context) : await intoTable(clause, analysis, context);
    checkStrictly(clause.query, write.plan, context.settings);
    return write;
  });
  return {
    async run() {
      const modifiedRows = await runWrites(writes, context);
      for (const { table } of writes) if (table) await autoUpdateIndexes(table, context);
      return { modifiedRows };
    },
    async explain(analyze) {
      const lines = await explainEach(
        writes.map(({ plan }) => plan),
        analyze,
        context,
      );
      return writes.flatMap(({ title }, i) => [title, ...indent(at(lines, i))]);
    },
  };
}
