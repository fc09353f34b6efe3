import { duration, server, type SettingDefinition } from '../kinds.js';

export const JDBC_SETTINGS = {
  'skep.jdbc.allowed.hosts': server({
    default: '',
    description:
      'The `host` or `host:port` of each database that JDBC tables may use, separated by commas. Empty means any, or with authentication on, none.',
  }),
  'skep.jdbc.connect.timeout': duration(
    '10s',
    'How long a JDBC table waits to connect to its database; 0 is for ever.',
  ),
  'skep.jdbc.read.timeout': duration('10m', 'How long a JDBC table waits for its next rows; 0 is for ever.'),
} satisfies Record<string, SettingDefinition>;
