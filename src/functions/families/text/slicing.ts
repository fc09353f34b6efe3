import { BIGINT, STRING } from '../../../core/types.js';
import { scalarFunction } from '../../definition.js';
import { signature } from '../../parameters.js';
import { keyword, sql, type Operand, type Sql } from '../../sql.js';
import { onlyText, optional, stringOrBinary } from './text-parameters.js';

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

const trimmer = (name: string, where: string) =>
  scalarFunction({
    names: [name],
    usage: 'str[, characters]',
    description: `Removes spaces, or any of \`characters\`, from ${where} of \`str\`.`,
    takes: signature([onlyText], { optional: [onlyText] }),
    returns: STRING,
    // With one argument, DuckDB removes other kinds of space too.
    duckdb: (args) => sql`${keyword(name)}(${args[0]}, ${optional(args)[1] ?? sql`' '`})`,
  });

export const slicing = [
  scalarFunction({
    names: ['substr', 'substring', 'mid'],
    usage: 'str | binary, pos[, len]',
    description: 'The part that starts at `pos`, counted from 1, or from the end when negative.',
    takes: signature([stringOrBinary, BIGINT], { optional: [BIGINT] }),
    returns: ([value]) => value.type,
    duckdb: (args) => substring(args[0], args[1], optional(args)[2]),
  }),
  trimmer('trim', 'both ends'),
  trimmer('ltrim', 'the start'),
  trimmer('rtrim', 'the end'),
];
