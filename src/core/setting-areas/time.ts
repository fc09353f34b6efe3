import { type SettingDefinition } from '../setting-kinds.js';
import { resolveTimeZone } from '../setting-values.js';

export const TIME_SETTINGS = {
  'hive.local.time.zone': {
    default: 'LOCAL',
    description: "The session's time zone; `LOCAL` is the server's.",
    check: (text) => (resolveTimeZone(text) ? undefined : 'LOCAL, an offset or a zone such as Europe/Paris'),
  },
} satisfies Record<string, SettingDefinition>;
