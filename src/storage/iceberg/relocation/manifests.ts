// The locations in manifest lists and manifests, and what they record of files that relocation rewrites.
import { DELETED_PATH } from '../../../spi/versioned-files.js';
import type { Relocation } from '../../../spi/relocation.js';
import { Content, metricOf, type ByColumn, type ManifestFile, type StoredEntry } from '../format/manifests.js';
import { checkManifest, checkManifestList } from '../format/well-formed.js';
import { AvroRecords } from './avro-records.js';

export const listRecords = new AvroRecords<Pick<ManifestFile, 'manifest_path' | 'manifest_length'>>(checkManifestList);
export const manifestRecords = new AvroRecords<StoredEntry>(checkManifest);

/** The files that are relocated so far, as they now are, by their new locations. */
export interface Relocated {
  readonly sizes: ReadonlyMap<string, bigint>;
  /** The data files that each file of position deletes names. */
  readonly targets: ReadonlyMap<string, readonly string[]>;
}

type StoredFile = StoredEntry['data_file'];

export const relocateList = (file: Buffer, { move }: Relocation, { sizes }: Relocated): Promise<Buffer | undefined> =>
  listRecords.rewrite(file, (manifest) => {
    const manifest_path = move(manifest.manifest_path);
    const manifest_length = sizes.get(manifest_path) ?? manifest.manifest_length;
    const isSame = manifest_path === manifest.manifest_path && manifest_length === manifest.manifest_length;
    return isSame ? undefined : { ...manifest, manifest_path, manifest_length };
  });

const withPathBound = (bounds: ByColumn<Buffer> | undefined, value: Buffer | undefined) =>
  bounds?.flatMap((bound) => (bound.key !== DELETED_PATH.id ? bound : value ? { ...bound, value } : [])) ?? null;

/** A truncated bound is no location and cannot be moved, so the bounds come from the rows, or are left out. */
function pathBounds(file: StoredFile, targets: readonly string[] | undefined, { move }: Relocation) {
  const [lower, upper] = [file.lower_bounds, file.upper_bounds].map((bounds) => metricOf(bounds, DELETED_PATH.id));
  const paths = targets ?? (lower && upper?.equals(lower) ? [move(lower.toString())] : []);
  const sorted = paths.map((path) => Buffer.from(path)).sort((a, b) => a.compare(b));
  return {
    lower_bounds: withPathBound(file.lower_bounds, sorted.at(0)),
    upper_bounds: withPathBound(file.upper_bounds, sorted.at(-1)),
  };
}

function relocateFile(file: StoredFile, relocation: Relocation, relocated: Relocated): StoredFile | undefined {
  const file_path = relocation.move(file.file_path);
  const referenced = file.referenced_data_file ?? null;
  const referenced_data_file = referenced && relocation.move(referenced);
  const file_size_in_bytes = relocated.sizes.get(file_path) ?? file.file_size_in_bytes;
  const isResized = file_size_in_bytes !== file.file_size_in_bytes;
  if (file_path === file.file_path && referenced_data_file === referenced && !isResized) return undefined;

  const moved = { ...file, file_path, referenced_data_file, file_size_in_bytes };
  if (file.content !== Content.positionDeletes) return moved;
  const targets = relocated.targets.get(file_path);
  // An interrupted run may have rewritten the file, so its rows tell whether the optional layout metrics still hold.
  const isRewritten = targets?.some((target) => relocation.owns(target));
  return {
    ...moved,
    ...pathBounds(file, targets, relocation),
    ...(isRewritten && { column_sizes: null, split_offsets: null }),
  };
}

export const relocateManifest = (
  file: Buffer,
  relocation: Relocation,
  relocated: Relocated,
): Promise<Buffer | undefined> =>
  manifestRecords.rewrite(file, (entry) => {
    const data_file = relocateFile(entry.data_file, relocation, relocated);
    return data_file && { ...entry, data_file };
  });
