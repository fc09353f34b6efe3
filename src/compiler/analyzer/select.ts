// One SELECT, clause by clause in the order of evaluation.
import { ErrorCode, invalid, semanticError, type Position } from '../../core/errors.js';
import { at, groupBy } from '../../core/lists.js';
import type { SettingKey } from '../../core/settings/definitions.js';
import { substitute, type Expr } from '../../spi/expr.js';
import { freeColumns } from '../../spi/plan-traversal.js';
import { keep, outputOf, projectOnto, SINGLE_ROW, type Plan, type SortKey } from '../../spi/plan.js';
import { nodesIn, type CallExpression, type Expression, type Query, type Select } from '../syntax/query.js';
import type { Analysis, AnalyzedQuery, OutputColumn } from './analysis.js';
import { analyzeTableFunction, isTableFunctionCall } from './calls.js';
import { castColumnName, nameAfterCall, windowLabels, withRepeatsNumbered } from './column-names.js';
import { isColumnPattern, matchingColumns } from './column-patterns.js';
import { expressionKey } from './expression-key.js';
import { analyzeCondition, analyzeExpression, columnNamedBy, sortKeyOf, type Place } from './expressions.js';
import { Grouping } from './grouping.js';
import { analyzeRelation, type AnalyzedRelation } from './relations.js';
import { ambiguous, Scope, type ScopeColumn } from './scope.js';
import { Windows } from './windows.js';

type Ordering = Pick<Query, 'orderBy' | 'distributeBy'>;

interface Selected extends Omit<OutputColumn, 'column'> {
  readonly expr: Expr;
  /** It is a cast with the name of its column. */
  readonly isNamedAfterOperand?: boolean;
}

const filtered = (input: Plan, condition: Expr | undefined): Plan =>
  condition ? { kind: 'filter', input, condition } : input;

export function analyzeSelect(select: Select, ordering: Ordering, analysis: Analysis): AnalyzedQuery {
  const from = select.from ? analyzeRelation(select.from, analysis) : { plan: SINGLE_ROW, columns: [] };
  return analyzeSelectFrom(from, select, ordering, analysis);
}

export function analyzeSelectFrom(
  from: AnalyzedRelation,
  select: Select,
  ordering: Ordering,
  analysis: Analysis,
): AnalyzedQuery {
  const { settings } = analysis.environment;
  const takesPositions = (key: SettingKey) =>
    settings.flag(key) || settings.flag('hive.groupby.orderby.position.alias');
  const rows: Place = { analysis, scope: new Scope(from.columns, analysis.outer?.scope) };
  const input = filtered(from.plan, select.where && analyzeCondition(select.where, rows));
  const grouping = new Grouping(input, select.groupBy, rows, (key) => {
    const expanded = () => select.items.flatMap(({ expr }) => expandStar(expr, rows));
    const item = takesPositions('hive.groupby.position.alias') ? byPosition(key, expanded, 'GROUP BY') : undefined;
    return item?.();
  });
  const windows = new Windows(select.windows);
  // With GROUP BY, a window's keys may name an aggregate by its alias.
  const aggregateNamed = (name: string) => {
    const item = select.groupBy && select.items.find(({ aliases }) => aliases.includes(name));
    const hasWindow = nodesIn<CallExpression>(item, ['call']).some(({ over }) => over);
    return item && !hasWindow ? analyzeExpression(item.expr, { ...rows, grouping }) : undefined;
  };
  const groups: Place = { ...rows, grouping, windows, windowAliases: { find: aggregateNamed, first: false } };

  const [first] = select.items;
  const generator =
    select.items.length === 1 && first && isTableFunctionCall(first.expr, analysis.functions)
      ? analyzeTableFunction(first.expr, first.aliases.length > 0 ? first.aliases : undefined, groups)
      : undefined;
  const generated = generator?.fields.map(({ name, type }) => analysis.newColumn(name, type));
  const selected: Selected[] =
    generated?.map((expr) => ({ name: expr.name, expr })) ?? analyzeItems(select, from.plan, groups);

  const find = (name: string, at: Position) => aliased(selected, name, at);
  const having =
    select.having && analyzeCondition(select.having, { ...rows, grouping, aliases: { find, first: false } });
  const qualify = select.qualify && analyzeCondition(select.qualify, { ...groups, aliases: { find, first: false } });
  const sorting: Place = { ...groups, aliases: { find, first: true } };
  const keys = ordering.orderBy.map((item) => {
    const positional =
      takesPositions('hive.orderby.position.alias') && byPosition(item.expr, () => selected, 'ORDER BY');
    return sortKeyOf(item, positional ? positional.expr : analyzeExpression(item.expr, sorting), analysis);
  });
  for (const key of ordering.distributeBy) analyzeExpression(key, sorting);

  const { rewrite } = grouping;
  let plan = windows.plan(filtered(grouping.plan(), having && rewrite(having)), rewrite, analysis.newColumn);
  plan = filtered(plan, qualify && rewrite(qualify));
  if (generator && generated) {
    const { callee, args } = generator;
    plan = { kind: 'generate', input: plan, ...callee, args: args.map(rewrite), columns: generated, outer: false };
  }
  return project(plan, selected, keys, select.distinct, rewrite, analysis);
}

function project(
  input: Plan,
  selected: readonly Selected[],
  written: readonly SortKey[],
  distinct: boolean,
  rewrite: (expr: Expr) => Expr,
  { newColumn }: Analysis,
): AnalyzedQuery {
  const columns = selected.map((item) => ({ ...item, column: newColumn(item.name, item.expr.type) }));
  const outputs = columns.map(({ column }) => column);
  // Sort by the selected values themselves: rand() must not be drawn twice.
  const byValue = groupBy(written.length > 0 ? columns : [], ({ expr }) => expressionKey(expr));
  const outputFor = (expr: Expr) => {
    const alike = byValue.get(expressionKey(expr));
    return (alike?.find((each) => each.expr === expr) ?? alike?.[0])?.column;
  };
  const keys = written.map((key) => ({ ...key, expr: rewrite(substitute(key.expr, outputFor)) }));
  const usedIds = new Set(keys.flatMap((key) => freeColumns(key.expr)).map((column) => column.id));
  const unselected = outputOf(input).filter((column) => usedIds.has(column.id));
  if (distinct && unselected[0]) {
    const problem = `Invalid table alias or column reference '${unselected[0].name}': with DISTINCT, ORDER BY sees only the selected columns`;
    throw semanticError(ErrorCode.invalidAliasOrColumn, problem);
  }
  const assignments = [
    ...columns.map(({ column, expr }) => ({ column, expr: rewrite(expr) })),
    ...unselected.map(keep),
  ];
  let plan: Plan = { kind: 'project', input, assignments };
  if (distinct) plan = { kind: 'aggregate', input: plan, keys: outputs, calls: [] };
  if (keys.length > 0) plan = { kind: 'sort', input: plan, keys };
  if (unselected.length > 0) plan = projectOnto(plan, outputs);
  return { plan, columns };
}

/** The columns that a select item stands for, if it is `*` or a quoted regular expression. */
function starColumns(node: Expression, place: Place): readonly ScopeColumn[] | undefined {
  const { scope } = place;
  if (node.kind === 'star') return scope.star(node.table, node.at);
  if ((node.kind !== 'name' && node.kind !== 'dot') || !isColumnPattern(node, place)) return undefined;
  const table = node.kind === 'dot' && node.base.kind === 'name' ? node.base.name : undefined;
  const columns = matchingColumns(scope.star(table, node.at), node.name, node.at);
  if (columns.length === 0)
    throw semanticError(ErrorCode.invalidColumn, `Invalid column reference '${node.name}'`, node.at);
  return columns;
}

function expandStar(node: Expression, place: Place): (() => Expr)[] {
  return starColumns(node, place)?.map((each) => () => each.column) ?? [() => analyzeExpression(node, place)];
}

function analyzeItems({ items, from, distinct }: Select, input: Plan, place: Place): Selected[] {
  const { settings } = place.analysis.environment;
  const prefix = settings.text('hive.autogen.columnalias.prefix.label');
  const namesCalls = settings.flag('hive.autogen.columnalias.prefix.includefuncname');
  const labels = windowLabels(items);
  const selected: Selected[] = [];
  const castNames = new Map<number, string>();
  const written = new Map<Expression, Expr>();
  const taken = new Set(items.flatMap(({ aliases }) => aliases));
  const unusedName = (number: number): string =>
    taken.has(`${prefix}${number}`) ? unusedName(number + items.length) : `${prefix}${number}`;
  for (const { expr: node, aliases } of items) {
    const starred = starColumns(node, place);
    if (aliases.length > (starred ? 0 : 1)) throw invalid('AS clause has an invalid number of aliases', node.at);
    if (starred) {
      selected.push(...starred.map(({ column, name, table }) => ({ name, table, expr: column })));
      continue;
    }
    const expr = analyzeExpression(node, place);
    written.set(node, expr);
    const [alias] = aliases;
    const table = alias === undefined && node.kind === 'dot' ? columnNamedBy(node, place.scope)?.table : undefined;
    const own = alias ?? (node.kind === 'name' || node.kind === 'dot' ? node.name : undefined);
    const call = namesCalls ? nameAfterCall(node) : undefined;
    const name = own ?? (call === undefined ? unusedName(selected.length) : `${call}_${selected.length}`);
    const operand = own === undefined && !namesCalls ? castColumnName(node, expr, place.scope) : undefined;
    if (operand !== undefined) castNames.set(selected.length, operand);
    selected.push({ name, table, expr, label: own ? undefined : labels.get(node) });
  }
  if (!place.grouping?.isAggregating) refuseRepeatedNames(written, place.scope);
  // Straight over a table, a cast has its column's name unless an earlier item does. ORDER BY then means the cast.
  const isOverTable = from?.kind === 'table' && input.kind === 'scan';
  if (isOverTable && !distinct && !place.grouping?.isAggregating && labels.size === 0) {
    for (const [i, name] of castNames) {
      const isTaken = selected.some((earlier, j) => j < i && earlier.name === name);
      if (!isTaken) selected[i] = { ...at(selected, i), name, isNamedAfterOperand: true };
    }
  }
  return withRepeatsNumbered(selected);
}

function refuseRepeatedNames(items: ReadonlyMap<Expression, Expr>, scope: Scope): void {
  for (const repeated of scope.columns.filter(({ isRepeated }) => isRepeated)) {
    for (const [node, expr] of items)
      if (freeColumns(expr).includes(repeated.column)) throw ambiguous(repeated.name, [repeated], node.at);
  }
}

/** As in Hive the last item of that name counts, unless the name is that of columns of two tables. */
function aliased(selected: readonly Selected[], name: string, at: Position): Expr | undefined {
  const named = selected.filter((item) => item.name === name);
  const matches = named.filter((item) => named.length === 1 || !item.isNamedAfterOperand);
  const qualified = matches.filter(({ table }) => table !== undefined);
  if (new Set(qualified.map(({ expr }) => expressionKey(expr))).size > 1) throw ambiguous(name, qualified, at);
  return matches.at(-1)?.expr;
}

function byPosition<T>(key: Expression, list: () => readonly T[], clause: string): T | undefined {
  if (key.kind !== 'literal' || key.type.kind !== 'int') return undefined;
  const items = list();
  const item = items[Number(key.value) - 1];
  if (item !== undefined) return item;
  const problem = `Invalid position alias in ${clause}: ${String(key.value)} is not from 1 to ${items.length}`;
  throw semanticError(clause === 'GROUP BY' ? 10220 : 10221, problem, key.at);
}
