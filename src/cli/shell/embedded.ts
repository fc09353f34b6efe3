// The data directory, opened in this process. Whoever can open its files needs no password.
import type { Logger } from '../../core/logger.js';
import { processMessage } from '../../hs2/processor.js';
import { SessionManager } from '../../session/session-manager.js';
import { globalInitStatements } from '../global-init.js';
import { openServices, type ServiceOptions } from '../services.js';
import type { Endpoint } from './connection.js';

// Failures reach the user as the errors of statements.
const ignore = () => undefined;
const SILENT: Logger = { debug: ignore, info: ignore, warn: ignore, error: ignore };

export async function embeddedEndpoint(options: ServiceOptions): Promise<Endpoint> {
  const { services, close } = await openServices({ ...options, isEmbedded: true }, SILENT);
  // No other client can be waiting for what an idle session holds.
  const sessions = new SessionManager(
    services,
    options.settings.with('hive.server2.idle.session.timeout', '0'),
    SILENT,
    globalInitStatements(options.settings),
  );
  const exchange = async (message: readonly Buffer[]) =>
    Buffer.concat(await processMessage(Buffer.concat(message), { sessions, user: undefined, opened: new Set() }));
  return {
    name: options.dataDirectory,
    dial: () => Promise.resolve({ exchange, close: ignore }),
    async close() {
      await sessions.closeAll();
      await close();
    },
  };
}
