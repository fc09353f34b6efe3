import type { WrittenFile } from '../../../spi/write.js';
import { METRICS_PREFIX, respelledProperties } from '../column-properties.js';
import { encodeBound, lowerBound, upperBound } from '../format/bounds.js';
import type { ByColumn, DataFile } from '../format/manifests.js';
import { currentSchema, type NestedField, type TableMetadata } from '../format/metadata.js';
import { nestedFields, type TableField } from '../format/schema.js';
import { boundLength, isMetricsMode } from '../properties.js';

function fieldAt(fields: readonly TableField[], [name, ...rest]: readonly string[]): TableField | undefined {
  const field = fields.find((each) => each.name === name);
  return field && rest.length > 0 ? fieldAt(field.children, rest) : field;
}

/** The mode of a field, by its id. */
export type MetricsModes = (id: number) => string | undefined;

/** A field without a valid mode has that of the column or struct that it is in, and then the table's. */
export function metricsModesOf(metadata: TableMetadata): MetricsModes {
  const properties = respelledProperties(metadata);
  const [modes, fallback] = [new Map<number, string | undefined>(), properties['write.metadata.metrics.default']];
  const visit = ({ id, name, type }: NestedField, prefix: string, inherited: string | undefined) => {
    const own = properties[prefix + name];
    modes.set(id, isMetricsMode(own) ? own : inherited);
    for (const child of nestedFields(type)) visit(child, `${prefix}${name}.`, modes.get(id));
  };
  for (const field of currentSchema(metadata).fields) visit(field, METRICS_PREFIX, fallback);
  return (id) => modes.get(id) ?? fallback;
}

type Metrics = Omit<DataFile, 'content' | 'file_path' | 'file_format' | 'spec_id' | 'partition'>;

/** What a manifest records of a file that the engine wrote. */
export function metricsOf(
  file: Pick<WrittenFile, 'rows' | 'bytes' | 'statistics'>,
  fields: readonly TableField[],
  modeOf: MetricsModes,
): Metrics {
  const columns = file.statistics.flatMap((statistics) => {
    const field = fieldAt(fields, statistics.path);
    const limit = field && boundLength(modeOf(field.id));
    return field && limit !== undefined ? { ...statistics, field, limit } : [];
  });
  const byColumn = <T>(metric: (column: (typeof columns)[number]) => T | undefined): ByColumn<T> =>
    columns.flatMap((column) => {
      const value = metric(column);
      return value === undefined ? [] : [{ key: column.field.id, value }];
    });
  const count = (name: 'bytes' | 'values' | 'nulls' | 'nans') =>
    byColumn(({ [name]: amount }) => (amount === undefined ? undefined : BigInt(amount)));
  const bound = (name: 'lower' | 'upper', shorten: typeof upperBound) =>
    byColumn(({ [name]: value, field: { type }, limit }) => {
      const short = value === undefined || limit === 0 ? undefined : shorten(value, type, limit);
      return short === undefined ? undefined : encodeBound(short, type);
    });
  return {
    record_count: BigInt(file.rows),
    file_size_in_bytes: BigInt(file.bytes),
    column_sizes: count('bytes'),
    value_counts: count('values'),
    null_value_counts: count('nulls'),
    nan_value_counts: count('nans'),
    lower_bounds: bound('lower', lowerBound),
    upper_bounds: bound('upper', upperBound),
  };
}
