// Iceberg tables through the cluster's own client of Skep's REST catalog. Spark then plans the scan itself.
import type { Predicate } from '../../../core/filters/predicate.js';
import { containsType, isTimestamp, type Field } from '../../../core/data/types.js';
import type { PresentValue } from '../../../core/data/values.js';
import * as spark from '../../../functions/spark/index.js';
import { join, keyword, sql, type Sql } from '../../../functions/sql.js';
import type { Scan } from '../../../spi/plan.js';
import { isServed } from '../../../spi/served-tables.js';
import { named, selectList } from '../../relations.js';
import type { Statement } from '../statement.js';

const valueOf = ({ name, type }: Field) => spark.nativeCast(spark.identifier(name), type);

/** The plan no longer has the filters that the handler took over. Spark prunes by them only if no column is cast. */
function conditionOf(predicate: Predicate): Sql {
  if (!('column' in predicate)) {
    const neutral = predicate.kind === 'and' ? sql`true` : sql`false`;
    return sql`(${join([neutral, ...predicate.parts.map(conditionOf)], ` ${predicate.kind} `)})`;
  }
  const column = spark.identifier(predicate.column);
  const constant = (value: PresentValue) => {
    const literal = spark.literalOperand(value, predicate.type);
    return predicate.type.kind === 'timestamp' ? sql`CAST(${literal} AS TIMESTAMP_NTZ)` : literal;
  };
  switch (predicate.kind) {
    case 'compare':
      return sql`${column} ${keyword(predicate.operator)} ${constant(predicate.value)}`;
    case 'in':
    case 'not-in':
      return sql`${column} ${keyword(predicate.kind === 'in' ? 'IN' : 'NOT IN')} (${predicate.values.map(constant)})`;
    case 'is-null':
    case 'not-null':
      return sql`${column} ${keyword(predicate.kind === 'is-null' ? 'IS' : 'IS NOT')} NULL`;
    case 'starts-with':
      return sql`startswith(${column}, ${spark.text(predicate.prefix)})`;
  }
}

/** Undefined unless the cluster has the catalog, and the scan needs nothing that only Skep's own list of files has. */
export async function readFromCatalog(scan: Scan, statement: Statement): Promise<Sql | undefined> {
  const { table, columns, predicate, sample } = scan;
  const snapshot = isServed(table) ? table.servedSnapshot : undefined;
  const isPlain =
    columns.every(({ column, virtual }) => !virtual && table.columns.some(({ name }) => name === column.name)) &&
    !table.columns.some(({ type }) => containsType(type, (each) => isTimestamp(each) && each.precision === 'nanos'));
  if (snapshot === undefined || sample || !isPlain) return undefined;
  const catalog = await statement.servedCatalog();
  if (catalog === undefined) return undefined;
  const parts = [catalog, table.table.database, table.table.name];
  statement.notes.push(`Spark reads ${parts.join('.')} through the REST catalog, at snapshot ${snapshot}`);
  const name = join(parts.map(spark.identifier), '.');
  // Without an alias, Spark takes `WHERE (true)` for one.
  return sql`SELECT ${selectList(columns.map(({ column }) => named(valueOf(column), column)))}
    FROM ${name} VERSION AS OF ${snapshot} AS served WHERE ${conditionOf(predicate)}`;
}
