import { flag, type SettingDefinition } from '../setting-kinds.js';

export const ICEBERG_SETTINGS = {
  'iceberg.mr.schema.auto.conversion': flag(false, 'Store tinyint and smallint as int, char and varchar as string.'),
} satisfies Record<string, SettingDefinition>;
