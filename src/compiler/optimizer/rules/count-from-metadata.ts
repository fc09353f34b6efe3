import { literal } from '../../../spi/expr.js';
import type { AggregateCall, Plan } from '../../../spi/plan.js';
import { rewriteNodes, type Rule } from '../rule.js';

const countsRows = ({ name, args, distinct }: AggregateCall) =>
  name === 'count' && !distinct && args.every((argument) => argument.kind === 'literal' && argument.value !== null);

/** Answers a bare `count(*)` from a scan that knows its number of rows, so it runs once the scans are planned. */
export const countFromMetadata = {
  name: 'count-from-metadata',
  rewrite: (plan) => rewriteNodes(plan, counted),
} satisfies Rule;

function counted(plan: Plan): Plan | undefined {
  if (plan.kind !== 'aggregate' || plan.keys.length > 0 || plan.grouping || !plan.calls.every(countsRows))
    return undefined;
  let { input } = plan;
  while (input.kind === 'project') input = input.input;
  const rows = input.kind === 'scan' ? input.planned?.exactRows : undefined;
  if (rows === undefined) return undefined;
  const columns = plan.calls.map(({ column }) => column);
  return { kind: 'values', columns, rows: [columns.map(({ type }) => literal(BigInt(rows), type))] };
}
