import { flag, type SettingDefinition } from '../kinds.js';

export const HUDI_SETTINGS = {
  'hoodie.enable.data.skipping': flag(
    true,
    "Skip a Hudi table's files by their statistics. A table can also have it as a property.",
  ),
} satisfies Record<string, SettingDefinition>;
