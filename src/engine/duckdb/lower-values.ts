// VALUES. DuckDB parses about 500 KB of SQL a second, so the literals of a long list reach it in a file.
import { formatDecimal } from '../../core/data/decimals.js';
import { at } from '../../core/lists.js';
import { isText, isTimestamp, typeName, type HiveType } from '../../core/data/types.js';
import { toBigInt, toBytes, type PresentValue } from '../../core/data/values.js';
import { fromEpochNanos } from '../../functions/duckdb/timestamps.js';
import { nativeCast, nullOf } from '../../functions/duckdb/types.js';
import { EMPTY, sql, type Sql } from '../../functions/sql.js';
import { someExpr, substitute, type ColumnRef, type Expr, type Literal } from '../../spi/expr.js';
import type { Plan, PlanOf } from '../../spi/plan.js';
import { columnName, named, selectList } from '../relations.js';
import type { Connection } from './connection.js';
import { lowerExpr, type Lowering } from './lower-expr.js';
import { fileList } from './readers/reader.js';
import { scratchLines } from './readers/scratch-lines.js';

type Values = PlanOf<'values'>;

const MIN_ROWS_IN_FILE = 20;
const ROWS_AT_ONCE = 1000;
const MIN_OBJECT_BYTES = 1 << 24;

export function lowerValues({ columns, rows }: Values, lowering: Lowering): Sql {
  const [only, other] = rows;
  // DuckDB plans this in less time than a list of one row.
  if (only && !other)
    return sql`SELECT ${selectList(columns.map((column, i) => named(lowerExpr(at(only, i), lowering), column)))}`;
  const lines = rows.map((row) => sql`(${[sql`true`, ...row.map((cell) => lowerExpr(cell, lowering))]})`);
  const names = columns.map(columnName);
  return sql`SELECT ${selectList(names)} FROM (VALUES ${lines}) AS listed(${[sql`present`, ...names]})`;
}

export const isLongValues = (plan: Plan): plan is Values =>
  plan.kind === 'values' &&
  plan.rows.length >= MIN_ROWS_IN_FILE &&
  (plan.isLiteral ||
    !plan.rows.some((row) =>
      row.some((cell) => someExpr(cell, ({ kind }) => kind === 'column' || kind === 'subquery')),
    ));

const literalIn = (cell: Expr): Literal | undefined =>
  cell.kind === 'literal' ? cell : cell.kind === 'cast' ? literalIn(cell.operand) : undefined;

const typeForms = new WeakMap<HiveType, string>();

/** Equal for cells that differ only in their literal's value. */
function formOf(cell: Expr): string {
  const { type } = cell;
  let form = typeForms.get(type);
  if (form === undefined) typeForms.set(type, (form = typeName(type) + ('precision' in type ? type.precision : '')));
  return cell.kind === 'cast' ? `${form}<${formOf(cell.operand)}` : form;
}

function toCarried(value: PresentValue, type: HiveType): string {
  if (type.kind === 'binary') return toBytes(value).toString('hex');
  if (type.kind === 'decimal') return formatDecimal({ unscaled: toBigInt(value), scale: type.scale });
  // JSON would keep half of a surrogate pair, which is no UTF-8.
  if (typeof value === 'string') return value.replace(/\p{Surrogate}/gu, '\uFFFD');
  return Object.is(value, -0) ? '-0.0' : String(value);
}

function fromCarried(carried: Sql, type: HiveType): Sql {
  if (isText(type)) return carried;
  if (isTimestamp(type)) return fromEpochNanos(sql`CAST(${carried} AS HUGEINT)`, type);
  if (type.kind === 'date') return sql`(DATE '1970-01-01' + CAST(${carried} AS INTEGER))`;
  return type.kind === 'binary' ? sql`unhex(${carried})` : nativeCast(carried, type);
}

/** The file has a field for each form that a column's cells take, so that each cast is written once. */
export async function lowerLongValues(plan: Values, lowering: Lowering, connection: Connection): Promise<Sql> {
  const { columns, rows } = plan;
  const isCarried = columns.map((_, i) => plan.isLiteral || rows.every((row) => literalIn(at(row, i))));
  const forms = columns.map(() => new Map<string, { field: number; example: Expr }>());
  let [fieldCount, longest] = [0, 0];
  const member = (cell: Expr, i: number) => {
    const { value = null, type = cell.type } = (isCarried[i] && literalIn(cell)) || {};
    if (value === null) return '';
    const [known, key] = [at(forms, i), formOf(cell)];
    let form = known.get(key);
    if (!form) known.set(key, (form = { field: fieldCount++, example: cell }));
    return `,"f${form.field}":${JSON.stringify(toCarried(value, type))}`;
  };
  function* pieces() {
    for (let start = 0; start < rows.length; start += ROWS_AT_ONCE) {
      const lines = rows.slice(start, start + ROWS_AT_ONCE).map((row) => `{${row.map(member).join('').slice(1)}}\n`);
      longest = Math.max(longest, ...lines.map(({ length }) => length));
      yield lines.join('');
    }
  }
  const file = await scratchLines(pieces(), connection);

  const valueOf = ({ field, example }: { field: number; example: Expr }) => {
    const column = ({ type }: ColumnRef) => fromCarried(sql`f${field}`, type);
    const reading = substitute(example, (part) =>
      part.kind === 'literal' ? { kind: 'column', id: field, name: 'cell', type: part.type } : undefined,
    );
    return lowerExpr(reading, { ...lowering, column });
  };
  const items = columns.map((column, i) =>
    isCarried[i]
      ? named(sql`coalesce(${[...[...at(forms, i).values()].map(valueOf), nullOf(column.type)]})`, column)
      : columnName(column),
  );
  const fields = Array.from({ length: Math.max(fieldCount, 1) }, (_, field) => sql`f${field}: 'VARCHAR'`);
  const others = <T>(cells: readonly T[]) => cells.filter((_, i) => !isCarried[i]);
  const computed = isCarried.every(Boolean)
    ? EMPTY
    : sql`POSITIONAL JOIN (${lowerValues({ ...plan, columns: others(columns), rows: rows.map(others) }, lowering)})`;
  return sql`SELECT ${selectList(items)} FROM read_json(${fileList([file])}, format = 'newline_delimited', records = true,
    hive_partitioning = false, maximum_object_size = ${Math.max(3 * longest, MIN_OBJECT_BYTES)}, columns = {${fields}}) ${computed}`;
}
