import { at } from '../../../core/lists.js';
import { BOOLEAN, childTypes, INT, STRING, type HiveType } from '../../../core/data/types.js';
import { scalarFunction } from '../../definition.js';
import { eachOf, fieldPart, IS_PRESENT, level, lowerWalk, type Walk } from '../../duckdb/walk.js';
import { anyType, signature } from '../../parameters.js';
import * as spark from '../../spark/index.js';
import { raise, sql, type Operand, type Sql } from '../../sql.js';

const stepsOf = (path: readonly Operand[]) => path.map(({ constant }) => Number(constant));

const itemsOf = (value: Sql, { kind }: HiveType, step: number) =>
  kind === 'array' ? value : step === 0 ? sql`map_keys(${value})` : sql`map_values(${value})`;

const anyOf = (answers: Sql) => sql`coalesce(array_contains(${answers}, true), false)`;

function nullAt(type: HiveType, [step, ...rest]: readonly number[]): Walk {
  if (step === undefined) return (value) => sql`${value} IS NULL`;
  const within = nullAt(at(childTypes(type), step), rest);
  if (type.kind !== 'struct')
    return level([eachOf((value) => itemsOf(value, type, step), within)], ([answers]) => anyOf(answers));
  const parts = [IS_PRESENT, fieldPart(at(type.fields, step), within)];
  return level(parts, ([isPresent, answer]) => sql`${isPresent} AND ${answer}`);
}

function nullAtOnSpark(value: Operand, [step, ...rest]: readonly number[]): Sql {
  if (step === undefined) return sql`(${value} IS NULL)`;
  const { type } = value;
  if (type.kind === 'struct')
    return sql`(${value} IS NOT NULL AND ${nullAtOnSpark(spark.fieldOf(value, at(type.fields, step)), rest)})`;
  const itemType = at(childTypes(type), step);
  return anyOf(spark.mapList(itemsOf(value, type, step), itemType, (item) => nullAtOnSpark(item, rest)));
}

export const checks = [
  scalarFunction({
    names: ['$fail_if'],
    usage: 'condition, message, value',
    description: 'The value; fails the statement where the condition is true.',
    internal: true,
    volatile: true,
    takes: [BOOLEAN, STRING, anyType],
    returns: ([, , value]) => value.type,
    duckdb: ([condition, message, value]) => sql`CASE WHEN ${condition} THEN ${raise(message)} ELSE ${value} END`,
    spark: ([condition, message, value]) => sql`CASE WHEN ${condition} THEN ${spark.raise(message)} ELSE ${value} END`,
  }),
  scalarFunction({
    names: ['$null_at'],
    usage: 'value, position...',
    description: 'Whether a NULL lies in the value, at the nested type that these constant positions lead to.',
    internal: true,
    takes: signature([anyType], { rest: INT }),
    returns: BOOLEAN,
    duckdb: ([value, ...path]) => lowerWalk(value, nullAt(value.type, stepsOf(path))),
    spark: ([value, ...path]) => nullAtOnSpark(value, stepsOf(path)),
  }),
];
