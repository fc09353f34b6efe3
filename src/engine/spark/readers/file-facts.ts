import type { HiveType } from '../../../core/data/types.js';
import type { Value } from '../../../core/data/values.js';
import * as spark from '../../../functions/spark/index.js';
import { join, sql, type Sql } from '../../../functions/sql.js';
import type { Split } from '../../../spi/scan.js';
import { fileKey } from '../statement.js';

/** Values that depend only on a row's file, such as its partition's. Those that vary come from a broadcast join. */
export class FileFacts {
  private readonly columns: { readonly values: readonly Value[]; readonly type: HiveType }[] = [];

  constructor(private readonly splits: readonly Split[]) {}

  column(valueOf: (split: Split) => Value, type: HiveType): Sql {
    const values = this.splits.map(valueOf);
    if (values.every((value) => Object.is(value, values[0]))) return spark.literalOperand(values[0] ?? null, type);
    const unknown = spark.raise(sql`concat('Spark read a file that is not in the plan: ', stored.file)`);
    return sql`CASE WHEN facts.file IS NULL THEN ${unknown} ELSE facts.fact${this.columns.push({ values, type }) - 1} END`;
  }

  /** Call it once every column has been asked for. */
  select(items: Sql, from: Sql, joins: readonly Sql[] = []): Sql {
    const rest = join(joins, ' ');
    if (this.columns.length === 0) return sql`SELECT ${items} FROM ${from} AS stored ${rest}`;
    const rows = this.splits.map(({ path }, i) => {
      const cells = this.columns.map(({ values, type }) => spark.literalOperand(values[i] ?? null, type));
      return sql`(${spark.text(fileKey(path))}, ${cells})`;
    });
    return sql`SELECT /*+ BROADCAST(facts) */ ${items} FROM ${from} AS stored
      LEFT JOIN (VALUES ${rows}) AS facts(file, ${this.columns.map((_, i) => sql`fact${i}`)}) ON stored.file = facts.file ${rest}`;
  }
}
