import path from 'node:path';
import { Pacer } from '../../core/runtime/pacer.js';
import { pathOf } from '../../fs/location.js';
import { PathSet } from '../../fs/path-set.js';
import { affects, Snapshot, type ListFiles, type OpenWindow, type Window } from './snapshot.js';

/** The snapshots that queries are reading, and the commits that they must be kept from. */
export class Snapshots {
  private readonly open = new Set<Snapshot>();
  private readonly windows = new Set<OpenWindow>();
  private taken = 0;

  constructor(
    private readonly home: string,
    private readonly listFiles: ListFiles,
  ) {}

  take(tableId: string): Snapshot {
    const snapshot = new Snapshot(tableId, this.windows, path.join(this.home, String(this.taken++)), this.listFiles);
    this.open.add(snapshot);
    return snapshot;
  }

  async close(snapshot: Snapshot): Promise<void> {
    this.open.delete(snapshot);
    for (const notify of snapshot.onClose) notify();
    await snapshot.remove();
  }

  /** Settles when the snapshots that are open now, and may have listed some of these files, are closed. */
  whenUnread(files: readonly string[]): Promise<unknown> {
    const gone = new PathSet(files);
    const readers =
      files.length > 0 ? [...this.open].filter(({ pinned }) => [...pinned].some((each) => gone.overlaps(each))) : [];
    return Promise.all(readers.map(({ onClose }) => new Promise<void>((resolve) => onClose.push(resolve))));
  }

  /** Runs the part of a commit that readers could see, once the open snapshots are safe from it. */
  async during(window: Window, commit: () => Promise<void>): Promise<void> {
    let close: (() => void) | undefined;
    const opened = { ...window, closed: new Promise<void>((resolve) => (close = resolve)) };
    this.windows.add(opened);
    const snapshots = [...this.open];
    try {
      for (const snapshot of snapshots) snapshot.hide(window);
      for (const snapshot of snapshots) await this.preserve(snapshot, window);
      await commit();
    } finally {
      this.windows.delete(opened);
      close?.();
    }
  }

  private async preserve(snapshot: Snapshot, window: Window): Promise<void> {
    const { files } = window;
    if (!files) return;
    const pacer = new Pacer();
    // The snapshot may yet ask for any partition that it had.
    for (const { before } of snapshot.deltasOf(window))
      await pacer.forEach(
        before,
        ({ location }) => affects(window, pathOf(location)) && snapshot.pinned.add(pathOf(location)),
      );
    const keep = async (directory: string) => {
      if (!this.open.has(snapshot)) return;
      if (files.loses.overlaps(directory)) await snapshot.detach(directory);
      // A listing that fails is the query's to report.
      else if (files.gains.overlaps(directory)) await snapshot.list(directory).catch(() => undefined);
    };
    await pacer.mapConcurrently([...snapshot.pinned], keep).catch((error: unknown) => {
      if (this.open.has(snapshot)) throw error;
    });
    if (!this.open.has(snapshot)) await snapshot.remove();
  }
}
