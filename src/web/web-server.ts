// The web port's routes. All but /health pass through the authenticator, which also turns other sites away.
import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { HiveError, messageOf } from '../core/errors.js';
import { redactText } from '../core/settings/redaction.js';
import { HttpRefusal } from '../session/auth/authenticator.js';
import type { WebContext } from './context.js';
import type { RestCatalog } from './iceberg/rest-catalog.js';
import { Metrics, METRICS_TYPE } from './metrics.js';
import { requireMethod, send, sendJson } from './replies.js';

const SECURITY_HEADERS = {
  'content-security-policy': [
    "default-src 'none'",
    ...['script', 'style', 'img', 'connect'].map((kind) => `${kind}-src 'self'`),
    ...['base-uri', 'form-action', 'frame-ancestors', 'trusted-types'].map((name) => `${name} 'none'`),
    "require-trusted-types-for 'script'",
  ].join('; '),
  'x-content-type-options': 'nosniff',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'cache-control': 'no-store',
};

const isCatalogPath = (path: string) => /^\/iceberg(\/|$)/.test(path);

function sendFailure(response: ServerResponse, path: string, error: unknown, { logger }: WebContext): void {
  const status = error instanceof HttpRefusal ? error.status : error instanceof HiveError ? 400 : 500;
  if (status === 500) logger.error({ err: error, path }, 'A web request failed');
  if (response.headersSent) return void response.destroy();
  const message = redactText(messageOf(error));
  // Iceberg's clients read the type.
  const type = { 401: 'NotAuthorizedException', 403: 'ForbiddenException' }[status] ?? 'RESTException';
  const body = { error: { message, code: status, ...(isCatalogPath(path) && { type }) } };
  sendJson(response, status, body, error instanceof HttpRefusal ? error.headers : {});
}

/** Listen only once the Thrift port does, so that an answer from `/health` means that clients can connect. */
export function createWebRouter(context: WebContext): RequestListener {
  const metrics = new Metrics(context.sessions);
  let catalog: Promise<RestCatalog> | undefined;
  async function route(request: IncomingMessage, response: ServerResponse, path: string) {
    if (path === '/health') {
      requireMethod(request, 'GET');
      return sendJson(response, 200, { status: 'UP' });
    }
    if (isCatalogPath(path)) {
      catalog ??= import('./iceberg/rest-catalog.js').then(({ RestCatalog }) => new RestCatalog(context));
      return (await catalog).serve(request, response);
    }
    const caller = await context.authenticator.identify(request);
    if (path.startsWith('/api/')) {
      const { serveApi } = await import('./api/routes.js');
      return serveApi(request, response, { ...context, ...caller }, path.slice('/api/'.length));
    }
    requireMethod(request, 'GET');
    if (path === '/metrics') return send(response, 200, METRICS_TYPE, metrics.text());
    return (await import('./assets.js')).serveAsset(response, path);
  }
  return (request, response) => {
    const [path = ''] = (request.url ?? '').split('?');
    for (const [name, value] of Object.entries(SECURITY_HEADERS)) response.setHeader(name, value);
    route(request, response, path).catch((error: unknown) => sendFailure(response, path, error, context));
  };
}
