// Recognizes the directories of table formats in which a log, and not the listing, says which files hold the rows. Read as
// plain files they show deleted and uncommitted rows, and a write to them damages the table.
import path from 'node:path';
import { HiveError, systemCodeOf, unsupported } from '../core/errors.js';
import { mapConcurrently } from '../core/lists.js';
import { Pacer } from '../core/runtime/pacer.js';
import type { FileStore } from '../fs/file-store.js';
import { isHidden } from '../fs/globs.js';
import { ancestorsOf, joinPath, parentOf, pathOf } from '../fs/location.js';
import { resolveLinks } from '../fs/path-guard.js';

const FORMATS = {
  acid: { title: 'Hive ACID', advice: 'Have Hive copy the rows to an external table.' },
  delta: { title: 'Delta Lake', advice: 'Have Spark copy the rows to a Parquet or Iceberg table.' },
  hudi: { title: 'Hudi', advice: 'Declare their table with STORED BY HUDI.' },
  iceberg: { title: 'Iceberg', advice: "Declare their table with STORED BY ICEBERG and its 'metadata_location'." },
};

type Format = keyof typeof FORMATS;

const DELTA_LOG = '_delta_log';

/** What each format has in its directories. A directory's name ends with a slash here. */
const SIGNS: Readonly<Record<Format, RegExp>> = {
  acid: /(?:base_-?\d{7,}|(?:delete_)?delta_\d{7,}_\d{7,})(?:_\d+)?(?:_v\d+)?\//,
  delta: /_delta_log\//,
  hudi: /\.hoodie\/|\.hoodie_partition_metadata/,
  iceberg: /metadata\/[^/]+\.metadata\.json(?:\.gz)?$/,
};

/** The visible directories before a sign, and the sign in a group that is named for its format. */
const SIGNED_PATH = new RegExp(
  `^((?:[^._/][^/]*/)*?)(?:${Object.entries(SIGNS)
    .map(([format, { source }]) => `(?<${format}>${source})`)
    .join('|')})`,
);

const PARTITION_LEVELS = /(?:\/[^/=]+=[^/]*)+$/;

const refusal = (format: Format, directory: string) =>
  unsupported(`Using the ${FORMATS[format].title} files in ${directory} as plain files`, FORMATS[format].advice);

const transactionalRefusal = (location: string) =>
  unsupported(`A transactional table over the Hive ACID files in ${pathOf(location)}`, FORMATS.acid.advice);

/** Throws if a path below `directory` shows that a foreign table is there. That of a directory ends with a slash. */
export function refuseForeignEntry(directory: string, entry: string, allowed?: string): void {
  const match = SIGNED_PATH.exec(entry);
  if (!match) return;
  const format = (Object.keys(SIGNS) as Format[]).find((each) => match.groups?.[each] !== undefined);
  if (format && format !== allowed) throw refusal(format, pathOf(joinPath(directory, match[1] ?? '')));
}

const isDenied = (error: unknown) =>
  systemCodeOf(error) === 'EACCES' ||
  (error instanceof HiveError && error.cause instanceof Error && error.cause.name === 'AccessDenied');

export class ForeignTables {
  constructor(private readonly fileStore: FileStore) {}

  /**
   * For a location that a statement names: throws if it is a foreign table's, or lies in a Delta table. It looks into
   * one partition only. `allowed` is the handler of the table that is to be there, which deals with its own format.
   */
  async checkLocation(location: string, allowed?: string): Promise<void> {
    await Promise.all([this.checkAbove([location]), this.checkWithin(pathOf(location), allowed)]);
  }

  /** Throws if a directory lies at any depth in a Delta table. Hidden ones, such as the log, hold none of its rows. */
  async checkAbove(locations: readonly string[]): Promise<void> {
    const above = new Set<string>();
    await new Pacer().forEach(locations, (location) => {
      const line = ancestorsOf(resolveLinks(pathOf(location)));
      const end = line.findIndex((directory) => /\/[._][^/=]*$/.test(directory));
      for (const directory of line.slice(1, end < 0 ? undefined : end + 1)) above.add(directory);
    });
    await this.refuseDeltaAt([...above]);
  }

  /**
   * Throws if a directory is a partition of a Delta table, which its own listing cannot show. It takes one look for all
   * the partitions of a table, and none for other directories, so every scan and commit can afford it.
   */
  async checkPartitions(locations: readonly string[]): Promise<void> {
    const [distinct, tables, pacer] = [new Set<string>(), new Set<string>(), new Pacer()];
    await pacer.forEach(locations, (location) => distinct.add(location.replace(/=[^/]*$/, '=')));
    await pacer.forEach(distinct, (location) => {
      const directory = pathOf(location);
      if (PARTITION_LEVELS.test(directory)) tables.add(directory.replace(PARTITION_LEVELS, ''));
    });
    await this.refuseDeltaAt([...tables]);
  }

  /** Throws if the files are those of a foreign table. */
  async checkFiles(files: readonly string[]): Promise<void> {
    const directories = [...new Set(files.map(parentOf))];
    await this.checkAbove(directories);
    await mapConcurrently(directories, async (directory) => {
      if (!isHidden(path.basename(directory))) refuseForeignEntry(parentOf(directory), `${path.basename(directory)}/`);
      for (const { name, isDirectory } of await this.listIfAllowed(directory))
        refuseForeignEntry(directory, isDirectory ? `${name}/` : name);
    });
  }

  /**
   * Hive reads every file in the location of a transactional table, also those from before it was one. The Iceberg table
   * that stands in for it has only `own` directories there, and would show none of those rows.
   */
  async checkTransactional(location: string, own: readonly string[]): Promise<void> {
    const visit = async (directory: string): Promise<void> => {
      for (const { name, isDirectory } of await this.fileStore.list(directory)) {
        const entry = joinPath(directory, name);
        if (isHidden(name) || own.includes(entry)) continue;
        if (!isDirectory) throw transactionalRefusal(location);
        await visit(entry);
      }
    };
    await visit(pathOf(location));
  }

  /** For the usual directory of a transactional table that is to go beside it. Other files there may be a dropped table's. */
  async checkPassedOver(location: string): Promise<void> {
    const files = await this.fileStore.walk(pathOf(location));
    if (files.some(({ name }) => SIGNS.acid.test(name))) throw transactionalRefusal(location);
  }

  private async checkWithin(directory: string, allowed: string | undefined, below = ''): Promise<void> {
    const entries = await this.fileStore.list(joinPath(directory, below));
    for (const { name, isDirectory } of entries)
      refuseForeignEntry(directory, `${below}${name}${isDirectory ? '/' : ''}`, allowed);
    const inner = [/^metadata$/, /=/].flatMap(
      (pattern) => entries.find(({ name, isDirectory }) => isDirectory && pattern.test(name)) ?? [],
    );
    for (const { name } of inner) await this.checkWithin(directory, allowed, `${below}${name}/`);
  }

  private async refuseDeltaAt(directories: readonly string[]): Promise<void> {
    await mapConcurrently([...new Set(directories)], async (directory) => {
      if ((await this.listIfAllowed(joinPath(directory, DELTA_LOG))).length > 0) throw refusal('delta', directory);
    });
  }

  /** The right to use a directory does not bring the right to look around it. */
  private async listIfAllowed(directory: string) {
    if (!this.fileStore.guard.allows('readable', directory)) return [];
    return this.fileStore.list(directory).catch((error: unknown) => {
      if (isDenied(error)) return [];
      throw error;
    });
  }
}
