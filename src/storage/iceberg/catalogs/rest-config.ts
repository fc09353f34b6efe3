// A REST catalog's configuration: the server's defaults, then the client's keys, then the server's overrides.
import * as z from 'zod';
import { invalid } from '../../../core/errors.js';
import { entriesUnder } from '../../../core/lists.js';
import type { Properties } from '../../../spi/catalog.js';
import { Remote } from './remote.js';

export const ConfigKeys = z.record(z.string(), z.string().nullable()).nullish();

export const ConfigReply = z.object({
  defaults: ConfigKeys,
  overrides: ConfigKeys,
  endpoints: z.array(z.string()).nullish(),
});

type Entry = readonly [key: string, value: string | null];

/** A later layer goes over an earlier one, and its null takes a key away. */
export const mergedKeys = (...layers: Iterable<Entry>[]): Properties =>
  new Map(
    [...new Map(layers.flatMap((layer) => [...layer]))].flatMap(([key, value]) =>
      value === null ? [] : [[key, value]],
    ),
  );

/** A catalog behind a proxy for TLS may know itself only by `http`. The login must not go there in the clear. */
function isDowngrade([key, value]: Entry, { keys }: Remote): boolean {
  const schemeOf = (url?: string | null) => URL.parse(url ?? '')?.protocol;
  const isAddress = key === 'uri' || key === 'oauth2-server-uri';
  return isAddress && schemeOf(value) === 'http:' && schemeOf(keys.get(key) ?? keys.get('uri')) === 'https:';
}

export class RestConfig {
  /** With the merged keys. */
  readonly remote: Remote;
  private readonly endpoints: readonly string[];

  /** Without the server's reply, it serves to ask for that. */
  constructor(client: Remote, { defaults, overrides, endpoints }: z.infer<typeof ConfigReply> = {}) {
    const accepted = (keys: typeof defaults) =>
      Object.entries(keys ?? {}).filter((entry) => !isDowngrade(entry, client));
    const keys = mergedKeys(accepted(defaults), client.keys, accepted(overrides));
    this.remote = new Remote(client.name, keys, client.settings);
    this.endpoints = endpoints ?? [];
  }

  get root(): string {
    return `${this.url('uri').replace(/\/+$/, '')}/v1`;
  }

  get tokenUrl(): string {
    return this.remote.keys.has('oauth2-server-uri') ? this.url('oauth2-server-uri') : `${this.root}/oauth/tokens`;
  }

  /** A catalog that lists no endpoints has all those for tables. */
  offers(endpoint: string): boolean {
    return this.endpoints.length === 0 || this.endpoints.includes(endpoint);
  }

  /** Fills in a path as the specification writes it, such as `/v1/{prefix}/namespaces/{namespace}/tables`. */
  urlOf(template: string, namespace: readonly string[], table: string): string {
    const { keys } = this.remote;
    const parts: Readonly<Record<string, string | undefined>> = {
      '{prefix}': keys.get('prefix')?.replace(/^\/+|\/+$/g, ''),
      // The catalog gives its separator escaped.
      '{namespace}': namespace.map(encodeURIComponent).join(keys.get('namespace-separator') || '%1F'),
      '{table}': encodeURIComponent(table),
    };
    const segments = template.split('/').slice(2);
    return [this.root, ...segments.map((each) => (each in parts ? parts[each] : each))].filter(Boolean).join('/');
  }

  /** The keys that start with `prefix`, without it. */
  under(prefix: string): Map<string, string> {
    return entriesUnder(this.remote.keys, prefix);
  }

  private url(key: string): string {
    const url = URL.parse(this.remote.required(key));
    if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url.href;
    throw invalid(
      `The ${key} of the Iceberg catalog '${this.remote.name}' must be an http or https URL with no login in it`,
    );
  }
}
