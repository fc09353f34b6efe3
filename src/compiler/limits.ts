// Bounds on a statement's size. Compiling takes memory outside every limit, and the engine cannot be interrupted while it plans.
import { invalid, nestedTooDeeply, MAX_NESTING, type HiveError } from '../core/errors.js';
import { sumOf } from '../core/lists.js';
import { childrenOf, type Expr } from '../spi/expr.js';
import { kindOf, pushChildren } from './syntax/query.js';

const LIMITS = {
  tokens: 4_000_000,
  expressions: 2_000_000,
  'operations in one expression': 100_000,
  columns: 500_000,
  'table references': 2500,
  joins: 1000,
} as const;

type Counted = keyof typeof LIMITS;

// A subquery is planned anew wherever it is repeated.
const SUBQUERY_WEIGHT = 100;
// Long lists of them are common, and cheap.
const LITERAL_WEIGHT = 0.05;

function tooLarge(what: Counted): HiveError {
  const expanded = what === 'tokens' ? '' : ', counting each use of a view, a common table or a macro';
  return invalid(`The statement is too large: it has more than ${LIMITS[what]} ${what}${expanded}`);
}

export function checkCount(what: Counted, count: number): void {
  if (count > LIMITS[what]) throw tooLarge(what);
}

const weights = new WeakMap<Expr, number>();

/** The size of an expression as it is written out. A shared part counts at each use, but is visited once. */
export function weightOf(expr: Expr): number {
  if (expr.kind === 'literal') return LITERAL_WEIGHT;
  if (expr.kind === 'column') return 1;
  const weight =
    weights.get(expr) ?? (expr.kind === 'subquery' ? SUBQUERY_WEIGHT : 1) + sumOf(childrenOf(expr), weightOf);
  weights.set(expr, weight);
  return weight;
}

/** What one statement has used of the limits. */
export class StatementSize {
  private readonly counts = new Map<Counted, number>();
  private depth = 0;

  add(what: Counted): void {
    const count = (this.counts.get(what) ?? 0) + 1;
    checkCount(what, count);
    this.counts.set(what, count);
  }

  nested<T>(work: () => T): T {
    if (this.depth >= MAX_NESTING) throw nestedTooDeeply();
    this.depth++;
    try {
      return work();
    } finally {
      this.depth--;
    }
  }
}

const NESTING_KINDS = new Set<unknown>([
  'call',
  'cast',
  'dot',
  'query',
  'lateral-view',
  'array',
  'map',
  'struct',
  'uniontype',
]);

/** For a syntax tree, before anything walks it. `CASE x WHEN` shares `x`, so a tree can be far larger than its text. */
export const checkSyntaxSize = (tree: unknown): void => countNodes([[tree]], new StatementSize());

/** Only nesting recurses: a chain of UNION ALL is a deeper tree than the call stack holds. */
function countNodes(waiting: object[], size: StatementSize): void {
  for (let node; (node = waiting.pop());) {
    const kind = kindOf(node);
    if (kind === 'literal' || kind === 'name' || kind === 'call') size.add('expressions');
    if (kind === 'select') size.add('table references');
    const children = NESTING_KINDS.has(kind) ? [] : waiting;
    // That leaves out the cells of a list of literals, which the analyzer counts.
    pushChildren(node, children);
    if (children !== waiting) size.nested(() => countNodes(children, size));
  }
}
