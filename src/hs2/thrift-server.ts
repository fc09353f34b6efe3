import net from 'node:net';
import { messageOf } from '../core/errors.js';
import type { Logger } from '../core/logger.js';
import type { SessionManager } from '../session/session-manager.js';
import type { Session } from '../session/session.js';
import { ByteReader, EndOfStream } from './byte-reader.js';
import { processMessage } from './processor.js';
import { negotiate } from './transports.js';

/** Resolves when the last piece has left for the kernel, so a client that does not read holds up only itself. */
const send = (socket: net.Socket, pieces: readonly Buffer[]) =>
  new Promise<unknown>((resolve) => {
    socket.cork();
    pieces.forEach((piece, i) => socket.write(piece, i === pieces.length - 1 ? resolve : undefined));
    socket.uncork();
  });

async function serve(socket: net.Socket, sessions: SessionManager, logger: Logger): Promise<void> {
  const { settings } = sessions;
  const opened = new Set<Session>();
  const closeSessions = () => {
    if (settings.flag('hive.server2.close.session.on.disconnect'))
      for (const session of opened) void sessions.close(session);
  };
  // Also while a call is under way, so that a client that gives up stops its query.
  socket.once('close', closeSessions);
  socket.on('error', (error) => logger.debug({ err: error }, 'Connection failed'));
  try {
    const limit = settings.number('hive.server2.thrift.max.message.size');
    const transport = await negotiate(new ByteReader(socket), (bytes) => socket.write(bytes), limit);
    const caller = { sessions, opened, user: transport.user };
    for (;;) await send(socket, transport.frame(await processMessage(await transport.readMessage(), caller)));
  } catch (error) {
    if (!(error instanceof EndOfStream))
      logger.warn({ peer: socket.remoteAddress }, `Closed a connection: ${messageOf(error)}`);
  } finally {
    socket.destroySoon();
    closeSessions();
  }
}

/** HiveServer2's binary transport. */
export const createThriftServer = (sessions: SessionManager, logger: Logger): net.Server =>
  net.createServer({ noDelay: true, keepAlive: true }, (socket) => void serve(socket, sessions, logger));
