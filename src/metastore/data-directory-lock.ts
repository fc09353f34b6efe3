import path from 'node:path';
import Sqlite from 'better-sqlite3';
import { StartupError, systemCodeOf } from '../core/errors.js';

/**
 * Claims a data directory, and returns the way to give it up. The lock is SQLite's, so the operating system
 * releases it when the process dies and it can never go stale.
 */
export function lockDataDirectory(directory: string): () => void {
  const lock = new Sqlite(path.join(directory, 'server.lock'), { timeout: 0 });
  try {
    lock.pragma('journal_mode = MEMORY');
    lock.exec('BEGIN EXCLUSIVE');
  } catch (error) {
    lock.close();
    if (systemCodeOf(error) !== 'SQLITE_BUSY') throw error;
    throw new StartupError(`Another Skep server is using ${directory}; stop it or choose another --data-dir.`);
  }
  return () => lock.close();
}
