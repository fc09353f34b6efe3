import { invalid } from '../../core/errors.js';

const WRITABLE = ['uncompressed', 'snappy', 'gzip', 'zstd', 'brotli', 'lz4', 'lz4_raw'];

/** The codec to write for a value of `parquet.compression`. Neither engine has LZO, so gzip stands in for it. */
export function parquetCodecOf(name = 'snappy'): string {
  const codec = name
    .trim()
    .toLowerCase()
    .replace(/^lzo$/, 'gzip')
    .replace(/^none$/, 'uncompressed');
  if (WRITABLE.includes(codec)) return codec;
  throw invalid(`'${name}' is no value of parquet.compression. Use one of ${WRITABLE.join(', ')}.`);
}
