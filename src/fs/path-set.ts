import { Pacer } from '../core/runtime/pacer.js';
import { ancestorsOf, canonical, parentOf } from './location.js';

/** Tells whether a path is, holds or lies in one of many, at a cost that follows only its depth. */
export class PathSet {
  private readonly members = new Set<string>();
  private readonly enclosing = new Set<string>();

  constructor(paths: Iterable<string> = []) {
    for (const entry of paths) this.add(entry);
  }

  /** For more paths than the thread should be held for. */
  static async of(paths: Iterable<string>): Promise<PathSet> {
    const set = new PathSet();
    await new Pacer().forEach(paths, (entry) => set.add(entry));
    return set;
  }

  add(entry: string): void {
    this.members.add(canonical(entry));
    for (let each = parentOf(canonical(entry)); !this.enclosing.has(each); each = parentOf(each))
      this.enclosing.add(each);
  }

  /** Whether `entry` is a member or lies in one. */
  covers(entry: string): boolean {
    return this.members.size > 0 && ancestorsOf(canonical(entry)).some((each) => this.members.has(each));
  }

  overlaps(entry: string): boolean {
    return this.enclosing.has(canonical(entry)) || this.covers(entry);
  }
}
