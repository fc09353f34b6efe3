// What a start does when the data directory is not where it was. The metastore's locations are relative and need no
// change. Intents, some properties and Iceberg's files have absolute ones, and a copy must leave its original alone.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { StorageFormat } from '../core/data/storage-format.js';
import { at, mapConcurrently, mapPages } from '../core/lists.js';
import { isWithin, pathOf, rebased } from '../fs/location.js';
import { resolveLinks, type ForeignDirectory, type PathGuard } from '../fs/path-guard.js';
import { supports } from '../fs/schemes.js';
import { isTable, nameOf, ownsFiles, type Partition, type Properties, type Table } from '../spi/catalog.js';
import type { Metastore } from '../spi/metastore.js';
import type { Relocation } from '../spi/relocation.js';
import { METASTORE_FILE, type Placement, PLACEMENT, type ServerState } from '../spi/server-state.js';
import type { Catalog } from './catalog.js';

/** What may stand before the path in a location, or in the URL of a SQLite file. */
const PREFIX = /^(?:jdbc:sqlite:)?(?:file:(?:\/\/(?:localhost)?(?=\/))?)?(?=\/)/;
const LOCATION_KEY = /[._](location|path|url)$/;

function relocationOf(formerRoots: readonly string[], roots: readonly string[]): Relocation {
  // Where one root lies in another, the inner one counts.
  const known = [...roots, ...formerRoots].sort((a, b) => b.length - a.length);
  return {
    move(location) {
      const prefix = PREFIX.exec(location)?.[0];
      if (prefix === undefined) return location;
      const entry = location.slice(prefix.length);
      const root = known.find((each) => isWithin(entry, each));
      return root === undefined || roots.includes(root) ? location : prefix + rebased(entry, root, at(roots, 0));
    },
    isInside: (location) => roots.some((root) => isWithin(pathOf(location), root)),
    owns: (location) =>
      supports(location, 'links') && isWithin(resolveLinks(pathOf(location)), resolveLinks(at(roots, 0))),
  };
}

const movedProperties = (properties: Properties, { move }: Relocation): Properties =>
  new Map([...properties].map(([key, value]) => [key, LOCATION_KEY.test(key) ? move(value) : value]));

const movedStorage = (storage: StorageFormat | undefined, relocation: Relocation) =>
  storage && { ...storage, properties: movedProperties(storage.properties, relocation) };

/** Moves the locations among a table's properties, such as `avro.schema.url` and `metadata_location`. */
export async function relocateProperties(table: Table, relocation: Relocation, catalog: Catalog): Promise<Table> {
  const [properties, storage] = [
    movedProperties(table.properties, relocation),
    movedStorage(table.storage, relocation),
  ];
  const isSameStorage = isDeepStrictEqual(storage, table.storage);
  if (isSameStorage && isDeepStrictEqual(properties, table.properties)) return table;
  const moved = (page: readonly Partition[]) =>
    page.map((each) => ({ ...each, storage: movedStorage(each.storage, relocation) }));
  await catalog.update(
    table,
    (current) => ({ ...current, properties, storage }),
    (current) => (isSameStorage ? {} : { partitions: { put: mapPages(catalog.partitions(current), moved) } }),
  );
  return catalog.current(table);
}

const DROPPED = Symbol('names a file of the original');

/**
 * An intent's JSON with its locations moved. What still names something outside a copy is the original's to recover: such
 * an item goes from its list, and anywhere else it takes the whole intent with it.
 */
function movedIntent(json: unknown, relocation: Relocation, isCopy: boolean): unknown {
  const move = (value: unknown) => movedIntent(value, relocation, isCopy);
  if (typeof json === 'string') {
    const moved = relocation.move(json);
    return isCopy && /^([a-z][a-z\d+.-]+:)?\//.test(moved) && !relocation.owns(moved) ? DROPPED : moved;
  }
  if (Array.isArray(json)) return json.map(move).filter((item) => item !== DROPPED);
  if (typeof json !== 'object' || json === null) return json;
  const entries = Object.entries(json).map(([key, value]) => [key, move(value)] as const);
  return entries.some(([, value]) => value === DROPPED) ? DROPPED : Object.fromEntries(entries);
}

async function allTables(stores: readonly Metastore[]): Promise<{ store: Metastore; table: Table }[]> {
  const tables = [];
  for (const store of stores)
    for (const database of await store.databaseNames())
      for (const table of await store.relations(database)) if (isTable(table)) tables.push({ store, table });
  return tables;
}

/** The directories of a table that were not copied with the data directory. */
async function sharedBy(table: Table, store: Metastore, { owns }: Relocation) {
  if (table.location === '') return [];
  const locations = new Set([table, ...(table.outerDirectories ?? [])].map(({ location }) => location));
  for await (const page of store.partitions(table))
    for (const { location } of page) if (!location.startsWith(`${table.location}/`)) locations.add(location);
  const takesFiles = table.storage !== undefined && !ownsFiles(table);
  return [...locations].flatMap((location) => (owns(location) ? [] : { location, table: nameOf(table), takesFiles }));
}

/** The place of a data directory, and the tables that have yet to follow it there. */
export class DataDirectory {
  private constructor(
    private placement: Placement,
    private readonly state: ServerState,
  ) {}

  /** Call before recovery. It changes no file but the server's state, and that in one step. */
  static async open(roots: readonly string[], metastore: Metastore, state: ServerState): Promise<DataDirectory> {
    const stored = state.document(PLACEMENT);
    const last = stored === undefined ? { roots, originals: [], unsettled: {} } : (JSON.parse(stored) as Placement);
    const formerRoots = last.roots.filter((root) => !roots.includes(root));
    const relocation = relocationOf(formerRoots, roots);
    const isOriginal = (root: string) =>
      existsSync(path.join(root, METASTORE_FILE)) && resolveLinks(root) !== resolveLinks(at(roots, 0));
    const tables = formerRoots.length > 0 ? await allTables([metastore, state.temporary]) : [];
    const original = formerRoots.find(isOriginal);
    // Once an original is gone, its copy is all that there is.
    const originals = last.originals.filter(({ root }) => isOriginal(root));
    if (original !== undefined) {
      const shared = await mapConcurrently(tables, ({ table, store }) => sharedBy(table, store, relocation));
      originals.push({ root: original, shared: shared.flat() });
    }
    const moved = tables.map(({ table: { id } }) => [id, [...(last.unsettled[id] ?? []), ...formerRoots]] as const);
    const placement = { roots, originals, unsettled: { ...last.unsettled, ...Object.fromEntries(moved) } };
    if (JSON.stringify(placement) === stored) return new DataDirectory(placement, state);
    const intents = [...(formerRoots.length > 0 ? state.intents.all() : [])].map(([id, json]) => {
      const intent = movedIntent(JSON.parse(json), relocation, original !== undefined);
      return [id, intent === DROPPED ? undefined : JSON.stringify(intent)] as const;
    });
    state.atomically(() => {
      state.intents.write(new Map(intents), true);
      state.putDocument(PLACEMENT, JSON.stringify(placement));
    });
    return new DataDirectory(placement, state);
  }

  /** What belongs to the data directories that this one is a copy of. */
  get foreignDirectories(): ForeignDirectory[] {
    return this.placement.originals.flatMap(({ root, shared }) => [
      { location: root, owner: `the data directory ${root}`, takesFiles: false },
      ...shared.map(({ table, ...rest }) => ({ ...rest, owner: `the table ${table} of the data directory ${root}` })),
    ]);
  }

  /** By the table's id. One that has not moved still needs its directories recorded. */
  unsettled(guard: PathGuard): Map<string, Relocation | undefined> {
    const { unsettled, roots } = this.placement;
    const owns = (location: string) => guard.allows('removable', location);
    const relocation = (formerRoots: readonly string[]) =>
      formerRoots.length > 0 ? { ...relocationOf(formerRoots, roots), owns } : undefined;
    return new Map(Object.entries(unsettled).map(([id, formerRoots]) => [id, relocation(formerRoots)]));
  }

  markSettled(ids: ReadonlySet<string>): void {
    if (ids.size === 0) return;
    const unsettled = Object.fromEntries(Object.entries(this.placement.unsettled).filter(([id]) => !ids.has(id)));
    this.state.putDocument(PLACEMENT, JSON.stringify({ ...this.placement, unsettled }));
    this.placement = { ...this.placement, unsettled };
  }
}
