// What the Hive Metastore and Glue have in common: a Hive table, one of whose parameters is the pointer.
import { invalid } from '../../../core/errors.js';
import { typeName } from '../../../core/data/types.js';
import { METADATA_LOCATION, PREVIOUS_LOCATION } from '../entry.js';
import { readMetadata } from '../format/metadata-file.js';
import { currentSchema, earlierFilesOf, type TableMetadata } from '../format/metadata.js';
import { hiveColumns } from '../format/schema.js';
import { nextVersion, publishVersion } from './metadata-files.js';
import type { Pointer, Version } from './pointer.js';
import type { ForeignTable } from './remote.js';

export type Parameters = Readonly<Record<string, string>>;

/** Each method makes one attempt, and throws `NoAnswer` for a failure that may pass. */
export interface HiveLikeTable {
  /** Undefined when there is no such table. */
  parameters(): Promise<Parameters | undefined>;
  /** Empty when it has none, and undefined when there is no such database. */
  databaseLocation(): Promise<string | undefined>;
  /** False when the name is taken. */
  insert(first: Version): Promise<boolean>;
  /** False when the table does not point at `base`. It calls `sending` just before it asks for the update. */
  exchange(base: Version, next: Version, sending: () => void): Promise<boolean>;
  /** Leaves the files. False when there is no such table. */
  remove(): Promise<boolean>;
}

export const pointerParameters = (next: Version, base?: Version): Parameters => ({
  table_type: 'ICEBERG',
  [METADATA_LOCATION]: next.location,
  ...(base && { [PREVIOUS_LOCATION]: base.location }),
});

/** For the engines that show the catalog's own idea of the table. Before Hive 3 no timestamp has a zone. */
export const shownColumns = ({ metadata }: Version): { name: string; type: string; comment?: string }[] =>
  hiveColumns(currentSchema(metadata)).map(({ name, type, comment }) => ({
    name,
    type: typeName(type).replaceAll('timestamp with local time zone', 'timestamp'),
    comment,
  }));

export function databaseOf({ namespace, remote }: ForeignTable): string {
  if (namespace.length === 1) return namespace.join().toLowerCase();
  throw invalid(`The Iceberg catalog '${remote.name}' has no nested namespaces, such as ${namespace.join('.')}`);
}

export class HiveLikePointer implements Pointer {
  constructor(
    private readonly foreign: ForeignTable,
    private readonly table: HiveLikeTable,
  ) {}

  load(): Promise<Version | undefined> {
    return this.foreign.remote.read(() => this.current());
  }

  async create(metadata: TableMetadata, hasLocation: boolean): Promise<Version | undefined> {
    const location = hasLocation ? metadata.location : await this.usualLocation();
    this.foreign.context.guard.replaceable(location);
    return this.publish({ ...metadata, location }, undefined, (first, sending) => {
      sending();
      return this.table.insert(first);
    });
  }

  swap(base: Version, next: TableMetadata): Promise<Version | undefined> {
    return this.publish(next, base, (version, sending) => this.table.exchange(base, version, sending));
  }

  async drop(uuid: string, deleteFiles: () => Promise<void>): Promise<void> {
    const isDropped = await this.foreign.remote.change({
      what: 'drop',
      send: (sending) => {
        sending();
        return this.table.remove();
      },
      find: async () => (await this.current())?.metadata['table-uuid'] !== uuid || undefined,
    });
    // A table that was not there to be dropped may have been renamed.
    if (isDropped) await deleteFiles();
  }

  private async current(): Promise<Version | undefined> {
    const { name, remote, context } = this.foreign;
    const parameters = await this.table.parameters();
    if (!parameters) return undefined;
    const location = parameters[METADATA_LOCATION];
    if (parameters.table_type?.toUpperCase() !== 'ICEBERG' || !location)
      throw remote.failure(`has a table ${databaseOf(this.foreign)}.${name} that is no Iceberg table`);
    return { location, metadata: await readMetadata(location, context.fileStore) };
  }

  private async usualLocation(): Promise<string> {
    const { name, remote } = this.foreign;
    const own = await remote.read(() => this.table.databaseLocation());
    if (own === undefined) throw remote.failure(`has no database ${databaseOf(this.foreign)}`);
    const trimmed = (location: string) => location.replace(/\/+$/, '');
    return `${trimmed(own) || `${trimmed(remote.required('warehouse'))}/${databaseOf(this.foreign)}.db`}/${name}`;
  }

  private publish(
    metadata: TableMetadata,
    base: Version | undefined,
    point: (version: Version, sending: () => void) => Promise<boolean>,
  ): Promise<Version | undefined> {
    const { remote, context } = this.foreign;
    return publishVersion(nextVersion(metadata, base), context.fileStore, async (version) => {
      const hasLanded = await remote.change({
        what: base ? 'commit' : 'creation',
        send: async (sending) => (await point(version, sending)) || undefined,
        find: async () => (await this.hasLanded(version, base)) || undefined,
      });
      return hasLanded ?? false;
    });
  }

  private async hasLanded({ location, metadata }: Version, base: Version | undefined): Promise<boolean> {
    const latest = await this.current();
    if (!base) return latest?.metadata['table-uuid'] === metadata['table-uuid'];
    const history = latest ? [latest.location, ...earlierFilesOf(latest.metadata)] : [];
    if (history.includes(location)) return true;
    if (history.includes(base.location)) return false;
    throw new Error("the table's log no longer reaches back to the commit");
  }
}
