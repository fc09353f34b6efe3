import { ErrorCode, invalid, semanticError, unsupported } from '../../core/errors.js';
import { at, groupBy } from '../../core/lists.js';
import { mayCall } from '../../core/settings/access.js';
import { plainType } from '../../core/data/type-text.js';
import { BOOLEAN, isInteger, isInterval, isNumeric, isTemporal, type Field } from '../../core/data/types.js';
import type { FunctionCatalog } from '../../functions/catalog.js';
import { asDecimal } from '../../functions/convert.js';
import type { AggregateFunction, FunctionDefinition } from '../../functions/definition.js';
import { typeBeside } from '../../functions/families/general/comparisons.js';
import { calleeOf, definitionOf } from '../../functions/registry.js';
import { callSite, convertArguments, resolveScalar, resultType } from '../../functions/resolve.js';
import { FLOATING } from '../../functions/spellings.js';
import { literal, TRUE, type Callee, type Expr } from '../../spi/expr.js';
import { freeColumns } from '../../spi/plan-traversal.js';
import { checkComparison } from '../strict-checks.js';
import { weightOf } from '../limits.js';
import { nodesIn, type CallExpression, type Expression } from '../syntax/query.js';
import {
  analyzeCast,
  analyzeCondition,
  analyzeExpression,
  callFunction,
  sortKeyOf,
  type Place,
} from './expressions.js';
import { withValuesOnce } from './volatile-values.js';

const TEMPORAL_OPERATORS = new Map([
  ['+', 'datetime_plus'],
  ['-', 'datetime_minus'],
]);

const HIVE_INTERNALS = new Set(
  `bloom_filter in_bloom_filter bucket_number cast_format internal_interval compute_bit_vector_fm compute_bit_vector_hll
   ndv_compute_bit_vector exception_in_vertex_udf exception_in_vertex_udaf get_splits get_llap_splits toarray tomap
   tostruct validate_acid_sort_order windowingtablefunction`.split(/\s+/),
);

function lookUp({ name, synthetic, at: position }: CallExpression, { analysis }: Place): FunctionDefinition {
  if (synthetic) return definitionOf({ name });
  const { definition, scope } = analysis.functions.resolve(name) ?? {};
  if (!definition && /^(reflect2?|java_method|ds_\w+|st_\w+)$/.test(name)) {
    throw unsupported(`The function ${name}`, 'Skep has no Java calls, sketches or geospatial functions.', position);
  }
  if (!definition && HIVE_INTERNALS.has(name))
    throw unsupported(`The function ${name}`, "It serves Hive's own planner, tests or LLAP.", position);
  if (!definition) throw semanticError(ErrorCode.invalidFunction, `Invalid function ${name}`, position);
  if (scope === 'built-in' && !mayCall(analysis.environment.settings, name))
    throw invalid(`UDF ${name} is not allowed; see hive.server2.builtin.udf.blacklist and .whitelist`, position);
  return definition;
}

export const isTableFunctionCall = (node: Expression, functions: FunctionCatalog): node is CallExpression =>
  node.kind === 'call' && functions.resolve(node.name)?.definition.kind === 'table';

function analyzeArguments(nodes: readonly Expression[], place: Place): Expr[] {
  const args: Expr[] = [];
  for (const node of nodes) {
    if (node.kind !== 'star') args.push(analyzeExpression(node, place));
    else for (const { column } of place.scope.star(node.table, node.at)) args.push(column);
  }
  return args;
}

/** The parts of `(a, b)`, or the expression alone. */
export const rowParts = (node: Expression): readonly Expression[] =>
  node.kind === 'call' && node.name === 'struct' ? node.args : [node];

export function analyzeCall(node: CallExpression, place: Place): Expr {
  const { name, args, at: position } = node;
  const castType = args.length === 1 ? plainType(name) : undefined;
  if (castType) return analyzeCast(analyzeExpression(at(args, 0), place), castType, position, place.analysis);
  if (name === 'grouping' && place.grouping) return place.grouping.bitsOf(analyzeArguments(args, place), position);
  const isRowComparison = ['=', '<>', 'in'].includes(name) && args.every((each) => rowParts(each).length > 1);
  if (isRowComparison && args.length > 1) return analyzeRowComparison(node, place);

  const definition = lookUp(node, place);
  if (definition.kind === 'aggregate' || definition.kind === 'window') return analyzeAggregate(node, definition, place);
  if (definition.kind === 'table') {
    throw semanticError(
      10081,
      "UDTF's are not supported outside the SELECT clause, nor nested in expressions",
      position,
    );
  }
  if (node.over || node.distinct || node.filter || node.withinGroup) {
    throw invalid(`${name} is not an aggregate, so it takes no DISTINCT, FILTER, WITHIN GROUP or OVER`, position);
  }
  const operands = analyzeArguments(args, place);
  checkComparison(name, operands, position, place.analysis.environment.settings);
  if (name === 'in')
    return analyzeIn(operands, (operator, parts) => callFunction(operator, parts, position, place.analysis));
  const temporal = operands.some(({ type }) => isTemporal(type) || isInterval(type))
    ? TEMPORAL_OPERATORS.get(name)
    : undefined;
  const site = callSite(name, place.analysis.environment, position);
  const dividesExactly = name === '/' && site.settings.text('hive.compat') !== '0.12';
  if (dividesExactly && operands.every(({ type }) => isInteger(type)))
    return resolveScalar(definition, operands.map(asDecimal), site);
  const expr = resolveScalar(temporal ? definitionOf({ name: temporal }) : definition, operands, site);
  // A macro may be of any size.
  if (place.analysis.functions.resolve(name)?.scope === 'session')
    place.analysis.workload.add('operation', weightOf(expr));
  return expr;
}

const IS_NUMBER = new RegExp(String.raw`^\s*${FLOATING}\s*$`);

/** Beside a column of numbers Hive drops such a candidate, where a cast would make it NULL and NOT IN never true. */
const isDropped = (candidate: Expr, left: Expr | undefined) =>
  left?.kind === 'column' &&
  isNumeric(left.type) &&
  candidate.kind === 'literal' &&
  typeof candidate.value === 'string' &&
  !IS_NUMBER.test(candidate.value);

/** Each type among the candidates is compared on its own: text as text, even when there are numbers beside it. */
function analyzeIn([left, ...written]: readonly Expr[], call: (name: string, args: readonly Expr[]) => Expr): Expr {
  const candidates = written.filter((candidate) => !isDropped(candidate, left));
  if (candidates.length === 0 && written.length > 0) return literal(false, BOOLEAN);
  if (!left) return call('in', []);
  const groups = [...groupBy(candidates, (candidate) => typeBeside(candidate, left.type).kind).values()];
  // Even with one group: DuckDB turns a short list into an OR, with a copy of the left side for each item.
  return withValuesOnce([left], (value) => {
    const tests = groups.map((group) => call('in', [...value, ...group]));
    return tests.length > 1 ? call('or', tests) : (tests[0] ?? call('in', value));
  });
}

/** `(a, b) IN ((1, 2), (3, 4))` column by column, so that each is converted and pushed down on its own. */
function analyzeRowComparison({ name, args, at: position }: CallExpression, place: Place): Expr {
  const call = (operator: string, operands: readonly Expr[]) =>
    callFunction(operator, operands, position, place.analysis);
  const [left = [], ...rows] = args.map((row) => analyzeArguments(rowParts(row), place));
  const any = withValuesOnce(left, (values) => {
    const matches = rows.map((row) => {
      if (row.length !== left.length)
        throw invalid(`Cannot compare ${left.length} values with ${row.length}`, position);
      return call(
        'and',
        row.map((value, i) => call('=', [at(values, i), value])),
      );
    });
    return matches.length > 1 ? call('or', matches) : at(matches, 0);
  });
  return name === '<>' ? call('not', [any]) : any;
}

function hasOnlyOuterColumns({ args }: CallExpression, { analysis, scope }: Place): boolean {
  if (nodesIn(args, ['name']).length === 0) return false;
  const used = analyzeArguments(args, { analysis, scope }).flatMap(freeColumns);
  return !scope.columns.some(({ column }) => used.some(({ id }) => id === column.id));
}

function analyzeAggregate(node: CallExpression, written: AggregateFunction, place: Place): Expr {
  const { name, at: position, withinGroup, distinct = false } = node;
  const over = node.over ?? (['lead', 'lag'].includes(name) ? place.enclosingWindow : undefined);
  const { analysis, scope, grouping, windows } = place;
  if (!over && written.kind === 'window' && !withinGroup)
    throw invalid(`Missing over clause for function : ${name}`, position);
  // As in `HAVING a IN (SELECT … WHERE b = min(outer.c))`.
  if (!over && !grouping && analysis.outer?.grouping && hasOnlyOuterColumns(node, place))
    return analyzeAggregate(node, written, analysis.outer);
  if (over ? !windows : !grouping) {
    throw semanticError(ErrorCode.misplacedAggregate, `Not yet supported place for UDAF '${name}'`, position);
  }
  const aliases = place.aliases ? { ...place.aliases, first: false } : over && place.windowAliases;
  const inner: Place = over
    ? { analysis, scope, grouping, aliases, windows, enclosingWindow: over }
    : { analysis, scope, aliases };
  const countsRows = name === 'count' && !distinct && node.args[0]?.kind === 'star';
  let given = countsRows ? [] : analyzeArguments(node.args, inner);
  for (const item of withinGroup ?? []) {
    const { expr, descending, nullsFirst } = sortKeyOf(item, analyzeExpression(item.expr, inner), analysis);
    given.push(expr, literal(descending, BOOLEAN), literal(nullsFirst, BOOLEAN));
  }
  if (node.filter) {
    if (written.kind === 'window') throw unsupported(`FILTER on ${name}`, undefined, position);
    const condition = analyzeCondition(node.filter, inner);
    const filtered = (argument: Expr, i: number) =>
      argument.kind === 'literal' && i > 0 ? argument : callFunction('when', [condition, argument], position, analysis);
    given = (given.length > 0 ? given : [TRUE]).map(filtered);
  }
  const definition = withinGroup ? written.withinGroup : written;
  if (!definition) throw invalid(`${name} takes no WITHIN GROUP clause`, position);
  const site = callSite(name, analysis.environment, position);
  const args = convertArguments(definition, given, site);
  const column = analysis.newColumn(name, resultType(definition, args, site));
  const call = { column, ...calleeOf(definition), args, distinct };
  return over && windows ? windows.add(call, over, node.ignoreNulls ?? false, inner) : (grouping?.add(call) ?? column);
}

export interface TableFunctionCall {
  readonly callee: Callee;
  readonly args: readonly Expr[];
  readonly fields: readonly Field[];
}

export function analyzeTableFunction(
  node: CallExpression,
  aliases: readonly string[] | undefined,
  place: Place,
): TableFunctionCall {
  const definition = lookUp(node, place);
  if (definition.kind !== 'table') throw invalid(`${node.name} is not a table function`, node.at);
  const site = callSite(node.name, place.analysis.environment, node.at);
  const args = convertArguments(definition, analyzeArguments(node.args, place), site);
  const fields = definition.columns(args, site);
  if (aliases && aliases.length !== fields.length) {
    const problem =
      'The number of aliases supplied in the AS clause does not match the number of columns output by the UDTF';
    throw semanticError(10083, `${problem} expected ${fields.length} aliases but got ${aliases.length}`, node.at);
  }
  return {
    callee: calleeOf(definition),
    args,
    fields: fields.map(({ name, type }, i) => ({ name: aliases?.[i] ?? name, type })),
  };
}
