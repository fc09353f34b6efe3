// The FROM clause.
import { STRING, withoutSpellings } from '../../core/data/types.js';
import { ErrorCode, invalid, semanticError, type Position } from '../../core/errors.js';
import { ALWAYS } from '../../core/filters/predicate.js';
import { conjunction, TRUE } from '../../spi/expr.js';
import { keep, outputOf, type Assignment, type Plan, type ScanColumn } from '../../spi/plan.js';
import type { TableHandle } from '../../spi/storage-handler.js';
import type { JoinRelation, LateralView, Relation, TableReference } from '../syntax/query.js';
import type { Analysis, AnalyzedQuery } from './analysis.js';
import { analyzeTableFunction } from './calls.js';
import { withoutRepeats } from './column-names.js';
import { analyzeCondition, callFunction } from './expressions.js';
import { analyzePartitionedFunction } from './partitioned-functions.js';
import { analyzeQuery } from './queries.js';
import { sampled } from './sampling.js';
import { Scope, type ScopeColumn } from './scope.js';
import { shallow } from './shared-sources.js';

export interface AnalyzedRelation {
  readonly plan: Plan;
  readonly columns: readonly ScopeColumn[];
}

export function analyzeRelation(relation: Relation, analysis: Analysis): AnalyzedRelation {
  if (relation === analysis.sharedFrom?.relation) return analysis.sharedFrom.analyzed;
  switch (relation.kind) {
    case 'table':
      analysis.size.add('table references');
      analysis.workload.add('table reference');
      return sampled(analyzeTable(relation, analysis), relation, analysis);
    case 'derived':
      return named(
        analyzeQuery(relation.query, analysis),
        relation.alias,
        relation.columnAliases,
        relation.at,
        analysis,
      );
    case 'join':
      analysis.size.add('joins');
      return analyzeJoin(relation, analysis);
    case 'lateral-view':
      return analyzeLateralView(relation, analysis);
    case 'partitioned-function':
      return analysis.size.nested(() => analyzePartitionedFunction(relation, analysis));
  }
}

function named(
  query: AnalyzedQuery,
  table: string | undefined,
  names: readonly string[] | undefined,
  at: Position,
  analysis: Analysis,
): AnalyzedRelation {
  if (names && names.length > query.columns.length) {
    throw invalid(`${table} has ${query.columns.length} columns, but ${names.length} names are given`, at);
  }
  const written = query.columns.map(({ name }, i) => names?.[i] ?? name);
  const unique = withoutRepeats(written);
  const repeated = new Set(written.filter((name, i) => name !== unique[i]));
  return {
    plan: shallow(query.plan, analysis),
    columns: query.columns.map(({ column }, i) => {
      const name = unique[i] ?? column.name;
      return { column, table, name, isRepeated: repeated.has(name) };
    }),
  };
}

function analyzeTable(reference: TableReference, analysis: Analysis): AnalyzedRelation {
  const { table: name, alias = name.part ?? name.name, at } = reference;
  const { namedQueries, tables } = analysis;
  const common = name.database === undefined ? analysis.findCommonTable?.(name.name) : undefined;
  if (common) {
    const { query, columnAliases } = common.definition;
    return named(namedQueries.useCommonTable(query, common.uses, common.analysis), alias, columnAliases, at, analysis);
  }
  const [table, seen] = [tables.get(reference), tables.columnsSeenBy(reference)];
  const relation =
    'view' in table
      ? named(
          namedQueries.useView(table.query, table.uses, analysis),
          alias,
          table.columns.map((column) => column.name),
          at,
          analysis,
        )
      : scanOf(table, alias, analysis);
  return seen ? asSeenByView(relation, seen, alias, analysis) : relation;
}

function asSeenByView(
  { plan, columns }: AnalyzedRelation,
  names: readonly string[],
  table: string,
  { newColumn }: Analysis,
): AnalyzedRelation {
  const present = new Map(columns.filter(({ hidden }) => !hidden).map((column) => [column.name, column]));
  const visible = names.map(
    (name) => present.get(name) ?? { column: newColumn(name, STRING), name, table, isGone: true },
  );
  return { plan, columns: [...visible, ...columns.filter(({ hidden }) => hidden)] };
}

export function scanOf(table: TableHandle, alias: string, { newColumn }: Analysis): AnalyzedRelation {
  const columns: ScanColumn[] = [
    ...[...table.columns, ...(table.hiddenColumns ?? [])].map(({ name, type }) => ({
      column: newColumn(name, withoutSpellings(type)),
    })),
    { column: newColumn('input__file__name', STRING), virtual: 'file-name' },
  ];
  return {
    plan: { kind: 'scan', table, columns, predicate: ALWAYS },
    columns: columns.map(({ column }, i) => ({
      column,
      name: column.name,
      table: alias,
      hidden: i < table.columns.length ? undefined : 'virtual',
    })),
  };
}

function sideBySide(left: readonly ScopeColumn[], right: readonly ScopeColumn[], at: Position): ScopeColumn[] {
  const added = new Set(right.map(({ table }) => table));
  const repeated = left.find(({ table }) => table !== undefined && added.has(table))?.table;
  if (repeated !== undefined) throw semanticError(ErrorCode.ambiguousAlias, `Ambiguous table alias '${repeated}'`, at);
  return left.concat(right);
}

function analyzeJoin(join: JoinRelation, analysis: Analysis): AnalyzedRelation {
  const [left, right] = [analyzeRelation(join.left, analysis), analyzeRelation(join.right, analysis)];
  const both = sideBySide(left.columns, right.columns, join.at);
  const keyIn = (side: AnalyzedRelation, name: string) => {
    // Of several tables that have the column, Hive takes the last.
    const key = new Scope(new Scope(side.columns).candidates(undefined, name).slice(-1)).find(undefined, name, join.at);
    if (!key) throw semanticError(ErrorCode.invalidColumn, `Invalid column reference '${name}' in USING`, join.at);
    return key;
  };
  const pairs = join.using?.map((name) => [keyIn(left, name), keyIn(right, name)] as const);
  const call = (name: string, pair: readonly ScopeColumn[]) =>
    callFunction(
      name,
      pair.map(({ column }) => column),
      join.at,
      analysis,
    );
  const on = join.on
    ? analyzeCondition(join.on, { analysis, scope: new Scope(both, analysis.outer?.scope) })
    : pairs
      ? conjunction(pairs.map((pair) => call('=', pair)))
      : TRUE;
  const plan: Plan = { kind: 'join', type: join.type, left: left.plan, right: right.plan, on };
  if (join.type === 'semi' || join.type === 'anti') return { plan, columns: left.columns };
  if (!pairs) return { plan, columns: both };

  const keys = new Set(pairs.flatMap(([{ name }]) => new Scope(both).candidates(undefined, name)));
  if (join.type !== 'full') {
    // As in Hive, a USING column belongs to one side alone, so `a.*, b.*` has it once.
    const kept = pairs.map(([first, second]) => (join.type === 'right' ? second : first));
    const others = both.filter((each) => !kept.includes(each));
    return { plan, columns: [...kept, ...others.map((each) => (keys.has(each) ? hide(each, 'merged') : each))] };
  }
  const merged = pairs.map((pair): Assignment => {
    const expr = call('coalesce', pair);
    return { column: analysis.newColumn(pair[0].name, expr.type), expr };
  });
  return {
    plan: { kind: 'project', input: plan, assignments: [...outputOf(plan).map(keep), ...merged] },
    columns: [
      ...merged.map(({ column }) => ({ column, name: column.name })),
      ...both.map((each) => (keys.has(each) ? hide(each, left.columns.includes(each) ? 'coalesced' : 'merged') : each)),
    ],
  };
}

const hide = (column: ScopeColumn, hidden: ScopeColumn['hidden']): ScopeColumn => ({ ...column, hidden });

function analyzeLateralView(view: LateralView, analysis: Analysis): AnalyzedRelation {
  const input = analyzeRelation(view.input, analysis);
  const place = { analysis, scope: new Scope(input.columns, analysis.outer?.scope) };
  const { callee, args, fields } = analyzeTableFunction(view.call, view.columnAliases, place);
  const columns = fields.map((field) => analysis.newColumn(field.name, field.type));
  return {
    plan: { kind: 'generate', input: input.plan, ...callee, args, columns, outer: view.outer },
    columns: [...input.columns, ...columns.map((column) => ({ column, name: column.name, table: view.alias }))],
  };
}
