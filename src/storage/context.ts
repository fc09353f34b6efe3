import type { Catalog } from '../catalog/catalog.js';
import type { Settings } from '../core/settings/settings.js';
import type { FileStore } from '../fs/file-store.js';
import type { PathGuard } from '../fs/path-guard.js';

/** What a handler gets from the server. */
export interface StorageContext {
  readonly catalog: Catalog;
  readonly guard: PathGuard;
  readonly fileStore: FileStore;
  /** The server's own, emptied at each start. */
  readonly scratchDirectory: string;
  /** The server's, which no session has changed. */
  readonly settings: Settings;
}
