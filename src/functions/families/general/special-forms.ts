// What Hive's registry lists although it is written in a syntax of its own.
import { BIGINT, BOOLEAN, DOUBLE, FLOAT, INT, SMALLINT, TINYINT, typeName } from '../../../core/data/types.js';
import { isCastable, prohibitedConversion } from '../../coercion.js';
import { derivedFunction } from '../../definition.js';
import { anyType, signature } from '../../parameters.js';

export const PASS_THROUGH_FUNCTIONS: readonly [string, ...string[]] = [
  'noop',
  'noopwithmap',
  'noopstreaming',
  'noopwithmapstreaming',
];

const CASTS = {
  boolean: BOOLEAN,
  byte: TINYINT,
  short: SMALLINT,
  integer: INT,
  long: BIGINT,
  float: FLOAT,
  double: DOUBLE,
};

/** The analyzer handles a call that stands in the right place, so any other is a mistake. */
const onlyIn = (place: string, names: readonly [string, ...string[]], usage: string, description: string) =>
  derivedFunction({
    names,
    usage,
    description,
    takes: signature([], { rest: anyType }),
    expand: (_, { name, fail }) => fail(`${name} can stand only in ${place}`),
  });

export const specialForms = [
  derivedFunction({
    names: ['case'],
    usage: 'a, candidate, result, ...[, otherwise]',
    description: '`CASE a WHEN candidate THEN result ... ELSE otherwise END`.',
    takes: signature([anyType, anyType, anyType], { rest: anyType }),
    expand: ([subject, ...rest], { call }) =>
      call('when', ...rest.map((each, i) => (i % 2 === 0 && i < rest.length - 1 ? call('=', subject, each) : each))),
  }),
  ...Object.entries(CASTS).map(([name, type]) =>
    derivedFunction({
      names: [`udfto${name}`],
      usage: 'a',
      description: `\`CAST(a AS ${typeName(type).toUpperCase()})\`, as Hive's plans print it.`,
      takes: [anyType],
      expand([value], { cast, fail, settings }) {
        const problem = isCastable(value.type, type)
          ? prohibitedConversion(value.type, type, settings)
          : `cannot cast ${typeName(value.type)} to ${typeName(type)}`;
        return problem ? fail(problem) : cast(value, type);
      },
    }),
  ),
  onlyIn(
    'a query with GROUP BY',
    ['grouping'],
    'key, ...',
    "A bit per key, the first highest: 1 when the row's grouping set leaves that key out.",
  ),
  onlyIn(
    'FROM',
    PASS_THROUGH_FUNCTIONS,
    'ON input [PARTITION BY keys] [ORDER BY keys]',
    'In FROM, the rows of the input, partition by partition and in order.',
  ),
  onlyIn(
    'FROM',
    ['matchpath'],
    'ON input [PARTITION BY keys] [ORDER BY keys] arg1(pattern), arg2(symbol), arg3(condition), ..., argn(select_list)',
    "In FROM, a row for each row at which a pattern such as `'late.early*.late+'` matches. The select list is a string, and sees the match's rows as `tpath`.",
  ),
];
