// A UNION ALL often marks each branch with a constant. A filter on the mark rules branches out, which then cost nothing.
import { isInteger } from '../../../core/data/types.js';
import { at } from '../../../core/lists.js';
import { conjunctsOf, type Expr } from '../../../spi/expr.js';
import { inputsOf } from '../../../spi/plan-traversal.js';
import { projectAs, type Plan } from '../../../spi/plan.js';
import { rewriteNodes, type Rule } from '../rule.js';

export const dropEmptyBranches = {
  name: 'drop-empty-branches',
  rewrite: (root) =>
    rewriteNodes(root, (plan) => {
      if (plan.kind !== 'set-operation' || plan.operator !== 'union' || !plan.all) return undefined;
      const inputs = plan.inputs.filter((input) => !isEmpty(input));
      if (inputs.length === 0 || inputs.length === plan.inputs.length) return undefined;
      return inputs.length > 1 ? { ...plan, inputs } : projectAs(at(inputs, 0), plan.columns);
    }),
} satisfies Rule;

/** Only for the types whose values are equal just when JavaScript's are. */
function isMismatch(condition: Expr): boolean {
  if (condition.kind !== 'call' || (condition.name !== '=' && condition.name !== 'in')) return false;
  const values = condition.args.flatMap((arg) =>
    arg.kind === 'literal' && (arg.type.kind === 'string' || isInteger(arg.type)) ? [String(arg.value)] : [],
  );
  return values.length === condition.args.length && !values.includes(at(values, 0), 1);
}

function isEmpty(plan: Plan): boolean {
  switch (plan.kind) {
    case 'filter':
      return conjunctsOf(plan.condition).some(isMismatch) || isEmpty(plan.input);
    case 'project':
    case 'sort':
    case 'window':
    case 'generate':
      return isEmpty(plan.input);
    case 'aggregate':
      return plan.keys.length > 0 && !plan.grouping && isEmpty(plan.input);
    case 'join':
      if (plan.type === 'inner') return inputsOf(plan).some(isEmpty);
      return plan.type !== 'full' && isEmpty(plan.type === 'right' ? plan.right : plan.left);
    default:
      return false;
  }
}
