// Resolves names and gives expressions their types.
import { ErrorCode, invalid, semanticError, type Position } from '../../core/errors.js';
import { BOOLEAN, isPrimitive, typeName, type HiveType } from '../../core/data/types.js';
import { isCastable, prohibitedConversion } from '../../functions/coercion.js';
import { convert } from '../../functions/convert.js';
import { definitionOf } from '../../functions/registry.js';
import { callSite, resolveScalar } from '../../functions/resolve.js';
import { literal, type Expr } from '../../spi/expr.js';
import type { SortKey } from '../../spi/plan.js';
import { checkCount, weightOf } from '../limits.js';
import { syntaxKey, type Expression, type OrderItem, type WindowSpec } from '../syntax/query.js';
import type { Analysis } from './analysis.js';
import { analyzeCall } from './calls.js';
import type { Grouping } from './grouping.js';
import type { Scope, ScopeColumn } from './scope.js';
import { analyzeSubquery } from './subqueries.js';
import type { Windows } from './windows.js';

/** Where an expression stands, which decides what it may contain. */
export interface Place {
  readonly analysis: Analysis;
  readonly scope: Scope;
  /** Set where aggregates are allowed. */
  readonly grouping?: Grouping | undefined;
  /** Set where window functions are allowed. */
  readonly windows?: Windows | undefined;
  /** The window of the call that this is an argument of; lead and lag without OVER use it. */
  readonly enclosingWindow?: WindowSpec;
  /** The select list's aliases, in the clauses that see them. */
  readonly aliases?: { readonly find: (name: string, at: Position) => Expr | undefined; readonly first: boolean };
  /** Those that the arguments and keys of a window call see. */
  readonly windowAliases?: Place['aliases'];
  /** The whole condition, where NULL does the same as false. */
  readonly condition?: Expression;
}

export function analyzeExpression(node: Expression, place: Place): Expr {
  const { size, workload } = place.analysis;
  size.add('expressions');
  workload.add(node.kind === 'literal' ? 'literal' : node.kind === 'name' ? 'column' : 'operation');
  if (node.kind === 'literal' || node.kind === 'name') return analyzeNode(node, place);
  const expr = size.nested(() => analyzeNode(node, place));
  // Macros, and functions such as nullif, repeat their arguments.
  checkCount('operations in one expression', weightOf(expr));
  return expr;
}

function analyzeNode(node: Expression, place: Place): Expr {
  // `substr(a, 1)` in HAVING is that GROUP BY key even when an alias hides `a`.
  const key = place.aliases && node.kind === 'call' ? place.grouping?.keyWrittenAs(syntaxKey(node)) : undefined;
  const known = key ?? place.analysis.constants?.get(node);
  if (known) return known;
  switch (node.kind) {
    case 'literal':
      return literal(node.value, node.type);
    case 'name':
      return analyzeName(node.name, node.at, place);
    case 'dot':
      return columnNamedBy(node, place.scope)?.column ?? analyzeField(node, place);
    case 'star':
      throw invalid('* is allowed only in a select list and as the argument of a function', node.at);
    case 'cast':
      return analyzeCast(analyzeExpression(node.operand, place), node.type, node.at, place.analysis);
    case 'call':
      return analyzeCall(node, place);
    case 'subquery':
      return analyzeSubquery(node, place);
  }
}

export const callFunction = (name: string, args: readonly Expr[], at: Position, { environment }: Analysis): Expr =>
  resolveScalar(definitionOf({ name }), args, callSite(name, environment, at));

export function analyzeCondition(node: Expression, place: Place): Expr {
  const condition = analyzeExpression(node, { ...place, condition: node });
  if (isPrimitive(condition.type) && isCastable(condition.type, BOOLEAN)) return convert(condition, BOOLEAN);
  throw invalid(`A condition must be a boolean, not ${typeName(condition.type)}`, node.at);
}

export function sortKeyOf({ descending, nullsFirst }: OrderItem, expr: Expr, { environment }: Analysis): SortKey {
  const nullsAreHigh = environment.settings.flag('hive.default.nulls.last');
  return { expr, descending, nullsFirst: nullsFirst ?? descending === nullsAreHigh };
}

function analyzeName(name: string, at: Position, place: Place): Expr {
  const { scope, aliases, grouping } = place;
  const found =
    (aliases?.first ? aliases.find(name, at) : undefined) ??
    (name === 'grouping__id' ? grouping?.id : undefined) ??
    columnOrKey(name, at, place) ??
    aliases?.find(name, at) ??
    scope.findLocal(undefined, name, at)?.column ??
    outerColumn(name, at, place);
  if (found) return found;
  const names = scope.columns.flatMap((each) => (each.hidden ? [] : [each.name])).join(', ');
  const problem = `Invalid table alias or column reference '${name}': (possible column names are: ${names})`;
  throw semanticError(ErrorCode.invalidAliasOrColumn, problem, at);
}

/** What a name means before the aliases get their turn. After `GROUP BY a.k`, `k` is that key whoever else has a `k`. */
function columnOrKey(name: string, at: Position, { scope, aliases, grouping }: Place): Expr | undefined {
  if (grouping && scope.candidates(undefined, name).length !== 1) return grouping.keyNamed(name);
  const column = scope.findLocal(undefined, name, at)?.column;
  return column && aliases && grouping?.isAggregating && !grouping.isKey(column) ? undefined : column;
}

function outerColumn(name: string, at: Position, { scope, analysis: { outer } }: Place): Expr | undefined {
  const key = outer && scope.outer === outer.scope ? columnOrKey(name, at, outer) : undefined;
  return key ?? scope.outer?.find(undefined, name, at)?.column;
}

/** The column that `t.c` or `db.t.c` names, if it is one. */
export function columnNamedBy({ base, name, at }: Expression & { kind: 'dot' }, scope: Scope): ScopeColumn | undefined {
  if (base.kind === 'name') return scope.find(base.name, name, at);
  if (base.kind !== 'dot' || base.base.kind !== 'name') return undefined;
  const database = base.base.name;
  const isOtherName = scope.hasTable(database) || scope.find(undefined, database, at);
  return isOtherName ? undefined : scope.find(base.name, name, at);
}

function analyzeField({ base, name, at }: Expression & { kind: 'dot' }, place: Place): Expr {
  if (base.kind === 'name' && place.scope.hasTable(base.name) && !place.scope.find(undefined, base.name, at)) {
    throw semanticError(ErrorCode.invalidColumn, `Invalid column reference '${name}'`, at);
  }
  const operand = analyzeExpression(base, place);
  // On an array of structs, a dot gives the array of that field.
  const struct = operand.type.kind === 'array' ? operand.type.element : operand.type;
  if (struct.kind !== 'struct') {
    throw semanticError(10042, `. Operator is only supported on struct or list of struct types '${name}'`, at);
  }
  const field = struct.fields.find((each) => each.name === name);
  if (!field) throw invalid(`cannot find field ${name} in ${typeName(struct)}`, at);
  const type: HiveType = struct === operand.type ? field.type : { kind: 'array', element: field.type };
  return { kind: 'field', operand, name, type };
}

export function analyzeCast(operand: Expr, type: HiveType, at: Position, { environment }: Analysis): Expr {
  const from = operand.type;
  const prohibited = prohibitedConversion(from, type, environment.settings);
  if (prohibited) throw semanticError(ErrorCode.wrongArguments, `Wrong arguments: ${prohibited}`, at);
  if (!isCastable(from, type)) {
    throw semanticError(
      ErrorCode.wrongArguments,
      `Wrong arguments: cannot cast ${typeName(from)} to ${typeName(type)}`,
      at,
    );
  }
  // A value with no nanoseconds stays in the fast form.
  const isMicros = from.kind === 'date' || ('precision' in from && from.precision === 'micros');
  return convert(
    operand,
    isMicros && (type.kind === 'timestamp' || type.kind === 'timestamptz') ? { ...type, precision: 'micros' } : type,
  );
}
