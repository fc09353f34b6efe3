import { HiveError } from '../../core/errors.js';
import { redactText, secretsAmong, secretsIn } from '../../core/settings/redaction.js';
import type { Command } from '../command.js';
import type { SessionState } from '../session-state.js';

/**
 * Throws an error again, with no secret of its statement or its session. The server's own secrets are not looked for: a
 * client could test guesses by which of them vanish from an error that it provokes.
 */
export function redacting(text: string, { settings, serverSettings, variables }: SessionState) {
  return (error: unknown): never => {
    if (!(error instanceof Error)) throw error;
    const ownSettings = [...settings.changed].filter(([key]) => !serverSettings.changed.has(key));
    const message = redactText(error.message, [...secretsIn(text), ...secretsAmong([...ownSettings, ...variables])]);
    if (message === error.message) throw error;
    throw error instanceof HiveError ? new HiveError(message, error.sqlState, error.code) : new Error(message);
  };
}

export const withRedactedErrors = (
  text: string,
  session: SessionState,
  compile: () => Command | Promise<Command>,
): Promise<Command> => rethrowing(compile, redacting(text, session));

/** A command whose errors, from compiling, running or fetching, pass through `rethrow`. */
export async function rethrowing(
  compile: () => Command | Promise<Command>,
  rethrow: (error: unknown) => Promise<never>,
): Promise<Command> {
  const command = await (async () => compile())().catch(rethrow);
  return {
    ...command,
    async run() {
      const outcome = await command.run().catch(rethrow);
      const { rows } = outcome;
      return rows
        ? { ...outcome, rows: { next: () => rows.next().catch(rethrow), close: () => rows.close() } }
        : outcome;
    },
  };
}
