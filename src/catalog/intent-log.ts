// Work on files is recorded here before it begins, so that a start after a crash need not search for what it left. The
// log is apart from the metastore: an intent may outlast its commit, so recovery must first ask whether that landed.
import { randomUUID } from 'node:crypto';
import { systemCodeOf } from '../core/errors.js';
import type { IntentStore } from '../spi/server-state.js';
import { retryInBackground } from './background.js';

/** The record of one piece of work. Its id is `<owner>:<uuid>`. */
export class Intent<Details> {
  private isWritten = false;

  constructor(
    readonly id: string,
    private readonly log: IntentLog,
  ) {}

  /** It outlasts the process, and a power cut only once something later in the log has been flushed. */
  record(details: Details): void {
    this.log.write(this.id, JSON.stringify(details), false);
    this.isWritten = true;
  }

  /** For an intent that must be found if what follows it has happened. */
  recordDurably(details: Details): void {
    this.log.write(this.id, JSON.stringify(details), true);
    this.isWritten = true;
  }

  /** For after a commit, whose outcome a full disk must not change. If need be it goes with the log's next write. */
  amend(details: Details): void {
    this.log.writeEventually(this.id, JSON.stringify(details));
    this.isWritten = true;
  }

  /** Never fails, like `amend`. */
  remove(): void {
    if (this.isWritten) this.log.writeEventually(this.id, undefined);
  }

  removeDurably(): void {
    this.log.write(this.id, undefined, true);
  }

  /** Never fails. If `cleanUp` does, the intent stays for the next start. */
  removeAfter(cleanUp: () => Promise<unknown>): Promise<void> {
    return cleanUp().then(
      () => this.remove(),
      () => undefined,
    );
  }

  static resumed<Details>(id: string, log: IntentLog): Intent<Details> {
    const intent = new Intent<Details>(id, log);
    intent.isWritten = true;
    return intent;
  }
}

export interface Recovery<Details> {
  needsNetwork(details: Details): boolean;
  /** Safe to repeat. For an intent that needs the network, it runs beside statements. */
  clear(details: Details): Promise<void>;
}

export class IntentLog {
  /** Changes that a full disk refused. */
  private readonly deferred = new Map<string, string | undefined>();
  /** Whether the latest write was flushed, and with it all before. */
  private isFlushed = false;

  constructor(private readonly store: IntentStore) {}

  begin<Details>(owner: string): Intent<Details> {
    return new Intent(`${owner}:${randomUUID()}`, this);
  }

  /** Oldest first. */
  pending<Details>(owner: string): [intent: Intent<Details>, details: Details][] {
    return [...this.store.all()]
      .filter(([id]) => id.startsWith(`${owner}:`))
      .map(([id, json]) => [Intent.resumed(id, this), JSON.parse(json) as Details]);
  }

  /** For intents on which no rows depend. Local files that cannot be removed are no reason not to start. */
  async recover<Details>(owner: string, recovery: Recovery<Details>): Promise<void> {
    for (const [intent, details] of this.pending<Details>(owner)) {
      if (recovery.needsNetwork(details)) retryInBackground(() => recovery.clear(details).then(() => intent.remove()));
      else await intent.removeAfter(() => recovery.clear(details).catch(() => undefined));
    }
  }

  write(id: string, json: string | undefined, flushes: boolean): void {
    this.apply(new Map(this.deferred).set(id, json), flushes);
  }

  writeEventually(id: string, json: string | undefined): void {
    try {
      this.write(id, json, false);
    } catch {
      this.deferred.set(id, json);
    }
  }

  /** Call before a change that leaves recovery unable to tell whether earlier commits landed, such as a DROP. */
  flush(): void {
    if (!this.isFlushed) this.apply(this.deferred, true);
  }

  private apply(changes: ReadonlyMap<string, string | undefined>, flushes: boolean): void {
    this.isFlushed = false;
    this.store.write(changes, flushes);
    this.isFlushed = flushes;
    this.deferred.clear();
  }
}

/** If the disk is too full for a record that a DROP would make, the DROP goes on: it is how users free space. */
export function unlessDiskIsFull(record: () => void): void {
  try {
    record();
  } catch (error) {
    if (!/^SQLITE_(FULL|IOERR)/.test(String(systemCodeOf(error)))) throw error;
  }
}
