import { STRING } from '../../../core/types.js';
import { HIVE_VERSION } from '../../../core/version.js';
import { literal } from '../../../spi/expr.js';
import { derivedFunction, type QueryEnvironment } from '../../definition.js';

const fact = (names: readonly [string, ...string[]], description: string, read: (of: QueryEnvironment) => string) =>
  derivedFunction({ names, usage: '', description, takes: [], expand: (_, site) => literal(read(site), STRING) });

export const session = [
  fact(['current_database', 'current_schema'], "The session's database.", ({ database }) => database),
  fact(['current_catalog'], 'Always `hive`.', () => 'hive'),
  fact(['current_user', 'logged_in_user'], "The session's user.", ({ user }) => user),
  fact(['version'], 'The Hive release that Skep follows, then `rskep`.', () => `${HIVE_VERSION} rskep`),
];
