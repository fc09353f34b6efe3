// The client's side of the transports.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import { buffer } from 'node:stream/consumers';
import type tls from 'node:tls';
import { StartupError } from '../../core/errors.js';
import { MAX_INT } from '../../core/settings/kinds.js';
import { shortened } from '../../core/shortened.js';
import { ByteReader, EndOfStream } from '../../hs2/byte-reader.js';
import { readSaslStep, Sasl, SASL_FRAMES, saslStep, UNFRAMED } from '../../hs2/framing.js';
import { hasOption, type JdbcUrl } from './jdbc-url.js';

/** Carries a Thrift call and its reply, one at a time. */
export interface Channel {
  exchange(message: readonly Buffer[]): Promise<Buffer>;
  close(): void;
}

export interface Login {
  readonly user: string;
  readonly password: string;
}

const CONNECT_TIMEOUT_MS = 30_000;

function tlsOptions({ host, options }: JdbcUrl): tls.ConnectionOptions {
  const file = options.get('sslTrustStore');
  const ca = file === undefined ? undefined : readFileSync(file, 'latin1');
  if (ca?.includes('-----BEGIN') === false)
    throw new StartupError(
      `sslTrustStore must be in PEM; make one with keytool -list -rfc -keystore ${file} > trusted.pem.`,
    );
  return { ca, servername: net.isIP(host) ? undefined : host };
}

async function openSocket(url: JdbcUrl): Promise<net.Socket> {
  const address = { host: url.host, port: url.port };
  const isSecure = hasOption(url, 'ssl', 'true');
  const socket = isSecure
    ? (await import('node:tls')).connect({ ...address, ...tlsOptions(url) })
    : net.connect(address);
  socket.setTimeout(CONNECT_TIMEOUT_MS, () => socket.destroy(new Error('the server does not answer')));
  await once(socket, isSecure ? 'secureConnect' : 'connect');
  // A later failure shows as the end of what is read.
  return socket
    .setNoDelay()
    .setKeepAlive(true)
    .on('error', () => undefined);
}

async function binaryChannel(url: JdbcUrl, { user, password }: Login): Promise<Channel> {
  const socket = await openSocket(url);
  const reader = new ByteReader(socket);
  const hangUp = (error: unknown): never => {
    socket.destroy();
    throw error instanceof EndOfStream ? new Error('The server closed the connection.') : error;
  };
  const framing = hasOption(url, 'auth', 'nosasl') ? UNFRAMED : SASL_FRAMES;
  if (framing === SASL_FRAMES) {
    socket.write(Buffer.concat([saslStep(Sasl.start, 'PLAIN'), saslStep(Sasl.complete, `\0${user}\0${password}`)]));
    const { status, payload } = await readSaslStep(reader).catch(hangUp);
    if (status !== Sasl.complete) hangUp(new Error(`Peer indicated failure: ${payload}`));
  }
  socket.setTimeout(0);
  return {
    exchange(message) {
      socket.write(Buffer.concat(framing.frame(message)));
      return framing.readMessage(reader, MAX_INT).catch(hangUp);
    },
    close: () => socket.destroy(),
  };
}

function httpHeaders(url: JdbcUrl, { user, password }: Login): http.OutgoingHttpHeaders {
  const token = url.options.get('jwt') ?? process.env.JWT;
  const usesToken = hasOption(url, 'auth', 'jwt');
  if (usesToken && !token) throw new StartupError('auth=jwt needs a token, as jwt=… in the URL or in $JWT.');
  const own = [...url.options].flatMap(([key, value]) =>
    key.startsWith('http.header.') ? [[key.slice('http.header.'.length), value] as const] : [],
  );
  return {
    'content-type': 'application/x-thrift',
    // A HiveServer2 can be set to insist on these.
    'x-xsrf-header': 'true',
    'x-csrf-token': 'true',
    authorization: usesToken ? `Bearer ${token}` : `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`,
    ...Object.fromEntries(own),
  };
}

async function httpChannel(url: JdbcUrl, login: Login): Promise<Channel> {
  const isSecure = hasOption(url, 'ssl', 'true');
  const client = isSecure ? await import('node:https') : http;
  const agent = new client.Agent({ keepAlive: true, ...(isSecure && tlsOptions(url)) });
  const path = `/${(url.options.get('httpPath') ?? 'cliservice').replace(/^\//, '')}`;
  const options = { host: url.host, port: url.port, path, method: 'POST', agent, headers: httpHeaders(url, login) };
  return {
    async exchange(message) {
      const response = await new Promise<http.IncomingMessage>((resolve, reject) =>
        client.request(options, resolve).on('error', reject).end(Buffer.concat(message)),
      );
      const body = await buffer(response);
      if (response.statusCode === 200) return body;
      throw new Error(`HTTP ${response.statusCode}: ${shortened(body.toString().trim(), 300)}`);
    },
    close: () => agent.destroy(),
  };
}

export function openChannel(url: JdbcUrl, login: Login): Promise<Channel> {
  if (hasOption(url, 'transportMode', 'http')) return httpChannel(url, login);
  if (hasOption(url, 'auth', 'jwt')) throw new StartupError('auth=jwt needs transportMode=http.');
  return binaryChannel(url, login);
}
