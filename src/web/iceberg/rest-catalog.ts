// The Iceberg REST catalog under /iceberg: finds a request's route, and answers in the specification's form.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { redactText } from '../../core/settings/redaction.js';
import type { Settings } from '../../core/settings/settings.js';
import { HttpRefusal } from '../../session/auth/authenticator.js';
import { IcebergHandler } from '../../storage/iceberg/handler.js';
import { badRequest, RestError, toRestError } from '../../storage/iceberg/rest/errors.js';
import { parseMessage } from '../../storage/iceberg/rest/messages.js';
import { ServedTables } from '../../storage/iceberg/rest/served-tables.js';
import type { WebContext } from '../context.js';
import { send, sendJson } from '../replies.js';
import { LEVEL_SEPARATOR, readBody, type Route } from './call.js';
import { NAMESPACE_ROUTES } from './namespaces.js';
import { TABLE_ROUTES } from './tables.js';
import { Tokens } from './tokens.js';

const JSON_TYPE = 'application/json';
const OFFERED = [...NAMESPACE_ROUTES, ...TABLE_ROUTES];
const configuration = { defaults: {}, overrides: {}, endpoints: OFFERED.map(({ endpoint }) => endpoint) };

const UNLISTED: readonly Route[] = [
  { endpoint: 'GET /v1/config', answer: () => configuration },
  // Skep keeps no reports of scans, and a client that finds no such endpoint listed sends none.
  { endpoint: 'POST /v1/{prefix}/namespaces/{namespace}/tables/{table}/metrics', answer: () => undefined },
];

const ROUTES = [...OFFERED, ...UNLISTED].map((route) => {
  const [method, template = ''] = route.endpoint.split(' ');
  const pattern = template.replace('/{prefix}', '').replace(/\{(\w+)\}/g, '(?<$1>[^/]+)');
  return { ...route, method, pattern: new RegExp(`^/iceberg/+${pattern.slice(1)}$`) };
});

/** Java writes a space as `+`, and every client escapes a true one. */
function decoded(segment = ''): string {
  try {
    return decodeURIComponent(segment.replaceAll('+', ' '));
  } catch {
    throw badRequest('The path is not properly escaped');
  }
}

function findRoute(method: string | undefined, path: string) {
  const candidates = ROUTES.filter(({ pattern }) => pattern.test(path));
  const route = candidates.find((each) => each.method === method);
  if (!route) {
    const type = candidates.length > 0 ? 'MethodNotAllowedException' : 'NotFoundException';
    throw new RestError(type, `This catalog has no endpoint ${method} ${path}`);
  }
  const { namespace, table } = route.pattern.exec(path)?.groups ?? {};
  return { route, namespace: namespace ? decoded(namespace).split(LEVEL_SEPARATOR) : [], table: decoded(table) };
}

export class RestCatalog {
  private readonly handler: IcebergHandler;
  private readonly tokens: Tokens;
  private readonly settings: Settings;

  constructor(private readonly context: WebContext) {
    const handler = context.services.handlers.named('iceberg');
    if (!(handler instanceof IcebergHandler)) throw new Error('The Iceberg handler is not registered');
    this.settings = handler.context.settings;
    this.handler = handler;
    this.tokens = new Tokens(context.authenticator, this.settings.millis('skep.iceberg.rest.token.max.age'));
  }

  /** Rejects only with the authenticator's refusal. */
  async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [, path = '', query] = /^([^?]*)(.*)$/s.exec(request.url ?? '') ?? [];
    try {
      if (request.method === 'POST' && /^\/iceberg\/+v1\/oauth\/tokens$/.test(path))
        return await this.tokens.grant(request, response);
      const answer = await this.answer(request, path, new URLSearchParams(query));
      if (answer === undefined) response.writeHead(204).end();
      else send(response, 200, JSON_TYPE, typeof answer === 'string' ? answer : JSON.stringify(answer));
    } catch (error) {
      if (error instanceof HttpRefusal) throw error;
      const { message, type, status } = toRestError(error);
      if (status >= 500) this.context.logger.error({ err: error, path }, 'A REST catalog request failed');
      sendJson(response, status, { error: { message: redactText(message), type, code: status } });
    }
  }

  private async answer(request: IncomingMessage, path: string, query: URLSearchParams) {
    const { user, readOnly } = await this.tokens.identify(request);
    const { route, ...names } = findRoute(request.method, path);
    if (route.writes && readOnly) throw new RestError('ForbiddenException', `The user ${user} may only read`);
    const limit = this.settings.number('skep.iceberg.rest.max.request.size');
    const catalog = this.context.services.catalog.for({ name: user, isReadOnly: readOnly });
    return route.answer({
      ...{ ...names, user, query },
      services: { ...this.context.services, catalog },
      tables: new ServedTables(this.handler, catalog),
      body: async (shape) => parseMessage(shape, await readBody(request, JSON_TYPE, limit)),
    });
  }
}
