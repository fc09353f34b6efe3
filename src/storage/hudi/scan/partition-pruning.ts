// What a partition's path says about its rows.
import { at } from '../../../core/lists.js';
import { constantSummary, type ColumnSummary } from '../../../core/filters/pruner.js';
import { isText, type Field } from '../../../core/data/types.js';
import type { Value } from '../../../core/data/values.js';
import { DEFAULT_PARTITION } from '../../../spi/partition-values.js';
import { isPartitionType, partitionTexts, valueOfText } from '../format/partition-paths.js';
import { Key, type TableConfig } from '../format/table-config.js';
import type { HudiTable } from '../table.js';

/** The rows of a text column's default partition hold NULL, the empty string or that partition's own name. */
const DEFAULT_TEXT: ColumnSummary = { lower: '', upper: DEFAULT_PARTITION };

export interface PartitionFacts {
  /** Undefined unless every row is known to have exactly these. */
  readonly values: readonly Value[] | undefined;
  readonly summaryOf: (column: string) => ColumnSummary | undefined;
}

export function constantFacts(columns: readonly Field[], values: readonly Value[]): PartitionFacts {
  const summaries = new Map(columns.map(({ name }, i) => [name, constantSummary(at(values, i))]));
  return { values, summaryOf: (name) => summaries.get(name) };
}

/** A table's writers have options of their own for the form of paths, which older ones did not record. */
const looksAsDeclared = (path: string, config: TableConfig) =>
  path.includes('=') === config.flag(Key.hiveStyle) && (config.flag(Key.urlEncode) || !path.includes('%'));

export function partitionFacts({ config, partitionColumns: columns }: HudiTable, path: string): PartitionFacts {
  const isTelling = config.hasPlainPartitions && looksAsDeclared(path, config);
  const texts = isTelling ? partitionTexts(path, columns.length, config) : undefined;
  if (!texts) return { values: undefined, summaryOf: () => undefined };
  const values = columns.map((column, i) => valueOfText(at(texts, i), column));
  const isExact = ({ type }: Field, i: number) =>
    isPartitionType(type) && (values[i] !== null || (texts[i] === DEFAULT_PARTITION && !isText(type)));
  const summaries = new Map(
    columns.map((column, i) => {
      const inexact = isText(column.type) ? DEFAULT_TEXT : undefined;
      return [column.name, isExact(column, i) ? constantSummary(at(values, i)) : inexact];
    }),
  );
  return { values: columns.every(isExact) ? values : undefined, summaryOf: (name) => summaries.get(name) };
}
