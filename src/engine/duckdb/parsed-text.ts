// Rewrites of a node that takes several values out of one text.
import { INT, STRING } from '../../core/data/types.js';
import { at, groupBy } from '../../core/lists.js';
import { isAlwaysCaptured } from '../../functions/families/text/regex/lower.js';
import { stringsFor } from '../../functions/families/text/shared.js';
import { withoutTextMap } from '../../functions/families/text/text-maps.js';
import { isVolatile } from '../../functions/registry.js';
import { call, childrenOf, literal, substitute } from '../../spi/expr.js';
import type { ColumnRef, Expr, Literal, NewColumn } from '../../spi/expr.js';
import { freeColumns } from '../../spi/plan-traversal.js';
import { keep, outputOf, type Assignment, type Plan, type PlanOf } from '../../spi/plan.js';

type Project = PlanOf<'project'>;

/** These may leave any argument but the first unevaluated. */
const CONDITIONALS = new Set(['when', 'if', 'coalesce', 'and', 'or']);
/** Looking up more keys than this costs as much as the map does. */
const MAX_LOOKUPS = 12;

const rewritten = ({ assignments }: Project, replacement: (expr: Expr) => Expr | undefined) =>
  assignments.map(({ column, expr }) => ({ column, expr: substitute(expr, replacement) }));

const usedIds = (assignments: readonly Assignment[]) =>
  new Set(assignments.flatMap(({ expr }) => freeColumns(expr).map(({ id }) => id)));

/** A call that takes one value out of a column's text. `together` names the function that gives several as a struct. */
interface Extraction {
  readonly together: string;
  readonly text: ColumnRef;
  /** The arguments after the text that the calls must have in common. */
  readonly common: readonly Literal[];
  readonly selector: Literal;
}

function extractionOf(expr: Expr): Extraction | undefined {
  const [text, first, second = literal(1, INT)] = expr.kind === 'call' ? expr.args : [];
  if (expr.kind !== 'call' || text?.kind !== 'column' || first?.kind !== 'literal' || second.kind !== 'literal')
    return undefined;
  if (expr.name === 'get_json_object') return { together: 'get_json_objects', text, common: [], selector: first };
  return expr.name === 'regexp_extract' && isAlwaysCaptured({ constant: first.value }, { constant: second.value })
    ? { together: 'regexp_extracts', text, common: [first], selector: second }
    : undefined;
}

type Use = Extraction & { readonly expr: Expr; readonly isForEveryRow: boolean };

function usesIn(expr: Expr, isForEveryRow: boolean): Use[] {
  const extraction = extractionOf(expr);
  if (extraction) return [{ ...extraction, expr, isForEveryRow }];
  const isConditional = expr.kind === 'call' && CONDITIONALS.has(expr.name);
  return childrenOf(expr).flatMap((child, i) => usesIn(child, isForEveryRow && !(isConditional && i > 0)));
}

const passOf = ({ together, text, common }: Extraction) =>
  [together, text.id, ...common.map(({ value }) => value)].join();

/** Reads a text once, in a projection below, where every row would otherwise have it read twice or more. */
export function readingOnce(plan: Project, newColumn: NewColumn): Project {
  const all = plan.assignments.flatMap(({ expr }) => usesIn(expr, true));
  const replacements = new Map<Expr, Expr>();
  const below: Assignment[] = [];
  for (const uses of groupBy(all, passOf).values()) {
    if (uses.filter(({ isForEveryRow }) => isForEveryRow).length < 2) continue;
    const { together, text, common } = at(uses, 0);
    const bySelector = [...groupBy(uses, ({ selector }) => selector.value).values()];
    const selectors = bySelector.map((alike) => at(alike, 0).selector);
    const column = newColumn('values', stringsFor(selectors));
    below.push({ column, expr: call(together, [text, ...common, ...selectors], column.type) });
    bySelector.forEach((alike, i) => {
      for (const { expr } of alike)
        replacements.set(expr, { kind: 'field', operand: column, name: `c${i}`, type: STRING });
    });
  }
  // A window is lowered together with the projection above it.
  if (below.length === 0 || plan.input.kind === 'window') return plan;
  const assignments = rewritten(plan, (expr) => replacements.get(expr));
  const used = usedIds(assignments);
  const kept = outputOf(plan.input).filter(({ id }) => used.has(id));
  return {
    ...plan,
    assignments,
    input: { kind: 'project', input: plan.input, assignments: [...kept.map(keep), ...below] },
  };
}

/** Where the projection below makes a map of a text, and this one only looks up keys in it, no map is made. */
function withoutMap(plan: Project, input: Project, map: Assignment, newColumn: NewColumn): Project {
  const lookups = new Map<unknown, Assignment>();
  const assignments = rewritten(plan, (expr) => {
    const [operand, key] = expr.kind === 'call' ? expr.args : [];
    if (expr.kind !== 'call' || operand?.kind !== 'column' || operand.id !== map.column.id || key?.kind !== 'literal')
      return undefined;
    const value = withoutTextMap({ ...expr, args: [map.expr, key] });
    if (value && !lookups.has(key.value)) lookups.set(key.value, { column: newColumn('value', STRING), expr: value });
    return value && lookups.get(key.value)?.column;
  });
  if (lookups.size > MAX_LOOKUPS || usedIds(assignments).has(map.column.id)) return plan;
  const below = [...input.assignments.filter((each) => each !== map), ...lookups.values()];
  return { ...plan, assignments, input: { ...input, assignments: below } };
}

/** The projection's input must not be one that other nodes read too. */
export function withoutTextMaps(plan: Project, newColumn: NewColumn): Project {
  const maps = (below: Plan) =>
    below.kind === 'project'
      ? below.assignments.filter(({ expr }) => expr.kind === 'call' && expr.name === 'str_to_map' && !isVolatile(expr))
      : [];
  return maps(plan.input).reduce(
    (result, map) => (result.input.kind === 'project' ? withoutMap(result, result.input, map, newColumn) : result),
    plan,
  );
}

/** `explode(str_to_map(…))` needs no map either. */
export function withoutExplodedMap(plan: PlanOf<'generate'>): PlanOf<'generate'> {
  const [map] = plan.args;
  return plan.name === 'explode' && map?.kind === 'call' && map.name === 'str_to_map'
    ? { ...plan, name: 'str_to_rows', args: map.args }
    : plan;
}
