// Table functions whose rows the statement writes out, as those that unpivot do. Unnesting a list for each column takes the
// engine less time than a list of structs, and far less than a map.
import { isInteger } from '../../core/data/types.js';
import { at, firstDuplicate } from '../../core/lists.js';
import { inRows } from '../../functions/families/collections/generators.js';
import { literal, type Expr } from '../../spi/expr.js';
import type { Generate } from '../../spi/plan.js';

/** A key that equals only what is written alike. */
const plainKey = (key: Expr) =>
  key.kind === 'literal' && (key.type.kind === 'string' || isInteger(key.type)) ? key.value : null;

/** Row after row. The last may be short. */
function cellsOf({ name, args, columns }: Generate): readonly Expr[] | undefined {
  const [first, rest] = [args[0], args.slice(1)];
  if (name === 'stack')
    return first?.kind === 'literal' && first.value === Math.ceil(rest.length / columns.length) ? rest : undefined;
  if (name !== 'explode' || first?.kind !== 'call' || first.name !== 'map') return undefined;
  const keys = first.args.filter((_, i) => i % 2 === 0).map(plainKey);
  return keys.length > 0 && !keys.includes(null) && firstDuplicate(keys) === undefined ? first.args : undefined;
}

/** For each column, its value in each of the rows that are made of one input row. There is at least one row. */
export function writtenColumns(plan: Generate): Expr[][] | undefined {
  const cells = cellsOf(plan);
  if (!cells) return undefined;
  const types = plan.columns.map(({ type }) => type);
  const rows = inRows(cells, types, (type) => literal(null, type));
  return types.map((_, column) => rows.map((row) => at(row, column)));
}
