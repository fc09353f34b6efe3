// Rewrites of a projection that takes several values out of one text.
import { at, groupBy } from '../../core/lists.js';
import { STRING } from '../../core/data/types.js';
import { withoutTextMap } from '../../functions/families/text/text-maps.js';
import { isVolatile } from '../../functions/registry.js';
import { call, childrenOf, literal, substitute, type ColumnRef, type Expr, type NewColumn } from '../../spi/expr.js';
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

interface JsonLookup {
  readonly expr: Expr;
  readonly document: ColumnRef;
  readonly path: string;
  readonly isForEveryRow: boolean;
}

function jsonLookupsIn(expr: Expr, isForEveryRow: boolean): JsonLookup[] {
  const [document, path] = expr.kind === 'call' && expr.name === 'get_json_object' ? expr.args : [];
  if (document?.kind === 'column' && path?.kind === 'literal' && typeof path.value === 'string')
    return [{ expr, document, path: path.value, isForEveryRow }];
  const isConditional = expr.kind === 'call' && CONDITIONALS.has(expr.name);
  return childrenOf(expr).flatMap((child, i) => jsonLookupsIn(child, isForEveryRow && !(isConditional && i > 0)));
}

/** Reads a JSON document once, in a projection below, where every row would otherwise have it read twice or more. */
export function readingJsonOnce(plan: Project, newColumn: NewColumn): Project {
  const lookups = plan.assignments.flatMap(({ expr }) => jsonLookupsIn(expr, true));
  const replacements = new Map<Expr, Expr>();
  const below: Assignment[] = [];
  for (const ofDocument of groupBy(lookups, ({ document }) => document.id).values()) {
    if (ofDocument.filter(({ isForEveryRow }) => isForEveryRow).length < 2) continue;
    const paths = [...new Set(ofDocument.map(({ path }) => path))];
    const column = newColumn('values', {
      kind: 'struct',
      fields: paths.map((_, i) => ({ name: `c${i}`, type: STRING })),
    });
    const args = [at(ofDocument, 0).document, ...paths.map((path) => literal(path, STRING))];
    below.push({ column, expr: call('get_json_objects', args, column.type) });
    for (const { expr, path } of ofDocument)
      replacements.set(expr, { kind: 'field', operand: column, name: `c${paths.indexOf(path)}`, type: STRING });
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
