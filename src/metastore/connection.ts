import { statSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { StartupError } from '../core/errors.js';

/** One SQLite file, at the latest version of its schema. */
export class Connection {
  private readonly db: Sqlite.Database;
  private readonly statements = new Map<string, Sqlite.Statement>();
  private flushes = true;

  constructor(file: string) {
    this.db = new Sqlite(file);
  }

  /** Tells the file from a copy of it. */
  get identity(): string {
    const { ino, birthtimeMs } = statSync(this.db.name);
    return `${ino} ${birthtimeMs}`;
  }

  /** SQLite's `user_version`. It refuses that of a later Skep. */
  knownVersion(steps: readonly unknown[]): number {
    const version = Number(this.db.pragma('user_version', { simple: true }));
    if (version <= steps.length) return version;
    throw new StartupError(
      `The metastore ${this.db.name} has schema version ${version} and this Skep knows ${steps.length}, so upgrade Skep.`,
    );
  }

  /** Step `n` takes the schema from version `n` to `n + 1`. They all run in one transaction. */
  migrate(steps: readonly (() => void)[]): void {
    // First, since a change of the journal mode is a write.
    const version = this.knownVersion(steps);
    // WAL's usual NORMAL can lose the last commits in a power cut, and on macOS so can a plain fsync.
    this.exec('PRAGMA fullfsync = ON; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON');
    if (version === steps.length) return;
    this.transaction(() => {
      for (const step of steps.slice(version)) step();
      this.db.pragma(`user_version = ${steps.length}`);
    });
  }

  /** Unless it `flushes`, a power cut can lose the changes, but not once a later transaction has flushed. */
  transaction<T>(work: () => T, flushes = true): T {
    if (this.db.inTransaction) return work();
    if (flushes !== this.flushes) this.exec(`PRAGMA synchronous = ${flushes ? 'FULL' : 'NORMAL'}`);
    this.flushes = flushes;
    this.run('BEGIN');
    try {
      const result = work();
      this.run('COMMIT');
      return result;
    } finally {
      if (this.db.inTransaction) this.exec('ROLLBACK');
    }
  }

  all<Row>(text: string, ...parameters: unknown[]): Row[] {
    return this.prepared(text).all(...parameters) as Row[];
  }

  get<Row>(text: string, ...parameters: unknown[]): Row | undefined {
    return this.prepared(text).get(...parameters) as Row | undefined;
  }

  /** Call within a transaction. */
  run(text: string, ...parameters: unknown[]): Sqlite.RunResult {
    return this.prepared(text).run(...parameters);
  }

  exec(script: string): void {
    this.db.exec(script);
  }

  close(): void {
    this.db.close();
  }

  private prepared(text: string): Sqlite.Statement {
    const statement = this.statements.get(text) ?? this.db.prepare(text);
    this.statements.set(text, statement);
    return statement;
  }
}
