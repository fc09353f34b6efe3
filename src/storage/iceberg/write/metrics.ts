import { DELETED_PATH } from '../../../spi/versioned-files.js';
import type { WrittenFile } from '../../../spi/write.js';
import { encodeBound, lowerBound, upperBound } from '../format/bounds.js';
import type { ByColumn, DataFile } from '../format/manifests.js';
import type { TableMetadata } from '../format/metadata.js';
import type { TableField } from '../format/schema.js';
import { boundLength } from '../properties.js';

function fieldAt(fields: readonly TableField[], [name, ...rest]: readonly string[]): TableField | undefined {
  const field = fields.find((each) => each.name === name);
  return field && rest.length > 0 ? fieldAt(field.children, rest) : field;
}

type Metrics = Omit<DataFile, 'content' | 'file_path' | 'file_format' | 'spec_id' | 'partition'>;

/** What a manifest records of a file that the engine wrote. */
export function metricsOf(
  file: Pick<WrittenFile, 'rows' | 'bytes' | 'statistics'>,
  fields: readonly TableField[],
  properties: TableMetadata['properties'],
): Metrics {
  const columns = file.statistics.flatMap((statistics) => {
    const field = fieldAt(fields, statistics.path);
    // Readers match position deletes to data files by these bounds.
    const limit = field === DELETED_PATH ? Infinity : boundLength(properties, statistics.path.join('.'));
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
