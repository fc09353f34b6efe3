import type { SettingDefinition } from '../setting-kinds.js';

export const FORMATS_SETTINGS = {} satisfies Record<string, SettingDefinition>;
