// The writer's options, from a table's `orc.*` properties.
import { invalid } from '../../core/errors.js';
import { MAX_CHUNK_BYTES } from './constants.js';
import type { OrcWriteOptions } from './options.js';

const WRITABLE = new Map<string, OrcWriteOptions['compression']>([
  ['NONE', 'none'],
  ['ZLIB', 'deflate'],
  ['SNAPPY', 'snappy'],
  ['LZO', 'lzo'],
  ['LZ4', 'lz4'],
  ['ZSTD', 'zstd'],
]);

const MIN_CHUNK_BYTES = 64;
const MAX_STRIPE_BYTES = 512 << 20;

/** `lookUp` gives a table property, or else a setting of the session. Each option also has an older name in Hive. */
export function orcWriteOptions(lookUp: (key: string) => string | undefined): OrcWriteOptions {
  const number = (key: string, hiveKey: string, fallback: number) => {
    const text = lookUp(key) ?? lookUp(hiveKey) ?? String(fallback);
    if (!/^\d*\.?\d+f?$/.test(text.trim()))
      throw invalid(`${key} must be a number that is not negative, not '${text}'`);
    return parseFloat(text);
  };
  const within = (min: number, max: number, value: number) => Math.min(Math.max(Math.floor(value), min), max);
  const name = lookUp('orc.compress') ?? lookUp('hive.exec.orc.default.compress') ?? 'ZLIB';
  const compression = WRITABLE.get(name.trim().toUpperCase());
  if (!compression)
    throw invalid(
      `Writing ORC with the compression '${name}' is not supported. Use one of ${[...WRITABLE.keys()].join(', ')}.`,
    );
  const stride = number('orc.row.index.stride', 'hive.exec.orc.default.row.index.stride', 10_000);
  return {
    compression,
    chunkBytes: within(
      MIN_CHUNK_BYTES,
      MAX_CHUNK_BYTES,
      number('orc.compress.size', 'hive.exec.orc.default.buffer.size', 256 << 10),
    ),
    stripeBytes: within(1, MAX_STRIPE_BYTES, number('orc.stripe.size', 'hive.exec.orc.default.stripe.size', 32 << 20)),
    rowIndexStride: lookUp('orc.create.index')?.toLowerCase() === 'false' ? 0 : within(0, 2 ** 31 - 1, stride),
    dictionaryThreshold: number('orc.dictionary.key.threshold', 'hive.exec.orc.dictionary.key.size.threshold', 0.8),
  };
}
