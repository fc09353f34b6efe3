// HTTP calls to a REST catalog: its configuration, the login, and what a status means.
import * as z from 'zod';
import { invalid, unsupported } from '../../../core/errors.js';
import { LruCache } from '../../../core/runtime/lru-cache.js';
import { parseJson, toJson } from '../format/metadata-file.js';
import { NoAnswer, noAnswer, type Remote } from './remote.js';

const MAX_REPLY_BYTES = 256 * 1024 * 1024;
const MAX_SESSIONS = 64;
const [UNAUTHORIZED, LOGIN_EXPIRED, TOO_MANY_REQUESTS] = [401, 419, 429];

const strings = z.record(z.string(), z.string()).nullish();
const Configuration = z.object({ defaults: strings, overrides: strings });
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

/** What a catalog has told the holder of some keys. A token is used until it is refused. */
interface Session {
  token?: string | undefined;
  prefix?: string;
}

const sessions = new LruCache<Session>(MAX_SESSIONS);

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

export class RestClient {
  private readonly session: Session;
  private readonly root: string;

  constructor(private readonly remote: Remote) {
    this.root = `${this.url('uri').replace(/\/+$/, '')}/v1`;
    this.session = sessions.obtain(JSON.stringify([...remote.keys]), () => ({}));
  }

  /** One attempt. Any status but success and those `expected` throws. */
  async call(method: string, path: string, expected: readonly number[], body?: object): Promise<Reply> {
    this.session.prefix ??= await this.remote.read(() => this.findPrefix());
    return this.checked(await this.authorized(method, `${this.root}/${this.session.prefix}${path}`, body), expected);
  }

  /** A reply that makes no sense leaves open what the server did. */
  parse<T>(shape: z.ZodType<T>, { json }: Reply): T {
    const { success, data } = shape.safeParse(json);
    if (success) return data;
    throw new NoAnswer('its reply is not that of an Iceberg REST catalog');
  }

  private url(key: string): string {
    const url = URL.parse(this.remote.required(key));
    if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url.href;
    throw invalid(
      `The ${key} of the Iceberg catalog '${this.remote.name}' must be an http or https URL with no login in it`,
    );
  }

  /** Of the catalog's configuration only this is taken: it has no say in which hosts are called. */
  private async findPrefix(): Promise<string> {
    const { keys } = this.remote;
    const warehouse = keys.get('warehouse');
    const query = warehouse === undefined ? '' : `?warehouse=${encodeURIComponent(warehouse)}`;
    const reply = this.checked(await this.authorized('GET', `${this.root}/config${query}`));
    const { defaults, overrides } = this.parse(Configuration, reply);
    const prefix = overrides?.prefix ?? keys.get('prefix') ?? defaults?.prefix;
    return prefix ? `${prefix}/` : '';
  }

  private checked(reply: Reply, expected: readonly number[] = []): Reply {
    const { status, json } = reply;
    if (status < 300 || expected.includes(status)) return reply;
    const text = `status ${status}: ${Failure.safeParse(json).data?.slice(0, 1000) ?? 'no reason was given'}`;
    if (status >= 500 || status === TOO_MANY_REQUESTS) throw new NoAnswer(text, status >= 500);
    throw this.remote.failure(`refused the call with ${text}`);
  }

  private async authorized(method: string, url: string, body?: object): Promise<Reply> {
    const { keys } = this.remote;
    const own = [...keys].flatMap(([key, value]) =>
      key.startsWith('header.') ? [[key.slice(7), value] as const] : [],
    );
    const send = async () => {
      const authorization = await this.authorization();
      const headers = {
        ...Object.fromEntries(own),
        ...(authorization && { authorization }),
        ...(body && { 'content-type': 'application/json' }),
      };
      return this.send(url, { method, headers, body: body && toJson(body) });
    };
    const reply = await send();
    if (!keys.has('credential') || ![UNAUTHORIZED, LOGIN_EXPIRED].includes(reply.status)) return reply;
    this.session.token = undefined;
    return send();
  }

  private async authorization(): Promise<string | undefined> {
    const { remote, session } = this;
    const type = remote.keys.get('rest.auth.type')?.toLowerCase() ?? 'oauth2';
    if (type === 'none') return undefined;
    if (type === 'basic') {
      const login = ['username', 'password'].map((part) => remote.required(`rest.auth.basic.${part}`)).join(':');
      return `Basic ${Buffer.from(login).toString('base64')}`;
    }
    if (type !== 'oauth2') throw unsupported(`The rest.auth.type '${type}'`, 'Use none, basic or oauth2.');
    if (remote.keys.has('credential')) session.token ??= await remote.read(() => this.logIn());
    const token = session.token ?? remote.keys.get('token');
    return token && `Bearer ${token}`;
  }

  /** OAuth2's client credentials grant. The credential is `id:secret`, or a secret alone. */
  private async logIn(): Promise<string> {
    const { keys } = this.remote;
    const [, id, secret = ''] = /^(?:([^:]*):)?(.*)$/s.exec(this.remote.required('credential')) ?? [];
    const body = new URLSearchParams({ grant_type: 'client_credentials', client_secret: secret, scope: 'catalog' });
    if (id !== undefined) body.set('client_id', id);
    for (const [key, value] of keys) if (['scope', 'audience', 'resource'].includes(key)) body.set(key, value);
    const url = keys.has('oauth2-server-uri') ? this.url('oauth2-server-uri') : `${this.root}/oauth/tokens`;
    return this.parse(Token, this.checked(await this.send(url, { method: 'POST', body }))).access_token;
  }

  private async send(url: string, options: RequestInit): Promise<Reply> {
    let request: Request;
    try {
      request = new Request(url, { ...options, redirect: 'manual' });
    } catch {
      // The error would quote the header.
      throw this.remote.failure('has a token or header that cannot be sent');
    }
    try {
      const response = await fetch(request, { signal: AbortSignal.timeout(this.remote.timeoutMillis) });
      return { status: response.status, json: await jsonOf(response) };
    } catch (error) {
      throw noAnswer(error);
    }
  }
}
