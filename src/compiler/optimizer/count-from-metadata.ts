import { literal } from '../../spi/expr.js';
import type { AggregateCall, Plan } from '../../spi/plan.js';

const countsRows = ({ name, args, distinct }: AggregateCall) =>
  name === 'count' && !distinct && args.every((argument) => argument.kind === 'literal' && argument.value !== null);

/** Answers a bare `count(*)` from a planned scan that knows its number of rows. */
export function countFromMetadata(plan: Plan): Plan {
  if (plan.kind !== 'aggregate' || plan.keys.length > 0 || plan.grouping || !plan.calls.every(countsRows)) return plan;
  let { input } = plan;
  while (input.kind === 'project') input = input.input;
  const rows = input.kind === 'scan' ? input.planned?.exactRows : undefined;
  if (rows === undefined) return plan;
  const columns = plan.calls.map(({ column }) => column);
  return { kind: 'values', columns, rows: [columns.map(({ type }) => literal(BigInt(rows), type))] };
}
