// A Hudi table, and an Iceberg table of another catalog, commit a change of columns outside the metastore, and their
// constraints are inside it. The intent makes the two one commit: if the columns have changed, the constraints follow
// before the table's next use.
import { typeName } from '../core/data/types.js';
import type { Settings } from '../core/settings/settings.js';
import type { Column, Constraint, Table } from '../spi/catalog.js';
import type { Alteration } from '../spi/metastore.js';
import type { TableHandle } from '../spi/storage-handler.js';
import type { ColumnChange } from '../spi/table-definition.js';
import type { Catalog } from './catalog.js';
import { changedColumns, changesField, renamedColumnOf, withConstraintsAfter } from './column-changes.js';
import type { Intent } from './intent-log.js';

const OWNER = 'columns';

interface ColumnIntent {
  readonly tableId: string;
  /** The columns before the change. */
  readonly before: string;
  readonly constraintsBefore: readonly Constraint[];
  readonly constraints: readonly Constraint[];
  readonly renamedColumn: Alteration['renamedColumn'];
}

const spelled = (columns: readonly Column[]) =>
  JSON.stringify(columns.map(({ name, type, comment }) => [name, typeName(type), comment]));

const areSame = (a: readonly Constraint[], b: readonly Constraint[]) => JSON.stringify(a) === JSON.stringify(b);

export class ColumnIntents {
  /** By the table's id: the changes that may have landed without their constraints. */
  private readonly pending = new Map<string, [Intent<ColumnIntent>, ColumnIntent]>();

  constructor(
    private readonly catalog: Catalog,
    private readonly open: (table: Table, settings?: Settings) => Promise<TableHandle>,
  ) {
    for (const each of catalog.intents.pending<ColumnIntent>(OWNER)) this.pending.set(each[1].tableId, each);
  }

  /** `alter` makes both commits. */
  async during(table: Table, change: ColumnChange, settings: Settings, alter: () => Promise<void>): Promise<void> {
    if (changesField(change)) return alter();
    const { constraints } = withConstraintsAfter({ ...table, columns: changedColumns(table.columns, change) }, change);
    const renamedColumn = renamedColumnOf(change);
    if (!renamedColumn && areSame(constraints, table.constraints)) return alter();
    const before = spelled((await this.open(table, settings)).columns);
    const details = { tableId: table.id, before, constraintsBefore: table.constraints, constraints, renamedColumn };
    const intent = this.catalog.intents.begin<ColumnIntent>(OWNER);
    intent.recordDurably(details);
    try {
      await alter();
      intent.remove();
    } catch (error) {
      this.pending.set(table.id, [intent, details]);
      await this.complete(table.id, settings);
      throw error;
    }
  }

  /**
   * Call before a statement gets a table. True if it has been changed. It never fails: while the disk is full or the
   * other catalog is out of reach, no write could break a constraint either.
   */
  async complete(id: string, settings?: Settings): Promise<boolean> {
    const [intent, details] = this.pending.get(id) ?? [];
    if (!intent || !details) return false;
    try {
      const isChanged = await this.addConstraints(details, settings);
      this.pending.delete(id);
      intent.remove();
      return isChanged;
    } catch {
      return false;
    }
  }

  /** It leaves to their first use the tables for which it would have to wait on the network. */
  async recover(isNear: (table: Table) => boolean): Promise<void> {
    for (const id of [...this.pending.keys()]) {
      const table = await this.catalog.tableById(id);
      if (!table || isNear(table)) await this.complete(id);
    }
  }

  private async addConstraints(intent: ColumnIntent, settings: Settings | undefined): Promise<boolean> {
    const { tableId, before, constraintsBefore, constraints, renamedColumn } = intent;
    const table = await this.catalog.tableById(tableId);
    if (!table || !areSame(table.constraints, constraintsBefore)) return false;
    const { columns } = await this.open(table, settings);
    // Another writer may have changed the columns in some other way.
    const exists = (name: string) => columns.some((column) => column.name === name);
    if (spelled(columns) === before || !constraints.every((each) => each.columns.every(exists))) return false;
    const stored = columns.slice(0, columns.length - table.partitionColumns.length);
    return this.catalog.tryUpdate(
      table,
      (current) => ({ ...current, columns: stored, constraints }),
      () => ({ renamedColumn }),
    );
  }
}
