// For the catalogs that keep only the location of a metadata file, which the writer makes.
import { randomUUID } from 'node:crypto';
import path from 'node:path';
import type { FileStore } from '../../../fs/file-store.js';
import { writeMetadataFile } from '../format/metadata-file.js';
import type { TableMetadata } from '../format/metadata.js';
import { metadataDirectory, metadataSuffix } from '../properties.js';
import { changedNothing, type Version } from './pointer.js';

/** Names the metadata file that follows `previous`. */
export function nextVersion(
  metadata: TableMetadata,
  previous: Version | undefined,
  id: string = randomUUID(),
  directory = metadataDirectory(metadata),
): Version {
  const number = previous === undefined ? 0 : (parseInt(path.basename(previous.location), 10) || 0) + 1;
  const name = `${String(number).padStart(5, '0')}-${id}${metadataSuffix(metadata.properties)}`;
  return { location: `${directory}/${name}`, metadata };
}

/** Writes a version and has `point` point at it. The file goes again only if it is certain that nothing does. */
export async function publishVersion(
  version: Version,
  fileStore: FileStore,
  point: (version: Version) => boolean | Promise<boolean>,
): Promise<Version | undefined> {
  await writeMetadataFile(version.location, version.metadata, fileStore);
  try {
    if (await point(version)) return version;
  } catch (error) {
    if (changedNothing(error)) await fileStore.remove([version.location]);
    throw error;
  }
  await fileStore.remove([version.location]);
  return undefined;
}
