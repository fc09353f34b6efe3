import type { IdentifiedField } from '../../spi/versioned-files.js';
import type { ColumnStatistics, WrittenFile } from '../../spi/write.js';
import { encodeBound, lowerBound, upperBound } from './bounds.js';
import { Content, type ByColumn, type DataFile } from './manifests.js';

function fieldAt(fields: readonly IdentifiedField[], [name, ...rest]: readonly string[]): IdentifiedField | undefined {
  const field = fields.find((each) => each.name === name);
  return field && rest.length > 0 ? fieldAt(field.children, rest) : field;
}

/** The manifest's record of a file that the engine wrote, once it is at `location`. */
export function dataFileOf(file: WrittenFile, location: string, fields: readonly IdentifiedField[]): DataFile {
  const byColumn = <T>(metric: (statistics: ColumnStatistics, field: IdentifiedField) => T | undefined): ByColumn<T> =>
    file.statistics.flatMap((statistics) => {
      const field = fieldAt(fields, statistics.path);
      const value = field && metric(statistics, field);
      return field && value !== undefined ? [{ key: field.id, value }] : [];
    });
  const count = (name: 'bytes' | 'values' | 'nulls' | 'nans') =>
    byColumn(({ [name]: amount }) => (amount === undefined ? undefined : BigInt(amount)));
  const bound = (name: 'lower' | 'upper', shorten: typeof upperBound) =>
    byColumn(({ [name]: value }, { type }) => {
      const short = value === undefined ? undefined : shorten(value, type);
      return short === undefined ? undefined : encodeBound(short, type);
    });
  return {
    content: Content.data,
    file_path: location,
    file_format: 'PARQUET',
    partition: file.partition,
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
