import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import type { Intent } from '../../../catalog/intent-log.js';
import type { Value } from '../../../core/data/values.js';
import { groupBy } from '../../../core/lists.js';
import { removeEmptyDirectories, UnflushedFiles } from '../../../fs/durable.js';
import type { FileStore } from '../../../fs/file-store.js';
import { supports } from '../../../fs/schemes.js';
import type { Table } from '../../../spi/catalog.js';
import { catalogIn, identifierOf } from '../entry.js';
import type { TableMetadata } from '../format/metadata.js';
import { partitioningOf, partitionPath } from '../format/partitioning.js';
import { newIntent, type IcebergIntent, type WriteIntent } from '../intents.js';
import type { OpenedTable } from '../pointer.js';
import { dataDirectory, metadataDirectory } from '../properties.js';
import { checkEncryption } from './encryption.js';
import { isWrittenBy, markedId } from './marks.js';

export const STAGING_PREFIX = '.staging-';
// Readers take partition values from manifests, so a name that would be too long for the file system can be cut.
const MAX_DIRECTORY_NAME = 200;

const inProgress = new Set<string>();

/** Every file of a write has the write's id in its path. */
export const isBeingWritten = (file: string): boolean => [...inProgress].some((id) => file.includes(id));

export const hasWriteInProgress = (table: Table): boolean => [...inProgress].some((id) => isWrittenBy(id, table));

type Destination = Pick<OpenedTable, 'table' | 'metadata' | 'config' | 'context'>;

/** The files that one write makes. Unless they are kept, closing removes them. */
export class NewFiles {
  readonly id: string;
  readonly fileStore: FileStore;
  private readonly metadata: TableMetadata;
  private readonly staging: string;
  private readonly intent: Intent<IcebergIntent>;
  private readonly details: WriteIntent;
  private readonly unflushed = new UnflushedFiles();
  private clearing: Promise<void> | undefined;
  private isInDoubt = false;
  private claimed: string[] = [];
  private count = 0;

  constructor({ table, metadata, config, context }: Destination) {
    const directories = [dataDirectory(metadata), metadataDirectory(metadata)];
    for (const directory of directories) checkEncryption(config, directory, context.settings);
    this.id = markedId(table);
    this.metadata = metadata;
    this.fileStore = context.fileStore;
    const parent = metadata.properties['write.data.path'] ?? metadata.location;
    const staging = `${parent}/${STAGING_PREFIX}${this.id}`;
    this.staging = this.fileStore.stagingDirectory(staging);
    const [catalog, identifier] = [catalogIn(table.properties), identifierOf(table)];
    this.details = {
      kind: 'write',
      location: table.location,
      tableId: table.id,
      writeId: this.id,
      staging,
      directories,
      overlay:
        catalog === undefined ? undefined : { catalog, identifier, uuid: metadata['table-uuid'], owner: table.owner },
    };
    this.intent = newIntent(context);
    this.intent.record({ ...this.details, isUnsent: true });
    inProgress.add(this.id);
  }

  static async during<T>(destination: Destination, work: (files: NewFiles) => Promise<T>): Promise<T> {
    const files = new NewFiles(destination);
    try {
      return await work(files);
    } finally {
      await files.close();
    }
  }

  /** A local directory for the engine to write into. */
  scratchDirectory(): string {
    return path.join(this.staging, String(this.count++));
  }

  dataLocation(suffix: string, specId?: number, partition: readonly Value[] = []): string {
    const directories = specId === undefined ? [] : partitionPath(partitioningOf(this.metadata, specId), partition);
    const name = `${String(this.count++).padStart(5, '0')}-${this.id}${suffix}`;
    const shortened = directories.map((directory) => directory.slice(0, MAX_DIRECTORY_NAME));
    return [dataDirectory(this.metadata), ...shortened, name].join('/');
  }

  manifestLocation(): string {
    return `${metadataDirectory(this.metadata)}/${this.id}-m${this.count++}.avro`;
  }

  manifestListLocation(snapshotId: bigint): string {
    return `${metadataDirectory(this.metadata)}/snap-${snapshotId}-${this.count++}-${this.id}.avro`;
  }

  async move(moves: readonly { from: string; location: string }[]): Promise<void> {
    const claimed = moves.map(({ from, location }) => ({ from, to: this.claim(location) }));
    for (const [isDirect, group] of groupBy(claimed, ({ to }) => supports(to, 'direct-access')))
      await (isDirect ? this.unflushed.move(group) : this.fileStore.publish(group));
  }

  write(location: string, contents: Uint8Array): Promise<void> {
    const file = this.claim(location);
    return supports(file, 'direct-access')
      ? this.unflushed.write(file, contents)
      : this.fileStore.create(file, contents);
  }

  /** Call before anything is asked to point at the files. */
  async prepareCommit(): Promise<void> {
    await this.unflushed.flush();
    // For a table of its own the metastore shows recovery whether the commit landed, even if a power cut loses this.
    if (this.details.overlay) this.intent.recordDurably(this.details);
    else this.intent.record(this.details);
  }

  /** Call once nothing more is staged, so that the emptied directories go while the commit waits for the disk. */
  endStaging(): void {
    this.clearing = removeEmptyDirectories(this.staging).catch(() => undefined);
  }

  /** Takes charge of a file that another writes. */
  adopt(location: string): string {
    this.claim(location);
    return location;
  }

  /** Gives a function that removes the files made from now on. */
  checkpoint(): () => Promise<void> {
    const { length } = this.claimed;
    return () => this.fileStore.remove(this.claimed.splice(length));
  }

  keep(): void {
    this.claimed = [];
  }

  /** The commit may have landed. The next start finds out. */
  keepInDoubt(): void {
    this.isInDoubt = true;
  }

  async close(): Promise<void> {
    await this.clearing;
    const removeStaging = async () => existsSync(this.staging) && rm(this.staging, { recursive: true, force: true });
    if (this.isInDoubt) await removeStaging().catch(() => undefined);
    else await this.intent.removeAfter(() => removeStaging().then(() => this.fileStore.remove(this.claimed)));
    inProgress.delete(this.id);
  }

  private claim(location: string): string {
    const file = this.fileStore.guard.writable(location);
    this.claimed.push(file);
    return file;
  }
}
