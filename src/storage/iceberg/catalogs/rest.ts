// A REST catalog. It writes the metadata files itself, from the updates that a commit sends.
import * as z from 'zod';
import type { Properties } from '../../../spi/catalog.js';
import { metadataOf } from '../format/metadata-file.js';
import { currentSchema, sortOrderOf, specOf, type TableMetadata } from '../format/metadata.js';
import { updatesBetween } from '../rest/differences.js';
import { RestError } from '../rest/errors.js';
import type { Update } from '../rest/messages.js';
import { requirementsOf } from '../rest/requirements.js';
import { applyUpdates } from '../rest/updates.js';
import type { Pointer, Version } from './pointer.js';
import type { ForeignTable } from './remote.js';
import { parseReply, RestClient, type Call } from './rest-client.js';
import { ConfigKeys, mergedKeys } from './rest-config.js';

const [NOT_FOUND, CONFLICT] = [404, 409];
const MAX_PAGES = 1000;
const TABLES = '/v1/{prefix}/namespaces/{namespace}/tables';
const TABLE = `${TABLES}/{table}`;
/** The catalog chooses a new table's UUID, so after a lost answer this property tells whether the table is ours. */
const CREATION_ID = 'skep.creation-id';

const Loaded = z.object({
  config: ConfigKeys,
  'metadata-location': z.string(),
  metadata: z.looseObject({ 'format-version': z.int(), location: z.string(), 'last-updated-ms': z.int() }),
});
const Listed = z.object({
  identifiers: z.array(z.object({ name: z.string() })).default([]),
  'next-page-token': z.string().nullish(),
});

/** Even an expired snapshot is named as the parent of the next. Throws where expiry has left no trace either way. */
function hasHadSnapshot(latest: TableMetadata, base: TableMetadata, id: bigint): boolean {
  const idsOf = ({ snapshots }: TableMetadata) => new Set(snapshots.map((snapshot) => snapshot['snapshot-id']));
  const [before, after] = [idsOf(base), idsOf(latest)];
  const parents = latest.snapshots.flatMap((snapshot) =>
    before.has(snapshot['snapshot-id']) ? [] : (snapshot['parent-snapshot-id'] ?? []),
  );
  if (after.has(id) || parents.includes(id)) return true;
  if (parents.every((parent) => before.has(parent) || after.has(parent))) return false;
  throw new Error('the snapshots since the commit have expired');
}

/** A new snapshot is known by its id. Any other change is there if making it again would change nothing. */
function shows(latest: TableMetadata, base: TableMetadata, updates: readonly Update[]): boolean {
  const added = updates.find((update) => update.action === 'add-snapshot');
  if (added) return hasHadSnapshot(latest, base, added.snapshot['snapshot-id']);
  try {
    return updatesBetween(latest, applyUpdates(latest, updates, Date.now())).length === 0;
  } catch (error) {
    if (error instanceof RestError) return false;
    throw error;
  }
}

class RestPointer implements Pointer {
  private readonly client: RestClient;

  constructor(private readonly foreign: ForeignTable) {
    this.client = new RestClient(foreign);
  }

  load(): Promise<Version | undefined> {
    return this.foreign.remote.read(() => this.current());
  }

  async newTableProperties(given: Properties): Promise<Properties> {
    const config = await this.client.config();
    return new Map([...config.under('table-default.'), ...given, ...config.under('table-override.')]);
  }

  async create(metadata: TableMetadata, hasLocation: boolean): Promise<Version | undefined> {
    const id = metadata['table-uuid'];
    const body = {
      name: this.foreign.name,
      location: hasLocation ? metadata.location : undefined,
      schema: currentSchema(metadata),
      'partition-spec': specOf(metadata),
      'write-order': sortOrderOf(metadata),
      properties: { ...metadata.properties, 'format-version': String(metadata['format-version']), [CREATION_ID]: id },
    };
    const call: Call = { endpoint: `POST ${TABLES}`, body, expected: [CONFLICT] };
    return this.foreign.remote.change({
      what: 'creation',
      send: (sending) => this.versionFrom(call, sending),
      find: async () => {
        const latest = await this.current();
        return latest?.metadata.properties[CREATION_ID] === id ? latest : undefined;
      },
    });
  }

  async swap(base: Version, next: TableMetadata): Promise<Version | undefined> {
    const { namespace, name, remote } = this.foreign;
    const updates = updatesBetween(base.metadata, next);
    if (updates.length === 0) return base;
    const body = { identifier: { namespace, name }, requirements: requirementsOf(base.metadata, next), updates };
    const call: Call = { endpoint: `POST ${TABLE}`, body, expected: [CONFLICT] };
    return remote.change({
      what: 'commit',
      send: (sending) => this.versionFrom(call, sending),
      find: async () => {
        const latest = await this.current();
        if (latest?.metadata['table-uuid'] !== next['table-uuid']) throw new Error('the table is gone');
        return shows(latest.metadata, base.metadata, updates) ? latest : undefined;
      },
    });
  }

  async drop(uuid: string): Promise<void> {
    const call: Call = { endpoint: `DELETE ${TABLE}`, query: { purgeRequested: 'true' }, expected: [NOT_FOUND] };
    await this.foreign.remote.change({
      what: 'drop',
      send: (sending) => this.client.call(call, sending).then(() => true),
      find: async () => (await this.current())?.metadata['table-uuid'] !== uuid || undefined,
    });
  }

  async neighbours(): Promise<string[]> {
    const [config, endpoint] = [await this.client.config(), `GET ${TABLES}`];
    if (!config.offers(endpoint)) return [];
    const { remote } = config;
    const pageSize = remote.keys.get('rest-page-size');
    const names: string[] = [];
    for (let [pageToken, pages] = ['', 0]; pages < MAX_PAGES; pages++) {
      const query = { pageToken, ...(pageSize && { pageSize }) };
      const page = await remote.read(async () => {
        const reply = await this.client.call({ endpoint, query, expected: [NOT_FOUND] });
        return reply.status === NOT_FOUND ? undefined : parseReply(Listed, reply);
      });
      for (const { name } of page?.identifiers ?? []) names.push(name);
      pageToken = page?.['next-page-token'] ?? '';
      if (!pageToken) return names;
    }
    throw remote.failure(`lists more than ${MAX_PAGES} pages of tables`);
  }

  private current(): Promise<Version | undefined> {
    return this.versionFrom({ endpoint: `GET ${TABLE}`, expected: [NOT_FOUND] });
  }

  private async versionFrom(call: Call, sending?: () => void): Promise<Version | undefined> {
    const reply = await this.client.call(call, sending);
    if (call.expected.includes(reply.status)) return undefined;
    const loaded = parseReply(Loaded, reply);
    const config = mergedKeys((await this.client.config()).remote.keys, Object.entries(loaded.config ?? {}));
    return { location: loaded['metadata-location'], metadata: metadataOf(loaded.metadata), config };
  }
}

export const restPointer = (foreign: ForeignTable): Pointer => new RestPointer(foreign);
