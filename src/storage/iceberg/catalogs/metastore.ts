import type { Table } from '../../../spi/catalog.js';
import type { Alteration } from '../../../spi/metastore.js';
import type { StorageContext } from '../../context.js';
import { newEntry, pointedAt, pointerOf } from '../entry.js';
import { readMetadata } from '../format/metadata-file.js';
import type { TableMetadata } from '../format/metadata.js';
import { newIntent } from '../intents.js';
import { checkNewDirectories } from '../outer-directories.js';
import { markedId } from '../write/marks.js';
import { nextVersion, publishVersion } from './metadata-files.js';
import { changedNothing, type Pointer, type Version } from './pointer.js';

/** What a commit changes in the metastore besides the pointer. */
export interface EntryChange extends Pick<Alteration, 'renamedColumn'> {
  readonly entry: (entry: Table) => Table;
}

export const NO_ENTRY_CHANGE: EntryChange = { entry: (entry) => entry };

/** The pointer in a table's own entry. It moves in the same step as what is to change `alongside` it. */
export class MetastorePointer implements Omit<Pointer, 'drop'> {
  constructor(
    private readonly table: Table,
    private readonly context: StorageContext,
    private readonly alongside = NO_ENTRY_CHANGE,
  ) {}

  async load(): Promise<Version> {
    const location = pointerOf(this.table);
    return { location, metadata: await readMetadata(location, this.context.fileStore) };
  }

  async create(metadata: TableMetadata): Promise<Version | undefined> {
    const { catalog } = this.context;
    await checkNewDirectories(this.table, metadata, undefined, catalog);
    const first = nextVersion(metadata, undefined, markedId(this.table));
    return this.publish(first, undefined, () => catalog.create(this.alongside.entry(newEntry(this.table, first))));
  }

  swap(base: Version, next: TableMetadata): Promise<Version | undefined> {
    const version = nextVersion(next, base, markedId(this.table));
    return this.publish(version, base.location, () => this.move(base.location, version));
  }

  /** Points at a file that is already written. */
  move(from: string, to: Version): Promise<boolean> {
    return this.context.catalog.tryUpdate(
      this.table,
      (current) => (pointerOf(current) === from ? this.alongside.entry(pointedAt(current, to)) : undefined),
      () => ({ renamedColumn: this.alongside.renamedColumn }),
    );
  }

  private async publish(
    version: Version,
    base: string | undefined,
    point: () => Promise<boolean>,
  ): Promise<Version | undefined> {
    const intent = newIntent(this.context);
    intent.record({ kind: 'version', location: version.location, tableId: this.table.id, base });
    try {
      const published = await publishVersion(version, this.context.fileStore, point);
      intent.remove();
      return published;
    } catch (error) {
      if (changedNothing(error)) intent.remove();
      throw error;
    }
  }
}
