// ALTER TABLE and ALTER VIEW: the forms that tables of every handler have.
import { changedColumns, changesField, withConstraintsAfter } from '../../../catalog/column-changes.js';
import { directoryName } from '../../../catalog/directories.js';
import { requirePartitioned } from '../../../catalog/partitions.js';
import type { QualifiedName } from '../../../compiler/syntax/query.js';
import type { StatementOf } from '../../../compiler/syntax/statements.js';
import type { Alteration } from '../../../compiler/syntax/table-statements.js';
import { ddlError, invalid, semanticError } from '../../../core/errors.js';
import { fullName } from '../../../core/names.js';
import { Pacer } from '../../../core/runtime/pacer.js';
import { locationOf } from '../../../fs/location.js';
import { allColumns, isTable, isTemporary, visibleName, type Relation, type Table } from '../../../spi/catalog.js';
import type { TableChange } from '../../../spi/table-definition.js';
import { requireDatabase, requireRelation, tableName } from '../../analysis/lookup.js';
import { action, type Command, type StatementContext } from '../../command.js';
import { planRunner } from '../../execution/plan-runner.js';
import { alterNative, requireNative } from './alter-native.js';
import { checkExpression, requireColumn, resolveConstraints } from './constraints.js';
import { partitionFilter, partitionKey } from './partition-clauses.js';
import { splitStoredDefaults } from './stored-defaults.js';
import { checkColumnNames } from './table-shape.js';
import { hideFromSession, openHiddenDatabase, showToSession } from './temporary-tables.js';

const IS_A_VIEW = 10131;
const IS_A_TABLE = 10132;

const notForViews = () => invalid('Cannot use this form of ALTER on a view. Use ALTER VIEW … AS to change its query.');

const apply = (relation: Relation, change: TableChange, context: StatementContext) =>
  context.catalog.alter(relation, change, { settings: context.settings, runner: planRunner(context) });

/** Changes what the metastore alone keeps. */
function update<R extends Relation>(
  relation: R,
  change: (current: R) => R,
  { catalog, beginCommit }: StatementContext,
): Promise<void> {
  beginCommit();
  return catalog.updateEntry(relation, change);
}

async function rename(table: Relation, to: QualifiedName, context: StatementContext): Promise<void> {
  const name = tableName(to, context.database);
  await requireDatabase(name.database, context);
  directoryName(name.name);
  if (!isTable(table) || !isTemporary(table)) {
    context.beginCommit();
    return context.catalog.rename(table, name);
  }
  if (context.session.temporaryTables.has(fullName(name)))
    throw ddlError(
      `Cannot rename temporary table to ${fullName(name)} - temporary table already exists with the same name`,
    );
  const place = {
    database: (await openHiddenDatabase(name.database, context)).name,
    name: name.name,
    temporaryIn: name.database,
  };
  await update(table, (current) => ({ ...current, ...place }), context);
  hideFromSession(table, context);
  showToSession({ ...table, ...place }, context);
}

async function alterColumns(
  table: Table,
  { change, constraints }: Extract<Alteration, { kind: 'columns' }>,
  context: StatementContext,
): Promise<void> {
  if (changesField(change) && constraints.length === 0) return apply(table, change, context);
  const columns = changedColumns(table.columns, change);
  checkColumnNames(columns);
  // The new constraints are not resolved yet, but their kinds already tell which old ones they replace.
  const unresolved = constraints.map((clause) => ({ ...clause, name: '', references: undefined }));
  const after = withConstraintsAfter({ ...table, columns }, { ...change, constraints: unresolved });
  const expected = { ...after, constraints: after.constraints.slice(0, after.constraints.length - unresolved.length) };
  for (const constraint of expected.constraints) {
    await checkExpression(constraint, expected, context).catch(() => {
      throw invalid(
        `The constraint ${constraint.name}, ${constraint.expression ?? ''}, would no longer be valid. Drop it first.`,
      );
    });
  }
  const declared = await resolveConstraints(constraints, expected, context);
  const { constraints: added, declare } = await splitStoredDefaults(declared, expected, context);
  const declaring = {
    ...change,
    constraints: added,
    ...('columns' in change && { columns: change.columns.map(declare) }),
    ...('column' in change && { column: declare(change.column) }),
  };
  await apply(table, declaring, context);
}

/** The forms that views have too. */
async function alterRelation(table: Relation, alteration: Alteration, context: StatementContext): Promise<void> {
  const mayBeMissing = context.settings.flag('hive.exec.drop.ignorenonexistent');
  switch (alteration.kind) {
    case 'rename':
      return rename(table, alteration.to, context);
    case 'add-partitions': {
      if (isTable(table) && context.handlers.named(table.handler).isSelfDescribing) return requirePartitioned(table);
      if (isTable(table)) requireNative(table);
      requirePartitioned(table);
      const additions = await new Pacer(context.signal).mapConcurrently(
        alteration.partitions,
        async ({ clause, location }) => ({
          key: await partitionKey(clause, table, context),
          location,
        }),
      );
      context.beginCommit();
      return context.catalog.addPartitions(table, additions, alteration.ifNotExists);
    }
    case 'set-properties':
      return apply(table, { kind: 'set-properties', properties: alteration.properties }, context);
    case 'unset-properties': {
      const missing = alteration.keys.find((key) => !table.properties.has(key));
      if (missing !== undefined && !alteration.ifExists && (!isTable(table) || table.storage))
        throw invalid(
          `The following property ${missing} does not exist in ${table.name}. Use IF EXISTS to pass over it.`,
        );
      return apply(table, { kind: 'unset-properties', keys: alteration.keys }, context);
    }
    case 'drop-partitions': {
      if (alteration.clauses.flat().some(({ value }) => !value))
        throw invalid('DROP PARTITION needs a value for each column that it names');
      const filters = await new Pacer(context.signal).mapConcurrently(
        alteration.clauses,
        (clause) => partitionFilter(clause, table, context),
        1,
      );
      return apply(table, { kind: 'drop-partitions', filters, ifExists: alteration.ifExists || mayBeMissing }, context);
    }
    case 'set-owner':
      return update(table, (current) => ({ ...current, ...alteration.owner }), context);
    default:
      if (!isTable(table)) throw notForViews();
      return alterWholeTable(table, alteration, context);
  }
}

async function alterWholeTable(table: Table, alteration: Alteration, context: StatementContext): Promise<void> {
  switch (alteration.kind) {
    case 'columns':
      return alterColumns(table, alteration, context);
    case 'set-location':
      return apply(
        table,
        { kind: 'set-location', location: locationOf(context.guard.readable(alteration.location)) },
        context,
      );
    case 'add-constraint': {
      const added = await resolveConstraints([alteration.constraint], table, context);
      return update(table, (current) => ({ ...current, constraints: [...current.constraints, ...added] }), context);
    }
    case 'drop-constraint': {
      const stays = ({ name }: { readonly name: string }) => name !== alteration.name;
      if (table.constraints.every(stays))
        throw ddlError(
          `The constraint: ${alteration.name} does not exist for the associated table: ${fullName(visibleName(table))}`,
        );
      return update(table, (current) => ({ ...current, constraints: current.constraints.filter(stays) }), context);
    }
    case 'column-statistics':
      // Skep keeps none, since no plan depends on them.
      return void requireColumn(alteration.column, allColumns(table));
    default:
      return alterNative(table, [], alteration, context);
  }
}

export async function alterTable(statement: StatementOf<'alter-table'>, context: StatementContext): Promise<Command> {
  const { partition, alteration, isView } = statement;
  const table = await requireRelation(statement.table, context);
  if (!isTable(table) && !isView)
    throw semanticError(IS_A_VIEW, 'To alter a view you need to use the ALTER VIEW command.');
  if (isView && isTable(table))
    throw semanticError(IS_A_TABLE, 'To alter a base table you need to use the ALTER TABLE command.');
  if (partition.length === 0) return action(() => alterRelation(table, alteration, context));
  if (!isTable(table)) throw notForViews();
  return action(() => alterNative(table, partition, alteration, context));
}
