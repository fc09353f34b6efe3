// Turns DELETE, UPDATE and MERGE into a query for the rows that go and the rows that come.
import { BIGINT, BOOLEAN, INT, STRING, typeName, type Field } from '../../core/data/types.js';
import { ErrorCode, invalid, semanticError, type Position } from '../../core/errors.js';
import { at, firstDuplicate } from '../../core/lists.js';
import { fullName } from '../../core/names.js';
import { isCastable } from '../../functions/coercion.js';
import { convert } from '../../functions/convert.js';
import { literal, TRUE, type ColumnRef, type Expr } from '../../spi/expr.js';
import { keep, outputOf, WHOLE_PARTITION, type Assignment, type Plan, projectOnto } from '../../spi/plan.js';
import { isChangeable, type ChangeableTable, type RowChanger, type RowChanges } from '../../spi/row-changes.js';
import type { RowAction, RowChangeStatement } from '../syntax/iceberg-statements.js';
import type { Expression, TableReference } from '../syntax/query.js';
import type { Analysis } from './analysis.js';
import { defaultOf, enforcingConstraints, isDefaultKeyword } from './constraints.js';
import { analyzeCondition, analyzeExpression, callFunction, type Place } from './expressions.js';
import { analyzeRelation, scanOf, type AnalyzedRelation } from './relations.js';
import { Scope } from './scope.js';

export interface AnalyzedChanges {
  readonly changer: RowChanger;
  readonly changes: RowChanges;
  /** The target's rows that pass the WHERE clause; for MERGE, the join. */
  readonly matched: Plan;
}

function targetTable(reference: TableReference, analysis: Analysis): ChangeableTable {
  const table = analysis.tables.get(reference);
  if (!('view' in table) && isChangeable(table)) return table;
  const name = fullName('view' in table ? table.view : table.table);
  throw semanticError(10297, `Attempt to do update or delete on table ${name} that is not transactional`);
}

/** The new row that an action makes, in the table's columns. */
function newRow(action: RowAction, table: ChangeableTable, old: readonly Expr[], place: Place): readonly Expr[] {
  if (action.kind === 'delete') return table.columns.map(({ type }) => literal(null, type));
  const names =
    action.kind === 'update'
      ? action.assignments.map(({ column }) => column)
      : (action.columns ?? table.columns.map(({ name }) => name));
  const values = action.kind === 'update' ? action.assignments.map(({ value }) => value) : action.values;
  const mismatch = (problem: string) =>
    semanticError(ErrorCode.insertMismatch, `Cannot write to the table '${table.table.name}': ${problem}`, action.at);
  const [unknown, repeated] = [
    names.find((name) => !table.columns.some((each) => each.name === name)),
    firstDuplicate(names),
  ];
  if (unknown !== undefined) {
    throw semanticError(
      10296,
      `Invalid column in set clause or insert list: ${unknown} is not in ${table.table.name}`,
      action.at,
    );
  }
  if (repeated !== undefined)
    throw semanticError(ErrorCode.duplicateColumn, `Duplicate column name: ${repeated}`, action.at);
  if (names.length !== values.length) throw mismatch(`${names.length} columns are given ${values.length} values.`);
  const valueOf = (column: Field, node: Expression | undefined) =>
    node && !isDefaultKeyword(node) ? analyzeExpression(node, place) : defaultOf(column, table, place.analysis);
  return table.columns.map((column, i) => {
    const node = values[names.indexOf(column.name)];
    const value = !node && action.kind === 'update' ? at(old, i) : valueOf(column, node);
    if (isCastable(value.type, column.type)) return convert(value, column.type);
    throw mismatch(`Cannot convert column ${column.name} from ${typeName(value.type)} to ${typeName(column.type)}.`);
  });
}

function checkClauseOrder(actions: readonly RowAction[]): void {
  actions.forEach((action, i) => {
    const isSameSide = (other: RowAction) => (other.kind === 'insert') === (action.kind === 'insert');
    if (action.condition || !actions.slice(i + 1).some(isSameSide)) return;
    throw invalid('Only the last WHEN MATCHED or WHEN NOT MATCHED clause may be without a condition', action.at);
  });
}

/** Fails on a target row that several source rows match. */
function withUniqueMatches(input: Plan, identity: readonly ColumnRef[], position: Position, analysis: Analysis): Plan {
  const call = (name: string, ...args: Expr[]) => callFunction(name, args, position, analysis);
  const column = analysis.newColumn('matches', BIGINT);
  const count = { column, name: 'count', args: identity.slice(0, 1), distinct: false, ignoreNulls: false };
  const counted: Plan = {
    kind: 'window',
    input,
    calls: [{ ...count, partitionBy: identity, orderBy: [], frame: WHOLE_PARTITION }],
  };
  const message = 'Cardinality Violation in Merge statement: more than one source row matches a row of the target';
  const condition = call('$fail_if', call('>', column, literal(1n, BIGINT)), literal(message, STRING), TRUE);
  return { kind: 'filter', input: counted, condition };
}

export function analyzeRowChanges(statement: RowChangeStatement, analysis: Analysis): AnalyzedChanges {
  const { operation, target: reference, actions } = statement;
  const call = (name: string, ...args: Expr[]) => callFunction(name, args, reference.at, analysis);
  const assign = (name: string, expr: Expr): Assignment => ({ column: analysis.newColumn(name, expr.type), expr });
  const placeOf = (...relations: AnalyzedRelation[]): Place => ({
    analysis,
    scope: new Scope(relations.flatMap(({ columns }) => columns)),
  });
  checkClauseOrder(actions);
  const table = targetTable(reference, analysis);
  const changer = table.rowChanger();
  const target = scanOf(table, reference.alias ?? reference.table.name, analysis);
  const scanned = outputOf(target.plan);
  const identity = changer.rowIdentity.flatMap((name) => scanned.filter((column) => column.name === name));
  const source = statement.source && analyzeRelation(statement.source, analysis);
  const place = source ? placeOf(target, source) : placeOf(target);
  const condition = statement.condition ? analyzeCondition(statement.condition, place) : TRUE;
  const type = actions.some(({ kind }) => kind === 'insert') ? 'left' : 'inner';
  const matched: Plan = source
    ? { kind: 'join', type, left: source.plan, right: target.plan, on: condition }
    : { kind: 'filter', input: target.plan, condition };
  const checksMatches =
    source &&
    actions.some(({ kind }) => kind !== 'insert') &&
    analysis.environment.settings.flag('hive.merge.cardinality.check');
  let plan = checksMatches ? withUniqueMatches(matched, identity, reference.at, analysis) : matched;

  // The first clause that applies to a row is chosen once, and its number then picks each column's value.
  const numberOf = (action: RowAction) => literal(actions.indexOf(action), INT);
  const tests = actions.flatMap((action) => {
    const side = call(action.kind === 'insert' ? 'isnull' : 'isnotnull', at(identity, 0));
    return [action.condition ? call('and', side, analyzeCondition(action.condition, place)) : side, numberOf(action)];
  });
  const chosen = assign('action', call('when', ...tests));
  plan = { kind: 'project', input: plan, assignments: [...outputOf(plan).map(keep), chosen] };
  plan = { kind: 'filter', input: plan, condition: call('isnotnull', chosen.column) };
  const writing = actions.filter(({ kind }) => kind !== 'delete');
  if (writing.length === 0) {
    plan = projectOnto(plan, identity);
    return { changer, matched, changes: { operation, plan, identity } };
  }
  // The target has no row for an inserted one, so a bare name there means the source's column.
  const rows = writing.map((action) =>
    newRow(action, table, scanned, action.kind === 'insert' && source ? placeOf(source) : place),
  );
  const pick = (valueAt: (clause: number) => Expr) =>
    source
      ? call('when', ...writing.flatMap((action, i) => [call('=', chosen.column, numberOf(action)), valueAt(i)]))
      : valueAt(0);
  const present = assign(
    'present',
    call(
      'coalesce',
      pick(() => TRUE),
      literal(false, BOOLEAN),
    ),
  );
  const values = table.columns.map(({ name, type }, i) =>
    assign(
      name,
      convert(
        pick((clause) => at(at(rows, clause), i)),
        type,
      ),
    ),
  );
  const columns = values.map(({ column }) => column);
  plan = { kind: 'project', input: plan, assignments: [...identity.map(keep), present, ...values] };
  // Constraints hold for the rows that come, and not for those that only go.
  const enforced = enforcingConstraints(projectOnto(plan, columns), table, analysis);
  if (enforced.kind === 'filter') {
    plan = { ...enforced, input: plan, condition: call('when', present.column, enforced.condition, TRUE) };
  }
  return {
    changer,
    matched,
    changes: { operation, plan, identity, replacement: { present: present.column, columns } },
  };
}
