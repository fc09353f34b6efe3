import { invalid } from '../../core/errors.js';
import { someExpr, type ColumnRef, type Expr, type NewColumn } from '../../spi/expr.js';
import { mapExpressions, mapInputs } from '../../spi/plan-traversal.js';
import { WHOLE_PARTITION, type AggregateCall, type Plan, type WindowCall, type WindowFrame } from '../../spi/plan.js';
import type { Select, WindowSpec } from '../syntax/query.js';
import { expressionKey, windowKey } from './expression-key.js';
import { analyzeExpression, sortKeyOf, type Place } from './expressions.js';
import { Precomputed } from './precomputed.js';
import { percentilesOneByOne } from './window-percentiles.js';

const UP_TO_PEERS: WindowFrame = { unit: 'range', start: -Infinity, end: 0 };

const inputsOf = ({ args, partitionBy, orderBy }: WindowCall) => [
  ...args,
  ...partitionBy,
  ...orderBy.map((key) => key.expr),
];

/** The window function calls of one SELECT. */
export class Windows {
  private readonly calls = new Map<string, WindowCall>();
  private readonly named: ReadonlyMap<string, WindowSpec>;

  constructor(definitions: Select['windows']) {
    this.named = new Map(definitions);
  }

  add(call: AggregateCall, written: WindowSpec, ignoreNulls: boolean, place: Place): Expr {
    const spec = this.complete(written, []);
    const partitionBy = spec.partitionBy.map((key) => analyzeExpression(key, place));
    const orderBy = spec.orderBy.map((item) => sortKeyOf(item, analyzeExpression(item.expr, place), place.analysis));
    const frame = spec.frame ?? (orderBy.length > 0 ? UP_TO_PEERS : WHOLE_PARTITION);
    const hasDistance = [frame.start, frame.end].some((edge) => edge !== 0 && Number.isFinite(edge));
    if (frame.unit === 'range' && hasDistance && orderBy.length > 1) {
      throw invalid('Range value based Window Frame can have only 1 Sort Key', spec.at);
    }
    const window = { ...call, partitionBy, orderBy, frame, ignoreNulls };
    return percentilesOneByOne(window, this.columnOf, place.analysis.newColumn) ?? this.columnOf(window);
  }

  private readonly columnOf = (call: WindowCall): ColumnRef => {
    const { frame } = call;
    const key = JSON.stringify([
      [call.name, call.distinct, call.ignoreNulls, frame.unit, String(frame.start), String(frame.end)],
      call.args.map(expressionKey),
      windowKey(call),
    ]);
    const known = this.calls.get(key) ?? call;
    this.calls.set(key, known);
    return known.column;
  };

  plan(input: Plan, rewrite: (expr: Expr) => Expr, newColumn: NewColumn): Plan {
    let plan = input;
    // A call that has another in its arguments waits for a later node.
    for (let waiting = [...this.calls.values()]; waiting.length > 0;) {
      const unmade = new Set(waiting.map((call) => call.column.id));
      const mustWait = (call: WindowCall) =>
        inputsOf(call).some((input) => someExpr(input, (part) => part.kind === 'column' && unmade.has(part.id)));
      const calls = waiting.filter((call) => !mustWait(call));
      const precomputed = new Precomputed(plan, newColumn);
      const node = mapExpressions({ kind: 'window', input: plan, calls }, (expr) =>
        precomputed.argument(rewrite(expr)),
      );
      plan = mapInputs(node, () => precomputed.plan());
      waiting = waiting.filter(mustWait);
    }
    return plan;
  }

  private complete(spec: WindowSpec, through: readonly string[]): WindowSpec {
    if (spec.base === undefined) return spec;
    const named = this.named.get(spec.base);
    if (!named) throw invalid(`Window ${spec.base} is not defined`, spec.at);
    if (through.includes(spec.base)) throw invalid(`Cycle in Window references ${through.join(', ')}`, spec.at);
    const base = this.complete(named, [...through, spec.base]);
    return {
      at: spec.at,
      partitionBy: spec.partitionBy.length > 0 ? spec.partitionBy : base.partitionBy,
      orderBy: spec.orderBy.length > 0 ? spec.orderBy : base.orderBy,
      frame: spec.frame ?? base.frame,
    };
  }
}
