// Writing along a space-filling curve. Iceberg's sort orders have none, so Hive keeps it in table properties.
import { invalid } from '../../../core/errors.js';
import { isPrimitive } from '../../../core/data/types.js';
import type { Clustering } from '../../../spi/clustering.js';
import type { ColumnRef } from '../../../spi/expr.js';
import type { Curve } from '../../../spi/versioned-tables.js';
import { headOf, type TableMetadata } from '../format/metadata.js';
import type { TableField } from '../format/schema.js';
import { clusteringKeys, numberProperty } from '../properties.js';

export const [SORT_ORDER, SORT_COLUMNS] = ['sort.order', 'sort.columns'];
const GUESSED_BYTES_PER_VALUE = 8;

export function curveOf({ properties }: TableMetadata): Curve | undefined {
  const curve = properties[SORT_ORDER]?.toLowerCase();
  if (curve !== 'zorder' && curve !== 'hilbert') return undefined;
  return { curve, columns: (properties[SORT_COLUMNS] ?? '').split(',').map((name) => name.trim().toLowerCase()) };
}

/** Where the curve's columns are among `fields`. */
export const curvePositions = ({ curve, columns }: Curve, fields: readonly TableField[]): number[] =>
  columns.map((column) => {
    const position = fields.findIndex(({ name, type }) => name === column && (curve === 'linear' || isPrimitive(type)));
    if (position < 0) throw invalid(`Cannot cluster by '${column}', which is not a primitive column of the table`);
    return position;
  });

export function clusteringOf(
  metadata: TableMetadata,
  { curve, directions }: Curve,
  columns: readonly ColumnRef[],
  width: number,
): Clustering {
  const { properties } = metadata;
  const summary = headOf(metadata)?.summary;
  const measured = Number(summary?.['total-files-size']) / Number(summary?.['total-records']);
  const bytesPerRow = measured > 0 && Number.isFinite(measured) ? measured : width * GUESSED_BYTES_PER_VALUE;
  const fitting = Math.ceil(numberProperty(properties, 'write.target-file-size-bytes') / bytesPerRow);
  const rowsPerFile = Math.min(numberProperty(properties, 'skep.clustering.max-rows-per-file'), fitting);
  return { curve, columns, directions, keys: clusteringKeys(properties), rowsPerFile };
}
