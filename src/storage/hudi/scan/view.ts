// The columns that queries see, and where their values come from.
import { executionError } from '../../../core/errors.js';
import { at } from '../../../core/lists.js';
import { sameType } from '../../../core/data/types.js';
import type { Value } from '../../../core/data/values.js';
import { storedAs } from '../../../formats/hive-formats.js';
import { allColumns, type Column, type Table } from '../../../spi/catalog.js';
import type { FileLayout } from '../../../spi/scan.js';
import { SNAPSHOT_FORMAT } from '../class-names.js';
import { partitionTexts, valueOfText } from '../format/partition-paths.js';
import { columnType, META_FIELDS } from '../format/schema.js';
import { Key } from '../format/table-config.js';
import type { HudiTable } from '../table.js';
import { FILE, layoutByName, POSITION } from './layouts.js';
import { constantFacts, partitionFacts, type PartitionFacts } from './partition-pruning.js';

/** Set on a table that was declared as Hudi's Hive sync does it. It has the columns that the statement gave. */
export const INPUT_FORMAT = 'skep.hudi.input-format';

export const isSynced = ({ properties }: Table): boolean => properties.has(INPUT_FORMAT);

/** Whether the table was declared to show its base files alone. */
export function isReadOptimized({ properties }: Table): boolean {
  const declared = properties.get('hoodie.query.as.ro.table')?.toLowerCase();
  if (properties.get('hoodie.datasource.query.type')?.toLowerCase() === 'read_optimized') return true;
  return declared === undefined ? properties.get(INPUT_FORMAT) === SNAPSHOT_FORMAT : declared === 'true';
}

export class TableView {
  readonly columns: readonly Column[];
  readonly hiddenColumns: readonly Column[];
  readonly partitionColumns: readonly Column[];
  readonly layout: FileLayout;
  /** Whether the partition columns' values are in the paths and not in the files. */
  private readonly readsPaths: boolean;

  constructor(private readonly table: HudiTable) {
    const { entry, config } = table;
    const stored = [...META_FIELDS, ...table.columns];
    const storedAlike = ({ name, type }: Column) =>
      stored.some((each) => each.name === name && sameType(each.type, type));
    const declared = (columns: readonly Column[]) =>
      columns.map((column) => ({ ...column, type: columnType(column.type) }));
    const synced = isSynced(entry);
    this.columns = synced ? declared(allColumns(entry)) : table.columns;
    this.partitionColumns = synced ? declared(entry.partitionColumns) : table.partitionColumns;
    const areTheTables =
      config.hasPlainPartitions &&
      this.partitionColumns.every(
        (column, i) => storedAlike(column) && table.partitionColumns[i]?.name === column.name,
      );
    this.readsPaths = config.flag(Key.dropsPartitionColumns) || (synced && !areTheTables);
    const undeclared = META_FIELDS.filter(({ name }) => !this.columns.some((column) => column.name === name));
    const inFiles = [...undeclared, ...this.columns].filter((column) => !this.isInPaths(column));
    // Hive sync declares timestamps as bigint unless it is told otherwise, which takes Hive's conversions.
    const converts = inFiles.some((column) => !storedAlike(column) && stored.some(({ name }) => name === column.name));
    this.layout = converts ? { format: 'hive', storage: storedAs('parquet'), columns: inFiles } : layoutByName(inFiles);
    this.hiddenColumns = synced ? undeclared : [...undeclared, FILE, POSITION];
  }

  isInPaths(column: Column): boolean {
    return this.readsPaths && this.partitionColumns.some(({ name }) => name === column.name);
  }

  factsOf(partition: string): PartitionFacts {
    const { partitionColumns, readsPaths, table } = this;
    if (readsPaths) return constantFacts(partitionColumns, this.valuesOf(partition));
    const facts = partitionFacts(table, partition);
    return { ...facts, values: partitionColumns.length === table.partitionColumns.length ? facts.values : undefined };
  }

  constantsOf(partition: string): (readonly [string, Value])[] {
    if (!this.readsPaths) return [];
    return this.valuesOf(partition).map((value, i) => [at(this.partitionColumns, i).name, value]);
  }

  /** What the partition's path says. Hive sync turns `2024/01/31` into a date. */
  valuesOf(partition: string): Value[] {
    const { partitionColumns: columns, table } = this;
    if (columns.length === 0) return [];
    const isDay = isSynced(table.entry) && this.readsPaths && columns.length === 1;
    const path = isDay ? partition.replace(/^(\d{4})\/(\d\d)\/(\d\d)$/, '$1-$2-$3') : partition;
    const texts = partitionTexts(path, columns.length, table.config);
    if (!texts && this.readsPaths)
      throw executionError(`The partition '${partition}' of ${table.name} has not one value for each partition column`);
    return columns.map((column, i) => (texts ? valueOfText(at(texts, i), column) : null));
  }
}
