import { changedProperties } from '../../catalog/properties.js';
import { isFloating, typeName } from '../../core/data/types.js';
import { invalid, unsupported } from '../../core/errors.js';
import { firstDuplicate } from '../../core/lists.js';
import type { Settings } from '../../core/settings/settings.js';
import type { Column, Table } from '../../spi/catalog.js';
import type { OpenOptions, StorageHandler, TableHandle } from '../../spi/storage-handler.js';
import type { RunningContext, TableChange, TableDefinition } from '../../spi/table-definition.js';
import type { StorageContext } from '../context.js';
import { isReadable } from './cells.js';
import { withLink } from './link.js';
import { checkColumnCount, scanTable, testedColumns } from './scan.js';
import { requireSingleSelect } from './single-select.js';
import { sourceOf } from './source.js';

const PACKAGE = 'org.apache.hive.storage.jdbc';

/** Read-only tables whose rows are in PostgreSQL, MySQL or SQLite. */
export class JdbcHandler implements StorageHandler {
  readonly name = 'jdbc';
  readonly classNames = [`${PACKAGE}.JdbcStorageHandler`];

  constructor(private readonly context: StorageContext) {}

  /** Only a scan connects, so a table can be described while its database is down. */
  open(table: Table, { settings }: OpenOptions): Promise<TableHandle> {
    const { context } = this;
    return Promise.resolve({
      table,
      columns: table.columns,
      describe: () => ({
        partitionTransforms: [],
        serde: `${PACKAGE}.JdbcSerDe`,
        inputFormat: `${PACKAGE}.JdbcInputFormat`,
        outputFormat: `${PACKAGE}.JdbcOutputFormat`,
        properties: new Map([...table.properties, ['storage_handler', `${PACKAGE}.JdbcStorageHandler`]]),
      }),
      isUnpinned: true,
      // The scan checks what the database cannot, but leaves NaN and the two zeros to the engine.
      pushdown: (predicate) => (testedColumns(predicate).some(({ type }) => isFloating(type)) ? 'inexact' : 'exact'),
      planScan: async (request) =>
        withLink(sourceOf(table.properties, context), { settings, signal: request.signal }, (link) =>
          scanTable(table, request, link, context.scratchDirectory),
        ),
    });
  }

  choosesLocation(): Promise<boolean> {
    return Promise.resolve(true);
  }

  async create({ table, settings, ...definition }: TableDefinition): Promise<boolean> {
    if (table.unfinished) throw unsupported('Writing to a JDBC table');
    if (!table.isExternal) throw invalid('A JDBC table must be created with CREATE EXTERNAL TABLE');
    const { partitionColumns, partitionTransforms, writeOrder, fileFormat } = definition;
    if (partitionColumns.length + partitionTransforms.length > 0 || writeOrder || fileFormat)
      throw invalid('A JDBC table has no files, so it takes no partitions, order or file format');
    return this.context.catalog.create({
      ...table,
      location: '',
      columns: await this.checkedColumns(table, settings),
    });
  }

  /** The database's table stays. */
  drop(table: Table): Promise<void> {
    return this.context.catalog.drop(table);
  }

  async alter(table: Table, change: TableChange, { settings, runner }: RunningContext): Promise<void> {
    const next = changed(table, change);
    const affectsSource = sourceText(next) !== sourceText(table);
    if (affectsSource) await this.checkedColumns(next, settings, runner.signal);
    runner.beginCommit();
    const isStored = await this.context.catalog.tryUpdate(table, (current) =>
      !affectsSource || sourceText(current) === sourceText(table) ? changed(current, change) : undefined,
    );
    if (!isStored) throw invalid(`${table.name} was changed meanwhile; run the statement again`);
  }

  /** Tries the table against its database. A table without columns gets those of its source. */
  private async checkedColumns(table: Table, settings: Settings, signal?: AbortSignal): Promise<readonly Column[]> {
    const unreadable = table.columns.find(({ type }) => !isReadable(type));
    if (unreadable)
      throw unsupported(`The type ${typeName(unreadable.type)} in a JDBC table`, 'Declare the column as STRING.');
    const source = sourceOf(table.properties, this.context);
    if ('query' in source.rows) await requireSingleSelect(source.rows.query, source.place.kind);
    const columns = await withLink(source, { settings, signal }, (link) => {
      if (table.columns.length > 0) checkColumnCount(table, link);
      const found = link.columns.map(({ name, suggested }) => ({ name: name.toLowerCase(), type: suggested }));
      return Promise.resolve(table.columns.length > 0 ? table.columns : found);
    });
    const twice = firstDuplicate(columns.map(({ name }) => name));
    if (twice !== undefined) throw invalid(`The table would have two columns named ${twice}; list its columns`);
    return columns;
  }
}

const sourceText = ({ properties }: Table) =>
  JSON.stringify([...properties].filter(([key]) => key.startsWith('hive.sql.')));

function changed(table: Table, change: TableChange): Table {
  if (change.kind === 'set-properties' || change.kind === 'unset-properties')
    return { ...table, properties: changedProperties(table.properties, change) };
  throw unsupported('This change to a JDBC table', 'Drop the table and create it again; its rows stay.');
}
