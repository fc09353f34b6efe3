// Notices that a data directory was moved or copied, and keeps a copy away from the files of its original.
import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { at, mapConcurrently } from '../core/lists.js';
import { localFiles } from '../fs/local-files.js';
import { isSamePlace, type PathGuard } from '../fs/path-guard.js';
import { isTable, nameOf, ownsFiles, type Table } from '../spi/catalog.js';
import type { Metastore } from '../spi/metastore.js';
import type { Relocation } from '../spi/relocation.js';
import { METASTORE_FILE, type Placement, PLACEMENT, type ServerState } from '../spi/server-state.js';
import { movedIntent, relocationOf } from './relocation.js';

/** A copy has the same contents in it as its original. A data directory of schema 1 has none. */
const ID_FILE = 'id';

const idOf = (root: string) =>
  existsSync(path.join(root, ID_FILE)) ? readFileSync(path.join(root, ID_FILE), 'utf8') : '';

const isOriginal = (other: string, root: string) =>
  existsSync(path.join(other, METASTORE_FILE)) && !isSamePlace(other, root) && idOf(other) === idOf(root);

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
  // A partition in the table's own directory may still be a link that leads out of it.
  const covered = owns(table.location) ? undefined : `${table.location}/`;
  for await (const page of store.partitions(table))
    for (const { location } of page)
      if (!(covered && location.startsWith(covered)) && !owns(location)) locations.add(location);
  const takesFiles = table.storage !== undefined && !ownsFiles(table);
  return [...locations].flatMap((location) => (owns(location) ? [] : { location, table: nameOf(table), takesFiles }));
}

/** The place of a data directory, and the tables that have yet to follow it there. */
export class DataDirectory {
  private constructor(
    private placement: Placement,
    private readonly state: ServerState,
    private readonly guard: PathGuard,
  ) {
    this.guardOriginals();
  }

  /** Call before recovery. It changes the server's state in one step. */
  static async open(
    roots: readonly string[],
    metastore: Metastore,
    state: ServerState,
    guard: PathGuard,
    takesOver: boolean,
  ): Promise<DataDirectory> {
    const [root, stored] = [at(roots, 0), state.document(PLACEMENT)];
    if (stored === undefined) await localFiles.replace(path.join(root, ID_FILE), randomUUID());
    const last = stored === undefined ? { roots, originals: [], unsettled: {} } : (JSON.parse(stored) as Placement);
    const formerRoots = last.roots.filter((each) => !roots.includes(each));
    const relocation = relocationOf(formerRoots, roots);
    const tables = formerRoots.length > 0 ? await allTables([metastore, state.temporary]) : [];
    const original = formerRoots.find((each) => isOriginal(each, root));
    // An original that is not where it was may only have moved, so the user must say that it is gone.
    const originals = last.originals.filter(
      (each) => !isSamePlace(each.root, root) && (!takesOver || isOriginal(each.root, root)),
    );
    if (original !== undefined) {
      const shared = await mapConcurrently(tables, ({ table, store }) => sharedBy(table, store, relocation));
      originals.push({ root: original, shared: shared.flat() });
    }
    const moved = tables.map(({ table: { id } }) => [id, [...(last.unsettled[id] ?? []), ...formerRoots]] as const);
    const placement = { roots, originals, unsettled: { ...last.unsettled, ...Object.fromEntries(moved) } };
    const intents = [...(formerRoots.length > 0 ? state.intents.all() : [])].map(
      ([id, json]) => [id, movedIntent(json, relocation, original !== undefined)] as const,
    );
    if (JSON.stringify(placement) !== stored) {
      state.atomically(() => {
        state.intents.write(new Map(intents), true);
        state.putDocument(PLACEMENT, JSON.stringify(placement));
      });
    }
    return new DataDirectory(placement, state, guard);
  }

  /** By the table's id. One that has not moved still needs its directories recorded. */
  unsettled(): Map<string, Relocation | undefined> {
    const { unsettled, roots } = this.placement;
    const owns = (location: string) => this.guard.allows('removable', location);
    const relocation = (formerRoots: readonly string[]) =>
      formerRoots.length > 0 ? { ...relocationOf(formerRoots, roots), owns } : undefined;
    return new Map(Object.entries(unsettled).map(([id, formerRoots]) => [id, relocation(formerRoots)]));
  }

  /** Takes the tables as their surveys have left them, which may have found more that they share with an original. */
  settle(surveyed: readonly Table[], doneIds: readonly string[]): void {
    const { roots, unsettled } = this.placement;
    const [{ owns }, done] = [relocationOf([], roots), new Set(doneIds)];
    const originals = this.placement.originals.map(({ root, shared }) => {
      const known = new Set(shared.map(({ location }) => location));
      const found = surveyed
        .filter(({ id }) => unsettled[id]?.includes(root))
        .flatMap((table) =>
          (table.outerDirectories ?? []).map(({ location }) => ({ location, table: nameOf(table), takesFiles: false })),
        );
      return { root, shared: [...shared, ...found.filter(({ location }) => !known.has(location) && !owns(location))] };
    });
    const next = {
      roots,
      originals,
      unsettled: Object.fromEntries(Object.entries(unsettled).filter(([id]) => !done.has(id))),
    };
    if (isDeepStrictEqual(next, this.placement)) return;
    this.placement = next;
    this.guardOriginals();
    this.state.putDocument(PLACEMENT, JSON.stringify(next));
  }

  private guardOriginals(): void {
    const { originals, roots } = this.placement;
    const directories = originals.flatMap(({ root, shared }) => [
      ...(isOriginal(root, at(roots, 0))
        ? [{ location: root, owner: `the data directory ${root}`, takesFiles: false }]
        : []),
      ...shared.map(({ table, ...rest }) => ({ ...rest, owner: `the table ${table} of the data directory ${root}` })),
    ]);
    if (directories.length > 0) this.guard.setForeign(directories, at(roots, 0));
  }
}
