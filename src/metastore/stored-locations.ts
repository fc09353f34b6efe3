// A location inside the data directory is stored relative to it, so that the directory can be anywhere.
import { at } from '../core/lists.js';
import { locationOf, pathOf } from '../fs/location.js';
import { resolveLinks } from '../fs/path-guard.js';

/** Where a location's symbolic links lead. Its uses are found under that too. */
export const targetOf = (location: string): string => locationOf(resolveLinks(pathOf(location)));

export class StoredLocations {
  private readonly roots: readonly string[];

  /** `spellings` are paths of the data directory. Locations come back under the first. */
  constructor(spellings: readonly string[]) {
    this.roots = spellings.map(locationOf);
  }

  /** Such as `./warehouse/t`. Where roots lie in each other, the innermost counts. */
  store(location: string): string {
    const roots = this.roots.filter((root) => location.startsWith(`${root}/`));
    return roots.length === 0 ? location : `.${location.slice(Math.max(...roots.map(({ length }) => length)))}`;
  }

  load(stored: string): string {
    return stored.startsWith('./') ? at(this.roots, 0) + stored.slice(1) : stored;
  }

  /** The ranges of stored locations that lie below a location. `0` follows `/`. */
  rangesBelow(location: string): [after: string, before: string][] {
    const holdsRoot = this.roots.some((root) => `${root}/`.startsWith(`${location}/`));
    return [this.store(location), ...(holdsRoot ? ['.'] : [])].map((stored) => [`${stored}/`, `${stored}0`]);
  }
}
