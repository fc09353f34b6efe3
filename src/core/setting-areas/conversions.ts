import { flag, type SettingDefinition } from '../setting-kinds.js';

export const CONVERSIONS_SETTINGS = {
  'hive.int.timestamp.conversion.in.seconds': flag(
    false,
    'An integer cast to a timestamp is seconds, not milliseconds.',
  ),
} satisfies Record<string, SettingDefinition>;
