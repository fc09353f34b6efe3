import { changedProperties } from '../../catalog/properties.js';
import { isFloating, typeName } from '../../core/data/types.js';
import { invalid, unsupported } from '../../core/errors.js';
import type { Settings } from '../../core/settings/settings.js';
import type { Table } from '../../spi/catalog.js';
import type { OpenOptions, StorageHandler, TableHandle } from '../../spi/storage-handler.js';
import type { RunningContext, TableChange, TableDefinition } from '../../spi/table-definition.js';
import type { StorageContext } from '../context.js';
import { boundByPosition, matchesByName, SOURCE_COLUMNS, sourceColumnsOf } from './columns/binding.js';
import { isReadable } from './columns/cells.js';
import { withInferredColumns } from './columns/inference.js';
import { withLink, type Link } from './link.js';
import { scanTable, testedColumns } from './scan.js';
import { requireSingleSelect } from './single-select.js';
import { sourceOf } from './source.js';
import { checkStoredPassword } from './stored-password.js';

const PACKAGE = 'org.apache.hive.storage.jdbc';

/** The properties that say what a table reads, and those of them that choose the rows in a database. */
const SOURCE_KEY = /^hive\.sql\.|^skep\.jdbc\.columns$/;
const ROWS_KEY = /^hive\.sql\.(table|query|schema|catalog)$/;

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
    const unreadable = table.columns.find(({ type }) => !isReadable(type));
    if (unreadable)
      throw unsupported(`The type ${typeName(unreadable.type)} in a JDBC table`, 'Declare the column as STRING.');
    const tried = await this.tried(table, { settings }, (link) => {
      if (table.columns.length === 0) return withInferredColumns(table, link);
      return table.properties.has(SOURCE_COLUMNS) ? table : boundByPosition(table, link.columns);
    });
    return this.context.catalog.create({ ...tried, location: '' });
  }

  /** The database's table stays. */
  drop(table: Table): Promise<void> {
    return this.context.catalog.drop(table);
  }

  async alter(table: Table, change: TableChange, { settings, runner }: RunningContext): Promise<void> {
    if (change.kind !== 'set-properties' && change.kind !== 'unset-properties')
      throw unsupported('This change to a JDBC table', 'Drop the table and create it again; its rows stay.');
    const given = change.kind === 'set-properties' ? change.properties : new Map<string, string>();
    const keys = change.kind === 'set-properties' ? [...given.keys()] : change.keys;
    let next: Table = { ...table, properties: changedProperties(table.properties, change) };
    if (!haveSame(SOURCE_KEY, table, next)) {
      checkStoredPassword({ before: table.properties, given, after: next.properties }, this.context);
      const rebinds = !haveSame(ROWS_KEY, table, next) && !given.has(SOURCE_COLUMNS);
      next = await this.tried(next, { settings, signal: runner.signal }, ({ columns }) =>
        rebinds && !matchesByName(next, columns) ? boundByPosition(next, columns) : next,
      );
    }
    runner.beginCommit();
    const isStored = await this.context.catalog.tryUpdate(table, (current) => {
      if (!keys.some((key) => SOURCE_KEY.test(key)))
        return { ...current, properties: changedProperties(current.properties, change) };
      // A URL that was checked beside one password must not come to stand beside another.
      return current.version === table.version ? next : undefined;
    });
    if (!isStored) throw invalid(`${table.name} was changed meanwhile; run the statement again`);
  }

  /** Tries a table against its database, once `bind` has matched it to the columns there. */
  private async tried(
    table: Table,
    options: { readonly settings: Settings; readonly signal?: AbortSignal },
    bind: (link: Link) => Promise<Table> | Table,
  ): Promise<Table> {
    const source = sourceOf(table.properties, this.context);
    if ('query' in source.rows) await requireSingleSelect(source.rows.query, source.place.kind);
    return withLink(source, options, async (link) => {
      const bound = await bind(link);
      sourceColumnsOf(bound, link.columns);
      return bound;
    });
  }
}

const haveSame = (keys: RegExp, a: Table, b: Table) =>
  [...a.properties.keys(), ...b.properties.keys()].every(
    (key) => !keys.test(key) || a.properties.get(key) === b.properties.get(key),
  );
