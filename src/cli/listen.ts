import { once } from 'node:events';
import type { AddressInfo, Server, Socket } from 'node:net';
import { messageOf, StartupError, systemCodeOf } from '../core/errors.js';

export interface Listener {
  readonly port: number;
  /** Stops listening and drops the open connections. */
  close(): void;
}

/** `flag` is the one that chooses this port. */
export async function listen(server: Server, host: string, port: number, flag: string): Promise<Listener> {
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => sockets.add(socket.once('close', () => sockets.delete(socket))));
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    if (systemCodeOf(error) === 'EADDRINUSE')
      throw new StartupError(`Port ${port} is already in use; choose another with ${flag}.`);
    throw new StartupError(`Cannot listen on ${host}:${port} (${messageOf(error)}).`);
  }
  return {
    port: (server.address() as AddressInfo).port,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
