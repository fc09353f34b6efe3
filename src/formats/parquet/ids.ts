// The field ids (in capitals) and the constants of parquet.thrift that Skep uses.

export const FILE = { schema: 2, rows: 3, rowGroups: 4, metadata: 5, createdBy: 6, encryption: 8 } as const;
export const PAIR = { key: 1, value: 2 } as const;
export const ELEMENT = {
  type: 1,
  length: 2,
  repetition: 3,
  name: 4,
  children: 5,
  converted: 6,
  scale: 7,
  precision: 8,
  id: 9,
  logical: 10,
} as const;
export const LOGICAL = { decimal: 5, timestamp: 8, uuid: 14 } as const;
export const TIMESTAMP = { isAdjusted: 1, unit: 2 } as const;
export const TIME_UNIT = { millis: 1, nanos: 3 } as const;
export const GROUP = { chunks: 1, rows: 3, offset: 5, storedBytes: 6 } as const;
export const CHUNK = {
  path: 1,
  offset: 2,
  metadata: 3,
  offsetIndex: 4,
  offsetIndexBytes: 5,
  columnIndex: 6,
  columnIndexBytes: 7,
} as const;
/** A chunk's metadata. */
export const COLUMN = {
  type: 1,
  codec: 4,
  values: 5,
  bytes: 6,
  storedBytes: 7,
  dataPage: 9,
  dictionaryPage: 11,
  statistics: 12,
  bloomFilter: 14,
  bloomFilterBytes: 15,
} as const;
export const STATISTICS = { signedMax: 1, signedMin: 2, nulls: 3, max: 5, min: 6, nans: 9 } as const;
export const PAGE = { bytes: 2, storedBytes: 3, checksum: 4, data: 5, dictionary: 7 } as const;
export const DATA_PAGE = { encoding: 2 } as const;

export const Physical = { boolean: 0, int32: 1, int64: 2, int96: 3, float: 4, double: 5, bytes: 6, fixed: 7 } as const;
export const Converted = {
  utf8: 0,
  map: 1,
  mapEntries: 2,
  list: 3,
  decimal: 5,
  date: 6,
  timestampMillis: 9,
  uint8: 11,
  uint16: 12,
  uint32: 13,
  int8: 15,
  int16: 16,
  int32: 17,
  int64: 18,
} as const;
export const Repetition = { required: 0, optional: 1, repeated: 2 } as const;
export const Encoding = { plain: 0, plainDictionary: 2, levels: 3, deltas: 5, deltaLengths: 6, dictionary: 8 } as const;
export const PageType = { data: 0, dictionary: 2 } as const;
export const PageCodec = { none: 0, snappy: 1, gzip: 2, zstd: 6, lz4: 7 } as const;
