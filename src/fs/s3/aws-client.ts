// Turns Hadoop's fs.s3a.* settings into the options of an AWS SDK client. It loads nothing of the SDK.
import { executionError } from '../../core/errors.js';
import { Settings } from '../../core/settings/settings.js';

export interface AwsClientOptions {
  /** Absent for the SDK's own configuration. */
  readonly region?: string;
  /** Absent for the SDK's chain: the environment, the shared files, web identity, the container or the instance. */
  readonly credentials?: { accessKeyId: string; secretAccessKey: string; sessionToken?: string };
  readonly maxAttempts: number;
  readonly requestHandler: { connectionTimeout: number; socketTimeout: number };
}

function credentialsOf(settings: Settings): Pick<AwsClientOptions, 'credentials'> {
  const accessKeyId = settings.text('fs.s3a.access.key');
  const secretAccessKey = settings.text('fs.s3a.secret.key');
  const sessionToken = settings.text('fs.s3a.session.token');
  if (!accessKeyId && !secretAccessKey) return {};
  if (!accessKeyId || !secretAccessKey) throw executionError('Set both fs.s3a.access.key and fs.s3a.secret.key');
  return { credentials: { accessKeyId, secretAccessKey, ...(sessionToken && { sessionToken }) } };
}

/** For any AWS service. The endpoint is left to the caller. */
export function awsClientOptions(settings: Settings): AwsClientOptions {
  // The SDK would print, at each start, which versions of Node its future releases need.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  const region = settings.text('fs.s3a.endpoint.region');
  return {
    ...(region && { region }),
    ...credentialsOf(settings),
    maxAttempts: settings.number('fs.s3a.attempts.maximum'),
    requestHandler: {
      connectionTimeout: settings.millis('fs.s3a.connection.establish.timeout'),
      socketTimeout: settings.millis('fs.s3a.connection.timeout'),
    },
  };
}

const OLDER_NAMES = [
  ['encryption.algorithm', 'server-side-encryption-algorithm'],
  ['encryption.key', 'server-side-encryption.key'],
] as const;

/** The values under `prefix`, by the present names of their `fs.s3a.` keys. */
function valuesUnder(settings: Settings, prefix: string): (readonly [string, string])[] {
  const values = settings.under(prefix);
  for (const [name, older] of OLDER_NAMES) {
    const value = values.get(older);
    if (value !== undefined && !values.get(name)) values.set(name, value);
  }
  return [...values].map(([key, value]) => [`fs.s3a.${key}`, value]);
}

/** With each `fs.s3a.bucket.NAME.key` in place of `fs.s3a.key`. */
export const settingsOfBucket = (settings: Settings, bucket: string): Settings =>
  new Settings(new Map([...valuesUnder(settings, 'fs.s3a.'), ...valuesUnder(settings, `fs.s3a.bucket.${bucket}.`)]));
