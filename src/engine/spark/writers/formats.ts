// How Spark writes each format.
import type { StorageFormat } from '../../../core/data/storage-format.js';
import { containsType, isPrimitive, isTimestamp, type HiveType } from '../../../core/data/types.js';
import { FIRST_GREGORIAN_DAY, SECONDS_PER_DAY } from '../../../formats/calendars.js';
import { classify } from '../../../formats/hive-formats.js';
import { parquetCodecOf } from '../../../formats/parquet/codecs.js';
import { textOptionsOf } from '../../../formats/text/text-files.js';
import * as spark from '../../../functions/spark/index.js';
import { sql, type Operand, type Sql } from '../../../functions/sql.js';
import type { VersionedOutput } from '../../../spi/versioned-files.js';
import type { OutputFormat } from '../../../spi/write.js';
import { outputCodec } from '../../duckdb/writers/compression.js';
import type { FileSink } from '../connect/messages.js';
import { DelimitedSerde } from '../delimited.js';
import { checkStorable } from '../readers/reader.js';
import type { Statement } from '../statement.js';
import type { FooterAdditions } from './finish-parquet.js';

interface Column<Value extends Sql = Operand> {
  readonly name: string;
  readonly value: Value;
}

export interface FileWriter extends Pick<FileSink, 'format' | 'options'> {
  readonly columns: readonly Column<Sql>[];
  /** For Parquet. */
  readonly footer?: FooterAdditions;
}

const PARQUET = 'spark.sql.parquet';

const refusedIf = (condition: Sql, feature: string, value: Sql) =>
  sql`CASE WHEN ${condition} THEN ${spark.refuseRow(feature)} ELSE ${value} END`;

const inMicros = (time: Operand) =>
  refusedIf(sql`${spark.nanosOf(time)} <> 0`, 'Writing a timestamp with nanoseconds', spark.microsOf(time));

/** Parquet's own LZ4 is the raw one; Spark's `lz4` has Hadoop's frames. */
const parquetCodec = (name: string) => ({ compression: name.toLowerCase().replace(/^lz4$/, 'lz4_raw') });

function hiveParquet({ properties }: StorageFormat, columns: readonly Column[], statement: Statement): FileWriter {
  for (const { value } of columns) checkStorable(value.type, 'Parquet');
  const hasTimestamps = columns.some(({ value }) => containsType(value.type, isTimestamp));
  if (hasTimestamps && statement.settings.flag('hive.parquet.write.int64.timestamp'))
    spark.refuse('hive.parquet.write.int64.timestamp');
  statement.config[`${PARQUET}.outputTimestampType`] = 'INT96';
  // Hive takes an INT96 to be in the hybrid calendar, whatever the footer says of dates.
  statement.config[`${PARQUET}.int96RebaseModeInWrite`] = 'LEGACY';
  statement.config[`${PARQUET}.datetimeRebaseModeInWrite`] = 'CORRECTED';
  return {
    format: 'parquet',
    options: parquetCodec(parquetCodecOf(properties.get('parquet.compression'))),
    columns: columns.map(({ name, value }) => ({ name, value: spark.mapLeaves(value, isTimestamp, inMicros) })),
    footer: { fieldIds: [], metadata: { 'writer.time.zone': 'UTC', 'writer.date.proleptic': 'true' }, measured: [] },
  };
}

/** Spark writes the clock of the executor's own zone, and old times in another calendar. */
function orcTimestamp(time: Operand): Sql {
  const isOld = sql`unix_seconds(${spark.microsOf(time)}) < ${FIRST_GREGORIAN_DAY * SECONDS_PER_DAY}`;
  const isElsewhere = sql`java_method('java.time.ZoneId', 'systemDefault') NOT IN ('UTC', 'Etc/UTC', 'GMT', 'Etc/GMT', 'Z')`;
  const checked = refusedIf(isOld, 'Writing a timestamp before 1582 to ORC', inMicros(time));
  return refusedIf(isElsewhere, 'Writing timestamps to ORC from executors that are not in UTC', checked);
}

function hiveOrc({ properties }: StorageFormat, columns: readonly Column[], { settings }: Statement): FileWriter {
  for (const { value } of columns) checkStorable(value.type, 'ORC');
  const given = [...settings.changed, ...properties].filter(([key]) => key.startsWith('orc.'));
  const options = Object.fromEntries(given);
  return {
    format: 'orc',
    // Like the embedded engine, Spark writes the one version that every reader takes.
    options: { ...options, 'orc.write.format': '0.12', compression: (options['orc.compress'] ?? 'zlib').toLowerCase() },
    columns: columns.map(({ name, value }) => ({ name, value: spark.mapLeaves(value, isTimestamp, orcTimestamp) })),
  };
}

function hiveText(storage: StorageFormat, columns: readonly Column[], { settings }: Statement): FileWriter {
  const { headerLines, footerLines } = textOptionsOf(storage);
  if (headerLines + footerLines > 0) spark.refuse('Writing a text table with a header or a footer');
  const compression = outputCodec(settings) ?? 'none';
  if (compression === 'zstd') spark.refuse('Writing text that is compressed with zstd');
  const line = new DelimitedSerde(storage, settings).encodeRow(columns.map(({ value }) => value));
  return { format: 'text', options: { compression }, columns: [{ name: 'line', value: line }] };
}

function asStored(operand: Operand, type: HiveType): Sql {
  if (!containsType(type, (each) => isTimestamp(each) || each.kind === 'struct')) return operand;
  return spark.bind(operand, (value) => {
    if (!isPrimitive(type)) return spark.mapParts(value, type, asStored);
    if (spark.hasNanos(value)) spark.refuse('Writing a column of nanoseconds');
    return type.kind === 'timestamp' ? sql`CAST(${value} AS TIMESTAMP_NTZ)` : value;
  });
}

function versioned(output: VersionedOutput, columns: readonly Column[], statement: Statement): FileWriter {
  const { format, compression, fieldIds, storedTypes } = output;
  if (format !== 'parquet') spark.refuse(`Writing a table format's ${format} files`);
  statement.writeExactTimes();
  const hasDecimals = columns.some(({ value }) => containsType(value.type, ({ kind }) => kind === 'decimal'));
  if (output.hasFixedDecimals && hasDecimals) statement.config[`${PARQUET}.writeLegacyFormat`] = 'true';
  return {
    format: 'parquet',
    options: parquetCodec(compression),
    columns: columns.map(({ name, value }) => ({ name, value: asStored(value, storedTypes?.get(name) ?? value.type) })),
    footer: { fieldIds, metadata: {}, measured: columns.map(({ name, value }) => ({ name, type: value.type })) },
  };
}

export function chooseWriter(output: OutputFormat, columns: readonly Column[], statement: Statement): FileWriter {
  if (output.format !== 'hive') return versioned(output, columns, statement);
  const { container } = classify(output.storage);
  if (container === 'parquet') return hiveParquet(output.storage, columns, statement);
  if (container === 'orc') return hiveOrc(output.storage, columns, statement);
  return container === 'text'
    ? hiveText(output.storage, columns, statement)
    : spark.refuse(`Writing ${container} files`);
}
