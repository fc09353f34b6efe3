import { ErrorCode, executionError, HiveError, messageOf, semanticError, unsupported } from '../../core/errors.js';
import { mapConcurrently } from '../../core/lists.js';
import { fullName } from '../../core/names.js';
import { LruCache } from '../../core/runtime/lru-cache.js';
import type { Settings } from '../../core/settings/settings.js';
import { STRING } from '../../core/data/types.js';
import type { FileStore } from '../../fs/file-store.js';
import { unlessMissing } from '../../fs/file-system.js';
import { joinPath } from '../../fs/location.js';
import type { Table } from '../../spi/catalog.js';
import type { StorageContext } from '../context.js';
import { decodeClusteringPlan, decodeCommit, type Commit } from './format/commits.js';
import type { FileGroup } from './format/file-names.js';
import { instantTime } from './format/instant-times.js';
import { columnsOf, type TableColumn } from './format/schema.js';
import { CONFIG_FILE, Key, parseProperties, TableConfig } from './format/table-config.js';
import { Timeline, type Instant } from './format/timeline.js';
import { Options } from './options.js';

const MAX_REMEMBERED_TABLES = 100;
/** A completed instant never changes. By the table's id, then by time. */
const remembered = new LruCache<ReadonlyMap<string, Commit>>(MAX_REMEMBERED_TABLES);

/** Java keeps a backup while it rewrites the file. */
export async function readConfig(location: string, files: FileStore): Promise<TableConfig | undefined> {
  const read = (name: string) => unlessMissing(files.read(joinPath(location, name)), undefined);
  const bytes = (await read(CONFIG_FILE)) ?? (await read(`${CONFIG_FILE}.backup`));
  return bytes && new TableConfig(parseProperties(bytes));
}

export async function readTimeline(root: string, config: TableConfig, files: FileStore): Promise<Timeline> {
  return new Timeline((await files.list(joinPath(root, config.timelineDirectory))).map(({ name }) => name));
}

async function readCommits(id: string, directory: string, timeline: Timeline, files: FileStore): Promise<Commit[]> {
  const known = remembered.get(id);
  const commits = await mapConcurrently(timeline.commits, async (instant) => {
    const file = joinPath(directory, instant.files.COMPLETED ?? '');
    try {
      return known?.get(instant.time) ?? (await decodeCommit(await files.read(file), instant));
    } catch (error) {
      throw error instanceof HiveError ? error : executionError(`Cannot read ${file}: ${messageOf(error)}`, error);
    }
  });
  remembered.set(id, new Map(commits.map((commit) => [commit.time, commit])));
  return commits;
}

/** A table's configuration and timeline at one moment. */
export class HudiTable {
  readonly options: Options;
  readonly schema: string;
  /** Without the meta columns. The partition columns come last, as Hive has them. */
  readonly columns: readonly TableColumn[];
  /** Empty when the partitions are not by plain columns. */
  readonly partitionColumns: readonly TableColumn[];

  private constructor(
    readonly entry: Table,
    readonly context: StorageContext,
    readonly settings: Settings,
    readonly config: TableConfig,
    readonly timeline: Timeline,
    /** Oldest first, up to the time that is being read. */
    readonly commits: readonly Commit[],
    /** Those after it. */
    readonly laterCommits: readonly Commit[] = [],
  ) {
    this.options = Options.of(settings, entry.properties, config.properties);
    const created = config.properties.get(Key.createSchema);
    const schema = commits.findLast((commit) => commit.schema?.includes('"fields"'))?.schema ?? created;
    if (schema === undefined) throw executionError(`The Hudi table at ${entry.location} has no schema yet`);
    if (commits.some(({ hasSchemaOnRead }) => hasSchemaOnRead))
      throw unsupported('A Hudi table that was written with hoodie.schema.on.read.enable');
    this.schema = schema;
    const stored = columnsOf(schema);
    const dropped = (name: string): TableColumn[] => {
      if (!config.flag(Key.dropsPartitionColumns)) return [];
      const asText = { name, type: STRING, stored: { name, type: STRING }, required: false, isWritable: false };
      return [columnsOf(created ?? schema).find((column) => column.name === name) ?? asText];
    };
    const found = config.partitionFields.flatMap((name) => stored.find((each) => each.name === name) ?? dropped(name));
    this.partitionColumns = found.length === config.partitionFields.length ? found : [];
    this.columns = [...stored.filter((column) => !this.partitionColumns.includes(column)), ...this.partitionColumns];
  }

  static async open(entry: Table, context: StorageContext, settings: Settings): Promise<HudiTable> {
    const { fileStore, guard } = context;
    const root = guard.readable(entry.location);
    const config = await readConfig(root, fileStore);
    if (!config) throw executionError(`There is no Hudi table at ${entry.location}: ${CONFIG_FILE} is missing`);
    const timeline = await readTimeline(root, config, fileStore);
    const commits = await readCommits(entry.id, joinPath(root, config.timelineDirectory), timeline, fileStore);
    return new HudiTable(entry, context, settings, config, timeline, commits);
  }

  /** As it is now, under whatever name. */
  async reopen(): Promise<HudiTable> {
    const entry = await this.context.catalog.tableById(this.entry.id);
    if (!entry) throw semanticError(ErrorCode.tableNotFound, `The table ${this.name} was dropped`);
    return HudiTable.open(entry, this.context, this.settings);
  }

  asOf(time: string): HudiTable {
    const { entry, context, settings, config, timeline, commits } = this;
    const earlier = commits.filter((commit) => commit.time <= time);
    return new HudiTable(entry, context, settings, config, timeline, earlier, commits.slice(earlier.length));
  }

  /** The last commit made by then. Those that record their moment are surer than a time in a guessed zone. */
  commitAt(millis: number): Commit | undefined {
    const time = instantTime(millis, this.zone);
    const end = this.commits.findIndex(({ madeAt }) => madeAt !== undefined && madeAt > millis);
    return this.commits
      .slice(0, end < 0 ? undefined : end)
      .findLast((commit) => commit.madeAt !== undefined || commit.time <= time);
  }

  get name(): string {
    return fullName(this.entry);
  }

  get files(): FileStore {
    return this.context.fileStore;
  }

  get root(): string {
    return this.context.guard.readable(this.entry.location);
  }

  /** Unless the table says UTC, its writers used their own zones, and the server's is the best guess. */
  get zone(): string {
    return this.config.isTimelineInUtc ? 'UTC' : this.context.settings.timeZone;
  }

  /** The columns of those of `names` that are columns. */
  columnsNamed(names: readonly string[]): TableColumn[] {
    return names.flatMap((name) => this.columns.find((column) => column.name === name) ?? []);
  }

  /** The input groups of a clustering; undefined for any other instant. */
  async clusteringPlan({ action, files }: Instant): Promise<FileGroup[][] | undefined> {
    if (!files.REQUESTED || !['replacecommit', 'clustering'].includes(action)) return undefined;
    const file = joinPath(this.root, this.config.timelineDirectory, files.REQUESTED);
    return decodeClusteringPlan(await unlessMissing(this.files.read(file), Buffer.alloc(0))).catch((error: unknown) => {
      throw executionError(`Cannot read ${file}: ${messageOf(error)}`, error);
    });
  }
}
