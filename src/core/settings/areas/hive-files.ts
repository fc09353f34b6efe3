import { choice, flag, type SettingDefinition } from '../kinds.js';

export const HIVE_FILES_SETTINGS = {
  'hive.exec.compress.output': flag(
    false,
    'Compress the text files, SequenceFiles, RCFiles and Avro files that are written.',
  ),
  'mapreduce.output.fileoutputformat.compress.codec': {
    default: 'org.apache.hadoop.io.compress.DefaultCodec',
    description:
      'The codec of compressed text, SequenceFiles and RCFiles. Deflate stands in for one that Skep cannot write.',
  },
  'mapreduce.output.fileoutputformat.compress.type': choice(
    ['RECORD', 'BLOCK', 'NONE'],
    'What a compressed SequenceFile compresses at a time.',
  ),
  'hive.lazysimple.extended_boolean_literal': flag(false, 'Read `T`, `F`, `1` and `0` in text tables as booleans.'),
  'textinputformat.record.delimiter': {
    default: '',
    description:
      'What ends a record when a text table is read, unless the table has this property. By default, any line break.',
  },
  'avro.output.codec': {
    default: 'deflate',
    description:
      'The codec of compressed Avro files: `deflate`, `snappy` or `zstandard`. Deflate stands in for others.',
  },
  'hive.avro.timestamp.skip.conversion': flag(
    false,
    "Read the timestamps of an Avro file that names no time zone as UTC, not in the session's zone.",
  ),
  'hive.avro.timestamp.legacy.conversion.enabled': flag(
    true,
    'Shift the timestamps of an Avro file that names no time zone as Hive 2 did, with no zone history before 1900.',
  ),
  'hive.avro.proleptic.gregorian.default': flag(
    false,
    'Take the dates of an Avro file that names no calendar as proleptic Gregorian, not as Julian before 1582.',
  ),
  'hive.parquet.timestamp.skip.conversion': flag(
    true,
    'Read INT96 timestamps as they are stored, unless their file was written by parquet-mr.',
  ),
  'hive.parquet.timestamp.legacy.conversion.enabled': flag(
    true,
    'Shift the timestamps of a Parquet file that names no time zone as Hive 2 did, with no zone history before 1900.',
  ),
  'hive.parquet.write.int64.timestamp': flag(false, 'Write the timestamps of Parquet files as INT64, not INT96.'),
  'hive.parquet.timestamp.time.unit': choice(
    ['micros', 'millis', 'nanos'],
    'What INT64 timestamps are rounded down to.',
  ),
  'hive.parquet.date.proleptic.gregorian.default': flag(
    false,
    'Take the dates of a file from parquet-mr that names no calendar as proleptic Gregorian, not as Julian before 1582.',
  ),
} satisfies Record<string, SettingDefinition>;
