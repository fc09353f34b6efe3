// Converts what schema 1 of the metastore held. It had absolute locations, one record for every kind of relation, and the
// server's own state.
import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { LruCache } from '../core/runtime/lru-cache.js';
import { isWithin, pathOf, rebased } from '../fs/location.js';
import { isHiddenDatabase, isSet, type IndexDefinition, type Relation, type ViewQuery } from '../spi/catalog.js';
import { METASTORE_FILE, PLACEMENT, type Placement } from '../spi/server-state.js';
import type { Connection } from './connection.js';
import type { MigrationContext } from './migrations.js';
import { PAGE_SIZE } from './partition-store.js';
import { PartitionWriter } from './partition-writer.js';
import { RelationStore } from './relation-store.js';
import { databaseOf, databaseRow, detailsOf, layoutOf, relationOf } from './rows.js';
import type { DatabaseRow, Layout, RelationRow } from './rows.js';
import { StoredLocations } from './stored-locations.js';

interface OldTable {
  id: string;
  database: string;
  name: string;
  location: string;
  definition: string;
}

interface OldDefinition {
  kind: 'managed' | 'external';
  handler: string;
  properties: [string, string][];
  view?: ViewQuery;
  index?: IndexDefinition;
}

/** Schema 1 does not say where it was written, but its locations begin with the warehouse as it was then. */
function formerRoot({ metastore, roots, warehouse }: MigrationContext): string | undefined {
  const root = roots.find((each) => isWithin(warehouse, each));
  if (root === undefined) return undefined;
  const inner = warehouse.slice(root.length);
  const rows = metastore.all<{ location: string }>(
    `SELECT definition ->> 'location' AS location FROM databases UNION SELECT location FROM tables`,
  );
  const directories = rows.flatMap(({ location }) => (location.startsWith('file:') ? pathOf(location) : []));
  if (roots.some((each) => directories.includes(each + inner))) return undefined;
  // The default database is at the warehouse itself, unless it was altered.
  const named = directories.filter((each) => each.endsWith(inner));
  const candidates = (named.length > 0 ? named : directories).map((each) =>
    each.slice(0, Math.max(0, `${each}/`.lastIndexOf(`${inner}/`))),
  );
  // A warehouse that was set elsewhere may have the same name, so the files must be here, or a data directory there.
  return [...new Set(candidates)].find((former) => {
    if (former === '' || roots.includes(former)) return false;
    const below = directories.filter((each) => each.startsWith(`${former}${inner}/`));
    if (named.length > 0 && existsSync(path.join(former, METASTORE_FILE))) return true;
    return below.length === 0
      ? !existsSync(former + inner)
      : below.some((each) => existsSync(rebased(each, former, root)));
  });
}

type Move = (location: string) => string;

/** Version 0.1.0 went on writing in the old place after a move. What has files only there stays there. */
function moverTo(roots: readonly string[], former: readonly string[]): Move {
  const both = new StoredLocations([...roots, ...former]);
  return (location) => {
    const moved = both.load(both.store(location));
    if (moved === location || existsSync(pathOf(moved))) return moved;
    return existsSync(pathOf(location)) && readdirSync(pathOf(location)).length > 0 ? location : moved;
  };
}

function convertedTable({ location, definition, ...keys }: OldTable, move: Move): RelationRow {
  const { kind, view, ...rest } = JSON.parse(definition) as OldDefinition;
  const { handler, index, properties } = rest;
  // Setting the property on a Hudi table did not change its kind.
  const isExternal = kind === 'external' || (handler === 'hudi' && isSet(new Map(properties), 'EXTERNAL'));
  const converted = view
    ? { ...rest, kind: 'view', query: view, handler: undefined, constraints: undefined }
    : { ...rest, kind: index ? 'index' : 'table', isExternal, location: move(location) };
  return { ...keys, version: 0, definition: JSON.stringify(converted) };
}

function convertPartitions(
  relation: Relation,
  from: Connection,
  to: Connection,
  locations: StoredLocations,
  move: Move,
): void {
  const set = new RelationStore(to, locations).partitionSet(relation.id);
  if (!set) return;
  const writer = new PartitionWriter(to, locations, set, relation.partitionColumns, false);
  const layouts = new LruCache<Layout>(PAGE_SIZE);
  const select = `SELECT * FROM old_partitions WHERE table_id = ? AND name > ? ORDER BY name LIMIT ${PAGE_SIZE}`;
  for (let after: string | undefined = ''; after !== undefined;) {
    const rows: Record<'name' | 'location' | 'layout' | 'definition', string>[] = from.all(select, relation.id, after);
    for (const { name, location, layout, definition } of rows)
      writer.put({
        name,
        location: move(location),
        ...layouts.obtain(layout, () => layoutOf(layout)),
        ...detailsOf(definition),
      });
    after = rows[PAGE_SIZE - 1]?.name;
  }
  writer.finish();
}

/** An intent that names no table counts as one whose table is not there. */
const withTableId = (note: string) => JSON.stringify({ tableId: '', ...(JSON.parse(note) as object) });

/** Schema 1 removed an intent in the transaction of its commit, so one that is still there did not land. */
function convertIntents({ metastore, state }: MigrationContext): void {
  for (const { id, note } of metastore.all<{ id: string; note: string }>('SELECT * FROM journal ORDER BY rowid'))
    state.run('INSERT INTO intents VALUES (?, ?)', id.includes(':') ? id : `native:${id}`, withTableId(note));
}

/** The state commits first. If the metastore then does not, this runs again and replaces it. */
export function convertSchema1(context: MigrationContext): void {
  const { metastore, state, roots } = context;
  const databases = metastore.all<DatabaseRow>('SELECT * FROM databases');
  if (databases.length === 0) return;
  const former = [formerRoot(context) ?? []].flat();
  const [locations, move] = [new StoredLocations(roots), moverTo(roots, former)];
  const homeOf = (database: string) => (isHiddenDatabase(database) ? state : metastore);
  state.transaction(() => {
    for (const table of ['partitions', 'layouts', 'relations', 'databases', 'intents', 'indexed_files', 'documents'])
      state.run(`DELETE FROM ${table}`);
    for (const row of databases) {
      const upsert =
        'INSERT INTO databases VALUES (@name, @definition) ON CONFLICT DO UPDATE SET definition = @definition';
      const database = databaseOf(row, locations);
      const moved = {
        location: move(database.location),
        managedLocation: database.managedLocation && move(database.managedLocation),
      };
      homeOf(row.name).run(upsert, databaseRow({ ...database, ...moved }, locations));
    }
    const tables = metastore.all<OldTable>('SELECT * FROM tables');
    for (const row of tables) {
      const [relation, home] = [relationOf(convertedTable(row, move), locations), homeOf(row.database)];
      new RelationStore(home, locations).insert(relation);
      convertPartitions(relation, metastore, home, locations, move);
    }
    for (const row of metastore.all<object>('SELECT * FROM indexed_files'))
      state.run('INSERT INTO indexed_files VALUES (@table_id, @partition, @location, @stamp, @build)', row);
    convertIntents(context);
    // Schema 1 did not record the outer directories of Iceberg tables. Settling a table finds them.
    const unsettled = Object.fromEntries(tables.map(({ id }) => [id, []]));
    const placement: Placement = { roots: former.length > 0 ? former : roots, originals: [], unsettled };
    state.run('INSERT INTO documents VALUES (?, ?)', PLACEMENT, JSON.stringify(placement));
  });
  metastore.run(`DELETE FROM tables WHERE instr(database, '.')`);
  metastore.run(`DELETE FROM databases WHERE instr(name, '.')`);
}
