// Finds, from the top down, the files of a table that hold locations. Each is read once, and none is written.
import { mapConcurrently } from '../../../core/lists.js';
import type { Relocation } from '../../../spi/relocation.js';
import { Content, isLive } from '../format/manifests.js';
import { readFooter } from './deletion-vectors.js';
import { listRecords, manifestRecords } from './manifests.js';
import { filesInMetadata } from './metadata-files.js';
import type { Rewrite, TableFiles } from './table-files.js';

export type FileKind = 'metadata' | 'lists' | 'manifests' | 'vectors';

/** Files by their new locations, each with whether the current metadata needs it. */
type Wanted = Map<string, boolean>;

export interface DeleteFile {
  readonly location: string;
  readonly format: string;
  readonly isNeeded: boolean;
}

/** The new locations of the readable files, with the current metadata file first. Position deletes are not yet read. */
export type Inventory = Readonly<Record<FileKind, readonly string[]>> & {
  readonly positionDeletes: readonly DeleteFile[];
};

export async function takeInventory(
  metadataLocation: string,
  files: TableFiles,
  { move }: Relocation,
  rewrites: Readonly<Record<FileKind, Rewrite>>,
): Promise<Inventory> {
  const wanted: Record<FileKind, Wanted> = {
    metadata: new Map(),
    lists: new Map(),
    manifests: new Map(),
    vectors: new Map(),
  };
  const found: Record<FileKind, string[]> = { metadata: [], lists: [], manifests: [], vectors: [] };
  const positionDeletes = new Map<string, DeleteFile>();

  function want(kind: FileKind, stored: string, isNeeded: boolean): void {
    const location = move(stored);
    if (!wanted[kind].get(location)) wanted[kind].set(location, isNeeded);
  }

  /** `follow` may want more files of the same kind. */
  async function readAll(kind: FileKind, follow: (file: Buffer, isNeeded: boolean) => Promise<unknown>): Promise<void> {
    for (let done = 0; done < wanted[kind].size;) {
      const unread = [...wanted[kind]].slice(done);
      done += unread.length;
      await mapConcurrently(unread, async ([location, isNeeded]) => {
        if (await files.inspect(location, isNeeded, (file) => follow(file, isNeeded), rewrites[kind]))
          found[kind].push(location);
      });
    }
  }

  wanted.metadata.set(metadataLocation, true);
  await readAll('metadata', async (file, isNeeded) => {
    const { earlier, lists, manifests } = await filesInMetadata(file);
    for (const location of earlier) want('metadata', location, false);
    for (const location of lists) want('lists', location, isNeeded);
    for (const location of manifests) want('manifests', location, isNeeded);
  });
  await readAll('lists', (file, isNeeded) =>
    listRecords.forEach(file, (manifest) => want('manifests', manifest.manifest_path, isNeeded)),
  );
  await readAll('manifests', (file, isManifestNeeded) =>
    manifestRecords.forEach(file, (entry) => {
      const { content, file_path, file_format: format } = entry.data_file;
      if (content !== Content.positionDeletes) return;
      // The file of a deleted entry goes when the snapshot before it expires.
      const [location, isNeeded] = [move(file_path), isManifestNeeded && isLive(entry)];
      if (format.toLowerCase() === 'puffin') want('vectors', location, isNeeded);
      else if (!positionDeletes.get(location)?.isNeeded) positionDeletes.set(location, { location, format, isNeeded });
    }),
  );
  await readAll('vectors', readFooter);
  return { ...found, positionDeletes: [...positionDeletes.values()] };
}
