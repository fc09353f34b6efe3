import { ErrorCode, invalid, semanticError, type Position } from '../../core/errors.js';
import { at } from '../../core/lists.js';
import { BIGINT } from '../../core/data/types.js';
import { literal, substitute, type ColumnRef, type Expr } from '../../spi/expr.js';
import { freeColumns } from '../../spi/plan-traversal.js';
import { outputOf, type AggregateCall, type Plan } from '../../spi/plan.js';
import { syntaxKey, type Expression, type GroupBy } from '../syntax/query.js';
import { expressionKey } from './expression-key.js';
import { analyzeExpression, callFunction, type Place } from './expressions.js';
import { Precomputed } from './precomputed.js';

const MAX_KEYS_IN_SETS = 63;
const MAX_KEYS_IN_CUBE = 12;

/** Hive computes a grouping set once, however often it is listed. */
function distinctSets(sets: readonly ColumnRef[][]): ColumnRef[][] {
  const keyOf = (set: readonly ColumnRef[]) => String([...new Set(set.map(({ id }) => id))].sort());
  return [...new Map(sets.map((set) => [keyOf(set), set])).values()];
}

/**
 * The aggregation of one SELECT. Expressions are first analyzed over the input rows, with each aggregate call
 * collected here; `rewrite` then restates them over the groups.
 */
export class Grouping {
  /** GROUPING__ID. */
  readonly id: Expr | undefined;
  private readonly keys = new Map<string, ColumnRef>();
  private readonly keysBySyntax = new Map<string, Expr>();
  /** The keys that are written as `t.name` or `struct.name`, by that name. */
  private readonly keysByName = new Map<string, Map<string, Expr>>();
  private readonly calls = new Map<string, AggregateCall>();
  private readonly sets: readonly (readonly ColumnRef[])[] | undefined;
  private readonly precomputed: Precomputed;

  /** `selected` gives the select item that a key names by its position, if it does. */
  constructor(
    private readonly input: Plan,
    private readonly groupBy: GroupBy | undefined,
    private readonly place: Place,
    private readonly selected: (key: Expression) => Expr | undefined,
  ) {
    this.precomputed = new Precomputed(input, place.analysis.newColumn);
    const keys = groupBy?.keys.map((key) => this.addKey(key)) ?? [];
    this.sets = groupBy?.sets && distinctSets(this.expandSets(groupBy.sets, keys));
    if (this.sets && this.keys.size > MAX_KEYS_IN_SETS)
      throw invalid(`Grouping sets take at most ${MAX_KEYS_IN_SETS} keys`);
    this.id = this.sets ? place.analysis.newColumn('grouping__id', BIGINT) : groupBy && literal(0n, BIGINT);
  }

  get isAggregating(): boolean {
    return this.groupBy !== undefined || this.calls.size > 0;
  }

  isKey(expr: Expr): boolean {
    return this.keys.has(expressionKey(expr));
  }

  keyWrittenAs(syntax: string): Expr | undefined {
    return this.keysBySyntax.get(syntax);
  }

  /** Undefined unless exactly one key has the name. */
  keyNamed(name: string): Expr | undefined {
    const [key, other] = this.keysByName.get(name)?.values() ?? [];
    return other ? undefined : key;
  }

  add(call: AggregateCall): ColumnRef {
    const key = `${call.name} ${call.distinct} ${call.args.map(expressionKey).join()}`;
    const known = this.calls.get(key) ?? { ...call, args: call.args.map(this.precomputed.argument) };
    this.calls.set(key, known);
    return known.column;
  }

  /** `grouping(a, b)`: a bit per argument, set where the grouping set leaves it out. */
  bitsOf(args: readonly Expr[], position: Position): Expr {
    const operand = (value: Expr | bigint) => (typeof value === 'bigint' ? literal(value, BIGINT) : value);
    const call = (name: string, ...operands: (Expr | bigint)[]) =>
      callFunction(name, operands.map(operand), position, this.place.analysis);
    const keys = [...this.keys.keys()].reverse();
    const bits = args.map((argument, i) => {
      const bit = keys.indexOf(expressionKey(argument));
      if (bit < 0 || !this.id) throw invalid('Expression in GROUPING function not present in GROUP BY', position);
      // A choice, since Hive's arithmetic would need guards against overflow.
      const isSet = call('<>', call('&', this.id, BigInt.asIntN(64, 1n << BigInt(bit))), 0n);
      return call('if', isSet, BigInt.asIntN(64, 1n << BigInt(args.length - 1 - i)), 0n);
    });
    return bits.length > 0 ? bits.reduce((a, b) => call('|', a, b)) : literal(0n, BIGINT);
  }

  /** Call once every expression has been analyzed. */
  readonly rewrite = (expr: Expr): Expr => {
    if (!this.isAggregating) return expr;
    const rewritten = substitute(expr, (part) => this.keys.get(expressionKey(part)));
    const inputIds = new Set(outputOf(this.input).map((column) => column.id));
    const stray = freeColumns(rewritten).find((column) => inputIds.has(column.id) && !this.isKey(column));
    if (stray) throw semanticError(ErrorCode.notInGroupBy, `Expression not in GROUP BY key ${stray.name}`);
    return rewritten;
  };

  plan(): Plan {
    if (!this.isAggregating) return this.input;
    const grouping = this.sets && this.id?.kind === 'column' ? { sets: this.sets, id: this.id } : undefined;
    const [keys, calls] = [[...this.keys.values()], [...this.calls.values()]];
    return { kind: 'aggregate', input: this.precomputed.plan(), keys, calls, grouping };
  }

  private addKey(node: Expression): ColumnRef {
    const expr = this.selected(node) ?? analyzeExpression(node, this.place);
    const column = this.precomputed.column(expr);
    this.keys.set(expressionKey(expr), column);
    this.keysBySyntax.set(syntaxKey(node), expr);
    if (node.kind === 'dot') {
      const alike = this.keysByName.get(node.name) ?? new Map<string, Expr>();
      this.keysByName.set(node.name, alike.set(expressionKey(expr), expr));
    }
    return column;
  }

  private expandSets(sets: NonNullable<GroupBy['sets']>, keys: readonly ColumnRef[]): ColumnRef[][] {
    if (sets === 'rollup') return [[...keys], ...keys.map((_, i) => keys.slice(0, keys.length - 1 - i))];
    if (sets !== 'cube') return sets.map((set) => set.map((key) => this.addKey(key)));
    if (keys.length > MAX_KEYS_IN_CUBE)
      throw invalid(`CUBE takes at most ${MAX_KEYS_IN_CUBE} keys`, at(this.groupBy?.keys ?? [], 0).at);
    return keys.reduce<ColumnRef[][]>((subsets, key) => subsets.flatMap((set) => [[...set, key], set]), [[]]);
  }
}
