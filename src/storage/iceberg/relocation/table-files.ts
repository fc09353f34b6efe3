// Reads and replaces a table's files: decides which failures stop a relocation, and which files it may write.
import path from 'node:path';
import { executionError, messageOf, systemCodeOf, type HiveError } from '../../../core/errors.js';
import { mapConcurrently } from '../../../core/lists.js';
import type { FileStore } from '../../../fs/file-store.js';
import { isMissing, type Contents } from '../../../fs/file-system.js';
import { isDraft } from '../../../fs/local-files.js';
import { checksumFileOf, joinPath, pathOf } from '../../../fs/location.js';
import type { Relocation } from '../../../spi/relocation.js';
import type { PlanRunner } from '../../../spi/row-changes.js';

/** A file's new contents, or undefined if it has nothing to change. */
export type Rewrite = (file: Buffer) => Promise<Contents | undefined>;

export const MISSING = 'the file is missing';

/** Without the preamble that Hive puts before the message of a failed statement. */
const reasonOf = (error: unknown) =>
  isMissing(error)
    ? MISSING
    : messageOf(error).replace(/^Error while .*?FAILED: (Execution Error, return code \d+\. )?/, '');

export const cannotRelocate = (location: string, cause: unknown): HiveError =>
  executionError(`Cannot relocate ${location}: ${reasonOf(cause)}`, cause);

export const notOwned = (): Error =>
  new Error(
    "it names files at the data directory's former location, and is outside the data directory, so it may not be rewritten",
  );

export class TableFiles {
  private readonly directories = new Set<string>();

  constructor(
    private readonly fileStore: FileStore,
    private readonly relocation: Relocation,
    private readonly runner: Pick<PlanRunner, 'log' | 'signal'>,
  ) {}

  /** Undefined if `read` fails on a file that the current metadata does not need, such as an expired one. */
  async tryReading<T>(location: string, isNeeded: boolean, read: () => Promise<T>): Promise<T | undefined> {
    this.runner.signal.throwIfAborted();
    const isOwned = this.relocation.owns(location);
    try {
      const result = await read();
      if (isOwned) this.directories.add(path.dirname(pathOf(location)));
      return result;
    } catch (error) {
      if (!isNeeded && isMissing(error)) return undefined;
      // Unlike damage, a failure of the disk may be gone at the next start, so the file is not given up.
      const isDiskFailure = isOwned && /^E[A-Z]+$/.test(String(systemCodeOf(error)));
      if (isNeeded || isDiskFailure) throw cannotRelocate(location, error);
      this.runner.log('WARN', `Did not relocate ${location}, which only earlier versions need: ${reasonOf(error)}`);
      return undefined;
    }
  }

  /** Whether `parse` can read the file, and it either may be rewritten or has nothing for `rewrite` to change. */
  async inspect(
    location: string,
    isNeeded: boolean,
    parse: (file: Buffer) => Promise<unknown>,
    rewrite: Rewrite,
  ): Promise<boolean> {
    const isUsable = await this.tryReading(location, isNeeded, async () => {
      const file = await this.fileStore.read(location);
      await parse(file);
      if (!this.relocation.owns(location) && (await rewrite(file)) !== undefined) throw notOwned();
      return true;
    });
    return isUsable ?? false;
  }

  async rewriteAll(locations: readonly string[], rewrite: Rewrite): Promise<void> {
    await mapConcurrently(locations, (location) =>
      this.replace(location, async () => rewrite(await this.fileStore.read(location))),
    );
  }

  /** Leaves the file alone if there are no new contents. */
  async replace(location: string, newContents: () => Promise<Contents | undefined>): Promise<void> {
    this.runner.signal.throwIfAborted();
    try {
      const contents = await newContents();
      if (contents === undefined) return;
      if (!this.relocation.owns(location)) throw notOwned();
      // Hadoop keeps a checksum beside each local file that it writes, and rejects a file that no longer matches it.
      await this.fileStore.remove([checksumFileOf(location)]);
      await this.fileStore.replace(location, contents);
    } catch (error) {
      throw cannotRelocate(location, error);
    }
  }

  /** Those of the files that may have been rewritten, each with its size now. */
  sizesOf(locations: readonly string[]): Promise<[location: string, bytes: bigint][]> {
    return mapConcurrently(
      locations.filter((location) => this.relocation.owns(location)),
      async (location) => [location, BigInt((await this.fileStore.existing(location)).bytes)],
    );
  }

  /** Removes the temporary files that an interrupted run left beside the files that were read. */
  async removeDrafts(): Promise<void> {
    for (const directory of this.directories) {
      const drafts = (await this.fileStore.list(directory)).filter(({ name }) => isDraft(name));
      await this.fileStore.remove(drafts.map(({ name }) => joinPath(directory, name)));
    }
  }
}
