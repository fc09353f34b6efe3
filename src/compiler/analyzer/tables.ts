// Opens every table that a statement names before analysis starts, so that the analyzer itself never waits.
import { invalid } from '../../core/errors.js';
import { fullName, type TableName } from '../../core/names.js';
import type { Column, ViewQuery } from '../../spi/catalog.js';
import type { TableHandle } from '../../spi/storage-handler.js';
import { StatementSize } from '../limits.js';
import { parseQueryText } from '../parser/parse.js';
import { tableReferencesIn, type Query, type TableReference } from '../syntax/query.js';

export interface ViewDefinition extends ViewQuery {
  readonly view: TableName;
  readonly columns: readonly Column[];
}

export type OpenTable = (reference: TableReference, database: string) => Promise<TableHandle | ViewDefinition>;

interface LoadedView extends ViewDefinition {
  readonly query: Query;
  /** How often the statement and its views name it. */
  uses: number;
}

export type LoadedTable = TableHandle | Readonly<LoadedView>;

export interface LoadedTables {
  /** Throws what opening the table threw. A name may turn out to be a common table, so errors wait until then. */
  get(reference: TableReference): LoadedTable;
  /** For a reference in a view, the columns that the table had when the view was made. */
  columnsSeenBy(reference: TableReference): readonly string[] | undefined;
  /** The names of the columns of the tables that the statement itself names, as a view keeps them. */
  sourceColumns(): ViewQuery['sourceColumns'];
  readonly viewQueries: readonly Query[];
}

/** Views store it. An earlier version of a table keeps its columns anyway. */
const sourceKey = ({ table: { database, name, part }, asOf }: TableReference) =>
  asOf ? undefined : JSON.stringify([database, name, part]);

export async function loadTables(tree: unknown, database: string, open: OpenTable): Promise<LoadedTables> {
  const loaded = new Map<TableReference, () => LoadedTable>();
  const seen = new Map<TableReference, readonly string[] | undefined>();
  const sources = new Map<string, readonly Column[]>();
  const viewQueries: Query[] = [];
  const loadedViews = new Map<string, LoadedView>();
  const size = new StatementSize();
  const load = async (reference: TableReference, within: string, views: readonly string[]): Promise<LoadedTable> => {
    const opened = await open(reference, within);
    if (!('view' in opened)) return opened;
    const path = [...views, fullName(opened.view)];
    if (views.includes(fullName(opened.view))) throw invalid(`Recursive view detected (cycle: ${path.join(' -> ')})`);
    const known = loadedViews.get(fullName(opened.view));
    if (known) {
      known.uses++;
      return known;
    }
    const query = parseQueryText(opened.text);
    viewQueries.push(query);
    for (const inner of tableReferencesIn(query)) seen.set(inner, opened.sourceColumns[sourceKey(inner) ?? '']);
    await loadAll(query, opened.database, path);
    const view = { ...opened, query, uses: 1 };
    loadedViews.set(fullName(opened.view), view);
    return view;
  };
  const loadAll = async (root: unknown, within: string, views: readonly string[]) => {
    for (const reference of new Set(tableReferencesIn(root))) {
      size.add('table references');
      try {
        const [table, key] = [await load(reference, within, views), sourceKey(reference)];
        loaded.set(reference, () => table);
        if (root === tree && key !== undefined) sources.set(key, table.columns);
      } catch (error) {
        loaded.set(reference, () => {
          throw error;
        });
      }
    }
  };
  await loadAll(tree, database, []);
  return {
    get(reference) {
      const table = loaded.get(reference);
      if (!table) throw new Error(`The table ${reference.table.name} was not loaded`);
      return table();
    },
    columnsSeenBy: (reference) => seen.get(reference),
    sourceColumns: () => Object.fromEntries([...sources].map(([key, all]) => [key, all.map(({ name }) => name)])),
    viewQueries,
  };
}
