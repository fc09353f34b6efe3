// HiveServer2's binary transport.
import type { Socket } from 'node:net';
import { messageOf } from '../core/errors.js';
import { sumOf } from '../core/lists.js';
import type { Logger } from '../core/logger.js';
import type { Authenticator } from '../session/auth/authenticator.js';
import { AuthenticationError } from '../session/auth/credentials.js';
import type { SessionManager } from '../session/session-manager.js';
import type { Session } from '../session/session.js';
import { ByteReader, EndOfStream } from './byte-reader.js';
import { MAX_HANDSHAKE_BYTES, MAX_REQUEST_VALUES, ProtocolError } from './framing.js';
import { processMessage, refuseMessage } from './processor.js';
import { negotiate, type LogIn } from './transports.js';

/** What a transport serves its clients with. */
export interface FrontEnd {
  readonly sessions: SessionManager;
  readonly authenticator: Authenticator;
  readonly logger: Logger;
}

export const HANDSHAKE_TIMEOUT_MS = 60_000;

const MAX_JOINED_BYTES = 16 * 1024;

/** Waits while the kernel has not taken it all, so a client that does not read holds up only itself. */
function send(socket: Socket, pieces: readonly Buffer[]): Promise<unknown> | undefined {
  const length = sumOf(pieces, (piece) => piece.length);
  if (length <= MAX_JOINED_BYTES) socket.write(Buffer.concat(pieces, length));
  else {
    socket.cork();
    for (const piece of pieces) socket.write(piece);
    socket.uncork();
  }
  // Writes complete in order.
  return socket.writableLength > 0 ? new Promise((resolve) => socket.write('', resolve)) : undefined;
}

/** With a `refusal`, the client is only told that, in a form that it shows. */
export async function serveBinary(socket: Socket, frontEnd: FrontEnd, refusal?: string): Promise<void> {
  const { sessions, authenticator, logger } = frontEnd;
  const { settings } = sessions;
  const peer = socket.remoteAddress;
  const opened = new Set<Session>();
  const closeSessions = () => {
    if (settings.flag('hive.server2.close.session.on.disconnect'))
      for (const session of opened) void sessions.close(session);
  };
  // Also while a call is under way, so that a client that gives up stops its query.
  socket.once('close', closeSessions);
  const deadline = setTimeout(() => socket.destroy(), HANDSHAKE_TIMEOUT_MS);
  const logIn: LogIn = (user, password) =>
    refusal ? Promise.reject(new AuthenticationError(refusal)) : authenticator.logIn(user, password, peer);
  try {
    const reader = new ByteReader(socket);
    const { user, framing } = await negotiate(reader, (bytes) => socket.write(bytes), logIn);
    if (user === undefined && (refusal || authenticator.isOn)) {
      const reason = refusal ?? 'This server needs a login; connect with SASL PLAIN or HTTP, not NOSASL';
      await send(socket, refuseMessage(await framing.readMessage(reader, MAX_HANDSHAKE_BYTES), reason));
      throw new ProtocolError(reason);
    }
    clearTimeout(deadline);
    const limit = settings.number('hive.server2.thrift.max.message.size');
    const caller = { sessions, opened, user, address: peer };
    for (;;) {
      const message = await framing.readMessage(reader, limit, MAX_REQUEST_VALUES);
      await send(socket, framing.frame(await processMessage(message, caller)));
    }
  } catch (error) {
    if (!(error instanceof EndOfStream)) logger.warn({ peer }, `Closed a connection: ${messageOf(error)}`);
  } finally {
    clearTimeout(deadline);
    socket.destroySoon();
    closeSessions();
  }
}
