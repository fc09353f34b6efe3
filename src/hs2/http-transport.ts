// HiveServer2's HTTP transport: a POST for each call. Its sessions outlive their connections.
import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { messageOf } from '../core/errors.js';
import { sumOf } from '../core/lists.js';
import { bodyWithin } from '../session/request-body.js';
import { ANONYMOUS, HttpRefusal } from '../session/auth/authenticator.js';
import { basicCredentials } from '../session/auth/credentials.js';
import { LoginCookies } from './login-cookies.js';
import { processMessage } from './processor.js';
import type { FrontEnd } from './thrift-server.js';

/** After the request's body, since a client that is still sending sees only a broken pipe. */
export function refuse(request: IncomingMessage, response: ServerResponse, refusal: HttpRefusal): void {
  const headers = {
    ...refusal.headers,
    'content-type': 'text/plain; charset=utf-8',
    'x-content-type-options': 'nosniff',
  };
  const answer = () => response.writeHead(refusal.status, headers).end(`${refusal.message}\n`);
  if (request.readableEnded) answer();
  else request.once('end', answer).resume();
}

export function createHttpTransport({ sessions, authenticator, logger }: FrontEnd): RequestListener {
  const { settings } = sessions;
  const base = `/${settings.text('hive.server2.thrift.http.path').replace(/^\/|\/?\*?$/g, '')}`;
  const cookies = settings.flag('hive.server2.thrift.http.cookie.auth.enabled')
    ? new LoginCookies(settings.millis('hive.server2.thrift.http.cookie.max.age'))
    : undefined;

  async function logIn(request: IncomingMessage, response: ServerResponse): Promise<string | undefined> {
    const { authorization } = request.headers;
    const { user } = await authenticator.identify(request, authorization ? undefined : cookies?.credentialsOf(request));
    // Not for a token, which the cookie would outlive.
    const credentials = cookies && basicCredentials(authorization);
    if (credentials) response.setHeader('set-cookie', cookies.issue(credentials, request));
    return user === ANONYMOUS && !authenticator.isOn ? undefined : user;
  }

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const user = await logIn(request, response);
    const [path = '', query] = (request.url ?? '').split('?');
    // JDBC and impyla post to the root when they are given no path.
    if (path !== '/' && base !== '/' && !`${path}/`.startsWith(`${base}/`))
      throw new HttpRefusal(404, `Thrift calls go to ${base}.`);
    if (request.method !== 'POST')
      throw new HttpRefusal(405, 'This port takes Thrift calls; the web UI is on the web port.', { allow: 'POST' });
    const limit = settings.number('hive.server2.thrift.max.message.size');
    const message = await bodyWithin(request, limit);
    if (!message) throw new HttpRefusal(413, `The request is over the limit of ${limit} bytes.`);
    const doAs = new URLSearchParams(query).get('doAs') ?? undefined;
    const address = request.socket.remoteAddress;
    const pieces = await processMessage(message, { sessions, user, address, doAs, opened: new Set() });
    const length = sumOf(pieces, (piece) => piece.length);
    response.writeHead(200, { 'content-type': 'application/x-thrift', 'content-length': length });
    for (const piece of pieces) response.write(piece);
    response.end();
  }

  return (request, response) =>
    void answer(request, response).catch((error: unknown) => {
      logger.debug({ peer: request.socket.remoteAddress }, `Refused a request: ${messageOf(error)}`);
      const refusal = error instanceof HttpRefusal ? error : new HttpRefusal(400, 'The body is not a Thrift call.');
      refuse(request, response, refusal);
    });
}
