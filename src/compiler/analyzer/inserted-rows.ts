// The rows of INSERT … VALUES. There may be very many, so what depends only on types is done once.
import { at } from '../../core/lists.js';
import type { Pacer } from '../../core/runtime/pacer.js';
import { isInteger, isNumeric, MAX_DECIMAL_PRECISION, VOID, type Field, type HiveType } from '../../core/data/types.js';
import { commonType } from '../../functions/coercion.js';
import { convert } from '../../functions/convert.js';
import type { Expr } from '../../spi/expr.js';
import type { Expression } from '../syntax/query.js';
import type { Analysis } from './analysis.js';
import { isDefaultKeyword } from './constraints.js';
import { analyzeExpression } from './expressions.js';
import { Scope } from './scope.js';

export interface RowTarget {
  readonly columns: readonly Field[];
  readonly defaultOf: (column: Field) => Expr;
  readonly checkWidth: (width: number) => void;
  readonly checkFit: (type: HiveType, column: Field) => void;
}

/** As in Hive, a column's cells get a common type first: 1 beside 2.5D is stored as '1.0'. Undefined if that changes nothing. */
function typeOnTheWay(types: ReadonlySet<HiveType>, target: HiveType): HiveType | undefined {
  const common = [...types].reduce<HiveType | undefined>((sofar, type) => sofar && commonType(sofar, type), VOID);
  if (!common || types.size < 2) return undefined;
  const isExact = isInteger(common) || (common.kind === 'decimal' && common.precision < MAX_DECIMAL_PRECISION);
  return isExact && isNumeric(target) ? undefined : common;
}

/** Each cell in its column's type. */
export async function analyzeInsertedRows(
  written: readonly (readonly Expression[])[],
  { columns, defaultOf, checkWidth, checkFit }: RowTarget,
  analysis: Analysis,
  pacer: Pacer,
): Promise<Expr[][]> {
  const place = { analysis, scope: new Scope([]) };
  const types = columns.map(() => new Set<HiveType>());
  const rows = await pacer.map(written, (row) => {
    const cells = row.map((cell) => (isDefaultKeyword(cell) ? undefined : analyzeExpression(cell, place)));
    checkWidth(cells.length);
    cells.forEach((cell, i) => cell && at(types, i).add(cell.type));
    return cells;
  });
  const converters = columns.map((column, i) => {
    const via = typeOnTheWay(at(types, i), column.type);
    for (const type of via ? [via] : at(types, i)) checkFit(type, column);
    return (cell: Expr | undefined) => {
      if (cell) return convert(via ? convert(cell, via) : cell, column.type);
      const fallback = defaultOf(column);
      checkFit(fallback.type, column);
      return convert(fallback, column.type);
    };
  });
  return pacer.map(rows, (row) => row.map((cell, i) => at(converters, i)(cell)));
}
