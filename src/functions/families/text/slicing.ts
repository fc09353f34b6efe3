import { BIGINT, INT, STRING } from '../../../core/data/types.js';
import { scalarFunction } from '../../definition.js';
import { hostFunction } from '../../host.js';
import { onlyText, signature } from '../../parameters.js';
import * as spark from '../../spark/index.js';
import { bind, keyword, sql, type Operand, type Sql } from '../../sql.js';
import { optional, stringOrBinary } from './shared.js';

const MAX_INT = 2 ** 31 - 1;

const isCount = ({ constant }: Operand) => typeof constant === 'bigint' && constant >= 0n && constant <= MAX_INT;

/** Hive gives NULL for a position or length that is no INT. */
const asInt = (value: Sql) => sql`CAST(TRY_CAST(${value} AS INTEGER) AS BIGINT)`;

function substring(value: Operand, position: Operand, length: Operand | undefined): Sql {
  const isBinary = value.type.kind === 'binary';
  if (!isBinary && isCount(position) && (!length || isCount(length))) {
    return sql`substr(${value}, ${Number(position.constant) || 1}${length ? sql`, ${length}` : sql``})`;
  }
  const size = isBinary ? sql`octet_length(${value})` : sql`length(${value})`;
  const from = asInt(position);
  // A position before the start gives nothing, so it becomes one past the end.
  const start = sql`CASE WHEN ${from} < -${size} THEN ${size} + 1 WHEN ${from} < 0 THEN ${size} + 1 + ${from}
    WHEN ${from} = 0 THEN 1 ELSE ${from} END`;
  const count = length ? sql`CASE WHEN ${asInt(length)} < 0 THEN 0 ELSE ${asInt(length)} END` : sql`${MAX_INT}`;
  return isBinary
    ? sql`array_slice(${value}, ${start}, ${start} + ${count} - 1)`
    : sql`substr(${value}, ${start}, ${count})`;
}

function sparkSubstring(value: Operand, position: Operand, length: Operand | undefined): Sql {
  const [from, count] = [spark.tryCast(position, INT), length ? spark.tryCast(length, INT) : sql`${MAX_INT}`];
  if (isCount(position)) return sql`substr(${value}, ${from}, ${count})`;
  return sql`substr(${value}, CASE WHEN ${from} < -length(${value}) THEN ${MAX_INT} ELSE ${from} END, ${count})`;
}

const hostSubstringIndex = hostFunction({
  name: 'substring_index',
  takes: ['text', 'text', 'integer'],
  returns: 'text',
  run(value, delimiter, count) {
    let index = count > 0 ? -1 : value.length;
    for (let found = 0; found < Math.abs(count); found++) {
      index = count > 0 ? value.indexOf(delimiter, index + 1) : index ? value.lastIndexOf(delimiter, index - 1) : -1;
      if (index < 0) return value;
    }
    // From the right, Hive drops only the first character of the delimiter.
    return count > 0 ? value.slice(0, index) : value.slice(index).replace(/^./su, '');
  },
});

function substringIndex(value: Sql, delimiter: Operand, count: Sql): Sql {
  const byCharacter = bind(sql`string_split(${value}, ${delimiter})`, (pieces) => {
    const last = sql`${pieces}[greatest(len(${pieces}) + ${count} + 1, 1):]`;
    return sql`list_aggregate(CASE WHEN ${count} > 0 THEN ${pieces}[:${count}] ELSE ${last} END, 'string_agg', ${delimiter})`;
  });
  const isCharacter = typeof delimiter.constant === 'string' && delimiter.constant.length === 1;
  return sql`CASE WHEN ${value} IS NULL THEN NULL WHEN ${value} = '' OR ${delimiter} = '' THEN ''
    WHEN ${delimiter} IS NULL OR ${count} IS NULL THEN NULL WHEN ${count} = 0 THEN ''
    ELSE ${isCharacter ? byCharacter : hostSubstringIndex(value, delimiter, count)} END`;
}

const SIDES = { trim: 'BOTH', ltrim: 'LEADING', rtrim: 'TRAILING' };

const trimmer = (name: keyof typeof SIDES, where: string) =>
  scalarFunction({
    names: [name],
    usage: 'str[, characters]',
    description: `Removes spaces, or any of \`characters\`, from ${where} of \`str\`.`,
    takes: signature([onlyText], { optional: [onlyText] }),
    returns: STRING,
    // With one argument, DuckDB removes other kinds of space too.
    duckdb: (args) => sql`${keyword(name)}(${args[0]}, ${optional(args)[1] ?? sql`' '`})`,
    spark: (args) => sql`trim(${keyword(SIDES[name])} ${optional(args)[1] ?? sql`' '`} FROM ${args[0]})`,
  });

export const slicing = [
  scalarFunction({
    names: ['substr', 'substring', 'mid'],
    usage: 'str | binary, pos[, len]',
    description: 'The part that starts at `pos`, counted from 1, or from the end when negative.',
    takes: signature([stringOrBinary, BIGINT], { optional: [BIGINT] }),
    returns: ([value]) => value.type,
    duckdb: (args) => substring(args[0], args[1], optional(args)[2]),
    spark: (args) => sparkSubstring(args[0], args[1], optional(args)[2]),
  }),
  trimmer('trim', 'both ends'),
  trimmer('ltrim', 'the start'),
  trimmer('rtrim', 'the end'),
  scalarFunction({
    names: ['substring_index'],
    usage: 'str, delimiter, count',
    description: 'What precedes the `count`th delimiter; for a negative count, what follows it, counted from the end.',
    takes: [onlyText, onlyText, INT],
    returns: STRING,
    duckdb: ([value, delimiter, count]) => substringIndex(value, delimiter, count),
    spark: ([value, delimiter, count]) =>
      typeof delimiter.constant === 'string' && delimiter.constant.length === 1
        ? sql`CASE WHEN ${value} = '' THEN '' ELSE substring_index(${value}, ${delimiter}, ${count}) END`
        : undefined,
  }),
];
