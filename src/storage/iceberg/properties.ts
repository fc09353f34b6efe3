import { invalid, unsupported } from '../../core/errors.js';

const CODECS = ['zstd', 'snappy', 'gzip', 'brotli', 'uncompressed'];
const DEFAULT_TARGET_FILE_BYTES = 512 * 1024 * 1024;

/** What Hive gives a new table unless the statement says otherwise. */
export const DEFAULT_PROPERTIES = {
  'write.parquet.compression-codec': 'zstd',
  'write.delete.mode': 'merge-on-read',
  'write.update.mode': 'merge-on-read',
  'write.merge.mode': 'merge-on-read',
};

/** How a table's properties ask for its data files to be written. Throws when that cannot be done. */
export function writeOptions(properties: Readonly<Record<string, string>>): {
  compression: string;
  targetFileBytes: number;
} {
  const format = properties['write.format.default'] ?? 'parquet';
  if (format.toLowerCase() !== 'parquet')
    throw unsupported(`Iceberg data in the format ${format}`, 'Use STORED AS PARQUET.');
  const compression = (properties['write.parquet.compression-codec'] ?? 'zstd').toLowerCase();
  if (!CODECS.includes(compression))
    throw unsupported(`The Parquet codec '${compression}'`, `Use one of ${CODECS.join(', ')}.`);
  const targetFileBytes = Number(properties['write.target-file-size-bytes'] ?? DEFAULT_TARGET_FILE_BYTES);
  if (!Number.isSafeInteger(targetFileBytes) || targetFileBytes <= 0) {
    throw invalid('write.target-file-size-bytes must be a positive whole number');
  }
  return { compression, targetFileBytes };
}
