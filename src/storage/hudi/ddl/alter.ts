import { renamedColumnOf, withColumnChange, withConstraintsAfter } from '../../../catalog/column-changes.js';
import { withPropertyChange } from '../../../catalog/properties.js';
import { sameType } from '../../../core/data/types.js';
import { ddlError, ErrorCode, executionError, invalid, messageOf, unsupported } from '../../../core/errors.js';
import type { Table } from '../../../spi/catalog.js';
import type { Alteration } from '../../../spi/metastore.js';
import type { ColumnChange, RunningContext, TableChange } from '../../../spi/table-definition.js';
import type { StorageContext } from '../../context.js';
import { columnType, withColumns, withComment } from '../format/schema.js';
import { readerOf } from '../handle.js';
import { INPUT_FORMAT, isSynced } from '../scan/view.js';
import { HudiTable } from '../table.js';
import { commit } from '../write/commit.js';
import { dropPartitions } from '../write/drop-partitions.js';
import { Transaction } from '../write/transaction.js';
import { checkOptions, withOwnColumns } from './create.js';

/** Files are matched to columns by name, so a column can be added but not renamed, dropped or given another type. */
function changedSchema(table: HudiTable, change: ColumnChange): string {
  if (change.kind === 'add-columns') {
    const [taken] = table.columnsNamed(change.columns.map(({ name }) => name));
    if (taken) throw ddlError(`Duplicate column name: ${taken.name}`, ErrorCode.duplicateColumn);
    return withColumns(table.schema, change.columns);
  }
  if (change.kind === 'change-column' && change.name === change.column.name && !change.position) {
    const { name, type, comment } = change.column;
    const [old] = table.columnsNamed([name]);
    if (old && sameType(old.type, columnType(type)))
      return withComment(table.schema, { ...old, comment: comment ?? old.comment });
  }
  throw unsupported('Renaming, moving, dropping or retyping a column of a Hudi table', 'Add a column.');
}

export async function alterTable(
  entry: Table,
  change: TableChange,
  { settings, runner }: RunningContext,
  context: StorageContext,
): Promise<void> {
  const open = (table = entry) => HudiTable.open(table, context, settings);
  const { catalog } = context;
  const update = (changed: (current: Table) => Table, renamedColumn?: Alteration['renamedColumn']) => {
    runner.beginCommit();
    return catalog.withLock(entry, () => catalog.update(entry, changed, () => ({ renamedColumn })));
  };
  switch (change.kind) {
    case 'set-properties':
    case 'unset-properties': {
      const changed = withPropertyChange(entry, change);
      if (changed.properties.get(INPUT_FORMAT) !== entry.properties.get(INPUT_FORMAT))
        throw invalid(`The property ${INPUT_FORMAT} cannot be changed`);
      checkOptions(await open(changed));
      return update((current) => withPropertyChange(current, change));
    }
    case 'set-location':
      throw unsupported('Moving a Hudi table', 'Declare another table at the new location.');
    case 'drop-partitions':
      // Hive sync drops a partition after the table itself has lost it.
      if (isSynced(entry)) return runner.log('WARN', 'The table shows the partitions at its location, and they stay');
      return dropPartitions(readerOf(await open(), runner), change.filters, !change.ifExists, runner);
    default: {
      if (isSynced(entry))
        return update(
          (current) => withConstraintsAfter(withColumnChange(current, change, current), change),
          renamedColumnOf(change),
        );
      const changeSchema = async (transaction: Transaction) => {
        await commit(
          { operation: 'ALTER_SCHEMA', files: [], schema: changedSchema(transaction.table, change) },
          transaction,
        );
        const altered = await transaction.table.reopen();
        await update((current) => withConstraintsAfter(withOwnColumns(current, altered), change)).catch(
          (error: unknown) => {
            throw executionError(
              `The change of ${altered.name} is committed, but not yet in the metastore: ${messageOf(error)}`,
              error,
            );
          },
        );
      };
      return Transaction.run(readerOf(await open(), runner), runner, changeSchema, 'schema');
    }
  }
}
