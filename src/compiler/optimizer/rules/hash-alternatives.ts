// A join on `a.x = b.x OR a.y = b.y` would compare every pair of rows. Instead each row is repeated for each alternative,
// with that alternative's keys, and a pair is kept under the first alternative that it meets.
import { BIGINT, BOOLEAN, INT } from '../../../core/data/types.js';
import { at } from '../../../core/lists.js';
import { call, conjunction, conjunctsOf, literal, TRUE } from '../../../spi/expr.js';
import type { ColumnRef, Expr, NewColumn } from '../../../spi/expr.js';
import { belowRowSteps, columnsBeyond, outerColumns } from '../../../spi/plan-traversal.js';
import { keep, outputOf, projectOnto, rowNumber, type Plan, type PlanOf } from '../../../spi/plan.js';
import { expressionKey } from '../../analyzer/expression-key.js';
import { filtered, idsOf, isMovable } from '../conditions.js';
import { argumentsOf, isKey, keyIn, type JoinKey } from '../join-keys.js';
import { rewriteNodes, type Rule } from '../rule.js';

const MAX_ALTERNATIVES = 16;
// Against so few rows, comparing every pair is the quicker way.
const TINY_ROWS = 200;
const BYTES_PER_ROW = 10;

interface Alternative {
  readonly condition: Expr;
  readonly keys: readonly JoinKey[];
}

export const hashAlternatives = {
  name: 'hash-alternatives',
  rewrite(root) {
    const newColumn = columnsBeyond(root);
    return rewriteNodes(root, (plan) => {
      if (plan.kind !== 'join' || plan.type === 'full' || plan.type === 'semi' || plan.type === 'anti')
        return undefined;
      const join: PlanOf<'join'> =
        plan.type === 'right' ? { ...plan, type: 'left', left: plan.right, right: plan.left } : plan;
      const alternatives = alternativesOf(join);
      return alternatives && projectOnto(hashed(join, alternatives, newColumn), outputOf(plan));
    });
  },
} satisfies Rule;

const test = (name: string, ...args: Expr[]) => call(name, args, BOOLEAN);

function disjunctsOf(condition: Expr): readonly Expr[] {
  const [value, ...candidates] = argumentsOf('in', condition);
  if (value) return candidates.map((candidate) => test('=', value, candidate));
  const parts = argumentsOf('or', condition);
  return parts.length > 0 ? parts.flatMap(disjunctsOf) : [condition];
}

function isTiny(plan: Plan): boolean {
  const node = belowRowSteps(plan);
  const size = node.kind === 'scan' ? node.planned?.kept : undefined;
  return size !== undefined && (size.rows ?? (size.bytes ?? Infinity) / BYTES_PER_ROW) <= TINY_ROWS;
}

/** Those of a condition of which each has keys, unless the engine finds keys by itself. */
function alternativesOf(join: PlanOf<'join'>): readonly Alternative[] | undefined {
  const conditions = conjunctsOf(join.on);
  const choices = conditions.map(disjunctsOf).filter(({ length }) => length > 1 && length <= MAX_ALTERNATIVES);
  if (choices.length === 0 || isTiny(join.left) || isTiny(join.right)) return undefined;
  const right = idsOf(outputOf(join.right));
  // The engine takes what all alternatives have out of an inner join's OR.
  const common = join.type === 'inner' ? choices.flatMap(commonConjuncts) : [];
  if ([...conditions, ...common].some((each) => isKey(each, right))) return undefined;
  const withKeys = (condition: Expr) => ({
    condition,
    keys: conjunctsOf(condition).flatMap((each) => keyIn(each, right) ?? []),
  });
  const found = choices.map((parts) => parts.map(withKeys)).find((all) => all.every(({ keys }) => keys.length > 0));
  return found && isMovable(join.on) && outerColumns(join).length === 0 ? found : undefined;
}

const commonConjuncts = (parts: readonly Expr[]) =>
  conjunctsOf(at(parts, 0)).filter((first) =>
    parts.every((part) => conjunctsOf(part).some((each) => expressionKey(each) === expressionKey(first))),
  );

/** Each row once for each alternative. The keys of the other alternatives are NULL. */
function repeated(rows: Plan, side: keyof JoinKey, alternatives: readonly Alternative[], newColumn: NewColumn) {
  const choice = newColumn('alternative', INT);
  const numbers: Plan = { kind: 'values', columns: [choice], rows: alternatives.map((_, i) => [literal(i, INT)]) };
  const input: Plan = { kind: 'join', type: 'inner', left: rows, right: numbers, on: TRUE };
  const keys = alternatives.flatMap((alternative, i) =>
    alternative.keys.map(({ [side]: key }) => {
      const column = newColumn('key', key.type);
      const expr = call('when', [test('=', choice, literal(i, INT)), key], key.type);
      return { column, expr, isPresent: test('or', test('<>', choice, literal(i, INT)), test('isnotnull', column)) };
    }),
  );
  const plan: Plan = { kind: 'project', input, assignments: [...outputOf(input).map(keep), ...keys] };
  return { plan, choice, keys };
}

function hashed(join: PlanOf<'join'>, alternatives: readonly Alternative[], newColumn: NewColumn): Plan {
  const place = newColumn('row_number', INT);
  const calls = [rowNumber(place, { partitionBy: [], orderBy: [] })];
  const rows: Plan = join.type === 'left' ? { kind: 'window', input: join.left, calls } : join.left;
  const left = repeated(rows, 'left', alternatives, newColumn);
  const right = repeated(join.right, 'right', alternatives, newColumn);
  const arms = alternatives.flatMap(({ condition }, i) => [condition, literal(i, INT)]);
  const on = conjunction([
    test('=', left.choice, right.choice),
    ...left.keys.map(({ column }, i) => test('<=>', column, at(right.keys, i).column)),
    test('=', call('when', arms, INT), left.choice),
    join.on,
  ]);
  // NULL keys would all match each other.
  const present = right.keys.map(({ isPresent }) => isPresent);
  const pairs: Plan = { ...join, left: left.plan, right: filtered(right.plan, present), on };
  return join.type === 'left' ? unmatchedOnce(pairs, place, left.choice, right.choice, newColumn) : pairs;
}

/** Of a row's copies that found no match, one stays if none of the others found one either. */
function unmatchedOnce(pairs: Plan, place: ColumnRef, choice: ColumnRef, match: ColumnRef, newColumn: NewColumn): Plan {
  const matches = newColumn('matches', BIGINT);
  const count = { ...rowNumber(matches, { partitionBy: [place], orderBy: [] }), name: 'count', args: [match] };
  const isOnly = test('and', test('=', matches, literal(0n, BIGINT)), test('=', choice, literal(0, INT)));
  return filtered({ kind: 'window', input: pairs, calls: [count] }, [test('or', test('isnotnull', match), isOnly)]);
}
