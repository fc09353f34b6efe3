// What DESCRIBE, SHOW PARTITIONS and the web UI show of a table.
import { sumOf } from '../../core/lists.js';
import { compareText } from '../../core/data/values.js';
import { storedAs } from '../../formats/hive-formats.js';
import type { TableVersion } from '../../spi/storage-handler.js';
import type { PartitionListing, TableDescription } from '../../spi/table-definition.js';
import { DEFAULT_PARTITION, partitionName, partitionText } from '../../spi/partition-values.js';
import { SNAPSHOT_FORMAT } from './class-names.js';
import type { Commit } from './format/commits.js';
import { millisOf } from './format/instant-times.js';
import { readSnapshot } from './scan/snapshot.js';
import { INPUT_FORMAT, TableView } from './scan/view.js';
import type { HudiTable } from './table.js';

export function describeTable({ entry, config }: HudiTable): TableDescription {
  const { serde, outputFormat } = storedAs('parquet');
  const facts = [
    ['type', config.isMergeOnRead ? 'mor' : 'cow'],
    ['primaryKey', config.keyFields.join(',')],
    ['preCombineField', config.orderingFields.join(',')],
  ] as const;
  const isGiven = (key: string) =>
    [...entry.properties.keys()].some((each) => each.toLowerCase() === key.toLowerCase());
  return {
    partitionTransforms: [],
    serde,
    inputFormat: entry.properties.get(INPUT_FORMAT) ?? SNAPSHOT_FORMAT,
    outputFormat,
    properties: new Map([...entry.properties, ...facts.filter(([key, value]) => value !== '' && !isGiven(key))]),
  };
}

/** Under the names of the columns of `show_commits`. */
export function totalsOf({ written }: Commit): Record<string, number> {
  const added = written.filter(({ previous }) => previous === undefined).length;
  return {
    total_bytes_written: sumOf(written, ({ bytes }) => bytes),
    total_files_added: added,
    total_files_updated: written.length - added,
    total_partitions_written: new Set(written.map(({ partition }) => partition)).size,
    total_records_written: sumOf(written, ({ rows }) => rows),
    total_update_records_written: sumOf(written, ({ updates }) => updates),
    total_errors: sumOf(written, ({ errors = 0 }) => errors),
  };
}

export const historyOf = ({ commits, zone }: HudiTable): TableVersion[] =>
  commits.map((commit) => ({
    id: commit.time,
    committedAt: commit.madeAt ?? millisOf(commit.completedAt ?? commit.time, zone),
    operation: commit.operation.toLowerCase(),
    isCurrent: commit === commits.at(-1),
    summary: new Map(Object.entries(totalsOf(commit)).map(([key, total]) => [key, String(total)])),
  }));

/** Those that have rows, named as Hive would whatever their directories are. */
export async function listPartitions(table: HudiTable): Promise<PartitionListing | undefined> {
  const view = new TableView(table);
  const columns = view.partitionColumns;
  if (columns.length === 0) return undefined;
  const { slices, logs } = await readSnapshot(table);
  const paths = new Set([...slices.filter(({ rows }) => rows !== 0), ...logs].map(({ partition }) => partition));
  const partitions = [...paths].map((path) => {
    const values = view.valuesOf(path);
    const texts = columns.map(({ type }, i) => partitionText(values[i] ?? null, type));
    // A key generator may make paths that hold no value of the columns' types.
    const hasValues = values.some((value) => value !== null) || path.includes(DEFAULT_PARTITION);
    return { name: hasValues ? partitionName(texts, columns) : path, values };
  });
  return { columns, partitions: partitions.sort((a, b) => compareText(a.name, b.name)) };
}
