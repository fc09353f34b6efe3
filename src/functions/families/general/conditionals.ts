import { BOOLEAN, decimal, isInteger, VOID, type HiveType } from '../../../core/data/types.js';
import type { Expr } from '../../../spi/expr.js';
import { asDecimal } from '../../convert.js';
import { derivedFunction, portable, scalarFunction, type CallSite } from '../../definition.js';
import { accept, anyType, commonTypeOf } from '../../parameters.js';
import { join, sql, type Operand, type Sql } from '../../sql.js';

const isCondition = (args: readonly unknown[], index: number) => index % 2 === 0 && index < args.length - 1;

function caseWhen(all: readonly Operand[]): Sql {
  const args = all.length % 2 === 1 && all.at(-1)?.constant === null ? all.slice(0, -1) : all;
  const clauses = args.map((argument, i) => {
    if (isCondition(args, i)) return sql`WHEN ${argument}`;
    return i % 2 === 1 ? sql`THEN ${argument}` : sql`ELSE ${argument}`;
  });
  return sql`CASE ${join(clauses, ' ')} END`;
}

/** The ten digits of an INT's type must not push those of a wide decimal's fraction out, as in `coalesce(rate, 0)`. */
function branchType(branches: readonly Expr[], site: CallSite): HiveType {
  const type = commonTypeOf(branches, site);
  if (type.kind !== 'decimal') return type;
  const narrow = commonTypeOf(
    branches.map((each) => (isInteger(each.type) ? asDecimal(each) : each)),
    site,
  );
  return narrow.kind === 'decimal' ? decimal(type.precision, narrow.scale) : type;
}

export const conditionals = [
  scalarFunction({
    names: ['when'],
    usage: 'condition, result, ...[, otherwise]',
    description: '`CASE WHEN condition THEN result ... ELSE otherwise END`.',
    takes: {
      min: 2,
      max: Infinity,
      convert(args, site) {
        const results = args.filter((_, i) => !isCondition(args, i));
        const type = branchType(results, site);
        return args.map((argument, i) => (isCondition(args, i) ? accept(BOOLEAN, argument, site) : type));
      },
    },
    returns: ([, result]) => result.type,
    ...portable(caseWhen),
  }),
  derivedFunction({
    names: ['if'],
    usage: 'condition, a, b',
    description: '`a` if the condition is true, else `b`.',
    takes: [BOOLEAN, anyType, anyType],
    expand: (args, { call }) => call('when', ...args),
  }),
  scalarFunction({
    names: ['coalesce', 'nvl'],
    usage: 'a, ...',
    description: 'The first argument that is not NULL.',
    takes: {
      min: 0,
      max: Infinity,
      convert: (args, site) => new Array<HiveType>(args.length).fill(branchType(args, site)),
    },
    returns: (args) => args.at(0)?.type ?? VOID,
    ...portable((args) => (args.length > 0 ? sql`coalesce(${args})` : sql`NULL`)),
  }),
];
