// ALTER TABLE and ALTER VIEW: the forms that tables of every handler have.
import type { StatementOf } from '../../../compiler/syntax/statements.js';
import type { QualifiedName } from '../../../compiler/syntax/query.js';
import type { Alteration } from '../../../compiler/syntax/table-statements.js';
import { ddlError, invalid, semanticError, unsupported } from '../../../core/errors.js';
import { mapConcurrently } from '../../../core/lists.js';
import { fullName } from '../../../core/names.js';
import { locationOf } from '../../../fs/location.js';
import { allColumns, visibleName, type Table } from '../../../spi/catalog.js';
import type { TableChange } from '../../../spi/table-definition.js';
import { changedColumns, followingConstraints, renamer } from '../../../storage/native/alter-columns.js';
import { action, type Command, type StatementContext } from '../../command.js';
import { requireDatabase, requireTable, tableName } from '../../analysis/lookup.js';
import { planRunner } from '../../execution/plan-runner.js';
import { alterNative } from './alter-native.js';
import { checkExpression, requireColumn, resolveConstraints } from './constraints.js';
import { defaultLocation } from './databases.js';
import { partitionFilter } from './partition-clauses.js';
import { splitStoredDefaults } from './stored-defaults.js';
import { checkColumnNames } from './table-shape.js';
import { hideFromSession, openHiddenDatabase, showToSession } from './temporary-tables.js';

const IS_A_VIEW = 10131;
const IS_A_TABLE = 10132;
const VIEW_ALTERATIONS: readonly Alteration['kind'][] = [
  ...(['rename', 'set-properties', 'unset-properties', 'set-owner', 'add-partitions', 'drop-partitions'] as const),
];

function apply(table: Table, change: TableChange, context: StatementContext): Promise<void> {
  const handler = context.handlers.named(table.handler);
  if (!handler.alter) throw unsupported(`ALTER TABLE on a table that is STORED BY ${handler.name.toUpperCase()}`);
  return handler.alter(table, change, { settings: context.settings, runner: planRunner(context) });
}

/** Changes what the catalog alone keeps. */
function update(
  table: Table,
  change: (current: Table) => Table,
  { handlers, beginCommit }: StatementContext,
): Promise<void> {
  beginCommit();
  return handlers.native.store.redefine(table, change);
}

async function rename(table: Table, to: QualifiedName, context: StatementContext): Promise<void> {
  const name = tableName(to, context.database);
  const location = defaultLocation(requireDatabase(name.database, context), name.name, 'managed');
  if (table.temporaryIn === undefined) {
    const oldDefault = defaultLocation(requireDatabase(table.database, context), table.name, 'managed');
    return apply(table, { kind: 'rename', ...name, location, oldDefault }, context);
  }
  if (context.session.temporaryTables.has(fullName(name)))
    throw ddlError(
      `Cannot rename temporary table to ${fullName(name)} - temporary table already exists with the same name`,
    );
  const place = {
    database: openHiddenDatabase(name.database, context).name,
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
  const { catalog } = context;
  const columns = changedColumns(table.columns, change);
  checkColumnNames(columns);
  const following = (from: Table) =>
    followingConstraints(from.constraints, change, [...columns, ...table.partitionColumns]);
  // A column's new DEFAULT takes the place of its old one.
  const isReplaced = ({ kind, columns: [column] }: Table['constraints'][number]) =>
    kind === 'default' && constraints.some((added) => added.kind === kind && added.columns[0] === column);
  const expected = { ...table, columns, constraints: following(table).filter((old) => !isReplaced(old)) };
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
    ...('columns' in change && { columns: change.columns.map(declare) }),
    ...('column' in change && { column: declare(change.column) }),
  };
  await apply(table, declaring, context);
  catalog.atomically(() => {
    catalog.updateTable(table, (current) => ({
      ...current,
      constraints: [...following(current).filter((old) => !isReplaced(old)), ...added],
    }));
    for (const child of catalog.tablesReferencing(table)) {
      const redirected = child.constraints.map(({ references, ...constraint }) => ({
        ...constraint,
        references:
          references && fullName(references) === fullName(table)
            ? { ...references, columns: references.columns.map(renamer(change)) }
            : references,
      }));
      catalog.updateTable(child, (current) => ({ ...current, constraints: redirected }));
    }
  });
}

async function alterWhole(table: Table, alteration: Alteration, context: StatementContext): Promise<void> {
  const mayBeMissing = context.settings.flag('hive.exec.drop.ignorenonexistent');
  switch (alteration.kind) {
    case 'rename':
      return rename(table, alteration.to, context);
    case 'columns':
      return alterColumns(table, alteration, context);
    case 'set-properties':
      return apply(table, { kind: 'set-properties', properties: alteration.properties }, context);
    case 'unset-properties': {
      const missing = alteration.keys.find((key) => !table.properties.has(key));
      if (missing !== undefined && !alteration.ifExists && table.handler === context.handlers.native.name)
        throw invalid(
          `The following property ${missing} does not exist in ${table.name}. Use IF EXISTS to pass over it.`,
        );
      return apply(table, { kind: 'unset-properties', keys: alteration.keys }, context);
    }
    case 'set-location':
      return apply(
        table,
        { kind: 'set-location', location: locationOf(context.guard.readable(alteration.location)) },
        context,
      );
    case 'drop-partitions': {
      if (alteration.clauses.flat().some(({ value }) => !value))
        throw invalid('DROP PARTITION needs a value for each column that it names');
      const filters = await mapConcurrently(alteration.clauses, (clause) => partitionFilter(clause, table, context), 1);
      return apply(table, { kind: 'drop-partitions', filters, ifExists: alteration.ifExists || mayBeMissing }, context);
    }
    case 'set-owner':
      return update(table, (current) => ({ ...current, ...alteration.owner }), context);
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

export function alterTable(statement: StatementOf<'alter-table'>, context: StatementContext): Command {
  const { partition, alteration, isView } = statement;
  const table = requireTable(statement.table, context);
  if (table.view && !isView) throw semanticError(IS_A_VIEW, 'To alter a view you need to use the ALTER VIEW command.');
  if (isView && !table.view)
    throw semanticError(IS_A_TABLE, 'To alter a base table you need to use the ALTER TABLE command.');
  if (isView && (partition.length > 0 || !VIEW_ALTERATIONS.includes(alteration.kind)))
    throw invalid('Cannot use this form of ALTER on a view. Use ALTER VIEW … AS to change its query.');
  return action(() =>
    partition.length > 0 ? alterNative(table, partition, alteration, context) : alterWhole(table, alteration, context),
  );
}
