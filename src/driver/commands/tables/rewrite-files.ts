// CONCATENATE and TRUNCATE … COLUMNS: each rewrites the files of a table or partition as one, or one for each bucket.
import { enforcingConstraints } from '../../../compiler/analyzer/constraints.js';
import { scanOf } from '../../../compiler/analyzer/relations.js';
import { invalid } from '../../../core/errors.js';
import type { Table } from '../../../spi/catalog.js';
import { literal } from '../../../spi/expr.js';
import type { PartitionKey } from '../../../spi/partition-values.js';
import { keep, type Plan } from '../../../spi/plan.js';
import { beginAnalysis } from '../../analysis/analysis.js';
import type { StatementContext } from '../../command.js';
import { runWrites, writeRequest } from '../../execution/writing.js';
import { requireColumn } from './constraints.js';

function checkEmptiable(name: string, table: Table): void {
  requireColumn(name, table.columns);
  if (table.isExternal) throw invalid(`Cannot truncate non-managed table ${table.name}`);
  if (table.buckets?.columns.includes(name)) throw invalid(`The column ${name} decides the buckets`);
}

/** The columns of `emptied` become NULL. */
export async function rewriteFiles(
  table: Table,
  key: PartitionKey,
  emptied: readonly string[],
  context: StatementContext,
): Promise<void> {
  for (const name of emptied) checkEmptiable(name, table);
  const rewrite = await context.catalog.nativeWriter.beginRewrite(table, key);
  if (rewrite.fileCount < (emptied.length > 0 ? 1 : 2)) return;

  const handle = rewrite.source;
  const analysis = await beginAnalysis(undefined, context);
  const scan = scanOf(handle, table.name, analysis);
  const assignments = scan.columns
    .slice(0, handle.columns.length)
    .map(({ column, name }) =>
      emptied.includes(name)
        ? { column: analysis.newColumn(name, column.type), expr: literal(null, column.type) }
        : keep(column),
    );
  const plan: Plan = enforcingConstraints({ kind: 'project', input: scan.plan, assignments }, handle, analysis);
  const request = writeRequest(plan, { overwrite: true, partition: key }, context);
  await runWrites([{ plan, begin: () => rewrite.begin(request) }], context);
}
