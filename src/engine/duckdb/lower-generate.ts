// Table functions, whose rows reach the engine as lists to unnest.
import { at } from '../../core/lists.js';
import { cellOfRow } from '../../functions/duckdb/types.js';
import { definitionOf } from '../../functions/registry.js';
import { bind, share, sql, type Sql } from '../../functions/sql.js';
import { outputOf, type Generate } from '../../spi/plan.js';
import { columnName, named } from '../relations.js';
import { lowerExpr, type Lowering } from './lower-expr.js';
import { argumentsFor } from './stray-bytes.js';
import { writtenColumns } from './written-rows.js';

export function lowerGenerate(plan: Generate, from: Sql, lowering: Lowering): Sql {
  const kept = outputOf(plan.input).map(columnName);
  const written = plan.position ? undefined : writtenColumns(plan);
  if (written) {
    const lists = written.map((cells) => sql`unnest([${cells.map((cell) => lowerExpr(cell, lowering))}])`);
    return sql`SELECT ${[...kept, ...plan.columns.map((column, i) => named(at(lists, i), column))]} ${from}`;
  }
  const definition = definitionOf(plan);
  if (definition.kind !== 'table') throw new Error(`${plan.name} is not a table function`);
  const context = { settings: lowering.settings, columns: plan.columns.map(({ type }) => type) };
  const args = plan.args.map((argument) => lowerExpr(argument, lowering));
  const made = share(argumentsFor(definition, args, lowering), (shared) => definition.duckdb(shared, context));
  const rows = plan.outer ? bind(made, (list) => sql`CASE WHEN len(${list}) > 0 THEN ${list} ELSE [NULL] END`) : made;
  const fields = plan.columns.map((column, i) => named(cellOfRow(sql`made`, i, plan.columns.length), column));
  if (!plan.position)
    return sql`SELECT ${[...kept, ...fields]} FROM (SELECT ${[...kept, sql`unnest(${rows}) AS made`]} ${from})`;
  const unnested = [
    sql`unnest(made_rows) AS made`,
    named(sql`CAST(generate_subscripts(made_rows, 1) AS INTEGER)`, plan.position),
  ];
  return sql`SELECT ${[...kept, ...fields, columnName(plan.position)]}
    FROM (SELECT ${[...kept, ...unnested]} FROM (SELECT ${[...kept, sql`${rows} AS made_rows`]} ${from}))`;
}
