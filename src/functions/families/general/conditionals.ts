import { at } from '../../../core/lists.js';
import { BOOLEAN } from '../../../core/data/types.js';
import { derivedFunction, portable, scalarFunction } from '../../definition.js';
import { accept, anyType, commonTypeOf, ofCommonType } from '../../parameters.js';
import { join, sql, type Sql } from '../../sql.js';

const isCondition = (args: readonly unknown[], index: number) => index % 2 === 0 && index < args.length - 1;

function caseWhen(args: readonly Sql[]): Sql {
  const clauses = args.map((argument, i) => {
    if (isCondition(args, i)) return sql`WHEN ${argument}`;
    return i % 2 === 1 ? sql`THEN ${argument}` : sql`ELSE ${argument}`;
  });
  return sql`CASE ${join(clauses, ' ')} END`;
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
        const type = commonTypeOf(results, site);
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
    takes: ofCommonType(1),
    returns: (args) => at(args, 0).type,
    ...portable((args) => sql`coalesce(${args})`),
  }),
];
