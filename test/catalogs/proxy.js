// A loopback proxy that loses chosen requests or replies. It reads bytes, so it serves HTTP and Thrift alike.
import { once } from 'node:events';
import net from 'node:net';
import { stringify } from 'lossless-json';

/**
 * `on(text, fault, times)` treats the next requests that hold `text`. A fault has any of `lose`, which is 'request' or
 * 'reply'; `before(request)`; and `after()`, called once the server has replied. Either function is awaited, and may
 * give the text to answer with in the server's place. With `answerEarly` that text is the answer, and the request waits
 * for `deliver()`.
 */
export async function startProxy(targetPort) {
  const [faults, sockets, held] = [[], new Set(), []];
  const proxy = { sent: '' };

  async function pass(client, upstream) {
    let [fault, request] = [{}, []];
    upstream.on('data', async (bytes) => {
      request = [];
      const { after, lose } = fault;
      const answer = await after?.();
      if (typeof answer === 'string') client.end(answer);
      else if (lose === 'reply') client.destroy();
      else client.write(bytes);
    });
    for await (const bytes of client) {
      proxy.sent += bytes.toString('latin1');
      request.push(bytes);
      const index = faults.findIndex(({ text }) => bytes.includes(text));
      fault = index < 0 ? {} : faults.splice(index, 1)[0];
      if (fault.answerEarly) {
        held.push(...request);
        return client.end(fault.answerEarly);
      }
      const answer = await Promise.resolve(fault.before?.(bytes.toString())).catch(console.error);
      if (typeof answer === 'string') return client.end(answer);
      if (fault.lose === 'request') return;
      upstream.write(bytes);
    }
  }

  const server = net.createServer({ noDelay: true }, (client) => {
    const upstream = net.connect({ host: '127.0.0.1', port: targetPort, noDelay: true });
    const close = () => [client, upstream].forEach((socket) => socket.destroySoon());
    for (const socket of [client, upstream]) sockets.add(socket.on('error', close).on('close', close));
    pass(client, upstream).then(close, close);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(proxy, {
    port: server.address().port,
    on: (text, fault, times = 1) => void faults.push(...Array(times).fill({ text, ...fault })),
    async deliver() {
      const socket = net.connect({ host: '127.0.0.1', port: targetPort });
      socket.write(Buffer.concat(held.splice(0)));
      await once(socket, 'data');
      socket.destroy();
    },
    /** Forgets the faults that have not happened, and gives their number. */
    clear: () => faults.splice(0).length,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  });
}

export function httpReply(status, body) {
  const json = stringify(body);
  return `HTTP/1.1 ${status} X\r\ncontent-type: application/json\r\nconnection: close\r\ncontent-length: ${json.length}\r\n\r\n${json}`;
}
