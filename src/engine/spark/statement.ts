// What goes to Spark beside a plan's SQL: the files that it reads, and the settings that fix its meaning.
import type { Settings } from '../../core/settings/settings.js';
import type { FileStore } from '../../fs/file-store.js';
import { locationOf } from '../../fs/location.js';
import { refuse } from '../../functions/spark/sql.js';
import { keyword, sql, type Sql } from '../../functions/sql.js';
import type { ExecutionContext } from '../../spi/engine.js';
import type { SessionConfig, SparkClient } from './connect/client.js';
import type { FileView } from './connect/messages.js';

/** Each setting that changes an answer, whatever the cluster's own value is. */
const PINNED: SessionConfig = {
  // Integers wrap around, and a failed cast or a zero divisor gives NULL.
  'spark.sql.ansi.enabled': 'false',
  // Time zones are explicit in the SQL.
  'spark.sql.session.timeZone': 'UTC',
  'spark.sql.timestampType': 'TIMESTAMP_LTZ',
  'spark.sql.legacy.timeParserPolicy': 'CORRECTED',
  'spark.sql.caseSensitive': 'false',
  'spark.sql.variable.substitute': 'false',
  'spark.sql.parser.escapedStringLiterals': 'false',
  'spark.sql.parser.quotedRegexColumnNames': 'false',
  'spark.sql.orderByOrdinal': 'false',
  // Resolving a chain of SELECTs takes up to a few passes for each, and the default allows 100 in all.
  'spark.sql.analyzer.maxIterations': '5000',
  'spark.sql.crossJoin.enabled': 'true',
  'spark.sql.decimalOperations.allowPrecisionLoss': 'true',
  'spark.sql.legacy.literal.pickMinimumPrecision': 'false',
  'spark.sql.legacy.sizeOfNull': 'false',
  'spark.sql.legacy.nullInEmptyListBehavior': 'false',
  'spark.sql.legacy.statisticalAggregate': 'false',
  'spark.sql.mapKeyDedupPolicy': 'LAST_WIN',
  'spark.sql.icu.caseMappings.enabled': 'false',
  'spark.sql.chunkBase64String.enabled': 'false',
  'spark.sql.execution.arrow.useLargeVarTypes': 'false',
  'spark.sql.files.ignoreCorruptFiles': 'false',
  'spark.sql.files.ignoreMissingFiles': 'false',
  'spark.sql.files.maxRecordsPerFile': '0',
  'spark.sql.orc.impl': 'native',
  // Spark would force a filter's constants into the types of the file, which need not be the table's.
  'spark.sql.orc.filterPushdown': 'false',
  'spark.sql.parquet.fieldId.read.enabled': 'true',
  'spark.sql.parquet.fieldId.read.ignoreMissing': 'false',
  'spark.sql.parquet.int96TimestampConversion': 'false',
  'spark.sql.parquet.writeLegacyFormat': 'false',
  'spark.sql.legacy.parquet.nanosAsLong': 'true',
  // Iceberg's bounds are not the least and greatest values where there is a NaN.
  'spark.sql.iceberg.aggregate-push-down.enabled': 'false',
  // The planned form may sort a second time, by the partition alone.
  'spark.sql.optimizer.plannedWrite.enabled': 'false',
};

/** The paths are files, and neither patterns nor directories whose names hold values. */
const AS_LISTED = { __globPaths__: 'false', recursiveFileLookup: 'true' };

/** A path as Hadoop takes it, whatever the cluster's default file system is. */
export const hadoopPath = (path: string): string => locationOf(path).replace(/^s3:/, 's3a:');

/** A path as `FILE_COLUMN` has it: what `java.net.URI` makes of it. */
export const fileKey = (path: string): string =>
  hadoopPath(path).replace(/[\p{Cc}\p{Z}"#%<>?[\\\]^`{|}]/gu, encodeURIComponent);

/** The item of a view that tells a row's file. */
const FILE_COLUMN = sql`_metadata.file_path AS file`;

/** Statements share a session, where views of one name would take each other's place. */
let viewCount = 0;

/** Collects the views and settings while a plan is lowered. */
export class Statement {
  readonly views: FileView[] = [];
  readonly config: Record<string, string> = { ...PINNED };
  readonly locations = new Map<string, string>();
  /** For the operation log, once the statement runs. */
  readonly notes: string[] = [];
  readonly settings: Settings;

  constructor(
    readonly context: ExecutionContext,
    readonly fileStore: FileStore,
    readonly client: SparkClient,
  ) {
    this.settings = context.settings;
  }

  /** The name under which the cluster has Skep's REST catalog, if it has it. */
  async servedCatalog(): Promise<string | undefined> {
    const name = this.settings.text('skep.spark.iceberg.catalog');
    const key = `spark.sql.catalog.${name}`;
    if (name === '' || (await this.client.setting(key, PINNED, this.context.signal)) === undefined) return undefined;
    // A cached table would lack the snapshot that the statement pinned.
    this.config[`${key}.cache-enabled`] = 'false';
    return name;
  }

  /** Has Parquet store dates and timestamps as they are, in microseconds and with no change of calendar. */
  writeExactTimes(): void {
    this.config['spark.sql.parquet.outputTimestampType'] = 'TIMESTAMP_MICROS';
    this.config['spark.sql.parquet.datetimeRebaseModeInWrite'] = 'CORRECTED';
  }

  /** Gives the view's name. Each has a column `file`. */
  addView(view: Omit<FileView, 'name'>): Sql {
    const skipped = view.paths.find((path) => /\/[._][^/]*$|\._COPYING_$/.test(path));
    if (skipped) refuse(`The hidden file ${skipped}`);
    const name = keyword(`files${++viewCount}`);
    const options = { ...AS_LISTED, ...view.options };
    this.views.push({ ...view, name, options, paths: view.paths.map(hadoopPath), items: [...view.items, FILE_COLUMN] });
    return name;
  }
}
