// HTTP calls to a REST catalog: its configuration, the login, and what a status means.
import * as z from 'zod';
import { unsupported } from '../../../core/errors.js';
import { LruCache } from '../../../core/runtime/lru-cache.js';
import { parseJson, toJson } from '../format/metadata-file.js';
import { isRefusal, NoAnswer, noAnswer, type ForeignTable, type Remote } from './remote.js';
import { ConfigReply, RestConfig } from './rest-config.js';

const MAX_REPLY_BYTES = 256 * 1024 * 1024;
const MAX_REMEMBERED = 64;
const CONFIG_MAX_AGE_MILLIS = 5 * 60_000;
const [UNAUTHORIZED, LOGIN_EXPIRED, TOO_MANY_REQUESTS] = [401, 419, 429];

const Token = z.object({ access_token: z.string().regex(/^[!-~]+$/) });
const Failure = z.union([
  z.object({ error: z.object({ message: z.string() }) }).transform(({ error }) => error.message),
  z
    .object({ error: z.string(), error_description: z.string().nullish() })
    .transform((it) => it.error_description ?? it.error),
]);

export interface Reply {
  readonly status: number;
  readonly json: unknown;
}

export interface Call {
  /** As the specification writes it, such as `GET /v1/{prefix}/namespaces/{namespace}/tables`. */
  readonly endpoint: string;
  readonly query?: Readonly<Record<string, string>>;
  readonly body?: object;
  /** The statuses besides success that are an answer. */
  readonly expected: readonly number[];
}

/** By the client's keys. */
const configs = new LruCache<{ reply: z.infer<typeof ConfigReply>; expiresAt: number }>(MAX_REMEMBERED);
/** By the request that got them. A token is used until it is refused. */
const tokens = new LruCache<string>(MAX_REMEMBERED);

async function jsonOf(response: Response): Promise<unknown> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    if ((bytes += chunk.length) > MAX_REPLY_BYTES) throw new Error('the reply is too long');
    chunks.push(chunk);
  }
  try {
    return parseJson(Buffer.concat(chunks).toString());
  } catch {
    return undefined;
  }
}

/** A reply that makes no sense leaves open what the server did. */
export function parseReply<T>(shape: z.ZodType<T>, { json }: Reply): T {
  const { success, data } = shape.safeParse(json);
  if (success) return data;
  throw new NoAnswer('its reply is not that of an Iceberg REST catalog');
}

function checked(remote: Remote, reply: Reply, expected: readonly number[] = []): Reply {
  const { status, json } = reply;
  if (status < 300 || expected.includes(status)) return reply;
  const text = `status ${status}: ${Failure.safeParse(json).data?.slice(0, 1000) ?? 'no reason was given'}`;
  if (isRefusal(status)) throw remote.failure(`refused the call with ${text}`);
  throw new NoAnswer(remote.redacted(text), status === TOO_MANY_REQUESTS ? 'refused' : 'unknown');
}

async function send(remote: Remote, url: string, options: RequestInit): Promise<Reply> {
  let request: Request;
  try {
    request = new Request(url, { ...options, redirect: 'manual' });
  } catch {
    // The error would quote the header.
    throw remote.failure('has a token or header that cannot be sent');
  }
  try {
    const response = await fetch(request, { signal: AbortSignal.timeout(remote.timeoutMillis) });
    return { status: response.status, json: await jsonOf(response) };
  } catch (error) {
    throw noAnswer(error);
  }
}

/** OAuth2's client credentials grant. The credential is `id:secret`, or a secret alone. */
async function accessToken({ remote, tokenUrl }: RestConfig, renews: boolean): Promise<string> {
  const [, id, secret = ''] = /^(?:([^:]*):)?(.*)$/s.exec(remote.required('credential')) ?? [];
  const body = new URLSearchParams({ grant_type: 'client_credentials', client_secret: secret, scope: 'catalog' });
  if (id !== undefined) body.set('client_id', id);
  for (const [key, value] of remote.keys) if (['scope', 'audience', 'resource'].includes(key)) body.set(key, value);
  const logIn = async () => parseReply(Token, checked(remote, await send(remote, tokenUrl, { method: 'POST', body })));
  const key = `${tokenUrl} ${body.toString()}`;
  return (renews ? undefined : tokens.get(key)) ?? tokens.set(key, (await remote.read(logIn)).access_token);
}

async function authorizationOf(config: RestConfig, renews: boolean): Promise<string | undefined> {
  const { remote } = config;
  const type = remote.keys.get('rest.auth.type')?.toLowerCase() ?? 'oauth2';
  if (type === 'none') return undefined;
  if (type === 'basic') {
    const login = ['username', 'password'].map((part) => remote.required(`rest.auth.basic.${part}`)).join(':');
    return `Basic ${Buffer.from(login).toString('base64')}`;
  }
  if (type !== 'oauth2') throw unsupported(`The rest.auth.type '${type}'`, 'Use none, basic or oauth2.');
  const token = remote.keys.has('credential') ? await accessToken(config, renews) : remote.keys.get('token');
  return token && `Bearer ${token}`;
}

async function authorized(config: RestConfig, method: string, url: string, body?: object): Promise<Reply> {
  const attempt = async (renews: boolean) => {
    const authorization = await authorizationOf(config, renews);
    const headers = {
      ...Object.fromEntries(config.under('header.')),
      ...(authorization && { authorization }),
      ...(body && { 'content-type': 'application/json' }),
    };
    return send(config.remote, url, { method, headers, body: body && toJson(body) });
  };
  const reply = await attempt(false);
  const isExpired = config.remote.keys.has('credential') && [UNAUTHORIZED, LOGIN_EXPIRED].includes(reply.status);
  return isExpired ? attempt(true) : reply;
}

async function fetchConfig(remote: Remote): Promise<z.infer<typeof ConfigReply>> {
  const [initial, warehouse] = [new RestConfig(remote), remote.keys.get('warehouse')];
  const query = warehouse === undefined ? '' : `?warehouse=${encodeURIComponent(warehouse)}`;
  return parseReply(ConfigReply, checked(remote, await authorized(initial, 'GET', `${initial.root}/config${query}`)));
}

/** The calls about one table. */
export class RestClient {
  private known: RestConfig | undefined;

  constructor(private readonly foreign: ForeignTable) {}

  async config(): Promise<RestConfig> {
    if (this.known) return this.known;
    const { remote } = this.foreign;
    const key = JSON.stringify([...remote.keys]);
    let cached = configs.get(key);
    if (!cached || cached.expiresAt < Date.now()) {
      const reply = await remote.read(() => fetchConfig(remote));
      cached = configs.set(key, { reply, expiresAt: Date.now() + CONFIG_MAX_AGE_MILLIS });
    }
    return (this.known = new RestConfig(remote, cached.reply));
  }

  /** One attempt. Any status but success and those expected throws. */
  async call({ endpoint, query, body, expected }: Call, sending?: () => void): Promise<Reply> {
    const [config, { namespace, name }] = [await this.config(), this.foreign];
    if (!config.offers(endpoint)) throw config.remote.failure(`does not offer ${endpoint}`);
    const [method = '', template = ''] = endpoint.split(' ');
    const url = config.urlOf(template, namespace, name) + (query ? `?${new URLSearchParams(query).toString()}` : '');
    sending?.();
    return checked(config.remote, await authorized(config, method, url, body), expected);
  }
}
