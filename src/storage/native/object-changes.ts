import { randomBytes } from 'node:crypto';
import path from 'node:path';
import { refuseForeignEntry } from '../../catalog/foreign-tables.js';
import { executionError } from '../../core/errors.js';
import { mapConcurrently } from '../../core/lists.js';
import type { FileStore } from '../../fs/file-store.js';
import { isHidden } from '../../fs/globs.js';
import { ancestorsOf, joinPath, parentOf } from '../../fs/location.js';
import type { HiddenObject, HiddenObjects, Leftovers } from './hidden-objects.js';
import type { SentObject } from './late-uploads.js';

interface Upload extends SentObject {
  readonly source: string;
}

export interface Placement {
  readonly source: string;
  readonly directory: string;
  readonly name: string;
}

/** The part of a transaction that is in S3. */
export class ObjectChanges {
  /** Names sort in the order of their writing. */
  private readonly stamp = Date.now().toString(36) + randomBytes(5).toString('hex');
  private readonly named = new Map<string, Upload>();
  /** Hidden, and perhaps in S3. */
  private readonly begun = new Set<Upload>();
  private readonly added = new Set<Upload>();
  private readonly retired: HiddenObject[] = [];
  private readonly emptied: string[] = [];
  /** Each with whether it is known to need a marker. */
  private readonly directories = new Map<string, boolean>();

  constructor(
    private readonly hidden: HiddenObjects,
    private readonly fileStore: FileStore,
    /** Records durably what a crash from now on would leave behind. */
    private readonly record: () => void,
  ) {}

  get addedPaths(): string[] {
    return [...this.added].map((upload) => upload.path);
  }

  get retiredPaths(): string[] {
    return this.retired.map((object) => object.path);
  }

  leftovers(isCommitted: boolean): Required<Leftovers> {
    if (!isCommitted) return { objects: [...this.begun], emptied: [] };
    const unused = [...this.begun].filter((upload) => !this.added.has(upload));
    return { objects: [...unused, ...this.retired], emptied: this.emptied };
  }

  /** Uploads files to where the commit is likely to want them, so that other commits need not wait meanwhile. */
  sendAhead(placements: readonly Placement[]): Promise<void> {
    return this.send(placements.map((placement) => this.uploadFor(placement)));
  }

  add(placement: Placement): void {
    this.added.add(this.uploadFor(placement));
  }

  makeDirectory(directory: string): void {
    if (!this.directories.has(directory)) this.directories.set(directory, false);
  }

  /** Removes what a directory holds, but for its hidden entries. Tells whether that is anything. */
  async empty(directory: string): Promise<boolean> {
    const objects = await this.hidden.listVisible(directory);
    for (const { name } of objects) refuseForeignEntry(directory, name);
    const files = objects.filter(({ name }) => !isHidden(name));
    for (const { name, version } of files) this.retired.push({ path: joinPath(directory, name), version });
    this.directories.set(directory, true);
    return files.length > 0;
  }

  discardFile({ path: file, version }: HiddenObject): void {
    if (this.hidden.has({ path: file, version })) throw executionError(`Another statement is moving ${file}`);
    this.retired.push({ path: file, version });
  }

  /** With `to`, which must be free, its objects are copied there. */
  async discardDirectory(directory: string, to?: string): Promise<void> {
    for (const { name, version } of await this.hidden.listVisible(directory)) {
      const source = joinPath(directory, name);
      this.retired.push({ path: source, version });
      if (to !== undefined) this.added.add(this.copyOf(source, joinPath(to, name)));
    }
    this.emptied.push(directory);
  }

  /** Does all that the commit needs in S3. Skep's readers see none of it yet. */
  async prepare(): Promise<void> {
    await this.send([...this.added]);
    const filled = new Set(this.addedPaths.flatMap(ancestorsOf));
    await mapConcurrently([...this.directories], async ([directory, needsMarker]) => {
      if (!filled.has(directory) && (needsMarker || !(await this.fileStore.kindOf(directory))))
        await this.fileStore.makeDirectory(directory);
    });
  }

  /** Call as soon as the catalog has committed, with nothing awaited in between. */
  switchOver(): void {
    this.hidden.reveal([...this.added]);
    this.hidden.hide(this.retired);
  }

  /** No name is used twice, so nothing is ever written over. Hive reads a bucket's number up to the first dot. */
  private uploadFor({ source, directory, name }: Placement): Upload {
    const key = JSON.stringify([source, directory]);
    const { name: stem, ext } = path.parse(name);
    const unique = `${stem}.${this.stamp}${String(this.named.size).padStart(4, '0')}${ext}`;
    const upload = this.named.get(key) ?? { source, path: joinPath(directory, unique), writeId: this.stamp };
    this.named.set(key, upload);
    return upload;
  }

  /** A copy keeps its name, unless an earlier upload may yet land on that. */
  private copyOf(source: string, to: string): Upload {
    if (!this.hidden.late.has(to)) return { source, path: to, writeId: this.stamp };
    return this.uploadFor({ source, directory: parentOf(to), name: path.basename(to) });
  }

  private async send(uploads: readonly Upload[]): Promise<void> {
    const fresh = uploads.filter((upload) => !this.begun.has(upload));
    if (fresh.length === 0) return;
    for (const upload of fresh) this.fileStore.guard.writable(upload.path);
    for (const upload of fresh) this.begun.add(upload);
    this.hidden.hide(fresh);
    this.record();
    const unsettled = new Set(fresh);
    await mapConcurrently(fresh, async (upload) => {
      const { mayRepeat } = await this.fileStore.upload(upload.source, upload.path, upload.writeId);
      if (!mayRepeat) unsettled.delete(upload);
    }).finally(() => this.hidden.late.watch([...unsettled]));
  }
}
