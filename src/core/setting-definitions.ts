// The settings that Skep acts on. Any other key is accepted and kept, since scripts set many that only tune Hadoop.
import { CONVERSIONS_SETTINGS } from './setting-areas/conversions.js';
import { FORMATS_SETTINGS } from './setting-areas/formats.js';
import { HIVE_FILES_SETTINGS } from './setting-areas/hive-files.js';
import { ICEBERG_SETTINGS } from './setting-areas/iceberg.js';
import { QUERIES_SETTINGS } from './setting-areas/queries.js';
import { SERVER_SETTINGS } from './setting-areas/server.js';
import { TABLES_SETTINGS } from './setting-areas/tables.js';
import { TIME_SETTINGS } from './setting-areas/time.js';

export const SETTINGS = {
  ...SERVER_SETTINGS,
  ...QUERIES_SETTINGS,
  ...TIME_SETTINGS,
  ...CONVERSIONS_SETTINGS,
  ...TABLES_SETTINGS,
  ...FORMATS_SETTINGS,
  ...HIVE_FILES_SETTINGS,
  ...ICEBERG_SETTINGS,
};

export type SettingKey = keyof typeof SETTINGS;
