// Puts the front ends before the services.
import type net from 'node:net';
import type { Logger } from '../core/logger.js';
import type { Settings } from '../core/settings/settings.js';
import { Authenticator } from '../session/auth/authenticator.js';
import { bindHost, exposureWarning, webHost } from '../session/auth/exposure.js';
import { drain } from '../session/drain.js';
import { SessionManager } from '../session/session-manager.js';
import { createWebRouter } from '../web/web-server.js';
import { globalInitStatements } from './global-init.js';
import { listen, type Listener } from './listen.js';
import { createThriftPort, createWebPort } from './ports.js';
import { recordUrl } from './server-url.js';
import { openServices, type ServiceOptions } from './services.js';

export interface ServerOptions extends ServiceOptions {
  readonly logger: Logger;
}

export interface Server {
  readonly host: string;
  readonly port: number;
  /** The port of the HTTP transport: `port`, unless Hive's mode key opens another. */
  readonly httpPort: number;
  readonly webPort: number;
  readonly hasTls: boolean;
  readonly webHasTls: boolean;
  /** Gives running statements a short time to end. Then it lets commits finish, and stops all other work. */
  stop(): Promise<void>;
}

function hasOwnHttpPort(settings: Settings): boolean {
  const port = settings.number('hive.server2.thrift.http.port');
  const isShared = port !== 0 && port === settings.number('hive.server2.thrift.port');
  return settings.text('hive.server2.transport.mode').toLowerCase() !== 'binary' && !isShared;
}

export async function runServer(options: ServerOptions): Promise<Server> {
  const { settings, dataDirectory, logger } = options;
  const authenticator = await Authenticator.open(settings, dataDirectory, logger);
  const hasTls = settings.flag('hive.server2.use.SSL');
  const webHasTls = hasTls || settings.flag('hive.server2.webui.use.ssl');
  const certificates = webHasTls ? await import('./certificates.js') : undefined;
  const thriftTls = () => (hasTls ? certificates?.createTlsServer(settings, 'thrift') : undefined);

  const { services, close } = await openServices(options, logger);
  const sessions = new SessionManager(services, settings, logger, globalInitStatements(settings));
  const frontEnd = { sessions, authenticator, logger };
  const host = bindHost(settings);
  const listeners: Listener[] = [];
  const open = async (server: net.Server, port: number, flag: string, address = host) => {
    const listener = await listen(server, address, port, flag);
    listeners.unshift(listener);
    return listener.port;
  };
  const stop = async () => {
    await drain(sessions);
    for (const listener of listeners) listener.close();
    await sessions.closeAll();
    await close();
  };

  try {
    const thrift = createThriftPort(frontEnd, thriftTls());
    const router = createWebRouter({ ...frontEnd, services });
    const web = createWebPort(router, certificates?.createTlsServer(settings, 'web'), logger);
    const port = await open(thrift, settings.number('hive.server2.thrift.port'), '--port');
    const httpKey = 'hive.server2.thrift.http.port';
    const httpPort = hasOwnHttpPort(settings)
      ? await open(createThriftPort(frontEnd, thriftTls()), settings.number(httpKey), httpKey)
      : port;
    // Last, so that an answer from /health means that clients can connect.
    const webPort = await open(web, settings.number('hive.server2.webui.port'), '--web-port', webHost(settings));
    recordUrl(dataDirectory, { host, port, hasTls });
    const warning = exposureWarning(settings);
    if (warning) logger.warn({ host }, warning);
    return { host, port, httpPort, webPort, hasTls, webHasTls, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
