// S3 can still carry out an upload that it never answered, even after its object was deleted. So such an upload is kept in
// the intent log for a day. Once its object has been deleted, listings leave out any that comes back, and it is deleted again.
import { setTimeout } from 'node:timers/promises';
import type { Intent, IntentLog } from '../../catalog/intent-log.js';
import { mapConcurrently } from '../../core/lists.js';
import type { FileStore } from '../../fs/file-store.js';
import { canonical } from '../../fs/location.js';

const OWNER = 'native-late-uploads';
/** Far beyond the 15 minutes within which S3 must receive a signed request. */
const WATCH_MILLIS = 24 * 3600_000;
const FIRST_PAUSE_MILLIS = 1000;
const MAX_PAUSE_MILLIS = 3600_000;

export interface SentObject {
  readonly path: string;
  /** Tells it from an object that someone else puts under its name. */
  readonly writeId: string;
}

interface Unanswered extends SentObject {
  isDeleted: boolean;
}

interface Batch {
  readonly sentAt: number;
  readonly uploads: readonly Unanswered[];
}

export class LateUploads {
  /** By path. No path is uploaded to while it is here. */
  private readonly watched = new Map<string, { readonly upload: Unanswered; readonly record: () => void }>();

  constructor(
    private readonly log: IntentLog,
    private readonly fileStore: FileStore,
  ) {}

  get paths(): string[] {
    return [...this.watched.keys()];
  }

  recover(): void {
    for (const [intent, batch] of this.log.pending<Batch>(OWNER)) this.follow(intent, batch);
  }

  /** For uploads of which a request may still be on its way. */
  watch(objects: readonly SentObject[]): void {
    const uploads = objects.flatMap(({ path, writeId }) => (this.has(path) ? [] : { path, writeId, isDeleted: false }));
    if (uploads.length > 0) this.follow(this.log.begin(OWNER), { sentAt: Date.now(), uploads })();
  }

  has(path: string): boolean {
    return this.watched.has(canonical(path));
  }

  /** Call before the intent to delete these objects is removed. */
  markDeleted(paths: readonly string[]): void {
    const entries = paths.flatMap((path) => this.watched.get(canonical(path)) ?? []);
    for (const { upload } of entries) upload.isDeleted = true;
    for (const record of new Set(entries.map((entry) => entry.record))) record();
  }

  /** Whether what a listing has found at `path` is such an upload, and is no longer wanted. */
  async isLate(path: string, isBeingDeleted: boolean): Promise<boolean> {
    const upload = this.watched.get(canonical(path))?.upload;
    if (!upload || !(upload.isDeleted || isBeingDeleted)) return false;
    const status = await this.fileStore.stat(path);
    return !status || status.writeId === upload.writeId;
  }

  /** Gives the function that records the batch. */
  private follow(intent: Intent<Batch>, batch: Batch): () => void {
    const record = () => intent.recordDurably(batch);
    for (const upload of batch.uploads) this.watched.set(canonical(upload.path), { upload, record });
    void this.deleteUntilExpiry(batch).then(() => {
      intent.remove();
      for (const { path } of batch.uploads) this.watched.delete(canonical(path));
    });
    return record;
  }

  private async deleteUntilExpiry({ sentAt, uploads }: Batch): Promise<void> {
    const deleteIfLate = async ({ path, writeId, isDeleted }: Unanswered) => {
      if (isDeleted && (await this.fileStore.stat(path))?.writeId === writeId) await this.fileStore.remove([path]);
    };
    for (let pause = FIRST_PAUSE_MILLIS; ; pause = Math.min(2 * pause, MAX_PAUSE_MILLIS)) {
      await setTimeout(pause, undefined, { ref: false });
      const isLastRound = Date.now() > sentAt + WATCH_MILLIS;
      const isDone = await mapConcurrently(uploads, deleteIfLate).then(Boolean, () => false);
      if (isLastRound && isDone) return;
    }
  }
}
