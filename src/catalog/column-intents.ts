// A Hudi table, and an Iceberg table of another catalog, commit a change of columns outside the metastore, and their
// constraints are inside it. The intent makes the two one commit: if the columns have changed, recovery adds the rest.
import { typeName } from '../core/data/types.js';
import type { Column, Constraint, Table } from '../spi/catalog.js';
import type { Alteration } from '../spi/metastore.js';
import type { TableHandle } from '../spi/storage-handler.js';
import type { ColumnChange } from '../spi/table-definition.js';
import type { Catalog } from './catalog.js';
import { changedColumns, renamedColumnOf, withConstraintsAfter } from './column-changes.js';

const OWNER = 'columns';

interface ColumnIntent {
  readonly tableId: string;
  readonly needsNetwork: boolean;
  /** The columns before the change. */
  readonly before: string;
  readonly constraintsBefore: readonly Constraint[];
  readonly constraints: readonly Constraint[];
  readonly renamedColumn: Alteration['renamedColumn'];
}

const spelled = (columns: readonly Column[]) =>
  JSON.stringify(columns.map(({ name, type, comment }) => [name, typeName(type), comment]));

const areSame = (a: readonly Constraint[], b: readonly Constraint[]) => JSON.stringify(a) === JSON.stringify(b);

type Open = (table: Table) => Promise<TableHandle>;

async function complete(intent: ColumnIntent, catalog: Catalog, open: Open): Promise<void> {
  const { tableId, before, constraintsBefore, constraints, renamedColumn } = intent;
  const table = await catalog.tableById(tableId);
  if (!table || !areSame(table.constraints, constraintsBefore)) return;
  const { columns } = await open(table);
  if (spelled(columns) === before) return;
  const stored = columns.slice(0, columns.length - table.partitionColumns.length);
  await catalog.tryUpdate(
    table,
    (current) => ({ ...current, columns: stored, constraints }),
    () => ({ renamedColumn }),
  );
}

/** `alter` makes both commits. */
export async function withColumnIntent(
  table: Table,
  change: ColumnChange,
  { catalog, open, needsNetwork }: { catalog: Catalog; open: Open; needsNetwork: boolean },
  alter: () => Promise<void>,
): Promise<void> {
  const { constraints } = withConstraintsAfter({ ...table, columns: changedColumns(table.columns, change) }, change);
  const renamedColumn = renamedColumnOf(change);
  if (!renamedColumn && areSame(constraints, table.constraints)) return alter();
  const { id: tableId, constraints: constraintsBefore } = table;
  const details = {
    tableId,
    needsNetwork,
    before: spelled((await open(table)).columns),
    constraintsBefore,
    constraints,
    renamedColumn,
  };
  const intent = catalog.intents.begin<ColumnIntent>(OWNER);
  intent.recordDurably(details);
  try {
    await alter();
    intent.remove();
  } catch (error) {
    await intent.removeAfter(() => complete(details, catalog, open));
    throw error;
  }
}

export const recoverColumnChanges = (catalog: Catalog, open: Open): Promise<void> =>
  catalog.intents.recover<ColumnIntent>(OWNER, {
    needsNetwork: ({ needsNetwork }) => needsNetwork,
    clear: (intent) => complete(intent, catalog, open),
  });
