// Moves the absolute locations that a data directory holds, in intents and some properties, when it is not where it was.
// Those of tables and partitions are relative, and need no change.
import { isDeepStrictEqual } from 'node:util';
import type { StorageFormat } from '../core/data/storage-format.js';
import { at, mapPages } from '../core/lists.js';
import { isWithin, pathOf, rebased } from '../fs/location.js';
import { resolveLinks } from '../fs/path-guard.js';
import { supports } from '../fs/schemes.js';
import type { Partition, Properties, Table } from '../spi/catalog.js';
import type { Relocation } from '../spi/relocation.js';
import type { Catalog } from './catalog.js';

/** What may stand before the path in a location, or in the URL of a SQLite file. */
const PREFIX = /^(?:jdbc:sqlite:)?(?:file:(?:\/\/(?:localhost)?(?=\/))?)?(?=\/)/;
const LOCATION_KEY = /[._](location|path|url)$/;

export function relocationOf(formerRoots: readonly string[], roots: readonly string[]): Relocation {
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
    isInside: (location) => location !== '' && roots.some((root) => isWithin(pathOf(location), root)),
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
function movedJson(json: unknown, relocation: Relocation, isCopy: boolean): unknown {
  const move = (value: unknown) => movedJson(value, relocation, isCopy);
  if (typeof json === 'string') {
    const moved = relocation.move(json);
    return isCopy && /^([a-z][a-z\d+.-]+:)?\//.test(moved) && !relocation.owns(moved) ? DROPPED : moved;
  }
  if (Array.isArray(json)) return json.map(move).filter((item) => item !== DROPPED);
  if (typeof json !== 'object' || json === null) return json;
  const entries = Object.entries(json).map(([key, value]) => [key, move(value)] as const);
  return entries.some(([, value]) => value === DROPPED) ? DROPPED : Object.fromEntries(entries);
}

/** Undefined for an intent that is not the data directory's to recover. */
export function movedIntent(json: string, relocation: Relocation, isCopy: boolean): string | undefined {
  const moved = movedJson(JSON.parse(json), relocation, isCopy);
  return moved === DROPPED ? undefined : JSON.stringify(moved);
}
