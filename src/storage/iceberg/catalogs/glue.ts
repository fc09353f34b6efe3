// AWS Glue. An update is conditional on the version of the table that was read.
import * as glue from '@aws-sdk/client-glue';
import { invalid } from '../../../core/errors.js';
import { LruCache } from '../../../core/runtime/lru-cache.js';
import { awsClientOptions } from '../../../fs/s3/aws-client.js';
import { METADATA_LOCATION } from '../entry.js';
import { databaseOf, HiveLikePointer, pointerParameters, shownColumns, type HiveLikeTable } from './hive-like.js';
import type { Pointer, Version } from './pointer.js';
import { isRefusal, NoAnswer, noAnswer, type ForeignTable } from './remote.js';

const LOGIN_SETTINGS = {
  'client.access-key-id': 'fs.s3a.access.key',
  'client.secret-access-key': 'fs.s3a.secret.key',
  'client.session-token': 'fs.s3a.session.token',
};
const MAX_CLIENTS = 16;
const MAX_COMMENT = 255;
const NOT_FOUND = 'EntityNotFoundException';

/** A client remembers the credentials that it has found. */
const clients = new LruCache<glue.GlueClient>(MAX_CLIENTS);

/** The server's AWS credentials serve unless the catalog has its own. */
function clientOf({ remote: { keys }, context }: ForeignTable): glue.GlueClient {
  const own = keys.has('client.access-key-id') ? Object.entries(LOGIN_SETTINGS) : [];
  const shared = awsClientOptions(own.reduce((all, [key, to]) => all.with(to, keys.get(key)), context.settings));
  const region = keys.get('client.region') ?? shared.region;
  if (region !== undefined && !/^[a-z\d-]+$/.test(region)) throw invalid(`'${region}' is not an AWS region`);
  // A request that the SDK repeated by itself could land unnoticed.
  const options = { ...shared, region, endpoint: keys.get('glue.endpoint'), maxAttempts: 1 };
  return clients.obtain(JSON.stringify(options), () => new glue.GlueClient(options));
}

/** All that Glue lets a client set is carried over from `old`. */
function tableInput(old: glue.TableInput, next: Version, base?: Version): glue.TableInput {
  const { Name, Description, Owner, LastAccessTime, LastAnalyzedTime, Retention, PartitionKeys, TableType } = old;
  const oldColumns = new Map(old.StorageDescriptor?.Columns?.map((column) => [column.Name, column]));
  const Columns = shownColumns(next).map(({ name, type, comment }) => ({
    ...oldColumns.get(name),
    Name: name,
    Type: type,
    ...(comment !== undefined && { Comment: comment.replace(/\p{Cc}/gu, ' ').slice(0, MAX_COMMENT) }),
  }));
  return {
    ...{ Name, Description, Owner, LastAccessTime, LastAnalyzedTime, Retention, PartitionKeys, TableType },
    Parameters: { ...old.Parameters, ...pointerParameters(next, base) },
    StorageDescriptor: { ...old.StorageDescriptor, Location: next.metadata.location, Columns },
  };
}

class GlueTable implements HiveLikeTable {
  private readonly client: glue.GlueClient;
  private readonly place: { CatalogId: string | undefined; DatabaseName: string };
  private readonly name: string;

  constructor(private readonly foreign: ForeignTable) {
    this.client = clientOf(foreign);
    this.place = { CatalogId: foreign.remote.keys.get('glue.id'), DatabaseName: databaseOf(foreign) };
    this.name = foreign.name.toLowerCase();
  }

  async parameters() {
    const table = await this.table();
    return table && (table.Parameters ?? {});
  }

  async databaseLocation() {
    const command = new glue.GetDatabaseCommand({ CatalogId: this.place.CatalogId, Name: this.place.DatabaseName });
    const found = await this.call((options) => this.client.send(command, options), [NOT_FOUND]);
    return found && (found.Database?.LocationUri ?? '');
  }

  async insert(first: Version) {
    const TableInput = tableInput({ Name: this.name, Owner: this.foreign.owner, TableType: 'EXTERNAL_TABLE' }, first);
    const command = new glue.CreateTableCommand({ ...this.place, TableInput });
    return (await this.call((options) => this.client.send(command, options), ['AlreadyExistsException'])) !== undefined;
  }

  async exchange(base: Version, next: Version, sending: () => void) {
    const table = await this.foreign.remote.read(() => this.table());
    if (table?.Parameters?.[METADATA_LOCATION] !== base.location) return false;
    const command = new glue.UpdateTableCommand({
      ...this.place,
      TableInput: tableInput(table, next, base),
      VersionId: table.VersionId,
      SkipArchive: this.foreign.remote.keys.get('glue.skip-archive')?.toLowerCase() !== 'false',
    });
    const refusals = ['ConcurrentModificationException', NOT_FOUND];
    sending();
    return (await this.call((options) => this.client.send(command, options), refusals)) !== undefined;
  }

  async remove() {
    const command = new glue.DeleteTableCommand({ ...this.place, Name: this.name });
    return (await this.call((options) => this.client.send(command, options), [NOT_FOUND])) !== undefined;
  }

  private async table(): Promise<glue.Table | undefined> {
    const command = new glue.GetTableCommand({ ...this.place, Name: this.name });
    return (await this.call((options) => this.client.send(command, options), [NOT_FOUND]))?.Table;
  }

  /** Undefined for an exception among `expected`. */
  private async call<T>(
    send: (options: { abortSignal: AbortSignal }) => Promise<T>,
    expected: readonly string[],
  ): Promise<T | undefined> {
    const { remote } = this.foreign;
    try {
      return await send({ abortSignal: AbortSignal.timeout(remote.timeoutMillis) });
    } catch (error) {
      if (error instanceof Error && error.name === 'CredentialsProviderError')
        throw remote.failure(`has no credentials: ${error.message}`);
      if (!(error instanceof glue.GlueServiceException)) throw noAnswer(error);
      if (expected.includes(error.name)) return undefined;
      const text = `${error.name}: ${error.message}`;
      if (error.name === 'ThrottlingException') throw new NoAnswer(text, 'refused');
      const isFault = !isRefusal(error.$metadata.httpStatusCode ?? 0) || /Timeout|^Internal/.test(error.name);
      throw isFault ? new NoAnswer(text) : remote.failure(`refused the call: ${text}`);
    }
  }
}

export const gluePointer = (foreign: ForeignTable): Pointer => new HiveLikePointer(foreign, new GlueTable(foreign));
