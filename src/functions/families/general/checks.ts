import { BIGINT, BOOLEAN, STRING, typeName, VOID } from '../../../core/data/types.js';
import { literal } from '../../../spi/expr.js';
import { derivedFunction, scalarFunction } from '../../definition.js';
import { anyType, signature } from '../../parameters.js';
import * as spark from '../../spark/index.js';
import { raise, sql } from '../../sql.js';

const FAILED_ASSERTION = sql`'ASSERT_TRUE(): assertion failed.'`;

export const checks = [
  scalarFunction({
    names: ['assert_true'],
    usage: 'condition',
    description: 'NULL if the condition is true; otherwise the statement fails.',
    takes: [BOOLEAN],
    returns: VOID,
    volatile: true,
    duckdb: ([condition]) => sql`CASE WHEN ${condition} THEN CAST(NULL AS BOOLEAN) ELSE ${raise(FAILED_ASSERTION)} END`,
    spark: ([condition]) =>
      sql`CASE WHEN ${condition} THEN CAST(NULL AS BOOLEAN) ELSE ${spark.raise(FAILED_ASSERTION)} END`,
  }),
  scalarFunction({
    names: ['require'],
    internal: true,
    usage: 'condition, message',
    description: 'True unless the condition is false, which fails the statement with the message.',
    takes: [BOOLEAN, STRING],
    returns: BOOLEAN,
    volatile: true,
    duckdb: ([condition, message]) => sql`CASE WHEN NOT ${condition} THEN ${raise(message)} ELSE true END`,
    spark: ([condition, message]) => sql`CASE WHEN NOT ${condition} THEN ${spark.raise(message)} ELSE true END`,
  }),
  derivedFunction({
    names: ['enforce_constraint'],
    usage: 'condition',
    description: 'True unless the condition is false, which fails the statement.',
    takes: [BOOLEAN],
    expand: ([condition], { call }) =>
      call('require', condition, literal('Either CHECK or NOT NULL constraint violated!', STRING)),
  }),
  derivedFunction({
    names: ['assert_true_oom'],
    usage: 'condition',
    description: 'As `assert_true`.',
    takes: [BOOLEAN],
    expand: ([condition], { call }) => call('assert_true', condition),
  }),
  derivedFunction({
    names: ['sq_count_check'],
    usage: 'count',
    description: 'True unless the count is above 1, which fails the statement.',
    takes: [BIGINT],
    expand: ([count], { call }) =>
      call(
        'require',
        call('<=', count, literal(1n, BIGINT)),
        literal('Scalar subquery expression returns more than one row.', STRING),
      ),
  }),
  derivedFunction({
    names: ['cardinality_violation'],
    usage: 'a...',
    description: 'Fails the statement when a row reaches it.',
    takes: signature([], { rest: anyType }),
    expand: (_, { call }) =>
      call('require', literal(false, BOOLEAN), literal('Cardinality Violation in Merge statement', STRING)),
  }),
  derivedFunction({
    names: ['typeof'],
    usage: 'a',
    description: 'The name of the type of `a`.',
    takes: [anyType],
    expand: ([value]) => literal(typeName(value.type), STRING),
  }),
];
