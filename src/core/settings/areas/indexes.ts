import { flag, integer, type SettingDefinition } from '../kinds.js';

export const INDEXES_SETTINGS = {
  'hive.optimize.index.filter': flag(true, 'Let queries use compact indexes by themselves.'),
  'hive.optimize.index.filter.compact.minsize': integer(
    0,
    0,
    Number.MAX_SAFE_INTEGER,
    'A scan uses an index only if it would otherwise read more bytes than this.',
  ),
  'hive.optimize.index.filter.compact.maxsize': integer(
    -1,
    -1,
    Number.MAX_SAFE_INTEGER,
    'A scan uses an index only if it would otherwise read fewer bytes than this; -1 is no limit.',
  ),
  'hive.optimize.index.autoupdate': flag(false, "Rebuild a table's indexes after each INSERT or LOAD DATA."),
  'hive.input.format': {
    default: 'org.apache.hadoop.hive.ql.io.CombineHiveInputFormat',
    description:
      '`org.apache.hadoop.hive.ql.index.compact.HiveCompactIndexInputFormat` reads only what `hive.index.compact.file` names. Other values change nothing.',
  },
  'hive.index.compact.file': {
    default: '',
    description: 'Files or directories, separated by commas, that hold `_bucketname` and `_offsets` rows of an index.',
  },
} satisfies Record<string, SettingDefinition>;
