import { Pacer } from '../core/runtime/pacer.js';
import { parentOf, pathOf } from '../fs/location.js';
import { resolveLinks } from '../fs/path-guard.js';
import { PathSet } from '../fs/path-set.js';

/** Past this many paths, a lock takes their parents instead. */
const MAX_PATHS = 256;

interface Lock {
  readonly held: PathSet;
  readonly released: Promise<void>;
}

/** Few paths that between them hold all of these. */
export async function covering(paths: readonly string[]): Promise<readonly string[]> {
  if (paths.length <= MAX_PATHS) return paths;
  const parents = new Set<string>();
  await new Pacer().forEach(paths, (entry) => parents.add(parentOf(entry)));
  return parents.size === paths.length && paths.every((entry) => parents.has(entry)) ? paths : covering([...parents]);
}

/**
 * Exclusive locks on directories, each with all that lies below it. They keep the answer to "who else uses these files?"
 * true until it is acted on. Readers take none. Take a relation's lock first, and all paths in one call.
 */
export class PathLocks {
  private readonly locks = new Set<Lock>();

  /** Waits for the earlier callers whose paths overlap these. Gives the function that releases the lock. */
  async acquire(locations: readonly string[]): Promise<() => void> {
    const paths = (await covering(locations)).map((location) => resolveLinks(pathOf(location)));
    const earlier = [...this.locks].filter(({ held }) => paths.some((entry) => held.overlaps(entry)));
    let release: () => void;
    const lock = { held: new PathSet(paths), released: new Promise<void>((resolve) => (release = resolve)) };
    this.locks.add(lock);
    await Promise.all(earlier.map(({ released }) => released));
    return () => {
      this.locks.delete(lock);
      release();
    };
  }

  async run<T>(locations: readonly string[], work: () => Promise<T>): Promise<T> {
    const release = await this.acquire(locations);
    try {
      return await work();
    } finally {
      release();
    }
  }
}
