import { once } from 'node:events';
import net from 'node:net';
import { pipeline } from 'node:stream';

const HOST = '127.0.0.1';

/** A proxy on loopback. `cutAfter` makes it break the connection once the target has sent so many bytes, and so on. */
export async function cuttingFront(target) {
  let [interval, left] = [Infinity, Infinity];
  const front = { cuts: 0, cutAfter: (first, next = Infinity) => ([left, interval] = [first, next]) };
  async function* untilCut(chunks) {
    for await (const chunk of chunks) {
      yield chunk.subarray(0, left);
      if ((left -= chunk.length) > 0) continue;
      left = interval;
      front.cuts++;
      return;
    }
  }
  const server = net.createServer({ noDelay: true }, (socket) =>
    pipeline(socket, net.connect({ host: HOST, port: target, noDelay: true }), untilCut, socket, () => {}),
  );
  await once(server.listen(0, HOST).unref(), 'listening');
  return Object.assign(front, { port: server.address().port });
}
