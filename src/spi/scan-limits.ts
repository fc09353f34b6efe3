import { nodesOf } from './plan-traversal.js';
import type { Plan, PlanOf, Scan } from './plan.js';

/** Each LIMIT, by the scan that `scanBelow` finds in its input. One that the plan has in two places is planned once, and left out. */
export function limitedScans(plan: Plan, scanBelow: (input: Plan) => Scan | undefined): Map<Scan, PlanOf<'limit'>> {
  const limits = new Map<Scan, PlanOf<'limit'>>();
  const nodes = nodesOf(plan);
  for (const node of nodes) {
    if (node.kind !== 'limit') continue;
    const scan = scanBelow(node.input);
    if (scan && nodes.indexOf(scan) === nodes.lastIndexOf(scan)) limits.set(scan, node);
  }
  return limits;
}

function projectedScan(plan: Plan): Scan | undefined {
  if (plan.kind === 'project') return projectedScan(plan.input);
  return plan.kind === 'scan' ? plan : undefined;
}

/** How many rows a scan must give, where a LIMIT decides that. Decoding and fetching come before the query, so it cannot stop them. */
export const scanLimits = (plan: Plan): Map<Scan, number> =>
  new Map([...limitedScans(plan, projectedScan)].map(([scan, { offset, count }]) => [scan, offset + count]));
