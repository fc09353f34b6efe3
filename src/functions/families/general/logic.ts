import { BOOLEAN, isPrimitive } from '../../../core/data/types.js';
import { portable, scalarFunction } from '../../definition.js';
import { anyType, castTo, signature } from '../../parameters.js';
import { join, keyword, sql } from '../../sql.js';

/** Hive casts any primitive that stands where a condition should. */
export const condition = castTo(BOOLEAN, 'a boolean', isPrimitive);

const connective = (name: string, description: string) =>
  scalarFunction({
    names: [name],
    usage: 'a, b, ...',
    description,
    takes: signature([condition, condition], { rest: condition }),
    returns: BOOLEAN,
    ...portable((args) => join(args, ` ${name} `)),
  });

const test = (words: string, takes = condition) =>
  scalarFunction({
    names: [`is${words.replace(' ', '')}`],
    usage: 'a',
    description: `\`a IS ${words.toUpperCase()}\`; never NULL.`,
    takes: [takes],
    returns: BOOLEAN,
    ...portable(([value]) => sql`${value} IS ${keyword(words)}`),
  });

export const logic = [
  connective('and', 'False if any is false, else NULL if any is NULL, else true.'),
  connective('or', 'True if any is true, else NULL if any is NULL, else false.'),
  scalarFunction({
    names: ['not', '!'],
    usage: 'a',
    description: 'The opposite of `a`.',
    takes: [condition],
    returns: BOOLEAN,
    ...portable(([value]) => sql`NOT ${value}`),
  }),
  test('null', anyType),
  test('not null', anyType),
  ...['true', 'not true', 'false', 'not false'].map((words) => test(words)),
];
