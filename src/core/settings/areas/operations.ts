import { duration, flag, integer, server, type SettingDefinition } from '../kinds.js';

export const OPERATIONS_SETTINGS = {
  'hive.server2.idle.operation.timeout': duration(
    '2h',
    'Close an operation that has ended and that its client leaves alone this long; 0 is never.',
    'ms',
  ),
  'hive.server2.graceful.stop.timeout': server(
    duration(
      '5s',
      'How long running statements get to end after SIGTERM or SIGINT. Commits under way always finish.',
      's',
    ),
  ),
  'hive.server2.in.place.progress': flag(true, 'Give clients a progress bar.'),
  'hive.server2.webui.max.historic.queries': server(integer(100, 0, 10000, 'How many past statements are remembered.')),
  'hive.query.tag': { default: '', description: 'A name that `KILL QUERY` takes in place of a query id.' },
} satisfies Record<string, SettingDefinition>;
