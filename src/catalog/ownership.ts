// The one place that answers "who else uses these files?". Hold the path's lock from the question to the deed.
import path from 'node:path';
import { permissionError, type HiveError } from '../core/errors.js';
import { collect, findIn, groupBy, mapPages } from '../core/lists.js';
import { isHidden } from '../fs/globs.js';
import { ancestorsOf, canonical, isWithin, locationOf, parentOf, pathOf, spellingsOf } from '../fs/location.js';
import { isSamePlace, resolveLinks, type PathGuard } from '../fs/path-guard.js';
import { nameOf, ownsFiles, type Table } from '../spi/catalog.js';
import type { LocationUse, Metastore, Pages } from '../spi/metastore.js';

/** Another use of the files of some directory. */
export interface Neighbour extends LocationUse {
  /** Where its location is: that directory, one inside it, or one around it. */
  readonly place: 'same' | 'inside' | 'around';
}

/** Whether its metadata names its files, as Iceberg's and Hudi's does. Such a table breaks when one goes missing. */
const tracksFiles = ({ table }: LocationUse) => table.storage === undefined;

/** Whether every visible file below its location holds rows of it. A partitioned table's own directory does not count. */
const listsFiles = (use: LocationUse) =>
  !tracksFiles(use) && (use.partition !== undefined || use.table.partitionColumns.length === 0);

/** A native external table shows whatever is in its directory, so others may replace that. */
const onlyReads = (use: LocationUse) => !tracksFiles(use) && !ownsFiles(use.table);

/** Whether it names files there that something else keeps. */
const borrowsFiles = ({ table, location }: LocationUse) =>
  table.outerDirectories?.some((outer) => !outer.isOwned && isSamePlace(outer.location, location)) === true;

const aliasesOf = (directory: string) => [...new Set([...spellingsOf(directory), resolveLinks(directory)])];

export const describeUse = ({ table, partition }: LocationUse): string =>
  `${partition === undefined ? '' : `the partition ${partition} of `}the table ${nameOf(table)}`;

function refusal(directory: string, use: Neighbour, consequence: string): HiveError {
  const relation =
    use.place === 'around' || (use.place === 'same' && tracksFiles(use))
      ? `is part of ${tracksFiles(use) ? `the ${use.table.handler} table ${nameOf(use.table)}` : describeUse(use)}`
      : `holds ${describeUse(use)}`;
  return permissionError(`${directory} ${relation}, so ${consequence}`);
}

/** Whether a table that tracks its files may put some at `inner`, which is below its location. */
function writesIn({ handler, location }: Pick<Table, 'handler' | 'location'>, inner: string): boolean {
  const [root, entry] = [resolveLinks(pathOf(location)), resolveLinks(pathOf(inner))];
  // Iceberg keeps to two directories. What is not below the location at all is in an outer directory.
  return handler !== 'iceberg' || !isWithin(entry, root) || /^\/(data|metadata)(\/|$)/.test(entry.slice(root.length));
}

/**
 * Whether a table may have files at `entry` through its outer directory. That can be as wide as a database's, so only what
 * is named as Iceberg's writers name directories counts: partitions, hashed prefixes, and the two of a former location.
 */
export const isInOuterDirectory = (entry: string, outer: string): boolean =>
  isWithin(entry, outer) &&
  /^($|\/[^/]*=|\/([01]{4}|data|metadata)(\/|$))/.test(canonical(entry).slice(canonical(outer).length));

const mixesFiles = (use: Neighbour, location: string) =>
  use.place === 'same' || (tracksFiles(use) && writesIn(use.table, location));

type Test = (use: Neighbour) => boolean;

export class Ownership {
  constructor(
    private readonly stores: readonly Metastore[],
    private readonly guard: PathGuard,
  ) {}

  /** The tables whose own location is this one. */
  async tablesAt(location: string): Promise<Table[]> {
    const uses = await collect(this.usesOf(location, ['same']));
    const own = uses.filter((use) => use.partition === undefined && isSamePlace(use.table.location, location));
    return [...new Map(own.map(({ table }) => [table.id, table])).values()];
  }

  /** The first table or partition that has files in the directory, or reads some there, and passes `test`. */
  findUse(location: string, test: Test = () => true): Promise<Neighbour | undefined> {
    return findIn(this.usesOf(location, ['same', 'around', 'inside']), test);
  }

  /** Throws unless the files in a directory of `table` may be replaced by others. */
  async checkReplaceable(table: Table, location: string): Promise<void> {
    const isHarmed: Test = (use) => use.place === 'inside' || !(use.table.id === table.id || onlyReads(use));
    await this.refuse(this.guard.replaceable(location), isHarmed, 'its files cannot be replaced');
  }

  /** For INSERT OVERWRITE DIRECTORY, by which scripts mean to give a native external table new files. */
  async checkOverwritable(location: string): Promise<void> {
    const isHarmed: Test = (use) => tracksFiles(use) || !use.table.isExternal;
    await this.refuse(this.guard.replaceable(location), isHarmed, 'its files cannot be replaced');
  }

  /** Throws unless LOAD DATA may move these files into `target`. An external table is how scripts stage them. */
  async checkTakeable(files: readonly string[], target: Table): Promise<void> {
    for (const directory of new Set(files.map((file) => parentOf(this.guard.removable(file))))) {
      const isHarmed: Test = (use) =>
        tracksFiles(use) || (listsFiles(use) && !use.table.isExternal && use.table.id !== target.id);
      const harmed = await findIn(this.usesOf(directory, ['same', 'around']), isHarmed);
      if (harmed) throw refusal(directory, harmed, 'its files cannot be moved. LOAD DATA LOCAL copies them.');
    }
  }

  /** Throws unless a native table that owns its files may keep them here. */
  async checkOwnable(location: string): Promise<void> {
    const harmed = await findIn(this.usesOf(location, ['same', 'around']), tracksFiles);
    if (harmed) throw refusal(pathOf(location), harmed, 'no other table can own files there');
  }

  /** Throws unless a table that tracks its files may have this location: no other table's files may mix with its own. */
  async checkTrackable(table: Pick<Table, 'id' | 'handler'>, location: string): Promise<void> {
    const clashes: Test = (use) => {
      if (use.table.id === table.id) return false;
      if (use.place === 'inside') return !onlyReads(use) && writesIn({ ...table, location }, use.location);
      return listsFiles(use) || mixesFiles(use, location);
    };
    await this.refuse(pathOf(location), clashes, `it cannot be the location of a new ${table.handler} table`);
  }

  /** Another table that may have files anywhere in the location of `table`, so that its orphans cannot be told. */
  findRival(table: Table, isAlias: (other: Table) => boolean): Promise<Neighbour | undefined> {
    const isRival: Test = (use) => use.table.id !== table.id && !isAlias(use.table) && mixesFiles(use, table.location);
    return findIn(this.usesOf(table.location, ['same', 'around']), isRival);
  }

  /** Throws unless such a table may write files here, outside its location. Tables that track their files can share it. */
  async checkOuter(table: Pick<Table, 'id'>, location: string): Promise<void> {
    const wouldRead: Test = (use) => use.table.id !== table.id && listsFiles(use);
    const harmed = await findIn(this.usesOf(location, ['same', 'around']), wouldRead);
    if (harmed) throw refusal(pathOf(location), harmed, 'no other table can write its files there');
  }

  /** Throws unless `table` may begin to track the files that it lists in a directory. */
  async checkAdoptable(table: Table, location: string): Promise<void> {
    const clashes: Test = (use) =>
      use.table.id !== table.id && (use.place === 'inside' ? !onlyReads(use) : tracksFiles(use));
    await this.refuse(pathOf(location), clashes, 'no other table can take over its files');
  }

  /** Whether a directory may be removed or moved, when the uses that pass `goesAlong` go with it. */
  async isRemovable(location: string, goesAlong: (use: LocationUse) => boolean): Promise<boolean> {
    return this.guard.allows('replaceable', location) && !(await this.findUse(location, (use) => !goesAlong(use)));
  }

  /** Throws where `isRemovable` would give false. */
  async checkMovable(location: string, goesAlong: (use: LocationUse) => boolean): Promise<void> {
    await this.refuse(this.guard.replaceable(location), (use) => !goesAlong(use), 'it cannot be moved');
  }

  /** Those of the files of `table`, which tracks them, that it may delete because no other table reads them. */
  async deletableAmong(table: Pick<Table, 'id'>, files: readonly string[]): Promise<string[]> {
    const deletable: string[][] = [];
    for (const [directory, group] of groupBy(files, parentOf)) {
      const reads: Test = (use) => use.table.id !== table.id && (listsFiles(use) || borrowsFiles(use));
      const isRead = await findIn(this.usesOf(directory, ['same', 'around']), reads);
      if (!isRead && this.guard.allows('removable', directory)) deletable.push(group);
    }
    return deletable.flat();
  }

  async *usesOf(location: string, places: readonly Neighbour['place'][]): AsyncGenerator<Neighbour[]> {
    const aliases = aliasesOf(pathOf(location));
    // Listings pass over hidden directories, so a table that lists its files reads none below one.
    const [around, visible] = [new Set<string>(), new Set<string>()];
    for (const line of places.includes('around') ? aliases.map(ancestorsOf) : []) {
      const firstHidden = line.findIndex((each) => isHidden(path.basename(each)));
      for (const each of line.slice(1)) around.add(locationOf(each));
      for (const each of line.slice(1, firstHidden < 0 ? undefined : firstHidden + 1)) visible.add(locationOf(each));
    }
    const reaches = (use: LocationUse) => {
      if (!tracksFiles(use)) return listsFiles(use) && visible.has(use.location);
      return (
        isSamePlace(use.location, use.table.location) ||
        aliases.some((each) => isInOuterDirectory(each, pathOf(use.location)))
      );
    };
    const placed = (place: Neighbour['place'], pages: Pages<LocationUse>) =>
      mapPages(pages, (page) =>
        page.filter((use) => place !== 'around' || reaches(use)).map((use) => ({ ...use, place })),
      );
    for (const store of this.stores) {
      if (places.includes('same')) yield* placed('same', store.usesAt(aliases.map(locationOf)));
      if (around.size > 0) yield* placed('around', store.usesAt([...around]));
      if (places.includes('inside'))
        for (const alias of aliases) yield* placed('inside', store.usesBelow(locationOf(alias)));
    }
  }

  private async refuse(directory: string, test: Test, consequence: string): Promise<void> {
    const use = await this.findUse(directory, test);
    if (use) throw refusal(directory, use, consequence);
  }
}
