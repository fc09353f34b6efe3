import { flag, type SettingDefinition } from '../setting-kinds.js';

export const TABLES_SETTINGS = {
  'hive.exec.drop.ignorenonexistent': flag(true, 'Dropping a missing table succeeds.'),
} satisfies Record<string, SettingDefinition>;
