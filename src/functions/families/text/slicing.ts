import { BIGINT, INT, STRING } from '../../../core/data/types.js';
import { scalarFunction } from '../../definition.js';
import { literalOperand } from '../../duckdb/types.js';
import { hostFunction } from '../../host.js';
import { onlyText, signature } from '../../parameters.js';
import * as spark from '../../spark/index.js';
import { bind, keyword, sql, text, type Operand, type Sql } from '../../sql.js';
import { before, optional, stringOrBinary } from './shared.js';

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

/** For a delimiter whose occurrences cannot overlap. */
function joinedPieces(value: Sql, delimiter: string, count: Operand): Sql {
  const [whole, rest] = [text(delimiter), text([...delimiter].slice(1).join(''))];
  if (count.constant === 1) return before(value, delimiter);
  return bind(sql`string_split(${value}, ${whole})`, (pieces) => {
    const joined = (some: Sql) => sql`concat_ws(${whole}, ${some})`;
    return sql`CASE WHEN len(${pieces}) <= abs(CAST(${count} AS BIGINT)) THEN ${value}
      WHEN ${count} > 0 THEN ${joined(sql`${pieces}[:${count}]`)} ELSE ${rest} || ${joined(sql`${pieces}[${count}:]`)} END`;
  });
}

const cannotOverlap = (delimiter: string) => delimiter !== '' && !delimiter.includes(delimiter.charAt(0), 1);

function substringIndex(value: Sql, delimiter: Operand, count: Operand): Sql {
  const { constant } = delimiter;
  const isPlain = typeof constant === 'string' && cannotOverlap(constant);
  return sql`CASE WHEN ${value} IS NULL THEN NULL WHEN ${value} = '' OR ${delimiter} = '' THEN ''
    WHEN ${delimiter} IS NULL OR ${count} IS NULL THEN NULL WHEN ${count} = 0 THEN ''
    ELSE ${isPlain ? joinedPieces(value, constant, count) : hostSubstringIndex(value, delimiter, count)} END`;
}

const SIDES = { trim: 'BOTH', ltrim: 'LEADING', rtrim: 'TRAILING' };

/** The engine's own builds a set of the characters for each row, so a row with nothing to trim skips it. */
function trim(name: keyof typeof SIDES, value: Sql, characters: Operand): Sql {
  const trimmed = sql`${keyword(name)}(${value}, ${characters})`;
  if (typeof characters.constant !== 'string' || characters.constant.length !== 1) return trimmed;
  const [starts, ends] = [sql`starts_with(${value}, ${characters})`, sql`ends_with(${value}, ${characters})`];
  const isPadded = { trim: sql`${starts} OR ${ends}`, ltrim: starts, rtrim: ends }[name];
  return sql`CASE WHEN ${isPadded} THEN ${trimmed} ELSE ${value} END`;
}

const trimmer = (name: keyof typeof SIDES, where: string) =>
  scalarFunction({
    names: [name],
    usage: 'str[, characters]',
    description: `Removes spaces, or any of \`characters\`, from ${where} of \`str\`.`,
    takes: signature([onlyText], { optional: [onlyText] }),
    returns: STRING,
    // With one argument, DuckDB removes other kinds of space too.
    duckdb: (args) => trim(name, args[0], optional(args)[1] ?? literalOperand(' ', STRING)),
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
