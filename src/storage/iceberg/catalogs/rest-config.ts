// A REST catalog's configuration: the server's defaults, then the client's keys, then the server's overrides.
import * as z from 'zod';
import { invalid } from '../../../core/errors.js';
import { Remote } from './remote.js';

const values = z.record(z.string(), z.string().nullable()).nullish();

export const ConfigReply = z.object({ defaults: values, overrides: values, endpoints: z.array(z.string()).nullish() });

export class RestConfig {
  /** With the merged keys. */
  readonly remote: Remote;
  private readonly endpoints: readonly string[];

  /** Without the server's reply, it serves to ask for that. An override of null takes a key away. */
  constructor(
    private readonly client: Remote,
    { defaults, overrides, endpoints }: z.infer<typeof ConfigReply> = {},
  ) {
    const merged = new Map([...Object.entries(defaults ?? {}), ...client.keys, ...Object.entries(overrides ?? {})]);
    const keys = new Map([...merged].filter((entry): entry is [string, string] => entry[1] !== null));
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
  under(prefix: string): [key: string, value: string][] {
    return [...this.remote.keys].flatMap(([key, value]) =>
      key.startsWith(prefix) ? [[key.slice(prefix.length), value]] : [],
    );
  }

  private url(key: string): string {
    const [url, title] = [
      URL.parse(this.remote.required(key)),
      `The ${key} of the Iceberg catalog '${this.remote.name}'`,
    ];
    if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password)
      throw invalid(`${title} must be an http or https URL with no login in it`);
    const given = URL.parse(this.client.keys.get(key) ?? this.client.required('uri'));
    if (url.protocol === 'http:' && given?.protocol === 'https:')
      throw invalid(`${title} must be an https URL, and the catalog's own configuration makes it ${url.origin}`);
    return url.href;
  }
}
