// The locations in a table metadata file.
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import type { Contents } from '../../../fs/file-system.js';
import type { Relocation } from '../../../spi/relocation.js';
import { isGzipped, metadataText } from '../format/metadata-file.js';
import { mapStrings } from './json-strings.js';

const LOCATIONS = [
  ['location'],
  ['snapshots', 'manifest-list'],
  ['snapshots', 'manifests'],
  ['metadata-log', 'metadata-file'],
  ['statistics', 'statistics-path'],
  ['partition-statistics', 'statistics-path'],
  ...['data', 'metadata', 'object-storage', 'folder-storage'].map((name) => ['properties', `write.${name}.path`]),
];

interface StoredMetadata {
  readonly location?: unknown;
  /** Version 1 may list a snapshot's manifests in place. */
  readonly snapshots?: readonly { readonly 'manifest-list'?: string; readonly manifests?: readonly string[] }[];
  readonly 'metadata-log'?: readonly { readonly 'metadata-file': string }[];
}

export async function filesInMetadata(file: Buffer): Promise<Record<'earlier' | 'lists' | 'manifests', string[]>> {
  const metadata = JSON.parse(await metadataText(file)) as StoredMetadata | null;
  if (typeof metadata?.location !== 'string') throw new Error('location is missing or malformed');
  const snapshots = metadata.snapshots ?? [];
  return {
    earlier: (metadata['metadata-log'] ?? []).map((entry) => entry['metadata-file']),
    lists: snapshots.flatMap((snapshot) => snapshot['manifest-list'] ?? []),
    manifests: snapshots.flatMap((snapshot) => snapshot.manifests ?? []),
  };
}

export async function relocateMetadata(file: Buffer, { move }: Relocation): Promise<Contents | undefined> {
  const json = await metadataText(file);
  const moved = mapStrings(json, LOCATIONS, move);
  if (moved === json) return undefined;
  return isGzipped(file) ? promisify(gzip)(moved) : moved;
}
