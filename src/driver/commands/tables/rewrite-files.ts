// CONCATENATE and TRUNCATE … COLUMNS: each rewrites the files of a table or partition as one, or one for each bucket.
import { enforcingConstraints } from '../../../compiler/analyzer/constraints.js';
import { scanOf } from '../../../compiler/analyzer/relations.js';
import { executionError, invalid } from '../../../core/errors.js';
import { typeName } from '../../../core/data/types.js';
import { classify } from '../../../formats/hive-formats.js';
import type { Table } from '../../../spi/catalog.js';
import { literal } from '../../../spi/expr.js';
import { keep, type Plan } from '../../../spi/plan.js';
import { NativeHandle } from '../../../storage/native/handle.js';
import { filterOf, keyTexts, selectHolders, type PartitionKey } from '../../../storage/native/holders.js';
import { haveSameFormat, storageOf, type Holder } from '../../../storage/native/layouts.js';
import { beginWrite } from '../../../storage/native/write.js';
import { beginAnalysis } from '../../analysis/analysis.js';
import type { StatementContext } from '../../command.js';
import { runWrites, writeRequest } from '../../execution/writing.js';
import { requireColumn } from './constraints.js';

const columnTypes = ({ columns }: Holder) => columns.map(({ type }) => typeName(type)).join();

function checkEmptiable(name: string, table: Table): void {
  requireColumn(name, table.columns);
  if (table.kind === 'external') throw invalid(`Cannot truncate non-managed table ${table.name}`);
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
  const { store } = context.handlers.native;
  keyTexts(table, key);
  const [holder] = selectHolders(table, filterOf(key), store);
  if (!holder) return;
  // Text may hold what its columns don't show, and rewriting would lose that.
  if (!['orc', 'rc', 'parquet'].includes(classify(storageOf(holder)).container))
    throw invalid('Only ORC, RCFile and Parquet files can be rewritten in place. Use INSERT OVERWRITE for others.');
  if (!haveSameFormat(holder, table) || columnTypes(holder) !== columnTypes(table))
    throw invalid(`The partition ${holder.name} differs from its table in format or columns. Use INSERT OVERWRITE.`);
  const list = () => store.dataFiles(holder.location);
  const before = await store.inTurn(list);
  if (before.length < (emptied.length > 0 ? 1 : 2)) return;

  const handle = new NativeHandle(table, store, [holder]);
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
  const isUnchanged = async () => {
    if (JSON.stringify(await list()) !== JSON.stringify(before))
      throw executionError(`${holder.name} was written to while it was being rewritten, so it is left as it is`);
  };
  await runWrites([{ plan, begin: () => beginWrite(table, request, store, isUnchanged) }], context);
}
