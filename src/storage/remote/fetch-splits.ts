// Puts local copies in the place of splits that are in S3, so that no reader needs to know of it.
import { HiveError } from '../../core/errors.js';
import { mapConcurrently } from '../../core/lists.js';
import { parseSize } from '../../core/settings/areas/s3.js';
import { classify } from '../../formats/hive-formats.js';
import type { FileStore } from '../../fs/file-store.js';
import type { Excerpt, Lease } from '../../fs/object-cache.js';
import { supports } from '../../fs/schemes.js';
import type { FileLayout, Split } from '../../spi/scan.js';
import type { Deletes } from '../../spi/versioned-files.js';
import { orcExcerpt } from './orc-excerpts.js';
import { parquetExcerpt } from './parquet-excerpts.js';
import type { ScanNeeds } from './scan-needs.js';

const containerOf = (layout: FileLayout) =>
  layout.format === 'hive'
    ? classify(layout.storage).container
    : layout.format === 'by-id'
      ? layout.container
      : undefined;

async function partsNeeded(split: Split, needs: ScanNeeds, lease: Lease): Promise<Excerpt | 'all' | 'none'> {
  const container = containerOf(split.layout);
  const isSmall = split.bytes <= parseSize(needs.settings.text('skep.s3.whole.file.size'));
  if (isSmall || (container !== 'parquet' && container !== 'orc')) return 'all';
  try {
    return await (container === 'parquet' ? parquetExcerpt : orcExcerpt)(split, needs, lease);
  } catch (error) {
    if (error instanceof HiveError) throw error;
    // The reader either understands this file or says what is wrong with it.
    return 'all';
  }
}

/** Fetches the splits of one scan. */
export class SplitFetcher {
  /** Splits that share a file of deletes must go on sharing its object. */
  private readonly deletes = new Map<Deletes, Promise<Deletes>>();
  private readonly vectorFiles = new Map<string, Promise<string>>();

  constructor(
    private readonly needs: ScanNeeds,
    private readonly lease: Lease,
    private readonly fileStore: FileStore,
  ) {}

  /** Leaves out those that turn out to have no matching rows. */
  async fetch(splits: readonly Split[]): Promise<Split[]> {
    return (await mapConcurrently(splits, (split) => this.fetchSplit(split))).flat();
  }

  private async fetchSplit(split: Split): Promise<Split[]> {
    if (split.layout.format === 'listed') return [split];
    let { path } = split;
    if (!supports(path, 'direct-access')) {
      const parts = await partsNeeded(split, this.needs, this.lease);
      if (parts === 'none') return [];
      path = await this.lease.file(split, parts === 'all' ? undefined : parts);
    }
    const deletes = split.deletes && (await mapConcurrently(split.deletes, (file) => this.localDeletes(file)));
    return [{ ...split, path, ...(deletes && { deletes }) }];
  }

  private localDeletes(file: Deletes): Promise<Deletes> {
    if (supports(file.path, 'direct-access')) return Promise.resolve(file);
    const copy = () => (file.kind === 'vector' ? this.vectorFile(file.path) : this.lease.file(file));
    const local = this.deletes.get(file) ?? copy().then((path) => ({ ...file, path }));
    this.deletes.set(file, local);
    return local;
  }

  /** A vector does not say how large its file is. */
  private vectorFile(path: string): Promise<string> {
    const local = this.vectorFiles.get(path) ?? this.fileStore.existing(path).then((file) => this.lease.file(file));
    this.vectorFiles.set(path, local);
    return local;
  }
}
