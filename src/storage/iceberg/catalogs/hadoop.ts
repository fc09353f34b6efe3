// Tables by location, and the Hadoop catalog. The pointer is the highest `metadata/v<N>.metadata.json`.
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { invalid, messageOf } from '../../../core/errors.js';
import type { FileStore } from '../../../fs/file-store.js';
import { isTaken, unlessMissing } from '../../../fs/file-system.js';
import { checksumFileOf, joinPath, locationOf, pathOf } from '../../../fs/location.js';
import { isSamePlace } from '../../../fs/path-guard.js';
import { parseJson, readMetadata, serialize, writeMetadataFile } from '../format/metadata-file.js';
import type { TableMetadata } from '../format/metadata.js';
import { metadataSuffix } from '../properties.js';
import type { Pointer, Version } from './pointer.js';
import { NoAnswer, type ForeignTable, type Remote } from './remote.js';

const SUFFIXES = ['.metadata.json', '.gz.metadata.json', '.metadata.json.gz'];
const HINT = 'version-hint.text';
// Hadoop would reject a hint that no longer matches it.
const HINT_CHECKSUM = checksumFileOf(HINT);

const numberOf = (file: string) => Number(/^v(\d+)(\.gz)?\.metadata\.json(\.gz)?$/.exec(path.basename(file))?.[1] ?? 0);
const metadataFile = (location: string, name: string) => locationOf(joinPath(pathOf(location), 'metadata', name));

/** The hint is written after the commit, so it may lag, or be missing. */
export async function newestVersionFile(location: string, fileStore: FileStore): Promise<string | undefined> {
  const fileNumbered = async (number: number) => {
    const files = SUFFIXES.map((suffix) => metadataFile(location, `v${number}${suffix}`));
    const found = await Promise.all(files.map((file) => fileStore.stat(file)));
    return files.find((_, i) => found[i]);
  };
  const hint = parseInt(String(await unlessMissing(fileStore.read(metadataFile(location, HINT)), '')), 10);
  let newest = hint > 0 ? await fileNumbered(hint) : undefined;
  if (newest === undefined) {
    const names = (await fileStore.list(metadataFile(location, ''))).map(({ name }) => name).filter(numberOf);
    const [highest] = names.sort((a, b) => numberOf(b) - numberOf(a));
    return highest && metadataFile(location, highest);
  }
  for (let next; (next = await fileNumbered(numberOf(newest) + 1));) newest = next;
  return newest;
}

export class HadoopPointer implements Pointer {
  constructor(
    private readonly location: string,
    private readonly fileStore: FileStore,
    private readonly remote: Remote,
  ) {}

  async load(): Promise<Version | undefined> {
    const location = await newestVersionFile(this.location, this.fileStore);
    if (location === undefined) return undefined;
    const metadata = await readMetadata(location, this.fileStore);
    // Writing to a copy, or removing its orphans, would mix up the files of the two.
    if (isSamePlace(metadata.location, this.location)) return { location, metadata };
    throw invalid(`The table at ${this.location} is a copy: its metadata names the files of ${metadata.location}`);
  }

  create(metadata: TableMetadata, hasLocation: boolean): Promise<Version | undefined> {
    if (hasLocation && !isSamePlace(metadata.location, this.location))
      throw invalid(`A Hadoop catalog keeps this table at ${this.location}, so it can have no other LOCATION`);
    this.fileStore.guard.replaceable(this.location);
    return this.publish(1, { ...metadata, location: this.location });
  }

  async swap(base: Version, next: TableMetadata): Promise<Version | undefined> {
    // The next number is also free when it has been used and its file deleted since.
    return (await newestVersionFile(this.location, this.fileStore)) === base.location
      ? this.publish(numberOf(base.location) + 1, next)
      : undefined;
  }

  async drop(_uuid: string, deleteFiles: () => Promise<void>): Promise<void> {
    await this.fileStore.remove([this.file(HINT), this.file(HINT_CHECKSUM)]);
    await deleteFiles();
  }

  private file(name: string): string {
    return metadataFile(this.location, name);
  }

  private async publish(number: number, metadata: TableMetadata): Promise<Version | undefined> {
    if (metadata.properties['write.metadata.path'] !== undefined)
      throw invalid('A table that is found by its location cannot have a write.metadata.path');
    const version = { location: this.file(`v${number}${metadataSuffix(metadata.properties)}`), metadata };
    this.fileStore.guard.writable(version.location);
    const published = await this.remote.change({
      what: 'commit',
      send: (sending) => {
        sending();
        return this.write(version);
      },
      find: async () => ((await this.isWritten(version)) ? version : undefined),
    });
    // The commit has landed, and readers look past a hint that stays behind.
    if (published) await this.writeHint(number).catch(() => undefined);
    return published;
  }

  private async isWritten({ location, metadata }: Version): Promise<boolean> {
    if (await this.fileStore.stat(location)) {
      const stored = await readMetadata(location, this.fileStore);
      return isDeepStrictEqual(parseJson(serialize(stored)), parseJson(serialize(metadata)));
    }
    const newest = await newestVersionFile(this.location, this.fileStore);
    if (numberOf(newest ?? '') <= numberOf(location)) return false;
    throw new Error(`later commits have deleted ${location}`);
  }

  private async write(version: Version): Promise<Version | undefined> {
    try {
      await writeMetadataFile(version.location, version.metadata, this.fileStore);
      return version;
    } catch (error) {
      if (isTaken(error)) return undefined;
      throw new NoAnswer(messageOf(error));
    }
  }

  private async writeHint(number: number): Promise<void> {
    await this.fileStore.remove([this.file(HINT_CHECKSUM)]);
    await this.fileStore.replace(this.file(HINT), String(number));
  }
}

export const inWarehouse = ({ namespace, name, remote, context }: ForeignTable): Pointer =>
  new HadoopPointer(
    locationOf(joinPath(pathOf(remote.required('warehouse')), ...namespace, name)),
    context.fileStore,
    remote,
  );
