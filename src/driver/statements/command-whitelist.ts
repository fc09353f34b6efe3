import type { Statement } from '../../compiler/syntax/statements.js';
import { permissionError } from '../../core/errors.js';
import type { Settings } from '../../core/settings/settings.js';

const SETTING = 'hive.security.command.whitelist';

/** The first word of a command that is not SQL. To Hive, SET TIME ZONE is SQL. */
function commandOf(statement: Statement): string | undefined {
  if (statement.kind === 'resource') return statement.verb;
  if (statement.kind === 'set') return statement.key === 'hive.local.time.zone' ? undefined : 'set';
  return statement.kind === 'reset' ? 'reset' : undefined;
}

export function checkCommandWhitelist(statement: Statement, settings: Settings): void {
  const command = commandOf(statement);
  if (command !== undefined && !settings.list(SETTING).some((listed) => listed.toLowerCase() === command))
    throw permissionError(`Insufficient privileges to execute ${command}; see ${SETTING}`);
}
