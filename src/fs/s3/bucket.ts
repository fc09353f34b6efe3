// The connection to one bucket: its settings, the bounds on its requests, and the wording of its failures.
import { S3Client, S3ServiceException, type S3ClientConfig } from '@aws-sdk/client-s3';
import { executionError, HiveError, messageOf, systemCodeOf } from '../../core/errors.js';
import type { Settings } from '../../core/settings/settings.js';
import { awsClientOptions } from './aws-client.js';
import { withIdentity } from './identity.js';
import { objectProtection, type ObjectProtection } from './protection.js';

// Fewer than the SDK has sockets, so that no request spends its time-out in a queue. Transfers also hold memory.
const MAX_REQUESTS = 32;
const MAX_TRANSFERS = 8;

class Slots {
  private readonly waiting: (() => void)[] = [];

  constructor(private free: number) {}

  async run<T>(work: () => Promise<T>): Promise<T> {
    if (--this.free < 0) await new Promise<void>((resolve) => this.waiting.push(resolve));
    try {
      return await work();
    } finally {
      this.free++;
      this.waiting.shift()?.();
    }
  }
}

export const statusOf = (error: unknown): number | undefined =>
  error instanceof S3ServiceException ? error.$metadata.httpStatusCode : undefined;

const nameOf = (error: unknown) => (error instanceof Error ? error.name : '');

/** The reply to a HEAD has no body, so there a missing bucket looks like a missing object. */
export const isNoSuchKey = (error: unknown): boolean => ['NoSuchKey', 'NotFound'].includes(nameOf(error));

/** With the code that Node gives the same failure on a disk. */
export const codedError = (message: string, code: 'ENOENT' | 'EEXIST'): Error =>
  Object.assign(new Error(message), { code });

function reasonFor(error: unknown): string {
  if (nameOf(error) === 'CredentialsProviderError')
    return 'no credentials were found. Set fs.s3a.access.key and fs.s3a.secret.key, or configure the AWS SDK.';
  if (!(error instanceof S3ServiceException))
    return `S3 did not answer (${messageOf(error) || String(systemCodeOf(error))}). Check fs.s3a.endpoint and fs.s3a.path.style.access.`;
  const status = statusOf(error);
  const said = error.name.startsWith('Unknown') ? '' : ` ${error.name}: ${error.message.replace(/\.$/, '')}`;
  return `S3 answered ${status}${said}.${status === 403 ? ' Check the credentials and what they permit.' : ''}`;
}

function configOf(settings: Settings): S3ClientConfig {
  const endpoint = settings.text('fs.s3a.endpoint');
  const scheme = settings.flag('fs.s3a.connection.ssl.enabled') ? 'https' : 'http';
  return {
    ...awsClientOptions(settings),
    ...(endpoint && { endpoint: endpoint.includes('://') ? endpoint : `${scheme}://${endpoint}` }),
    forcePathStyle: settings.flag('fs.s3a.path.style.access'),
    followRegionRedirects: settings.flag('fs.s3a.cross.region.access.enabled'),
    // Many other services lack the newer checksums. Uploads carry an MD5, which all of them check.
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
  };
}

export class Bucket {
  /** For work that holds a part of a file in memory. */
  readonly transfers = new Slots(MAX_TRANSFERS);
  private readonly requests = new Slots(MAX_REQUESTS);

  private constructor(
    readonly name: string,
    readonly settings: Settings,
    readonly protection: ObjectProtection,
    private readonly client: S3Client,
  ) {}

  static async open(name: string, settings: Settings): Promise<Bucket> {
    const protection = objectProtection(settings);
    const config = await withIdentity(configOf(settings), settings);
    const client = new S3Client(config);
    const hasRegion = await client.config.region().then(Boolean, () => false);
    return new Bucket(
      name,
      settings,
      protection,
      hasRegion ? client : new S3Client({ ...config, region: 'us-east-1' }),
    );
  }

  /** The SDK retries what may pass. */
  request<T>(send: (client: S3Client) => Promise<T>): Promise<T> {
    return this.requests.run(() => send(this.client));
  }
}

/** Gives a failure of `work` a message that names the action, the object and the cause. */
export async function explained<T>(action: string, entry: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const isLocal = ['ENOENT', 'EEXIST', 'ENOSPC', 'EACCES'].includes(String(systemCodeOf(error)));
    if (isLocal || error instanceof HiveError) throw error;
    if (isNoSuchKey(error)) throw codedError(`There is no object ${entry}`, 'ENOENT');
    throw executionError(`Cannot ${action} ${entry}: ${reasonFor(error)}`, error);
  }
}
