// `matchpath` as a plan of windows. Like Hive's, it is greedy and never backtracks.
import { invalid, type HiveError, type Position } from '../../core/errors.js';
import { at } from '../../core/lists.js';
import { arrayOf, INT, STRING, type HiveType } from '../../core/data/types.js';
import { literal, type ColumnRef, type Expr } from '../../spi/expr.js';
import { keep, outputOf, WHOLE_PARTITION, type Plan, type SortKey, type WindowFrame } from '../../spi/plan.js';
import { parseQueryText } from '../parser/parse.js';
import { nodesIn, type SelectItem } from '../syntax/query.js';
import type { Analysis } from './analysis.js';
import { analyzeExpression, callFunction } from './expressions.js';
import type { AnalyzedRelation } from './relations.js';
import { Scope } from './scope.js';

export interface MatchPathCall {
  readonly partitionBy: readonly Expr[];
  readonly orderBy: readonly SortKey[];
  readonly args: readonly Expr[];
  readonly at: Position;
}

interface Step {
  readonly condition: Expr;
  readonly repeat: '' | '*' | '+';
}

// Each step nests the plan three nodes deeper.
const MAX_STEPS = 32;
const FROM_HERE: WindowFrame = { unit: 'rows', start: 0, end: Infinity };
const [NO_MATCH, ONE] = [literal(0, INT), literal(1, INT)];

function readArguments({ args, at: position }: MatchPathCall): { steps: Step[]; items: readonly SelectItem[] } {
  const misuse = (problem: string): HiveError =>
    invalid(`matchpath takes a pattern, pairs of a symbol and its condition, and a select list: ${problem}`, position);
  const textAt = (index: number, what: string) => {
    const argument = at(args, index);
    if (argument.kind !== 'literal' || typeof argument.value !== 'string')
      throw misuse(`${what} must be a constant string`);
    return argument.value;
  };
  if (args.length < 4 || args.length % 2 !== 0) throw misuse(`it was given ${args.length} arguments`);
  const conditions = new Map<string, Expr>();
  for (let i = 1; i < args.length - 1; i += 2) {
    const [symbol, condition] = [textAt(i, 'a symbol'), at(args, i + 1)];
    if (condition.type.kind !== 'boolean') throw misuse(`the condition of ${symbol} must be a boolean`);
    conditions.set(symbol.toLowerCase(), condition);
  }
  const parts = textAt(0, 'the pattern').split('.');
  if (parts.length > MAX_STEPS) throw misuse(`a pattern has at most ${MAX_STEPS} parts`);
  const steps = parts.map((part): Step => {
    const repeat = part.endsWith('*') ? '*' : part.endsWith('+') ? '+' : '';
    const symbol = part.slice(0, part.length - repeat.length);
    const condition = conditions.get(symbol.toLowerCase());
    if (!condition) throw invalid(`Unknown Symbol ${symbol}`, position);
    return { condition, repeat };
  });
  const list = textAt(args.length - 1, 'the select list');
  const { body, orderBy, limit } = parseQueryText(/^\s*select\b/i.test(list) ? list : `SELECT ${list}`);
  const isBare = body.kind === 'select' && !(body.from ?? body.where ?? body.groupBy ?? body.having ?? body.qualify);
  if (!isBare || body.distinct || orderBy.length > 0 || limit) throw misuse('the select list can have no clauses');
  if (nodesIn(body, ['subquery']).length > 0) throw misuse('the select list can have no subquery');
  return { steps, items: body.items };
}

/** A plan that grows by a column at a time. */
class Matcher {
  private readonly keys: readonly ColumnRef[];
  /** The row's number in its partition, from 1. */
  private readonly place: ColumnRef;

  constructor(
    public plan: Plan,
    private readonly written: MatchPathCall,
    private readonly analysis: Analysis,
  ) {
    this.keys = written.partitionBy.map((key) => this.add(key));
    const order = written.orderBy.map((key) => ({ ...key, expr: this.add(key.expr) }));
    this.place = this.window('row_number', [], WHOLE_PARTITION, order);
  }

  add(expr: Expr): ColumnRef {
    const column = this.analysis.newColumn('match', expr.type);
    const assignments = [...outputOf(this.plan).map(keep), { column, expr }];
    this.plan = { kind: 'project', input: this.plan, assignments };
    return column;
  }

  readonly call = (name: string, ...args: Expr[]): Expr => callFunction(name, args, this.written.at, this.analysis);

  /** For each row, the place after the match that starts at it, or 0. It is worked out from the last step back. */
  endOfMatch(steps: readonly Step[]): Expr {
    const { call, place } = this;
    const last = this.window('max', [place], WHOLE_PARTITION, []);
    const isLast = call('=', place, last);
    let end: Expr = place;
    // The same for the steps that are left when the partition has run out.
    let endBeyond: Expr = call('+', last, ONE);
    for (const { condition, repeat } of steps.toReversed()) {
      const holds = call('istrue', condition);
      if (repeat === '') {
        const next = this.window('lead', [this.add(end), ONE], WHOLE_PARTITION);
        end = call('when', holds, call('coalesce', next, endBeyond), NO_MATCH);
      } else {
        // In Hive, a `*` that reaches a partition's last row always takes it, and a `+` never does.
        const atStop = call('when', isLast, repeat === '*' ? endBeyond : end, call('not', holds), end);
        const afterRun = this.window('first_value', [this.add(atStop)], FROM_HERE);
        end = repeat === '*' ? afterRun : call('when', holds, afterRun, NO_MATCH);
      }
      if (repeat !== '*') endBeyond = NO_MATCH;
    }
    return end;
  }

  /** Leaves a row per match, and gives the array of its rows. */
  paths(row: Expr, end: Expr): Expr {
    const { call, place, keys, analysis } = this;
    const pair = (other: Expr) => call('named_struct', literal('place', STRING), place, literal('of', STRING), other);
    const length = call('greatest', call('-', end, place), ONE);
    const inputs = [this.add(pair(row)), this.add(call('when', call('>', end, NO_MATCH), pair(length)))];
    const calls = inputs.map((input) => ({
      column: analysis.newColumn('collect_list', arrayOf(input.type)),
      name: 'collect_list',
      args: [input],
      distinct: false,
    }));
    this.plan = { kind: 'aggregate', input: this.plan, keys, calls };
    const sorted = call('sort_array_by', at(calls, 0).column, literal('place', STRING));
    const rows = this.add({ kind: 'field', operand: sorted, name: 'of', type: arrayOf(row.type) });
    const [start, size] = [analysis.newColumn('start', INT), analysis.newColumn('size', INT)];
    const args = [at(calls, 1).column];
    this.plan = { kind: 'generate', input: this.plan, name: 'inline', args, columns: [start, size], outer: false };
    return this.add(call('array_slice', rows, call('-', start, ONE), size));
  }

  private window(
    name: string,
    args: readonly Expr[],
    frame: WindowFrame,
    orderBy: readonly SortKey[] = [{ expr: this.place, descending: false, nullsFirst: false }],
  ): ColumnRef {
    const column = this.analysis.newColumn(name, INT);
    const over = { partitionBy: this.keys, orderBy, frame, ignoreNulls: name === 'first_value' };
    this.plan = { kind: 'window', input: this.plan, calls: [{ column, name, args, distinct: false, ...over }] };
    return column;
  }
}

/** A row for each row at which a match starts. The select list sees that row's columns, and the match as `tpath`. */
export function matchPath(input: AnalyzedRelation, written: MatchPathCall, analysis: Analysis): AnalyzedRelation {
  const { steps, items } = readArguments(written);
  const matcher = new Matcher(input.plan, written, analysis);
  const visible = input.columns.filter(({ hidden }) => !hidden);
  const row = matcher.call('named_struct', ...visible.flatMap(({ name, column }) => [literal(name, STRING), column]));
  const path = matcher.paths(row, matcher.endOfMatch(steps));

  const first = matcher.call('index', path, literal(0, INT));
  const assign = (name: string, expr: Expr) => ({ column: analysis.newColumn(name, expr.type), expr });
  const field = (name: string, type: HiveType) => assign(name, { kind: 'field', operand: first, name, type });
  const seen = [...visible.map(({ name, column }) => field(name, column.type)), assign('tpath', path)];
  const scope = new Scope(seen.map(({ column }, i) => ({ column, name: column.name, table: visible[i]?.table })));
  const assignments = items.map(({ expr, aliases }, i) =>
    assign(
      aliases[0] ?? (expr.kind === 'name' ? expr.name : `matchpath_col_${i}`),
      analyzeExpression(expr, { analysis, scope }),
    ),
  );
  return {
    plan: { kind: 'project', input: { kind: 'project', input: matcher.plan, assignments: seen }, assignments },
    columns: assignments.map(({ column }) => ({ column, name: column.name })),
  };
}
