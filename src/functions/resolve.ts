// Checks a call against its registry entry, and gives it its types.
import { ErrorCode, semanticError, type Position } from '../core/errors.js';
import { at } from '../core/lists.js';
import { checkTypeDepth } from '../core/data/type-depth.js';
import type { HiveType } from '../core/data/types.js';
import { call, type Expr } from '../spi/expr.js';
import { convert } from './convert.js';
import { asArguments, type Arguments, type CallSite, type FunctionDefinition } from './definition.js';
import type { AggregateFunction, QueryEnvironment, ScalarFunction } from './definition.js';
import { signature } from './parameters.js';
import { calleeOf, definitionOf, isVolatile } from './registry.js';

const show = (expr: Expr) =>
  expr.kind === 'column' || expr.kind === 'call' ? expr.name : expr.kind === 'literal' ? String(expr.value) : expr.kind;

export function callSite(name: string, environment: QueryEnvironment, position?: Position): CallSite {
  // Not a spread: a statement's whole context is such an environment, and copying that is slow.
  const { settings, database, user, startedAt, readablePath } = environment;
  const site: CallSite = {
    settings,
    database,
    user,
    startedAt,
    readablePath,
    name,
    cast: convert,
    isVolatile,
    call: (other, ...args) => resolveScalar(definitionOf({ name: other }), args, site),
    fail: (reason, argument) => {
      throw argument
        ? semanticError(ErrorCode.argumentType, `Argument type mismatch '${show(argument)}': ${reason}`, position)
        : semanticError(ErrorCode.wrongArguments, `Wrong arguments '${name}': ${reason}`, position);
    },
    position,
  };
  return site;
}

export function convertArguments(
  { takes, rewrite = (converted) => converted }: FunctionDefinition,
  args: readonly Expr[],
  site: CallSite,
): Arguments<Expr> {
  const { min, max, convert: pickTypes } = 'convert' in takes ? takes : signature(takes);
  if (args.length < min || args.length > max) {
    const count = min === max ? `${min}` : max === Infinity ? `at least ${min}` : `${min} to ${max}`;
    const reason = `${site.name} takes ${count} argument${count === '1' ? '' : 's'}, not ${args.length}`;
    throw semanticError(ErrorCode.argumentCount, `Arguments length mismatch '${site.name}': ${reason}`, site.position);
  }
  const types = pickTypes(asArguments(args), site);
  return asArguments(rewrite(args.map((argument, i) => convert(argument, at(types, i)))));
}

export const resultType = (
  { returns }: ScalarFunction | AggregateFunction,
  args: Arguments<Expr>,
  site: CallSite,
): HiveType => (typeof returns === 'function' ? checkTypeDepth(returns(args, site), site.position) : returns);

export function resolveScalar(definition: FunctionDefinition, given: readonly Expr[], site: CallSite): Expr {
  const args = convertArguments(definition, given, site);
  if (definition.kind === 'derived') return definition.expand(args, site);
  if (definition.kind !== 'scalar') return site.fail(`${definition.names[0]} is not a scalar function`);
  const { name, handle } = calleeOf(definition);
  const resolved = call(name, args, resultType(definition, args, site));
  return handle ? { ...resolved, handle } : resolved;
}
