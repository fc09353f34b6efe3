// The settings that Skep acts on. Any other key is kept unless it is refused, since scripts set many that only tune Hadoop.
import { CATALOGS_SETTINGS } from './areas/catalogs.js';
import { CONVERSIONS_SETTINGS } from './areas/conversions.js';
import { FORMATS_SETTINGS } from './areas/formats.js';
import { HIVE_FILES_SETTINGS } from './areas/hive-files.js';
import { HUDI_SETTINGS } from './areas/hudi.js';
import { ICEBERG_SETTINGS } from './areas/iceberg.js';
import { INDEXES_SETTINGS } from './areas/indexes.js';
import { JDBC_SETTINGS } from './areas/jdbc.js';
import { OPERATIONS_SETTINGS } from './areas/operations.js';
import { QUERIES_SETTINGS } from './areas/queries.js';
import { S3_SETTINGS } from './areas/s3.js';
import { SECURITY_SETTINGS } from './areas/security.js';
import { SERVER_SETTINGS } from './areas/server.js';
import { SPARK_SETTINGS } from './areas/spark.js';
import { TABLES_SETTINGS } from './areas/tables.js';
import { TIME_SETTINGS } from './areas/time.js';

export const SETTINGS = {
  ...SERVER_SETTINGS,
  ...SECURITY_SETTINGS,
  ...OPERATIONS_SETTINGS,
  ...QUERIES_SETTINGS,
  ...TIME_SETTINGS,
  ...CONVERSIONS_SETTINGS,
  ...TABLES_SETTINGS,
  ...FORMATS_SETTINGS,
  ...HIVE_FILES_SETTINGS,
  ...INDEXES_SETTINGS,
  ...ICEBERG_SETTINGS,
  ...CATALOGS_SETTINGS,
  ...HUDI_SETTINGS,
  ...JDBC_SETTINGS,
  ...S3_SETTINGS,
  ...SPARK_SETTINGS,
};

export type SettingKey = keyof typeof SETTINGS;
