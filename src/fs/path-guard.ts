import { existsSync, lstatSync, readlinkSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { HiveError, permissionError, systemCodeOf } from '../core/errors.js';
import { groupBy } from '../core/lists.js';
import { ancestorsOf, canonical, isWithin, localPath, pathOf } from './location.js';
import { supports } from './schemes.js';

export interface PathRules {
  readonly warehouse: string;
  readonly writable: readonly string[];
  readonly readable: readonly string[];
  /** Out of reach even inside an allowed root, except for the warehouse within them. */
  readonly forbidden: readonly string[];
}

/** Its files belong to another data directory, of which this one is a copy. */
export interface ForeignDirectory {
  readonly location: string;
  /** Whose it is, as a message names it. */
  readonly owner: string;
  /** Whether new files may be put beside the present ones, as in the directory of an external table. */
  readonly takesFiles: boolean;
}

const statusOf = (local: string) => lstatSync(local, { throwIfNoEntry: false });

/** Resolves symbolic links in a path that may not exist yet. All spellings of one file give the same result. */
export function resolveLinks(local: string): string {
  if (!supports(local, 'links')) return canonical(local);
  try {
    // Asked first, since the error for a missing file costs far more than the call.
    if (existsSync(local) || statusOf(local)) return realpathSync.native(local);
  } catch (error) {
    if (!['ENOENT', 'ENOTDIR'].includes(String(systemCodeOf(error)))) throw error;
  }
  const resolved = path.join(resolveLinks(path.dirname(local)), path.basename(local));
  let target: string;
  try {
    if (!statusOf(resolved)?.isSymbolicLink()) return resolved;
    target = readlinkSync(resolved);
  } catch {
    return resolved;
  }
  // A link to something that does not exist yet still decides where a write would land.
  return resolveLinks(path.resolve(path.dirname(resolved), target));
}

export const isSamePlace = (a: string, b: string): boolean => resolveLinks(pathOf(a)) === resolveLinks(pathOf(b));

/** Decides which locations statements may touch. Each check returns the path, local or remote, or throws. */
export class PathGuard {
  private readonly warehouse: string;
  private readonly writableRoots: readonly string[];
  private readonly readableRoots: readonly string[];
  private readonly forbidden: readonly string[];
  private copyRoot: string | undefined;
  private foreign: ReadonlyMap<string, ForeignDirectory[]> = new Map();

  constructor(rules: PathRules) {
    const resolve = (root: string) => resolveLinks(pathOf(root));
    this.warehouse = resolve(rules.warehouse);
    this.writableRoots = [this.warehouse, ...rules.writable.map(resolve)];
    this.readableRoots = [...this.writableRoots, ...rules.readable.map(resolve)];
    this.forbidden = rules.forbidden.map(resolve);
  }

  /** For a copy, which has only its own data directory to itself. */
  setForeign(directories: readonly ForeignDirectory[], dataDirectory: string): void {
    this.copyRoot = resolveLinks(dataDirectory);
    this.foreign = groupBy(directories, ({ location }) => resolveLinks(pathOf(location)));
  }

  readable(location: string): string {
    return this.check(location, this.readableRoots, 'read');
  }

  /** For a file that cannot be in S3. */
  readableLocal(location: string): string {
    return this.readable(localPath(location));
  }

  writable(location: string): string {
    this.checkOwn(location, ({ takesFiles }) => !takesFiles);
    return this.check(location, this.writableRoots, 'write');
  }

  /** For a file that a statement may remove or replace. */
  removable(location: string): string {
    this.checkOwn(location, () => true);
    return this.writable(location);
  }

  /** For a directory whose files, at any depth, are read without a check of each. */
  listable(location: string): string {
    const local = this.readable(location);
    const real = resolveLinks(local);
    if (this.forbidden.some((root) => isWithin(root, real)))
      throw permissionError(`${local} holds the server's own state or configuration`);
    return local;
  }

  /** For a directory that a statement may empty or remove. */
  replaceable(location: string): string {
    const local = this.removable(location);
    const real = resolveLinks(local);
    const held = [...this.readableRoots, ...this.forbidden, ...this.foreign.keys()].find((root) =>
      isWithin(root, real),
    );
    if (held !== undefined) throw permissionError(`${local} is or holds ${held}, which no statement may replace`);
    return local;
  }

  allows(check: 'readable' | 'removable' | 'replaceable', location: string): boolean {
    try {
      this[check](location);
      return true;
    } catch (error) {
      if (error instanceof HiveError) return false;
      throw error;
    }
  }

  isSharedWithOriginal(location: string): boolean {
    return this.copyRoot !== undefined && !isWithin(resolveLinks(pathOf(location)), this.copyRoot);
  }

  isForeign(location: string): boolean {
    return this.foreignAt(location).length > 0;
  }

  private foreignAt(location: string): ForeignDirectory[] {
    if (!this.isSharedWithOriginal(location)) return [];
    return ancestorsOf(resolveLinks(pathOf(location))).flatMap((directory) => this.foreign.get(directory) ?? []);
  }

  private checkOwn(location: string, objects: (directory: ForeignDirectory) => boolean): void {
    const found = location.includes('\0') ? undefined : this.foreignAt(location).find(objects);
    if (found)
      throw permissionError(
        `${pathOf(location)} belongs to ${found.owner}, and this server runs on a copy of that. If the original is gone for good, start once with skep.copy.takeover=true.`,
      );
  }

  private check(location: string, roots: readonly string[], action: string): string {
    if (location.includes('\0')) throw permissionError('a path cannot contain a NUL character');
    const local = pathOf(location);
    const real = resolveLinks(local);
    const isForbidden = (root: string) =>
      isWithin(real, root) && !(isWithin(this.warehouse, root) && isWithin(real, this.warehouse));
    if (this.forbidden.some(isForbidden)) throw permissionError(`${local} is the server's own state or configuration`);
    if (roots.some((root) => isWithin(real, root))) return local;
    throw permissionError(`cannot ${action} ${local}. Start the server with --allow-path to allow its directory.`);
  }
}
