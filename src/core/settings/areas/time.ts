import { parseTimestamp } from '../../data/datetime.js';
import { choice, type SettingDefinition } from '../kinds.js';
import { resolveTimeZone } from '../values.js';

export const TIME_SETTINGS = {
  'hive.local.time.zone': {
    default: 'LOCAL',
    description: "The session's time zone; `LOCAL` is the server's.",
    check: (text) => (resolveTimeZone(text) ? undefined : 'LOCAL, an offset or a zone such as Europe/Paris'),
  },
  'hive.datetime.formatter': choice(
    ['DATETIME', 'SIMPLE'],
    "Whether `date_format`, `from_unixtime` and `unix_timestamp` follow Java's DateTimeFormatter or, as Hive 3 did, SimpleDateFormat.",
  ),
  'hive.datetime.formatter.resolver.style': choice(
    ['SMART', 'STRICT', 'LENIENT'],
    'What the DATETIME formatter makes of February 30: the last of February, NULL, or a day in March.',
  ),
  'hive.test.currenttimestamp': {
    default: '',
    description: "A time in the session's zone that `current_timestamp` gives in place of the clock's.",
    check: (text) =>
      text === '' || parseTimestamp(text) !== undefined ? undefined : 'a timestamp such as 2024-01-31 12:00:00',
  },
} satisfies Record<string, SettingDefinition>;
