// Over a frame, one percentile is looked up or kept up to date, where an array of them would sort each row's frame anew.
import { BOOLEAN, DOUBLE } from '../../core/data/types.js';
import { convert } from '../../functions/convert.js';
import { call, type Expr, type NewColumn } from '../../spi/expr.js';
import type { WindowCall } from '../../spi/plan.js';

const isFraction = (expr: Expr) =>
  expr.kind === 'literal' && typeof expr.value === 'number' && expr.value >= 0 && expr.value <= 1;

/** Undefined unless the call takes an array of constant fractions. `add` gives the value of a call that takes one. */
export function percentilesOneByOne(
  window: WindowCall,
  add: (window: WindowCall) => Expr,
  newColumn: NewColumn,
): Expr | undefined {
  const { name, args, frame, column } = window;
  const isWhole = frame.start === -Infinity && frame.end === Infinity;
  if (!name.startsWith('percentile') || isWhole || (name === 'percentile_approx' && frame.start !== -Infinity))
    return undefined;
  const position = args.findIndex(({ type }) => type.kind === 'array');
  const given = args[position];
  const list = given?.kind === 'cast' ? given.operand : given;
  const fractions =
    list?.kind === 'call' && list.name === 'array' ? list.args.map((each) => convert(each, DOUBLE)) : [];
  if (!fractions.every(isFraction)) return undefined;
  const results = fractions.map((fraction) =>
    add({ ...window, column: newColumn(name, DOUBLE), args: args.with(position, fraction) }),
  );
  const [first] = results;
  return first && call('when', [call('isnotnull', [first], BOOLEAN), call('array', results, column.type)], column.type);
}
