// The statements that only tables with snapshots have.
import { analyzeCondition, sortKeyOf } from '../../../compiler/analyzer/expressions.js';
import { scanOf } from '../../../compiler/analyzer/relations.js';
import { Scope } from '../../../compiler/analyzer/scope.js';
import type { TableProcedure, VersionExpression } from '../../../compiler/syntax/iceberg-statements.js';
import type { Expression } from '../../../compiler/syntax/query.js';
import type { StatementOf } from '../../../compiler/syntax/statements.js';
import { STRING } from '../../../core/data/types.js';
import { invalid, unsupported } from '../../../core/errors.js';
import { fullName } from '../../../core/names.js';
import { isTable, type Table } from '../../../spi/catalog.js';
import { conjunction, TRUE } from '../../../spi/expr.js';
import type { TimeTravel } from '../../../spi/storage-handler.js';
import { isVersioned, type Compaction, type Expiry, type VersionedCommand } from '../../../spi/versioned-tables.js';
import { beginAnalysis, evaluateConstant, evaluateInstant } from '../../analysis/analysis.js';
import { openTable, requireRelation, requireTable } from '../../analysis/lookup.js';
import { action, type Command, type StatementContext } from '../../command.js';
import { planRunner } from '../../execution/plan-runner.js';
import { recordCompaction } from './compactions.js';
import { predicateOf } from './predicates.js';
import { withRetries } from './row-changes.js';

const textOf = async (node: Expression, context: StatementContext) =>
  String(await evaluateConstant(node, STRING, context));

async function resolveVersion({ by, value }: VersionExpression, context: StatementContext): Promise<TimeTravel> {
  const text = await textOf(value, context);
  if (by !== 'time' && /^-?\d+$/.test(text)) return { by: 'version', id: BigInt(text) };
  return by === 'version' ? { by: 'name', name: text } : { by: 'time', millis: await evaluateInstant(value, context) };
}

async function resolveExpiry(
  { argument, retainLast }: TableProcedure & { kind: 'expire' },
  context: StatementContext,
): Promise<Expiry> {
  if (!argument) return { by: 'age', retainLast };
  const ids = (await textOf(argument, context)).split(',');
  if (ids.every((id) => /^\s*\d+\s*$/.test(id))) return { by: 'id', ids: ids.map(BigInt) };
  return { by: 'age', olderThan: await evaluateInstant(argument, context) };
}

async function resolveCompaction(
  procedure: TableProcedure & { kind: 'compact' },
  table: Table,
  context: StatementContext,
): Promise<Compaction> {
  const { minor, partition, where, curve } = procedure;
  if (curve && procedure.orderBy.length > 0) throw invalid('Give either ORDER BY or a curve, and not both');
  const analysis = await beginAnalysis(procedure, context);
  const { plan: input, columns } = scanOf(await openTable(table, context), table.name, analysis);
  const equalities = partition.flatMap(({ column: name, value }): Expression[] =>
    value ? [{ kind: 'call', at: value.at, name: '=', args: [{ kind: 'name', at: value.at, name }, value] }] : [],
  );
  const place = { analysis, scope: new Scope(columns) };
  const conditions = [...equalities, ...(where ? [where] : [])].map((node) => analyzeCondition(node, place));
  const { predicate } = await predicateOf({ kind: 'filter', input, condition: conjunction(conditions) }, context);
  const orderBy = procedure.orderBy.map((item) => {
    if (item.expr.kind !== 'name')
      throw unsupported('Compacting in the order of an expression', 'Name columns.', item.expr.at);
    const { descending, nullsFirst } = sortKeyOf(item, TRUE, analysis);
    return { column: item.expr.name, descending, nullsFirst };
  });
  return { kind: 'compact', minor, predicate, orderBy, curve };
}

async function resolve(procedure: TableProcedure, table: Table, context: StatementContext): Promise<VersionedCommand> {
  const instant = (node: Expression) => evaluateInstant(node, context);
  switch (procedure.kind) {
    case 'set-ref':
      return { ...procedure, version: procedure.version && (await resolveVersion(procedure.version, context)) };
    case 'cherry-pick':
    case 'rollback':
    case 'set-current':
      return { ...procedure, version: await resolveVersion(procedure.version, context) };
    case 'expire':
      return { kind: 'expire-snapshots', expiry: await resolveExpiry(procedure, context) };
    case 'expire-between': {
      const [from, to] = [await instant(procedure.from), await instant(procedure.to)];
      return { kind: 'expire-snapshots', expiry: { by: 'range', from, to } };
    }
    case 'delete-orphans':
      return { ...procedure, olderThan: procedure.olderThan && (await instant(procedure.olderThan)) };
    case 'compact':
      return resolveCompaction(procedure, table, context);
    default:
      return procedure;
  }
}

export async function tableProcedure(
  statement: StatementOf<'table-procedure'>,
  context: StatementContext,
): Promise<Command> {
  const table = await requireRelation(statement.table, context);
  const handler = isTable(table) ? context.catalog.writerOf(table) : undefined;
  if (!isTable(table) || !handler || !isVersioned(handler)) {
    throw invalid(`This statement needs an Iceberg table, and ${fullName(table)} is not one`);
  }
  const command = await resolve(statement.procedure, table, context);
  const execute = async () =>
    handler.execute(await requireTable(statement.table, 'This statement', context), command, planRunner(context));
  return action(async () => {
    const report = await (command.kind === 'compact'
      ? recordCompaction(table, command.minor, () => withRetries(table, context, execute))
      : execute());
    if (report) context.log('INFO', report);
  });
}

export async function convertTable(
  statement: StatementOf<'convert-table'>,
  context: StatementContext,
): Promise<Command> {
  const table = await requireRelation(statement.table, context);
  const handler = context.handlers.named(statement.handler);
  const adopt = isVersioned(handler) && handler.adopt?.bind(handler);
  if (!isTable(table) || !adopt) throw unsupported(`Converting ${fullName(table)} to ${handler.name}`);
  context.catalog.checkWritable(table);
  return action(async () => adopt(await openTable(table, context), statement.properties, planRunner(context)));
}
