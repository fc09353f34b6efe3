// Dynamic partition pruning. Where a partition column is joined to the key of a small, filtered table, as a fact table's
// day is to a calendar, that table is read first, and only the partitions with its keys are listed.
import { idsOf, isMovable } from '../../compiler/optimizer/conditions.js';
import { isInteger } from '../../core/data/types.js';
import { isAlways } from '../../core/filters/predicate.js';
import { at, sumOf } from '../../core/lists.js';
import { conjunctsOf, type ColumnRef } from '../../spi/expr.js';
import { inputsOf, outerColumns, scansOf, subqueriesOf } from '../../spi/plan-traversal.js';
import { outputOf, type Plan, type PlanOf, type Scan } from '../../spi/plan.js';
import type { ScanRequest } from '../../spi/scan.js';
import { onThisMachine, type StatementContext } from '../command.js';
import { withLocalFiles } from './local-files.js';
import { withSplits } from './planning.js';

/** Reading fewer partitions costs less than looking the keys up. */
const MIN_PARTITIONS = 16;
/** The small table is read twice, so it must have no more bytes than this, and no more keys. */
const MAX_BYTES = 32 << 20;
const MAX_KEYS = 10_000;

/** A row whose `column` has no value that `key` takes in `side` will be dropped by a join. */
interface JoinKey {
  readonly column: ColumnRef;
  readonly key: ColumnRef;
  readonly side: Plan;
}

const outputs = new WeakMap<Plan, ReadonlySet<number>>();

/** Each join of a long run asks this for the keys of all those above it. */
function gives(plan: Plan, { id }: ColumnRef): boolean {
  const ids = outputs.get(plan) ?? idsOf(outputOf(plan));
  outputs.set(plan, ids);
  return ids.has(id);
}

/** The column of `input` that is passed on as `column`, by a node that treats each row by itself. */
function sourceOf(column: ColumnRef, plan: Plan, input: Plan): ColumnRef | undefined {
  if (plan.kind === 'filter' || plan.kind === 'join') return gives(input, column) ? column : undefined;
  if (plan.kind === 'set-operation' && plan.operator === 'union' && plan.all)
    return outputOf(input)[plan.columns.findIndex(({ id }) => id === column.id)];
  const expr = plan.kind === 'project' && plan.assignments.find((each) => each.column.id === column.id)?.expr;
  return expr && expr.kind === 'column' && gives(input, expr) ? expr : undefined;
}

function keysOfJoin({ type, on, left, right }: PlanOf<'join'>, input: Plan): JoinKey[] {
  const isLeft = input === left;
  const keepsUnmatched = isLeft ? ['left', 'full', 'anti'] : ['right', 'full'];
  if (keepsUnmatched.includes(type)) return [];
  const side = isLeft ? right : left;
  return conjunctsOf(on).flatMap((condition) => {
    const [a, b] = condition.kind === 'call' && condition.name === '=' ? condition.args : [];
    if (a?.kind !== 'column' || b?.kind !== 'column') return [];
    // Of other types, values with different texts may be equal.
    if (!isInteger(a.type) && a.type.kind !== 'date' && a.type.kind !== 'string') return [];
    const [column, key] = gives(input, a) ? [a, b] : [b, a];
    return gives(input, column) && gives(side, key) ? { column, key, side } : [];
  });
}

/** Those that hold for each scan, at every place where the plan has it. */
function joinKeysOf(root: Plan): Map<Scan, readonly JoinKey[]> {
  const found = new Map<Scan, readonly JoinKey[]>();
  const visit = (plan: Plan, keys: readonly JoinKey[]) => {
    if (plan.kind === 'scan') {
      const isHere = (a: JoinKey) =>
        keys.some((b) => a.column.id === b.column.id && a.key === b.key && a.side === b.side);
      found.set(plan, found.get(plan)?.filter(isHere) ?? keys);
    }
    for (const subquery of subqueriesOf(plan)) visit(subquery, []);
    for (const input of inputsOf(plan)) {
      const passed = keys.flatMap((each) => {
        const column = sourceOf(each.column, plan, input);
        return column ? { ...each, column } : [];
      });
      visit(input, plan.kind === 'join' ? [...passed, ...keysOfJoin(plan, input)] : passed);
    }
  };
  visit(root, []);
  return found;
}

/** The distinct values of the key in the filtered table that it comes from, if it has one. */
function lookupOf(key: ColumnRef, plan: Plan): Plan | undefined {
  const scan = plan.kind === 'filter' ? plan.input : plan;
  if (scan.kind === 'scan') {
    const isFiltered = plan.kind === 'filter' ? isMovable(plan.condition) : !isAlways(scan.predicate);
    if (!isFiltered || scan.sample || scan.table.isUnpinned || outerColumns(plan).length > 0) return undefined;
    const input: Plan = { kind: 'aggregate', input: plan, keys: [key], calls: [] };
    return { kind: 'limit', input, count: MAX_KEYS + 1, offset: 0 };
  }
  for (const input of plan.kind === 'set-operation' ? [] : inputsOf(plan)) {
    const source = sourceOf(key, plan, input);
    if (source) return lookupOf(source, input);
  }
  return undefined;
}

/** As text, since a widened column's old partitions have narrower values. Undefined where there may be any. */
async function valuesOf(
  { key, side }: JoinKey,
  releases: (() => void)[],
  context: StatementContext,
): Promise<Set<string> | undefined> {
  const [lookup, local] = [lookupOf(key, side), onThisMachine(context)];
  if (!lookup) return undefined;
  const ready = await withSplits(lookup, local);
  releases.push(ready.release);
  const splits = scansOf(ready.plan).flatMap(({ planned }) => planned?.splits ?? []);
  if (sumOf(splits, ({ bytes }) => bytes) > MAX_BYTES) return undefined;
  const { plan, release } = await withLocalFiles({ ...ready, release: () => undefined }, local);
  const rows = await context.engine.values(plan, local).finally(release);
  return rows.length > MAX_KEYS ? undefined : new Set(rows.flatMap(([value]) => (value === null ? [] : String(value))));
}

type Selector = ScanRequest['selectPartitions'];

/**
 * Narrows the selector of a scan of `root` to the partitions that the joins can match. It adds to `releases`, which the
 * caller runs after planning all scans: until then a lookup keeps its table at the version that the join will read.
 */
export function dynamicPruning(
  root: Plan,
  releases: (() => void)[],
  context: StatementContext,
): (scan: Scan, select: Selector) => Selector {
  let keysByScan: ReadonlyMap<Scan, readonly JoinKey[]> | undefined;
  return (scan, select) => {
    const known = new Map<JoinKey, Set<string> | undefined>();
    return async (fields, partitions) => {
      let passes = await select(fields, partitions);
      const isWorthALookup = () => passes.filter(Boolean).length >= MIN_PARTITIONS;
      // A sample picks among the files, so it must see them all.
      if (scan.sample || (known.size === 0 && !isWorthALookup())) return passes;
      for (const each of (keysByScan ??= joinKeysOf(root)).get(scan) ?? []) {
        const position = fields.findIndex(({ name }) => name === each.column.name);
        if (position < 0) continue;
        if (!known.has(each) && isWorthALookup()) known.set(each, await valuesOf(each, releases, context));
        const values = known.get(each);
        if (values) passes = passes.map((pass, i) => pass && values.has(String(at(partitions, i)[position])));
      }
      return passes;
    };
  };
}
