// A name for a value that an expression uses several times, and that must be evaluated once.
import { portable, scalarFunction } from '../../definition.js';
import { anyType } from '../../parameters.js';
import { keyword, sql, type Operand } from '../../sql.js';

const variable = ({ constant }: Operand) => keyword(`let${Number(constant)}`);

export const variables = [
  scalarFunction({
    names: ['$let'],
    usage: 'value, number, body',
    description: '`body`, in which the variable of that number stands for `value`.',
    internal: true,
    takes: [anyType, anyType, anyType],
    returns: ([, , body]) => body.type,
    duckdb: ([value, number, body]) => sql`invoke(lambda ${variable(number)}: ${body}, ${value})`,
    spark: ([value, number, body]) => sql`transform(array(${value}), ${variable(number)} -> ${body})[0]`,
  }),
  scalarFunction({
    names: ['$variable'],
    usage: 'number',
    description: 'The variable of an enclosing `$let`, whose value gives it its type.',
    internal: true,
    // So that it is neither folded nor moved out of the body.
    volatile: true,
    takes: [anyType],
    returns: ([number]) => number.type,
    ...portable(([number]) => variable(number)),
  }),
];
