import { unsupported } from '../../core/errors.js';
import { visitTokens } from '../../functions/lambdas.js';
import type { Sql } from '../../functions/sql.js';

/** `share` and the walks over types keep lambdas shallow. This is the net under them, as planning cannot be interrupted. */
const MAX_LAMBDA_DEPTH = 16;

export function checkLambdaDepth({ text }: Sql): void {
  if (text.split('lambda ', MAX_LAMBDA_DEPTH + 2).length <= MAX_LAMBDA_DEPTH + 1) return;
  visitTokens(text, (_, lambdas) => {
    if (lambdas > MAX_LAMBDA_DEPTH) throw unsupported('An expression that is nested this deeply');
  });
}
