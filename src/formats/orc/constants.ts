// The enumerations of orc_proto.proto, and the format's other fixed numbers.
import type { ReadableCompression } from '../compression.js';

export const MAGIC = 'ORC';

/** By `CompressionKind`. */
export const COMPRESSIONS: readonly (ReadableCompression | 'none')[] = [
  'none',
  'deflate',
  'snappy',
  'lzo',
  'lz4',
  'zstd',
  'brotli',
];

/** By `Type.Kind`. */
export const TYPE_KINDS = [
  ...(['boolean', 'tinyint', 'smallint', 'int', 'bigint', 'float', 'double', 'string', 'binary', 'timestamp'] as const),
  ...(['array', 'map', 'struct', 'uniontype', 'decimal', 'date', 'varchar', 'char', 'timestamptz'] as const),
] as const;

export const Stream = { present: 0, data: 1, length: 2, dictionaryData: 3, secondary: 5, rowIndex: 6 } as const;
export const Encoding = { direct: 0, dictionary: 1, directV2: 2, dictionaryV2: 3 } as const;
export const Calendar = { hybrid: 1, proleptic: 2 } as const;

export const JAVA_WRITER = 0;
/** The first version of the Java writer that got each of these right. Other writers start at `utcTimestampBounds`. */
export const WriterVersion = { stringBounds: 1, utcTimestampBounds: 6, decimalBounds: 7 } as const;

/** Timestamps count from 2015-01-01 00:00:00. */
export const TIMESTAMP_BASE = 1_420_070_400;

/** A chunk's header has 23 bits for its length. */
export const MAX_CHUNK_BYTES = 2 ** 23 - 1;

/** The bits per value that each 5-bit code of integer encoding version 2 stands for. */
export const WIDTHS: readonly number[] = [
  ...Array.from({ length: 24 }, (_, i) => i + 1),
  26,
  28,
  30,
  32,
  40,
  48,
  56,
  64,
];
export const MAX_RUN = 512;

export const FIELD_ID_ATTRIBUTE = 'iceberg.id';
