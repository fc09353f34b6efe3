import { flag, type SettingDefinition } from '../kinds.js';

export const CONVERSIONS_SETTINGS = {
  'hive.int.timestamp.conversion.in.seconds': flag(
    false,
    'An integer cast to a timestamp is seconds, not milliseconds.',
  ),
  'hive.strict.timestamp.conversion': flag(true, 'Refuses casts between numbers and dates or timestamps.'),
} satisfies Record<string, SettingDefinition>;
