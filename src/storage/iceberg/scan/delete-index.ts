import { groupBy } from '../../../core/lists.js';
import { DELETED_PATH } from '../../../spi/versioned-files.js';
import { Content, isVector, metricOf, type DataFile, type Entry } from '../format/manifests.js';
import { specOf, type TableMetadata } from '../format/metadata.js';
import { partitionKey } from '../format/partitioning.js';

const pathBounds = (deletes: DataFile) =>
  [deletes.lower_bounds, deletes.upper_bounds].map((bounds) => metricOf(bounds, DELETED_PATH.id));

/** The data file that position deletes are for, when there is only one. */
export function onlyTarget(deletes: DataFile): string | undefined {
  if (deletes.content !== Content.positionDeletes) return undefined;
  const [lower, upper] = pathBounds(deletes);
  return deletes.referenced_data_file ?? (lower && upper?.equals(lower) ? lower.toString() : undefined);
}

/** Equality deletes that were written without a partition apply to every one. */
export const isGlobal = (deletes: DataFile, metadata: TableMetadata): boolean =>
  deletes.content === Content.equalityDeletes &&
  specOf(metadata, deletes.spec_id).fields.every(({ transform }) => transform === 'void');

function applies({ data_file: deletes, sequence_number: sequence }: Entry, data: Entry): boolean {
  if (deletes.content === Content.equalityDeletes) return data.sequence_number < sequence;
  const [lower, upper] = pathBounds(deletes);
  const path = Buffer.from(data.data_file.file_path);
  return data.sequence_number <= sequence && !(lower && path.compare(lower) < 0) && !(upper && path.compare(upper) > 0);
}

const EVERYWHERE = '';

/** Finds the files of deletes that apply to a data file. */
export class DeleteIndex {
  /** By a data file's location, by partition key, or under EVERYWHERE. */
  private readonly byScope: ReadonlyMap<string, readonly Entry[]>;

  constructor(deletes: readonly Entry[], metadata: TableMetadata) {
    this.byScope = groupBy(
      deletes,
      ({ data_file: file }) => onlyTarget(file) ?? (isGlobal(file, metadata) ? EVERYWHERE : partitionKey(file)),
    );
  }

  deletesFor(data: Entry): Entry[] {
    if (this.byScope.size === 0) return [];
    const found = [data.data_file.file_path, partitionKey(data.data_file), EVERYWHERE]
      .flatMap((scope) => this.byScope.get(scope) ?? [])
      .filter((deletes) => applies(deletes, data));
    // A vector holds all earlier position deletes.
    if (!found.some(({ data_file }) => isVector(data_file))) return found;
    return found.filter(({ data_file: file }) => isVector(file) || file.content === Content.equalityDeletes);
  }
}
