// A plan as the lines of EXPLAIN.
import { fullName } from '../core/names.js';
import { listed } from '../core/shortened.js';
import { formatPredicate, isAlways } from '../core/filters/predicate.js';
import { isText, typeName } from '../core/data/types.js';
import { formatValue } from '../core/data/value-text.js';
import type { Expr } from '../spi/expr.js';
import { inputsOf, subqueriesOf } from '../spi/plan-traversal.js';
import type { AggregateCall, Plan, Scan, SortKey } from '../spi/plan.js';

const list = (exprs: readonly Expr[]) => exprs.map(showExpr).join(', ');

function showExpr(expr: Expr): string {
  switch (expr.kind) {
    case 'column':
      return expr.name;
    case 'literal':
      if (expr.value === null) return 'NULL';
      return isText(expr.type) ? JSON.stringify(expr.value) : formatValue(expr.value, expr.type);
    case 'cast':
      return `CAST(${showExpr(expr.operand)} AS ${typeName(expr.type)})`;
    case 'field':
      return `${showExpr(expr.operand)}.${expr.name}`;
    case 'subquery':
      return `${expr.form === 'any' ? `${list(expr.operands)} ${expr.operator} ` : ''}${expr.form}(subquery)`;
    case 'call': {
      const isInfix = expr.args.length > 1 && /^(\W+|and|or|like)$/.test(expr.name);
      return isInfix
        ? `(${expr.args.map(showExpr).join(` ${expr.name} `)})`
        : `${expr.name}(${listed(expr.args, showExpr)})`;
    }
  }
}

const showKeys = (keys: readonly SortKey[]) =>
  keys.map(({ expr, descending }) => `${showExpr(expr)}${descending ? ' DESC' : ''}`).join(', ');

const showCall = ({ name, distinct, args, inputOrder }: AggregateCall) =>
  `${name}(${distinct ? 'DISTINCT ' : ''}${list(args)}${inputOrder ? ` in order ${showKeys(inputOrder)}` : ''})`;

/** What a scan read of what there is, or undefined before it has its splits. */
export function scanSummary({ table, planned }: Scan): string | undefined {
  if (!planned) return undefined;
  const amounts = (['files', 'rows', 'bytes'] as const).map(
    (unit) => `${unit} ${planned.kept[unit] ?? '?'}/${planned.total[unit] ?? '?'}`,
  );
  return `Scan ${fullName(table.table)}: ${amounts.join(', ')}`;
}

function showNode(plan: Plan): string[] {
  switch (plan.kind) {
    case 'scan':
      return [
        scanSummary(plan) ?? `Scan ${fullName(plan.table.table)}`,
        `  columns: ${list(plan.columns.map(({ column }) => column)) || 'none'}`,
        ...(isAlways(plan.predicate) ? [] : [`  pushed: ${formatPredicate(plan.predicate)}`]),
        ...indent(plan.planned?.notes ?? []),
      ];
    case 'materialize':
      return [`Materialize: ${list(plan.columns) || 'no columns'}`];
    case 'values':
      return [`Values: ${plan.rows.length} row${plan.rows.length === 1 ? '' : 's'}`];
    case 'filter':
      return [`Filter: ${showExpr(plan.condition)}`];
    case 'project':
      return [`Project: ${list(plan.assignments.map(({ expr }) => expr))}`];
    case 'join':
      return [`Join ${plan.type}: ${showExpr(plan.on)}`];
    case 'aggregate': {
      const keys = plan.grouping?.sets.map((set) => `(${list(set)})`).join(', ') ?? list(plan.keys);
      return [`Aggregate: ${[plan.calls.map(showCall).join(', '), keys && `by ${keys}`].join(' ').trim()}`];
    }
    case 'window':
      return plan.calls.map(
        (call) => `Window: ${showCall(call)} by (${list(call.partitionBy)}) in order (${showKeys(call.orderBy)})`,
      );
    case 'generate':
      return [`Generate${plan.outer ? ' outer' : ''}: ${plan.name}(${list(plan.args)})`];
    case 'sort':
      return [`Sort: ${showKeys(plan.keys)}`];
    case 'limit':
      return [`Limit: ${plan.count}${plan.offset > 0 ? ` offset ${plan.offset}` : ''}`];
    case 'set-operation':
      return [`Set operation: ${plan.operator}${plan.all ? ' all' : ''}`];
  }
}

export const indent = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);

/** A source that several nodes read is shown at the first. */
export function explainPlan(root: Plan): string[] {
  const [lines, shown]: [string[], Set<Plan>] = [[], new Set()];
  const show = (plan: Plan, margin: string) => {
    for (const line of showNode(plan)) lines.push(margin + line);
    for (const subquery of subqueriesOf(plan)) {
      lines.push(`${margin}  Subquery`);
      show(subquery, `${margin}    `);
    }
    for (const input of inputsOf(plan)) show(input, `${margin}  `);
    if (plan.kind !== 'materialize') return;
    const source = plan.stored?.plan ?? plan.source;
    if (shown.has(source)) lines.push(`${margin}  As above`);
    else show(source, `${margin}  `);
    shown.add(source);
  };
  show(root, '');
  return lines;
}
