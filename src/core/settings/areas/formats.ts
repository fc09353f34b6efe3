import { flag, integer, MAX_INT, server, type SettingDefinition } from '../kinds.js';

export const FORMATS_SETTINGS = {
  'skep.decoded.cache.megabytes': server(
    integer(4096, 0, MAX_INT, 'Disk space for the decoded columns of files such as ORC, which repeated scans reuse.'),
  ),
  'orc.force.positional.evolution': flag(true, "Match an ORC file's columns to the table's by position, not by name."),
  'orc.proleptic.gregorian.default': flag(
    false,
    'Take the dates of an ORC file that names no calendar as proleptic Gregorian, not as Julian before 1582.',
  ),
} satisfies Record<string, SettingDefinition>;
