// ALTER TABLE … CONCATENATE: rewrites the files of a table or partition as one, or one for each bucket.
import { scanOf } from '../../../compiler/analyzer/relations.js';
import { executionError, invalid } from '../../../core/errors.js';
import { typeName } from '../../../core/types.js';
import { classify } from '../../../formats/hive-formats.js';
import type { Table } from '../../../spi/catalog.js';
import { keep, type Plan } from '../../../spi/plan.js';
import { listDataFiles } from '../../../storage/native/data-files.js';
import { NativeHandle } from '../../../storage/native/handle.js';
import { filterOf, keyTexts, selectHolders, type PartitionKey } from '../../../storage/native/holders.js';
import { haveSameFormat, storageOf, type Holder } from '../../../storage/native/layouts.js';
import { beginWrite } from '../../../storage/native/write.js';
import type { StatementContext } from '../../command.js';
import { beginAnalysis } from '../../planning.js';
import { runWrites, writeRequest } from '../../writing.js';

const columnTypes = ({ columns }: Holder) => columns.map(({ type }) => typeName(type)).join();

export async function concatenate(table: Table, key: PartitionKey, context: StatementContext): Promise<void> {
  const { store } = context.handlers.native;
  keyTexts(table, key);
  const [holder] = selectHolders(table, filterOf(key), store);
  if (!holder) return;
  // Text may hold what its columns don't show, and rewriting would lose that.
  if (!['orc', 'rc', 'parquet'].includes(classify(storageOf(holder)).container))
    throw invalid('Only ORC, RCFile and Parquet files can be concatenated. Use INSERT OVERWRITE for others.');
  if (!haveSameFormat(holder, table) || columnTypes(holder) !== columnTypes(table))
    throw invalid(`The partition ${holder.name} differs from its table in format or columns. Use INSERT OVERWRITE.`);
  const list = () => listDataFiles(store.guard.readable(holder.location), store.guard);
  const before = await store.inTurn(list);
  if (before.length < 2) return;

  const handle = new NativeHandle(table, store, [holder]);
  const scan = scanOf(handle, table.name, await beginAnalysis(undefined, context));
  const assignments = scan.columns.slice(0, handle.columns.length).map(({ column }) => keep(column));
  const plan: Plan = { kind: 'project', input: scan.plan, assignments };
  const request = writeRequest(plan, { overwrite: true, partition: key }, context);
  const isUnchanged = async () => {
    if (JSON.stringify(await list()) !== JSON.stringify(before))
      throw executionError(`${holder.name} was written to while it was being concatenated, so it is left as it is`);
  };
  await runWrites([{ plan, begin: () => beginWrite(table, request, store, isUnchanged) }], context);
}
