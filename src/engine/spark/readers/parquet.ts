// Parquet files of a native table, whose columns are matched by name.
import { NANOS_PER_DAY } from '../../../core/data/datetime.js';
import { at, groupBy, mapConcurrently } from '../../../core/lists.js';
import * as types from '../../../core/data/types.js';
import type { HiveType } from '../../../core/data/types.js';
import { JULIAN_DAY_OF_1970, START_OF_1900 } from '../../../formats/calendars.js';
import { ELEMENT, LOGICAL, Physical, TIME_UNIT, TIMESTAMP } from '../../../formats/parquet/ids.js';
import { sharesNoField } from '../../../formats/parquet/matching.js';
import type { SchemaNode } from '../../../formats/parquet/schema.js';
import { clockOf, type ParquetClock } from '../../../formats/writer-zones.js';
import * as spark from '../../../functions/spark/index.js';
import { sql, typed, type Operand, type Sql } from '../../../functions/sql.js';
import type { HiveLayout, Split } from '../../../spi/scan.js';
import { withDescendants } from '../../../spi/versioned-files.js';
import { readFooter, type Footer } from '../parquet-footer.js';
import { checkStorable, converted, numbered, pathsOf, schemaOf, type FileRows, type FileScan } from './reader.js';

/** Spark reads milliseconds and microseconds alike. */
type TimeEncoding = 'int96' | 'nanos' | 'coarse';

/** How a file keeps the times of the columns that are read. */
interface Times {
  readonly clock: ParquetClock;
  /** Spark undoes its own changes of calendar. */
  readonly isBySpark: boolean;
  /** Its writer put no nanoseconds in an INT96, where Spark would drop them. */
  readonly isCoarse: boolean;
  readonly encodings: readonly (TimeEncoding | undefined)[];
}

const OLD_TIMESTAMP_TYPES = [9, 10];
const UNSIGNED_TYPES = [11, 12, 13, 14];

/** Spark reads the greater half of them as negative. */
const isUnsigned = ({ element }: SchemaNode) => UNSIGNED_TYPES.includes(element.number(ELEMENT.converted) ?? 0);

/** None unless the node is a timestamp. */
function encodingsOf({ element }: SchemaNode): TimeEncoding[] {
  if (element.number(ELEMENT.type) === Physical.int96) return ['int96'];
  const unit = element.struct(ELEMENT.logical)?.struct(LOGICAL.timestamp)?.struct(TIMESTAMP.unit);
  if (unit?.has(TIME_UNIT.nanos)) return ['nanos'];
  return unit || OLD_TIMESTAMP_TYPES.includes(element.number(ELEMENT.converted) ?? 0) ? ['coarse'] : [];
}

const familyOf = (type: HiveType) =>
  types.isText(type) || type.kind === 'binary' ? 'bytes' : types.isInteger(type) ? 'integer' : type.kind;

/** Spark goes by how a value is stored, and would give a decimal's digits, or a date's count of days, as an integer. */
function readsAlike(stored: HiveType, wanted: HiveType): boolean {
  if (stored.kind === 'struct' && wanted.kind === 'struct')
    return wanted.fields.every(({ name, type }) => {
      const field = stored.fields.find((each) => each.name === name);
      return !field || readsAlike(field.type, type);
    });
  const parts = types.childTypes(wanted);
  const widens = wanted.kind === 'double' && (stored.kind === 'float' || stored.kind === 'int');
  return (
    widens ||
    (familyOf(stored) === familyOf(wanted) &&
      types.childTypes(stored).every((part, i) => readsAlike(part, at(parts, i))))
  );
}

function timesOf(footer: Footer, { columns, statement }: FileScan): Times {
  const { metadata, createdBy, schema } = footer;
  const inFile = new Map(footer.columns().map(({ name, type }) => [name, type]));
  const encodings = columns.map(({ name, type }) => {
    const stored = schema.children.find((column) => column.name.toLowerCase() === name);
    if (stored && withDescendants([stored]).some(isUnsigned))
      spark.refuse(`The unsigned integers of ${name} in Parquet`);
    const storedType = inFile.get(name) ?? type;
    if (!readsAlike(storedType, type) || sharesNoField(storedType, type))
      spark.refuse("A Parquet file whose types are not the table's");
    if (!stored || !types.containsType(type, types.isTimestamp)) return undefined;
    const [first, ...others] = new Set(withDescendants([stored]).flatMap(encodingsOf));
    return first && others.length === 0 ? first : spark.refuse(`The way that a file keeps the timestamps of ${name}`);
  });
  const isBySpark = metadata.has('org.apache.spark.version');
  const clock = clockOf(metadata, createdBy, statement.settings);
  return {
    clock,
    isBySpark,
    isCoarse: isBySpark || (createdBy.startsWith('DuckDB') && !clock.hasHybridInt96),
    encodings,
  };
}

/** Twelve bytes, lowest first: the nanoseconds of the day, then the Julian day. */
function fromInt96(bytes: Sql): Sql {
  const number = (start: number, length: number) => {
    const digits = Array.from({ length }, (_, i) => sql`hex(substr(${bytes}, ${start + length - i}, 1))`);
    return sql`CAST(conv(concat(${digits}), 16, 10) AS DECIMAL(19, 0))`;
  };
  return spark.fromEpochNanos(
    sql`(${number(8, 4)} - ${JULIAN_DAY_OF_1970}) * ${NANOS_PER_DAY} + ${number(0, 8)}`,
    types.TIMESTAMP,
  );
}

function timestampOf(stored: Operand, to: types.TimestampType, isInt96: boolean, { clock, isBySpark }: Times): Sql {
  const exact = stored.type.kind === 'binary' ? fromInt96(stored) : spark.fromEpochNanos(stored, types.TIMESTAMP);
  const zone = isInt96 ? clock.zone : 'UTC';
  const isHybrid = !isBySpark && (isInt96 ? clock.hasHybridInt96 : clock.hasHybridDates);
  return spark.bind(types.isTimestamp(stored.type) ? stored : typed(sql`(${exact})`, types.TIMESTAMP), (time) => {
    const shown = spark.makeTimestamp(spark.wallClock(spark.microsOf(time), zone), spark.nanosOf(time), to);
    if (zone === 'UTC' && !isHybrid) return shown;
    return sql`CASE WHEN unix_seconds(${spark.microsOf(time)}) < ${START_OF_1900}
      THEN ${spark.refuseRow("A timestamp before 1900 in one of Hive's Parquet files")} ELSE ${shown} END`;
  });
}

function readAlike(splits: readonly Split[], times: Times | undefined, { columns, statement }: FileScan): FileRows {
  const asRead = columns.map(({ name, type }, i) => {
    const encoding = times?.encodings[i];
    const leafAsRead = (leaf: HiveType): HiveType => {
      // Spark would drop the high bits of a number that does not fit.
      if (leaf.kind === 'tinyint' || leaf.kind === 'smallint') return types.INT;
      if (!types.isTimestamp(leaf)) return leaf;
      if (encoding !== 'int96' || times?.isCoarse) return encoding === 'nanos' ? types.BIGINT : types.TIMESTAMP_MICROS;
      // Only the reader of rows gives an INT96 as its bytes.
      statement.config['spark.sql.parquet.enableVectorizedReader'] = 'false';
      return types.BINARY;
    };
    return { name, type: types.mapPrimitives(type, leafAsRead) };
  });
  const from = statement.addView({
    format: 'parquet',
    schema: schemaOf(asRead) || 'absent INT',
    options: { datetimeRebaseMode: times?.clock.hasHybridDates ? 'LEGACY' : 'CORRECTED', int96RebaseMode: 'CORRECTED' },
    paths: pathsOf(splits),
    items: numbered(columns.map(({ name }) => name)),
  });
  const values = columns.map(({ type }, i) =>
    converted(typed(sql`value${i}`, at(asRead, i).type), type, (leaf, to) =>
      times && types.isTimestamp(to)
        ? timestampOf(leaf, to, times.encodings[i] === 'int96', times)
        : spark.tryCast(leaf, to),
    ),
  );
  return { splits, from, values };
}

export async function readParquet({ storage }: HiveLayout, scan: FileScan): Promise<FileRows[]> {
  const { splits, columns, statement } = scan;
  const setting = 'parquet.column.index.access';
  if ((storage.properties.get(setting) ?? statement.settings.lookup(setting))?.toLowerCase() === 'true')
    spark.refuse(setting);
  for (const { type } of columns) checkStorable(type, 'Parquet');
  // What a stored value means is in the footer.
  if (columns.length === 0) return [readAlike(splits, undefined, scan)];
  const files = await mapConcurrently(splits, async (split) => ({
    split,
    times: timesOf(await readFooter(split, statement), scan),
  }));
  return [...groupBy(files, ({ times }) => JSON.stringify(times)).values()].map((alike) =>
    readAlike(
      alike.map(({ split }) => split),
      at(alike, 0).times,
      scan,
    ),
  );
}
